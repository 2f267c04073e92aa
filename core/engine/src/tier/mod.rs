//! Lowers state machines and sequence diagrams to tables, so that a host can follow passing calls by itself.
//!
//! The tables are built lazily, as a regular expression's automaton can be. A host asks where a call leads the first time
//! that it meets it. The answer comes from a *rehearsal*: a fresh monitor is put in that situation with stand-ins for the
//! objects and values, and is fed the call. If it asks its host nothing, and only counts passes and coverage, it would
//! do just the same with any real ones, so the result is kept as a step of the table. Otherwise the step is refused.
//!
//! ```text
//! node                    call       rehearsal                          step
//! Door: Shut              open()     a pass, and reaches Ajar           to `Door: Ajar`, with those counts
//! Door: Ajar              open()     a violation                        refused
//! Door: Ajar              close()    a guard asks for `self.isClear`    refused
//! ```
//!
//! At a refused step the host *falls back*: it hands the monitor what it has kept to itself, and feeds the call as
//! usual. So the tier decides no violation, and has no rule of its own about what a spec means.

mod machines;
mod paths;

use std::hash::Hash;

use base::event::{Datum, Event, ObjectId, ThreadId};
use base::host::{Answer, Host, Question};
use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::link::Obstacle;
use crate::monitor::Counts;
use crate::{Monitor, ThreadMonitor};

pub use machines::{Borrower, Cue, History, MachineStep, Node, Outcome};
pub use paths::{Path, PathStep};

/// The tables of one [`Monitor`], which each method must be given. They only grow, up to a limit.
#[derive(Default)]
pub struct Tier {
    machines: machines::Tables,
    paths: paths::Tables,
    counts: Numbered<Counts>,
}

/// What taking a step adds to a report's counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CountsId(pub u32);

impl Tier {
    /// Counts a step that a host has taken so many times on a thread.
    pub fn count(&self, monitor: &Monitor, thread: &mut ThreadMonitor, counts: CountsId, times: u64) {
        monitor.count(thread, self.counts.get(counts.0), times);
    }

    fn number(&self, monitor: &Monitor, counts: Counts) -> Result<CountsId, Obstacle> {
        monitor.expect(&counts);
        self.counts.number(counts, usize::MAX).map(CountsId)
    }
}

const FULL: Obstacle = "the tables are full";

/// Gives equal values one number, and is read without a lock.
struct Numbered<T> {
    values: boxcar::Vec<T>,
    numbers: Mutex<HashMap<T, u32>>,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self { values: boxcar::Vec::new(), numbers: Mutex::default() }
    }
}

impl<T: Clone + Eq + Hash> Numbered<T> {
    fn number(&self, value: T, limit: usize) -> Result<u32, Obstacle> {
        let mut numbers = self.numbers.lock();
        match numbers.get(&value) {
            Some(&known) => Ok(known),
            None if numbers.len() >= limit => Err(FULL),
            None => Ok(*numbers.entry(value.clone()).or_insert(self.values.push(value) as u32)),
        }
    }

    fn get(&self, number: u32) -> &T {
        &self.values[number as usize]
    }
}

/// A monitor of its own, with one thread and no program behind it.
struct Rehearsal {
    monitor: Monitor,
    thread: ThreadMonitor,
    stage: Stage,
}

#[derive(Default)]
struct Stage {
    was_asked: bool,
    pinned: Vec<ObjectId>,
}

impl Rehearsal {
    fn of(real: &Monitor) -> Self {
        let monitor = Monitor::new(real.linkage().clone());
        Self { thread: monitor.new_thread(ThreadId(1)), monitor, stage: Stage::default() }
    }

    /// Gives the counts of all its events so far, unless one has had to be judged.
    fn feed(&mut self, event: &Event<'_>) -> Result<Counts, Obstacle> {
        self.monitor.feed_thread(&mut self.thread, event, &mut self.stage);
        // Wording a finding asks the host too.
        let counts =
            self.thread.passes().filter(|_| self.monitor.has_no_findings()).ok_or("it does not simply pass")?;
        if self.stage.was_asked { Err("it takes a look at the program's objects or its stack") } else { Ok(counts) }
    }
}

impl Host for Stage {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        match question {
            // Only reports show it.
            Question::ThreadName => return Answer::Value(Datum::Str("rehearsal".into())),
            // A host falls back before a mock answers.
            Question::Mocked => {}
            _ => self.was_asked = true,
        }
        Answer::NotRecorded
    }

    fn pin(&mut self, object: ObjectId) {
        self.pinned.push(object);
    }

    fn unpin(&mut self, object: ObjectId) {
        self.pinned.iter().position(|&it| it == object).map(|at| self.pinned.swap_remove(at));
    }
}
