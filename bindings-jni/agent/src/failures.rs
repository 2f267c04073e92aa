//! Makes violations fail their tests, and each spec a test of its own, for `seqwatch-junit`.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::{self, ThreadId};

use parking_lot::Mutex;
use seqwatch_core::Report;
use seqwatch_core::report::{Severity, Violation};
use seqwatch_host::exports::spec_tests;

use crate::output::TESTS_BEGUN;

/// How many different violations one test shows.
const SHOWN: usize = 10;

pub static FAILS_TESTS: AtomicBool = AtomicBool::new(false);
/// Those that have not failed a test yet.
static UNTOLD: Mutex<Vec<Failure>> = Mutex::new(Vec::new());
/// How many errors there were when the specs were last shown as tests.
static TOLD_ERRORS: AtomicUsize = AtomicUsize::new(0);

struct Failure {
    test: Option<String>,
    thread: ThreadId,
    fingerprint: String,
    text: String,
}

pub fn note(test: Option<String>, violation: &Violation, text: impl FnOnce() -> String) {
    let (mut untold, fingerprint) = (UNTOLD.lock(), violation.fingerprint());
    let thread = thread::current().id();
    let own = Vec::from_iter(untold.iter().filter(|it| it.test == test && it.thread == thread));
    if own.len() < SHOWN && own.iter().all(|it| it.fingerprint != fingerprint) {
        untold.push(Failure { test, thread, fingerprint, text: text() });
    }
}

/// The message that a test which has just ended is to fail with, if any. Tests that a class inherits can run side
/// by side under one name, and then only their threads tell them apart.
pub fn take(test: &str, has_namesake: bool) -> Option<String> {
    let is_own =
        |it: &mut Failure| it.test.as_deref() == Some(test) && (!has_namesake || it.thread == thread::current().id());
    let texts = Vec::from_iter(UNTOLD.lock().extract_if(.., is_own).map(|it| it.text));
    (!texts.is_empty()).then(|| texts.join("\n\n"))
}

fn errors(report: &Report) -> usize {
    report.diagnostics.iter().filter(|found| found.severity == Severity::Error && !found.known).count()
}

/// Five texts for each spec: its name, its file, its line, `passed`, `skipped` or `failed`, and what to say of that.
/// All that has been found until now then counts as told. If no test has run, only failures are given.
pub fn specs(report: &Report) -> Vec<String> {
    UNTOLD.lock().clear();
    TOLD_ERRORS.store(errors(report), Ordering::Relaxed);
    let rows = spec_tests(report).into_iter().filter(|test| test.result == "failed" || has_tests(report));
    rows.flat_map(|test| [test.name, test.file, test.line.to_string(), test.result.into(), test.text]).collect()
}

/// False in a JVM that has only looked for tests, as Maven's own may.
pub fn has_tests(report: &Report) -> bool {
    TESTS_BEGUN.load(Ordering::Relaxed) > 0 || report.specs.iter().any(|spec| spec.checks > Some(0))
}

/// Whether the report has something that no test has failed with, as what comes up when the JVM ends.
pub fn has_untold(report: &Report) -> bool {
    !UNTOLD.lock().is_empty() || errors(report) > TOLD_ERRORS.load(Ordering::Relaxed)
}
