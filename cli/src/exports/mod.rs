//! The report in the formats that build servers read.

mod junit;
mod sarif;

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use seqwatch_core::{Program, Report};

use crate::outcome::Outcome;
use crate::outputs::write_if_asked;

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
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.junit.iter().chain(&self.sarif)
    }

    /// Writes a failure where there is no report yet, so that a build server can show why a run broke off.
    pub fn prepare(&self) -> Result<()> {
        let if_new = |file: &Option<PathBuf>| file.clone().filter(|file| !file.exists());
        Self { junit: if_new(&self.junit), sarif: if_new(&self.sarif) }
            .write(&Program::compile(&[]).report(), &Outcome::refused("seqwatch stopped before it had any verdict"))
    }

    pub fn write(&self, report: &Report, outcome: &Outcome) -> Result<()> {
        write_if_asked(&self.junit, || junit::write(report, outcome))?;
        write_if_asked(&self.sarif, || Ok(format!("{:#}\n", sarif::write(report, outcome))))
    }
}
