//! Which threads are in a call on which objects.
//!
//! It tells a thread's outermost call on an object from the others, and whether another thread may have changed that
//! object, or any other, under a clause.

mod open;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use base::event::{ObjectId, ThreadId};
use parking_lot::MutexGuard;

use self::open::Open;
use crate::frame::shards::{SHARDS, Shards};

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
struct Shard {
    open: Open,
    departures: Vec<Departure>,
}

#[derive(Default)]
pub(super) struct Visits {
    shards: Shards<Shard>,
    /// Ticks at the entry of each call that may want to know what other threads have done since.
    clock: Arc<AtomicU64>,
    /// A host reads the clock for the calls that it keeps back, without moving it. So each departure has to.
    is_read_by_host: AtomicBool,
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
        let clock = Arc::new(self.clock.load(Ordering::Relaxed).into());
        Self { shards: self.shards.clone(), clock, is_read_by_host: false.into() }
    }
}

impl Visits {
    fn shard(&self, object: ObjectId) -> MutexGuard<'_, Shard> {
        self.shards.lock((object.0 % SHARDS as u64) as usize)
    }

    /// A time that is later than every departure so far.
    pub(super) fn tick(&self) -> u64 {
        self.clock.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// From now on, what it says is later than every departure so far.
    pub(super) fn lend_clock(&self) -> Arc<AtomicU64> {
        self.is_read_by_host.store(true, Ordering::Relaxed);
        self.tick();
        self.clock.clone()
    }

    #[inline]
    fn time_of_departure(&self) -> u64 {
        match self.is_read_by_host.load(Ordering::Relaxed) {
            true => self.clock.fetch_add(1, Ordering::Relaxed),
            false => self.clock.load(Ordering::Relaxed),
        }
    }

    pub(super) fn enter(&self, object: ObjectId, thread: ThreadId) -> Window {
        let departures = self.shard(object).open.enter(object, thread);
        Window { object, thread, departures: departures.unwrap_or(0), is_outermost: departures.is_none() }
    }

    pub(super) fn leave(&self, window: Window) {
        if window.is_outermost {
            let mut register = self.shard(window.object);
            register.depart(window, self.time_of_departure());
            register.open.leave(window.object, window.thread);
        }
    }

    pub(super) fn sleep(&self, window: Window) {
        let mut register = self.shard(window.object);
        register.depart(window, self.time_of_departure());
        register.open.sleep(window.object, window.thread);
    }

    /// Goes on with a visit as another thread.
    pub(super) fn transfer(&self, window: Window, thread: ThreadId) -> Window {
        self.leave(window);
        self.enter(window.object, thread)
    }

    /// Starts the window afresh.
    pub(super) fn wake(&self, window: &mut Window) {
        let open = &mut self.shard(window.object).open;
        open.wake(window.object, window.thread);
        window.departures = open.departures(window.object, window.thread).unwrap_or(window.departures);
    }

    /// Whether another thread has been in the object during the window. Calls that hold the object's lock exclude each
    /// other, so they overlap only one that does not.
    pub(super) fn overlapped(&self, window: Window) -> bool {
        let open = &self.shard(window.object).open;
        open.has_other_awake(window.object, window.thread)
            || open.departures(window.object, window.thread).is_some_and(|now| now != window.departures)
    }

    /// Whether another thread is in a call on an object, or has left one since a [`tick`](Self::tick).
    pub(super) fn has_had_other(&self, object: ObjectId, thread: ThreadId, since: u64) -> bool {
        let register = self.shard(object);
        let last = register.departures.get(departure_of(object));
        last.is_some_and(|last| since <= if last.thread == thread { last.others } else { last.time })
            || register.open.has_other_awake(object, thread)
    }
}

/// The same operations for a caller that has the visits to itself, and so needs neither locks nor atomic changes.
impl Visits {
    #[inline]
    fn shard_alone(&mut self, object: ObjectId) -> &mut Shard {
        self.shards.get_mut((object.0 % SHARDS as u64) as usize)
    }

    /// Whether no thread is in the object, or in any other of its shard.
    #[inline]
    pub(super) fn is_quiet(&mut self, object: ObjectId) -> bool {
        self.shard_alone(object).open.is_empty()
    }

    #[inline]
    pub(super) fn tick_alone(&mut self) -> u64 {
        let time = self.clock.load(Ordering::Relaxed) + 1;
        self.clock.store(time, Ordering::Relaxed);
        time
    }

    /// For an object that [`is_quiet`](Self::is_quiet).
    #[inline]
    pub(super) fn enter_alone(&mut self, object: ObjectId, thread: ThreadId) -> Window {
        self.shard_alone(object).open.enter(object, thread);
        Window { object, thread, departures: 0, is_outermost: true }
    }

    /// For an outermost window.
    #[inline(always)]
    pub(super) fn leave_alone(&mut self, window: &Window) {
        let time = self.time_of_departure();
        let shard = self.shard_alone(window.object);
        shard.depart(*window, time);
        shard.open.leave(window.object, window.thread);
    }
}

/// What a call visits in place of an object that it is not on, but has a clause about. Such a call is likely to change
/// the object, in ways that no contract sees: by writing its fields, or by calling the platform's code.
pub(super) fn as_neighbour(object: ObjectId) -> ObjectId {
    ObjectId(object.0 ^ (1 << 62) ^ (SHARDS as u64 * DEPARTURES / 2))
}

#[inline]
fn departure_of(object: ObjectId) -> usize {
    (object.0 / SHARDS as u64 % DEPARTURES) as usize
}

impl Shard {
    /// Notes when the object was left.
    #[inline(always)]
    fn depart(&mut self, window: Window, time: u64) {
        if time > 0 {
            let at = departure_of(window.object);
            if at >= self.departures.len() {
                self.departures.resize(at + 1, Departure::default());
            }
            let last = self.departures[at];
            let others = if last.thread == window.thread { last.others } else { last.time };
            self.departures[at] = Departure { thread: window.thread, time, others };
        }
    }
}
