//! The report in the formats that build servers read.

mod junit;
mod sarif;

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use seqwatch_core::{Program, Report};

use crate::outcome::Outcome;

#[derive(Args)]
pub struct Exports {
    /// Write the report as JUnit XML, with a test case for each spec
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write the report as SARIF, for code scanning
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
}

impl Exports {
    /// Writes a failure for now, so that a bad path is found early and a run that breaks off is not taken for a pass.
    pub fn prepare(&self) -> Result<()> {
        self.write(&Program::compile(&[]).report(), &Outcome::refused("seqwatch stopped before it had any verdict"))
    }

    pub fn write(&self, report: &Report, outcome: &Outcome) -> Result<()> {
        write_if_asked(&self.junit, || junit::write(report, outcome))?;
        write_if_asked(&self.sarif, || Ok(format!("{:#}\n", sarif::write(report, outcome))))
    }
}

/// Makes the file's folder too: `mvn clean` removes `target`, where reports usually go, in the middle of a run.
pub fn write_if_asked(path: &Option<PathBuf>, text: impl FnOnce() -> Result<String>) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    let is_spec = |extension: &OsStr| extension != "xml" && Program::EXTENSIONS.iter().any(|known| extension == *known);
    ensure!(
        !(path.exists() && path.extension().is_some_and(is_spec)),
        "{} is a spec, and would be overwritten",
        path.display()
    );
    let text = text()?;
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    written.with_context(|| format!("cannot write {}", path.display()))
}
