//! Finds the time by which a postcondition needs its call to have ended.

use ocl::Syntax;
use syntax::duration::{Bound, Duration};
use syntax::expression::{Binary, Comparison, Form, Logic};

/// The tightest upper bound that holds whatever else the clause says.
pub(super) fn of(clause: &Syntax) -> Option<Duration> {
    let (most, part) = tightest(clause)?;
    Some(Duration { least: None, most: Some(most.clone()), span: part.span })
}

fn tightest(syntax: &Syntax) -> Option<(&Bound, &Syntax)> {
    match &*syntax.form {
        Form::Duration(Comparison::Less | Comparison::AtMost, bound) => Some((bound, syntax)),
        Form::Binary(Binary::Logic(Logic::And), left, right) => {
            tightest(left).into_iter().chain(tightest(right)).min_by_key(|(bound, _)| bound.nanoseconds)
        }
        _ => None,
    }
}
