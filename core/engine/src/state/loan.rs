//! Lets a host step an object's instances for a time, and takes them back.
//!
//! An instance is *lent* to the object of its last role. It stays in the table, and whatever meets it there first has the
//! host give it back. One that the host has started itself is *new*, and joins the table only then.
//!
//! The object may be in a call when another thread wants its instances. That call is then fed *early* by the other
//! thread, so that the two are seen to overlap, and its own thread later takes over what came of it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use base::event::{Datum, Object, ObjectId, PlaceId, ThreadId};
use base::host::{Answer, Question};
use base::types::{MethodId, TypeId};
use compile::Compiled;
use compile::state::{Machine, TriggerId};
use hashbrown::HashMap;
use ocl::Value;
use parking_lot::{Mutex, MutexGuard};

use super::crowd::Rank;
use super::doubt::Why;
use super::instance::{Birth, Fate, Instance, ThreadName};
use super::table::{Handle, TableShard};
use super::{Local, Shared};
use crate::frame::{Frame, Step};
use crate::stepper::Configuration;

/// All that decides what an instance at rest does next, and what is counted for it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Detached {
    pub machine: usize,
    /// A variable that is unknown here stays as the table has it.
    pub now: Configuration,
    /// Those of its objects, which compare by their ids alone.
    pub types: Vec<TypeId>,
    /// The trigger that it took last.
    pub last: Option<TriggerId>,
    pub is_new: bool,
    pub is_first_sight: bool,
}

/// A transition that a host has taken.
#[derive(Clone, Copy)]
pub(crate) struct Taken {
    pub trigger: TriggerId,
    pub place: Option<PlaceId>,
    pub times: u32,
}

impl Detached {
    /// Whether nothing could be found of it once the object of its last role is gone.
    pub fn is_spent_alone(&self, machine: &Machine) -> bool {
        let mut instance = self.instance(&Arc::default());
        instance.gone = 1 << (machine.roles.len() - 1);
        instance.fate(machine) == Fate::Spent
    }

    fn instance(&self, thread: &ThreadName) -> Instance {
        let (thread, is_first_sight) = (thread.clone(), self.is_first_sight);
        let birth = Birth { thread, place: None, stack: None, test: None, is_first_sight, had_calls: false };
        Instance::new(self.machine, self.now.clone(), birth)
    }
}

impl Instance {
    fn borrower(&self, program: &Compiled) -> Option<Object> {
        self.now.object(program.machines.0[self.machine].roles.len() - 1)
    }

    fn detach(&self, machine: &Machine, object: ObjectId) -> Option<Detached> {
        let (own, others) = self.now.values[..machine.roles.len()].split_last()?;
        let is_it = |value: &Value| value.as_object().is_some_and(|it| it.id == object);
        let is_scalar = |value: &Value| {
            matches!(value, Value::Null | Value::Unknown | Value::Bool(_) | Value::Int(..) | Value::Str(_))
        };
        let is_its_own = is_it(own) && !others.iter().any(is_it) && self.now.is_whole(machine) && self.gone == 0;
        let is_certain = !self.is_lost && self.doubt.is_none() && self.rank == Rank::Alone && !self.overlap.is_busy();
        (is_its_own && is_certain && self.now.values[machine.roles.len()..].iter().all(is_scalar)).then(|| Detached {
            machine: self.machine,
            now: self.now.clone(),
            types: self.now.values.iter().filter_map(Value::as_object).map(|object| object.ty).collect(),
            last: self.history.last().map(|last| last.trigger as TriggerId),
            is_new: false,
            is_first_sight: self.birth.is_first_sight,
        })
    }
}

/// Has the host give the instance back, if it is lent.
#[inline]
pub(super) fn recall(shard: &mut MutexGuard<'_, TableShard>, handle: Handle, step: &mut Step<'_>) {
    if shard.get(handle).is_some_and(|instance| instance.is_lent) {
        recall_lent(shard, handle, step);
    }
}

#[cold]
fn recall_lent(shard: &mut MutexGuard<'_, TableShard>, handle: Handle, step: &mut Step<'_>) {
    /// Its borrower may take it again while the shard is unlocked.
    const TRIES: usize = 1000;
    for _ in 0..TRIES {
        let lent = shard.get(handle).filter(|instance| instance.is_lent);
        let Some(borrower) = lent.and_then(|instance| instance.borrower(step.linkage.compiled())) else { return };
        match MutexGuard::unlocked(shard, || step.host.ask(&Question::Recall(borrower))) {
            Answer::Value(Datum::Bool(true)) => {}
            Answer::Value(Datum::Bool(false)) => return,
            _ => break,
        }
    }
    shard.get(handle).filter(|it| it.is_lent).into_iter().for_each(|stale| stale.doubt_everything(Why::Overlap));
}

impl Shared {
    fn holding(&self, object: ObjectId) -> Vec<Handle> {
        let mut handles = Vec::new();
        self.table.lists.read_all(object.0, &mut handles);
        handles.sort_unstable();
        handles.dedup();
        handles
    }

    /// Lends every instance that holds the object, if all are at rest and `accept` takes them.
    pub fn lend<T>(
        &self,
        program: &Compiled,
        object: ObjectId,
        accept: impl FnOnce(Vec<Detached>) -> Option<T>,
    ) -> Option<T> {
        let lend = |handle: Handle| {
            let mut shard = self.table.lock(handle);
            let instance = shard.get(handle)?;
            let machine = &program.machines.0[instance.machine];
            let detached = instance.detach(machine, object)?;
            // Calls that mean nothing to it now may come to matter.
            self.table.unpark(machine, instance, handle);
            instance.is_lent = true;
            Some(detached)
        };
        let accepted = self.holding(object).into_iter().map(lend).collect::<Option<_>>().and_then(accept);
        if accepted.is_none() {
            self.release(program, object);
        }
        accepted
    }

    /// Brings an instance up to date with what a host has made of it. It stays lent until [`release`](Self::release).
    /// With `has_gap`, the host has taken more transitions than it kept.
    pub fn restore(
        &self,
        program: &Compiled,
        detached: &Detached,
        (taken, has_gap): (&[Taken], bool),
        thread: &ThreadName,
    ) {
        let (machine, mut found) = (&program.machines.0[detached.machine], Vec::new());
        let new =
            || self.table.insert(machine, Instance { is_lent: true, ..detached.instance(thread) }, &mut Vec::new());
        let made = detached.is_new.then(new).flatten().map(|(handle, _)| handle);
        let Some(handle) = made.or_else(|| self.table.find(machine, detached.machine, &detached.now, &mut found))
        else {
            return;
        };
        let mut shard = self.table.lock(handle);
        let Some(instance) = shard.get(handle) else { return };
        // Two threads made the first calls on its object at once, and each started an instance.
        if detached.is_new && made.is_none() {
            return instance.doubt_everything(Why::Overlap);
        }
        let mut now = detached.now.clone();
        for (value, kept) in now.values.iter_mut().zip(&instance.now.values).filter(|(it, _)| **it == Value::Unknown) {
            value.clone_from(kept);
        }
        instance.version = instance.version.wrapping_add(u32::from(now != instance.now));
        instance.now = now;
        if has_gap {
            instance.history.clear();
        }
        for &Taken { trigger, place, times } in taken {
            instance.remember(trigger, place, thread);
            instance.history.last_mut().into_iter().for_each(|last| last.times = last.times.saturating_add(times - 1));
            instance.overlap.note_calls();
        }
    }

    /// Ends the loan of the instances that have the object in their last role.
    pub fn release(&self, program: &Compiled, object: ObjectId) {
        for handle in self.holding(object) {
            let mut shard = self.table.lock(handle);
            let own = shard.get(handle).filter(|it| it.borrower(program).is_some_and(|it| it.id == object));
            own.into_iter().for_each(|instance| instance.is_lent = false);
        }
    }

    /// Drops a lent instance that has come to its end.
    pub fn retire(&self, program: &Compiled, detached: &Detached) {
        let machine = &program.machines.0[detached.machine];
        if let Some(handle) = self.table.find(machine, detached.machine, &detached.now, &mut Vec::new()) {
            self.table.remove(&mut self.table.lock(handle), machine, handle);
        }
    }

    /// After a rehearsal, every instance with the triggers in its history. It is `None` unless all could be lent.
    pub fn detach_all(&self, program: &Compiled, object: ObjectId) -> Option<Vec<(Detached, Vec<TriggerId>)>> {
        let detach = |(_, handle)| {
            let mut shard = self.table.lock(handle);
            let instance = shard.get(handle).filter(|instance| !instance.birth.had_calls)?;
            let history = instance.history.iter().map(|taken| taken.trigger as TriggerId).collect();
            Some((instance.detach(&program.machines.0[instance.machine], object)?, history))
        };
        self.table.select(|_| Some(0)).into_iter().map(detach).collect()
    }

    /// Keeps the one open call of a thread's state for that thread's real state.
    pub fn keep_early(&self, thread: ThreadId, local: Local) {
        if let Some(key) = local.calls.last().and_then(|call| key(thread, &call.frame)) {
            self.early.calls.lock().insert(key, local);
            self.early.count.fetch_add(1, Ordering::Release);
        }
    }

    /// As the run ends, closes the early calls that never ended, and recalls the instances whose last state matters.
    pub(super) fn settle_loans(&self, step: &mut Step<'_>) {
        let machines = &step.linkage.compiled().machines.0;
        let matters = |it: &Instance| (it.is_lent && machines[it.machine].must_end.is_some()).then_some(0);
        for (_, handle) in self.table.select(matters) {
            recall(&mut self.table.lock(handle), handle, step);
        }
        let open = std::mem::take(&mut *self.early.calls.lock());
        open.into_values().for_each(|mut local| local.abandon_calls(self, step));
    }
}

impl Local {
    /// The state of a thread that is not the current one.
    pub fn named(name: ThreadName) -> Self {
        Self { name: Some(name), ..Self::default() }
    }
}

type Key = (ThreadId, Object, MethodId);

fn key(thread: ThreadId, frame: &Frame) -> Option<Key> {
    Some((thread, frame.receiver?, frame.method))
}

/// The calls that have been fed early, and that their own threads have yet to feed.
#[derive(Default)]
pub(super) struct EarlyCalls {
    calls: Mutex<HashMap<Key, Local>>,
    /// Spares every other call the lock.
    count: AtomicUsize,
}

impl Clone for EarlyCalls {
    fn clone(&self) -> Self {
        Self { calls: Mutex::new(self.calls.lock().clone()), count: self.count.load(Ordering::Relaxed).into() }
    }
}

impl EarlyCalls {
    #[inline]
    pub fn take(&self, thread: ThreadId, frame: &Frame) -> Option<Local> {
        if self.count.load(Ordering::Acquire) == 0 {
            return None;
        }
        let early = self.calls.lock().remove(&key(thread, frame)?)?;
        self.count.fetch_sub(1, Ordering::Relaxed);
        Some(early)
    }
}
