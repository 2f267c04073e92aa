//! Steps one instance for one call, atomically, and with no lock held while an expression runs.
//!
//! A step works on a copy of the configuration. It is put back if no other thread has changed the instance meanwhile,
//! and is taken again otherwise.

use alloc::boxed::Box;
use alloc::string::ToString;
use alloc::vec::Vec;

use parking_lot::MutexGuard;
use smallvec::SmallVec;

use super::complaint::{Complaint, Trouble};
use super::instance::Instance;
use super::overlap::{Doubt, Ticket};
use super::stepper::{Configuration, Ending, Offer, Reaction, Shortcut, Stop, shortcut};
use super::table::{Handle, Shelf};
use super::turn::{Reached, Turn};
use crate::compile::state::{Machine, Mentions, TransitionId, TriggerId, VertexId};
use crate::monitor::{Notice, Step};
use crate::ocl::{Effect, Env};
use crate::report::Blame;

/// What the end of a call has to do for an instance that it reached.
#[derive(Clone)]
pub(super) struct Visit {
    pub machine: usize,
    pub handle: Handle,
    ticket: Ticket,
    /// The instance's version when this call last stepped it.
    version: u32,
    pub waits: bool,
    is_deferred: bool,
    taken: SmallVec<[TransitionId; 2]>,
    /// The states whose invariants are due.
    entered: SmallVec<[VertexId; 2]>,
    /// Whether an overlap could explain them is known only once the call is over.
    pub complaints: Vec<Complaint>,
    /// Where a rehearsed step led, since the instance does not show it.
    rehearsed: Option<Box<Configuration>>,
}

impl Visit {
    pub fn new(machine: usize, handle: Handle, ticket: Ticket) -> Self {
        let (version, waits, is_deferred, taken, entered, complaints, rehearsed) = Default::default();
        Self { machine, handle, ticket, version, waits, is_deferred, taken, entered, complaints, rehearsed }
    }

    fn has_work(&self) -> bool {
        self.waits || self.ticket.is_counted() || !self.entered.is_empty() || !self.complaints.is_empty()
    }
}

/// Counts a trigger that the instance has taken and has yet to remember, and the pair that it completes.
#[inline]
fn count(machine: &Machine, trigger: TriggerId, instance: &Instance, visit: &mut Visit, step: &mut Step<'_>) {
    let id = machine.triggers[trigger].transition;
    let pairs = &machine.chart.transitions[id].pairs;
    let mut earlier = instance.history.iter().rev().map(|it| machine.triggers[it.trigger as usize].transition);
    if let Some(at) = earlier.find_map(|first| pairs.binary_search_by_key(&first, |pair| pair.0).ok()) {
        step.reach(pairs[at].1);
    }
    step.pass(machine.spec);
    visit.taken.push(id);
}

impl Turn<'_, '_> {
    /// The call meets an instance for the first time. `agreeing` gives the mentions whose objects are the instance's.
    pub fn arrive(
        &mut self,
        Reached { handle, crowded }: Reached,
        agreeing: impl Fn(&Configuration) -> Mentions,
        visits: &mut Vec<Visit>,
    ) {
        let (table, part) = (&self.shared.table, self.part);
        let is_stale = self.machine.reads_objects && self.has_moved_since_rehearsal(handle);
        let mut shelf = table.lock(handle);
        let Some(instance) = shelf.get(handle) else { return };
        if let (Some(index), false) = (crowded, self.is_rehearsal) {
            table.park(self.machine, instance, handle, index);
        }
        let is_own = |object| (0..self.machine.roles.len()).any(|role| instance.now.object(role) == Some(object));
        let mentions = agreeing(&instance.now);
        if instance.is_lost || mentions == 0 || self.is_inside(is_own) {
            return;
        }
        let ticket = match self.ending {
            _ if self.is_rehearsal => Ticket::default(),
            None => instance.traffic.begin(part, instance.version),
            Some(_) => instance.traffic.arrive_late(part, instance.changed_at >= self.call.began),
        };
        if is_stale {
            instance.traffic.doubt = Doubt::State;
        }
        let at = visits.len();
        visits.push(Visit::new(part.machine, handle, ticket));
        self.advance(shelf, &mut visits[at], mentions, true);
        if !visits[at].has_work() && part.with_result == 0 {
            visits.truncate(at);
        }
    }

    /// A recording asks the guards' questions before the call has its turn, and so before it counts as open. A call
    /// that came and went in between has overlapped it all the same.
    fn has_moved_since_rehearsal(&mut self, handle: Handle) -> bool {
        let mut shelf = self.shared.table.lock(handle);
        let Some((stamp, Some(object))) = shelf.get(handle).map(|it| (it.traffic.stamp(self.part), it.now.object(0)))
        else {
            return false;
        };
        drop(shelf);
        if self.is_rehearsal {
            self.scratch.rehearsed.push((handle, stamp));
            return false;
        }
        let has_moved = self.scratch.rehearsed.iter().any(|&(other, earlier)| other == handle && earlier != stamp);
        self.step.host.overlapped(object.id, has_moved)
    }

    /// The call has ended, which some of the instances were waiting for.
    pub fn resume(&mut self, visits: &mut [Visit], agreeing: impl Fn(&Configuration) -> Mentions) {
        for visit in visits.iter_mut().filter(|visit| visit.machine == self.part.machine && visit.waits) {
            let mut shelf = self.shared.table.lock(visit.handle);
            if let Some(mentions) = shelf.get(visit.handle).map(|instance| agreeing(&instance.now)) {
                self.advance(shelf, visit, mentions, false);
            }
        }
    }

    fn advance(&mut self, mut shelf: MutexGuard<'_, Shelf>, visit: &mut Visit, mentions: Mentions, is_first: bool) {
        let Some(instance) = shelf.get(visit.handle).filter(|instance| !instance.is_lost) else { return };
        // At entry, a trigger that names a role in the result might still turn out to be about this instance.
        let pending = if self.ending.is_none() { self.part.with_result } else { 0 };
        let offer = self.offer(&self.part.triggers, mentions | pending);
        let is_untried = is_first || self.tries_again(visit, instance);
        match shortcut(self.machine, &instance.now, &Offer { is_untried, taken: &visit.taken, ..offer }) {
            Some(shortcut) if !self.is_rehearsal => self.take_shortcut(shortcut, instance, visit),
            _ => self.step_copy(shelf, visit, offer, is_first),
        }
    }

    /// A call that blocked and then threw, as on an interrupt, never took effect.
    fn tries_again(&self, visit: &Visit, instance: &Instance) -> bool {
        (visit.is_deferred || instance.version != visit.version) && !matches!(self.ending, Some(Ending::Threw(_)))
    }

    fn take_shortcut(&mut self, Shortcut { trigger, waits }: Shortcut, instance: &mut Instance, visit: &mut Visit) {
        if let Some(trigger) = trigger {
            let chart = &self.machine.chart;
            let transition = &chart.transitions[self.machine.triggers[trigger].transition];
            if transition.to != transition.from {
                instance.now.set(0, Some(transition.to));
                self.note_change(instance, visit.handle);
            }
            count(self.machine, trigger, instance, visit, self.step);
            instance.remember(trigger, self.call.frame.place, self.thread);
            for element in [chart.vertices[transition.to].element, transition.element].into_iter().flatten() {
                self.step.reach(element);
            }
        }
        (visit.waits, visit.is_deferred, visit.version) = (waits, false, instance.version);
    }

    #[inline(never)]
    fn step_copy(&mut self, mut shelf: MutexGuard<'_, Shelf>, visit: &mut Visit, offer: Offer<'_>, is_first: bool) {
        let taken = SmallVec::<[TransitionId; 2]>::from_slice(&visit.taken);
        loop {
            let Some(instance) = shelf.get(visit.handle).filter(|instance| !instance.is_lost) else { return };
            self.scratch.now.clone_from(&instance.now);
            let version = instance.version;
            let offer = Offer { is_untried: is_first || self.tries_again(visit, instance), taken: &taken, ..offer };
            let reaction = match self.machine.is_plain {
                true => self.stepper().react(&offer),
                false => MutexGuard::unlocked(&mut shelf, || self.stepper().react(&offer)),
            };
            let Some(instance) = shelf.get(visit.handle) else { return };
            if instance.version != version && !self.is_rehearsal {
                continue;
            }
            visit.waits = matches!(reaction, Ok(Reaction::Waits | Reaction::Blocks | Reaction::Moved { waits: true }));
            visit.is_deferred = matches!(reaction, Ok(Reaction::Blocks));
            visit.version = version;
            let trouble = match reaction {
                Ok(Reaction::Moved { .. }) => return self.commit(instance, visit),
                Ok(Reaction::Refused) if taken.is_empty() => None,
                Ok(_) => return,
                Err(stop) => Some(stop),
            };
            instance.is_lost |=
                !self.is_rehearsal && trouble.as_ref().is_some_and(|stop| !matches!(stop, Stop::NoBranch(_)));
            let instance = instance.clone();
            drop(shelf);
            let trouble = trouble.map_or_else(|| self.explain(&offer), Trouble::Stopped);
            return visit.complaints.push(Complaint { trouble, instance });
        }
    }

    /// Says why `scratch.now` refuses the call.
    pub fn explain(&mut self, offer: &Offer<'_>) -> Trouble {
        self.stepper().explain(offer);
        let trail = &mut self.scratch.trail;
        Trouble::Refused(core::mem::take(&mut trail.reasons), trail.has_wrong_result.then_some(Blame::Callee))
    }

    fn commit(&mut self, instance: &mut Instance, visit: &mut Visit) {
        if !self.is_rehearsal && instance.now != self.scratch.now {
            instance.now.clone_from(&self.scratch.now);
            self.note_change(instance, visit.handle);
        }
        visit.version = instance.version;
        self.follow_trail(instance, visit);
    }

    fn note_change(&self, instance: &mut Instance, handle: Handle) {
        instance.version = instance.version.wrapping_add(1);
        instance.changed_at = self.shared.time();
        if instance.parked != 0 {
            self.shared.table.unpark(self.machine, instance, handle);
        }
    }

    /// Acts on what the last step left in the trail.
    pub fn follow_trail(&mut self, instance: &mut Instance, visit: &mut Visit) {
        let (machine, chart, trail) = (self.machine, &self.machine.chart, &mut self.scratch.trail);
        for state in trail.entered.iter().flat_map(|&state| chart.lineage(state)) {
            if !chart.vertices[state].invariants.is_empty() && !visit.entered.contains(&state) {
                visit.entered.push(state);
            }
        }
        if self.is_rehearsal {
            return visit.rehearsed = Some(Box::new(self.scratch.now.clone()));
        }
        trail.triggers.iter().for_each(|&trigger| count(machine, trigger, instance, visit, self.step));
        trail.triggers.iter().for_each(|&trigger| instance.remember(trigger, self.call.frame.place, self.thread));
        let states = trail.entered.iter().filter_map(|&state| chart.vertices[state].element);
        let transitions = trail.transitions.iter().filter_map(|&id| chart.transitions[id].element);
        states.chain(transitions).for_each(|element| self.step.reach(element));
        for (span, explanation) in trail.failed_assertions.drain(..) {
            visit
                .complaints
                .push(Complaint { trouble: Trouble::Assertion(span, explanation), instance: instance.clone() });
        }
        let spec = &self.step.linkage.program().spec(machine.spec).name;
        for effect in trail.effects.drain(..) {
            match effect {
                Effect::Print(text) => self.step.notify(Notice::Print(text)),
                Effect::Signal(name) => self.step.notify(Notice::Signal { spec: spec.to_string(), name }),
                Effect::Stop => self.step.notify(Notice::Stop { spec: spec.to_string() }),
                _ => {}
            }
        }
    }

    /// The call is over: checks the invariants, and reports what no overlap can explain.
    pub fn leave(&mut self, visit: &mut Visit) {
        if !visit.entered.is_empty() {
            self.check_invariants(visit);
        }
        if !self.is_rehearsal {
            self.close(visit);
        }
    }

    fn check_invariants(&mut self, visit: &mut Visit) {
        let (chart, table) = (&self.machine.chart, &self.shared.table);
        match (&visit.rehearsed, table.lock(visit.handle).get(visit.handle)) {
            (Some(now), _) => self.scratch.now.clone_from(now),
            (None, Some(instance)) if !instance.is_lost => self.scratch.now.clone_from(&instance.now),
            _ => return,
        }
        for &state in visit.entered.iter().filter(|&&state| self.scratch.now.is_active(chart, state)) {
            for invariant in &chart.vertices[state].invariants {
                let mut env = Env::new(self.step.linkage, self.step.host);
                let trouble = match env.test(invariant, &self.scratch.now.values) {
                    Ok(true) => continue,
                    Ok(false) => Trouble::Invariant(state, env.explain(invariant, &self.scratch.now.values)),
                    Err(fault) => Trouble::Unchecked(fault),
                };
                let instance = table.lock(visit.handle).get(visit.handle).cloned();
                visit.complaints.extend(instance.map(|instance| Complaint { trouble, instance }));
            }
        }
    }

    /// Also for a call that its thread never came back from.
    pub fn close(&mut self, visit: &mut Visit) {
        let (machine, part) = (self.machine, self.part);
        // This may ask the host, so it comes before the lock.
        let is_refused = part.moves() && visit.complaints.iter().any(Complaint::is_refusal) && !self.is_blameless();
        let mut shelf = self.shared.table.lock(visit.handle);
        let (mut was_overlapped, mut doubt) = (visit.ticket.was_busy(), Doubt::None);
        if let Some(instance) = shelf.get(visit.handle) {
            was_overlapped = instance.traffic.end(part, visit.ticket);
            if visit.ticket.is_counted() {
                self.settle_refusal(instance, &mut visit.complaints, is_refused);
            }
            if visit.taken.iter().any(|taken| part.guesses.contains(taken)) {
                instance.traffic.guessed();
                visit.complaints.iter_mut().for_each(|complaint| complaint.instance.traffic.guessed());
            }
            doubt = instance.traffic.doubt;
            if !visit.taken.is_empty() {
                instance.traffic.moved(part, was_overlapped, machine.has_variables());
            }
            if self.ending.is_none() && visit.waits && !visit.is_deferred && part.moves() {
                instance.traffic.doubt = Doubt::State;
            }
            let is_explained = |it: &Complaint| it.is_refusal() && it.is_explained(doubt, was_overlapped, visit.ticket);
            instance.is_lost |= part.moves() && visit.complaints.iter().any(is_explained);
        }
        let stranded = self.shared.review(&mut shelf, self.step.linkage.program(), visit.handle);
        drop(shelf);
        for complaint in core::mem::take(&mut visit.complaints) {
            let is_explained = complaint.is_explained(doubt, was_overlapped, visit.ticket);
            self.report(&complaint, is_explained);
        }
        if let Some(instance) = &stranded {
            super::end::report(instance, "was collected", self.step);
        }
    }
}
