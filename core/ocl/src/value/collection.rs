//! Collections, maps and tuples, as immutable values.

use std::sync::Arc;

use base::event::Object;
use syntax::expression::CollectionKind;

use super::Value;

/// Unordered kinds keep the order in which their elements came, so results are the same in every run.
#[derive(Debug)]
pub struct Collection {
    pub kind: CollectionKind,
    /// The elements, or a map's keys.
    pub items: Vec<Value>,
    /// A map's value for each key.
    pub values: Vec<Value>,
    /// The program's object that had these contents.
    pub origin: Option<Object>,
    bulk: Bulk,
}

impl Collection {
    /// The caller has seen to it that a set's elements differ.
    pub fn new(kind: CollectionKind, items: Vec<Value>, values: Vec<Value>, origin: Option<Object>) -> Self {
        Self { kind, bulk: Bulk::around(items.iter().chain(&values)), items, values, origin }
    }
}

#[derive(Debug)]
pub struct Tuple {
    /// Sorted.
    pub names: Arc<[String]>,
    pub values: Vec<Value>,
    bulk: Bulk,
}

impl Tuple {
    pub fn new(names: Arc<[String]>, values: Vec<Value>) -> Self {
        Self { names, bulk: Bulk::around(values.iter()), values }
    }

    pub fn part(&self, name: &str) -> Option<&Value> {
        self.names.iter().position(|known| known == name).map(|index| &self.values[index])
    }
}

/// What it costs to walk a value. Parts are shared, so that can be far more than it cost to make.
#[derive(Clone, Copy, Debug)]
pub struct Bulk {
    pub depth: usize,
    pub steps: usize,
}

impl Bulk {
    fn around<'a>(parts: impl Iterator<Item = &'a Value>) -> Self {
        parts.map(Value::bulk).fold(Bulk { depth: 1, steps: 1 }, |whole, part| Bulk {
            depth: whole.depth.max(part.depth + 1),
            steps: whole.steps.saturating_add(part.steps),
        })
    }
}

impl Value {
    pub(crate) fn bulk(&self) -> Bulk {
        match self {
            Value::Collection(collection) => collection.bulk,
            Value::Tuple(tuple) => tuple.bulk,
            Value::Str(text) => Bulk { depth: 0, steps: 1 + text.len() / 64 },
            Value::Big(exact) => Bulk { depth: 0, steps: exact.words().saturating_pow(2) },
            _ => Bulk { depth: 0, steps: 1 },
        }
    }
}
