//! Keeps what is wrong with specs in this run, as linking and the host report it.

use std::collections::{BTreeMap, BTreeSet};

use base::names::SpecId;
use base::source::Span;
use compile::Compiled;
use parking_lot::Mutex;
use report::{Diagnostic, Occurrence, Report};

/// Each diagnostic once. The event path does not come here.
#[derive(Default)]
pub(crate) struct ProblemLog(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    in_order: Vec<Diagnostic>,
    known: BTreeSet<Occurrence>,
    /// Each stale arrow, and whether the spec was compiled as if it were a call.
    stale: BTreeMap<(SpecId, Span), bool>,
}

impl ProblemLog {
    pub fn add(&self, diagnostic: Diagnostic) {
        let mut entries = self.0.lock();
        if entries.known.insert(diagnostic.occurrence()) {
            entries.in_order.push(diagnostic);
        }
    }

    pub fn list_stale(&self, spec: SpecId, at: Span, was_checked: bool) {
        self.0.lock().stale.insert((spec, at), was_checked);
    }

    pub fn is_stale(&self, spec: SpecId) -> bool {
        self.0.lock().stale.range((spec, Span::default())..).next().is_some_and(|(&(stale, _), _)| stale == spec)
    }

    pub fn count(&self) -> usize {
        self.0.lock().in_order.len()
    }

    pub fn since(&self, seen: usize) -> Vec<Diagnostic> {
        self.0.lock().in_order.iter().skip(seen).cloned().collect()
    }

    /// For a report that has each spec at the index of its id.
    pub fn mark_stale(&self, report: &mut Report, program: &Compiled) {
        for (&(spec, span), &was_checked) in &self.0.lock().stale {
            report.specs[spec.0 as usize].mark_stale(&program.files.locate(span), was_checked);
        }
    }
}
