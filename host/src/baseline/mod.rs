//! The violations and stale arrows that a project knows of and has not mended yet.
//!
//! An entry is the [`Identity`] of a finding, which outlasts edits elsewhere.

mod checked;
mod file;

use std::collections::BTreeSet;
use std::path::Path;

use seqwatch_core::Report;
use seqwatch_core::report::{Code, Diagnostic, Identity, Violation};
use serde::{Deserialize, Serialize};

pub use checked::{Checked, Extent};
pub use file::BaselineFile;

/// Version 1 lacks `checked`, and a baseline without that is still written so.
const VERSION: u32 = 2;

/// The limit of a run with a baseline. A finding that is only counted can be neither listed nor known.
pub const LIMIT: &str = "findings=1000000";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    #[serde(skip_serializing)]
    version: u32,
    pub known: BTreeSet<Identity>,
    /// Only `seqwatch adopt` begins this, since only it is known to run all the tests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checked: Option<Checked>,
}

#[derive(Serialize)]
struct Written<'a> {
    version: u32,
    #[serde(flatten)]
    baseline: &'a Baseline,
}

/// `None` for the violation that stands for all past the limit `findings`, since it may hide a new one.
fn of_violation(violation: &Violation) -> Option<Identity> {
    (!violation.is_overflow()).then(|| violation.identity())
}

/// `None` unless the diagnostic is of a stale arrow, or of one to a class that is gone.
fn of_stale(found: &Diagnostic) -> Option<Identity> {
    (matches!(found.code, Code::Stale | Code::UnknownType) && found.spec.is_some()).then(|| found.identity())
}

impl Baseline {
    /// The baseline that accepts all that a run has found.
    pub fn of(report: &Report) -> Self {
        let stale = report.diagnostics.iter().filter_map(of_stale);
        Self { known: report.violations.iter().filter_map(of_violation).chain(stale).collect(), ..Self::default() }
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
        if !(1..=VERSION).contains(&version) {
            return Err(format!("it has version {version}, and this seqwatch reads up to version {VERSION}"));
        }
        serde_json::from_str(text).map_err(|error| error.to_string())
    }

    pub fn to_json(&self) -> String {
        // Every key is a string, so this cannot fail.
        serde_json::to_string_pretty(&Written {
            version: if self.checked.is_some() { VERSION } else { 1 },
            baseline: self,
        })
        .unwrap_or_default()
            + "\n"
    }

    pub fn mark(&self, report: &mut Report) {
        report.violations.iter_mut().for_each(|violation| violation.known = self.knows(violation));
        report.diagnostics.iter_mut().for_each(|found| found.known = self.accepts(found));
    }

    /// Whether the diagnostic is of a stale arrow that is listed.
    pub fn accepts(&self, found: &Diagnostic) -> bool {
        of_stale(found).is_some_and(|entry| self.known.contains(&entry))
    }

    pub fn knows(&self, violation: &Violation) -> bool {
        !self.known.is_empty() && of_violation(violation).is_some_and(|entry| self.known.contains(&entry))
    }
}
