//! `seqwatch check`: checks recorded runs.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::Args;
use seqwatch_core::report::Diagnostic;
use seqwatch_host::project::Project;
use seqwatch_host::replay::Traces;
use seqwatch_host::trace_files;

use crate::options::Checking;
use crate::page::{self, Html};
use crate::update::Fixes;
use crate::{progress, terminal};

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    checking: Checking,
    #[command(flatten)]
    html: Html,
    /// A trace in either encoding, or - for standard input. The traces of a run's further JVMs come with it
    #[arg(required = true, value_name = "TRACE")]
    traces: Vec<PathBuf>,
}

impl Check {
    pub fn execute(self) -> Result<u8> {
        let files = trace_files::with_further(&self.traces);
        self.checking.vet_outputs(&Vec::from_iter(self.html.file()), &files)?;
        let page = self.html.prepare(&self.checking)?;
        page.iter().try_for_each(|_| page::check_traces(&files))?;
        let program = Arc::new(self.checking.compile()?);

        let shown = program.report().diagnostics;
        let (mut merged, absences) = Traces::new(files.clone()).check(&program, &progress::bar(&files)?)?;
        merged.mark_absent(&absences, &Project::new(&self.checking.specs, None));
        // Not as they come: the end of a trace may show that it lacks what a finding rests on.
        let baseline = self.checking.baseline().read()?;
        let new = merged.violations.iter().filter(|violation| !baseline.knows(violation));
        new.for_each(|violation| terminal::show(&violation.render(terminal::style())));
        let is_new = |found: &&Diagnostic| !found.is_in_summary() && !shown.contains(found);
        terminal::show_diagnostics(merged.diagnostics.iter().filter(is_new));
        baseline.mark(&mut merged);
        Fixes::attach(&mut merged, &self.checking, &files, true).show();
        let status = self.checking.conclude(&merged, 0)?;
        page.into_iter().try_for_each(|page| page.write(&files, &merged))?;
        Ok(status)
    }
}
