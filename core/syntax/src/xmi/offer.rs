//! Guarded edges out of an action or a fork. UML offers a token to each, so all whose guards are true are taken.
//!
//! The model's graph has no such node. Each branch of the fork gets a decision, whose other way skips the branch.

use base::source::Text;

use crate::flow::FlowBuilder;
use crate::model::activity::{Activity, NodeId, NodeKind};

pub(super) fn take_all_that_are_true(graph: &mut FlowBuilder) {
    let (incoming, outgoing) = graph.adjacent();
    let Activity { nodes, edges, .. } = &graph.activity;
    let is_guarded = |&edge: &usize| !edges[edge].label.text.is_empty();
    let offers = |&node: &NodeId| {
        let (kind, out) = (nodes[node].kind, &outgoing[node]);
        let is_choice = out.len() == 2 && out.iter().all(is_guarded) && out.iter().any(|&it| is_else(&edges[it].label));
        let is_fork = kind == NodeKind::Fork || (matches!(kind, NodeKind::Action | NodeKind::Join) && !is_choice);
        is_fork && out.len() > 1 && out.iter().any(is_guarded)
    };
    // A branch runs to the first node where flows come together or part. This gives its last edge.
    let last_edge = |mut edge: usize| {
        while let ([_], [next]) = (&incoming[edges[edge].to][..], &outgoing[edges[edge].to][..]) {
            edge = *next;
        }
        edge
    };
    let branches = |node: NodeId| outgoing[node].iter().map(|&first| (first, last_edge(first))).collect();
    let forks: Vec<(NodeId, Vec<(usize, usize)>)> =
        (0..nodes.len()).filter(offers).map(|id| (id, branches(id))).collect();
    let mut joins = hashbrown::HashMap::new();
    for (fork, branches) in forks {
        let otherwise = none_of(branches.iter().map(|&(first, _)| &graph.activity.edges[first].label));
        let mut arriving = hashbrown::HashMap::<NodeId, usize>::new();
        branches.iter().for_each(|&(_, last)| *arriving.entry(graph.activity.edges[last].to).or_default() += 1);
        for (first, last) in branches {
            let end = graph.activity.edges[last].to;
            let kind = graph.activity.nodes[end].kind;
            // An action that only these branches lead to waits for those that were taken, as a join does.
            let waits = kind == NodeKind::Action && end != fork && arriving[&end] == incoming[end].len();
            let is_joined = incoming[end].len() > 1 && (waits || kind == NodeKind::Join);
            if waits && is_joined {
                graph.activity.edges[last].to = *joins.entry(end).or_insert_with(|| before(graph, end));
            }
            let label = &mut graph.activity.edges[first].label;
            if is_else(label) {
                label.text.clone_from(&otherwise);
            }
            if !label.text.is_empty() {
                make_optional(graph, first, last, is_joined);
            }
        }
    }
}

fn is_else(label: &Text) -> bool {
    label.text.eq_ignore_ascii_case("else")
}

/// What `else` stands for among these guards. It is prose if one of them is.
fn none_of<'a>(labels: impl Iterator<Item = &'a Text>) -> String {
    let guards = labels.filter(|label| !label.text.is_empty() && !is_else(label));
    let negated = guards.map(|guard| Some(format!("not ({})", guard.text.strip_prefix('{')?.strip_suffix('}')?)));
    match negated.collect::<Option<Vec<_>>>() {
        Some(all) if !all.is_empty() => format!("{{{}}}", all.join(" and ")),
        _ => "none of the others".into(),
    }
}

/// Adds a join that leads to the action.
fn before(graph: &mut FlowBuilder, action: NodeId) -> NodeId {
    let span = graph.activity.nodes[action].span;
    let join = graph.control(NodeKind::Join, span);
    graph.edge(join, action, Text::empty_at(span), None, span);
    join
}

/// A token that the branch's guard refuses goes straight to the join that the branch ends in, or else ends.
fn make_optional(graph: &mut FlowBuilder, first: usize, last: usize, is_joined: bool) {
    let (span, end) = (graph.activity.edges[first].span, graph.activity.edges[last].to);
    let decision = graph.control(NodeKind::Decision, span);
    let fork = std::mem::replace(&mut graph.activity.edges[first].from, decision);
    graph.edge(fork, decision, Text::empty_at(span), None, span);
    let skip = graph.control(if is_joined { NodeKind::Merge } else { NodeKind::FlowFinal }, span);
    if is_joined {
        graph.activity.edges[last].to = skip;
        graph.edge(skip, end, Text::empty_at(span), None, span);
    }
    graph.edge(decision, skip, Text::new("else", span), None, span);
}
