//! Faults that linking finds, and the specs that they put out of action.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::{Declared, Linkage};
use crate::diagnostic::Diagnostic;
use crate::program::{Program, SpecId};
use crate::report::{self, Cause, Code, Report, Severity};
use crate::source::Span;
use crate::types::TypeId;

pub(super) struct Problems {
    /// By spec: it checks nothing more, and its verdict is `error`.
    disabled: Box<[AtomicBool]>,
    found: Mutex<Found>,
    /// Each stale arrow, and whether the spec was compiled as if it were a call.
    stale: Mutex<BTreeMap<(SpecId, Span), bool>>,
    has_faulted: AtomicBool,
}

#[derive(Default)]
struct Found {
    in_order: Vec<report::Diagnostic>,
    /// The spec, file, line, column and message of each.
    known: BTreeSet<(Option<String>, String, usize, usize, String)>,
}

impl Problems {
    pub fn new(program: &Program) -> Self {
        let disabled = program.specs.iter().map(|spec| AtomicBool::new(spec.is_stopped)).collect();
        Self { disabled, found: Mutex::default(), stale: Mutex::default(), has_faulted: AtomicBool::new(false) }
    }

    fn add(&self, diagnostic: report::Diagnostic) {
        let (mut found, at) = (self.found.lock(), &diagnostic.location);
        if found.known.insert((
            diagnostic.spec.clone(),
            at.file.clone(),
            at.line,
            at.column,
            diagnostic.message.clone(),
        )) {
            found.in_order.push(diagnostic);
        }
    }
}

impl Linkage {
    /// Says that the host could not watch a type as its plan asks. The specs that concern the type would miss events
    /// and raise false alarms, so they stop, with the verdict `error`. With no such spec, any that is watched at call
    /// sites may be the one, so all stop.
    pub fn cannot_watch(&self, ty: TypeId, reason: &str) {
        let in_order = self.directory.lock();
        self.journal.push(Declared::Unwatchable(ty, reason.into()));
        drop(in_order);
        let uses = self.ty(ty).covered_by.iter().flat_map(|&name| &self.program.names.get(name).uses);
        let mut specs: Vec<SpecId> = uses.map(|&(spec, _)| spec).collect();
        if specs.is_empty() {
            specs.extend((0..self.program.specs.len() as u32).map(SpecId));
        }
        for spec in specs {
            self.stop(spec, format!("{} could not be watched: {reason}", self.decl(ty).name));
        }
    }

    /// Stops the specs that a failure of ours concerns, or with none given, all. A recording keeps the first failure.
    pub(crate) fn fault(&self, mut specs: Vec<SpecId>, message: &str) {
        if !self.problems.has_faulted.swap(true, Ordering::Relaxed) {
            let _in_order = self.directory.lock();
            self.journal.push(Declared::Fault(message.into()));
        }
        if specs.is_empty() {
            specs.extend((0..self.program.specs.len() as u32).map(SpecId));
        }
        for spec in specs {
            self.stop(spec, format!("seqwatch failed while checking this spec: {message}"));
        }
    }

    /// The program's [`report`](crate::Program::report), with what linking has found so far.
    pub fn report(&self) -> Report {
        let mut report = self.program.report();
        self.add_problems(&mut report);
        report
    }

    /// Adds what linking has found to a report that has each spec at the index of its id.
    pub(crate) fn add_problems(&self, report: &mut Report) {
        report.diagnostics.extend(self.diagnostics_from(0));
        for (&(spec, span), &was_checked) in self.problems.stale.lock().iter() {
            report.specs[spec.0 as usize].mark_stale(&self.program.files.locate(span), was_checked);
        }
    }

    /// What linking has found, in order, leaving out the first `seen`.
    pub fn diagnostics_from(&self, seen: usize) -> Vec<report::Diagnostic> {
        self.problems.found.lock().in_order.iter().skip(seen).cloned().collect()
    }

    /// Disables a spec that turns out to be wrong, as one that names a missing member is.
    pub(crate) fn refuse(&self, spec: SpecId, diagnostic: Diagnostic) {
        if diagnostic.code == Some(Code::Stale) {
            self.list_stale(spec, diagnostic.span, true);
        }
        self.disable(spec, diagnostic.resolve(&self.program.files));
    }

    /// Reports an arrow that was read as stale. The rest of its diagram is still checked, unless it was the first.
    pub(crate) fn report_stale(&self, spec: SpecId, missing: &Diagnostic) {
        let mut diagnostic = missing.resolve(&self.program.files);
        self.list_stale(spec, missing.span, false);
        diagnostic.spec = Some(self.program.spec(spec).name.clone());
        self.problems.add(diagnostic);
    }

    pub(super) fn list_stale(&self, spec: SpecId, at: Span, was_checked: bool) {
        self.problems.stale.lock().insert((spec, at), was_checked);
    }

    pub(crate) fn is_stale(&self, spec: SpecId) -> bool {
        self.problems.stale.lock().range((spec, Span::default())..).next().is_some_and(|(&(stale, _), _)| stale == spec)
    }

    /// Disables a spec through no fault of its own.
    pub(crate) fn stop(&self, spec: SpecId, message: String) {
        let mut diagnostic = report::Diagnostic::new(Severity::Error, Cause::Check, message);
        diagnostic.location = self.program.files.locate(self.program.spec(spec).span);
        self.disable(spec, diagnostic);
    }

    fn disable(&self, spec: SpecId, mut diagnostic: report::Diagnostic) {
        self.problems.disabled[spec.0 as usize].store(true, Ordering::Relaxed);
        diagnostic.spec = Some(self.program.spec(spec).name.clone());
        self.problems.add(diagnostic);
    }

    /// Adds a warning or a note, once.
    pub(crate) fn advise(&self, diagnostic: Diagnostic) {
        self.problems.add(diagnostic.resolve(&self.program.files));
    }

    #[inline]
    pub(crate) fn is_disabled(&self, spec: SpecId) -> bool {
        self.problems.disabled[spec.0 as usize].load(Ordering::Relaxed)
    }
}
