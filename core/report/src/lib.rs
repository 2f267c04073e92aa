//! The result of a run, as JSON and as text. Fields are only ever added.

#![forbid(unsafe_code)]

mod absence;
mod coverage;
mod data;
mod failure;
mod finding;
mod identity;
mod merge;
mod notice;
mod owners;
mod reading;
mod redaction;
mod render;
mod summary;

use serde::{Deserialize, Serialize};

pub use absence::{Absence, Project};
pub use base::code::Code;
pub use base::diagnostic::Severity;
pub use base::source::Location;
pub use coverage::{Element, ElementKind};
pub use data::{Binding, Data, Edit, Fix};
pub use finding::{Blame, Cause, Diagnostic, Note, Violation};
pub use identity::{Identity, Occurrence, digest};
pub use notice::Notice;
pub use owners::{Owned, Owners};
pub use reading::{Closest, Mode};
pub use redaction::REDACTED;
pub use render::{FRAMES_SHOWN, Style};
pub use summary::MAKE_EXAMPLE;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    pub version: u32,
    pub specs: Vec<SpecReport>,
    /// In the order found.
    pub violations: Vec<Violation>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SpecReport {
    pub name: String,
    pub kind: SpecKind,
    pub file: String,
    pub line: usize,
    /// It changes when the spec is edited, and stays when it is only moved.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub digest: String,
    /// This and the counts of checks are absent when the specs were only read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// Clauses evaluated, transitions taken or scenarios ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checks: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inconclusive: Option<u64>,
    /// How many of the checks passed in code that the host compiled from the clauses, and never reached a monitor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filtered: Option<u64>,
    /// How many of the checks were misuses that a test committed on purpose, and whose exception it took.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<u64>,
    /// How many checks of bundled clauses were not made, because the program could have noticed or they cost too much.
    /// They are not among `checks`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<u64>,
    /// How many calls a contract was not checked on, because a mock answered them, or a proxy without the state that it
    /// reads. They are not among `checks`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mocked: Option<u64>,
    /// Why it was not exercised.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The classes that it covers and the run was told not to check, sorted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excluded: Vec<String>,
    /// The names and patterns in it that meant no type of the run, so that what is drawn for them was not checked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unknown_types: Vec<String>,
    /// Whether a sequence diagram is a rule or an example. A standing prohibition is neither.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    /// For an example that nothing confirmed, the scenario that got furthest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub closest: Option<Closest>,
    /// How many classes at hand a sequence diagram was read with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub classes: Option<usize>,
    /// How many messages, transitions or actions a diagram has: the checked, the prose and the stale.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drawn: Option<usize>,
    /// How many messages, transitions, actions or clauses are checked. A run gives it for diagrams.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checked: Option<usize>,
    /// How many are drawn and never checked. This and their places are there only when the specs were only read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prose: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prose_at: Vec<Location>,
    /// The places of what is checked, but for returns that say no more than that a call ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checked_at: Option<Vec<Location>>,
    /// The places of the calls whose method or class is not there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stale_at: Vec<Location>,
    /// What a run can reach, and how often it did.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub coverage: Vec<Element>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SpecKind {
    Sequence,
    State,
    Activity,
    Contract,
}

/// A spec's verdict is the first of these that applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    Violated,
    Error,
    /// At least one check passed.
    Held,
    Inconclusive,
    Unexercised,
}

impl Report {
    pub fn new(specs: Vec<SpecReport>, diagnostics: Vec<Diagnostic>) -> Self {
        Self { version: 1, specs, violations: Vec::new(), diagnostics }
    }

    pub fn to_json(&self) -> String {
        // Every key is a string and every number whole, so this cannot fail.
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }
}

impl SpecReport {
    pub fn new(name: String, kind: SpecKind, file: String, line: usize) -> Self {
        let (verdict, checks, inconclusive, filtered, reason, unknown_types, checked, prose, prose_at, coverage) =
            Default::default();
        let (mode, closest, classes, drawn, checked_at, stale_at) = Default::default();
        Self {
            mode,
            closest,
            classes,
            drawn,
            checked_at,
            stale_at,
            name,
            kind,
            file,
            line,
            digest: String::new(),
            verdict,
            checks,
            inconclusive,
            filtered,
            left_out: None,
            mocked: None,
            reason,
            unknown_types,
            expected: None,
            excluded: Vec::new(),
            checked,
            prose,
            prose_at,
            coverage,
        }
    }
}
