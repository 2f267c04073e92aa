//! Keeps redacted values out of findings.
//!
//! A finding may show a secret whole, in part or as what was computed from it, so searching its text is not enough.
//! Once a spec has been handed a redacted value, its findings show no values at all. They still say which clause or
//! arrow failed, in which call and where.

use std::collections::BTreeSet;
use std::sync::Arc;

use base::names::SpecId;
use compile::Compiled;
use report::{Cause, Diagnostic, Note, Notice, Report, Violation};

const REDACTED: &str = "(redacted)";

/// The notes that are made of the spec's text and the names of methods. Any other may hold values.
const WITHOUT_VALUES: [&str; 6] = ["when", "in", "due", "allowed", "broken by", "inside"];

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
            Notice::Violation(found) | Notice::Repeat(found) => self.violation(Arc::make_mut(found)),
            Notice::Diagnostic(found) => self.diagnostic(Arc::make_mut(found)),
            // It does not say which spec prints.
            Notice::Print(text) if !self.names.is_empty() => *text = REDACTED.into(),
            _ => {}
        }
    }

    pub fn report(&self, report: &mut Report) {
        report.violations.iter_mut().for_each(|found| self.violation(found));
        report.diagnostics.iter_mut().for_each(|found| self.diagnostic(found));
        let specs = report.specs.iter_mut().filter(|spec| self.names.contains(&spec.name));
        for closest in specs.filter_map(|spec| spec.closest.as_mut()) {
            closest.instead = without_literals(&closest.instead);
            closest.so_far = Vec::from([REDACTED.into()]);
        }
    }

    pub fn violation(&self, found: &mut Violation) {
        self.words(&found.spec, &mut found.message, &mut found.label, &mut found.notes);
    }

    fn diagnostic(&self, found: &mut Diagnostic) {
        if let Some(spec) = found.spec.as_ref().filter(|_| found.cause != Cause::Spec) {
            self.words(spec, &mut found.message, &mut found.label, &mut found.notes);
        }
    }

    fn words(&self, spec: &str, message: &mut String, label: &mut Option<String>, notes: &mut Vec<Note>) {
        if self.names.contains(spec) {
            *message = without_literals(message);
            label.iter_mut().for_each(|label| *label = "the values are redacted".into());
            notes.retain(|note| WITHOUT_VALUES.contains(&&*note.title));
        }
        let lines = notes.iter_mut().flat_map(|note| &mut note.lines);
        for text in lines.chain(label).chain([message]) {
            if let Some(at) = text.find(THREW) {
                *text = String::from(&text[..at]) + &without_message(&text[at..]);
            }
        }
    }
}

/// How a host begins the failure of a query that throws.
const THREW: &str = "it threw ";

/// `it threw Refused: bad key k3y` without what follows the class. It may quote a member that no spec has read.
pub(super) fn without_message(failure: &str) -> String {
    failure.split_once(": ").map_or_else(|| failure.into(), |(class, _)| format!("{class}: {REDACTED}"))
}

/// A message without its strings and numbers. Digits in a name, after `#` or between backticks are no values.
fn without_literals(message: &str) -> String {
    let (mut kept, mut rest, mut is_in_code) = (String::new(), message, false);
    while let Some(next) = rest.chars().next() {
        let is_free = !is_in_code && !kept.ends_with(|last: char| last.is_alphanumeric() || "_$#".contains(last));
        let length = match next {
            // A string may hold anything, so it is taken to reach the last quote.
            '\'' | '"' if is_free => rest.rfind(next).filter(|&at| at > 0).map_or(rest.len(), |at| at + 1),
            '0'..='9' if is_free => rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '.').unwrap_or(rest.len()),
            _ => {
                is_in_code ^= next == '`';
                kept.push(next);
                rest = &rest[next.len_utf8()..];
                continue;
            }
        };
        kept.push_str(REDACTED);
        rest = &rest[length..];
    }
    kept
}
