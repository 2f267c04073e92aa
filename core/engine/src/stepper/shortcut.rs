//! Takes the commonest step without a [`Stepper`](super::Stepper): along one bare arrow of a machine with one region.

use compile::state::{Machine, TriggerId};
use compile::term::{Outcome, Term};
use ocl::Value;

use super::{CallOutcome, Configuration, Offer};

/// What a stepper would make of the call. If there is neither a trigger nor waiting, there is no shortcut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortcut {
    /// Its transition's target is the next state, and is all that is entered.
    pub trigger: Option<TriggerId>,
    /// The outcome will decide, or is still of interest.
    pub waits: bool,
}

/// `None` unless the step needs no expression, and allows the call.
#[inline]
pub fn shortcut(machine: &Machine, now: &Configuration, offer: &Offer<'_>) -> Option<Shortcut> {
    let (state, mut waits) = (now.at(0).filter(|_| offer.taken.is_empty())?, false);
    let first = offer.triggers.partition_point(|&id| machine.triggers[id].source < state);
    for &id in &offer.triggers[first..] {
        let trigger = &machine.triggers[id];
        if trigger.source != state {
            break;
        }
        if offer.mentions >> trigger.mention & 1 == 0 {
            continue;
        }
        let is_enabled = match (offer.ending, &trigger.outcome) {
            _ if !trigger.is_bare => return None,
            (None, None) if !machine.mentions[trigger.mention].needs_result() => true,
            (None, _) => {
                waits = true;
                false
            }
            (Some(CallOutcome::Returned(_)), None) => offer.is_untried,
            (Some(CallOutcome::Returned(Value::Unknown)), Some(Outcome::Returns(Term::Is(..)))) => return None,
            (Some(CallOutcome::Returned(result)), Some(Outcome::Returns(Term::Is(expected, _)))) => expected == result,
            (Some(CallOutcome::Returned(_)), Some(outcome)) => matches!(outcome, Outcome::Returns(_)),
            (Some(CallOutcome::Threw(_)), _) => return None,
        };
        if is_enabled {
            return Some(Shortcut { trigger: Some(id), waits });
        }
    }
    waits.then_some(Shortcut { trigger: None, waits })
}
