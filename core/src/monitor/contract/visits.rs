//! Which threads are in a call on which objects.
//!
//! This is all that contracts share between threads. It tells a thread's outermost call on an object from the others,
//! and whether another thread may have changed the object under a clause.

use alloc::boxed::Box;
use alloc::vec::Vec;

use once_cell::race::OnceBox;
use parking_lot::{Mutex, MutexGuard};

use crate::event::{ObjectId, ThreadId};

/// Objects are spread over this many locks, each held for a few instructions and never while the host runs.
const SHARDS: usize = 64;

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
struct Shard(Mutex<Vec<Visit>>);

#[derive(Default)]
pub(crate) struct Visits(OnceBox<[Shard; SHARDS]>);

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
        let copy = Self::default();
        for shard in self.0.get().into_iter().flatten() {
            shard.0.lock().iter().for_each(|visit| copy.shard(visit.object).push(*visit));
        }
        copy
    }
}

impl Visits {
    fn shard(&self, object: ObjectId) -> MutexGuard<'_, Vec<Visit>> {
        let shards = self.0.get_or_init(|| Box::new(core::array::from_fn(|_| Shard::default())));
        shards[(object.0 % SHARDS as u64) as usize].0.lock()
    }

    pub(super) fn enter(&self, object: ObjectId, thread: ThreadId) -> Window {
        let mut visits = self.shard(object);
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
            let mut visits = self.shard(window.object);
            if let Some(own) = depart(&mut visits, window) {
                visits.swap_remove(own);
            }
        }
    }

    pub(super) fn sleep(&self, window: Window) {
        let mut visits = self.shard(window.object);
        if let Some(own) = depart(&mut visits, window) {
            visits[own].is_asleep = true;
        }
    }

    /// Starts the window afresh.
    pub(super) fn wake(&self, window: &mut Window) {
        if let Some(own) = self.shard(window.object).iter_mut().find(|visit| window.is_in(visit)) {
            own.is_asleep = false;
            window.departures = own.departures;
        }
    }

    /// Whether another thread has been in the object during the window. Calls that hold the object's lock exclude each
    /// other, so they overlap only one that does not.
    pub(super) fn overlapped(&self, window: Window) -> bool {
        let visits = self.shard(window.object);
        let mut same = visits.iter().filter(|visit| visit.object == window.object);
        same.any(|visit| if window.is_in(visit) { visit.departures != window.departures } else { !visit.is_asleep })
    }
}

impl Window {
    fn is_in(&self, visit: &Visit) -> bool {
        (visit.object, visit.thread) == (self.object, self.thread)
    }
}

/// Tells the object's other visits that this one has been there, and gives its index.
fn depart(visits: &mut [Visit], window: Window) -> Option<usize> {
    let mut own = None;
    for (index, visit) in visits.iter_mut().enumerate().filter(|(_, visit)| visit.object == window.object) {
        if visit.thread == window.thread {
            own = Some(index);
        } else {
            visit.departures = visit.departures.wrapping_add(1);
        }
    }
    own
}
