//! The result of a run, as JSON and as text. Fields are only ever added.

#![forbid(unsafe_code)]

mod absence;
mod coverage;
mod failure;
mod merge;
mod notice;
mod owners;
mod reading;
mod render;
mod summary;

use base::source::Files;
use serde::{Deserialize, Serialize};

pub use absence::{Absence, Project};
pub use base::diagnostic::{Code, Severity};
pub use base::source::Location;
pub use coverage::{Element, ElementKind};
pub use notice::Notice;
pub use owners::{Owned, Owners};
pub use reading::{Closest, Mode};
pub use render::Style;
pub use summary::MAKE_EXAMPLE;

pub const OVERFLOW: &str = "more findings than the limit `findings`";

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Violation {
    pub spec: String,
    #[serde(flatten)]
    pub location: Location,
    pub message: String,
    /// What went wrong at the location, such as the values compared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    /// How often it happened. The other fields describe the first time.
    pub count: u64,
    pub blame: Option<Blame>,
    /// The method that was called, as `Stack.pop`, if every repeat was a call of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// Where the call was made, as a frame of a stack, if every repeat was made there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// A baseline lists it, so it does not fail the run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub known: bool,
    /// The test that was running, as `com.shop.CartTest.addsUp`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    pub thread: String,
    /// Innermost frame first.
    pub stack: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Blame {
    Caller,
    Callee,
}

/// Background to a finding, such as a scenario's last events.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Note {
    pub title: String,
    pub lines: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    pub cause: Cause,
    /// Set on what comes of reading a diagram.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
    /// It is of a stale arrow that a baseline lists, so it does not fail the run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub known: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spec: Option<String>,
    #[serde(flatten)]
    pub location: Location,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    pub count: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stack: Vec<String>,
}

/// What a diagnostic is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Cause {
    /// The text of a spec. An error here gives the exit status 2.
    Spec,
    /// The checking of a run. An error here gives the exit status 3.
    Check,
    /// Why a check was inconclusive.
    Inconclusive,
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

impl Violation {
    pub fn new(spec: String, location: Location, message: String) -> Self {
        let (label, notes, blame, method, place, known, test, thread, stack) = Default::default();
        Self { spec, location, message, label, notes, count: 1, blame, method, place, known, test, thread, stack }
    }

    /// Whether it stands for all of its spec's violations past the limit `findings`, whatever they were.
    pub fn is_overflow(&self) -> bool {
        self.message.starts_with(OVERFLOW)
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
            verdict,
            checks,
            inconclusive,
            filtered,
            left_out: None,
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

impl Note {
    pub fn new(title: impl Into<String>, lines: impl IntoIterator<Item = String>) -> Self {
        Self { title: title.into(), lines: lines.into_iter().collect() }
    }
}

impl Diagnostic {
    /// A fault or a doubt about a spec's text, with its span turned into lines and columns.
    pub fn of_spec(found: &base::diagnostic::Diagnostic, files: &Files) -> Self {
        let bare = Self::new(found.severity, Cause::Spec, found.message.clone());
        Self { location: files.locate(found.span), code: found.code, help: found.help.clone(), ..bare }
    }

    /// A diagnostic that points at no line, for what a host has to say itself.
    pub fn new(severity: Severity, cause: Cause, message: impl Into<String>) -> Self {
        let (code, known, spec, location, label, help, notes, thread, stack) = Default::default();
        let (message, count) = (message.into(), 1);
        Self { severity, cause, code, known, spec, location, message, label, help, notes, count, thread, stack }
    }
}
