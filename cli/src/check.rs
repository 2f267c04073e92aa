//! `seqwatch check`: checks recorded runs, and merges their reports.

use std::collections::{BTreeSet, HashSet};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Args;
use indicatif::ProgressBar;
use seqwatch_core::report::{Absence, Cause, Code, Diagnostic, Severity};
use seqwatch_core::trace::{ClassesAtHand, Record, Replay};
use seqwatch_core::{Notice, Origin, Program, Report};
use seqwatch_host::trace_files;

use crate::options::Checking;
use crate::page::{self, Html};
use crate::project::Project;
use crate::terminal;
use crate::trace_input::{self, TraceInput};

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
        let files = with_further(&self.traces);
        self.checking.vet_outputs(&Vec::from_iter(self.html.file()), &files)?;
        let page = self.html.prepare(&self.checking)?;
        page.iter().try_for_each(|_| page::check_traces(&files))?;
        let program = Arc::new(self.checking.compile()?);
        let mut merged = Replay::new(program.clone()).report();
        let shown = program.report().diagnostics;
        let types = shared_types(&files);
        let progress = trace_input::progress(&files)?;
        let mut absences = Vec::new();
        for file in &files {
            match catch_unwind(AssertUnwindSafe(|| replay_with_absences(file, &program, &types, &progress))) {
                Ok(replayed) => {
                    let (report, absent) = replayed?;
                    merged.merge(report);
                    absences.push(absent);
                }
                Err(_) => {
                    let message = format!("seqwatch failed while checking {}", file.display());
                    merged
                        .diagnostics
                        .push(Diagnostic::new(Severity::Error, Cause::Check, message).with_code(Code::InternalError));
                }
            }
        }
        drop(progress);
        merged.mark_absent(&absences, &Project::new(&self.checking.specs, None));
        // Not as they come: the end of a trace may show that it lacks what a finding rests on.
        let baseline = self.checking.baseline.read()?;
        let new = merged.violations.iter().filter(|violation| !baseline.knows(violation));
        new.for_each(|violation| terminal::show(&violation.render(terminal::style())));
        let is_new = |found: &&Diagnostic| !found.is_in_summary() && !shown.contains(found);
        terminal::show_diagnostics(merged.diagnostics.iter().filter(is_new));
        let status = self.checking.conclude(&merged, 0)?;
        page.iter().try_for_each(|page| page.write(&files))?;
        Ok(status)
    }
}

/// The traces and those of their further JVMs, each once, however it is named.
pub fn with_further(traces: &[PathBuf]) -> Vec<PathBuf> {
    let all = traces.iter().flat_map(|first| [first.clone()].into_iter().chain(trace_files::further(first)));
    let mut seen = HashSet::new();
    all.filter(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone()))).collect()
}

/// Types that exist, by their qualified names.
pub type SharedTypes = BTreeSet<(String, Origin)>;

/// The types of all the traces, if there are several. They say what a spec's name means in a JVM that never loaded it.
pub fn shared_types(files: &[PathBuf]) -> SharedTypes {
    let mut types = SharedTypes::new();
    for file in files.iter().filter(|file| files.len() > 1 && file.is_file()) {
        let take = |record: &Record| {
            if let Record::Type(decl) = record {
                types.insert((decl.name.clone(), decl.origin));
            }
            Ok(ControlFlow::Continue(()))
        };
        // The replay tells of a trace that cannot be read.
        let _ = TraceInput::open(file, &ProgressBar::hidden()).and_then(|input| input.records(take));
    }
    types
}

/// The program as it reads with the classes of a trace. That is read to its end only for a diagram that its run did not
/// have. From a stream, the replay takes those that come before the first event.
fn read_with_classes(file: &Path, program: &Arc<Program>) -> Arc<Program> {
    let (mut classes, mut is_enough) = (ClassesAtHand::default(), None);
    let take = |record: &Record| {
        classes.note(record);
        let is_done =
            matches!(record, Record::Event(_)) && *is_enough.get_or_insert_with(|| classes.is_enough_for(program));
        Ok(if is_done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    };
    if file.is_file() && !program.class_names().is_empty() {
        // The replay tells of a trace that cannot be read.
        let _ = TraceInput::open(file, &ProgressBar::hidden()).and_then(|input| input.records(take));
    }
    classes.read(program)
}

pub fn replay(file: &Path, program: &Arc<Program>, types: &SharedTypes, progress: &ProgressBar) -> Result<Report> {
    replay_with_absences(file, program, types, progress).map(|(report, _)| report)
}

fn replay_with_absences(
    file: &Path,
    program: &Arc<Program>,
    types: &SharedTypes,
    progress: &ProgressBar,
) -> Result<(Report, Vec<Absence>)> {
    let name = || file.display().to_string();
    let mut replay = Replay::new(read_with_classes(file, program));
    let mut input = TraceInput::open(file, progress)?;
    let print = |replay: &mut Replay| {
        for notice in replay.notices() {
            if let Notice::Print(text) = notice {
                progress.suspend(|| terminal::show(&(text + "\n")));
            }
        }
    };
    while let Some(chunk) = input.chunk()? {
        replay.push(chunk);
        while replay.step().with_context(name)?.is_some() {
            print(&mut replay);
        }
    }
    // Only now, since another JVM's class must not take a name from one of this JVM's.
    types.iter().for_each(|(name, origin)| replay.monitor().linkage().expect(name, *origin));
    let mut report = replay.finish().with_context(name)?;
    print(&mut replay);
    // What points at no spec is about the trace.
    for diagnostic in report.diagnostics.iter_mut().filter(|d| d.cause == Cause::Check && d.location.file.is_empty()) {
        diagnostic.location.file = name();
    }
    Ok((report, replay.monitor().linkage().absences()))
}
