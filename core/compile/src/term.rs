//! What a diagram says of an argument or a result. Sequence, state and activity diagrams write it alike.

use base::names::NameId;
use base::source::Span;
use ocl::{Env, Expr, Fault, Slot, Value};

#[derive(Debug)]
pub enum Term {
    /// `_`, or a word that is prose.
    Any,
    /// `?x`.
    Store(Slot, Span),
    /// `=expression`.
    Equals(Expr),
    /// `=true`, `=false` or `=null` in a machine, whose commonest steps then need no evaluation.
    Is(Value, Span),
    /// An `=` on an asynchronous message. The value was put in the slot when the message became due.
    Awaited(Slot, Span),
    /// The object of a machine's role, by which the instance was found in the first place.
    Role,
}

/// How a diagram says that a call ends.
#[derive(Debug)]
pub enum Outcome {
    Returns(Term),
    /// With no type, any exception.
    Throws(Option<NameId>),
}

/// What a term makes of a value.
pub enum Match {
    Fits,
    /// It fits, and is to be stored in this slot.
    Binds(Slot, Span),
    /// It is not this value, which is written here.
    Differs(Value, Span),
}

impl Term {
    /// `slots` are the diagram's variables.
    #[inline]
    pub fn compare(&self, value: &Value, slots: &[Value], mut env: Env<'_>) -> Result<Match, Fault> {
        let (expected, span) = match *self {
            Self::Any | Self::Role => return Ok(Match::Fits),
            Self::Store(slot, span) => return Ok(Match::Binds(slot, span)),
            Self::Is(ref expected, _) if expected == value => return Ok(Match::Fits),
            Self::Is(ref expected, span) => return Ok(Match::Differs(expected.clone(), span)),
            Self::Equals(ref expr) => (env.evaluate(expr, slots)?, expr.span),
            Self::Awaited(slot, span) => (slots[slot].clone(), span),
        };
        Ok(if env.equal(&expected, value, span)? { Match::Fits } else { Match::Differs(expected, span) })
    }
}
