//! Compiles and runs generated tests with only a JDK, and turns their failures into violations.

use std::ffi::OsStr;
use std::fs;
use std::process::Stdio;
use std::time::Duration;

use anyhow::Result;
use explore::{Model, Sequence};
use seqwatch_core::report::{Cause, Code, Diagnostic, Severity, Violation};

use super::junit::{TestClass, test_name};
use crate::java::{Workshop, finish_within};
use crate::launch;

const RUNNER: &str = include_str!("SeqwatchRunner.java");

/// What a JVM gets for starting, on top of the time that the clock allows a test.
const START_UP: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Results {
    pub passed: usize,
    pub violations: Vec<Violation>,
    pub error: Option<Diagnostic>,
}

pub fn run(model: &Model<'_>, class: &TestClass<'_>, class_path: &OsStr) -> Result<Results> {
    let mut sources = class.files(false);
    sources.push((class.header.file("SeqwatchRunner"), class.header.package_line() + RUNNER));
    let workshop = Workshop::compile(&sources, class_path)?;
    let folder = workshop.folder().join("results");
    fs::create_dir(&folder)?;
    let mut java = workshop.java(&[], &class.header.qualified("SeqwatchRunner"));
    java.arg(&folder).arg(class.header.qualified(&class.name())).args((0..class.tests.len()).map(test_name));
    let ticks = class.tests.iter().map(|test| test.steps.len() as u32 + 1).max().unwrap_or(0);
    let limit = START_UP + Duration::from_secs(class.patience.into()) * ticks;
    let progress = || fs::read_dir(&folder).map_or(0, Iterator::count);
    let status = finish_within(&mut launch::start(java.stdin(Stdio::null()))?, limit, progress)?;

    let mut results = Results::default();
    let error = |message| Some(Diagnostic::new(Severity::Error, Cause::Check, message));
    for (at, test) in class.tests.iter().enumerate() {
        let Ok(outcome) = fs::read_to_string(folder.join(test_name(at))) else {
            if results.violations.is_empty() && results.error.is_none() {
                let how = status.map_or("was killed".into(), |status| format!("ended ({status})"));
                results.error = error(format!("the JVM {how} in the middle of `{}`", test.script()));
            }
            break;
        };
        match outcome.split_once('\n').map(|(step, text)| (step.parse::<usize>().unwrap_or(0), text)) {
            None => results.passed += 1,
            Some((0, text)) => results.error = error(text.lines().next().unwrap_or_default().into()),
            Some((step, text)) => results.violations.push(violation(model, test, step, text)),
        }
    }
    Ok(results)
}

/// The clock's text is a summary, and then paragraphs that each start with a title.
fn violation(model: &Model<'_>, test: &Sequence, step: usize, text: &str) -> Violation {
    let (summary, rest) = text.split_once("\n\n").unwrap_or((text, ""));
    let paragraphs = rest.split("\n\n").filter_map(|paragraph| paragraph.split_once('\n'));
    let mut notes = vec![("calls", vec![test.script()])];
    notes.extend(paragraphs.map(|(title, lines)| (title, lines.lines().map(String::from).collect())));
    model.violation(Code::FailedTest, test.steps[step - 1].location.clone(), summary.into(), notes)
}
