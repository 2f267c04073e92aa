//! JUnit XML: a suite for each spec file, and a test case for each spec.

use std::collections::BTreeMap;

use anyhow::Result;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use seqwatch_core::Report;
use seqwatch_core::report::{Diagnostic, Owned, Owners, Severity, SpecReport, Style, Verdict};

use crate::outcome::Outcome;

pub fn write(report: &Report, outcome: &Outcome) -> Result<String> {
    let mut suites = BTreeMap::<&str, Vec<TestCase>>::new();
    let owners = Owners::new(&report.specs);
    for (spec, findings) in report.specs.iter().zip(report.findings_by_spec()) {
        let mut case = TestCase::new(&*spec.name, status(spec, &findings, &owners, outcome.strict));
        case.set_classname(&*spec.file).set_assertions(spec.checks.unwrap_or(0) as usize);
        suites.entry(&spec.file).or_default().push(case);
    }
    if let Some(why) = outcome.explanation() {
        let errors = report.diagnostics.iter().filter(|found| found.severity == Severity::Error && !found.known);
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(why).set_description(String::from_iter(errors.map(|found| found.render(Style::Plain))));
        suites.entry("seqwatch").or_default().push(TestCase::new("the run", status));
    }
    let mut xml = quick_junit::Report::new("seqwatch");
    for (file, cases) in suites {
        let mut suite = TestSuite::new(file);
        suite.add_test_cases(cases);
        xml.add_test_suite(suite);
    }
    // XML cannot hold these two even as references, and the writer drops only control characters.
    Ok(xml.to_string()?.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))
}

/// A spec as a test that a test framework is to show.
pub struct SpecTest {
    pub name: String,
    pub file: String,
    pub line: usize,
    /// `passed`, `skipped` or `failed`.
    pub result: &'static str,
    /// Its coverage, why it is skipped, or its findings.
    pub text: String,
}

/// Each spec, and then the errors that belong to none, if there are any.
pub fn spec_tests(report: &Report) -> Vec<SpecTest> {
    let (owners, findings) = (Owners::new(&report.specs), report.findings_by_spec());
    let mut tests = Vec::from_iter(report.specs.iter().zip(&findings).map(|(spec, own)| {
        let (result, text) = match status(spec, own, &owners, false) {
            TestCaseStatus::NonSuccess { description, .. } => ("failed", description),
            TestCaseStatus::Skipped { message, .. } => ("skipped", message),
            TestCaseStatus::Success { .. } => ("passed", Some(spec.coverage_lines().join("\n").into())),
        };
        let text = text.map(|text| text.trim_end().to_owned()).unwrap_or_default();
        SpecTest { name: spec.name.clone(), file: spec.file.clone(), line: spec.line, result, text }
    }));
    let is_general = |found: &&Diagnostic| findings.iter().all(|own| !own.diagnostics.contains(found));
    let errors =
        report.diagnostics.iter().filter(|found| found.severity == Severity::Error && !found.known).filter(is_general);
    let text = String::from_iter(errors.map(|found| found.render(Style::Plain)));
    tests.extend((!text.is_empty()).then(|| SpecTest {
        name: "the run".into(),
        file: String::new(),
        line: 0,
        result: "failed",
        text,
    }));
    tests
}

fn status(spec: &SpecReport, findings: &Owned<'_>, owners: &Owners<'_>, strict: bool) -> TestCaseStatus {
    let own: Vec<_> = findings.violations.iter().filter(|_| spec.verdict == Some(Verdict::Violated)).collect();
    let new = || own.iter().filter(|violation| !violation.known);
    if let Some(first) = new().next() {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        let text: String = new().map(|violation| violation.render(Style::Plain)).collect();
        let test = first.test.as_ref().map(|test| format!(", in the test {test}")).unwrap_or_default();
        status.set_message(first.message.clone() + &test).set_type("violation").set_description(text);
        return status;
    }
    let fails =
        |found: &&Diagnostic| (found.severity == Severity::Error && !found.known) || (strict && owners.is_doubt(found));
    error(&mut findings.diagnostics.iter().copied().filter(fails)).unwrap_or_else(|| {
        let (mut status, why) = match spec.verdict {
            Some(Verdict::Held) => return TestCaseStatus::success(),
            Some(Verdict::Violated) => (TestCaseStatus::skipped(), "its violations are in the baseline"),
            Some(Verdict::Error) => (TestCaseStatus::skipped(), "its stale arrows are in the baseline"),
            None => (TestCaseStatus::skipped(), "it was not checked"),
            _ if strict => (TestCaseStatus::non_success(NonSuccessKind::Error), "it was not exercised"),
            Some(Verdict::Inconclusive) => (TestCaseStatus::skipped(), "every check was inconclusive"),
            _ => (TestCaseStatus::skipped(), "it was not exercised"),
        };
        status.set_message(spec.reason.as_deref().unwrap_or(why));
        status
    })
}

fn error(diagnostics: &mut dyn Iterator<Item = &Diagnostic>) -> Option<TestCaseStatus> {
    let first = diagnostics.next()?;
    let text: String = [first].into_iter().chain(diagnostics).map(|found| found.render(Style::Plain)).collect();
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message(&*first.message).set_description(text);
    Some(status)
}
