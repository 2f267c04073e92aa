//! Runs a state machine for each watched object, or set of objects.
//!
//! Instances are shared between threads, so all their work is in an event's second phase. The first only keeps what
//! the thread knows of its open calls.

mod birth;
mod bystander;
mod census;
mod complaint;
mod crowd;
mod dispatch;
mod doubt;
mod end;
mod glance;
mod guesses;
mod index;
mod instance;
mod loaded;
mod overlap;
mod postponement;
mod shards;
pub mod stepper;
mod table;
#[cfg(test)]
mod tests;
mod turn;
mod visit;
mod ways;
mod words;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use base::event::{Call, Event, Object, Sender};
use ocl::Value;

use self::census::Census;
use self::instance::ThreadName;
use self::loaded::Loaded;
use self::stepper::Ending;
use self::table::Table;
use self::turn::{Scratch, Turn};
use self::visit::Visit;
use super::{Exit, Frame, Step};

pub use census::Audience;
pub(crate) use census::{audience, machines_look_into};
pub(crate) use dispatch::{Dispatch, dispatch, link, plan, reach};
pub use postponement::Postponement;
pub(crate) use postponement::{count_postponed, postponement};

/// What threads share.
#[derive(Default)]
pub(crate) struct Shared {
    table: Table,
    loaded: Loaded,
    /// Ticks at the entry of each call that learns only at its end which instances it reaches, so that it can tell
    /// which have changed meanwhile.
    clock: AtomicU64,
}

impl Clone for Shared {
    fn clone(&self) -> Self {
        Self { table: self.table.clone(), loaded: self.loaded.clone(), clock: AtomicU64::new(self.time()) }
    }
}

impl Shared {
    pub fn keep_census(&mut self, counters: &'static [AtomicU64]) {
        self.table.census = Census(Some(counters));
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
    End(Ending),
}

/// One thread's state.
#[derive(Clone, Default)]
pub(crate) struct Local {
    calls: Vec<OpenCall>,
    arguments: Vec<Value>,
    visits: Vec<Visit>,
    due: Due,
    name: Option<ThreadName>,
    scratch: Scratch,
}

impl Local {
    /// For a call that some machine watches.
    pub fn call(&mut self, frame: &Frame, call: &Call<'_>, step: &mut Step<'_>) {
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

    pub fn exit(&mut self, frame: &Frame, exit: Exit<'_>) {
        if self.calls.last().is_some_and(|call| call.frame.depth == frame.depth) {
            self.due = Due::End(match exit {
                Exit::Return(result) => Ending::Returned(result.into()),
                Exit::Throw(thrown) => Ending::Threw(thrown.into()),
            });
        }
    }

    pub fn constructing(&mut self, frame: &Frame, object: Object) {
        if let Some(call) = self.calls.last_mut().filter(|call| call.frame.depth == frame.depth) {
            call.frame.receiver = Some(object);
        }
    }

    /// For a host that keeps order: asks now what `share` will want to know, and changes nothing.
    #[inline]
    pub fn rehearse(&mut self, shared: &Shared, step: &mut Step<'_>) {
        if matches!(self.due, Due::Nothing) {
            return;
        }
        let Some(first) = self.calls.last().map(|call| call.visits) else { return };
        let visits = self.visits[first..].to_vec();
        self.each_turn(shared, step, true, |turn, visits| turn.run(visits));
        self.visits.truncate(first);
        self.visits.extend(visits);
    }

    /// The event's second phase.
    #[inline]
    pub fn share(&mut self, shared: &Shared, event: &Event<'_>, step: &mut Step<'_>) {
        match (&self.due, event) {
            (Due::Nothing, Event::Call(_) | Event::Return(_)) => {}
            (Due::Entry | Due::End(_), _) => self.take_turns(shared, step),
            _ if step.linkage.compiled().machines.0.is_empty() => {}
            (_, Event::Collected(object)) => {
                step.enter_shared();
                shared.collected(*object, &mut self.scratch.found, step);
            }
            (_, Event::ThreadEnd) => self.abandon_calls(shared, step),
            (_, Event::RunEnd) => {
                step.enter_shared();
                shared.end_run(step);
            }
            _ => {}
        }
    }

    fn take_turns(&mut self, shared: &Shared, step: &mut Step<'_>) {
        step.enter_shared();
        if let (Due::Entry, Some(call)) = (&self.due, self.calls.last_mut()) {
            let parts = &step.linkage.dispatch(call.frame.dispatch).state.parts;
            if parts.iter().any(|part| part.is_late) {
                call.began = shared.clock.fetch_add(1, Ordering::Relaxed) + 1;
            }
        }
        self.each_turn(shared, step, false, |turn, visits| turn.run(visits));
        self.scratch.rehearsed.clear();
        if let Due::End(_) = std::mem::take(&mut self.due) {
            self.pop();
        }
    }

    /// Reports what the calls that the thread never came back from had run into.
    fn abandon_calls(&mut self, shared: &Shared, step: &mut Step<'_>) {
        while !self.calls.is_empty() {
            step.enter_shared();
            self.each_turn(shared, step, false, |turn, visits| {
                let (first, machine) = (turn.call.visits, turn.part.machine);
                visits[first..].iter_mut().filter(|visit| visit.machine == machine).for_each(|visit| turn.close(visit));
            });
            self.pop();
        }
    }

    fn pop(&mut self) {
        let Some(call) = self.calls.pop() else { return };
        self.arguments.truncate(call.arguments);
        self.visits.truncate(call.visits);
    }

    /// Gives each machine that watches the innermost open call its turn.
    fn each_turn(
        &mut self,
        shared: &Shared,
        step: &mut Step<'_>,
        is_rehearsal: bool,
        act: impl Fn(&mut Turn<'_, '_>, &mut Vec<Visit>),
    ) {
        let Self { calls, arguments, visits, due, name: Some(thread), scratch } = self else { return };
        let (Some((call, outer)), linkage) = (calls.split_last(), step.linkage) else { return };
        let (arguments, ending) =
            (&arguments[call.arguments..], if let Due::End(ending) = due { Some(&*ending) } else { None });
        for part in &linkage.dispatch(call.frame.dispatch).state.parts {
            let machine = &linkage.compiled().machines.0[part.machine];
            if step.work_on(machine.spec) {
                act(
                    &mut Turn {
                        shared,
                        step,
                        machine,
                        part,
                        call,
                        outer,
                        arguments,
                        ending,
                        thread,
                        scratch,
                        is_rehearsal,
                    },
                    visits,
                );
            }
        }
    }
}
