//! Which events belong to which scenario: those of a thread while one of the scenario's calls is open on it.

use base::event::ThreadId;
use base::names::SpecId;
use engine::Monitor;
use engine::snapshot::ScenarioId;
use hashbrown::HashMap;

/// The events of one thread between two of the run's, both included.
pub(crate) struct Stretch {
    pub spec: SpecId,
    /// Counts the spec's scenarios from 1.
    pub number: u32,
    /// As the log numbers it.
    pub thread: u32,
    pub first: u32,
    pub last: u32,
}

#[derive(Default)]
pub(crate) struct Scenarios {
    /// In the order begun.
    pub stretches: Vec<Stretch>,
    numbers: HashMap<ScenarioId, u32>,
    counts: HashMap<SpecId, u32>,
    /// By thread.
    threads: Vec<Thread>,
    now: Vec<(ScenarioId, bool)>,
}

#[derive(Default)]
struct Thread {
    /// Its scenarios after its last event, each with whether it had a call open.
    before: Vec<(ScenarioId, bool)>,
    /// The stretches of those that had.
    open: Vec<(ScenarioId, usize)>,
}

impl Scenarios {
    /// Takes note of where an event has left its thread.
    #[inline]
    pub fn note(&mut self, event: usize, thread: u32, id: ThreadId, monitor: &Monitor) {
        self.now.clear();
        engine::snapshot::scenarios(monitor, id, &mut self.now);
        if self.threads.len() <= thread as usize {
            self.threads.resize_with(thread as usize + 1, Thread::default);
        }
        if self.now != self.threads[thread as usize].before {
            self.change(event as u32, thread);
        }
    }

    fn change(&mut self, event: u32, thread: u32) {
        let Self { stretches, numbers, counts, threads, now } = self;
        let Thread { before, open } = &mut threads[thread as usize];
        let mut begin = |id: ScenarioId, last, stretches: &mut Vec<Stretch>| {
            let number =
                *numbers.entry(id).or_insert_with(|| *counts.entry(id.spec).and_modify(|n| *n += 1).or_insert(1));
            stretches.push(Stretch { spec: id.spec, number, thread, first: event, last });
            (id, stretches.len() - 1)
        };
        for (_, stretch) in open.extract_if(.., |(id, _)| !now.contains(&(*id, true))) {
            stretches[stretch].last = event;
        }
        // With many scenarios at rest, most are where they were.
        let same = before.iter().zip(&*now).take_while(|(one, other)| one == other).count();
        for &(id, _) in before[same..].iter().filter(|(_, is_in_call)| !is_in_call) {
            if !now[same..].iter().any(|&(other, _)| other == id) {
                begin(id, event, stretches);
            }
        }
        for &(id, _) in now.iter().filter(|(_, is_in_call)| *is_in_call) {
            if !open.iter().any(|&(other, _)| other == id) {
                open.push(begin(id, u32::MAX, stretches));
            }
        }
        std::mem::swap(before, now);
    }

    /// The next trace uses the same ids again.
    pub fn end_trace(&mut self) {
        (self.numbers, self.threads) = Default::default();
    }

    /// The scenarios that an event belongs to, innermost first.
    pub fn at(&self, event: usize, thread: u32) -> impl Iterator<Item = &Stretch> {
        let begun = &self.stretches[..self.stretches.partition_point(|stretch| stretch.first as usize <= event)];
        begun.iter().rev().filter(move |stretch| stretch.thread == thread && event <= stretch.last as usize)
    }
}
