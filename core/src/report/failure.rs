//! Decides whether a report fails its run, and why.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Cause, Code, Diagnostic, Report, Severity, SpecReport, Verdict};

/// How many specs a reason names.
const NAMED: usize = 3;

impl Report {
    /// The status that a command ends with because of this report, or `None` if the report gives no cause.
    ///
    /// It is 2 for a faulty or stale spec, 1 for a violation that is not known, and 3 when a spec could not be
    /// checked or no check came to a verdict. With `strict`, any unexercised spec, inconclusive check or unknown type
    /// gives 3 too, but for an undrawn exception in a spec that has checks which passed.
    pub fn exit_status(&self, strict: bool) -> Option<u8> {
        self.failures(strict).first().map(|&(status, _)| status)
    }

    /// Each cause of an [exit status](Self::exit_status), as that status and a reason. The first decides.
    #[doc(hidden)]
    pub fn failures(&self, strict: bool) -> Vec<(u8, String)> {
        let errors = || self.diagnostics.iter().filter(|found| found.severity == Severity::Error && !found.known);
        let has_error = |cause| errors().any(|found| found.cause == cause && found.code != Some(Code::Stale));
        // A stale arrow that the baseline accepts gives the verdict `error`, which says nothing of what the run did.
        let is_accepted = |spec: &SpecReport| {
            spec.verdict == Some(Verdict::Error) && errors().all(|found| found.spec.as_ref() != Some(&spec.name))
        };
        let is_idle = |spec: &SpecReport| {
            spec.verdict == Some(Verdict::Unexercised) || (spec.checks == Some(0) && is_accepted(spec))
        };
        let is_open = |spec: &SpecReport| spec.verdict == Some(Verdict::Inconclusive);
        let is_undecided = self.specs.iter().any(is_open) && self.specs.iter().all(|it| is_open(it) || is_idle(it));
        let causes = [
            (has_error(Cause::Spec), 2, "a spec is faulty"),
            (errors().any(|found| found.code == Some(Code::Stale)), 2, "a spec is stale"),
            (self.violations.iter().any(|violation| !violation.known), 1, "a spec was violated"),
            (has_error(Cause::Check), 3, "an error kept something from being checked"),
            (self.specs.iter().all(is_idle), 3, "no spec was exercised"),
            (is_undecided, 3, "every check was inconclusive"),
        ];
        let mut failures: Vec<_> =
            causes.into_iter().filter(|cause| cause.0).map(|(_, status, reason)| (status, reason.into())).collect();
        if strict {
            let doubts = [
                self.doubt("unexercised spec", is_idle),
                self.doubt("inconclusive check", |spec| spec.inconclusive > Some(self.error_paths(spec))),
                self.doubt("unknown type", |spec| !spec.unknown_types.is_empty()),
            ];
            failures.extend(doubts.into_iter().flatten().map(|reason| (3, reason)));
        }
        failures
    }

    /// Whether the diagnostic is of inconclusive checks that fail a strict run.
    #[doc(hidden)]
    pub fn is_doubt(&self, found: &Diagnostic) -> bool {
        found.cause == Cause::Inconclusive && !self.specs.iter().any(|spec| self.is_error_path(found, spec))
    }

    /// How many of the spec's inconclusive checks a strict run allows.
    fn error_paths(&self, spec: &SpecReport) -> u64 {
        self.diagnostics.iter().filter(|found| self.is_error_path(found, spec)).map(|found| found.count).sum()
    }

    /// A diagram draws the good path, and a test of an error path is nothing against it once the good one is checked.
    fn is_error_path(&self, found: &Diagnostic, spec: &SpecReport) -> bool {
        found.code == Some(Code::UndrawnException)
            && spec.verdict != Some(Verdict::Inconclusive)
            && found.spec.as_ref().is_some_and(|name| self.is_about(spec, name, &found.location))
    }

    fn doubt(&self, what: &str, has_it: impl Fn(&SpecReport) -> bool) -> Option<String> {
        let names: Vec<&str> = self.specs.iter().filter(|spec| has_it(spec)).map(|spec| &*spec.name).collect();
        let (named, others) = names.split_at(names.len().min(NAMED));
        let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        (!named.is_empty()).then(|| format!("--strict allows no {what} ({}{others})", named.join(", ")))
    }
}
