//! The operators, and the kinds of collection.

use std::cmp::Ordering;

use base::types::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Logic(Logic),
    Compare(Comparison),
    Arithmetic(Arithmetic),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    And,
    Or,
    Xor,
    Implies,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    pub fn symbol(self) -> &'static str {
        ["=", "<>", "<", "<=", ">", ">="][self as usize]
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::Unequal)
    }

    #[inline]
    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Div,
    Mod,
}

impl Arithmetic {
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "div", "mod"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CollectionKind {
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
            _ => None,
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
