//! Finds the parts of an activity that no token can get to.

use base::diagnostic::Diagnostic;
use syntax::model::activity::Activity;

use crate::Builder;
use crate::activity::graph::{Goal, Graph, Role, Search};

pub(super) fn report(activity: &Activity, graph: &Graph, builder: &mut Builder) {
    let mut is_connected = vec![false; graph.nodes.len()];
    graph.ahead(&graph.start, |_, _| true).into_iter().for_each(|edge| is_connected[graph.target(edge)] = true);
    let mut every_edge = |_| true;
    let mut search = Search::new(graph, builder.limits.steps, &mut every_edge).skipping_actions();
    // The joins behind one that is stuck are stuck too, and need no word of their own.
    let mut is_stuck = false;
    for (id, (node, drawn)) in graph.nodes.iter().zip(&activity.nodes).enumerate() {
        match node.role {
            Role::Action(_) if !is_connected[id] => {
                builder.diagnostics.push(Diagnostic::warning(drawn.label.span, "no flow leads to this action"));
            }
            Role::Join if is_connected[id] && !is_stuck => {
                is_stuck = search.routes(Goal::Node(id), &graph.start).is_ok_and(|routes| routes.is_empty());
                let help = String::from("a join needs a token on every edge; branches that exclude each other merge");
                let warning = Diagnostic::warning(drawn.span, "these branches can never all arrive at their join");
                builder.diagnostics.extend(is_stuck.then(|| warning.with_help(help)));
            }
            _ => {}
        }
    }
}
