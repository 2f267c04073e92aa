//! Compiles the duration constraints of states, such as `Pending : {<= 2 s}`.

use base::diagnostic::Diagnostic;

use super::chart::{Cause, Chart, VertexId};
use super::draft::Draft;
use crate::Builder;

/// Leaves out those that cannot be checked, since the state may be entered or left unseen.
pub(super) fn compile(draft: &mut Draft, builder: &mut Builder) {
    for (state, duration) in std::mem::take(&mut draft.durations) {
        let name = &draft.chart.vertices[state].name;
        if !draft.is_field && is_crossed_by_prose(&draft.chart, state, duration.least.is_some()) {
            let message = format!("this duration is not checked, since prose leads to or from `{name}` unseen");
            let help =
                String::from("write the call on that arrow, or name the state's field with `seqwatch: state-is`");
            builder.diagnostics.push(Diagnostic::unchecked(duration.span, message).with_help(help));
            draft.prose.push(duration.span);
            continue;
        }
        let bounds = builder.bounds(&duration, &format!("the state {name} lasted"));
        draft.chart.vertices[state].durations.push(bounds);
    }
}

/// An entry that is noticed late makes a stay seem shorter, which matters only to a lower bound.
fn is_crossed_by_prose(chart: &Chart, state: VertexId, minds_entries: bool) -> bool {
    let is_inside = |vertex, outer| chart.lineage(vertex).any(|around| around == outer);
    chart.transitions.iter().filter(|it| it.cause == Cause::Prose).any(|it| {
        let leaves = is_inside(state, it.from) || (is_inside(it.from, state) && !is_inside(it.to, state));
        let enters = is_inside(state, it.to) || (is_inside(it.to, state) && !is_inside(it.from, state));
        leaves || (minds_entries && enters)
    })
}
