//! Steps one instance for one call, atomically, and with no lock held while an expression runs.
//!
//! A step works on a copy of the configuration. It is put back if no other thread has changed the instance meanwhile,
//! and is taken again otherwise.

use compile::state::{Machine, Mentions, TransitionId, TriggerId, VertexId};
use ocl::{Effect, Env};
use parking_lot::MutexGuard;
use report::{Blame, Notice};
use smallvec::SmallVec;

use super::crowd::Rank;
use super::delivery::{Delivery, Reached};
use super::deviation::{Deviation, DeviationKind};
use super::doubt::{Narrowing, Why};
use super::field::Watch;
use super::instance::Instance;
use super::loan::recall;
use super::overlap::Arrival;
use super::table::{Handle, TableShard};
use crate::frame::Step;
use crate::link::state::Part;
use crate::stepper::{CallOutcome, Configuration, Offer, Reaction, Shortcut, Stop, shortcut};

/// What the end of a call has to do for an instance that it reached.
#[derive(Clone)]
pub(super) struct Visit {
    pub machine: usize,
    pub handle: Handle,
    arrival: Arrival,
    /// The instance's version when this call last stepped it.
    version: u32,
    /// Those that the call had for the instance when it arrived. None if it created the instance.
    pub mentions: Mentions,
    waits: bool,
    is_deferred: bool,
    taken: SmallVec<[TransitionId; 2]>,
    /// The states whose invariants are due.
    pub entered: SmallVec<[VertexId; 2]>,
    /// Whether an overlap could explain them is known only once the call is over.
    pub deviations: Vec<Deviation>,

    pub narrowing: Option<Box<Narrowing>>,
    /// Known once the call is over.
    pub was_overlapped: bool,
    /// For a machine with `state-is`.
    pub watch: Option<Box<Watch>>,
}

impl Visit {
    pub fn new(machine: usize, handle: Handle, arrival: Arrival) -> Self {
        let (version, waits, is_deferred, taken, entered, deviations) = Default::default();
        let (mentions, narrowing, was_overlapped) = Default::default();
        Self {
            machine,
            handle,
            arrival,
            version,
            mentions,
            waits,
            is_deferred,
            taken,
            entered,
            deviations,
            narrowing,
            was_overlapped,
            watch: None,
        }
    }

    fn has_work(&self) -> bool {
        self.waits
            || self.arrival.is_counted()
            || !self.entered.is_empty()
            || !self.deviations.is_empty()
            || self.narrowing.is_some()
    }

    pub fn needs_outcome(&self) -> bool {
        self.waits || self.narrowing.as_ref().is_some_and(|narrowing| narrowing.waits())
    }

    pub fn has_moved(&self) -> bool {
        !self.taken.is_empty()
    }

    /// Whether it has taken one of the call's [guesses](Part::guesses).
    pub fn has_guessed(&self, part: &Part) -> bool {
        self.taken.iter().any(|taken| part.guesses.contains(taken))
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

pub(super) fn notify(effects: impl IntoIterator<Item = Effect>, machine: &Machine, step: &mut Step<'_>) {
    let spec = &step.linkage.compiled().spec(machine.spec).name;
    for effect in effects {
        match effect {
            Effect::Print(text) => step.notify(Notice::Print(text)),
            Effect::Signal(name) => step.notify(Notice::Signal { spec: spec.to_string(), name }),
            Effect::Stop => step.notify(Notice::Stop { spec: spec.to_string() }),
            _ => {}
        }
    }
}

impl Delivery<'_, '_> {
    /// The call meets an instance for the first time. `agreeing` gives the mentions whose objects are the instance's.
    pub fn arrive(
        &mut self,
        Reached { handle, crowded }: Reached,
        agreeing: impl Fn(&Configuration) -> Mentions,
        visits: &mut Vec<Visit>,
    ) {
        let (table, part) = (&self.shared.table, self.part);
        let is_stale = self.machine.reads_objects && self.is_disturbed(handle);
        let mut shard = table.lock(handle);

        if shard.get(handle).is_some_and(|instance| matches!(instance.rank, Rank::Follows(..))) {
            MutexGuard::unlocked(&mut shard, || self.shared.catch_up(self.machine, handle));
        }
        recall(&mut shard, handle, self.step);
        let Some(instance) = shard.get(handle) else { return };
        if let Some(index) = crowded {
            table.park(self.machine, instance, handle, index);
        }
        let is_own = |object| (0..self.machine.roles.len()).any(|role| instance.now.object(role) == Some(object));
        let mentions = agreeing(&instance.now);
        if instance.is_lost || mentions == 0 || self.is_inside(is_own) {
            return;
        }
        let was_quiet = !instance.overlap.is_busy();
        let arrival = match self.ending {
            None => instance.overlap.begin(part, instance.version),
            Some(_) => instance.overlap.arrive_late(part, instance.changed_at >= self.call.began),
        };
        if was_quiet {
            instance.now.copy_places(&mut instance.quiet_places);
        }
        if instance.overlap.is_racing(arrival) {
            instance.doubt_open_calls(self.machine, Why::Overlap);
        }
        // In both cases the call may belong before others that have ended, and that nothing remembers.
        if is_stale || (self.ending.is_some() && arrival.was_busy() && part.moves()) {
            instance.doubt_everything(Why::Overlap);
        }
        // While it was set aside, it missed calls that may matter in another state than the one guessed.
        if instance.doubt.is_some() && instance.parked != 0 {
            instance.doubt_everything(Why::Overlap);
            if crowded.is_none() {
                table.unpark(self.machine, instance, handle);
            }
        }
        let narrowing = if was_quiet && !arrival.was_busy() { instance.narrowing() } else { None };
        let at = visits.len();
        visits.push(Visit { mentions, narrowing, ..Visit::new(part.machine, handle, arrival) });
        self.advance(shard, &mut visits[at], mentions, true);
        if visits[at].narrowing.is_some() {
            self.narrow(&mut visits[at], mentions, true);
        }
        if !visits[at].has_work() && part.with_result == 0 {
            visits.truncate(at);
        }
    }

    /// Whether the host knows that another thread may have changed the object, so that its guards could have read it half way.
    fn is_disturbed(&mut self, handle: Handle) -> bool {
        let object = self.shared.table.lock(handle).get(handle).and_then(|instance| instance.now.object(0));
        object.is_some_and(|object| self.step.host.overlapped(object.id, false))
    }

    /// The call has ended, which some of the instances were waiting for.
    pub fn resume(&mut self, visits: &mut [Visit], agreeing: impl Fn(&Configuration) -> Mentions) {
        for visit in visits.iter_mut().filter(|visit| visit.machine == self.part.machine && visit.needs_outcome()) {
            let mut shard = self.shared.table.lock(visit.handle);
            let Some(mentions) = shard.get(visit.handle).map(|instance| agreeing(&instance.now)) else { continue };
            match visit.waits {
                true => self.advance(shard, visit, mentions, false),
                false => drop(shard),
            }
            if visit.narrowing.is_some() {
                self.narrow(visit, mentions, false);
            }
        }
    }

    fn advance(
        &mut self,
        mut shard: MutexGuard<'_, TableShard>,
        visit: &mut Visit,
        mentions: Mentions,
        is_first: bool,
    ) {
        let Some(instance) = shard.get(visit.handle).filter(|instance| !instance.is_lost) else { return };
        let offer = self.offer_for(mentions);
        let is_untried = is_first || self.tries_again(visit, instance);
        match shortcut(self.machine, &instance.now, &Offer { is_untried, taken: &visit.taken, ..offer }) {
            Some(shortcut) => self.take_shortcut(shortcut, instance, visit),
            None => self.step_copy(shard, visit, offer, is_first),
        }
    }

    /// A call that blocked and then threw, as on an interrupt, never took effect.
    fn tries_again(&self, visit: &Visit, instance: &Instance) -> bool {
        (visit.is_deferred || instance.version != visit.version) && !matches!(self.ending, Some(CallOutcome::Threw(_)))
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
    fn step_copy(
        &mut self,
        mut shard: MutexGuard<'_, TableShard>,
        visit: &mut Visit,
        offer: Offer<'_>,
        is_first: bool,
    ) {
        let taken = SmallVec::<[TransitionId; 2]>::from_slice(&visit.taken);
        loop {
            let Some(instance) = shard.get(visit.handle).filter(|instance| !instance.is_lost) else { return };
            self.scratch.now.clone_from(&instance.now);
            let version = instance.version;
            let offer = Offer { is_untried: is_first || self.tries_again(visit, instance), taken: &taken, ..offer };
            let reaction = match self.machine.is_plain {
                true => self.stepper().react(&offer),
                false => MutexGuard::unlocked(&mut shard, || self.stepper().react(&offer)),
            };
            let Some(instance) = shard.get(visit.handle) else { return };
            if instance.version != version {
                continue;
            }
            visit.waits = matches!(reaction, Ok(Reaction::Waits | Reaction::Blocks | Reaction::Moved { waits: true }));
            visit.is_deferred = matches!(reaction, Ok(Reaction::Blocks));
            visit.version = version;
            let kind = match reaction {
                Ok(Reaction::Moved { .. }) => return self.commit(instance, visit),
                Ok(Reaction::Refused) if taken.is_empty() => None,
                Ok(_) => return,
                Err(stop) => Some(stop),
            };
            // A guess that leads nowhere may just be the wrong guess.
            let is_final = instance.doubt.is_none();
            instance.is_lost |= is_final && kind.as_ref().is_some_and(|stop| !matches!(stop, Stop::NoBranch(_)));
            let instance = instance.clone();
            drop(shard);
            let kind = kind.map_or_else(|| self.explain(&offer), DeviationKind::Stopped);
            return visit.deviations.push(Deviation { kind, instance });
        }
    }

    /// Says why `scratch.now` refuses the call.
    pub fn explain(&mut self, offer: &Offer<'_>) -> DeviationKind {
        self.stepper().explain(offer);
        let trail = &mut self.scratch.trail;
        DeviationKind::Refused(std::mem::take(&mut trail.reasons), trail.has_wrong_result.then_some(Blame::Callee))
    }

    fn commit(&mut self, instance: &mut Instance, visit: &mut Visit) {
        if instance.now != self.scratch.now {
            instance.now.clone_from(&self.scratch.now);
            self.note_change(instance, visit.handle);
        }
        visit.version = instance.version;
        self.follow_trail(instance, visit);
    }

    pub fn note_change(&self, instance: &mut Instance, handle: Handle) {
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

        trail.triggers.iter().for_each(|&trigger| count(machine, trigger, instance, visit, self.step));
        trail.triggers.iter().for_each(|&trigger| instance.remember(trigger, self.call.frame.place, self.thread));
        let states = trail.entered.iter().filter_map(|&state| chart.vertices[state].element);
        let transitions = trail.transitions.iter().filter_map(|&id| chart.transitions[id].element);
        states.chain(transitions).for_each(|element| self.step.reach(element));
        for (span, explanation) in trail.failed_assertions.drain(..) {
            visit
                .deviations
                .push(Deviation { kind: DeviationKind::Assertion(span, explanation), instance: instance.clone() });
        }
        if machine.is_timed {
            // An internal transition does not enter its state anew.
            let internal = |state| {
                trail.transitions.iter().map(|&id| &chart.transitions[id]).any(|it| it.is_internal && it.to == state)
            };
            let entered = Vec::from_iter(trail.entered.iter().copied().filter(|&state| !internal(state)));
            instance.keep_time(visit.handle, &entered, self.step, &mut self.scratch.chores);
        }
        notify(trail.effects.drain(..), machine, self.step);
    }

    /// The call is over: checks the invariants, and reports what no overlap can explain.
    pub fn leave(&mut self, visit: &mut Visit) {
        if !visit.entered.is_empty() {
            self.check_invariants(visit);
        }
        if visit.narrowing.is_some() {
            self.check_ways(visit);
        }
        self.close(visit);
    }

    pub fn check_invariants(&mut self, visit: &mut Visit) {
        let (chart, table) = (&self.machine.chart, &self.shared.table);
        match table.lock(visit.handle).get(visit.handle) {
            Some(instance) if !instance.is_lost => self.scratch.now.clone_from(&instance.now),
            _ => return,
        }
        for &state in visit.entered.iter().filter(|&&state| self.scratch.now.is_active(chart, state)) {
            for invariant in &chart.vertices[state].invariants {
                let mut env = Env::new(self.step.linkage, self.step.host);
                let kind = match env.test(invariant, &self.scratch.now.values) {
                    Ok(true) => continue,
                    Ok(false) => DeviationKind::Invariant(state, env.explain(invariant, &self.scratch.now.values)),
                    Err(fault) => DeviationKind::Unchecked(fault),
                };
                let instance = table.lock(visit.handle).get(visit.handle).cloned();
                visit.deviations.extend(instance.map(|instance| Deviation { kind, instance }));
            }
        }
    }

    /// Ends the visit, and decides whether each of its deviations is a violation or inconclusive. It is also for a call
    /// that its thread never came back from, which has no `ending`.
    ///
    /// The rule is to raise no false alarm: a deviation is a violation only if no other order of overlapping calls, and
    /// no other state that the object may be in, would explain it.
    pub fn close(&mut self, visit: &mut Visit) {
        let (machine, part) = (self.machine, self.part);
        // These may ask the host, so they come before the lock.
        // A blameless call, such as an exempt caller's, cannot violate, so it has no refusal to pass to an alike call.
        let is_refused = part.moves() && visit.deviations.iter().any(Deviation::is_refusal) && !self.is_blameless();
        // A call that returned shows that the object was in a state that allows it. One that threw may have been turned
        // away by the object itself, and a blameless one may come in any state, so neither rules a state out.
        let is_trusted =
            visit.narrowing.is_some() && matches!(self.ending, Some(CallOutcome::Returned(_))) && !self.is_blameless();
        let mut shard = self.shared.table.lock(visit.handle);
        let (mut why, mut is_proven, arrival) = (None, false, visit.arrival);
        visit.was_overlapped = arrival.was_busy();
        if let Some(instance) = shard.get(visit.handle) {
            // The outcome that was to pick its transition will never come, so it may have taken effect or not. A
            // deferred call was still blocked, and has not.
            if self.ending.is_none() && visit.waits && !visit.is_deferred && part.moves() {
                instance.doubt_open_calls(machine, Why::Overlap);
            }
            // Had a prose transition happened unseen, the call would have led elsewhere. The instance goes on as drawn,
            // but a later call that fits only the other state must not be blamed.
            let is_first_guess = instance.doubt.is_none() && visit.has_guessed(part);
            if is_first_guess {
                instance.doubt_open_calls(machine, Why::Prose);
            }
            visit.was_overlapped = instance.overlap.end(part, arrival);
            // Of two overlapping `open()`s one is wrong in either order, so that is no cause for doubt. But the one
            // that was refused here may be the one that took effect, so the refusal goes to the last to end.
            if arrival.is_counted() {
                self.settle_refusal(instance, &mut visit.deviations, is_refused);
            }
            // In another order a refused call might have been taken, and then the instance has missed a move. After
            // that, or after a first guess, the set of states cannot be worked out: with no doubt until now, nothing
            // has kept the calls that overlapped this one and have ended. So any state is possible.
            let is_missed = |it: &Deviation| part.moves() && it.is_refusal() && it.depends_on_order(arrival);
            if visit.was_overlapped
                && (is_first_guess || (instance.doubt.is_none() && visit.deviations.iter().any(is_missed)))
            {
                instance.doubt_everything(Why::Overlap);
            }
            if machine.is_timed {
                instance.keep_time(visit.handle, &[], self.step, &mut self.scratch.chores);
            }
            // This call may end the doubt, but it was made in it, so the reason is taken first.
            why = instance.why();
            is_proven = why.is_some() && self.reconsider(instance, visit, is_trusted);
            if let Some(&taken) = visit.taken.last().filter(|_| machine.is_timed && why.is_some()) {
                instance.give_up_stays("its state became uncertain", self.step, &mut self.scratch.chores);
                instance.keep_time_after_doubt(visit.handle, taken, self.step, &mut self.scratch.chores);
            }
        }
        // The call may have left the instance with nothing ahead of it.
        let stranded = self.shared.review(&mut shard, self.step.linkage.compiled(), visit.handle);
        // Wording a finding asks the host, which may run the program's code.
        drop(shard);
        for deviation in std::mem::take(&mut visit.deviations) {
            // Doubt now excuses it, and so does doubt when it happened, which another call may have ended since.
            // Without either, an overlap excuses only what the other call could have caused, such as a guard that read
            // a field.
            let overlap = (visit.was_overlapped && deviation.depends_on_order(arrival)).then_some(Why::Overlap);
            let excuse = why.or(deviation.instance.why()).or(overlap);
            // A call that is wrong in every possible state has no excuse. An error keeps its own, since an expression
            // may have failed only in the state that was guessed.
            self.report(&deviation, excuse.filter(|_| !(is_proven && deviation.is_violation())));
        }
        if let Some(instance) = &stranded {
            super::end::report(instance, "was collected", self.step);
        }
    }
}
