//! Lets a scenario go on in the tasks that it hands to other threads, and in its coroutines.
//!
//! A scenario belongs to its thread, and needs no lock, until that thread hands a task on. It then moves to a table that
//! threads share. The thread keeps a *bond* with it, and the task gets a [`Cause`] that names it. For each of their events,
//! either thread borrows the scenario back among its own, so matching is the same as ever.
//!
//! ```text
//! thread 1                      thread 2                     the scenario
//! call place                                                 begins on thread 1
//! hands task 7 on                                            moves to the table
//!                               call reserve, in task 7      is borrowed, and takes the call
//!                               return of reserve            is borrowed
//! return of place                                            is borrowed, and has held
//! ```
//!
//! The cause outlasts the scenario. It still says whose asynchronous messages the task's calls are, and what an
//! asynchronous arrow in a `neg` forbids it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use base::event::TaskId;
use compile::sequence::graph::{DiagramId, Start};
use hashbrown::HashMap;
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::board::{Change, GroupId};
use super::explain::{Occasion, report};
use super::fit::Seen;
use super::matcher::{Failure, Limit};
use super::scenario::{Boxed, Key, Scenario};
use super::{Local, Shared};
use crate::frame::shards::Shards;
use crate::frame::{CallNumber, Footprint, Frame, Step};
use crate::link::Linkage;

/// How long a thread waits for a scenario. The thread that has it may be in a guard's query, which waits for this one.
const PATIENCE: Duration = Duration::from_secs(1);

/// What a task belongs to.
#[derive(Default)]
pub(super) struct Cause {
    /// The calls that were open when it was handed on, outermost first.
    pub frames: Vec<Frame>,
    /// The scenarios that those were in, each with the group of its asynchronous messages.
    scenarios: Vec<(DiagramId, Key, GroupId)>,
    /// Copies of those that forbid their tasks something.
    pub prohibitions: Vec<Scenario>,
}

/// A task that the thread is in, until the call with this number ends.
#[derive(Clone)]
pub(super) struct Entered {
    task: TaskId,
    pub number: CallNumber,
    pub cause: Arc<Cause>,
    /// The scenarios whose prohibition it has broken. A wrapper that passes the call on does not break it again.
    pub broken: Vec<Key>,
}

/// Says that a shared scenario has open calls on this thread.
#[derive(Clone, Copy)]
pub(super) struct Bond {
    diagram: DiagramId,
    pub key: Key,
    /// The number of its outermost call.
    root: CallNumber,
    /// That call is this thread's, so the scenario comes back here when it is between calls.
    is_home: bool,
}

#[derive(Default)]
struct Slot {
    scenario: Mutex<Option<Boxed>>,
    /// A thread has given up waiting for it, so it has missed an event.
    has_gap: AtomicBool,
}

#[derive(Default)]
pub(super) struct Tasks {
    causes: Shards<HashMap<TaskId, Arc<Cause>>>,
    scenarios: Shards<HashMap<Key, Arc<Slot>>>,
}

impl Clone for Tasks {
    fn clone(&self) -> Self {
        let scenarios = self.scenarios.clone();
        for mut shard in scenarios.each() {
            for slot in shard.values_mut() {
                let (scenario, has_gap) = (slot.scenario.lock().clone(), slot.has_gap.load(Ordering::Relaxed));
                *slot = Arc::new(Slot { scenario: Mutex::new(scenario), has_gap: has_gap.into() });
            }
        }
        Self { causes: self.causes.clone(), scenarios }
    }
}

impl Tasks {
    pub fn drop_task(&self, task: TaskId) {
        self.causes.of(task.0).remove(&task);
    }

    fn slot(&self, key: Key) -> Option<Arc<Slot>> {
        self.scenarios.of(key.1).get(&key).cloned()
    }

    /// A copy of each scenario that a thread would borrow, for showing it.
    pub fn copies(&self, local: &Local) -> Vec<Boxed> {
        let slots = local.bonded().into_iter().filter_map(|(key, ..)| self.slot(key));
        slots.filter_map(|slot| slot.scenario.try_lock()?.clone()).collect()
    }
}

impl Local {
    /// Whether the thread's events may be for shared scenarios. They are then matched in their second phase.
    #[inline]
    pub(super) fn shares(&self) -> bool {
        !self.bonds.is_empty() || !self.entered.is_empty()
    }

    /// Notes the task of a call that starts, if it is not that of the call around it.
    #[inline]
    pub(super) fn enter(&mut self, shared: &Shared, number: CallNumber, step: &Step<'_>) {
        if let Some(task) = step.task().filter(|&task| self.entered.last().is_none_or(|it| it.task != task)) {
            let cause = shared.tasks.causes.of(task.0).get(&task).cloned().unwrap_or_default();
            self.entered.push(Entered { task, number, cause, broken: Vec::new() });
        }
    }

    /// The shared scenarios that the thread's calls are for, in the order in which threads lock them, each with whether
    /// it is so only by way of a task. As ever, a scenario ignores one of its diagram that has begun inside it.
    fn bonded(&self) -> SmallVec<[(Key, DiagramId, bool); 2]> {
        let is_clear = |diagram, from| !self.openers.iter().any(|&(number, of)| of == diagram && number >= from);
        let own = self.bonds.iter().filter(|bond| is_clear(bond.diagram, bond.root + 1));
        let mut all = SmallVec::<[_; 2]>::from_iter(own.map(|bond| (bond.key, bond.diagram, false)));
        if let Some(task) = self.entered.last() {
            let handed = task.cause.scenarios.iter().filter(|&&(diagram, ..)| is_clear(diagram, task.number));
            all.extend(handed.map(|&(diagram, key, _)| (key, diagram, true)));
        }
        all.sort_unstable();
        all.dedup_by_key(|(key, ..)| *key);
        all
    }

    /// What borrowing touches. The end of a call may bring any of its scenarios back into view.
    pub(super) fn footprint_of_shared(&self, linkage: &Linkage) -> Footprint {
        let handed = self.entered.last().into_iter().flat_map(|task| &task.cause.scenarios).map(|it| it.0);
        let diagrams = self.bonds.iter().map(|bond| bond.diagram).chain(handed);
        diagrams.map(|diagram| Footprint::spec(linkage.compiled().sequences.diagrams[diagram].spec)).collect()
    }

    /// Does `work` with the shared scenarios among the thread's own.
    pub(super) fn borrow<'s>(
        &mut self,
        shared: &Shared,
        step: &mut Step<'s>,
        work: impl FnOnce(&mut Self, &mut Step<'s>),
    ) {
        let slots: SmallVec<[_; 2]> = self.bonded().into_iter().map(|it| (it, shared.tasks.slot(it.0))).collect();
        let mut loans = SmallVec::<[_; 2]>::new();
        for &((key, diagram, is_foreign), ref slot) in &slots {
            let Some(slot) = slot else {
                self.bonds.retain(|bond| bond.key != key);
                continue;
            };
            let patience = if slot.has_gap.load(Ordering::Relaxed) { Duration::ZERO } else { PATIENCE };
            let Some(mut loan) = slot.scenario.try_lock().or_else(|| slot.scenario.try_lock_for(patience)) else {
                slot.has_gap.store(true, Ordering::Relaxed);
                continue;
            };
            match loan.take() {
                Some(scenario) if slot.has_gap.load(Ordering::Relaxed) => {
                    let ending = report(&scenario, &Failure::Limit(Limit::Patience), None, Occasion::Other, step);
                    self.retire(scenario, ending, step);
                }
                Some(mut scenario) => {
                    scenario.round.is_foreign = is_foreign;
                    self.open[diagram].insert(0, scenario);
                }
                None => {}
            }
            loans.push((key, diagram, loan));
        }
        work(self, step);
        // Another thread may have the scenario next, and what it tells the board must come after this.
        self.update_boards(shared, step);
        for (key, diagram, mut loan) in loans {
            let at = self.open[diagram].iter().position(|scenario| scenario.key == key);
            let is_home = self.bonds.iter().any(|bond| bond.key == key && bond.is_home);
            match at {
                Some(at) if is_home && self.open[diagram][at].innermost.is_none() => {
                    self.open[diagram][at].is_shared = false;
                }
                Some(at) => {
                    *loan = Some(self.open[diagram].remove(at));
                    continue;
                }
                None => {}
            }
            shared.tasks.scenarios.of(key.1).remove(&key);
            self.bonds.retain(|bond| bond.key != key);
        }
        self.lend(shared);
    }

    /// Moves to the table the scenarios that have just become shared.
    fn lend(&mut self, shared: &Shared) {
        for at in 0..self.bonds.len() {
            let Bond { diagram, key, .. } = self.bonds[at];
            if let Some(at) = self.open[diagram].iter().position(|scenario| scenario.key == key) {
                let scenario = Mutex::new(Some(self.open[diagram].remove(at)));
                shared.tasks.scenarios.of(key.1).insert(key, Arc::new(Slot { scenario, has_gap: false.into() }));
            }
        }
    }

    /// Bonds the thread with each of its scenarios that has an open call, as those are about to be shared.
    fn bond(&mut self, step: &Step<'_>) {
        for diagram in self.open.indices() {
            let is_standing = step.linkage.compiled().sequences.diagrams[diagram].start == Start::Standing;
            for scenario in self.open[diagram].iter_mut().filter(|it| !it.is_shared && !is_standing) {
                if let Some(root) = scenario.root() {
                    scenario.is_shared = true;
                    self.bonds.push(Bond { diagram, key: scenario.key, root, is_home: true });
                }
            }
        }
    }

    pub(super) fn hand_on(&mut self, shared: &Shared, task: TaskId, frames: &[Frame], step: &mut Step<'_>) {
        // The thread may be in a task in which it has made no call yet.
        let depth = self.entered.len();
        self.enter(shared, frames.last().map_or(0, |frame| frame.number) + 1, step);
        let mut cause = Cause::default();
        self.borrow(shared, step, |local, step| {
            local.bond(step);
            for diagram in local.open.indices() {
                for scenario in local.open[diagram].iter_mut().filter(|scenario| scenario.is_shared) {
                    cause.add(scenario, step);
                    if let (false, Some(group)) = (std::mem::replace(&mut scenario.has_tasks, true), scenario.group) {
                        local.spare.changes.push((diagram, group, Change::HandedOn));
                    }
                }
            }
        });
        let mut own = frames;
        if let Some(outer) = self.entered.last() {
            own = &frames[frames.partition_point(|frame| frame.number < outer.number)..];
            cause.inherit(&outer.cause);
        }
        cause.frames.extend_from_slice(&own[own.len().saturating_sub(Frame::INHERITED)..]);
        cause.frames.drain(..cause.frames.len().saturating_sub(Frame::INHERITED));
        self.entered.truncate(depth);
        shared.tasks.causes.of(task.0).insert(task, Arc::new(cause));
    }

    /// Gives a coroutine's new thread the calls from this number on. A scenario that lies within them goes with them,
    /// and one that began around them is shared.
    pub(super) fn share_with(&mut self, to: &mut Self, shared: &Shared, first: CallNumber, step: &mut Step<'_>) {
        let goes = |scenario: &Scenario| scenario.ends_with.or(scenario.root()).is_some_and(|root| root >= first);
        let moved = Vec::from_iter(self.suspended.extract_if(.., |(number, _)| *number >= first));
        for (number, mut scenario) in moved {
            match scenario.root().filter(|&root| root < first) {
                Some(root) => {
                    scenario.is_shared = true;
                    self.bonds.push(Bond { diagram: scenario.diagram, key: scenario.key, root, is_home: true });
                    self.open[scenario.diagram].push(scenario);
                }
                None => to.suspended.push((number, scenario)),
            }
        }
        for diagram in self.open.indices() {
            to.open[diagram]
                .extend(self.open[diagram].extract_if(.., |scenario| !scenario.is_shared && goes(scenario)));
        }
        self.bond(step);
        self.lend(shared);
        to.openers.clone_from(&self.openers);
        to.checks.extend(self.checks.extract_if(.., |(number, ..)| *number >= first));
        to.bonds.extend(self.bonds.iter().map(|&bond| Bond { is_home: bond.is_home && bond.root >= first, ..bond }));
        to.entered.clone_from(&self.entered);
        self.openers.retain(|&(number, _)| number < first);
        self.bonds.retain(|bond| bond.root < first);
        self.entered.retain(|task| task.number < first);
    }

    /// Before the thread ends, takes back the scenarios that it began.
    pub(super) fn reclaim(&mut self, shared: &Shared) {
        self.entered.clear();
        for Bond { diagram, key, .. } in self.bonds.drain(..).filter(|bond| bond.is_home) {
            let slot = shared.tasks.scenarios.of(key.1).remove(&key);
            let loan = slot.as_ref().map(|slot| &slot.scenario);
            let loan = loan.and_then(|it| it.try_lock().or_else(|| it.try_lock_for(PATIENCE)));
            self.open[diagram].extend(loan.and_then(|mut loan| loan.take()));
        }
    }

    /// The groups whose asynchronous message the call may be by its cause, and whether that cause is a task.
    pub(super) fn causes_of(&self, diagram: DiagramId, seen: &Seen<'_>) -> (SmallVec<[GroupId; 2]>, bool) {
        let task = self.entered.last();
        let is_around = |scenario: &&Boxed| {
            let root = scenario.root().filter(|&root| task.is_none_or(|task| root >= task.number));
            root.is_some_and(|root| seen.outer.binary_search_by_key(&root, |frame| frame.number).is_ok())
        };
        let mut groups =
            SmallVec::from_iter(self.open[diagram].iter().rev().filter(is_around).filter_map(|it| it.group));
        let (around, handed) = (groups.len(), task.into_iter().flat_map(|task| &task.cause.scenarios));
        groups.extend(handed.filter(|it| it.0 == diagram).map(|it| it.2));
        let is_task = groups.len() > around;
        (groups, is_task)
    }
}

impl Cause {
    fn add(&mut self, scenario: &Scenario, step: &Step<'_>) {
        let specs = &step.linkage.compiled().sequences;
        self.scenarios.push((scenario.diagram, scenario.key, scenario.group.unwrap_or(scenario.key)));
        self.prohibitions.extend(scenario.prohibition(specs));
    }

    /// A task of a task belongs to what that does, but for the diagrams that have a newer scenario.
    fn inherit(&mut self, outer: &Self) {
        let own = Vec::from_iter(self.scenarios.iter().map(|it| it.0));
        self.scenarios.extend(outer.scenarios.iter().filter(|it| !own.contains(&it.0)));
        self.prohibitions.extend(outer.prohibitions.iter().filter(|it| !own.contains(&it.diagram)).cloned());
        self.frames.clone_from(&outer.frames);
    }
}
