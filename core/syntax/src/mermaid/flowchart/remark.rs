//! Finds the nodes of a flowchart that are remarks beside the flow.
//!
//! Mermaid has no notes there, so people draw `reserve -.-> why["see ADR 7"]`. Read as a step, `why` would be a way
//! out of the activity, and nothing after `reserve` would be due. To take a real way out for a remark is worse, as that
//! gives false alarms, so a branch of a decision, a link with a condition and a node such as `Abort` stay in the flow.

use base::source::Text;

use super::{Connection, Look};
use crate::call::CallLabel;
use crate::model::activity::{Node, NodeId, NodeKind};
use crate::scanner::Scanner;

/// How the label of a remark, or of the link to one, may start.
const REMARKS: [&str; 9] = ["note", "notes", "nb", "see", "why", "comment", "remark", "todo", "docs"];

/// How the label of a last step may start.
#[rustfmt::skip]
const ENDS: [&str; 20] = [
    "end", "stop", "done", "exit", "finish", "finished", "return", "abort", "aborted", "cancel", "cancelled", "fail",
    "failed", "failure", "error", "throw", "reject", "rejected", "skip", "give up",
];

/// By node, whether it is a remark.
pub(super) fn find(nodes: &[Node], looks: &[Look], connections: &[Connection]) -> Vec<bool> {
    let chart = Chart::new(nodes, looks, connections);
    let mut is_remark = vec![false; nodes.len()];
    // A remark may hang on another, so they are taken off from the far end.
    let mut ways_on: Vec<_> = chart.outgoing.iter().map(Vec::len).collect();
    let mut pending: Vec<_> = (0..nodes.len()).filter(|&id| ways_on[id] == 0 || chart.is_loose_comment(id)).collect();
    while let Some(id) = pending.pop() {
        let is_attached = !chart.incoming[id].is_empty() || chart.is_marked(id);
        if !is_remark[id] && is_attached && chart.hangs_by(id, &chart.incoming[id]) {
            is_remark[id] = true;
            for connection in &chart.incoming[id] {
                ways_on[connection.from] -= 1;
                pending.extend((ways_on[connection.from] == 0).then_some(connection.from));
            }
        }
    }
    // One may also point at its step. That is how the flow starts, though, if it has no other start.
    let mut with_pointers = is_remark.clone();
    for id in (0..nodes.len()).filter(|&id| chart.incoming[id].is_empty() && !chart.outgoing[id].is_empty()) {
        with_pointers[id] |= chart.hangs_by(id, &chart.outgoing[id]);
    }
    let is_start = |id: NodeId| {
        !with_pointers[id] && ways_on[id] > 0 && chart.incoming[id].iter().all(|link| with_pointers[link.from])
    };
    if (0..nodes.len()).any(is_start) { with_pointers } else { is_remark }
}

struct Chart<'a> {
    nodes: &'a [Node],
    looks: &'a [Look],
    incoming: Vec<Vec<&'a Connection>>,
    outgoing: Vec<Vec<&'a Connection>>,
    /// By node, how many of the links that leave it are surely flow.
    branches: Vec<usize>,
    has_solid_links: bool,
    has_heads: bool,
}

impl<'a> Chart<'a> {
    fn new(nodes: &'a [Node], looks: &'a [Look], connections: &'a [Connection]) -> Self {
        let mut chart = Self {
            nodes,
            looks,
            incoming: vec![Vec::new(); nodes.len()],
            outgoing: vec![Vec::new(); nodes.len()],
            branches: vec![0; nodes.len()],
            has_solid_links: connections.iter().any(|connection| !connection.is_dotted),
            has_heads: connections.iter().any(|connection| connection.has_head),
        };
        for connection in connections {
            chart.incoming[connection.to].push(connection);
            chart.outgoing[connection.from].push(connection);
            let is_flow = !chart.is_faint(connection) && !chart.is_marked(connection.to);
            chart.branches[connection.from] += usize::from(is_flow || !connection.label.text.is_empty());
        }
        chart
    }

    /// A style says nothing in a chart whose links all have it.
    fn is_faint(&self, connection: &Connection) -> bool {
        (connection.is_dotted && self.has_solid_links) || (!connection.has_head && self.has_heads)
    }

    /// Its shape, its class or a start such as `Note:` says that it is a remark.
    fn is_marked(&self, id: NodeId) -> bool {
        let mut scanner = Scanner::new(&self.nodes[id].label);
        self.looks[id].is_comment || (scanner.keyword_in(&REMARKS).is_some() && scanner.eat(":"))
    }

    /// A comment between two steps, as in `a -.- why -.- b`.
    fn is_loose_comment(&self, id: NodeId) -> bool {
        self.is_marked(id) && self.incoming[id].iter().chain(&self.outgoing[id]).all(|link| self.is_faint(link))
    }

    /// Whether the node is prose, and these links only attach it.
    fn hangs_by(&self, id: NodeId, links: &[&Connection]) -> bool {
        let (Node { kind, label, .. }, is_marked) = (&self.nodes[id], self.is_marked(id));
        let is_step = self.looks[id].is_round || starts_with(label, &ENDS);
        let attaches = |link: &&Connection| {
            let is_plain = link.label.text.is_empty() || starts_with(&link.label, &REMARKS);
            let is_needed = self.nodes[link.from].kind == NodeKind::Decision && self.branches[link.from] < 2;
            is_plain && !is_needed && (is_marked || self.is_faint(link))
        };
        *kind == NodeKind::Action
            && (is_marked || !is_step)
            && CallLabel::parse(label).is_none()
            && links.iter().all(attaches)
    }
}

fn starts_with(label: &Text, words: &[&'static str]) -> bool {
    Scanner::new(label).keyword_in(words).is_some()
}
