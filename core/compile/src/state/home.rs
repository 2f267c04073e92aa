//! Finds the state in which a bundled protocol's commonest calls change nothing, such as `Valid` for `next()`.
//!
//! A host may leave such calls out once it has seen many, which only lowers the count of checks. The counts of a user's
//! own machine stay exact, so it has no home.

use super::chart::VertexId;
use super::machine::{Machine, Trigger};
use crate::term::{Outcome, Term};

/// The state with the most self-transitions that are about the machine's last role alone.
pub(super) fn home(machine: &Machine) -> Option<VertexId> {
    let is_routine = |trigger: &&Trigger| {
        trigger.is_bare
            && machine.is_inert(trigger)
            && machine.mentions[trigger.mention].roles == 1 << (machine.roles.len() - 1)
            && matches!(trigger.outcome, None | Some(Outcome::Returns(Term::Is(..))))
    };
    let mut counts = vec![0; machine.chart.vertices.len()];
    machine.triggers.iter().filter(is_routine).for_each(|trigger| counts[trigger.source] += 1);
    (0..counts.len()).rev().filter(|&state| counts[state] > 0).max_by_key(|&state| counts[state])
}
