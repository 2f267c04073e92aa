//! How the run and the specs stand at one event.

use serde::Serialize;

use super::rows::Row;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Position {
    pub event: usize,
    /// How many of the filter's rows come before it.
    pub rank: usize,
    pub row: Row,
    /// Innermost first.
    pub stack: Vec<OpenCall>,
    /// By their places in the report.
    pub violations: Vec<usize>,
    /// Those that the event belongs to, innermost first.
    pub scenarios: Vec<Scenario>,
    pub lights: Vec<Light>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct OpenCall {
    pub event: usize,
    pub sentence: String,
    /// Where it was made.
    pub place: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Scenario {
    pub picture: usize,
    /// Counts the diagram's scenarios from 1.
    pub scenario: u32,
}

/// How one scenario or instance stands. The lists of numbers hold parts of its picture.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Light {
    pub picture: usize,
    /// What this very event is.
    pub now: Vec<usize>,
    pub active: Vec<usize>,
    pub next: Vec<usize>,
    pub passed: Vec<usize>,
    pub bindings: Vec<(String, String)>,
    /// The event ended it, so this is how it stood just before.
    pub has_ended: bool,
}
