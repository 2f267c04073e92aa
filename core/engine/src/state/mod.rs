//! Runs a state machine for each watched object, or set of objects.
//!
//! A call [visits](visit) each instance that it reaches, and the [stepper](crate::stepper) says where that leads:
//!
//! ```text
//! [*] --> Shut
//! Shut --> Open : open()
//! Open --> Shut : shut()
//!
//! event                  Door#1's instance    the call's visit
//! new Door() returns     Shut
//! call open              Open                 has taken the transition
//! return                 Open                 ends
//! call open              Open                 holds a refusal
//! return                 Open                 ends, and reports the refusal as a violation
//! ```
//!
//! A refusal waits for the end of its call, since only then is it known whether another call [overlapped](overlap) it.
//! Had a `shut()` run beside the second `open()`, it might have taken effect first. The refusal would be inconclusive,
//! and the instance in [doubt] until later calls show its state.
//!
//! Instances are shared between threads, so all their work is in an event's second phase. The first only keeps what
//! the thread knows of its open calls.

mod birth;
mod counts;
mod crowd;
mod delivery;
mod deviation;
mod doubt;
mod end;
mod field;
mod index;
mod instance;
mod loaded;
mod loan;
mod overlap;
mod snapshot;
mod stay;
mod table;
#[cfg(test)]
mod tests;
mod visit;
mod ways;
mod words;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use base::event::{Call, Event, Object, Sender};
use compile::state::Source;
use ocl::Value;

use self::counts::InstanceCounts;
use self::delivery::{Delivery, Scratch};

use self::loaded::Loaded;
use self::loan::EarlyCalls;
use self::table::InstanceTable;
use self::visit::Visit;
use crate::frame::{CallNumber, Exit, Footprint, Frame, Kind, Step};
use crate::link::state::Part;
use crate::link::{Dispatch, Linkage};
use crate::stepper::CallOutcome;

pub(crate) use instance::ThreadName;
pub(crate) use loan::{Detached, Taken};

/// What threads share.
#[derive(Default)]
pub(crate) struct Shared {
    table: InstanceTable,
    loaded: Loaded,
    early: EarlyCalls,
    /// Ticks at the entry of each call that learns only at its end which instances it reaches, so that it can tell
    /// which have changed meanwhile.
    clock: AtomicU64,
}

impl Clone for Shared {
    fn clone(&self) -> Self {
        Self {
            table: self.table.clone(),
            loaded: self.loaded.clone(),
            early: self.early.clone(),
            clock: AtomicU64::new(self.time()),
        }
    }
}

impl Shared {
    pub fn count_instances_in(&mut self, counters: &'static [AtomicU64]) {
        self.table.counts = InstanceCounts(Some(counters));
    }

    fn time(&self) -> u64 {
        self.clock.load(Ordering::Relaxed)
    }
}

/// A call that some machine watches.
#[derive(Clone)]
struct OpenCall {
    frame: Frame,
    sender: Sender,
    is_chained: bool,
    /// The shared clock, if the call made it tick.
    began: u64,
    /// Where its own entries start in [`Local`].
    arguments: usize,
    visits: usize,
}

/// What the innermost open call has left to the event's second phase.
#[derive(Clone, Default)]
enum Due {
    #[default]
    Nothing,
    Entry,
    End(CallOutcome),
}

/// One thread's state.
#[derive(Clone, Default)]
pub(crate) struct Local {
    calls: Vec<OpenCall>,
    /// For a lane, the watched calls of its thread that it runs beneath.
    inherited: Vec<Frame>,
    arguments: Vec<Value>,
    visits: Vec<Visit>,
    due: Due,
    name: Option<ThreadName>,
    scratch: Scratch,
}

impl Kind for Local {
    type Shared = Shared;

    #[inline]
    fn is_concerned(dispatch: &Dispatch) -> bool {
        !dispatch.state.is_empty()
    }

    fn call(&mut self, _: &Shared, frames: &[Frame], call: &Call<'_>, step: &mut Step<'_>) {
        let Some(frame) = frames.last() else { return };
        self.name.get_or_insert_with(|| Arc::new(step.thread_name()));
        let (arguments, visits) = (self.arguments.len(), self.visits.len());
        self.calls.push(OpenCall {
            frame: *frame,
            sender: call.sender,
            is_chained: call.chained,
            began: 0,
            arguments,
            visits,
        });
        for argument in call.arguments {
            self.arguments.push(argument.into());
        }
        self.due = Due::Entry;
    }

    fn exit(&mut self, _: &Shared, frame: &Frame, exit: Exit<'_>, _: &mut Step<'_>) {
        if self.calls.last().is_some_and(|call| call.frame.number == frame.number) {
            self.due = Due::End(match exit {
                Exit::Return(result) => CallOutcome::Returned(result.into()),
                Exit::Throw(thrown) => CallOutcome::Threw(thrown.into()),
            });
        }
    }

    fn constructing(&mut self, _: &Shared, frames: &[Frame], object: Object, _: &mut Step<'_>) {
        let Some(frame) = frames.last() else { return };
        if let Some(call) = self.calls.last_mut().filter(|call| call.frame.number == frame.number) {
            call.frame.receiver = Some(object);
        }
    }

    #[inline]
    fn share(&mut self, shared: &Shared, _: &[Frame], event: &Event<'_>, step: &mut Step<'_>) {
        match (&self.due, event) {
            (Due::Nothing, Event::Call(_) | Event::Return(_)) => {}
            (Due::Entry | Due::End(_), _) => self.deliver(shared, step),
            _ if step.linkage.compiled().machines.0.is_empty() => {}
            (_, Event::Collected(object)) => {
                shared.collected(*object, &mut self.scratch.found, step);
            }
            (_, Event::ThreadEnd) => self.abandon_calls(shared, step),
            (_, Event::Tick) => step.expire_stays(stay::doubt),
            (_, Event::RunEnd) => {
                step.expire_stays(stay::doubt);
                shared.end_run(step);
            }
            _ => {}
        }
    }

    fn footprint(&self, _: &Shared, _: &[Frame], event: &Event<'_>, linkage: &Linkage) -> Footprint {
        match (&self.due, self.calls.last(), event) {
            (Due::Entry | Due::End(_), Some(call), _) => {
                let result =
                    if let Due::End(CallOutcome::Returned(result)) = &self.due { result.as_object() } else { None };
                let object = |source| match source {
                    Source::Receiver => call.frame.receiver,
                    Source::Argument(at) => self.arguments.get(call.arguments + at)?.as_object(),
                    Source::Result => result,
                };
                let of_part = |part: &Part| match &part.sources {
                    Some(sources) => {
                        sources.iter().filter_map(|&it| object(it)).map(|it| Footprint::object(it.id)).collect()
                    }
                    None => Footprint::spec(linkage.compiled().machines.0[part.machine].spec),
                };
                linkage.dispatch(call.frame.dispatch).state.parts.iter().map(of_part).collect()
            }
            _ if linkage.compiled().machines.0.is_empty() => Footprint::NONE,
            (_, _, Event::Collected(object)) => Footprint::object(*object) | Footprint::SPECS,
            (_, Some(_), Event::ThreadEnd) | (_, _, Event::RunEnd) => Footprint::ALL,
            // It looks at the objects that are overdue in a state.
            (_, _, Event::Tick) if linkage.compiled().machines.0.iter().any(|it| it.is_timed && it.field.is_some()) => {
                Footprint::ALL
            }
            _ => Footprint::NONE,
        }
    }

    fn fork(&self, parent: CallNumber) -> Self {
        let around = self.inherited.iter().chain(self.calls.iter().map(|call| &call.frame));
        let innermost = around.rev().filter(|frame| frame.number <= parent).take(Frame::INHERITED);
        let mut inherited = Vec::from_iter(innermost.copied());
        inherited.reverse();
        Self { inherited, ..Self::default() }
    }

    fn hand_over(&mut self, lane: &mut Self, _: &Shared, first: CallNumber, _: &mut Step<'_>) {
        lane.calls = self.calls.split_off(self.calls.partition_point(|call| call.frame.number < first));
        let Some((arguments, visits)) = lane.calls.first().map(|call| (call.arguments, call.visits)) else { return };
        (lane.arguments, lane.visits) = (self.arguments.split_off(arguments), self.visits.split_off(visits));
        lane.name.clone_from(&self.name);
        for call in &mut lane.calls {
            (call.arguments, call.visits) = (call.arguments - arguments, call.visits - visits);
        }
    }
}

impl Local {
    fn deliver(&mut self, shared: &Shared, step: &mut Step<'_>) {
        if let (Due::Entry, Some(call)) = (&self.due, self.calls.last_mut()) {
            if let Some(early) = shared.early.take(step.lane(), &call.frame) {
                self.visits.extend(early.visits);
                self.due = Due::Nothing;
                return;
            }
            let parts = &step.linkage.dispatch(call.frame.dispatch).state.parts;
            if parts.iter().any(|part| part.is_late) {
                call.began = shared.clock.fetch_add(1, Ordering::Relaxed) + 1;
            }
        }
        self.for_each_machine(shared, step, |delivery, visits| delivery.run(visits));

        if let Due::End(_) = std::mem::take(&mut self.due) {
            self.pop();
        }
    }

    /// Reports what the calls that the thread never came back from had run into.
    fn abandon_calls(&mut self, shared: &Shared, step: &mut Step<'_>) {
        while !self.calls.is_empty() {
            self.for_each_machine(shared, step, |delivery, visits| {
                let (first, machine) = (delivery.call.visits, delivery.part.machine);
                visits[first..]
                    .iter_mut()
                    .filter(|visit| visit.machine == machine && visit.watch.is_none())
                    .for_each(|visit| delivery.close(visit));
            });
            self.pop();
        }
    }

    fn pop(&mut self) {
        let Some(call) = self.calls.pop() else { return };
        self.arguments.truncate(call.arguments);
        self.visits.truncate(call.visits);
    }

    /// Gives each machine that watches the innermost open call the call.
    fn for_each_machine(
        &mut self,
        shared: &Shared,
        step: &mut Step<'_>,

        act: impl Fn(&mut Delivery<'_, '_>, &mut Vec<Visit>),
    ) {
        let Self { calls, inherited, arguments, visits, due, name: Some(thread), scratch } = self else { return };
        let (Some((call, outer)), linkage) = (calls.split_last(), step.linkage) else { return };
        let (arguments, ending) =
            (&arguments[call.arguments..], if let Due::End(ending) = due { Some(&*ending) } else { None });
        for part in &linkage.dispatch(call.frame.dispatch).state.parts {
            let machine = &linkage.compiled().machines.0[part.machine];
            if step.work_on(machine.spec) {
                act(
                    &mut Delivery {
                        shared,
                        step,
                        machine,
                        part,
                        call,
                        outer,
                        inherited,
                        arguments,
                        ending,
                        thread,
                        scratch,
                    },
                    visits,
                );
                if !scratch.chores.is_empty() {
                    shared.do_chores(machine, &mut scratch.chores, call.frame.place, step);
                }
            }
        }
    }
}
