//! Contracts as formulas that a host can compile, so that a call which keeps them never reaches a monitor.
//!
//! A filter decides nothing. If its formula is anything but true, the host feeds the call's events, late, and the
//! monitor judges them. Until then the host must keep the call's arguments and the [`snapshot`](Filter::snapshot), and
//! answer the late `Call` from those. It must feed the call before any other of the thread, and say through
//! [`Host::overlapped`](base::host::Host::overlapped) what overlaps the monitor could not see.
//!
//! A host may give up on any [`Reading`], and then the formula counts as unsure. It must if the reading would have an
//! effect or wait, since the monitor makes it again.

use base::types::{FieldId, MethodId, TypeId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Filter {
    /// What is read at entry, in this order.
    pub snapshot: Vec<Reading>,
    pub entry: Formula,
    /// What is read at a return, in this order.
    pub at_exit: Vec<Reading>,
    /// For a return. A call that throws is for the monitor.
    pub exit: Formula,
    /// The objects that the call counts as a visit to, beside its receiver. To other threads they overlap with it.
    pub neighbours: Vec<Input>,
    /// A late `Call` needs [`Host::began`](base::host::Host::began).
    pub looks_back: bool,
}

/// A value that comes from the program's objects. If the object that it is read `of` is null, it is 0 or null.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    pub way: Way,
    pub sort: Sort,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Way {
    /// A member of the receiver.
    Own(Getter),
    Static(Getter),
    /// A member of an object that is of exactly one of these types.
    ByClass {
        of: Input,
        cases: Vec<(TypeId, Getter)>,
    },
    /// How many elements a collection or an array has, or entries a map, if that is at most `most`.
    Size {
        of: Input,
        most: usize,
    },
    /// The same for the characters of a string, if each is one UTF-16 unit.
    Characters {
        of: Input,
        most: usize,
    },
    /// The reference itself, if it is no collection.
    Uncopied(Input),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Getter {
    Field(FieldId),
    /// It takes no arguments, and an object's class may override it.
    Query(MethodId),
}

impl Way {
    /// The object, other than the receiver, that the monitor would ask its host about.
    pub fn subject(&self) -> Option<Input> {
        match *self {
            Self::ByClass { of, .. } | Self::Size { of, .. } => Some(of),
            _ => None,
        }
    }
}

/// Ops in postfix order, on values of 64 bits: a whole number, the bits of a double, or 1 and 0 for true and false.
///
/// A value may also be *unsure*. A function gives that for a result that is not exact and finite, for NaN, and for an
/// unsure operand unless the others decide.
pub type Formula = Vec<Op>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Constant(i64),
    Read(Input, Sort),
    /// Whether two references are equal. It is unsure if that would take the program's `equals`.
    Same(Input, Input),
    /// Whether the thread is in another call on the receiver, one that [visits](crate::Resolver::visits) it.
    IsNested,
    Apply(Function),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Receiver,
    Argument(usize),
    Result,
    /// An index into the snapshot.
    Kept(usize),
    /// An index into what is read at the exit.
    Fresh(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Truth,
    Whole,
    /// It is read as the double of the same value.
    Single,
    Double,
    /// It is read as whether it is null.
    Reference,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Not,
    And,
    Or,
    /// The condition, and the values if it is true and if it is false.
    Choose,
    /// The second operand if the first is false, and otherwise unsure.
    Unless,
    /// It is never unsure itself.
    IsUnsure,
    Equal,
    Less,
    Greater,
    Add,
    Subtract,
    Multiply,
    /// Rounded towards zero.
    Quotient,
    Remainder,
    Abs,
    Min,
    Max,
    ToReal,
    /// Rounds a double to the nearest float.
    ToSingle,
    RealEqual,
    RealLess,
    RealGreater,
    RealAdd,
    RealSubtract,
    RealMultiply,
    RealDivide,
}

impl Function {
    pub fn arity(self) -> usize {
        match self {
            Self::Not | Self::IsUnsure | Self::Abs | Self::ToReal | Self::ToSingle => 1,
            Self::Choose => 3,
            _ => 2,
        }
    }
}

/// How many calls of one method a filter has passed at both ends.
#[derive(Clone, Copy, Debug)]
pub struct Passed {
    pub outermost: u64,
    pub nested: u64,
}
