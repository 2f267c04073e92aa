//! Runs the tests once for `adopt` or `update`, with a recording that lasts as long as those need it.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use seqwatch_core::report::{Absence, Code, Severity};
use seqwatch_core::{Program, Report};
use seqwatch_host::baseline::{self, Extent};
use seqwatch_host::{Specs, reports, trace_files};

use crate::agent::{self, AgentOptions};
use crate::classes::FurtherClasses;
use crate::launch;
use crate::options::Reading;
use crate::recording::{Recording, Redaction};
use crate::selection::Selection;

pub struct Trial {
    pub status: u8,
    pub report: Report,
    pub absences: Vec<Vec<Absence>>,
    pub extent: Extent,
    pub traces: Vec<PathBuf>,
    /// It holds the traces.
    _recording: Recording,
}

#[derive(Args)]
pub struct TrialOptions {
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    pub classes: FurtherClasses,
    #[command(flatten)]
    redaction: Redaction,
}

impl TrialOptions {
    /// The chosen specs, with room for as many findings as a baseline holds.
    pub fn specs(&self, names: &[String]) -> Result<Specs> {
        let mut specs = self.selection.apply(self.reading.specs(names)?);
        specs.limits.set(baseline::LIMIT).map_err(|message| anyhow!(message))?;
        Ok(specs)
    }

    /// The command's output goes to standard error, and the JVMs show no findings.
    pub fn run(&self, command: &[OsString], specs: &Specs, program: Program, watch: Vec<String>) -> Result<Trial> {
        let Self { reading, classes, redaction, .. } = self;
        let mut recording = Recording::temporary(watch, redaction)?;
        let folder = agent::reports_folder()?;
        let folder = folder.path();
        let mut options = AgentOptions::checking(specs, [baseline::LIMIT].into_iter().chain(reading.limits()), folder)?;
        options.flag("quiet");
        recording.prepare(&mut options)?;
        classes.prepare(&mut options)?;
        let mut child = launch::start(launch::watched(command, &options, folder)?.stdout(std::io::stderr()))?;
        let status = launch::wait(&mut child)?;
        let is_recorded = recording.tidy(status == 0)?;
        Ok(Trial {
            status,
            report: reports::merge(program, folder)?.0,
            absences: reports::absences(folder)?,
            extent: Extent::new(command, reports::tests(folder)?),
            traces: trace_files::with_further(if is_recorded { recording.file() } else { &[] }),
            _recording: recording,
        })
    }
}

/// Why a run cannot be taken for all that the tests do, if it cannot. `status` is its command's.
pub fn shortfall(report: &Report, status: u8) -> Option<String> {
    let mut errors = report.diagnostics.iter().filter(|found| found.severity == Severity::Error);
    let cut = errors.find(|found| matches!(found.code, Code::Incomplete | Code::InternalError));
    (status != 0).then(|| format!("the command ended with status {status}")).or(cut.map(|found| found.message.clone()))
}
