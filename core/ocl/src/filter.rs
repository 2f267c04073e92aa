//! Contracts as formulas that a host can compile, so that a call which keeps them never reaches a monitor.
//!
//! A filter decides nothing. If its formula is anything but true, the host feeds the call's events, late, and the
//! monitor judges them. Until then the host must keep the call's arguments and the [`snapshot`](Filter::snapshot), and
//! answer the late `Call` from those. It must feed the call before any other of the thread, and say through
//! [`Host::overlapped`](base::host::Host::overlapped) what overlaps the monitor could not see.

use base::types::FieldId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Filter {
    /// The fields of the receiver that are read at entry.
    pub snapshot: Vec<(FieldId, Sort)>,
    pub entry: Formula,
    /// For a return. A call that throws is for the monitor.
    pub exit: Formula,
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
    /// Whether the thread is in another call on the receiver, one that [visits](crate::Resolver::visits) it.
    IsNested,
    Apply(Function),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Argument(usize),
    Result,
    /// An index into the snapshot.
    Kept(usize),
    /// A field of the receiver as it is now.
    Field(FieldId),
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
    Equal,
    Less,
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
    RealAdd,
    RealSubtract,
    RealMultiply,
    RealDivide,
}

impl Function {
    pub fn arity(self) -> usize {
        match self {
            Self::Not | Self::Abs | Self::ToReal | Self::ToSingle => 1,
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
