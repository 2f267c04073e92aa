//! What the agent writes: findings to standard error, since standard output stays the program's, and the report.

use std::io::{self, IsTerminal, Write, stderr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{env, fs};

use parking_lot::Mutex;
use seqwatch_core::report::{Diagnostic, SpecReport, Style, Violation};
use seqwatch_core::{Linkage, Notice, Report};
use seqwatch_host::baseline::Baseline;
use seqwatch_host::files::{Readers, Replacement};
use seqwatch_host::outcome::Outcome;
use seqwatch_host::{journal, reports};

use crate::options::Options;
use crate::terminal::show;

/// How many tests and classes of tests have begun.
pub static TESTS_BEGUN: AtomicU64 = AtomicU64::new(0);

pub struct Output {
    style: Style,
    json: Vec<PathBuf>,
    baseline: Baseline,
    is_quiet: bool,
    /// The command's own report file, which holds a line for each violation until the report replaces them.
    journal: Option<PathBuf>,
    /// The report has been written.
    is_closed: Arc<Mutex<bool>>,
    /// How many of the linkage's diagnostics have been shown.
    shown: Mutex<usize>,
}

impl Output {
    /// A bad path is found now, and an earlier report stays until the new one is whole.
    pub fn open(options: &Options) -> Result<Self, String> {
        let refused = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let coloured = options.colour || (!options.launched && stderr().is_terminal() && !refused);
        let style = if coloured { Style::Coloured } else { Style::Plain };
        let journal = options.json.first().filter(|_| options.launched).cloned();
        let output = Self {
            style,
            json: options.json.clone(),
            baseline: options.baseline.clone(),
            journal,
            is_quiet: options.quiet,
            is_closed: Arc::default(),
            shown: Mutex::new(0),
        };

        options.exports.prepare().map_err(|why| format!("{why:#}"))?;
        Ok(output)
    }

    pub fn notice(&self, notice: &Notice) {
        match notice {
            Notice::Violation(violation) => self.violation(violation),
            Notice::Diagnostic(diagnostic) => self.diagnostic(diagnostic),
            Notice::Print(text) => show(&format!("{text}\n")),
            _ => {}
        }
    }

    fn violation(&self, violation: &Violation) {
        if !self.is_quiet && !self.baseline.knows(violation) {
            show(&violation.render(self.style));
        }
        let is_closed = self.is_closed.lock();
        append(self.journal.as_ref().filter(|_| !*is_closed), &journal::line(violation));
    }

    /// Tells the command that a check of a spec has passed.
    pub fn journal_of_passes(&self) -> impl Fn(&SpecReport) + Send + Sync + use<> {
        let (file, is_closed) = (self.journal.clone(), self.is_closed.clone());
        // A daemon thread may pass a check after the report has taken the journal's place.
        move |spec: &SpecReport| {
            let is_closed = is_closed.lock();
            append(file.as_ref().filter(|_| !*is_closed), &journal::line_of_pass(spec));
        }
    }

    /// Tells the command which classes this JVM lacks. Without the list, it takes none for gone.
    pub fn absences(&self, linkage: &Linkage) {
        let _ = self.journal.as_ref().map(|report| reports::write_absences(report, &linkage.absences()));
    }

    /// Tells the command how many tests began. Without that, it takes the run for one of only some tests.
    pub fn tests(&self) {
        let count = TESTS_BEGUN.load(Ordering::Relaxed);
        let _ = self.journal.as_ref().filter(|_| count > 0).map(|report| reports::write_tests(report, count));
    }

    /// Tells the command what the end of the run found in the innermost scope that was still open.
    pub fn last_scope(&self, notices: &[Notice]) {
        let scope = notices
            .iter()
            .find_map(|notice| if let Notice::Scope { report, .. } = notice { Some(report) } else { None });
        // Without it, the command says that the JVM left no report.
        let _ = self.journal.as_ref().zip(scope).map(|(report, scope)| reports::write_last_scope(report, scope));
    }

    pub fn mark_known(&self, report: &mut Report) {
        self.baseline.mark(report);
    }

    pub fn diagnostic(&self, diagnostic: &Diagnostic) {
        if !self.is_quiet && !self.baseline.accepts(diagnostic) {
            show(&diagnostic.render(self.style));
        }
    }

    /// Shows what linking has found since the last time.
    pub fn catch_up(&self, linkage: &Linkage) {
        let mut shown = self.shown.lock();
        for diagnostic in linkage.diagnostics_from(*shown) {
            if !diagnostic.is_in_summary() {
                self.diagnostic(&diagnostic);
            }
            *shown += 1;
        }
    }

    /// Another linkage takes over while `change` runs.
    pub fn start_again(&self, change: impl FnOnce()) {
        let mut shown = self.shown.lock();
        change();
        *shown = 0;
    }

    pub fn summary(&self, report: &Report, outcome: &Outcome) {
        show(&outcome.summary(report, self.style));
    }

    pub fn write_report(&self, report: &Report) -> Result<(), String> {
        *self.is_closed.lock() = true;
        let text = report.to_json();
        self.for_each_json(|file| {
            // The command's folder must stay gone, if the JVM has outlived the command.
            if self.journal.as_deref() == Some(file) {
                return fs::write(file, &text);
            }
            let new = Replacement::begin(file, Readers::Usual)?;
            new.file().write_all(text.as_bytes())?;
            new.finish()
        })
    }

    fn for_each_json(&self, write: impl Fn(&Path) -> io::Result<()>) -> Result<(), String> {
        let write = |file: &PathBuf| write(file).map_err(|error| format!("cannot write {}: {error}", file.display()));
        self.json.iter().try_for_each(write)
    }
}

fn append(journal: Option<&PathBuf>, line: &str) {
    let journal = journal.and_then(|file| fs::File::options().append(true).open(file).ok());
    // If this fails, so will the report, and that is when to say so.
    let _ = journal.map(|mut file| file.write_all(line.as_bytes()));
}
