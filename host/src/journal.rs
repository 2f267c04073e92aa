//! What a JVM tells the command as it goes, in case it does not live to write its report: each violation, and the first
//! check of each spec that passes.

use std::collections::BTreeSet;

use seqwatch_core::Report;
use seqwatch_core::report::{SpecReport, Verdict, Violation};

pub fn line(violation: &Violation) -> String {
    // Every key is a string, so this cannot fail.
    serde_json::to_string(violation).unwrap_or_default() + "\n"
}

pub fn line_of_pass(spec: &SpecReport) -> String {
    serde_json::json!([spec.name, spec.file, spec.line]).to_string() + "\n"
}

/// The report of a run with no events, with the journal's checks added. The last line may be cut short.
pub fn recover(journal: &[u8], blank: &Report) -> Report {
    let mut report = blank.clone();
    report.diagnostics.clear();
    let lines = || journal.split(|&byte| byte == b'\n');
    report.violations = lines().filter_map(|line| serde_json::from_slice(line).ok()).collect();
    let passed: BTreeSet<(String, String, usize)> = lines().filter_map(|it| serde_json::from_slice(it).ok()).collect();
    let violated = Vec::from_iter(report.findings_by_spec().iter().map(|own| own.violations.len()));
    for (spec, violated) in report.specs.iter_mut().zip(violated) {
        let passed = usize::from(passed.contains(&(spec.name.clone(), spec.file.clone(), spec.line)));
        if violated + passed > 0 {
            spec.verdict = Some(if violated > 0 { Verdict::Violated } else { Verdict::Held });
            (spec.checks, spec.reason) = (Some((violated + passed) as u64), None);
        }
    }
    report
}
