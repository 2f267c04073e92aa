//! Holds a scenario to its duration constraints.
//!
//! Each reading has a *timer* for each constraint whose time is running, and is lost if one stops too late or too early.
//! The scenario has a deadline only while every reading is bound to be late by then. With
//!
//! ```text
//! alt
//!   Shop -> Cache : get() {<= 5 ms}
//! else
//!   Shop -> Cache : get() {<= 2 s}
//!   Shop -> Store : load()
//! end
//! ```
//!
//! a call of `get` sets it to 2 s. A return after 1 s is no violation, but leaves only the reading in which `load` is due.

use base::event::{Datum, Time};
use compile::sequence::graph::{ConstraintId, NodeId, Specs, Stop};

use super::alternative::{Alternative, Doubt, InstanceId, Mode, Reading};
use super::explain::note;
use super::matcher::{Failure, Matcher};
use super::scenario::Scenario;
use crate::frame::{CallNumber, Deadline, Details, Exit, Stamp, Step, Timing};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Timer {
    constraint: ConstraintId,
    owner: Owner,
    /// `None` if the host gave no time.
    since: Option<Stamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Owner {
    Call(CallNumber),
    Instance(InstanceId),
}

impl Timer {
    pub fn is_of(&self, instance: InstanceId) -> bool {
        self.owner == Owner::Instance(instance)
    }

    fn due(&self, specs: &Specs) -> Option<Time> {
        self.since?.due(&specs.constraints[self.constraint].bounds)
    }
}

impl Matcher<'_, '_> {
    /// Stops and starts the timers of an arrow that is happening. `call` is its number, if it is the start of a call.
    #[inline]
    pub fn time(
        &mut self,
        alt: &mut Alternative,
        (instance, node): (InstanceId, NodeId),
        call: Option<CallNumber>,
    ) -> Result<(), Failure> {
        for id in self.specs.diagrams[alt.instances[instance].diagram].constraints.clone() {
            let constraint = &self.specs.constraints[id];
            let is_own = |timer: &Timer| timer.constraint == id && timer.is_of(instance);
            if constraint.stop == Stop::At(node) {
                self.stop(alt, is_own, true)?;
            }
            if constraint.starts.contains(&node) {
                alt.timers.retain(|timer| !is_own(timer));
                let owner = call.filter(|_| constraint.stop == Stop::EndOfCall);
                let owner = owner.map_or(Owner::Instance(instance), Owner::Call);
                alt.timers.push(Timer { constraint: id, owner, since: self.step.now() });
            }
        }
        Ok(())
    }

    /// Stops the timers of a call that ends. An exception may come as early as it likes.
    #[inline]
    pub fn time_exit(&mut self, alt: &mut Alternative, number: CallNumber, exit: Exit<'_>) -> Result<(), Failure> {
        let is_own = |timer: &Timer| timer.owner == Owner::Call(number);
        if matches!(exit, Exit::Throw(Datum::Null)) {
            alt.timers.retain(|timer| !is_own(timer));
        }
        self.stop(alt, is_own, matches!(exit, Exit::Return(_)))
    }

    /// Takes the timers that go on with an asynchronous message, in the part of the graph that it starts.
    pub fn pass_timers_on(&self, alt: &mut Alternative, instance: InstanceId, post: NodeId) -> Vec<Timer> {
        let goes_on = |timer: &mut Timer| {
            timer.is_of(instance) && self.specs.constraints[timer.constraint].legs.iter().any(|leg| *leg.end() == post)
        };
        alt.timers.extract_if(.., goes_on).map(|timer| Timer { owner: Owner::Instance(0), ..timer }).collect()
    }

    #[inline]
    fn stop(&self, alt: &mut Alternative, is_it: impl Fn(&Timer) -> bool, has_least: bool) -> Result<(), Failure> {
        while let Some(at) = alt.timers.iter().position(&is_it) {
            let Timer { constraint, since, .. } = alt.timers.remove(at);
            let bounds = &self.specs.constraints[constraint].bounds;
            match since.zip(self.step.now()).map(|(since, now)| since.until(now, bounds)) {
                None => alt.status.doubt = Some(Doubt::Untimed(constraint)),
                Some(Timing::Unsure) => alt.status.doubt = Some(Doubt::Crowded(constraint)),
                Some(Timing::Within) => {}
                Some(Timing::Early(_)) if !has_least => {}
                Some(timing) => return Err(Failure::Duration(constraint, timing)),
            }
        }
        Ok(())
    }
}

impl Reading {
    /// Of the timers whose stop this reading cannot get around, the one that runs out first.
    fn first_due(&self, specs: &Specs) -> Option<Timer> {
        let is_binding = |timer: &&Timer| {
            let (constraint, Owner::Instance(instance)) = (&specs.constraints[timer.constraint], timer.owner) else {
                return true;
            };
            let mut positions = self.leaves().flat_map(|strand| self.positions(strand));
            self.status.mode == Mode::Normal
                && positions.any(|(at, node)| {
                    let is_on_the_way = constraint.is_certain && constraint.legs.iter().any(|leg| leg.contains(&node));
                    at == instance && (is_on_the_way || constraint.stop == Stop::At(node))
                })
        };
        first_of(self.timers.iter().filter(is_binding), specs)
    }
}

fn first_of<'a>(timers: impl Iterator<Item = &'a Timer>, specs: &Specs) -> Option<Timer> {
    timers.filter(|timer| timer.due(specs).is_some()).min_by_key(|timer| timer.due(specs)).copied()
}

impl Scenario {
    /// Whether the event is past the deadline, which has then been reported.
    #[inline]
    pub fn is_overdue(&mut self, step: &mut Step<'_>) -> bool {
        let Some(deadline) = self.deadline.take_if(|deadline| step.has_passed(*deadline)) else { return false };
        let has_stopped = self.round.losses.iter().any(|(failure, _)| matches!(failure, Failure::Duration(..)));
        if has_stopped { step.settle(deadline) } else { step.give_up(deadline) }
    }

    /// Brings the deadline up to date with the readings.
    #[inline]
    pub fn watch_timers(&mut self, step: &mut Step<'_>) {
        let specs = &step.linkage.compiled().sequences;
        if specs.constraints.is_empty() {
            return;
        }
        let readings = self.alternatives.iter().filter(|alt| !alt.is_forbidden());
        let firsts: Option<Vec<Timer>> = readings.map(|alt| alt.first_due(specs)).collect();
        let last = firsts.into_iter().flatten().max_by_key(|timer| timer.due(specs));
        if last.and_then(|timer| timer.due(specs)) != self.deadline.map(|deadline| deadline.due) {
            self.deadline.take().into_iter().for_each(|old| _ = step.cancel(old));
            self.deadline = last.and_then(|timer| self.set_deadline(timer, false, step));
        }
    }

    /// The deadline of an asynchronous message that takes these timers to the node of its call.
    pub fn deadline_of(&self, timers: &[Timer], call: NodeId, step: &mut Step<'_>) -> Option<Deadline> {
        let specs = &step.linkage.compiled().sequences;
        let is_binding = |timer: &&Timer| {
            let constraint = &specs.constraints[timer.constraint];
            constraint.is_certain || constraint.stop == Stop::At(call)
        };
        self.set_deadline(first_of(timers.iter().filter(is_binding), specs)?, true, step)
    }

    /// An example has none, since most of its scenarios may depart from it. Where the sender of an asynchronous message has got
    /// to by then says nothing.
    fn set_deadline(&self, timer: Timer, is_sent: bool, step: &mut Step<'_>) -> Option<Deadline> {
        let linkage = step.linkage;
        let specs = &linkage.compiled().sequences;
        let diagram = Some(&specs.diagrams[self.diagram]).filter(|diagram| !diagram.is_example)?;
        let so_far = self.history.lines(linkage, &mut ocl::Env::new(linkage, &mut base::host::NoHost));
        let within = self.history.first().map(|call| call.method);
        let stack = is_sent.then(Vec::new);
        let details =
            Details { notes: note("so far", so_far).into_iter().collect(), within, stack, ..Details::default() };
        let place = self.history.first().and_then(|call| call.place);
        let (bounds, method) = (self.history.bounds(timer.constraint, linkage), self.history.chosen(specs));
        step.set_deadline((diagram.spec, &bounds), timer.since?, (method.map(|it| it.1), place), details)
    }
}

/// Ends the deadline of what will not go on, and says whether it has been reported.
pub(super) fn abandon(deadline: Option<Deadline>, step: &mut Step<'_>) -> bool {
    deadline.is_some_and(|it| if step.has_passed(it) { step.give_up(it) } else { step.cancel(it) })
}
