//! A spec as something to draw. Every `part` is an index into its picture's `parts`.

use serde::Serialize;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Picture {
    pub name: String,
    pub file: String,
    pub line: usize,
    pub parts: Vec<Part>,
    #[serde(flatten)]
    pub body: Body,
}

/// Something in a picture that can be lit.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Part {
    /// Its id among the spec's coverage elements in the report.
    pub coverage: Option<usize>,
    pub file: String,
    pub line: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "kind", content = "body", rename_all = "lowercase")]
pub(crate) enum Body {
    Sequence(Interaction),
    State(Graph),
    Activity(Graph),
    Contract { clauses: Vec<Labelled> },
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Labelled {
    pub part: usize,
    pub text: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Interaction {
    pub lifelines: Vec<Participant>,
    pub items: Vec<Item>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Participant {
    pub part: usize,
    pub text: String,
    pub is_actor: bool,
}

/// Lifelines go by their places in the interaction. A message without one at an end has the border there.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "is", rename_all = "lowercase")]
pub(crate) enum Item {
    Message { part: usize, text: String, from: Option<usize>, to: Option<usize>, arrow: Arrow, creates: bool },
    Fragment { operator: &'static str, operands: Vec<Operand> },
    Ref { part: usize, text: String, over: Vec<usize> },
    Note { part: usize, text: String, over: Vec<usize> },
    Activate { lifeline: usize },
    Deactivate { lifeline: usize },
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Arrow {
    Solid,
    Asynchronous,
    Dashed,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Operand {
    pub part: usize,
    pub text: String,
    pub items: Vec<Item>,
}

/// A state machine or an activity. The picture's first parts are its nodes, and the next are its edges.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Graph {
    pub nodes: Vec<GraphNode>,
    pub edges: Vec<GraphEdge>,
    /// The node that each is inside.
    pub regions: Vec<Option<usize>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct GraphNode {
    pub part: usize,
    pub text: String,
    pub shape: Shape,
    /// What is written under a state's name.
    pub lines: Vec<Labelled>,
    /// Absent in a state machine, and `null` for an activity's node that is in no swimlane.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub lane: Option<Option<String>>,
    pub region: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Shape {
    State,
    Action,
    Decision,
    Choice,
    Initial,
    Final,
    FlowFinal,
    Junction,
    Bar,
    History,
    DeepHistory,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct GraphEdge {
    pub part: usize,
    pub text: String,
    pub from: usize,
    pub to: usize,
}
