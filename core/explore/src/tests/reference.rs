//! A bounded buffer written by hand as the paper's table 1: one event at a time, with no symmetry and no shortcut.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{buffer, with_model};
use crate::{Act, Literal, Outcome, Sequence};

/// A value to put, or `None` to get.
type Call = Option<i64>;

/// By step, the tick in which it ends and what it gets.
type Trace = Vec<Option<(usize, Call)>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Thread {
    Idle,
    Arriving(Call),
    Notified(Call),
    Owner(Call),
    Waiting(Call),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct World {
    items: Vec<i64>,
    threads: Vec<Thread>,
}

#[derive(Clone, Copy, Debug)]
struct Buffer {
    capacity: usize,
    producers: usize,
    consumers: usize,
    wakes_one: bool,
}

impl Buffer {
    fn names(self) -> Vec<String> {
        (0..self.producers).map(|n| format!("p{n}")).chain((0..self.consumers).map(|n| format!("c{n}"))).collect()
    }

    fn spec(self) -> String {
        let (names, wake) = (self.names(), if self.wakes_one { "; notify" } else { "" });
        buffer(self.capacity, &names[..self.producers].join(", "), &names[self.producers..].join(", "), "0..1", wake)
    }

    fn empty(self) -> World {
        World { items: Vec::new(), threads: vec![Thread::Idle; self.producers + self.consumers] }
    }

    fn can(self, world: &World, call: Call) -> bool {
        if call.is_some() { world.items.len() < self.capacity } else { !world.items.is_empty() }
    }

    /// What the JVM may do next, with the thread that ends by it and what that gets.
    fn events(self, world: &World) -> Vec<(World, Option<(usize, Call)>)> {
        let is_locked = world.threads.iter().any(|thread| matches!(thread, Thread::Owner(_)));
        let mut events = Vec::new();
        for (at, &thread) in world.threads.iter().enumerate() {
            let mut next = world.clone();
            match thread {
                Thread::Arriving(call) | Thread::Notified(call) if !is_locked => next.threads[at] = Thread::Owner(call),
                Thread::Owner(call) if !self.can(world, call) => next.threads[at] = Thread::Waiting(call),
                Thread::Owner(call) => {
                    next.items.extend(call);
                    let got = call.is_none().then(|| next.items.remove(0));
                    next.threads[at] = Thread::Idle;
                    events.extend(self.woken(next).into_iter().map(|world| (world, Some((at, got)))));
                    continue;
                }
                _ => continue,
            }
            events.push((next, None));
        }
        events
    }

    fn woken(self, mut all: World) -> Vec<World> {
        let (before, mut ones) = (all.clone(), Vec::new());
        for (at, &thread) in before.threads.iter().enumerate() {
            if let Thread::Waiting(call) = thread {
                let mut one = before.clone();
                (one.threads[at], all.threads[at]) = (Thread::Notified(call), Thread::Notified(call));
                ones.push(one);
            }
        }
        if self.wakes_one && !ones.is_empty() { ones } else { vec![all] }
    }

    fn free_run(self) -> BTreeSet<World> {
        let (mut seen, mut due) = (BTreeSet::new(), vec![self.empty()]);
        while let Some(world) = due.pop() {
            if !seen.insert(world.clone()) {
                continue;
            }
            due.extend(self.events(&world).into_iter().map(|(next, _)| next));
            for at in (0..world.threads.len()).filter(|&at| world.threads[at] == Thread::Idle) {
                for &call in if at < self.producers { &[Some(0), Some(1)][..] } else { &[None] } {
                    let mut next = world.clone();
                    next.threads[at] = Thread::Arriving(call);
                    due.push(next);
                }
            }
        }
        seen
    }

    /// Gives `None` if a step's thread may be busy.
    fn traces(self, steps: &[(usize, Call)]) -> Option<BTreeSet<Trace>> {
        let mut settled = BTreeSet::from([(self.empty(), vec![None; steps.len()])]);
        for (tick, &(thread, call)) in (1..).zip(steps) {
            let mut due = Vec::new();
            for (mut world, trace) in std::mem::take(&mut settled) {
                (std::mem::replace(&mut world.threads[thread], Thread::Arriving(call)) == Thread::Idle).then_some(())?;
                due.push((world, trace));
            }
            while let Some((world, trace)) = due.pop() {
                let events = self.events(&world);
                settled.extend(events.is_empty().then(|| (world, trace.clone())));
                for (next, ended) in events {
                    let mut trace: Trace = trace.clone();
                    if let Some((thread, got)) = ended {
                        trace[steps[..tick].iter().rposition(|step| step.0 == thread)?] = Some((tick, got));
                    }
                    due.push((next, trace));
                }
            }
        }
        Some(settled.into_iter().map(|(_, trace)| trace).collect())
    }
}

fn number(value: &Literal) -> Call {
    if let Literal::Int(value) = value { Some(*value) } else { None }
}

fn plain(sequence: &Sequence) -> BTreeSet<Trace> {
    let got = |outcome: &Outcome| if let Outcome::Returns(value) = outcome { number(value) } else { None };
    sequence.traces.iter().map(|trace| trace.iter().map(|end| Some((end.tick?, got(&end.outcome)))).collect()).collect()
}

fn small_buffers() -> impl Iterator<Item = Buffer> {
    let sizes = [(1, 1, 1), (1, 1, 2), (1, 2, 1), (2, 2, 2), (2, 1, 3)].into_iter();
    sizes.flat_map(|(capacity, producers, consumers)| {
        [false, true].map(|wakes_one| Buffer { capacity, producers, consumers, wakes_one })
    })
}

#[test]
fn the_survey_meets_every_state_and_every_lost_wake_up() {
    let mut verdicts = BTreeSet::new();
    for buffer in small_buffers() {
        let survey = with_model(&buffer.spec(), |mut model| model.survey().unwrap());
        let (mut states, mut is_lost) = (BTreeSet::new(), false);
        for mut world in buffer.free_run() {
            let is_forgotten = |it: &Thread| matches!(*it, Thread::Waiting(call) if buffer.can(&world, call));
            is_lost |= buffer.events(&world).is_empty() && world.threads.iter().any(is_forgotten);
            world.threads[..buffer.producers].sort();
            world.threads[buffer.producers..].sort();
            if !world.threads.iter().any(|it| matches!(it, Thread::Owner(_) | Thread::Arriving(_))) {
                states.insert(world);
            }
        }
        assert_eq!(survey.flaw.is_some(), is_lost, "{buffer:?}");
        assert!(is_lost || survey.states == states.len(), "{buffer:?}: {} for {}", survey.states, states.len());
        verdicts.insert((buffer.wakes_one, is_lost));
    }
    assert_eq!(verdicts, [(false, false), (true, false), (true, true)].into());
}

#[test]
fn every_generated_test_has_the_traces_of_the_reference_and_leaves_nobody_waiting() {
    for buffer in small_buffers() {
        let (suite, names) = (with_model(&buffer.spec(), |mut model| model.suite().unwrap()), buffer.names());
        assert!(!suite.tests.is_empty() && suite.partial.is_none());
        for test in &suite.tests {
            let steps = test.steps.iter().map(|step| {
                let Act::Call(_, arguments) = &step.act else { panic!("nothing can be interrupted") };
                (
                    names.iter().position(|name| *name == step.thread).unwrap(),
                    arguments.first().and_then(|it| number(&it.value)),
                )
            });
            assert_eq!(Some(plain(test)), buffer.traces(&Vec::from_iter(steps)), "{buffer:?}: {}", test.script());
            assert!(test.traces.iter().flatten().all(|end| end.tick.is_some()));
            assert!(!test.covers.is_empty(), "others cover {}", test.script());
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(9), ..ProptestConfig::default() })]

    #[test]
    fn any_sequence_has_the_traces_of_the_reference(
        capacity in 1..3usize,
        wakes_one: bool,
        wishes in prop::collection::vec((0..6usize, 0..3i64), 1..14),
    ) {
        let buffer = Buffer { capacity, producers: 3, consumers: 3, wakes_one };
        let (mut steps, names) = (Vec::new(), buffer.names());
        let script = |steps: &[(usize, Call)]| {
            let call = |call: Call| call.map_or("get()".into(), |value| format!("put({value})"));
            Vec::from_iter(steps.iter().map(|&(thread, it)| format!("{}.{}", names[thread], call(it)))).join("; ")
        };
        with_model(&buffer.spec(), |mut model| {
            for (thread, value) in wishes {
                steps.push((thread, (thread < buffer.producers).then_some(value)));
                let expected = buffer.traces(&steps);
                assert_eq!(model.outcomes(&script(&steps)).ok().as_ref().map(plain), expected, "{}", script(&steps));
                steps.pop_if(|_| expected.is_none());
            }
        });
    }
}
