//! Gives the findings of `run` and `check` the edits that `update` would make.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use seqwatch_core::Report;
use seqwatch_core::report::{Owned, SpecKind};
use seqwatch_host::project::Project;
use seqwatch_update::is_mendable;

use super::diff;
use super::workshop::Workshop;
use crate::options::Checking;
use crate::{terminal, trial};

/// Each edit that is tried replays the traces, so with more bytes than this the search is left to `update`.
const TRACE_LIMIT: u64 = 8 << 20;

const HINT: &str =
    "seqwatch: if the design has changed, `seqwatch update` shows the edits that make the diagrams true\n";

/// What to tell the user of them.
pub struct Fixes(String);

fn has_mendable(own: &Owned<'_>) -> bool {
    own.violations.iter().any(|found| !found.known && is_mendable(found.code))
        || own.diagnostics.iter().any(|found| !found.known && is_mendable(found.code))
}

impl Fixes {
    pub fn attach(report: &mut Report, checking: &Checking, traces: &[PathBuf], command_passed: bool) -> Self {
        let specs = report.specs.iter().zip(report.findings_by_spec());
        let wanted = Vec::from_iter(specs.map(|(spec, own)| {
            matches!(spec.kind, SpecKind::Sequence | SpecKind::State) && !spec.is_bundled() && has_mendable(&own)
        }));
        if !wanted.contains(&true) {
            return Self(String::new());
        }
        let size = |trace: &PathBuf| trace.metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
        if !traces.iter().map(size).sum::<Option<u64>>().is_some_and(|size| (1..=TRACE_LIMIT).contains(&size)) {
            return Self(HINT.into());
        }
        // The verdicts stand without fixes.
        Self(Self::find(report, checking, traces, command_passed, &wanted).unwrap_or_else(|_| HINT.into()))
    }

    fn find(
        report: &mut Report,
        checking: &Checking,
        traces: &[PathBuf],
        passed: bool,
        wanted: &[bool],
    ) -> Result<String> {
        let (specs, project) = (checking.selected()?, Project::new(&checking.specs, None));
        let files = specs.gather().map_err(|message| anyhow!(message))?;
        let is_whole = passed && trial::shortfall(report, 0).is_none();
        let mut text = String::new();
        for mending in Workshop::new(&specs, &files, &project, traces)?.mend(report, is_whole, |at| wanted[at]) {
            mending.attach_to(report);
            for fix in mending.ties.first().map_or(mending.fix.as_slice(), Vec::as_slice) {
                text += &terminal::tame(&format!("fix: {}: {}", mending.before.name, fix.description));
                text += &format!("\n{}\n", diff::unified(&files, &diff::versions(&files, &fix.edits), 0));
            }
        }
        Ok(text)
    }

    pub fn show(self) {
        terminal::show(&self.0);
    }
}
