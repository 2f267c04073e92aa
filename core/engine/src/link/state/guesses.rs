//! Finds the transitions that a call takes only if no prose transition has happened unseen before it.

use compile::state::{Cause, Chart, Machine, TransitionId, TriggerId, VertexId};

/// Of the transitions of one method's triggers, those after which the instance could as well be in another state.
pub(super) fn guesses(machine: &Machine, triggers: &[TriggerId]) -> Vec<TransitionId> {
    let chart = &machine.chart;
    let transitions = triggers.iter().map(|&id| machine.triggers[id].transition);
    let is_guess = |&id: &TransitionId| {
        let own = &chart.transitions[id];
        let before = beyond_prose(chart, own.from);
        let mut rivals = transitions.clone().map(|id| &chart.transitions[id]).filter(|it| before[it.from]).peekable();
        rivals.peek().is_some() && {
            let after = beyond_prose(chart, own.to);
            // It does no harm to be behind the object, as long as prose can catch up and no invariant is due meanwhile.
            let has_invariant = !chart.vertices[own.to].invariants.is_empty();
            rivals.any(|rival| rival.from != own.from && rival.to != own.to && (has_invariant || !after[rival.to]))
        }
    };
    transitions.clone().filter(|_| machine.has_prose).filter(is_guess).collect()
}

/// By vertex, whether prose can lead from `start` to it or into it.
fn beyond_prose(chart: &Chart, start: VertexId) -> Vec<bool> {
    let leaving = |vertex, cause| {
        let outgoing = chart.lineage(vertex).flat_map(|around| chart.outgoing(around));
        outgoing.filter(move |transition| transition.cause == cause).map(|transition| transition.to)
    };
    let reached = chart.flood(leaving(start, Cause::Prose), |vertex| {
        let initials = chart.vertices[vertex].regions.iter().filter_map(|&region| chart.regions[region].initial);
        leaving(vertex, Cause::Prose).chain(leaving(vertex, Cause::Automatic)).chain(initials)
    });
    let mut active = vec![false; reached.len()];
    let states = (0..reached.len()).filter(|&vertex| reached[vertex]);
    states.flat_map(|vertex| chart.lineage(vertex)).for_each(|vertex| active[vertex] = true);
    active
}
