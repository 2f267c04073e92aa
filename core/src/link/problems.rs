//! Faults that linking finds, and the specs that they put out of action.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::{Declared, Linkage};
use crate::diagnostic::Diagnostic;
use crate::program::SpecId;
use crate::report::{self, Cause, Report, Severity};
use crate::types::TypeId;

pub(super) struct Problems {
    /// By spec: it checks nothing more, and its verdict is `error`.
    disabled: Box<[AtomicBool]>,
    found: Mutex<Vec<report::Diagnostic>>,
    has_faulted: AtomicBool,
}

impl Problems {
    pub fn new(specs: usize) -> Self {
        let disabled = (0..specs).map(|_| AtomicBool::new(false)).collect();
        Self { disabled, found: Mutex::default(), has_faulted: AtomicBool::new(false) }
    }

    fn add(&self, diagnostic: report::Diagnostic) {
        let mut found = self.found.lock();
        if !found.contains(&diagnostic) {
            found.push(diagnostic);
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
        report.diagnostics.extend(self.diagnostics_from(0));
        report
    }

    /// What linking has found, in order, leaving out the first `seen`.
    pub fn diagnostics_from(&self, seen: usize) -> Vec<report::Diagnostic> {
        self.problems.found.lock().iter().skip(seen).cloned().collect()
    }

    /// Disables a spec that turns out to be wrong, as one that names a missing member is.
    pub(crate) fn refuse(&self, spec: SpecId, diagnostic: Diagnostic) {
        self.disable(spec, diagnostic.resolve(&self.program.files));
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
