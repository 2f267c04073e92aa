//! Counts checks, and folds repeats of a finding into one.

mod interim;

use std::collections::BTreeMap;
use std::sync::Arc;

use base::event::{PlaceId, ThreadId};
use base::names::SpecId;
use base::source::Span;
use base::types::MethodId;
use compile::Compiled;
use hashbrown::{HashMap, HashSet};
use ocl::{Explanation, Fault, FaultKind};
use report::{Blame, Cause, Closest, Code, Data, Diagnostic, Note, Notice, Severity, Violation};

use self::interim::Interim;
use super::reached::Reached;
use super::sparse::Sparse;
use crate::link::Linkage;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FindingKind {
    Violation,
    /// A check that could not be made, as when a clause is `invalid`.
    Error,
    Inconclusive,
    /// Advice that is not a check.
    Warning,
}

/// Findings with equal keys are repeats of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FindingKey {
    pub kind: FindingKind,
    pub spec: SpecId,
    /// The arrow, clause or check that the finding points at.
    pub span: Span,
    pub code: Code,
    /// For an inconclusive check, the violation that it would have been.
    pub excused: Option<Code>,
    pub method: Option<MethodId>,
    pub place: Option<PlaceId>,
    /// Stands in for the place of a call that was not seen where it was made: a digest of the caller's frame.
    pub caller: Option<u32>,
    pub blames_caller: bool,
}

impl FindingKey {
    pub fn new(kind: FindingKind, spec: SpecId, span: Span, code: Code) -> Self {
        Self { kind, spec, span, code, excused: None, method: None, place: None, caller: None, blames_caller: false }
    }

    /// Makes a violation inconclusive, for the reason that the code gives.
    #[must_use]
    pub fn excused_by(self, code: Code) -> Self {
        Self { kind: FindingKind::Inconclusive, code, excused: Some(self.code), ..self }
    }

    /// Keeps findings in different methods, or from different call sites, apart.
    #[must_use]
    pub fn at(self, method: MethodId, place: Option<PlaceId>) -> Self {
        Self { method: Some(method), place, ..self }
    }
}

/// The facts of a finding, and its words.
#[derive(Clone, Debug, Default)]
pub(crate) struct Details {
    /// One lowercase line, without the spec's name.
    pub message: String,
    /// The message without the program's values, if it has any.
    pub redacted_message: Option<String>,
    pub data: Data,
    /// Goes under the span: `expected 'ada', got 'hunter2'`.
    pub label: Option<String>,
    pub notes: Vec<Note>,
    pub blame: Option<Blame>,
    /// The current thread's name, if left out.
    pub thread: Option<String>,
    /// The current test, if `thread` is left out.
    pub test: Option<Arc<str>>,
    /// The current stack, if left out.
    pub stack: Option<Vec<String>>,
}

impl Details {
    /// Of a check that a fault has stopped. `word` makes the message from the fault's.
    pub fn of_fault(fault: &Fault, word: impl Fn(&str) -> String) -> Self {
        Self {
            message: word(fault.message()),
            redacted_message: Some(word(fault.redacted_message())),
            ..Self::default()
        }
    }
}

impl FindingKind {
    /// What a check counts as that a fault has stopped.
    pub fn of_fault(fault: &Fault) -> (Self, Code) {
        match fault.kind() {
            FaultKind::NotRecorded => (Self::Inconclusive, Code::NotRecorded),
            FaultKind::Invalid | FaultKind::Limit => (Self::Error, Code::Invalid),
        }
    }
}

/// The facts of a condition that was false.
pub(crate) fn falsehood(condition: Span, explanation: &Explanation, linkage: &Linkage) -> Data {
    let mut data = Data::comparing([linkage.compiled().files.words(condition)], &explanation.label);
    data.values = explanation.values.iter().cloned().map(Into::into).collect();
    data
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub passed: u64,
    /// Those of the passed checks that a filter made.
    pub filtered: u64,
    /// Checks of bundled clauses that were not made.
    pub left_out: u64,
    pub violated: u64,
    /// The violations that a test committed on purpose, which `violated` leaves out.
    pub expected: u64,
    pub errors: u64,
    pub inconclusive: u64,
    /// Distinct findings kept in full, by kind.
    kept: [usize; 4],
}

impl Tally {
    fn count(&mut self, kind: FindingKind) {
        match kind {
            FindingKind::Violation => self.violated += 1,
            FindingKind::Error => self.errors += 1,
            FindingKind::Inconclusive => self.inconclusive += 1,
            FindingKind::Warning => {}
        }
    }
}

/// One thread's counts, and its findings on their way to [`Findings`].
#[derive(Clone)]
pub(super) struct Ledger {
    pub thread: ThreadId,
    pub tallies: Sparse<Tally>,
    pub reached: Reached,
    pub pending: Vec<(FindingKey, Option<Details>)>,
    /// The violations that a test may expect, each with the depth of its open call.
    pub held: Vec<(usize, FindingKey, Option<Details>)>,
    pub notices: Vec<Notice>,
    pub working_on: Option<SpecId>,
    /// By example, the scenario that got furthest.
    pub closest: BTreeMap<SpecId, Closest>,
    described: HashSet<FindingKey>,
    interim: Option<Arc<Interim>>,
}

impl Ledger {
    pub fn new(thread: ThreadId) -> Self {
        let (tallies, reached, pending, held, notices, working_on, closest, described) = Default::default();
        Self { thread, tallies, reached, pending, held, notices, working_on, closest, described, interim: None }
    }

    /// Whether describing the finding again would be wasted. It depends on this thread's events alone, so a replay
    /// asks the host the same questions.
    pub fn is_known(&mut self, key: &FindingKey, program: &Compiled) -> bool {
        let kept = &mut self.tallies[key.spec.0 as usize].kept[key.kind as usize];
        let is_new = *kept < program.limits.findings && self.described.insert(*key);
        *kept += usize::from(is_new);
        !is_new
    }

    /// Has the finding described again next time, since this description may never be filed.
    pub fn forget(&mut self, key: &FindingKey) {
        self.withdraw(Some(key));
        self.tallies[key.spec.0 as usize].kept[key.kind as usize] -= usize::from(self.described.remove(key));
    }
}

#[derive(Clone)]
pub(super) enum Finding {
    Violation(Arc<Violation>),
    Diagnostic(Arc<Diagnostic>),
}

/// The findings of all threads, in the order found, each with its count.
#[derive(Clone)]
pub(super) struct Findings {
    pub tallies: Vec<Tally>,
    pub reached: Reached,
    pub found: Vec<(Finding, u64)>,
    pub closest: BTreeMap<SpecId, Closest>,
    index: HashMap<FindingKey, usize>,
    interim: Option<Arc<Interim>>,
}

impl Findings {
    pub fn new(program: &Compiled) -> Self {
        let (reached, found, closest, index) = Default::default();
        Self { tallies: vec![Tally::default(); program.specs.len()], reached, found, closest, index, interim: None }
    }

    /// Takes a thread's pending findings and, if it `ends`, its count of passed checks.
    pub fn file(&mut self, ledger: &mut Ledger, linkage: &Linkage, ends: bool) {
        ledger.withdraw(None);
        for (key, details) in ledger.pending.drain(..) {
            self.tallies[key.spec.0 as usize].count(key.kind);
            ledger.notices.extend(self.add(key, details, linkage));
        }
        if ends {
            self.add_tallies(ledger);
            *ledger = Ledger { notices: std::mem::take(&mut ledger.notices), ..Ledger::new(ledger.thread) };
        }
    }

    pub fn add_tallies(&mut self, ledger: &Ledger) {
        for (spec, part) in ledger.tallies.iter() {
            let total = &mut self.tallies[spec];
            total.passed += part.passed;
            total.filtered += part.filtered;
            total.left_out += part.left_out;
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
        for (_, tally) in (0..).map(SpecId).zip(&mut self.tallies).filter(|&(spec, _)| withdrawn(spec)) {
            *tally = Tally::default();
        }
        self
    }

    fn add(&mut self, key: FindingKey, details: Option<Details>, linkage: &Linkage) -> Option<Notice> {
        let program = linkage.compiled();
        let kept = &mut self.tallies[key.spec.0 as usize].kept[key.kind as usize];
        let (key, details) = match details {
            _ if self.index.contains_key(&key) => (key, Details::default()),
            Some(details) if *kept < program.limits.findings => (key, details),
            _ => overflow(key, program),
        };
        if let Some(&index) = self.index.get(&key) {
            let (finding, count) = &mut self.found[index];
            *count += 1;
            return if let Finding::Violation(first) = finding { Some(Notice::Repeat(first.clone())) } else { None };
        }
        *kept += 1;
        let finding = word(&key, details, linkage);
        self.index.insert(key, self.found.len());
        self.found.push((finding.clone(), 1));
        match finding {
            Finding::Violation(violation) => Some(Notice::Violation(violation)),
            Finding::Diagnostic(_) if key.kind == FindingKind::Inconclusive => None,
            Finding::Diagnostic(diagnostic) => Some(Notice::Diagnostic(diagnostic)),
        }
    }
}

/// The one finding that stands for all of a kind past the limit.
fn overflow(key: FindingKey, program: &Compiled) -> (FindingKey, Details) {
    let message = format!("more findings than the limit `findings` ({}) keeps in full", program.limits.findings);
    let key = FindingKey::new(key.kind, key.spec, program.spec(key.spec).span, Code::Overflow);
    (key, Details { message, ..Details::default() })
}

fn word(key: &FindingKey, details: Details, linkage: &Linkage) -> Finding {
    let program = linkage.compiled();
    let spec = program.spec(key.spec).name.clone();
    let location = program.files.locate(key.span);
    let Details { message, redacted_message, data, label, notes, blame, thread, test, stack } = details;
    let stack = stack.unwrap_or_default();
    let method =
        key.method.map(|id| format!("{}.{}", linkage.types.type_label(id.owner), linkage.types.method(id).name));
    let place = key.place.and_then(|place| linkage.place(place)).map(String::from);
    let place = place.or_else(|| key.caller.and(stack.get(1).cloned()));
    let (severity, cause) = match key.kind {
        FindingKind::Violation => {
            let thread = thread.unwrap_or_default();
            let mut violation = Violation::new(key.code, spec, location, message);
            (violation.redacted_message, violation.data) = (redacted_message, data);
            (violation.label, violation.notes, violation.blame) = (label, notes, blame);
            (violation.method, violation.place, violation.thread, violation.stack) = (method, place, thread, stack);
            violation.test = test.as_deref().map(String::from);
            return Finding::Violation(Arc::new(violation));
        }
        FindingKind::Error => (Severity::Error, Cause::Check),
        FindingKind::Inconclusive => (Severity::Note, Cause::Inconclusive),
        FindingKind::Warning => (Severity::Warning, Cause::Check),
    };
    let mut diagnostic = Diagnostic::new(severity, cause, message).with_code(key.code);
    (diagnostic.redacted_message, diagnostic.data) = (redacted_message, data);
    (diagnostic.excused, diagnostic.method, diagnostic.place) = (key.excused, method, place);
    (diagnostic.spec, diagnostic.location, diagnostic.label) = (Some(spec), location, label);
    (diagnostic.notes, diagnostic.thread, diagnostic.stack) = (notes, thread, stack);
    Finding::Diagnostic(Arc::new(diagnostic))
}
