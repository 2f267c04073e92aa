//! Evaluates a clause, and decides what its failure counts as.

use std::sync::atomic::Ordering;

use base::event::Object;
use base::host::{Caution, Host};
use compile::contract::{Clause, Test, When};
use ocl::{Answers, Env, Fault, FaultKind, Subject, Value};
use report::Code;

use super::called;
use super::recall::Recall;
use super::visits::{Visits, Window, as_neighbour};
use super::witness::Witness;
use crate::frame::{FindingKey, FindingKind, Frame, Step};
use crate::link::Linkage;
use crate::link::contract::Check;

/// A call at one of its ends, with the values that its clauses see.
#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub shared: &'a Visits,
    pub frame: &'a Frame,
    pub window: Option<Window>,
    /// When the call began or woke, by the clock of the visits.
    pub since: u64,
    /// A framework is filling the object, so its invariants need not hold yet.
    pub is_filling: bool,
    pub moment: Moment,
    pub values: &'a [Value],
    pub captured: &'a [Value],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Moment {
    Entry,
    Return,
    Throw(Option<Object>),
}

/// Why a clause that fails may be nobody's fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Doubt {
    /// Another thread was in a call on the object.
    Overlap,
    /// The same, for another object that the clause looks into.
    Neighbour,
    /// It is not known whether the caller kept its side.
    Precondition,
    /// A call beneath this one waited, so `@pre` could mean the time before or after.
    Waited,
}

pub(super) type Outcome = Result<bool, Fault>;

impl Check {
    /// The bundled clauses for outermost calls are those about collections, which compare one reading with another.
    pub fn caution(&self, clause: &Clause) -> Caution {
        match (clause.is_bundled, self.outermost_only) {
            (false, _) => Caution::NoWaiting,
            (true, false) => Caution::Unnoticed,
            (true, true) => Caution::Steady,
        }
    }
}

impl Judge<'_> {
    #[inline(always)]
    pub fn clause<'a>(&self, check: &Check, step: &Step<'a>) -> &'a Clause {
        &step.linkage.compiled().contracts.clauses[check.clause]
    }

    pub fn env<'a>(&'a self, check: &Check, step: &'a mut Step<'_>) -> (Env<'a>, &'a [Value]) {
        self.env_on(check, step.linkage, step.host)
    }

    fn env_on<'a>(&'a self, check: &Check, linkage: &'a Linkage, host: &'a mut dyn Host) -> (Env<'a>, &'a [Value]) {
        let caution = check.caution(&linkage.compiled().contracts.clauses[check.clause]);
        let env = Env::new(linkage, host).with_pre(&self.captured[check.captured.clone()]);
        (env.with_caution(caution), &self.values[check.slots.clone()])
    }

    /// Evaluates and counts a clause. Gives whether it was violated.
    #[inline]
    pub fn check(&self, check: &Check, doubt: Option<Doubt>, step: &mut Step<'_>) -> bool {
        let clause = self.clause(check, step);
        if !step.work_on(clause.spec) {
            return false;
        }
        match self.evaluate(check, step) {
            Ok(true) => {
                step.pass(clause.spec);
                false
            }
            outcome => self.fail(check, &outcome, doubt, &[], step),
        }
    }

    #[inline(always)]
    pub fn evaluate(&self, check: &Check, step: &mut Step<'_>) -> Outcome {
        let (clause, receiver) = (self.clause(check, step), self.frame.receiver);
        step.reach(clause.element);
        let Some(test) = &check.direct(step.linkage, called(self.frame)).test else {
            return self.interpret(check, step);
        };
        if test.asks_queries() {
            step.host.begin_expression();
            step.host.set_caution(check.caution(clause));
        }
        let (slots, captured) = (&self.values[check.slots.clone()], &self.captured[check.captured.clone()]);
        let mut answers = Answers::new();
        if test.holds(&Subject { receiver, slots, captured }, step.host, &mut answers) {
            return Ok(true);
        }
        self.evaluate_again(check, answers, step)
    }

    #[cold]
    fn evaluate_again(&self, check: &Check, answers: Answers, step: &mut Step<'_>) -> Outcome {
        if answers.is_empty() {
            return self.interpret(check, step);
        }
        self.evaluate_on(check, step.linkage, &mut Recall { host: step.host, receiver: self.frame.receiver, answers })
    }

    #[inline(never)]
    fn interpret(&self, check: &Check, step: &mut Step<'_>) -> Outcome {
        if !check.is_new.load(Ordering::Relaxed) {
            return self.evaluate_on(check, step.linkage, step.host);
        }
        check.is_new.store(false, Ordering::Relaxed);
        let mut witness = Witness { host: step.host, objects: &mut Vec::new() };
        let outcome = self.evaluate_on(check, step.linkage, &mut witness);
        witness.keep_neighbours(self.frame.receiver);
        outcome
    }

    #[inline]
    fn evaluate_on(&self, check: &Check, linkage: &Linkage, host: &mut dyn Host) -> Outcome {
        let clause = &linkage.compiled().contracts.clauses[check.clause];
        let (mut env, slots) = self.env_on(check, linkage, host);
        match &clause.test {
            Test::Holds(condition) => env.test(condition, slots),
            Test::Equals { actual, expected } => {
                let (actual, expected) = (env.evaluate(actual, slots)?, env.evaluate(expected, slots)?);
                env.equal(&actual, &expected, clause.span)
            }
        }
    }

    /// Whether another thread's call could be why the clause failed.
    pub fn is_disturbed(&self, clause: &Clause, step: &mut Step<'_>) -> bool {
        let window = self.window.filter(|_| clause.reads_state);
        window.is_some_and(|window| {
            let saw = self.shared.overlapped(window)
                || self.shared.has_had_other(as_neighbour(window.object), step.lane(), self.since);
            step.host.overlapped(window.object, saw)
        })
    }

    /// The same for the other objects that it looks into, such as parameters and what fields hold. Noting those in every
    /// check would slow the ones that pass, so the clause is evaluated again.
    fn has_busy_neighbour(&self, check: &Check, step: &mut Step<'_>) -> bool {
        let (clause, thread) = (self.clause(check, step), step.lane());
        let mut objects = Vec::new();
        let mut witness = Witness { host: step.host, objects: &mut objects };
        let (mut env, slots) = self.env_on(check, step.linkage, &mut witness);
        if let Test::Equals { actual, .. } = &clause.test {
            _ = env.evaluate(actual, slots);
        }
        if clause.expr().asks_host() {
            _ = env.evaluate(clause.expr(), slots);
        }
        // An object may be read only as the call begins, as in `from.balance@pre`.
        if clause.expr().has_pre() {
            objects.extend(self.values[check.slots.clone()].iter().filter_map(Value::as_object));
        }
        objects.retain(|object| self.window.is_none_or(|window| window.object != object.id));
        objects.sort_unstable();
        objects.dedup_by_key(|object| object.id);
        objects.into_iter().any(|object| {
            if !clause.is_bundled {
                step.host.follow(object);
            }
            let had_other = |visited| self.shared.has_had_other(visited, thread, self.since);
            step.host.overlapped(object.id, had_other(object.id) || had_other(as_neighbour(object.id)))
        })
    }

    /// Files a clause that was not true. `others` are the alternatives to it, which failed too. Gives whether it
    /// was violated.
    #[cold]
    pub fn fail(
        &self,
        check: &Check,
        outcome: &Outcome,
        doubt: Option<Doubt>,
        others: &[&Check],
        step: &mut Step<'_>,
    ) -> bool {
        let clause = self.clause(check, step);
        if clause.is_bundled && outcome.as_ref().is_err_and(Fault::is_withheld) {
            step.leave_out(clause.spec, 1);
            return false;
        }
        if clause.skips_invalid && outcome.as_ref().is_err_and(|fault| fault.kind() == FaultKind::Invalid) {
            return false;
        }
        if clause.when == When::Always
            && (self.is_filling || self.frame.receiver.is_some_and(|object| step.is_deserializing(object.ty)))
        {
            return true;
        }
        let doubt = doubt.filter(|&doubt| doubt != Doubt::Waited || clause.expr().has_pre());
        let doubt = if self.is_disturbed(clause, step) { Some(Doubt::Overlap) } else { doubt };
        let doubt = doubt.or_else(|| self.has_busy_neighbour(check, step).then_some(Doubt::Neighbour));
        let (kind, code) = match (outcome, doubt) {
            (Err(fault), _) if fault.kind() == FaultKind::NotRecorded => (FindingKind::Inconclusive, Code::NotRecorded),
            (_, Some(Doubt::Overlap | Doubt::Neighbour)) => (FindingKind::Inconclusive, Code::Overlap),
            (_, Some(Doubt::Precondition)) => (FindingKind::Inconclusive, Code::UnknownPrecondition),
            (_, Some(Doubt::Waited)) => (FindingKind::Inconclusive, Code::Waited),
            (Err(_), None) => (FindingKind::Error, Code::Invalid),
            (Ok(_), None) => match clause.when {
                When::Entry => (FindingKind::Violation, Code::Precondition),
                When::Return | When::Throw(_) => (FindingKind::Violation, Code::Postcondition),
                _ => (FindingKind::Violation, Code::Invariant),
            },
        };
        let key = FindingKey::new(kind, clause.spec, clause.span, code);
        // An object that stays broken is one finding, whichever methods meet it. So is a clause that cannot be checked.
        let key = match (kind, clause.when, self.moment) {
            (FindingKind::Violation, When::Entry, _) => step.by_caller(key, self.frame),
            (FindingKind::Violation, _, Moment::Return | Moment::Throw(_)) => key.at(self.frame.method, None),
            _ => key,
        };
        step.find(key, |step| match kind {
            FindingKind::Inconclusive => self.word_doubt(clause, outcome, doubt),
            _ => self.word_failure(check, outcome, others, step),
        });
        kind == FindingKind::Violation
    }
}
