//! What every kind of spec has.

use base::diagnostic::Diagnostic;
use base::source::Span;
use report::{Mode, SpecKind};

#[derive(Clone, Debug)]
pub struct Spec {
    pub name: String,
    pub kind: SpecKind,
    pub span: Span,
    /// See [`report::SpecReport::digest`].
    pub digest: String,
    /// How many messages, transitions or actions it has.
    pub drawn: usize,
    /// How many of them, or of its clauses, are checked.
    pub checked: usize,
    pub checked_at: Vec<Span>,
    /// The labels that are drawn and never checked.
    pub prose: Vec<Span>,
    pub mode: Option<Mode>,
    /// How many of its lifelines were read with their class at hand.
    pub classes: usize,
    /// It is too stale to be run.
    pub is_stopped: bool,
    /// What a run reports in its place. It is all prose, but other classes than those at hand might have changed that.
    pub nothing_to_check: Option<Diagnostic>,
}

impl Spec {
    pub fn new(name: String, kind: SpecKind, span: Span) -> Self {
        let (drawn, checked, checked_at, prose, mode, classes, is_stopped, nothing_to_check) = Default::default();
        let digest = String::new();
        Self {
            name,
            kind,
            span,
            digest,
            drawn,
            checked,
            checked_at,
            prose,
            mode,
            classes,
            is_stopped,
            nothing_to_check,
        }
    }

    /// Counts something that is checked.
    pub fn check(&mut self, span: Span) {
        self.check_return();
        self.checked_at.push(span);
    }

    /// Counts a return that says only that its call ends.
    pub fn check_return(&mut self) {
        self.drawn += 1;
        self.checked += 1;
    }

    /// Counts something that is prose.
    pub fn leave(&mut self, span: Span) {
        self.drawn += 1;
        self.prose.push(span);
    }
}
