//! Builds the collections and tuples that a spec writes out.

use std::sync::Arc;

use super::{Evaluated, Run};
use crate::operation::Arithmetic;
use crate::tree::Node;
use crate::value::{Number, Tuple};
use crate::{CollectionKind, Value};

impl Run<'_> {
    #[inline(never)]
    pub fn collection_literal(
        &mut self,
        kind: CollectionKind,
        parts: &[(Node, Option<Node>)],
        node: &Node,
    ) -> Evaluated {
        let (mut items, mut values) = (Vec::new(), Vec::new());
        for (first, second) in parts {
            match second {
                None => items.push(self.value(first)?),
                Some(value) if kind == CollectionKind::Map => {
                    items.push(self.value(first)?);
                    values.push(self.value(value)?);
                }
                Some(last) => self.range(first, last, &mut items, node)?,
            }
        }
        match (kind, parts) {
            (CollectionKind::Map, _) => self.make_map(items.iter().zip(&values), node),
            (_, [_]) => self.make(kind, items, node.span),
            _ => self.gather(kind, items, node),
        }
    }

    fn range(&mut self, first: &Node, last: &Node, into: &mut Vec<Value>, node: &Node) -> Evaluated<()> {
        let (first, last) = (self.bound(first)?, self.bound(last)?);
        let more = match self.compute(Arithmetic::Subtract, &last, &first, node)? {
            Value::Int(more, _) if more >= 0 => usize::try_from(more).unwrap_or(usize::MAX),
            difference if Number::of(&difference).is_some_and(|it| it.is_negative()) => return Ok(()),
            _ => usize::MAX,
        };
        self.room_for(more.saturating_add(into.len() + 1), node.span)?;
        match (&first, &last) {
            (Value::Int(first, _), Value::Int(last, _)) => into.extend((*first..=*last).map(Value::from)),
            _ => {
                for offset in 0..=more {
                    into.push(self.compute(Arithmetic::Add, &first, &offset.into(), node)?);
                }
            }
        }
        Ok(())
    }

    fn bound(&mut self, node: &Node) -> Evaluated {
        let value = self.value(node)?;
        let is_integer = self.number(&value, node.span)?.is_some_and(|number| number.is_integer());
        if is_integer { Ok(value) } else { Err(self.unfit(node, &value, "an integer")) }
    }

    #[inline(never)]
    pub fn tuple_literal(&mut self, names: &Arc<[String]>, parts: &[Node], node: &Node) -> Evaluated {
        let values = self.values(parts)?.into_vec();
        self.admit(Value::Tuple(Tuple::new(names.clone(), values).into()), node.span)
    }

    /// Makes a collection of elements that may repeat. A set keeps the first of each.
    pub fn gather(&mut self, kind: CollectionKind, items: Vec<Value>, node: &Node) -> Evaluated {
        let items = if kind.is_unique() { self.tally(&items, node.span)?.items } else { items };
        self.make(kind, items, node.span)
    }
}
