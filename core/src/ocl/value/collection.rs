//! Collections, maps and tuples, as immutable values.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::Value;
use crate::event::Object;
use crate::types::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CollectionKind {
    Set,
    OrderedSet,
    Bag,
    Sequence,
    Map,
    /// `Collection`, which only a type can be.
    Any,
}

impl CollectionKind {
    const ALL: [Self; 6] = [Self::Set, Self::OrderedSet, Self::Bag, Self::Sequence, Self::Map, Self::Any];

    pub fn name(self) -> &'static str {
        ["Set", "OrderedSet", "Bag", "Sequence", "Map", "Collection"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// The kind of collection that an object of this shape is read as, if any.
    pub fn of(shape: Shape) -> Option<Self> {
        match shape {
            Shape::Sequence | Shape::Optional => Some(Self::Sequence),
            Shape::Set => Some(Self::Set),
            Shape::OrderedSet => Some(Self::OrderedSet),
            Shape::Bag => Some(Self::Bag),
            Shape::Map => Some(Self::Map),
            Shape::OneShot | Shape::Number => None,
        }
    }

    pub fn is_ordered(self) -> bool {
        matches!(self, Self::OrderedSet | Self::Sequence)
    }

    pub fn is_unique(self) -> bool {
        matches!(self, Self::Set | Self::OrderedSet | Self::Map)
    }

    /// The kind that `collect` gives.
    pub fn collected(self) -> Self {
        if self.is_ordered() { Self::Sequence } else { Self::Bag }
    }

    /// The kind that `sortedBy` gives.
    pub fn sorted(self) -> Self {
        if self.is_unique() { Self::OrderedSet } else { Self::Sequence }
    }

    /// The kind that `closure` gives.
    pub fn closed(self) -> Self {
        if self.is_ordered() { Self::OrderedSet } else { Self::Set }
    }
}

/// Unordered kinds keep the order in which their elements came, so results are the same in every run.
#[derive(Debug)]
pub(crate) struct Collection {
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
pub(crate) struct Tuple {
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
pub(in crate::ocl) struct Bulk {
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
    pub(in crate::ocl) fn bulk(&self) -> Bulk {
        match self {
            Value::Collection(collection) => collection.bulk,
            Value::Tuple(tuple) => tuple.bulk,
            Value::Str(text) => Bulk { depth: 0, steps: 1 + text.len() / 64 },
            Value::Big(exact) => Bulk { depth: 0, steps: exact.words().saturating_pow(2) },
            _ => Bulk { depth: 0, steps: 1 },
        }
    }
}
