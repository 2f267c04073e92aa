//! Checks OCL contracts around calls.
//!
//! The start of a call checks its preconditions, and keeps what its postconditions will need. Its end checks those. Say
//! that an account holds 100:
//!
//! ```text
//! context Account::withdraw(amount)
//!   pre:  amount <= balance
//!   post: balance = balance@pre - amount
//!
//! event                 checked                  open calls           values      `@pre` values
//! call withdraw(30)     30 <= 100 holds          withdraw             self, 30    100
//! return, balance 70    70 = 100 - 30 holds
//! call withdraw(90)     90 <= 70 is violated     withdraw, excused    self, 90    70
//! return                nothing
//! ```
//!
//! The second call owes nothing, since its caller broke the contract first. Invariants are checked at both ends of a
//! thread's outermost call on the object. A clause that fails while another thread [visits] the object is inconclusive.
//!
//! A thread keeps three stacks, of its open calls, their values and their `@pre` values, so a call allocates nothing
//! once the stacks have grown.

mod filling;
mod judge;
pub(crate) mod plain;
mod preconditions;
mod recall;
#[cfg(test)]
mod tests;
mod timer;
mod visits;
mod witness;
mod wording;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use base::event::{Call, Datum, Event, Object, ObjectId};
use base::host::{Answer, Host, Question};
use base::types::{MethodId, TypeId};
use compile::contract::When;
use ocl::{Env, Value};

use self::filling::Filling;
use self::judge::{Doubt, Judge, Moment};
use self::timer::Timer;
use self::visits::{Visits, Window, as_neighbour};
use self::witness::Witness;
use crate::frame::{CallNumber, Exit, Frame, Kind, Step};
use crate::link::contract::{Check, Checks, Source};
use crate::link::{Dispatch, Linkage};

/// How many other objects a call visits. A clause may look into every element of a large collection.
const MOST_NEIGHBOURS: usize = 64;

/// What threads share.
#[derive(Clone, Default)]
pub(crate) struct Shared {
    visits: Visits,
    filling: Filling,
}

impl Shared {
    pub fn lend_clock(&self) -> Arc<AtomicU64> {
        self.visits.lend_clock()
    }
}

/// One thread's state.
#[derive(Clone, Default)]
pub(crate) struct Local {
    open: Vec<Open>,
    values: Vec<Value>,
    captured: Vec<Value>,
    /// The types of the open constructors whose object is not known yet.
    unborn: Vec<TypeId>,
    /// The visits of the open calls to the other objects that their postconditions look into.
    neighbours: Vec<Window>,
    /// Those objects, while a call begins.
    witnessed: Vec<Object>,
}

/// A call that has contracts.
#[derive(Clone)]
struct Open {
    frame: Frame,
    /// Where its parts of the other stacks begin.
    values: usize,
    captured: usize,
    neighbours: usize,
    window: Option<Window>,
    /// When it began or woke, if a postcondition may need to know.
    since: u64,
    /// For a constructor, the class of the framework that called it.
    builder: Option<TypeId>,
    /// It is a framework's call on an object that the program has yet to call.
    is_filling: bool,
    is_unborn: bool,
    is_outermost: bool,
    /// Its precondition is false, so it owes nothing.
    is_excused: bool,
    doubt: Option<Doubt>,
    /// A bit for each of the first invariants that was false on entry already, and is not held against this call.
    broken: u64,
    /// Set if a postcondition bounds `duration`, and the host gives times.
    timer: Option<Box<Timer>>,
}

fn bit(index: usize) -> u64 {
    1_u64.checked_shl(index as u32).unwrap_or(0)
}

#[inline]
fn checks<'a>(linkage: &'a Linkage, frame: &Frame) -> Option<&'a Checks> {
    linkage.dispatch(frame.dispatch).contract.0.as_deref()
}

/// The type of the receiver, or the owner of a method that has none, and the method.
#[inline]
fn called(frame: &Frame) -> (TypeId, MethodId) {
    (frame.receiver.map_or(frame.method.owner, |receiver| receiver.ty), frame.method)
}

impl Kind for Local {
    type Shared = Shared;

    #[inline]
    fn is_concerned(dispatch: &Dispatch) -> bool {
        !dispatch.contract.is_empty()
    }

    fn call(&mut self, shared: &Shared, frames: &[Frame], call: &Call<'_>, step: &mut Step<'_>) {
        let Some(frame) = frames.last() else { return };
        let Some(checks) = checks(step.linkage, frame) else { return };
        checks.skipped.iter().for_each(|&spec| step.skip_mocked(spec));
        let is_unborn = checks.is_constructor;
        // Static methods share their class's state, so the class stands in for an object. No host counts that high.
        let visited = call.receiver.map_or(ObjectId(u64::MAX - u64::from(call.method.owner.0)), |object| object.id);
        let window = (checks.is_visit && !is_unborn).then(|| shared.visits.enter(visited, step.lane()));
        // Until a constructor is past its supertype's, any object of its class may be the one that it is building.
        let may_be_unborn = call.receiver.is_some_and(|receiver| self.unborn.contains(&receiver.ty));
        let is_outermost = !call.chained && !may_be_unborn && window.is_none_or(|window| window.is_outermost);
        let (values, captured) = (self.values.len(), self.captured.len());
        let (is_excused, doubt, broken) = (false, None, 0);
        let since =
            if checks.looks_back { step.host.began().unwrap_or_else(|| shared.visits.tick()) } else { u64::MAX };
        let builder =
            (checks.may_be_filled && is_outermost).then(|| step.builder(call.method.owner, call.sender)).flatten();
        let is_filling = is_outermost
            && !checks.invariants.is_empty()
            && call.receiver.is_some_and(|receiver| shared.filling.goes_on(receiver, step));
        let mut open = Open {
            frame: *frame,
            values,
            captured,
            neighbours: self.neighbours.len(),
            window,
            since,
            builder,
            is_filling,
            is_unborn,
            is_outermost,
            is_excused,
            doubt,
            broken,
            timer: None,
        };
        self.unborn.extend(is_unborn.then_some(call.method.owner));
        self.values.extend(checks.layout.iter().map(|source| match *source {
            Source::Receiver => call.receiver.map_or(Value::Null, Value::from),
            Source::Argument(index) => call.arguments.get(index).map_or(Value::Unknown, Value::from),
            Source::Unused | Source::Outcome => Value::Null,
            Source::Duration(_) => Value::Unknown,
        }));

        let judge = Judge {
            shared: &shared.visits,
            frame,
            window,
            since,
            is_filling,
            moment: Moment::Entry,
            values: &self.values[values..],
            captured: &[],
        };
        if is_outermost && !is_unborn {
            for (index, check) in checks.invariants.iter().enumerate() {
                open.broken |= if judge.check(check, None, step) { bit(index) } else { 0 };
            }
        }
        if !checks.preconditions.is_empty() {
            match judge.preconditions(&checks.preconditions, is_outermost, call.declared, step) {
                Some(holds) => open.is_excused = !holds,
                None => open.doubt = Some(Doubt::Precondition),
            }
        }
        self.witnessed.clear();
        if checks.captures > 0 {
            capture(checks, &open, &self.values, (&mut self.captured, &mut self.witnessed), step);
        }
        if checks.has_neighbours {
            let objects = self.values[values..].iter().filter_map(Value::as_object);
            self.witnessed.extend(objects.filter(|&object| Some(object) != call.receiver));
        }
        if checks.has_neighbours && !self.witnessed.is_empty() {
            Witness { host: step.host, objects: &mut self.witnessed }.keep_neighbours(call.receiver);
            let nearest = self.witnessed.iter().take(MOST_NEIGHBOURS);
            let visits = nearest.map(|object| shared.visits.enter(as_neighbour(object.id), step.lane()));
            self.neighbours.extend(visits.filter(|window| window.is_outermost));
        }
        if checks.pins {
            pin(self.values[values..].iter().chain(&self.captured[captured..]), step);
        }
        if checks.is_timed {
            open.timer = Timer::start(checks, &open, step);
        }
        self.open.push(open);
    }

    fn constructing(&mut self, shared: &Shared, frames: &[Frame], object: Object, step: &mut Step<'_>) {
        let Some(frame) = frames.last() else { return };
        let Some(open) = self.open.last_mut().filter(|open| open.frame.number == frame.number && open.is_unborn) else {
            return;
        };
        (open.is_unborn, open.frame.receiver) = (false, Some(object));
        self.unborn.pop();
        if checks(step.linkage, frame).is_some_and(|checks| checks.is_visit) {
            open.window = Some(shared.visits.enter(object.id, step.lane()));
        }
    }

    fn exit(&mut self, shared: &Shared, frame: &Frame, exit: Exit<'_>, step: &mut Step<'_>) {
        let Some(checks) = checks(step.linkage, frame) else { return };
        let Some(open) = self.open.pop() else { return };
        if !open.is_excused && checks.pins {
            self.judge_exit(shared, checks, &open, exit, step);
        }
        self.close(shared, checks, &open, step);
    }

    fn other(&mut self, shared: &Shared, event: &Event<'_>, step: &mut Step<'_>) {
        match *event {
            Event::Waiting => self.waiting(shared, step),
            Event::Woke => self.woke(shared, step),
            Event::ThreadEnd => self.end_thread(shared, step),
            Event::Collected(object) => shared.filling.end(object),
            _ => {}
        }
    }

    fn hand_over(&mut self, lane: &mut Self, shared: &Shared, first: CallNumber, step: &mut Step<'_>) {
        lane.open = self.open.split_off(self.open.partition_point(|open| open.frame.number < first));
        let Some(&Open { values, captured, neighbours, .. }) = lane.open.first() else { return };
        (lane.values, lane.captured) = (self.values.split_off(values), self.captured.split_off(captured));
        lane.unborn = self.unborn.split_off(self.unborn.len() - lane.open.iter().filter(|open| open.is_unborn).count());
        let transfer = |window| shared.visits.transfer(window, step.lane());
        lane.neighbours.extend(self.neighbours.drain(neighbours..).map(transfer));
        for open in &mut lane.open {
            (open.values, open.captured, open.neighbours) =
                (open.values - values, open.captured - captured, open.neighbours - neighbours);
            // The new window knows nothing of what happened during the old one.
            open.doubt =
                open.doubt.or(open.window.filter(|&window| shared.visits.overlapped(window)).map(|_| Doubt::Overlap));
        }
        lane.open.iter_mut().for_each(|open| open.window = open.window.map(transfer));
    }
}

impl Local {
    fn judge_exit(&mut self, shared: &Shared, checks: &Checks, open: &Open, exit: Exit<'_>, step: &mut Step<'_>) {
        let linkage = step.linkage;
        let (Exit::Return(outcome) | Exit::Throw(outcome)) = exit;
        let object = if let Datum::Object(object) = outcome { Some(*object) } else { None };
        let mut frame = open.frame;
        let is_constructor = checks.is_constructor;
        let returned = matches!(exit, Exit::Return(_));
        if is_constructor {
            frame.receiver = object.filter(|_| returned);
        }
        // What is filled in now is taken out again, because only what was there on entry is pinned.
        let fill = |values: &mut [Value], outcome: &Datum, built: Option<Object>| {
            for (value, &source) in values.iter_mut().zip(&checks.layout) {
                match source {
                    Source::Outcome => *value = outcome.into(),
                    Source::Receiver if is_constructor => *value = built.map_or(Value::Null, Value::from),
                    _ => {}
                }
            }
        };
        fill(&mut self.values[open.values..], outcome, frame.receiver);

        let late = open.timer.as_ref().map(|timer| timer.stop(checks, &mut self.values[open.values..], step));
        let moment = if returned { Moment::Return } else { Moment::Throw(object) };
        let (values, captured) = (&self.values[open.values..], &self.captured[open.captured..]);
        if let (Some(builder), Some(built)) = (open.builder, frame.receiver) {
            shared.filling.begin(built.id, builder, step.lane());
        }
        let is_filling = open.builder.is_some() || (open.is_filling && filling::is_setter(linkage, frame.method));
        let judge = Judge {
            shared: &shared.visits,
            frame: &frame,
            window: open.window,
            since: open.since,
            is_filling,
            moment,
            values,
            captured,
        };
        // An `equals` that comes back to its own object in a cycle says true for now, and leaves the rest to its first call.
        let is_same_call = |outer: &Open| (outer.frame.receiver, outer.frame.method) == (frame.receiver, frame.method);
        let is_reentered = || !open.is_outermost && self.open.iter().rev().any(is_same_call);
        for check in checks.postconditions.iter().filter(|check| open.is_outermost || !check.outermost_only) {
            let clause = &linkage.compiled().contracts.clauses[check.clause];
            if late.as_ref().is_some_and(|late| late.contains(&check.clause)) {
                continue;
            }
            if clause.is_bundled && is_reentered() {
                step.leave_out(clause.spec, 1);
                continue;
            }
            let is_due = match clause.when {
                When::Throw(name) => !returned && object.is_some_and(|thrown| linkage.types.covers(name, thrown.ty)),
                _ => returned,
            };
            // A constructor also runs for the objects of subtypes, and the contract may leave those out.
            let built = frame.receiver.filter(|built| is_constructor && built.ty != frame.method.owner);
            if is_due && built.is_none_or(|built| crate::link::contract::binds_clause(linkage, check.clause, built.ty))
            {
                judge.check(check, open.doubt, step);
            }
        }
        let is_finished = !is_constructor || frame.receiver.is_some_and(|built| built.ty == frame.method.owner);
        if open.is_outermost && is_finished {
            for (index, check) in checks.invariants.iter().enumerate() {
                if open.broken & bit(index) == 0 {
                    judge.check(check, None, step);
                }
            }
        }
        fill(&mut self.values[open.values..], &Datum::Null, None);
    }

    fn close(&mut self, shared: &Shared, checks: &Checks, open: &Open, step: &mut Step<'_>) {
        if checks.pins {
            unpin(self.values[open.values..].iter().chain(&self.captured[open.captured..]), step);
        }
        if self.neighbours.len() > open.neighbours {
            self.neighbours.drain(open.neighbours..).for_each(|window| shared.visits.leave(window));
        }
        self.values.truncate(open.values);
        self.captured.truncate(open.captured);
        self.unborn.truncate(self.unborn.len() - usize::from(open.is_unborn));
        if let Some(window) = open.window {
            shared.visits.leave(window);
        }
    }

    fn end_thread(&mut self, shared: &Shared, step: &mut Step<'_>) {
        while let Some(open) = self.open.pop() {
            open.timer.iter().for_each(|timer| _ = timer.settle(step));
            if let Some(checks) = checks(step.linkage, &open.frame) {
                self.close(shared, checks, &open, step);
            }
        }
    }

    fn waiting(&mut self, shared: &Shared, step: &mut Step<'_>) {
        if let Some(window) = self.locked_visit(step.linkage) {
            shared.visits.sleep(window);
            self.neighbours.iter().for_each(|&window| shared.visits.sleep(window));
        }
    }

    /// The calls on the object that waited start again from what other threads have made of it.
    fn woke(&mut self, shared: &Shared, step: &mut Step<'_>) {
        let linkage = step.linkage;
        let Some(waiter) = self.open.last().map(|open| open.frame) else { return };
        let slept_in = self.locked_visit(linkage).map(|window| window.object);
        let mut waited_itself = true;
        self.neighbours.iter_mut().for_each(|window| shared.visits.wake(window));
        for open in self.open.iter_mut().rev() {
            if let Some(window) = open.window.as_mut().filter(|window| Some(window.object) == slept_in) {
                shared.visits.wake(window);
                open.since = shared.visits.tick();
            }
            let is_same_object = open.frame.receiver == waiter.receiver;
            waited_itself &= is_same_object;
            if !waited_itself {
                open.doubt.get_or_insert(Doubt::Waited);
            }
            waited_itself &= linkage.types.method(open.frame.method).is_private;
            if let Some(checks) = checks(linkage, &open.frame).filter(|checks| is_same_object && checks.captures > 0) {
                let mut fresh = Vec::new();
                capture(checks, open, &self.values, (&mut fresh, &mut self.witnessed), step);
                pin(&fresh, step);
                self.captured[open.captured..][..checks.captures].swap_with_slice(&mut fresh);
                unpin(&fresh, step);
            }
        }
    }

    /// The visit that the innermost call belongs to, if the whole of it holds the object's lock.
    fn locked_visit(&self, linkage: &Linkage) -> Option<Window> {
        let object = self.open.last()?.window?.object;
        let began = |open: &&Open| open.window.is_some_and(|window| window.object == object && window.is_outermost);
        self.open.iter().rfind(began).filter(|open| linkage.types.method(open.frame.method).is_synchronized)?.window
    }
}

/// Pushes exactly `checks.captures` values, and the objects that they were read from.
fn capture(
    checks: &Checks,
    open: &Open,
    values: &[Value],
    (into, objects): (&mut Vec<Value>, &mut Vec<Object>),
    step: &mut Step<'_>,
) {
    let start = into.len();
    for check in checks.postconditions.iter().filter(|check| !check.captured.is_empty()) {
        let clause = &step.linkage.compiled().contracts.clauses[check.clause];
        if !open.is_excused
            && (open.is_outermost || !check.outermost_only)
            && step.work_on(clause.spec)
            && !capture_fields(check, &open.frame, into, step)
        {
            let mut witness = Witness { host: step.host, objects };
            let host: &mut dyn Host = if clause.is_bundled { witness.host } else { &mut witness };
            let mut env = Env::new(step.linkage, host).with_caution(check.caution(clause));
            env.capture(clause.expr(), &values[open.values..][check.slots.clone()], into);
        }
        if into.len() != start + check.captured.end {
            into.resize(start + check.captured.end, Value::Unknown);
        }
    }
}

/// Whether the clause takes only numbers and booleans from the receiver's fields, which have then been pushed.
#[inline]
fn capture_fields(check: &Check, frame: &Frame, into: &mut Vec<Value>, step: &mut Step<'_>) -> bool {
    let Some(fields) = &check.direct(step.linkage, called(frame)).captures else { return false };
    let start = into.len();
    for &field in fields {
        match &step.host.ask(&Question::Field { object: frame.receiver, field }) {
            Answer::Value(scalar @ (Datum::Int(..) | Datum::Real(..) | Datum::Bool(_))) => into.push(scalar.into()),
            _ => {
                into.truncate(start);
                return false;
            }
        }
    }
    true
}

fn pin<'a>(values: impl IntoIterator<Item = &'a Value>, step: &mut Step<'_>) {
    values.into_iter().for_each(|value| value.for_each_object(&mut |object| step.host.pin(object.id)));
}

fn unpin<'a>(values: impl IntoIterator<Item = &'a Value>, step: &mut Step<'_>) {
    values.into_iter().for_each(|value| value.for_each_object(&mut |object| step.host.unpin(object.id)));
}
