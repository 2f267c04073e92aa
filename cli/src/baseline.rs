//! `--baseline` and `--update-baseline`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use seqwatch_core::Report;
use seqwatch_core::report::{Cause, Identity, Severity, SpecReport, Verdict};
use seqwatch_host::baseline::Baseline;

use crate::outputs::write_if_asked;
use crate::terminal;

#[derive(Args)]
pub struct BaselineFile {
    /// Do not fail on the violations and stale arrows that this file lists
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Make the baseline list this run's violations
    #[arg(long, requires = "baseline")]
    update_baseline: bool,
}

impl BaselineFile {
    pub fn file(&self) -> Option<&PathBuf> {
        self.baseline.as_ref()
    }

    /// The file, unless this run is to make it.
    pub fn existing(&self) -> Option<&PathBuf> {
        self.baseline.as_ref().filter(|path| !self.update_baseline || path.exists())
    }

    pub fn read(&self) -> Result<Baseline> {
        let Some(path) = self.existing() else { return Ok(Baseline::default()) };
        let hint = if path.exists() { "" } else { "; --update-baseline makes it" };
        Baseline::read(path).map_err(|message| anyhow!("{message}{hint}"))
    }

    /// Marks the known violations, and says which entries are fixed. A command that failed may have stopped short of
    /// any of them.
    pub fn apply(&self, mut report: Report, command_passed: bool) -> Result<Report> {
        let Some(path) = &self.baseline else { return Ok(report) };
        let (mut baseline, mut found) = (self.read()?, Baseline::of(&report));
        let gone = baseline.known.difference(&found.known).cloned();
        let (fixed, unchecked): (Vec<_>, Vec<_>) =
            gone.partition(|entry| command_passed && was_checked(entry, &report));
        for entry in &fixed {
            terminal::show(&format!("fixed: {}\n", entry.to_string().escape_debug().to_string().replace("\\'", "'")));
        }
        if self.update_baseline {
            if !unchecked.is_empty() {
                let why = if command_passed { "the run did not check them" } else { "the command failed" };
                terminal::show(&format!("seqwatch: entries kept because {why}: {}\n", unchecked.len()));
            }
            found.known.extend(unchecked);
            write_if_asked(&self.baseline, || Ok(found.to_json()))?;
            terminal::show(&format!("seqwatch: violations listed in {}: {}\n", path.display(), found.known.len()));
            baseline = found;
        } else if !fixed.is_empty() {
            terminal::show("seqwatch: --update-baseline drops the entries that are fixed\n");
        }
        baseline.mark(&mut report);
        Ok(report)
    }
}

/// Whether the run would have shown the entry's violation. A run of only some tests, or one that broke off, may not.
fn was_checked(entry: &Identity, report: &Report) -> bool {
    let mut errors = report.diagnostics.iter().filter(|found| found.severity == Severity::Error);
    // An entry does not say which of several specs of one name it is about.
    let mut specs = report.specs.iter().filter(|spec| spec.name == entry.spec).peekable();
    let is_only_stale = |spec: &SpecReport| !spec.stale_at.is_empty() && spec.checks > spec.inconclusive;
    let overflowed = report.violations.iter().any(|violation| violation.spec == entry.spec && violation.is_overflow());
    specs.peek().is_some()
        && specs.all(|spec| matches!(spec.verdict, Some(Verdict::Held | Verdict::Violated)) || is_only_stale(spec))
        && !overflowed
        && !errors
            .any(|error| error.cause == Cause::Check && error.spec.as_ref().is_none_or(|spec| *spec == entry.spec))
}
