//! `seqwatch run`: checks every JVM that a command starts, and merges their reports.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use seqwatch_core::report::{Cause, Diagnostic, Severity, Style};
use seqwatch_core::{Program, Report};
use seqwatch_host::baseline::Extent;
use seqwatch_host::project::Project;
use seqwatch_host::{java_options, reports, trace_files};

use crate::agent::{self, AgentOptions};
use crate::classes::FurtherClasses;
use crate::options::Checking;
use crate::page::Html;
use crate::reaction::Reaction;
use crate::recording::{self, Recording};
use crate::update::Fixes;
use crate::{launch, terminal};

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    checking: Checking,
    #[command(flatten)]
    recording: Recording,
    #[command(flatten)]
    html: Html,
    #[command(flatten)]
    reaction: Reaction,
    #[command(flatten)]
    classes: FurtherClasses,
    /// The command, such as java or mvn test
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Run {
    pub fn execute(mut self) -> Result<u8> {
        let outputs = Vec::from_iter(self.recording.file().iter().chain(self.html.file()));
        let named = self.command.iter().map(PathBuf::from).filter(|word| word.is_file());
        self.checking.vet_outputs(&outputs, &Vec::from_iter(named))?;
        let page = self.html.prepare(&self.checking)?;
        page.as_ref().map(|_| self.recording.insist()).transpose()?;
        let only_records = self.checking.specs.is_empty() && self.recording.watches();
        let program = if only_records { Program::compile(&[]) } else { self.checking.compile()? };
        let reports = agent::reports_folder()?;
        let mut options = agent_options(&self.checking, reports.path())?;
        self.recording.prepare(&mut options)?;
        self.reaction.prepare(&mut options);
        self.classes.prepare(&mut options)?;
        let mut command = launch::watched(&self.command, &options, reports.path())?;
        let own_status = launch::wait(&mut launch::start(&mut command)?)?;
        let is_recorded = self.recording.tidy(own_status == 0)?;
        let mut report = gather(program, reports.path())?;
        let absences = reports::absences(reports.path())?;
        report.mark_absent(&absences, &Project::new(&self.checking.specs, self.classes.entries()));
        recording::sift_warnings(&mut report, absences.len());
        let mut traces = trace_files::with_further(if is_recorded { self.recording.file() } else { &[] });
        traces.retain(|trace| trace.metadata().is_ok_and(|found| found.is_file() && found.len() > 0));
        self.checking.baseline().read()?.mark(&mut report);
        let fixes = Fixes::attach(&mut report, &self.checking, &traces, own_status == 0);
        if let Some(page) = page.filter(|_| is_recorded) {
            // The verdicts stand without it.
            let fault = page
                .write(&traces, &report)
                .err()
                .map(|why| Diagnostic::new(Severity::Error, Cause::Check, format!("{why:#}")));
            terminal::show_diagnostics(&fault);
            report.diagnostics.extend(fault);
        }
        // A build tool may keep what its JVMs print, as Surefire did before 3.0, or bury it in its own output.
        if !java_options::is_java(&self.command[0].to_string_lossy()) && !self.checking.baseline().update {
            terminal::show(&report.render_recap());
        }
        fixes.show();
        let extent = Extent::new(&self.command, reports::tests(reports.path())?);
        self.checking.conclude_tests(&report, own_status, Some(&extent))
    }
}

/// The options under which each JVM checks the specs and leaves its report in the folder `reports`.
pub fn agent_options(checking: &Checking, reports: &Path) -> Result<AgentOptions> {
    let mut options = AgentOptions::checking(&checking.selected()?, checking.limits(), reports)?;
    checking
        .baseline()
        .existing()
        .into_iter()
        .try_for_each(|file| options.path("baseline", &std::path::absolute(file)?))?;
    if terminal::style() == Style::Coloured {
        options.flag("colour");
    }
    Ok(options)
}

/// Merges the reports that the JVMs left, and shows what was amiss with those.
pub fn gather(program: Program, folder: &Path) -> Result<Report> {
    let (report, faults) = reports::merge(program, folder)?;
    terminal::show_diagnostics(&faults);
    Ok(report)
}
