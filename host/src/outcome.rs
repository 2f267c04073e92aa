//! Whether a run fails, and why. The exit status, the summary and the exported reports all follow it.

use seqwatch_core::Report;
use seqwatch_core::report::{Code, Diagnostic, Severity, SpecReport, Style, Verdict};

/// The exit status for bad usage, and for a spec that does not compile.
pub const REFUSED: u8 = 2;

/// The exit status for a run that did not check enough.
pub const UNCHECKED: u8 = 3;

/// What the user asks of a run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Policy {
    pub strict: bool,
    /// A percentage of the specs' elements.
    pub min_coverage: Option<f64>,
    /// The run passes even if it exercises no spec: it is one JVM of several, or a baseline says what must be checked.
    pub may_idle: bool,
}

pub fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("it is not a number from 0 to 100")
}

impl Policy {
    /// Says so if too little was reached.
    fn shortfall(&self, report: &Report) -> Option<String> {
        let (reached, all) = report.coverage();
        // Rounded down, so that a shortfall never reads as the very number that was asked for.
        let percent = (reached * 1000).checked_div(all).unwrap_or(0) as f64 / 10.0;
        let is_short = |&least: &f64| 100.0 * (reached as f64) < least * all.max(1) as f64;
        let least = self.min_coverage.filter(is_short)?;
        Some(format!("coverage is {percent}% ({reached} of {all} elements), and --min-coverage asks for {least}%"))
    }

    fn excuses(&self, report: &Report) -> bool {
        // Another of the build's JVMs may have the classes that make calls of a diagram's labels.
        let is_harmless =
            |found: &Diagnostic| found.severity != Severity::Error || found.code == Code::NothingToCheck || found.known;
        let is_idle = |spec: &SpecReport| {
            let is_accepted = spec.verdict == Some(Verdict::Error) && !spec.is_decided();
            is_accepted || matches!(spec.verdict, Some(Verdict::Unexercised | Verdict::Inconclusive))
        };
        self.may_idle && !self.strict && report.specs.iter().all(is_idle) && report.diagnostics.iter().all(is_harmless)
    }
}

pub struct Outcome {
    /// Each an exit status with its reason. The first decides.
    failures: Vec<(u8, String)>,
    /// Violations speak for themselves, so a run that has nothing else against it needs no explaining.
    is_only_violated: bool,
    pub strict: bool,
}

impl Outcome {
    /// `own_status` is the watched command's.
    pub fn new(report: &Report, policy: &Policy, own_status: u8) -> Self {
        let has_error = report.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        let has_specs = !report.specs.is_empty() || report.diagnostics.iter().any(|found| found.code == Code::Skipped);
        let mut failures = Vec::new();
        // A run without specs only records, or serves the console.
        if (has_error || has_specs) && !policy.excuses(report) {
            failures = report.failures(policy.strict);
            failures.extend(policy.shortfall(report).map(|reason| (UNCHECKED, reason)));
        }
        failures.extend((own_status != 0).then(|| (own_status, format!("the command ended with status {own_status}"))));
        let is_only_violated = failures.len() == 1 && report.violations.iter().any(|violation| !violation.known);
        Self { failures, is_only_violated, strict: policy.strict }
    }

    /// Of a run that came to no verdicts.
    pub fn refused(reason: &str) -> Self {
        Self { failures: vec![(REFUSED, reason.into())], is_only_violated: false, strict: false }
    }

    pub fn status(&self) -> u8 {
        self.failures.first().map_or(0, |&(status, _)| status)
    }

    /// What ends a run's output.
    pub fn summary(&self, report: &Report, style: Style) -> String {
        report.render_summary(style) + &self.explanation().map_or(String::new(), |why| format!("seqwatch: {why}\n"))
    }

    /// Why the run fails, unless it passes or its violations say all.
    pub fn explanation(&self) -> Option<String> {
        let reasons = Vec::from_iter(self.failures.iter().map(|(_, reason)| reason.as_str()));
        (!reasons.is_empty() && !self.is_only_violated)
            .then(|| format!("failed with status {}: {}", self.status(), reasons.join("; ")))
    }
}
