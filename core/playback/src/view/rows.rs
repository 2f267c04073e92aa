//! The run as the rows of a sequence diagram, one for each event.

use serde::{Deserialize, Serialize};

/// Narrows the run to the events that meet all of its conditions.
// The page clears a condition by setting it to `undefined`, which its compiler tells apart from leaving it out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default)]
pub(crate) struct Filter {
    #[cfg_attr(test, ts(optional, type = "number | undefined"))]
    pub thread: Option<u32>,
    /// An object or a class that sends or receives.
    #[cfg_attr(test, ts(optional, type = "string | undefined"))]
    pub object: Option<String>,
    /// The scenarios of this diagram.
    #[cfg_attr(test, ts(optional, type = "number | undefined"))]
    pub picture: Option<usize>,
    /// Of those, the one with this number.
    #[cfg_attr(test, ts(optional, type = "number | undefined"))]
    pub scenario: Option<u32>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Rows {
    /// How many the filter leaves.
    pub total: usize,
    pub first: usize,
    pub rows: Vec<Row>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Row {
    pub event: usize,
    pub kind: Kind,
    pub thread: String,
    pub sender: Option<Lifeline>,
    pub receiver: Option<Lifeline>,
    /// What is written on the arrow.
    pub text: String,
    /// The event by itself: `Node#3.insert(5)`.
    pub sentence: String,
    /// The lifelines with a call open before the event, once for each call.
    pub before: Vec<u32>,
    pub after: Vec<u32>,
    pub is_violation: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "EventKind"))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    Call,
    Return,
    Throw,
    Constructing,
    Waiting,
    Woke,
    ThreadEnd,
    Collected,
    Arm,
    Disarm,
    OpenScope,
    CloseScope,
    HandOn,
    DropTask,
    Suspend,
    Tick,
    RunEnd,
}

/// An object, or a class for its static code.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Lifeline {
    pub id: u32,
    pub name: String,
}
