//! Keeps redacted values out of findings.
//!
//! Once a spec has been handed a redacted value, its findings show no values at all.

use std::collections::BTreeSet;
use std::sync::Arc;

use base::names::SpecId;
use compile::Compiled;
use report::{Cause, Closest, Diagnostic, Notice, REDACTED, Report, Violation};

/// The specs that have been handed a redacted value.
#[derive(Default)]
pub(super) struct Censor {
    ids: BTreeSet<SpecId>,
    names: BTreeSet<String>,
}

impl Censor {
    /// A diagram that has a `ref` to one of them shows its values too.
    pub fn add(&mut self, specs: impl IntoIterator<Item = SpecId>, program: &Compiled) {
        let diagrams = &program.sequences.diagrams;
        for spec in specs.into_iter().filter(|&spec| self.ids.insert(spec)) {
            let users = diagrams.iter().filter(|it| it.uses.iter().any(|&used| diagrams[used].spec == spec));
            self.names.extend(users.map(|it| it.spec).chain([spec]).map(|id| program.spec(id).name.clone()));
        }
    }

    pub fn notice(&self, notice: &mut Notice) {
        match notice {
            Notice::Violation(found) | Notice::Repeat(found) | Notice::Overdue(found) => {
                self.violation(Arc::make_mut(found))
            }
            Notice::Diagnostic(found) => self.diagnostic(Arc::make_mut(found)),
            Notice::Scope { report, .. } => self.report(Arc::make_mut(report)),
            // It does not say which spec prints.
            Notice::Print(text) if !self.names.is_empty() => *text = REDACTED.into(),
            _ => {}
        }
    }

    pub fn report(&self, report: &mut Report) {
        report.violations.iter_mut().for_each(|found| self.violation(found));
        report.diagnostics.iter_mut().for_each(|found| self.diagnostic(found));
        let specs = report.specs.iter_mut().filter(|spec| self.names.contains(&spec.name));
        specs.filter_map(|spec| spec.closest.as_mut()).for_each(Closest::redact);
    }

    pub fn violation(&self, found: &mut Violation) {
        if self.names.contains(&found.spec) {
            found.redact();
        }
    }

    fn diagnostic(&self, found: &mut Diagnostic) {
        if found.cause != Cause::Spec && found.spec.as_ref().is_some_and(|spec| self.names.contains(spec)) {
            found.redact();
        }
    }
}
