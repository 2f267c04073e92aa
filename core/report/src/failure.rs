//! Decides whether a report fails its run, and why.

use std::collections::BTreeSet;

use crate::{Cause, Code, Owned, Report, Severity, SpecReport, Verdict};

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
    pub fn failures(&self, strict: bool) -> Vec<(u8, String)> {
        let errors = || self.diagnostics.iter().filter(|found| found.severity == Severity::Error && !found.known);
        let has_error =
            |cause| errors().any(|found| found.cause == cause && !matches!(found.code, Code::Stale | Code::LostCheck));
        // A stale arrow that the baseline accepts gives the verdict `error`, which says nothing of what the run did.
        let faulty = BTreeSet::from_iter(errors().filter_map(|found| found.spec.as_ref()));
        let is_accepted = |spec: &SpecReport| spec.verdict == Some(Verdict::Error) && !faulty.contains(&spec.name);
        let is_idle = |spec: &SpecReport| {
            spec.verdict == Some(Verdict::Unexercised) || (spec.checks == Some(0) && is_accepted(spec))
        };
        let is_open = |spec: &SpecReport| spec.verdict == Some(Verdict::Inconclusive);
        let is_undecided = self.specs.iter().any(is_open) && self.specs.iter().all(|it| is_open(it) || is_idle(it));
        let causes = [
            (has_error(Cause::Spec), 2, "a spec is faulty"),
            (errors().any(|found| found.code == Code::Stale), 2, "a spec is stale"),
            (self.violations.iter().any(|violation| !violation.known), 1, "a spec was violated"),
            (errors().any(|found| found.code == Code::LostCheck), 3, "a check that the baseline records was lost"),
            (has_error(Cause::Check), 3, "an error kept something from being checked"),
            (self.specs.iter().all(is_idle), 3, "no spec was exercised"),
            (is_undecided, 3, "every check was inconclusive"),
        ];
        let mut failures: Vec<_> =
            causes.into_iter().filter(|cause| cause.0).map(|(_, status, reason)| (status, reason.into())).collect();
        if strict {
            let findings = self.findings_by_spec();
            let doubts = [
                self.doubt("unexercised spec", |_, spec| is_idle(spec)),
                self.doubt("inconclusive check", |at, spec| spec.inconclusive > Some(error_paths(spec, &findings[at]))),
                self.doubt("unknown type", |_, spec| !spec.unknown_types.is_empty()),
            ];
            failures.extend(doubts.into_iter().flatten().map(|reason| (3, reason)));
        }
        failures
    }

    fn doubt(&self, what: &str, has_it: impl Fn(usize, &SpecReport) -> bool) -> Option<String> {
        let doubted = self.specs.iter().enumerate().filter(|&(at, spec)| has_it(at, spec));
        let names: Vec<&str> = doubted.map(|(_, spec)| &*spec.name).collect();
        let (named, others) = names.split_at(names.len().min(NAMED));
        let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        (!named.is_empty()).then(|| format!("--strict allows no {what} ({}{others})", named.join(", ")))
    }
}

/// How many of the spec's inconclusive checks a strict run allows.
fn error_paths(spec: &SpecReport, own: &Owned<'_>) -> u64 {
    own.diagnostics.iter().filter(|found| found.is_error_path_of(spec)).map(|found| found.count).sum()
}
