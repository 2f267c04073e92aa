//! The program's clock, which stands still while any thread is in the agent or stopped at the console.
//!
//! One clock for all threads lets a duration start on one and end on another, and does not hold against a thread the time
//! that it waits for another's checks. Whether it did wait is not seen, so each thread also learns how much of the
//! standstill was for others. The clock runs only if a spec bounds a duration.

use std::cell::Cell;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use seqwatch_core::Time;

static CLOCK: OnceLock<Mutex<Clock>> = OnceLock::new();

thread_local! {
    /// How many pauses this thread is in, up to when they have been counted, and their sum that no event has claimed yet.
    static OWN: Cell<(usize, Option<Instant>, Duration)> = const { Cell::new((0, None, Duration::ZERO)) };
}

struct Clock {
    started: Instant,
    /// How many pauses are under way, and when the first of them began.
    pauses: usize,
    since: Instant,
    /// The length of those that are over.
    paused: Duration,
}

/// Holds the clock until it is dropped.
pub struct Pause(&'static Mutex<Clock>);

pub fn start() {
    let now = Instant::now();
    CLOCK.get_or_init(|| Mutex::new(Clock { started: now, pauses: 0, since: now, paused: Duration::ZERO }));
}

#[inline]
pub fn pause() -> Option<Pause> {
    let mutex = CLOCK.get()?;
    let mut clock = mutex.lock();
    let now = Instant::now();
    count_own(now, 1);
    if clock.pauses == 0 {
        clock.since = now;
    }
    clock.pauses += 1;
    Some(Pause(mutex))
}

/// The time, and for how many nanoseconds the clock has stood still.
#[inline]
pub fn read() -> Option<(Time, u64)> {
    let clock = CLOCK.get()?.lock();
    let now = Instant::now();
    let running = (if clock.pauses == 0 { now } else { clock.since } - clock.started).saturating_sub(clock.paused);
    Some((Time(running.as_nanos() as u64), (now - clock.started - running).as_nanos() as u64))
}

/// The nanoseconds that this thread has paused for since it last asked. A virtual thread or a coroutine adds up what its
/// carriers give.
pub fn take_own() -> u64 {
    count_own(Instant::now(), 0);
    let (depth, since, sum) = OWN.get();
    OWN.set((depth, since, Duration::ZERO));
    sum.as_nanos() as u64
}

fn count_own(now: Instant, deeper: isize) {
    let (depth, since, sum) = OWN.get();
    let more = since.filter(|_| depth > 0).map_or(Duration::ZERO, |since| now - since);
    OWN.set((depth.saturating_add_signed(deeper), Some(now), sum + more));
}

impl Drop for Pause {
    fn drop(&mut self) {
        let mut clock = self.0.lock();
        let now = Instant::now();
        count_own(now, -1);
        clock.pauses -= 1;
        if clock.pauses == 0 {
            let length = now - clock.since;
            clock.paused += length;
        }
    }
}
