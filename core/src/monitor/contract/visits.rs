//! Which threads are in a call on which objects.
//!
//! It tells a thread's outermost call on an object from the others, and whether another thread may have changed that
//! object, or any other, under a clause.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicU64, Ordering};

use once_cell::race::OnceBox;
use parking_lot::{Mutex, MutexGuard};

use crate::event::{ObjectId, ThreadId};

/// Objects are spread over this many locks, each held for a few instructions and never while the host runs.
const SHARDS: usize = 64;

/// How many departures a shard keeps. Objects whose ids are a multiple of `SHARDS * DEPARTURES` apart share one, so that
/// memory stays bounded. That can only make a failure inconclusive.
const DEPARTURES: u64 = 256;

/// When an object was last left, by the clock of [`Visits`].
#[derive(Clone, Copy, Default)]
struct Departure {
    thread: ThreadId,
    time: u64,
    /// The same for all threads but that one.
    others: u64,
}

#[derive(Clone, Default)]
struct Register {
    open: Vec<Visit>,
    departures: Vec<Departure>,
}

/// A thread's outermost open call on an object.
#[derive(Clone, Copy)]
struct Visit {
    object: ObjectId,
    thread: ThreadId,
    /// It has given up the object's lock to wait.
    is_asleep: bool,
    /// How often another thread has left the object, or begun to wait in it, during this visit.
    departures: u32,
}

/// Aligned so that threads on different shards do not share a cache line.
#[derive(Default)]
#[repr(align(64))]
struct Shard(Mutex<Register>);

#[derive(Default)]
pub(super) struct Visits {
    shards: OnceBox<[Shard; SHARDS]>,
    /// Ticks at the entry of each call that may want to know what other threads have done since.
    clock: AtomicU64,
}

/// The time from a call's entry, or its waking, until now.
#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    pub object: ObjectId,
    thread: ThreadId,
    departures: u32,
    /// The call began the visit, and must end it.
    pub is_outermost: bool,
}

impl Clone for Visits {
    fn clone(&self) -> Self {
        let copy = Self { shards: OnceBox::new(), clock: self.clock.load(Ordering::Relaxed).into() };
        for (index, shard) in (0..).zip(self.shards.get().into_iter().flatten()) {
            copy.shard(ObjectId(index)).clone_from(&shard.0.lock());
        }
        copy
    }
}

impl Visits {
    fn shard(&self, object: ObjectId) -> MutexGuard<'_, Register> {
        let shards = self.shards.get_or_init(|| Box::new(core::array::from_fn(|_| Shard::default())));
        shards[(object.0 % SHARDS as u64) as usize].0.lock()
    }

    /// A time that is later than every departure so far.
    pub(super) fn tick(&self) -> u64 {
        self.clock.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(super) fn enter(&self, object: ObjectId, thread: ThreadId) -> Window {
        let visits = &mut self.shard(object).open;
        let own = visits.iter().find(|visit| (visit.object, visit.thread) == (object, thread));
        let window =
            Window { object, thread, departures: own.map_or(0, |own| own.departures), is_outermost: own.is_none() };
        if window.is_outermost {
            visits.push(Visit { object, thread, is_asleep: false, departures: 0 });
        }
        window
    }

    pub(super) fn leave(&self, window: Window) {
        if window.is_outermost {
            let mut register = self.shard(window.object);
            if let Some(own) = register.depart(window, self.clock.load(Ordering::Relaxed)) {
                register.open.swap_remove(own);
            }
        }
    }

    pub(super) fn sleep(&self, window: Window) {
        let mut register = self.shard(window.object);
        if let Some(own) = register.depart(window, self.clock.load(Ordering::Relaxed)) {
            register.open[own].is_asleep = true;
        }
    }

    /// Starts the window afresh.
    pub(super) fn wake(&self, window: &mut Window) {
        if let Some(own) = self.shard(window.object).open.iter_mut().find(|visit| window.is_in(visit)) {
            own.is_asleep = false;
            window.departures = own.departures;
        }
    }

    /// Whether another thread has been in the object during the window. Calls that hold the object's lock exclude each
    /// other, so they overlap only one that does not.
    pub(super) fn overlapped(&self, window: Window) -> bool {
        let visits = &self.shard(window.object).open;
        let mut same = visits.iter().filter(|visit| visit.object == window.object);
        same.any(|visit| if window.is_in(visit) { visit.departures != window.departures } else { !visit.is_asleep })
    }

    /// Whether another thread is in a call on an object, or has left one since a [`tick`](Self::tick).
    pub(super) fn has_had_other(&self, object: ObjectId, thread: ThreadId, since: u64) -> bool {
        let register = self.shard(object);
        let last = register.departures.get(departure_of(object));
        last.is_some_and(|last| since <= if last.thread == thread { last.others } else { last.time })
            || register.open.iter().any(|visit| visit.object == object && visit.thread != thread && !visit.is_asleep)
    }
}

impl Window {
    fn is_in(&self, visit: &Visit) -> bool {
        (visit.object, visit.thread) == (self.object, self.thread)
    }
}

fn departure_of(object: ObjectId) -> usize {
    (object.0 / SHARDS as u64 % DEPARTURES) as usize
}

impl Register {
    /// Tells the object's other visits that this one has been there, and gives its index.
    fn depart(&mut self, window: Window, time: u64) -> Option<usize> {
        if time > 0 {
            let at = departure_of(window.object);
            self.departures.resize(self.departures.len().max(at + 1), Departure::default());
            let last = self.departures[at];
            let others = if last.thread == window.thread { last.others } else { last.time };
            self.departures[at] = Departure { thread: window.thread, time, others };
        }
        let mut own = None;
        for (index, visit) in self.open.iter_mut().enumerate().filter(|(_, visit)| visit.object == window.object) {
            if visit.thread == window.thread {
                own = Some(index);
            } else {
                visit.departures = visit.departures.wrapping_add(1);
            }
        }
        own
    }
}
