//! The options that several commands share.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use clap::Args;
use seqwatch_core::report::{Code, Diagnostic};
use seqwatch_core::{Limits, Program, Report};
use seqwatch_host::{Specs, baseline};

use crate::baseline::BaselineFile;
use crate::coverage::Coverage;
use crate::exports::Exports;
use crate::outcome::Outcome;
use crate::outputs::{self, write_if_asked};
use crate::selection::Selection;
use crate::terminal;

/// How specs are read.
#[derive(Args)]
pub struct Reading {
    /// Also look here for files that specs include
    #[arg(short = 'I', value_name = "DIR")]
    pub include_dirs: Vec<PathBuf>,
    /// Leave out a file, a folder or a diagram of this name
    #[arg(long, value_name = "PATTERN")]
    pub skip: Vec<String>,
    /// Read these files, folders or diagrams as examples, which one scenario must confirm, and not as rules
    #[arg(long = "example", value_name = "PATTERN")]
    pub examples: Vec<String>,
    /// Change a limit, as in steps=50000000
    #[arg(long = "limit", value_name = "NAME=N")]
    pub limits: Vec<String>,
}

impl Reading {
    pub fn specs(&self, names: &[String]) -> Result<Specs> {
        let mut limits = Limits::default();
        self.limits.iter().try_for_each(|setting| limits.set(setting)).map_err(|message| anyhow!(message))?;
        let (include_dirs, skip, examples) = (self.include_dirs.clone(), self.skip.clone(), self.examples.clone());
        Ok(Specs { names: names.to_vec(), include_dirs, skip, examples, limits, ..Specs::default() })
    }
}

/// What a run is checked against, and what becomes of the verdicts.
#[derive(Args)]
pub struct Checking {
    /// A spec file, a folder of them, or bundled specs such as jdk:contracts
    #[arg(short = 's', long = "spec", value_name = "SPEC")]
    pub specs: Vec<String>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub selection: Selection,
    /// Write the report as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Also fail on a spec that was not exercised, or a check that was inconclusive
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    coverage: Coverage,
    #[command(flatten)]
    exports: Exports,
    #[command(flatten)]
    pub baseline: BaselineFile,
}

impl Checking {
    /// Refuses outputs that would overwrite something or cannot be written. A command adds its own files to the options'.
    pub fn vet_outputs(&self, own: &[&PathBuf], inputs: &[PathBuf]) -> Result<()> {
        let shared = self.json.iter().chain(self.exports.files()).chain(self.coverage.file());
        let inputs = Vec::from_iter(inputs.iter().chain(self.baseline.file()).cloned());
        outputs::vet(&Vec::from_iter(shared.chain(own.iter().copied())), &self.reading.specs(&self.specs)?, &inputs)
    }

    /// The settings of `--limit`, after the one that a baseline implies.
    pub fn limits(&self) -> impl Iterator<Item = &str> {
        self.baseline.file().map(|_| baseline::LIMIT).into_iter().chain(self.reading.limits.iter().map(String::as_str))
    }

    /// Compiles the specs and shows their diagnostics. It fails unless there is something to check and no fault.
    pub fn compile(&self) -> Result<Program> {
        self.exports.prepare()?;
        self.baseline.read()?;
        if self.specs.is_empty() {
            bail!("there is nothing to check against: name a spec file or folder with -s");
        }
        let mut specs = self.selection.apply(self.reading.specs(&self.specs)?);
        self.limits().try_for_each(|limit| specs.limits.set(limit)).map_err(|message| anyhow!(message))?;
        let program = specs.compile().map_err(|message| anyhow!(message))?;
        let report = program.report();
        let is_refused = program.has_errors() || report.specs.is_empty();
        let is_shown = |found: &&Diagnostic| {
            if is_refused { found.code != Code::Skipped } else { !found.is_in_summary() }
        };
        terminal::show_diagnostics(report.diagnostics.iter().filter(is_shown));
        terminal::show(&report.render_skipped().filter(|_| is_refused).unwrap_or_default());
        let fault = match program.has_errors() {
            true => "the specs do not compile, so nothing was checked".into(),
            false if report.specs.is_empty() => format!("there is nothing to check in {}", self.specs.join(", ")),
            false => return Ok(program),
        };
        write_if_asked(&self.json, || Ok(report.to_json()))?;
        self.exports.write(&report, &Outcome::refused(&fault))?;
        bail!(fault)
    }

    /// Shows the summary, writes the reports and gives the exit status. `own_status` is the watched command's.
    pub fn conclude(&self, report: &Report, own_status: u8) -> Result<u8> {
        let report = &self.baseline.apply(report.clone(), own_status == 0)?;
        let outcome = Outcome::new(report, self.strict, self.coverage.shortfall(report), own_status);
        self.exports.write(report, &outcome)?;
        terminal::show(&report.render_summary(terminal::style()));
        outcome.explanation().iter().for_each(|why| terminal::show(&format!("seqwatch: {why}\n")));
        write_if_asked(&self.json, || Ok(report.to_json()))?;
        self.coverage.write(report)?;
        Ok(outcome.status())
    }
}
