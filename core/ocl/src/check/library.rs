//! The sorts that OCL's own operations take and give.

use base::diagnostic::Diagnostic;
use base::types::Shape;

use super::{Checker, Sort};
use crate::CollectionKind;
use crate::operation::{Loop, Operation, Universal};
use crate::tree::{Iteration, Kind, Node};

/// Which kind of collection comes of an operation is left to the run.
fn many(element: Sort) -> Sort {
    Sort::many(CollectionKind::Any, element).bounded()
}

impl Checker<'_> {
    pub fn literal(&mut self, kind: CollectionKind, items: &[(Node, Option<Node>)]) -> Sort {
        let firsts: Vec<Sort> = items.iter().map(|(first, _)| self.sort(first)).collect();
        let seconds: Vec<Sort> = items.iter().flat_map(|(_, second)| second).map(|second| self.sort(second)).collect();
        let common = |sorts: Vec<Sort>| sorts.into_iter().reduce(Sort::join).unwrap_or(Sort::Any);
        Sort::Collection(kind, [common(firsts), common(seconds)].into()).bounded()
    }

    pub fn elements(&mut self, source: &Node) -> Sort {
        match self.sort(source) {
            sort if let Some(all) = sort.as_collection(self.resolver) => all,
            Sort::Class(ty, _) if self.resolver.ty(ty).shape == Some(Shape::OneShot) => {
                let message = format!("`->` would use up `{}`, which can be read only once", source.words);
                self.refuse(source.span, message, String::from("a check must not change the program"))
            }
            // A subclass of it may be a collection.
            Sort::Any | Sort::Class(..) => Sort::Any,
            Sort::Pending(name) => self.await_class(&name),
            Sort::String => {
                let message = format!("`->` takes the string `{}` as a set of one element", source.words);
                let help = String::from("`.size()` is a string's length, and `.oclIsUndefined()` tests for null");
                self.advise(Diagnostic::warning(source.span, message).with_help(help));
                Sort::many(CollectionKind::Set, Sort::String)
            }
            single => Sort::many(CollectionKind::Set, single),
        }
    }

    pub fn universal(&mut self, operation: Universal, operands: &[Node]) -> Sort {
        let source = self.sorts(operands).swap_remove(0);
        let is_for_each = matches!(source, Sort::Collection(..)) && !matches!(operands[0].kind, Kind::Elements(_));
        match operation {
            Universal::IsUndefined | Universal::IsInvalid | Universal::IsSame | Universal::IsNew => Sort::Boolean,
            _ if is_for_each => Sort::Any,
            Universal::IsKindOf | Universal::IsTypeOf => Sort::Boolean,
            Universal::AsType => Sort::written(self.resolver, operands[1].as_type()),
            Universal::AsSet | Universal::TypeOf => Sort::Any,
        }
    }

    pub fn operation(&mut self, operation: Operation, operands: &[Node]) -> Sort {
        use Operation as Op;
        let sorts = self.sorts(operands);
        let (source, element) = (&sorts[0], sorts[0].part(0));
        let is_map = matches!(source, Sort::Collection(CollectionKind::Map, _));
        let last = sorts[sorts.len() - 1].clone();
        match operation {
            Op::Size | Op::Count | Op::IndexOf => Sort::Integer,
            Op::IsEmpty | Op::NotEmpty | Op::Includes | Op::Excludes | Op::IncludesAll | Op::ExcludesAll => {
                Sort::Boolean
            }
            Op::IncludesValue | Op::ExcludesValue | Op::IncludesMap | Op::ExcludesMap => Sort::Boolean,
            Op::Max | Op::Min | Op::Sum => {
                let wanted = format!("a collection of numbers: each element is {}", element.describe(self.resolver));
                self.expect(&operands[0], source, element.could_be_number(self.resolver), &wanted);
                if matches!(element, Sort::Integer | Sort::Real) { element } else { Sort::Any }
            }
            Op::At if is_map => source.part(1),
            Op::At | Op::First | Op::Last => element,
            Op::SelectByKind | Op::SelectByType => many(Sort::written(self.resolver, operands[1].as_type())),
            Op::AsSet | Op::AsOrderedSet | Op::AsSequence | Op::AsBag | Op::Keys | Op::Intersection => many(element),
            Op::Values => many(source.part(1)),
            Op::Flatten => many(self.flattened(element)),
            Op::Excluding | Op::ExcludingAll | Op::ExcludingMap | Op::Slice | Op::Reverse => source.clone(),
            Op::Including | Op::Append | Op::Prepend | Op::InsertAt if !is_map => many(element.join(last)),
            Op::Union | Op::SymmetricDifference | Op::IncludingAll | Op::AppendAll | Op::PrependAll => {
                many(last.as_collection(self.resolver).map_or(Sort::Any, |other| element.join(other.part(0))))
            }
            Op::Product => {
                let second = last.as_collection(self.resolver).map_or(Sort::Any, |other| other.part(0));
                many(Sort::Tuple([("first".into(), element), ("second".into(), second)].into()))
            }
            _ => Sort::Any,
        }
    }

    pub fn iteration(&mut self, iteration: &Iteration) -> Sort {
        let (source, outer) = (self.sort(&iteration.source), self.locals.len());
        let start = iteration.accumulator.as_ref().map(|start| {
            let sort = self.typed(start.ty.as_ref(), &start.value);
            if start.ty.is_some() { sort } else { Sort::Any }
        });
        for (_, written) in &iteration.variables {
            let (element, declared) = (source.part(0), Sort::written(self.resolver, written.as_ref()));
            self.locals.push(if written.is_some() && !element.refines(&declared) { declared } else { element });
        }
        self.locals.extend(iteration.companion.as_ref().map(|_| source.part(1)));
        self.locals.extend(start.clone());
        let body = self.sort(&iteration.body);
        self.locals.truncate(outer);
        if matches!(iteration.kind, Loop::ForAll | Loop::Exists | Loop::One | Loop::Any | Loop::Select | Loop::Reject) {
            self.expect(&iteration.body, &body, body == Sort::Boolean, "true or false");
        }
        match iteration.kind {
            Loop::ForAll | Loop::Exists | Loop::One | Loop::IsUnique => Sort::Boolean,
            Loop::Any => source.part(0),
            Loop::Select | Loop::Reject => source,
            Loop::SortedBy => many(source.part(0)),
            Loop::Collect => many(self.flattened(body)),
            Loop::CollectNested => many(body),
            Loop::Closure => many(source.part(0).join(self.flattened(body))),
            Loop::Iterate => start.unwrap_or(Sort::Any),
        }
    }
}
