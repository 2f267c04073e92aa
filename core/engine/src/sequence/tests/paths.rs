//! A host that follows paths by itself gives the report of one that feeds every event.

use std::collections::BTreeMap;

use base::event::{Call, Datum, Event, Object, Sender};
use base::types::MethodId;

use super::generate::{Happening, Place, Random, draw};
use super::{A, B, C, METHODS, World, int};
use crate::Lowering;
use crate::tier::{Path, PathStep, Tier};

/// An event with its argument.
type Kept = (Event<'static>, Vec<Datum>);

fn record(sender: Option<Object>, receiver: Object, method: &str, argument: Datum, into: &mut Vec<Kept>) {
    let index = METHODS.iter().position(|known| *known == method).expect("a method") as u32;
    let mut call = Call::new(MethodId { owner: receiver.ty, index }, Some(receiver), &[]);
    call.sender = sender.map_or(Sender::Unknown, Sender::Object);
    into.push((Event::Call(call), vec![argument]));
}

/// `numbers` are this run's for the 0 and the 1 of the happenings.
fn play(sender: Object, run: &[Happening], numbers: [i64; 2], into: &mut Vec<Kept>) {
    for call in run {
        let receiver = if call.to == 'b' { B } else { C };
        record(Some(sender), receiver, call.method, int(numbers[call.argument as usize]), into);
        play(receiver, &call.beneath, numbers, into);
        into.push((Event::Return(int(numbers[call.result as usize])), Vec::new()));
    }
}

#[derive(Default)]
struct Follower {
    tier: Tier,
    steps: BTreeMap<String, Option<PathStep>>,
    followed: usize,
    caught_up: usize,
}

impl Follower {
    fn run(&mut self, world: &mut World, events: &[Kept]) {
        let (mut path, mut registers) = (Path::EMPTY, Vec::<Datum>::new());
        let is_settled = world.thread.unsettled_diagrams() == 0;
        for (at, (event, arguments)) in events.iter().enumerate() {
            let mut stand_in = |datum: &Datum| {
                let known = registers.iter().position(|it| it == datum);
                registers.extend(known.is_none().then(|| datum.clone()));
                Path::stand_in(datum, known.unwrap_or(registers.len() - 1))
            };
            let arguments = Vec::from_iter(arguments.iter().map(&mut stand_in));
            let mut event = event.with_arguments(&arguments);
            match &mut event {
                Event::Call(call) => {
                    let mut object = |it| if let Datum::Object(it) = stand_in(&Datum::Object(it)) { it } else { it };
                    call.receiver = call.receiver.map(&mut object);
                    if let Sender::Object(sender) = call.sender {
                        call.sender = Sender::Object(object(sender));
                    }
                }
                Event::Return(result) => *result = stand_in(result),
                _ => {}
            }
            let ask = || self.tier.extend(&world.monitor, path, &event).ok();
            match self.steps.entry(format!("{path:?} {event:?}")).or_insert_with(ask).filter(|_| is_settled) {
                Some(PathStep { counts: Some(counts), .. }) => {
                    self.followed += 1;
                    return self.tier.count(&world.monitor, &mut world.thread, counts, 1);
                }
                Some(step) => path = step.to,
                None => {
                    self.caught_up += usize::from(at > 4);
                    self.tier.catch_up(path, |register, _| registers[register].clone(), |event| world.feed(event));
                    return events[at..]
                        .iter()
                        .for_each(|(event, arguments)| world.feed(&event.with_arguments(arguments)));
                }
            }
        }
    }
}

/// The generator's numbers become variables, which a call after `z` sets.
fn without_literals(text: &str) -> String {
    let text = text
        .replace("' seqwatch: var v = 0\n", "")
        .replace("a --> a\n", "a --> a\na -> c : f(?v)\nc --> a : returns ?one\n");
    let text = text.replace("params v", "params v, one").replace("(v)\n", "(v, one)\n");
    [("v = 0", "v <> one"), ("v = 1", "v = one"), ("=0", "_"), ("=1", "=one")]
        .iter()
        .fold(text, |text, (old, new)| text.replace(old, new))
}

#[test]
fn a_path_counts_and_finds_what_its_events_would() {
    let (mut followed, mut caught_up) = (0, 0);
    for seed in 0..150 {
        let mut random = Random(seed);
        let items = random.items(Place { may_break: true, ..Place::default() });
        let text = without_literals(&draw(&items, false));
        let linkage = World::link(&text, &[]);
        assert_eq!(linkage.lowering(A.ty, MethodId { owner: A.ty, index: 0 }), Ok(Lowering::Message), "{text}");
        let (mut fed, mut spared, mut follower) = (World::on(linkage.clone()), World::on(linkage), Follower::default());
        for round in 0..12 {
            let (mut run, mut events, numbers) = (random.walk(&items), Vec::new(), [100 + round, 7 * round]);
            random.disturb(&mut run);
            run.insert(0, Happening { to: 'c', method: "f", argument: 0, result: 1, beneath: Vec::new() });
            record(None, A, "run", Datum::Object(B), &mut events);
            record(Some(A), A, "z", Datum::Object(C), &mut events);
            events.push((Event::Return(Datum::Null), Vec::new()));
            play(A, &run, numbers, &mut events);
            events.push((Event::Return(Datum::Null), Vec::new()));
            events.iter().for_each(|(event, arguments)| fed.feed(&event.with_arguments(arguments)));
            follower.run(&mut spared, &events);
        }
        let mut report = spared.finish();
        report.specs.iter_mut().for_each(|spec| spec.filtered = None);
        assert_eq!(report, fed.finish(), "seed {seed}:\n{text}");
        (followed, caught_up) = (followed + follower.followed, caught_up + follower.caught_up);
    }
    assert!(followed > 500 && caught_up > 100, "{followed} followed, {caught_up} caught up");
}
