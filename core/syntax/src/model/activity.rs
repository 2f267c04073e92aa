//! An activity diagram as it is drawn: a graph, whether it was written as one or as nested blocks.

use base::source::{Span, Text};

use crate::call::is_type;

#[derive(Clone, Debug, Default)]
pub struct Activity {
    /// What the head of each swimlane shows.
    pub lanes: Vec<Text>,
    /// In the order written.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

/// An index into [`Activity::lanes`].
pub type LaneId = usize;

/// An index into [`Activity::nodes`].
pub type NodeId = usize;

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: NodeKind,
    /// An action's call, a decision's `{guard}`, or prose. Trimmed, without styling. It may be empty.
    pub label: Text,
    pub lane: Option<LaneId>,
    pub span: Span,
}

/// A join waits for a token on every edge that comes in, and any other node takes a token from any one. Only a
/// decision or a fork has several edges that go out: a reader adds the one that its format implies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    /// A reader adds one to a diagram that starts without.
    Initial,
    Action,
    Decision,
    /// Also a connector, or the target of a `goto`.
    Merge,
    Fork,
    Join,
    /// Ends the activity.
    Final,
    /// Ends one token. A reader adds one where a flow just stops, so every other node has an edge that goes out.
    FlowFinal,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    /// A `{guard}` of its own, `else`, or prose. It may be empty.
    pub label: Text,
    /// For an edge out of a decision that asks a question: the value that the decision's guard has on this edge.
    pub answer: Option<bool>,
    pub span: Span,
}

/// The type in a swimlane's head: `Type` or `role: Type`. Any other head is prose.
pub fn lane_type(head: &Text) -> Option<Text> {
    let colon = head.text.find(':').filter(|_| !is_type(head.as_str()));
    Some(head.slice(colon.map_or(0, |at| at + 1)..head.text.len()).trim()).filter(|ty| is_type(ty.as_str()))
}
