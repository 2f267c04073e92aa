//! Writes the report as JSON, and in the formats that build servers read.

mod junit;
mod sarif;

use std::path::PathBuf;

use anyhow::Result;
use seqwatch_core::{Program, Report};

pub use self::junit::{SpecTest, spec_tests};
use crate::outcome::Outcome;
use crate::outputs::write_if_asked;

/// The files that a run's report goes to.
#[derive(Clone, Debug, Default)]
pub struct Exports {
    pub json: Option<PathBuf>,
    pub junit: Option<PathBuf>,
    pub sarif: Option<PathBuf>,
    pub lcov: Option<PathBuf>,
}

impl Exports {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.json, &self.junit, &self.sarif, &self.lcov].into_iter().flatten()
    }

    /// Writes a failure where there is no report yet, so that a build server can show why a run broke off.
    pub fn prepare(&self) -> Result<()> {
        let if_new = |file: &Option<PathBuf>| file.clone().filter(|file| !file.exists());
        let new = Self { junit: if_new(&self.junit), sarif: if_new(&self.sarif), ..Self::default() };
        new.refuse(&Program::compile(&[]).report(), "seqwatch stopped before it had any verdict")
    }

    /// For a run that comes to no verdicts, and so has no coverage.
    pub fn refuse(&self, report: &Report, reason: &str) -> Result<()> {
        Self { lcov: None, ..self.clone() }.write(report, &Outcome::refused(reason))
    }

    pub fn write(&self, report: &Report, outcome: &Outcome) -> Result<()> {
        write_if_asked(&self.junit, || junit::write(report, outcome))?;
        write_if_asked(&self.sarif, || Ok(format!("{:#}\n", sarif::write(report, outcome))))?;
        write_if_asked(&self.json, || Ok(report.to_json()))?;
        write_if_asked(&self.lcov, || Ok(report.to_lcov()))
    }
}
