//! Adds the states and regions that forks and joins imply, so that stepping sees only well-formed UML.

use super::chart::{Cause, Chart, Region, VertexId, VertexKind};
use super::draft::Draft;
use super::label::Label;

/// A join fires when all its sources are active. So an arrow that needs a call to get there leads to a state of its
/// own, in which its region waits for the others.
pub(super) fn add_waiting_states(draft: &mut Draft) {
    for id in 0..draft.chart.transitions.len() {
        let chart = &mut draft.chart;
        let transition = &chart.transitions[id];
        let (source, join, span) = (&chart.vertices[transition.from], transition.to, transition.span);
        let is_direct = transition.cause == Cause::Automatic && source.kind == VertexKind::State;
        if chart.vertices[join].kind != VertexKind::Join || is_direct || transition.is_internal {
            continue;
        }
        let name = format!("{} (waiting after {})", chart.vertices[join].name, source.name);
        let waiting = chart.add_vertex(name, VertexKind::State, source.region, span);
        chart.transitions[id].to = waiting;
        chart.vertices[waiting].incoming.push(id);
        chart.vertices[join].incoming.retain(|&incoming| incoming != id);
        draft.add(waiting, join, span, Cause::Automatic, Label::default());
    }
}

/// Diagrams often draw a fork's branches side by side with no composite state around them. This adds one, with a
/// region for each branch, which takes the vertices that can only be reached through that branch.
pub(super) fn add_regions(chart: &mut Chart) {
    for fork in 0..chart.vertices.len() {
        if chart.vertices[fork].kind != VertexKind::Fork {
            continue;
        }
        let targets: Vec<VertexId> = chart.outgoing(fork).map(|transition| transition.to).collect();
        let Some(region) = targets.first().and_then(|&first| chart.scope(first, targets.iter().copied())) else {
            continue;
        };
        let mut heads: Vec<VertexId> = targets.iter().filter_map(|&target| chart.within(region, target)).collect();
        heads.sort_unstable();
        heads.dedup();
        heads.retain(|&head| head != fork && can_move(chart, head));
        if heads.len() < 2 {
            continue;
        }
        let branches: Vec<_> = heads.iter().map(|&head| branch(chart, fork, head, &targets)).collect();
        let around = chart.add_vertex(String::new(), VertexKind::State, region, chart.vertices[fork].span);
        for members in branches {
            let id = chart.regions.len();
            members.iter().for_each(|&member| chart.vertices[member].region = id);
            chart.vertices[around].regions.push(id);
            chart.regions.push(Region { state: Some(around), members, ..Region::default() });
        }
        let Chart { regions, vertices, .. } = chart;
        regions[region].members.retain(|&member| vertices[member].region == region);
    }
}

fn can_move(chart: &Chart, vertex: VertexId) -> bool {
    use VertexKind::{Choice, Fork, Join, Junction, State};
    matches!(chart.vertices[vertex].kind, State | Choice | Junction | Fork | Join)
}

/// The vertices beside `head` that nothing reaches except through it.
fn branch(chart: &Chart, fork: VertexId, head: VertexId, targets: &[VertexId]) -> Vec<VertexId> {
    let region = chart.vertices[head].region;
    let in_head = |vertex| chart.within(region, vertex) == Some(head);
    let with = chart.flood(targets.iter().copied().filter(|&target| in_head(target)), |at| chart.successors(at));
    let without = chart.flood(chart.initials().chain([fork]), |at| chart.successors(at).filter(|&to| !in_head(to)));
    let belongs = |&member: &VertexId| member == head || (with[member] && !without[member] && can_move(chart, member));
    chart.regions[region].members.iter().copied().filter(belongs).collect()
}
