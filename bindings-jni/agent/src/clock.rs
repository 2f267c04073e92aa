//! The program's clock, which stands still while any thread is in the agent or stopped at the console.
//!
//! One clock for all threads lets a duration start on one and end on another, and does not hold against a thread the time
//! that it waits for another's checks. It runs only if a spec bounds a duration.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use seqwatch_core::Time;

static CLOCK: OnceLock<Mutex<Clock>> = OnceLock::new();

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
    if clock.pauses == 0 {
        clock.since = Instant::now();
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

impl Drop for Pause {
    fn drop(&mut self) {
        let mut clock = self.0.lock();
        clock.pauses -= 1;
        if clock.pauses == 0 {
            let length = clock.since.elapsed();
            clock.paused += length;
        }
    }
}
