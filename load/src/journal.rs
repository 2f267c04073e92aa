//! The violations that a JVM tells the command of as it finds them, in case it does not live to write its report.

use seqwatch_core::Report;
use seqwatch_core::report::{Verdict, Violation};

pub fn line(violation: &Violation) -> String {
    // Every key is a string, so this cannot fail.
    serde_json::to_string(violation).unwrap_or_default() + "\n"
}

/// The report of a run with no events, with the journal's violations added. The last line may be cut short.
pub fn recover(journal: &[u8], blank: &Report) -> Report {
    let mut report = blank.clone();
    report.diagnostics.clear();
    report.violations =
        journal.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect();
    for spec in &mut report.specs {
        if let found @ 1.. = report.violations.iter().filter(|violation| violation.spec == spec.name).count() {
            (spec.verdict, spec.checks) = (Some(Verdict::Violated), Some(found as u64));
        }
    }
    report
}
