//! Times an instance's stays in the states that have a duration constraint.
//!
//! Stays begin and end under the instance's lock. Deadlines and findings ask the host, so they are left as [`Chore`]s
//! for when the lock is released.
//!
//! A state in a holder or behind a getter may be left unseen. Such a stay is too long only if the object is found in the
//! state after the deadline, by a tick or by a call.

use base::event::{CROWDED, PlaceId};
use base::names::SpecId;
use compile::state::{Machine, TransitionId, VertexId};
use report::{Code, Data};

use super::instance::Instance;
use super::table::Handle;
use super::{Shared, field, words};
use crate::frame::{Deadline, Details, FindingKey, FindingKind, Occupant, Stamp, Step, Timing};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stay {
    state: VertexId,
    /// Which of the state's constraints it is held to.
    constraint: usize,
    since: Option<Stamp>,
    deadline: Option<Deadline>,
    /// Set if it may end unseen, until a call finds it to have outlasted the deadline.
    unsure: Option<Occupant>,
}

#[derive(Clone)]
pub(super) struct Chore {
    stay: Stay,
    task: Task,
    /// The instance's objects.
    subject: Vec<String>,
}

#[derive(Clone, Copy)]
enum Task {
    Begin(Handle),
    End,
    /// The end of the stay will not be seen, for this reason.
    GiveUp(&'static str),
}

impl Instance {
    /// Ends the stays in the states that it has left or `entered` again, and begins those in the latter.
    pub fn keep_time(&mut self, handle: Handle, entered: &[VertexId], step: &Step<'_>, chores: &mut Vec<Chore>) {
        let chart = &step.linkage.compiled().machines.0[self.machine].chart;
        if self.doubt.is_some() || self.is_lost || self.gone != 0 {
            return self.give_up_stays("its state became uncertain", step, chores);
        }
        let is_over = |stay: &mut Stay| entered.contains(&stay.state) || !self.now.is_active(chart, stay.state);
        let mut tasks = Vec::from_iter(self.stays.extract_if(.., is_over).map(|stay| (stay, Task::End)));
        // An object that is first seen in a state may have been there for long.
        let is_found = self.birth.is_first_sight && self.history.is_empty() && self.tracking.is_none();
        let elusive = self.tracking.as_ref().filter(|it| it.misses_changes).and_then(|_| self.now.object(0));
        for state in self.now.active(chart).filter(|state| entered.contains(state)) {
            let durations = &chart.vertices[state].durations;
            for constraint in (0..durations.len()).filter(|&at| !is_found || durations[at].least == 0) {
                let unsure = elusive.map(|object| Occupant { object, state });
                let stay = Stay { state, constraint, since: step.now(), deadline: None, unsure };
                self.stays.extend(stay.since.map(|_| stay));
                tasks.push((stay, Task::Begin(handle)));
            }
        }
        chores.extend(tasks.into_iter().map(|(stay, task)| Chore { stay, task, subject: self.subject(step) }));
    }

    /// For a call that began in doubt, and took this transition if the guess was right. If the doubt has lifted, an upper
    /// bound counts from now.
    pub fn keep_time_after_doubt(
        &mut self,
        handle: Handle,
        taken: TransitionId,
        step: &Step<'_>,
        chores: &mut Vec<Chore>,
    ) {
        let chart = &step.linkage.compiled().machines.0[self.machine].chart;
        let transition = &chart.transitions[taken];
        let is_entered = |&state: &VertexId| !transition.is_internal && chart.encloses(transition.scope, state);
        for state in Vec::from_iter(self.now.active(chart).filter(is_entered)) {
            for (constraint, bounds) in chart.vertices[state].durations.iter().enumerate() {
                let stay = Stay { state, constraint, since: step.now(), deadline: None, unsure: None };
                let is_timed = self.doubt.is_none() && bounds.least == 0;
                self.stays.extend(stay.since.filter(|_| is_timed).map(|_| stay));
                let task =
                    if is_timed { Task::Begin(handle) } else { Task::GiveUp("the object's state was uncertain") };
                chores.push(Chore { stay, task, subject: self.subject(step) });
            }
        }
    }

    /// The object has just been found in the state `found`.
    pub fn confirm_stays(&mut self, found: VertexId, step: &Step<'_>) {
        let chart = &step.linkage.compiled().machines.0[self.machine].chart;
        for stay in self.stays.iter_mut().filter(|stay| stay.deadline.is_some_and(|it| step.has_passed(it))) {
            stay.unsure.take_if(|it| chart.lineage(found).any(|around| around == it.state));
        }
    }

    pub fn give_up_stays(&mut self, reason: &'static str, step: &Step<'_>, chores: &mut Vec<Chore>) {
        for stay in std::mem::take(&mut self.stays) {
            chores.push(Chore { stay, task: Task::GiveUp(reason), subject: self.subject(step) });
        }
    }

    fn subject(&self, step: &Step<'_>) -> Vec<String> {
        words::labels(self, &step.linkage.compiled().machines.0[self.machine], step.linkage)
    }
}

fn unknown_length(state: &str, reason: &str) -> String {
    format!("how long the state {state} lasted is not known, as {reason}")
}

/// Looks at an object whose deadline has passed, and says why it may not be late.
pub(super) fn doubt(step: &mut Step<'_>, spec: SpecId, Occupant { object, state }: Occupant) -> Option<String> {
    let machine = step.linkage.compiled().machines.0.iter().find(|machine| machine.spec == spec)?;
    let reason = match field::is_in(object, state, machine, step) {
        Some(true) => return None,
        Some(false) => "the object left it unseen",
        None => "the object could not be read at the deadline",
    };
    Some(unknown_length(&machine.chart.vertices[state].name, reason))
}

impl Shared {
    /// No lock may be held. `place` is that of the current call.
    pub(super) fn do_chores(
        &self,
        machine: &Machine,
        chores: &mut Vec<Chore>,
        place: Option<PlaceId>,
        step: &mut Step<'_>,
    ) {
        for Chore { stay, task, subject } in chores.drain(..) {
            let state = &machine.chart.vertices[stay.state];
            let (bounds, mut data) = (&state.durations[stay.constraint], Data::default());
            let notes = vec![report::Note::new("object", [subject.join(" with ")])];
            (data.instance, data.states) = (subject, vec![state.name.clone()]);
            let details = Details { data, notes, ..Details::default() };
            let key = |kind, code| FindingKey::new(kind, machine.spec, bounds.span, code);
            let leave_open = |step: &mut Step<'_>, code, reason: &str| {
                let message = unknown_length(&state.name, reason);
                step.find(key(FindingKind::Inconclusive, code), |_| Details { message, ..details.clone() });
            };
            match (task, stay.since.zip(step.now())) {
                (Task::Begin(handle), Some((since, _))) => {
                    let deadline =
                        step.set_deadline_for(stay.unsure, (machine.spec, bounds), since, (None, place), details);
                    self.attach(handle, stay, deadline, step);
                }
                (_, Some((since, now)))
                    if stay.unsure.is_some() && since.due(bounds).is_some_and(|due| due < now.time) =>
                {
                    // A tick may have looked at the object, and has then given the verdict.
                    if !stay.deadline.is_some_and(|deadline| step.drop_unproven(deadline)) {
                        let message = unknown_length(&state.name, "the object may have left it unseen");
                        let key = key(FindingKind::Violation, Code::TooLate).excused_by(Code::UncertainState);
                        step.find(key, |_| Details { message, ..details });
                    }
                }
                _ if stay.deadline.is_some_and(|deadline| step.settle(deadline)) => {}
                // With only a lower bound, a stay that nothing has ended is not too short.
                (Task::GiveUp(_), _) if bounds.most.is_none() => {}
                (Task::GiveUp(reason), _) => leave_open(step, Code::Unfinished, reason),
                (_, None) => leave_open(step, Code::NotRecorded, "the events have no times"),
                (Task::End, Some((since, now))) if since.until(now, bounds) == Timing::Unsure => {
                    leave_open(step, Code::Undecided, CROWDED);
                }
                (Task::End, Some((since, now))) => match since.until(now, bounds).violation(bounds) {
                    None => step.pass(machine.spec),
                    Some((code, mut found)) => {
                        (found.data.instance, found.data.states) = (details.data.instance, details.data.states);
                        step.find(key(FindingKind::Violation, code), |_| Details { notes: details.notes, ..found });
                    }
                },
            }
        }
    }

    /// Another thread may have ended the stay meanwhile, and has then judged it by the times alone.
    fn attach(&self, handle: Handle, stay: Stay, deadline: Option<Deadline>, step: &mut Step<'_>) {
        let mut shard = self.table.lock(handle);
        match shard.get(handle).and_then(|instance| instance.stays.iter_mut().find(|it| **it == stay)) {
            Some(stay) => stay.deadline = deadline,
            None => deadline.into_iter().for_each(|deadline| _ = step.cancel(deadline)),
        }
    }

    /// For an instance that no call will come to any more.
    pub(super) fn end_stays(&self, handle: Handle, reason: &'static str, step: &mut Step<'_>) {
        let (mut chores, linkage) = (Vec::new(), step.linkage);
        let machine = self.table.lock(handle).get(handle).map(|instance| {
            instance.give_up_stays(reason, step, &mut chores);
            &linkage.compiled().machines.0[instance.machine]
        });
        if let Some(machine) = machine.filter(|machine| step.work_on(machine.spec)) {
            self.do_chores(machine, &mut chores, None, step);
        }
    }
}
