//! OCL's `=`: numbers, strings, collections and tuples by value, and objects by the program's `equals`.

use base::event::{Datum, Object};
use base::host::{Answer, Question};
use base::source::Span;
use base::types::Shape;

use super::budget::exceeded;
use super::contents::unanswered;
use super::{Evaluated, Run};
use crate::member::{is_array, is_container};
use crate::value::Collection;
use crate::{CollectionKind, Value};

impl Run<'_> {
    pub fn equal(&mut self, a: &Value, b: &Value, span: Span) -> Evaluated<bool> {
        self.work.steps += 1;
        match (a, b) {
            (Value::Int(a, _), Value::Int(b, _)) => Ok(a == b),
            (Value::Null | Value::Bool(_), _)
            | (_, Value::Null | Value::Bool(_))
            | (Value::Char(_), Value::Char(_)) => Ok(a == b),
            _ if a.is_text() || b.is_text() => {
                self.spend(a.bulk().steps.min(b.bulk().steps) - 1, span)?;
                Ok(a.as_text(&mut [0; 4]) == b.as_text(&mut [0; 4]))
            }
            (Value::Object(x), Value::Object(y)) if x.id == y.id => Ok(true),
            (Value::Object(x), Value::Object(y)) if !self.are_values(*x, *y) => self.equal_objects(*x, *y, span),
            (Value::Tuple(a), Value::Tuple(b)) => Ok(a.names == b.names && self.pairwise(&a.values, &b.values, span)?),
            (Value::Type(a), Value::Type(b)) => Ok(self.same_type(a, b)),
            _ if self.is_collection(a) && self.is_collection(b) => self.equal_contents(a, b, span),
            _ => match (self.number(a, span)?, self.number(b, span)?) {
                (Some(a), Some(b)) => self.spend(a.cost(&b), span).map(|()| a.equals(&b)),
                _ => Ok(false),
            },
        }
    }

    /// Whether the two are compared by what they hold: arrays have no `equals`, and a big number's minds its scale.
    fn are_values(&self, a: Object, b: Object) -> bool {
        let both = |test: &dyn Fn(Object) -> bool| test(a) && test(b);
        both(&|it| self.shape(it) == Some(Shape::Number)) || both(&|it| is_array(self.resolver, it.ty))
    }

    fn is_collection(&self, value: &Value) -> bool {
        matches!(value, Value::Collection(_)) || value.as_object().is_some_and(|object| self.kind_of(object).is_some())
    }

    fn equal_objects(&mut self, a: Object, b: Object, span: Span) -> Evaluated<bool> {
        match self.host.ask(&Question::Equals(a, b)) {
            Answer::Value(Datum::Bool(equal)) => Ok(equal),
            other => {
                let what =
                    format!("comparing {} with {}", self.resolver.object_label(a), self.resolver.object_label(b));
                Err(unanswered(other, span, &what))
            }
        }
    }

    fn equal_contents(&mut self, a: &Value, b: &Value, span: Span) -> Evaluated<bool> {
        let mut read = |value: &Value| match value {
            Value::Object(object) => self.contents(*object, self.kind_of(*object).unwrap_or(CollectionKind::Bag), span),
            Value::Collection(collection) => Ok(collection.clone()),
            _ => Ok(Collection::new(CollectionKind::Any, [].into(), [].into(), None).into()),
        };
        let (a, b) = (read(a)?, read(b)?);
        // Arrays can hold themselves.
        self.deeper(1, span, |run| run.equal_collections(&a, &b, span))
    }

    /// Counts a level of recursion that the text does not bound.
    pub fn deeper<T>(
        &mut self,
        levels: usize,
        span: Span,
        work: impl FnOnce(&mut Self) -> Evaluated<T>,
    ) -> Evaluated<T> {
        let limit = self.limits().recursion;
        if self.work.recursion + levels > limit {
            return Err(exceeded(span, "this recurses deeper", "recursion", limit));
        }
        self.check_stack(span)?;
        self.work.recursion += levels;
        let result = self.spend(1, span).and_then(|()| work(self));
        self.work.recursion -= levels;
        result
    }

    fn equal_collections(&mut self, a: &Collection, b: &Collection, span: Span) -> Evaluated<bool> {
        use CollectionKind::{Map, OrderedSet, Set};
        // The program's sets are equal in any order, sorted or not.
        let are_sets = [a, b].iter().all(|it| matches!(it.kind, Set | OrderedSet)) && a.origin.or(b.origin).is_some();
        if a.items.len() != b.items.len() || (a.kind != b.kind && !are_sets) {
            return Ok(false);
        } else if a.kind == Map {
            return self.entries_found(a, b, span).map(|found| found == a.items.len());
        } else if a.kind.is_ordered() && !are_sets {
            return self.pairwise(&a.items, &b.items, span);
        }
        let mut tally = self.tally(&a.items, span)?;
        for item in &b.items {
            if !self.take_one(&mut tally, item, span)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn pairwise(&mut self, a: &[Value], b: &[Value], span: Span) -> Evaluated<bool> {
        self.spend(0, span)?;
        for (a, b) in a.iter().zip(b) {
            if !self.equal(a, b, span)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A number that equal values share, unless the host has none to give. It looks `depth` collections deep.
    pub fn hash(&mut self, value: &Value, depth: usize, span: Span) -> Option<u64> {
        let sum = |run: &mut Self, parts: &mut dyn Iterator<Item = &Value>| {
            parts.take(if depth == 0 { 0 } else { usize::MAX }).try_fold(0u64, |sum, part| {
                let hash = run.hash(part, depth - 1, span)?.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                Some(sum.wrapping_add(hash ^ hash >> 29))
            })
        };
        self.work.steps += 1;
        match value {
            Value::Collection(_) | Value::Tuple(_) => sum(self, &mut value.parts()),
            Value::Object(object) if is_container(self.resolver, object.ty) => {
                let contents = self.contents(*object, self.kind_of(*object)?, span).ok()?;
                sum(self, &mut contents.items.iter().chain(&contents.values))
            }
            Value::Object(object) => match self.number(value, span).ok()? {
                Some(number) => Some(number.fingerprint()),
                None => match self.host.ask(&Question::Hash(*object)) {
                    Answer::Value(Datum::Int(hash, _)) => Some(hash as u64),
                    _ => None,
                },
            },
            _ => self.spend(value.bulk().steps - 1, span).ok().map(|()| value.fingerprint()),
        }
    }
}
