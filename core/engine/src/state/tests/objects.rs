//! Compares machines over several objects with a reference that has no index and forgets nothing.

use base::event::{Datum, Event, ThreadId, Width};
use base::host::NoHost;
use proptest::collection::vec;
use proptest::prelude::*;

use super::super::index::Key;
use super::{Run, call, object, seeded};

const STATES: usize = 3;

/// Each trigger, with its method, its receiver's role, and the role that is its argument and result.
const TRIGGERS: [(&str, usize, usize, Option<usize>); 6] = [
    ("a.p(_) returns ?b", 0, 0, Some(1)),
    ("b.q(_) returns ?c", 1, 1, Some(2)),
    ("a.r(_)", 2, 0, None),
    ("b.s(_) returns", 3, 1, None),
    ("c.t(_)", 4, 2, None),
    ("a.u(=c)", 5, 0, Some(2)),
];
const CREATES: usize = 0;
const EXTENDS: usize = 1;

#[derive(Default)]
struct Reference {
    /// By state and trigger.
    next: Vec<Vec<Option<usize>>>,
    instances: Vec<([Option<usize>; 3], usize)>,
}

impl Reference {
    fn draw(arrows: &[Vec<usize>], directive: &str) -> (Self, String) {
        let mut text =
            format!("' seqwatch: context a: A, b: B, c: C\n{directive}\n[*] --> S0 : {}\n", TRIGGERS[CREATES].0);
        let mut reference = Self::default();
        for (from, row) in arrows.iter().enumerate() {
            // Most calls change nothing, as in real rules, so that instances get dropped and set aside.
            let target = |(trigger, &to): (usize, &usize)| {
                (trigger != CREATES && to != STATES).then_some(if to < STATES { to } else { from })
            };
            reference.next.push(row.iter().enumerate().map(target).collect());
            text += &format!("state S{from}\n");
            for (trigger, to) in
                reference.next[from].iter().enumerate().filter_map(|(trigger, to)| Some((trigger, (*to)?)))
            {
                text += &format!("S{from} --> S{to} : {}\n", TRIGGERS[trigger].0);
            }
        }
        (reference, text)
    }

    /// Says how many violations the call is.
    fn call(&mut self, trigger: usize, objects: [Option<usize>; 3]) -> usize {
        let (mut violations, mut born) = (0, Vec::new());
        if trigger == CREATES {
            born.push((objects, Some(0)));
        }
        for (own, state) in self.instances.iter_mut().filter(|_| self.next.iter().any(|row| row[trigger].is_some())) {
            let next = self.next[*state][trigger];
            if (0..3).all(|role| objects[role].is_none() || objects[role] == own[role]) {
                violations += usize::from(next.is_none());
                *state = next.unwrap_or(*state);
            } else if trigger == EXTENDS && own[1] == objects[1] && own[2].is_none() {
                born.push(([own[0], own[1], objects[2]], next));
            }
        }
        for (objects, state) in born {
            if self.instances.iter().all(|(own, _)| *own != objects) {
                violations += usize::from(state.is_none());
                self.instances.extend(state.map(|state| (objects, state)));
            }
        }
        violations
    }
}

/// Plays the events to both, and gives the run's and the reference's number of violations for each call.
fn play(run: &mut Run, reference: &mut Reference, events: &[(usize, [usize; 3])]) -> Vec<(usize, usize)> {
    let mut alive = [[0, 1].to_vec(), [0, 1].to_vec(), (0..9).collect()];
    let mut counts = Vec::new();
    for (fresh, &(trigger, picks)) in (100..).zip(events) {
        let pick = |role: usize| alive[role][picks[role] % alive[role].len()];
        let Some(&(_, method, receiver, other)) = [0, 1, 1, 1, 2, 2, 3, 4, 4, 5].get(trigger).map(|&it| &TRIGGERS[it])
        else {
            let role = [2, 2, 2, 2, 1, 0][picks[0] % 6];
            let at = picks[1] % alive[role].len();
            run.feed(&Event::Collected(object(role, std::mem::replace(&mut alive[role][at], fresh)).id));
            continue;
        };
        let value = other.map_or(Datum::Null, |role| Datum::Object(object(role, pick(role))));
        let found = run.call(object(receiver, pick(receiver)), method, value.clone(), value).len();
        counts.push((
            found,
            reference.call(method, [0, 1, 2].map(|role| (role == receiver || Some(role) == other).then(|| pick(role)))),
        ));
    }
    counts
}

fn arrows() -> impl Strategy<Value = Vec<Vec<usize>>> {
    vec(vec(0..9usize, TRIGGERS.len()), STATES)
}

fn events() -> impl Strategy<Value = Vec<(usize, [usize; 3])>> {
    vec((0..12usize, proptest::array::uniform3(0..54usize)), 1..200)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn each_call_violates_as_often_as_in_the_reference(arrows in arrows(), events in events()) {
        let (mut reference, text) = Reference::draw(&arrows, "");
        for (found, expected) in play(&mut Run::new(&text), &mut reference, &events) {
            prop_assert_eq!(found, expected, "{}", text);
        }
    }

    #[test]
    fn as_many_instances_end_wrongly_as_in_the_reference(arrows in arrows(), events in events()) {
        let (mut reference, text) = Reference::draw(&arrows, "' seqwatch: must-end-in S1");
        let mut run = Run::new(&text);
        play(&mut run, &mut reference, &events);
        run.0.finish(&mut NoHost);
        let at_end = run.0.report().violations.into_iter().filter(|violation| violation.location.line == 3);
        let expected = reference.instances.iter().filter(|(_, state)| *state != 1).count();
        prop_assert_eq!(at_end.map(|violation| violation.count).sum::<u64>(), expected as u64, "{}", text);
    }
}

const STALE: &str = "' seqwatch: context a: A, b: B
[*] --> Valid : a.p(_) returns ?b
Valid --> Valid : b.q(_)
Valid --> Stale : a.r(_)
Stale --> Stale : a.r(_)";

#[test]
fn a_call_visits_few_of_the_instances_that_it_no_longer_concerns_and_they_go_with_their_objects() {
    let (mut run, list) = (Run::new(STALE), object(0, 0));
    for number in 0..2000 {
        run.call(list, 0, Datum::Null, Datum::Object(object(1, number)));
        run.call(list, 2, Datum::Null, Datum::Null);
    }
    let machine = &run.0.linkage().compiled().machines.0[0];
    let by_list = machine.indexes.iter().position(|index| index.key == 1).unwrap();
    let mut visited = Vec::new();
    run.0.machines.table.lists.read(Key::new(0, by_list, 1, |_| Some(list)), &mut visited);
    assert!((1..10).contains(&visited.len()), "{}", visited.len());
    assert_eq!(run.call(object(1, 1000), 1, Datum::Null, Datum::Null), ["!"]);

    assert_eq!(run.instances(), 2000);
    (0..2000).for_each(|number| run.feed(&Event::Collected(object(1, number).id)));
    assert_eq!(run.instances(), 0);
}

#[test]
fn an_instance_outlives_one_object_while_the_other_can_still_violate_it() {
    let (mut run, list, iterator) = (Run::new(STALE), object(0, 0), object(1, 0));
    run.call(list, 0, Datum::Null, Datum::Object(iterator));
    run.call(list, 2, Datum::Null, Datum::Null);
    run.feed(&Event::Collected(list.id));
    let mut copy = Run(run.0.clone());
    run.feed(&Event::Collected(iterator.id));
    assert_eq!(run.instances(), 0);
    assert_eq!(copy.call(iterator, 1, Datum::Null, Datum::Null), ["!"]);
}

#[test]
fn instances_come_move_and_go_without_allocating() {
    for body in [STALE, &STALE.replace("b.q(_)", "b.q(?n) [n > 0] / n := n + 1")] {
        let (run, list) = (Run::new(body), object(0, 0));
        let mut thread = run.0.new_thread(ThreadId(1));
        let mut lives = |numbers: std::ops::Range<usize>| {
            for iterator in numbers.map(|number| object(1, number)) {
                let (one, end) = ([Datum::Int(1, Width::Any)], Event::Return(Datum::Object(iterator)));
                let calls = [call(list, 0, &one), call(iterator, 1, &one), call(list, 2, &one)];
                for event in calls.iter().flat_map(|call| [call, &end]).chain([&Event::Collected(iterator.id)]) {
                    run.0.feed_thread(&mut thread, event, &mut NoHost);
                }
            }
        };
        lives(0..2000);
        assert_eq!(allocation_counter::measure(|| lives(2000..3000)).count_total, 0, "{body}");
        assert!(!thread.has_notices());
    }
}
