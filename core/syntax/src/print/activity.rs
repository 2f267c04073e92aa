//! Writes an activity diagram in PlantUML's legacy syntax, as only that can draw any graph.
//!
//! It has no swimlanes, so a call gets its lane's type. A merge, and the end of one flow, are empty diamonds.

use std::collections::VecDeque;

use super::{Page, escaped, quoted};
use crate::call::CallLabel;
use crate::flow::yes_or_no;
use crate::model::activity::{Activity, Edge, NodeId, NodeKind, lane_type};

struct Writer<'a> {
    activity: &'a Activity,
    is_declared: Vec<bool>,
    incoming: Vec<usize>,
}

pub(super) fn write(activity: &Activity, page: &mut Page) {
    let count = activity.nodes.len();
    let mut writer = Writer { activity, is_declared: vec![false; count], incoming: vec![0; count] };
    let mut outgoing = vec![Vec::new(); count];
    for edge in &activity.edges {
        outgoing[edge.from].push(edge);
        writer.incoming[edge.to] += 1;
    }
    let (initials, others): (Vec<_>, Vec<_>) = (0..count).partition(|&id| activity.nodes[id].kind == NodeKind::Initial);
    let start = if initials.len() > 1 { "===starts===" } else { "(*)" };
    if initials.len() > 1 {
        page.line("(*) --> ===starts===");
    }
    for root in initials.into_iter().chain(others) {
        let kind = activity.nodes[root].kind;
        if writer.is_declared[root] || outgoing[root].is_empty() {
            continue;
        }
        if kind != NodeKind::Initial {
            writer.arrow("(*) -[hidden]->", root, page);
        }
        writer.is_declared[root] = true;
        let mut pending = VecDeque::from([root]);
        while let Some(node) = pending.pop_front() {
            let source = match activity.nodes[node].kind {
                NodeKind::Initial => start.into(),
                NodeKind::Fork | NodeKind::Join => format!("===bar{node}==="),
                _ => format!("n{node}"),
            };
            for edge in &outgoing[node] {
                let label = label(edge);
                let just_stops = activity.nodes[edge.to].kind == NodeKind::FlowFinal && outgoing[node].len() == 1;
                if !(just_stops && label.is_empty() && activity.nodes[node].kind != NodeKind::Initial) {
                    pending.extend((!writer.is_declared[edge.to]).then_some(edge.to));
                    writer.arrow(&format!("{source} -->{label}"), edge.to, page);
                }
            }
        }
    }
}

impl Writer<'_> {
    /// Ends the arrow that `start` begins at the node, which is declared the first time.
    fn arrow(&mut self, start: &str, id: NodeId, page: &mut Page) {
        let node = &self.activity.nodes[id];
        let is_new = !std::mem::replace(&mut self.is_declared[id], true);
        // A bar with several arrows into it is a join, so those into a fork meet before it.
        let is_bar = node.kind == NodeKind::Join || (node.kind == NodeKind::Fork && self.incoming[id] < 2);
        match node.kind {
            NodeKind::Final => page.line(&format!("{start} (*)")),
            _ if is_bar => page.line(&format!("{start} ===bar{id}===")),
            _ if !is_new => page.line(&format!("{start} n{id}")),
            NodeKind::Action => page.line(&format!("{start} {} as n{id}", quoted(&self.action(id)))),
            _ => {
                let question = if node.label.text.is_empty() { "\"\"".into() } else { quoted(node.label.as_str()) };
                page.line(&format!("{start} if {question} as n{id} then"));
                page.line("endif");
                if node.kind == NodeKind::Fork {
                    page.line(&format!("n{id} --> ===bar{id}==="));
                }
            }
        }
    }

    fn action(&self, id: NodeId) -> String {
        let node = &self.activity.nodes[id];
        let ty = node.lane.and_then(|lane| lane_type(&self.activity.lanes[lane]));
        let is_unqualified = CallLabel::parse(&node.label).is_some_and(|call| call.qualifier.is_none());
        let ty = ty.filter(|_| is_unqualified);
        ty.map_or_else(|| node.label.text.clone(), |ty| format!("{}.{}", ty.text, node.label.text))
    }
}

/// ` [label]`, which starts with `yes` or `no` where the edge is an answer.
fn label(edge: &Edge) -> String {
    let words = edge.label.as_str();
    let answer = edge.answer.filter(|&answer| yes_or_no(&edge.label) != Some(answer) && !words.starts_with('{'));
    let text = match answer.map(|answer| if answer { "yes" } else { "no" }) {
        Some(answer) if words.is_empty() || words == "else" => answer.into(),
        Some(answer) => format!("{answer}: {words}"),
        None => words.into(),
    };
    if text.is_empty() { text } else { format!(" [{}]", escaped(&text, "[]*")) }
}
