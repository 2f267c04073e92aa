//! What the scan has found so far, and how far it has got.

use report::Report;
use serde::Serialize;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Outcome {
    #[cfg_attr(test, ts(type = "Report"))]
    pub report: Report,
    /// One for each of the report's violations.
    pub sites: Vec<Site>,
    /// Events that violate something, thinned out for a timeline.
    pub marks: Vec<u32>,
    /// How many events have been read.
    pub events: usize,
    /// How many of them have been checked against these specs.
    pub scanned: usize,
    /// From 0 to 1.
    pub progress: f64,
    pub is_done: bool,
    /// Why a trace could not be read to its end.
    pub refusal: Option<String>,
    pub threads: Vec<String>,
}

/// Where a violation first happened, and what it points at.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Site {
    pub event: u32,
    pub picture: Option<usize>,
    pub part: Option<usize>,
    pub dissections: Vec<Dissection>,
}

/// An expression that failed.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Dissection {
    /// Each comes before those that it is made of.
    pub parts: Vec<Subexpression>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Subexpression {
    pub depth: usize,
    pub words: String,
    pub value: String,
    /// How often a loop evaluated it. The value is the last one.
    pub times: usize,
}
