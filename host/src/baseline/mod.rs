//! The violations and stale arrows that a project knows of and has not mended yet.
//!
//! An entry is the [`Identity`] of a finding, which outlasts edits elsewhere.

mod file;

use std::collections::BTreeSet;
use std::path::Path;

use seqwatch_core::Report;
use seqwatch_core::report::{Code, Diagnostic, Identity, Violation};
use serde::{Deserialize, Serialize};

pub use file::BaselineFile;

const VERSION: u32 = 1;

/// The limit of a run with a baseline. A finding that is only counted can be neither listed nor known.
pub const LIMIT: &str = "findings=1000000";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    version: u32,
    pub known: BTreeSet<Identity>,
}

/// `None` for the violation that stands for all past the limit `findings`, since it may hide a new one.
fn of_violation(violation: &Violation) -> Option<Identity> {
    (!violation.is_overflow()).then(|| violation.identity())
}

/// `None` unless the diagnostic is of a stale arrow.
fn of_stale(found: &Diagnostic) -> Option<Identity> {
    (found.code == Code::Stale && found.spec.is_some()).then(|| found.identity())
}

impl Baseline {
    /// The baseline that accepts all that a run has found.
    pub fn of(report: &Report) -> Self {
        let stale = report.diagnostics.iter().filter_map(of_stale);
        Self { version: VERSION, known: report.violations.iter().filter_map(of_violation).chain(stale).collect() }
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
        of_stale(found).is_some_and(|entry| self.known.contains(&entry))
    }

    pub fn knows(&self, violation: &Violation) -> bool {
        !self.known.is_empty() && of_violation(violation).is_some_and(|entry| self.known.contains(&entry))
    }
}
