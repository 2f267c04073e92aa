//! Joins the reports of several runs of the same specs.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use crate::{Cause, Diagnostic, Element, Location, Owners, Report, SpecReport, Verdict, Violation};

impl Report {
    /// Adds another run's report. Counts add up, and a finding that both runs have is listed once.
    pub fn merge(&mut self, mut other: Report) {
        self.drop_worse_readings(&other);
        other.drop_worse_readings(self);
        join(&mut self.specs, other.specs, |it| (it.file.clone(), it.line, it.name.clone()), SpecReport::merge);
        self.add_violations(other.violations);
        join(&mut self.diagnostics, other.diagnostics, Diagnostic::occurrence, |own, other| {
            if own.leaves_out() {
                // A later run may have had the classes, and then knows better why there was nothing to check.
                *own = other;
            } else if own.cause != Cause::Spec {
                // A fault in a spec is one fault, however many runs met it.
                own.count += other.count;
            }
        });
    }

    /// Lists those that are new, and counts the others. Two overloads of a method that fail at one place are one finding.
    pub fn add_violations(&mut self, violations: Vec<Violation>) {
        join(&mut self.violations, violations, Violation::occurrence, |own, other| own.count += other.count);
    }

    /// The JVMs of a build have different classes, and Maven's own has none. What the one with the most of a
    /// diagram's classes made of it stands.
    fn drop_worse_readings(&mut self, other: &Report) {
        let Self { specs, diagnostics, .. } = self;
        let starts: BTreeSet<_> = other.specs.iter().map(|it| (&it.file, it.line)).collect();
        let classes: BTreeMap<_, _> =
            other.specs.iter().map(|it| ((&it.name, &it.file, it.line), it.classes)).collect();
        let is_beaten =
            |own: &SpecReport| classes.get(&(&own.name, &own.file, own.line)).is_some_and(|&it| it > own.classes);
        let owners = Owners::new(specs);
        diagnostics.retain(|found| {
            if found.leaves_out() {
                !starts.contains(&(&found.location.file, found.location.line))
            } else {
                !owners.diagram(found).is_some_and(is_beaten)
            }
        });
    }
}

/// Adds each of `others` to the item that has its key, or else to the list.
fn join<T, Key: Ord>(own: &mut Vec<T>, others: Vec<T>, key: impl Fn(&T) -> Key, add: impl Fn(&mut T, T)) {
    let mut positions = BTreeMap::from_iter(own.iter().enumerate().rev().map(|(at, item)| (key(item), at)));
    for other in others {
        let at = *positions.entry(key(&other)).or_insert(own.len());
        match own.get_mut(at) {
            Some(known) => add(known, other),
            None => own.push(other),
        }
    }
}

impl SpecReport {
    /// Takes back the verdict that stale arrows gave, for a reading that a better one replaces.
    fn forget_stale(&mut self) {
        if self.verdict == Some(Verdict::Error) && !self.stale_at.is_empty() {
            let is_idle = self.checks == Some(0);
            let verdict = if self.checks > self.inconclusive { Verdict::Held } else { Verdict::Inconclusive };
            self.verdict = Some(if is_idle { Verdict::Unexercised } else { verdict });
        }
    }

    /// Takes over the other's reading of the diagram if that is the better one, and adds up the coverage.
    fn merge_readings(&mut self, other: &mut SpecReport) {
        match other.classes.cmp(&self.classes) {
            Ordering::Less => other.forget_stale(),
            Ordering::Greater => self.forget_stale(),
            Ordering::Equal => {}
        }
        if other.classes > self.classes {
            (self.classes, self.mode, self.checked) = (other.classes, other.mode, other.checked);
            self.stale_at = std::mem::take(&mut other.stale_at);
            std::mem::swap(&mut self.coverage, &mut other.coverage);
        } else if other.classes == self.classes {
            let known: BTreeSet<_> = self.stale_at.iter().map(|at| (at.file.clone(), at.line, at.column)).collect();
            let is_new = |at: &Location| !known.contains(&(at.file.clone(), at.line, at.column));
            self.stale_at.extend(other.stale_at.drain(..).filter(is_new));
            self.checked = self.checked.min(other.checked);
        }
        if self.coverage.is_empty() {
            std::mem::swap(&mut self.coverage, &mut other.coverage);
        }
        // Both lists are in the order drawn, and either may have elements that the other lacks.
        let mut next = 0;
        for theirs in &other.coverage {
            let is_it = |own: &Element| (own.kind, own.line, &own.label) == (theirs.kind, theirs.line, &theirs.label);
            if let Some(skipped) = self.coverage[next..].iter().position(is_it) {
                self.coverage[next + skipped].count += theirs.count;
                next += skipped + 1;
            }
        }
    }

    fn merge(&mut self, mut other: SpecReport) {
        self.merge_readings(&mut other);
        let sum = |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).reduce(|a, b| a + b);
        self.checks = sum(self.checks, other.checks);
        self.inconclusive = sum(self.inconclusive, other.inconclusive);
        self.expected = sum(self.expected, other.expected);
        self.left_out = sum(self.left_out, other.left_out);
        self.mocked = sum(self.mocked, other.mocked);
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
        let is_unexercised = self.verdict == Some(Verdict::Unexercised);
        let is_closer = other.closest.as_ref().map(|it| it.reached) > self.closest.as_ref().map(|it| it.reached);
        if is_closer {
            (self.closest, self.reason) = (other.closest, other.reason);
        } else if self.closest.is_none() {
            // The run that met the most types has the shortest reason, and the truest.
            self.reason = self.reason.take().into_iter().chain(other.reason).min_by_key(|reason| reason.len());
        }
        self.closest.take_if(|_| !is_unexercised);
        self.reason.take_if(|_| !is_unexercised);
    }
}
