//! The operations that all collections have. On a map they go by its keys.

use std::cmp::Ordering;
use std::sync::Arc;

use super::walk::invalid;
use super::{Evaluated, Run};
use crate::CollectionKind::{self, Bag, Map, OrderedSet, Sequence, Set};
use crate::Value;
use crate::operation::{Arithmetic, Operation};
use crate::tree::Node;
use crate::value::{Collection, Tuple};

impl Run<'_> {
    #[inline(never)]
    pub fn operation(&mut self, operation: Operation, operands: &[Node], node: &Node) -> Evaluated {
        let source = self.collection(&operands[0])?;
        let arguments = self.values(&operands[1..])?;
        self.apply(operation, &source, &arguments, node)
    }

    #[inline(never)]
    pub fn apply(
        &mut self,
        operation: Operation,
        source: &Arc<Collection>,
        arguments: &[Value],
        node: &Node,
    ) -> Evaluated {
        let (items, span) = (&source.items, node.span);
        if source.kind == Map
            && let Some(result) = self.on_map(operation, source, arguments, node)?
        {
            return Ok(result);
        }
        match (operation, arguments) {
            (Operation::Size, _) => Ok(items.len().into()),
            (Operation::IsEmpty, _) => Ok(items.is_empty().into()),
            (Operation::NotEmpty, _) => Ok((!items.is_empty()).into()),
            (Operation::Includes, [item]) => Ok(self.locate(source, item, span)?.is_some().into()),
            (Operation::Excludes, [item]) => Ok(self.locate(source, item, span)?.is_none().into()),
            (Operation::Count, [item]) => self.count(items, item, node).map(Value::from),
            (Operation::IncludesAll, [other]) => self.has_each(source, other, true, node),
            (Operation::ExcludesAll, [other]) => self.has_each(source, other, false, node),
            (Operation::Max, _) => self.most(Ordering::Greater, items, node),
            (Operation::Min, _) => self.most(Ordering::Less, items, node),
            (Operation::Sum, _) => {
                self.spend(items.len(), span)?;
                items.iter().try_fold(0i64.into(), |sum, it| self.compute(Arithmetic::Add, &sum, it, node))
            }
            (Operation::Product, [other]) => self.product(source, other, node),
            (Operation::SelectByKind | Operation::SelectByType, [ty]) => {
                let (ty, exactly) = (self.need_type(ty, node)?, operation == Operation::SelectByType);
                self.filter(source, node, |run, at| match &items[at] {
                    Value::Null if !exactly => Ok(false),
                    item => Ok(run.conforms(item, ty, exactly)),
                })
            }
            (Operation::AsSet, _) => self.convert(source, Set, node),
            (Operation::AsOrderedSet, _) => self.convert(source, OrderedSet, node),
            (Operation::AsSequence, _) => self.convert(source, Sequence, node),
            (Operation::AsBag, _) => self.convert(source, Bag, node),
            (Operation::Flatten, _) => {
                let mut flat = Vec::new();
                items.iter().try_for_each(|item| self.flatten(item.clone(), &mut flat, node))?;
                self.gather(plain(source.kind), flat, node)
            }
            (Operation::Including, [item]) if source.kind.is_unique() && self.locate(source, item, span)?.is_some() => {
                Ok(Value::Collection(source.clone()))
            }
            (Operation::Including, [_]) => self.make(source.kind, [items, arguments].concat(), span),
            (Operation::Excluding, [item]) => {
                self.filter(source, node, |run, at| Ok(!run.equal(item, &items[at], span)?))
            }
            (
                Operation::Union
                | Operation::Intersection
                | Operation::SymmetricDifference
                | Operation::IncludingAll
                | Operation::ExcludingAll,
                [other],
            ) => {
                let other = self.need_collection(other, node)?;
                self.combine(operation, source, &other, node)
            }
            _ => self.on_ordered(operation, source, arguments, node),
        }
    }

    fn combine(&mut self, operation: Operation, a: &Arc<Collection>, b: &Arc<Collection>, node: &Node) -> Evaluated {
        let (span, both) = (node.span, || [&a.items[..], &b.items].concat());
        let (unique_a, unique_b) = (a.kind.is_unique(), b.kind.is_unique());
        match operation {
            Operation::IncludingAll => self.gather(plain(a.kind), both(), node),
            Operation::ExcludingAll => self.filter(a, node, |run, at| Ok(run.locate(b, &a.items[at], span)?.is_none())),
            Operation::Union if a.kind == Sequence && b.kind == Sequence => self.make(Sequence, both(), span),
            Operation::Union => self.gather(if unique_a && unique_b { Set } else { Bag }, both(), node),
            Operation::Intersection => {
                let (mut left, mut shared) = (self.tally(&b.items, span)?, Vec::new());
                for item in &a.items {
                    shared.extend(self.take_one(&mut left, item, span)?.then(|| item.clone()));
                }
                self.make(if unique_a || unique_b { Set } else { Bag }, shared, span)
            }
            _ => {
                let mut apart = Vec::new();
                for (one, other) in [(a, b), (b, a)] {
                    for item in &one.items {
                        apart.extend(self.locate(other, item, span)?.is_none().then(|| item.clone()));
                    }
                }
                self.gather(Set, apart, node)
            }
        }
    }

    pub fn need_collection(&mut self, value: &Value, node: &Node) -> Evaluated<Arc<Collection>> {
        self.contents_of(value, node)?.ok_or_else(|| self.needs(node, "a collection", value))
    }

    /// The elements, or a map's entries, at the positions that `keep` picks.
    pub fn filter(
        &mut self,
        source: &Collection,
        node: &Node,
        mut keep: impl FnMut(&mut Self, usize) -> Evaluated<bool>,
    ) -> Evaluated {
        let (mut items, mut values) = (Vec::new(), Vec::new());
        for (at, item) in source.items.iter().enumerate() {
            self.spend(1, node.span)?;
            if keep(self, at)? {
                items.push(item.clone());
                values.extend(source.values.get(at).cloned());
            }
        }
        self.admit(Collection::new(source.kind, items, values, None).into(), node.span)
    }

    fn count(&mut self, items: &[Value], wanted: &Value, node: &Node) -> Evaluated<usize> {
        self.spend(0, node.span)?;
        items.iter().try_fold(0, |count, item| Ok(count + usize::from(self.equal(wanted, item, node.span)?)))
    }

    /// Whether the source has every element of the other, or else none of them.
    fn has_each(&mut self, source: &Arc<Collection>, other: &Value, wanted: bool, node: &Node) -> Evaluated {
        for item in &self.need_collection(other, node)?.items {
            if self.locate(source, item, node.span)?.is_some() != wanted {
                self.note(if wanted { "missing" } else { "present" }, item);
                return Ok(false.into());
            }
        }
        Ok(true.into())
    }

    fn most(&mut self, wanted: Ordering, items: &[Value], node: &Node) -> Evaluated {
        let first = items.first().ok_or_else(|| invalid(node, "has no element to give"))?;
        self.spend(items.len(), node.span)?;
        items.iter().try_fold(first.clone(), |most, item| self.extreme(wanted, &most, item, node))
    }

    fn product(&mut self, source: &Collection, other: &Value, node: &Node) -> Evaluated {
        let other = self.need_collection(other, node)?;
        let (firsts, seconds) =
            (self.tally(&source.items, node.span)?.items, self.tally(&other.items, node.span)?.items);
        self.room_for(firsts.len().saturating_mul(seconds.len()), node.span)?;
        self.spend(firsts.len() * seconds.len(), node.span)?;
        let names: Arc<[String]> = ["first".into(), "second".into()].into();
        let pair = |a: &Value, b: &Value| Value::Tuple(Tuple::new(names.clone(), [a.clone(), b.clone()].into()).into());
        let pairs = firsts.iter().flat_map(|first| seconds.iter().map(|second| pair(first, second))).collect();
        self.make(Set, pairs, node.span)
    }

    fn convert(&mut self, source: &Collection, kind: CollectionKind, node: &Node) -> Evaluated {
        // One of the program's sets may be broken, and `asSet` is how a spec finds out.
        if source.kind.is_unique() && source.origin.is_none() {
            return self.make(kind, source.items.clone(), node.span);
        }
        self.gather(kind, source.items.clone(), node)
    }

    /// Adds the value or, if it is a collection, everything in it at any depth.
    pub fn flatten(&mut self, value: Value, into: &mut Vec<Value>, node: &Node) -> Evaluated<()> {
        match self.nested_contents(&value, node)?.filter(|inner| inner.kind != Map) {
            Some(inner) => self
                .deeper(1, node.span, |run| inner.items.iter().try_for_each(|it| run.flatten(it.clone(), into, node))),
            None => self.room_for(into.len() + 1, node.span).map(|()| into.push(value)),
        }
    }
}

/// The kind for a result that has a map's keys and not its values.
pub(super) fn plain(kind: CollectionKind) -> CollectionKind {
    if kind == Map { Set } else { kind }
}
