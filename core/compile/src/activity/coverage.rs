//! Picks the edges and the simple paths of an activity that coverage counts.

use base::names::SpecId;
use report::ElementKind;
use syntax::model::activity::{Activity, NodeKind};

use crate::activity::diagram::{GuardId, PathStep};
use crate::activity::graph::{EdgeId, Graph, NodeId, Role};
use crate::{Builder, ElementId};

/// The edges that the paths may have on average, if there are as many paths as there is room for.
const PATH_LENGTH: usize = 100;
/// The nodes that the searches behind all decisions may pass. Past its share, a branch is taken to look like the others.
const SILENT_NODES: usize = 1 << 18;

/// The elements by edge, and the tree of paths.
pub(super) fn elements(
    spec: SpecId,
    activity: &Activity,
    graph: &Graph,
    conditions: &[Vec<(GuardId, bool)>],
    builder: &mut Builder,
) -> (Vec<Option<ElementId>>, Vec<PathStep>) {
    let name = |edge: EdgeId| {
        let drawn = &activity.edges[edge as usize];
        let answer = drawn.answer.map(|answer| if answer { "yes" } else { "no" });
        let label = Some(drawn.label.as_str()).filter(|label| !label.is_empty()).or(answer);
        format!("{}-> {}", label.map_or(String::new(), |label| format!("({label}) ")), node_name(activity, drawn.to))
    };
    let counted = observable(graph, conditions);
    let edges = (0..).zip(&activity.edges).map(|(id, edge)| {
        let label = || format!("{} {}", node_name(activity, edge.from), name(id));
        counted[id as usize].then(|| builder.element(spec, ElementKind::Edge, edge.span, &label()))
    });
    let edges = edges.collect();
    // They are counted first, since each decision in a row doubles them, and keeping each would cost its length.
    let (room, steps) = (builder.room_for_combinations(), builder.limits.steps);
    let paths = simple_paths(graph, room, steps, |_| {}).map(|()| {
        let mut paths: Vec<Vec<EdgeId>> = Vec::new();
        let keep = |path: &[EdgeId]| paths.push(path.iter().copied().filter(|&edge| counted[edge as usize]).collect());
        simple_paths(graph, room, steps, keep);
        paths
    });
    if !builder.has_room_for(spec, ElementKind::Path, paths.as_ref().map_or(usize::MAX, Vec::len)) {
        return (edges, Vec::new());
    }
    let mut tree = vec![PathStep::default()];
    for path in paths.unwrap_or_default() {
        let mut at = 0;
        for &edge in &path {
            at = tree[at].next.iter().find(|(known, _)| *known == edge).map(|&(_, next)| next).unwrap_or_else(|| {
                let next = tree.len();
                tree[at].next.push((edge, next));
                tree.push(PathStep::default());
                next
            });
        }
        let choices = path.iter().filter(|&&edge| graph.nodes[graph.source(edge)].outgoing.len() > 1);
        let span =
            choices.clone().next_back().map_or(builder.spec(spec).span, |&edge| activity.edges[edge as usize].span);
        let label = choices.fold(String::from("start"), |label, &edge| label + " … " + &name(edge));
        tree[at].element.get_or_insert_with(|| builder.element(spec, ElementKind::Path, span, &(label + " … end")));
    }
    (edges, tree)
}

fn node_name(activity: &Activity, node: NodeId) -> &str {
    let node = &activity.nodes[node];
    match node.kind {
        _ if !node.label.text.is_empty() => node.label.as_str(),
        NodeKind::Initial => "start",
        NodeKind::Action => "action",
        NodeKind::Decision => "decision",
        NodeKind::Merge => "merge",
        NodeKind::Fork => "fork",
        NodeKind::Join => "join",
        NodeKind::Final | NodeKind::FlowFinal => "end",
    }
}

/// By edge, whether a run shows that it was taken: it touches a call or has a guard, or it is a branch that cannot be
/// mistaken for another of its decision.
fn observable(graph: &Graph, conditions: &[Vec<(GuardId, bool)>]) -> Vec<bool> {
    let is_action = |node: NodeId| matches!(graph.nodes[node].role, Role::Action(_));
    let is_guarded = |edge: EdgeId| !conditions[edge as usize].is_empty();
    let mut counted: Vec<bool> =
        (0..).zip(&graph.edges).map(|(id, &(from, to))| is_action(from) || is_action(to) || is_guarded(id)).collect();
    let share = (SILENT_NODES / graph.nodes.len().max(1)).max(16);
    for node in graph.nodes.iter().filter(|node| node.role == Role::Pass && node.outgoing.len() > 1) {
        let silently = |&edge: &EdgeId| {
            let mut passed = 0;
            let ahead = graph.ahead(&[edge], |_, role| {
                let is_silent = !matches!(role, Role::Action(_));
                passed += usize::from(is_silent);
                is_silent && passed <= share
            });
            // One end looks like any other.
            let place = |node: NodeId| Some(node).filter(|&node| !graph.nodes[node].outgoing.is_empty());
            let places = ahead.into_iter().map(|edge| place(graph.target(edge)));
            (passed <= share).then(|| places.collect::<hashbrown::HashSet<_>>())
        };
        if node.outgoing.iter().all(|&edge| counted[edge as usize]) {
            continue;
        }
        let Some(reached) = node.outgoing.iter().map(silently).collect::<Option<Vec<_>>>() else { continue };
        let mut ways = hashbrown::HashMap::<_, usize>::new();
        reached.iter().flatten().for_each(|place| *ways.entry(*place).or_default() += 1);
        for (&edge, places) in node.outgoing.iter().zip(&reached) {
            counted[edge as usize] |= places.iter().all(|place| ways[place] == 1);
        }
    }
    counted
}

/// Visits each way from a start to an end that meets no node twice. `None` if they are too many or too long.
fn simple_paths(graph: &Graph, limit: usize, steps: usize, mut visit: impl FnMut(&[EdgeId])) -> Option<()> {
    let (mut path, mut left) = (Vec::<EdgeId>::new(), steps);
    let (mut paths_left, mut edges_left) = (limit, limit.saturating_mul(PATH_LENGTH).max(graph.edges.len()));
    let mut is_on_path = vec![false; graph.nodes.len()];
    let mut untried = vec![graph.start.iter()];
    while let Some(edges) = untried.last_mut() {
        left = left.checked_sub(1)?;
        let Some(&edge) = edges.find(|&&edge| !is_on_path[graph.target(edge)]) else {
            untried.pop();
            path.pop().into_iter().for_each(|edge| is_on_path[graph.target(edge)] = false);
            continue;
        };
        path.push(edge);
        is_on_path[graph.target(edge)] = true;
        let node = &graph.nodes[graph.target(edge)];
        untried.push(node.outgoing.iter());
        if matches!(node.role, Role::Final | Role::FlowFinal) {
            (paths_left, edges_left) = (paths_left.checked_sub(1)?, edges_left.checked_sub(path.len())?);
            visit(&path);
        }
    }
    Some(())
}
