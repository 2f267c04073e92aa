//! Joins the reports of several runs of the same specs.

use super::{Cause, Diagnostic, Report, SpecReport, Verdict, Violation};

impl Report {
    /// Adds another run's report. Counts add up, and a finding that both runs have is listed once.
    pub fn merge(&mut self, other: Report) {
        for spec in other.specs {
            let same = |own: &&mut SpecReport| (&own.name, &own.file, own.line) == (&spec.name, &spec.file, spec.line);
            match self.specs.iter_mut().find(same) {
                Some(own) => own.merge(spec),
                None => self.specs.push(spec),
            }
        }
        for violation in other.violations {
            match self.violations.iter_mut().find(|own| own.repeats(&violation)) {
                Some(own) => own.count += violation.count,
                None => self.violations.push(violation),
            }
        }
        for diagnostic in other.diagnostics {
            match self.diagnostics.iter_mut().find(|own| own.repeats(&diagnostic)) {
                // A fault in a spec is one fault, however many runs met it.
                Some(own) if own.cause == Cause::Spec => {}
                Some(own) => own.count += diagnostic.count,
                None => self.diagnostics.push(diagnostic),
            }
        }
    }
}

impl SpecReport {
    fn merge(&mut self, other: SpecReport) {
        let sum = |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).reduce(|a, b| a + b);
        self.checks = sum(self.checks, other.checks);
        self.inconclusive = sum(self.inconclusive, other.inconclusive);
        self.filtered = sum(self.filtered, other.filtered);
        match (self.verdict, other.verdict) {
            (None | Some(Verdict::Unexercised), _) => self.unknown_types = other.unknown_types,
            (_, None | Some(Verdict::Unexercised)) => {}
            _ => self.unknown_types.retain(|name| other.unknown_types.contains(name)),
        }
        self.verdict = self.verdict.into_iter().chain(other.verdict).min();
        self.excluded.extend(other.excluded);
        self.excluded.sort_unstable();
        self.excluded.dedup();
        if self.coverage.is_empty() {
            self.coverage = other.coverage;
        } else {
            self.coverage.iter_mut().zip(other.coverage).for_each(|(own, other)| own.count += other.count);
        }
        // The run that met the most types has the shortest reason, and the truest.
        let reason = self.reason.take().into_iter().chain(other.reason).min_by_key(|reason| reason.len());
        self.reason = reason.filter(|_| self.verdict == Some(Verdict::Unexercised));
    }
}

impl Violation {
    pub(crate) fn repeats(&self, other: &Violation) -> bool {
        (&self.spec, &self.location, &self.message) == (&other.spec, &other.location, &other.message)
            && (&self.method, &self.place) == (&other.method, &other.place)
    }
}

impl Diagnostic {
    fn repeats(&self, other: &Diagnostic) -> bool {
        (&self.spec, &self.location, &self.message) == (&other.spec, &other.location, &other.message)
    }
}
