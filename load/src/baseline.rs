//! The violations and stale arrows that a project knows of and has not mended yet.
//!
//! An entry holds only what stays the same when files are edited elsewhere: no line, object number or value, and none
//! of our own wording, which a later release may improve.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use seqwatch_core::Report;
use seqwatch_core::report::{Blame, Code, Diagnostic, Location, Violation};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

/// The limit of a run with a baseline. A finding that is only counted can be neither listed nor known.
pub const LIMIT: &str = "findings=1000000";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    version: u32,
    pub known: BTreeSet<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub spec: String,
    /// The text of the spec's line.
    line: String,
    /// The part of it that failed.
    part: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    method: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    caller: Option<String>,
}

impl Entry {
    /// `None` for the violation that stands for all past the limit `findings`, since it may hide a new one.
    pub fn of(violation: &Violation) -> Option<Self> {
        // A fault in the callee is the same fault whoever calls it.
        let caller = violation.place.as_deref().filter(|_| violation.blame != Some(Blame::Callee));
        (!violation.is_overflow()).then(|| Self {
            method: violation.method.as_deref().map(steady),
            caller: caller.map(steady),
            ..Self::at(&violation.spec, &violation.location)
        })
    }

    /// `None` unless the diagnostic is of a stale arrow.
    pub fn of_stale(found: &Diagnostic) -> Option<Self> {
        Some(Self::at(found.spec.as_ref().filter(|_| found.code == Some(Code::Stale))?, &found.location))
    }

    fn at(spec: &str, at: &Location) -> Self {
        let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
        let part: String =
            at.excerpt.chars().take(at.end_column.saturating_sub(1)).skip(at.column.saturating_sub(1)).collect();
        Self { spec: spec.into(), line: words(&at.excerpt), part: words(&part), method: None, caller: None }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.spec, self.line)?;
        self.method.iter().try_for_each(|method| write!(out, ", in {method}"))?;
        self.caller.iter().try_for_each(|caller| write!(out, ", called by {caller}"))
    }
}

/// A frame without its line, and without the numbers that compilers give to lambdas and anonymous classes.
fn steady(frame: &str) -> String {
    let name = frame.rsplit_once('(').map_or(frame, |(name, _)| name);
    let mut parts = name.split('$');
    let first = String::from(parts.next().unwrap_or_default());
    parts.fold(first, |name, part| name + "$" + part.trim_start_matches(|c: char| c.is_ascii_digit()))
}

impl Baseline {
    /// The baseline that accepts all that a run has found.
    pub fn of(report: &Report) -> Self {
        let stale = report.diagnostics.iter().filter_map(Entry::of_stale);
        Self { version: VERSION, known: report.violations.iter().filter_map(Entry::of).chain(stale).collect() }
    }

    pub fn read(path: &Path) -> Result<Self, String> {
        let text = std::fs::read_to_string(path).map_err(|error| error.to_string());
        let baseline = text.and_then(|text| Self::parse(text.trim_start_matches('\u{feff}')));
        baseline.map_err(|why| format!("cannot read the baseline {}: {why}", path.display()))
    }

    fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let Header { version } = serde_json::from_str(text).map_err(|error| error.to_string())?;
        if version != VERSION {
            return Err(format!("it has version {version}, and this seqwatch reads version {VERSION}"));
        }
        serde_json::from_str(text).map_err(|error| error.to_string())
    }

    pub fn to_json(&self) -> String {
        // Every key is a string, so this cannot fail.
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    pub fn mark(&self, report: &mut Report) {
        report.violations.iter_mut().for_each(|violation| violation.known = self.knows(violation));
        report.diagnostics.iter_mut().for_each(|found| found.known = self.accepts(found));
    }

    /// Whether the diagnostic is of a stale arrow that is listed.
    fn accepts(&self, found: &Diagnostic) -> bool {
        Entry::of_stale(found).is_some_and(|entry| self.known.contains(&entry))
    }

    pub fn knows(&self, violation: &Violation) -> bool {
        !self.known.is_empty() && Entry::of(violation).is_some_and(|entry| self.known.contains(&entry))
    }
}
