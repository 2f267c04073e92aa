//! `seqwatch lint`: reads specs without running anything.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use seqwatch_core::Report;
use seqwatch_core::report::Severity;

use crate::options::{JsonFile, Reading};
use crate::{REFUSED, classes, terminal};

#[derive(Args)]
pub struct Lint {
    #[command(flatten)]
    reading: Reading,
    /// Also check names against these class folders and jars, and the JDK of JAVA_HOME or PATH
    #[arg(long, value_name = "PATH")]
    classpath: Option<OsString>,
    /// Write the report as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Spec files, folders of them, or bundled specs
    #[arg(required = true, value_name = "SPEC")]
    specs: Vec<String>,
}

impl Lint {
    pub fn execute(self) -> Result<u8> {
        let mut json = JsonFile::create(self.json.as_ref())?;
        let specs = self.reading.specs(&self.specs)?;
        let program = specs.compile_with(|compiler| compiler.lenient()).map_err(|message| anyhow!(message))?;
        let report = match &self.classpath {
            Some(class_path) => classes::link(program, class_path)?,
            None => program.report(),
        };
        terminal::show_diagnostics(&report.diagnostics);
        terminal::show(&listing(&report));
        json.write(&report)?;
        let faulty = report.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        Ok(if faulty { REFUSED } else { 0 })
    }
}

/// For each spec, how much is checked, and the lines that are prose.
fn listing(report: &Report) -> String {
    let mut text = String::new();
    for spec in &report.specs {
        let (checked, prose) = (spec.checked.unwrap_or(0), spec.prose.unwrap_or(0));
        let _ = writeln!(text, "{} ({}:{}): {checked} checked, {prose} prose", spec.name, spec.file, spec.line);
        for at in &spec.prose_at {
            let words = at.excerpt.chars().skip(at.column - 1).take(at.end_column - at.column);
            let words: String = words.filter(|c| !c.is_control()).collect();
            let words = at.element.as_ref().unwrap_or(&words);
            let _ = writeln!(text, "    prose at line {}: {words}", at.line);
        }
    }
    if report.specs.is_empty() {
        text.push_str("no specs were found\n");
    }
    text
}
