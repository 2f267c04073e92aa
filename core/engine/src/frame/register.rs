//! What all threads have counted and found, for the whole run and for each scope that is open.

use std::collections::BTreeMap;

use base::event::{ScopeId, Time};
use base::names::SpecId;
use hashbrown::{HashMap, HashSet};
use report::{Closest, Code, Notice};

use super::findings::word;
use super::scopes::Scopes;
use super::sparse::Sparse;
use super::{Details, Finding, FindingKey, FindingKind, Ledger, Reached, Tally};
use crate::link::Linkage;

#[derive(Clone, Default)]
pub(crate) struct Register {
    pub run: Findings,
    pub scopes: Scopes,
}

/// Counts, and findings in the order found, each with how often it was.
#[derive(Clone, Default)]
pub(crate) struct Findings {
    pub tallies: Sparse<Tally>,
    pub reached: Reached,
    pub found: Vec<(Finding, u64)>,
    pub closest: BTreeMap<SpecId, Closest>,
    index: HashMap<FindingKey, usize>,
}

impl Register {
    /// Takes a thread's pending findings, and leaves it the notices that come of them.
    pub fn file(&mut self, ledger: &mut Ledger, linkage: &Linkage) {
        ledger.withdraw(None);
        for key in ledger.overdue.drain(..) {
            if let Some(Finding::Violation(found)) = self.run.get(&key) {
                ledger.notices.push(Notice::Overdue(found));
            }
        }
        let mut scope = self.scopes.of(&ledger.context, self.scopes.opened);
        for (key, details) in ledger.pending.drain(..) {
            let occasion = (scope.as_ref().map(|scope| &*scope.name), ledger.context.time);
            let worded = details.map(|details| word(&key, details, occasion, linkage));
            let (first, is_new) = self.run.add(key, worded.clone(), ledger.context.time, linkage);
            if let Some(scope) = &mut scope {
                // A thread that did not open the scope may have described it long before.
                scope.findings.add(key, worded.or_else(|| self.run.get(&key)), ledger.context.time, linkage);
            }
            ledger.notices.extend(match first {
                Finding::Violation(found) => {
                    Some(if is_new { Notice::Violation(found) } else { Notice::Repeat(found) })
                }
                Finding::Diagnostic(found) => {
                    (is_new && key.kind != FindingKind::Inconclusive).then_some(Notice::Diagnostic(found))
                }
            });
        }
    }

    /// Takes the counts of a thread's passed checks. A passing check takes no lock, so they come only now and then.
    pub fn collect(&mut self, ledger: &mut Ledger) {
        self.run.add_counts(ledger);
        let scope = self.scopes.of(&ledger.context, ledger.counted_since);
        scope.into_iter().for_each(|scope| scope.findings.add_counts(ledger));
        ledger.clear_counts();
        ledger.counted_since = self.scopes.opened;
    }

    pub fn open_scopes(&self) -> Vec<ScopeId> {
        self.scopes.innermost_first()
    }
}

impl Findings {
    pub fn add_counts(&mut self, ledger: &Ledger) {
        for (spec, part) in ledger.tallies.iter() {
            let total = &mut self.tallies[spec];
            total.passed += part.passed;
            total.filtered += part.filtered;
            total.left_out += part.left_out;
            total.mocked += part.mocked;
            total.expected += part.expected;
        }
        self.reached.add(&ledger.reached);
        for (&spec, closest) in &ledger.closest {
            if self.closest.get(&spec).is_none_or(|known| closest.reached > known.reached) {
                self.closest.insert(spec, closest.clone());
            }
        }
    }

    /// For a report only, since the result takes no further findings.
    pub fn without(mut self, withdrawn: impl Fn(SpecId) -> bool) -> Self {
        let gone: HashSet<usize> =
            self.index.drain().filter(|(key, _)| withdrawn(key.spec)).map(|(_, at)| at).collect();
        let mut positions = 0..;
        self.found.retain(|_| positions.next().is_some_and(|at| !gone.contains(&at)));
        for spec in self.tallies.indices().into_iter().filter(|&spec| withdrawn(SpecId(spec as u32))) {
            self.tallies[spec] = Tally::default();
        }
        self
    }

    fn get(&self, key: &FindingKey) -> Option<Finding> {
        self.index.get(key).map(|&at| self.found[at].0.clone())
    }

    /// Gives the finding as it was the first time, and whether that is now.
    fn add(
        &mut self,
        key: FindingKey,
        worded: Option<Finding>,
        time: Option<Time>,
        linkage: &Linkage,
    ) -> (Finding, bool) {
        let (program, tally) = (linkage.compiled(), &mut self.tallies[key.spec.0 as usize]);
        tally.count(key.kind);
        let worded = worded.filter(|_| tally.kept[key.kind as usize] < program.limits.findings);
        // One finding stands for all of a kind past the limit.
        let overflow = FindingKey::new(key.kind, key.spec, program.spec(key.spec).span, Code::Overflow);
        let key = if worded.is_some() || self.index.contains_key(&key) { key } else { overflow };
        let at = *self.index.entry(key).or_insert(self.found.len());
        if at == self.found.len() {
            let message =
                || format!("more findings than the limit `findings` ({}) keeps in full", program.limits.findings);
            let details = || Details { message: message(), ..Details::default() };
            self.found.push((worded.unwrap_or_else(|| word(&key, details(), (None, time), linkage)), 0));
            tally.kept[key.kind as usize] += 1;
        }
        let (first, count) = &mut self.found[at];
        *count += 1;
        (first.clone(), *count == 1)
    }
}
