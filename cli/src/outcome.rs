//! Whether a run fails, and why. The exit status, the summary and the exported reports all follow it.

use seqwatch_core::Report;
use seqwatch_core::report::{Code, Severity};

use crate::REFUSED;

/// The exit status for a run that did not check enough.
const UNCHECKED: u8 = 3;

pub struct Outcome {
    /// Each an exit status with its reason. The first decides.
    failures: Vec<(u8, String)>,
    /// Violations speak for themselves, so a run that has nothing else against it needs no explaining.
    is_only_violated: bool,
    pub strict: bool,
}

impl Outcome {
    /// `shortfall` says that coverage is too low, and `own_status` is the watched command's.
    pub fn new(report: &Report, strict: bool, shortfall: Option<String>, own_status: u8) -> Self {
        let has_error = report.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        let has_specs = !report.specs.is_empty() || report.diagnostics.iter().any(|found| found.code == Code::Skipped);
        let mut failures = Vec::new();
        // A run without specs only records, or serves the console.
        if has_error || has_specs {
            failures = report.failures(strict);
            failures.extend(shortfall.map(|reason| (UNCHECKED, reason)));
        }
        failures.extend((own_status != 0).then(|| (own_status, format!("the command ended with status {own_status}"))));
        let is_only_violated = failures.len() == 1 && report.violations.iter().any(|violation| !violation.known);
        Self { failures, is_only_violated, strict }
    }

    /// Of a run that came to no verdicts.
    pub fn refused(reason: &str) -> Self {
        Self { failures: vec![(REFUSED, reason.into())], is_only_violated: false, strict: false }
    }

    pub fn status(&self) -> u8 {
        self.failures.first().map_or(0, |&(status, _)| status)
    }

    /// Why the run fails, unless it passes or its violations say all.
    pub fn explanation(&self) -> Option<String> {
        let reasons = Vec::from_iter(self.failures.iter().map(|(_, reason)| reason.as_str()));
        (!reasons.is_empty() && !self.is_only_violated)
            .then(|| format!("failed with status {}: {}", self.status(), reasons.join("; ")))
    }
}
