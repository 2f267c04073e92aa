//! Numbers a machine's states, transitions and pairs of transitions for coverage.

use base::names::SpecId;
use hashbrown::HashSet;
use report::ElementKind;

use super::chart::{Cause, Chart, TransitionId, VertexId, VertexKind};
use super::draft::Draft;
use super::label::Label;
use crate::Builder;

pub(super) fn number(chart: &mut Chart, draft: &Draft, spec: SpecId, builder: &mut Builder) {
    let labels = &draft.labels;
    for vertex in chart.vertices.iter_mut().filter(|vertex| vertex.kind == VertexKind::State && vertex.is_drawn) {
        vertex.element = Some(builder.element(spec, ElementKind::State, vertex.span, &vertex.name));
    }
    let words: Vec<String> = labels.iter().enumerate().map(|(id, label)| words(chart, id, label)).collect();
    for (id, transition) in chart.transitions.iter_mut().enumerate() {
        let source = &chart.vertices[transition.from];
        let is_default = source.kind == VertexKind::Initial || !source.is_drawn;
        let is_taken = transition.cause == Cause::Automatic && !is_default && labels[id].prose_guard().is_none();
        if transition.cause == Cause::Call || is_taken || (draft.is_field && transition.cause == Cause::Prose) {
            transition.element = Some(builder.element(spec, ElementKind::Transition, transition.span, &words[id]));
        }
    }
    let calls: Vec<TransitionId> =
        (0..chart.transitions.len()).filter(|&id| chart.transitions[id].cause == Cause::Call).collect();
    let mut leaving = vec![0; chart.vertices.len()];
    calls.iter().for_each(|&id| leaving[chart.transitions[id].from] += 1);
    let (mut arrivals, mut count) = (vec![Vec::new(); chart.vertices.len()], 0);
    for &id in &calls {
        for state in destinations(chart, chart.transitions[id].to).into_iter().filter(|&state| leaving[state] > 0) {
            arrivals[state].push(id);
            count += leaving[state];
        }
        if !builder.has_room_for(spec, ElementKind::TransitionPair, count) {
            return;
        }
    }
    for id in calls {
        let second = &mut chart.transitions[id];
        for &first in &arrivals[second.from] {
            let label = format!("{}, then {}", words[first], words[id]);
            second.pairs.push((first, builder.element(spec, ElementKind::TransitionPair, second.span, &label)));
        }
    }
}

fn words(chart: &Chart, id: TransitionId, label: &Label) -> String {
    let transition = &chart.transitions[id];
    let (from, to) = (&chart.vertices[transition.from].name, &chart.vertices[transition.to].name);
    let calls: Vec<&str> = label.calls.iter().map(|(_, text)| text.as_str()).collect();
    if calls.is_empty() && !label.caption.is_empty() {
        return format!("{from} -> {to} : {}", label.caption);
    }
    let guard = label.guard_words();
    let sign = if calls.is_empty() && guard.is_empty() { "" } else { " :" };
    format!("{from} -> {to}{sign} {}{guard}", calls.join(", "))
}

/// The vertices that can be active once a transition to `target` has run its course.
fn destinations(chart: &Chart, target: VertexId) -> HashSet<VertexId> {
    let (mut passed, mut found, mut due) = (HashSet::new(), HashSet::new(), vec![target]);
    while let Some(id) = due.pop() {
        if !passed.insert(id) {
            continue;
        }
        let vertex = &chart.vertices[id];
        if vertex.rests {
            found.extend(chart.lineage(id));
        }
        let completed = chart.parent(id).filter(|_| vertex.kind == VertexKind::Final);
        for source in completed.into_iter().chain(vertex.regions.is_empty().then_some(id)) {
            due.extend(chart.vertices[source].automatic.iter().map(|&next| chart.transitions[next].to));
        }
        due.extend(vertex.regions.iter().filter_map(|&region| chart.regions[region].initial));
        if matches!(vertex.kind, VertexKind::ShallowHistory | VertexKind::DeepHistory) {
            due.extend(
                chart.regions[vertex.region].members.iter().filter(|&&it| chart.vertices[it].kind == VertexKind::State),
            );
        }
    }
    found
}
