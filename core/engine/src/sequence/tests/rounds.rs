//! Loops with bounds, recursion, and choices that take many rounds to decide.

use base::event::{Datum, Event};
use report::Verdict;

use super::{A, B, C, World, int, object};

/// The verdict, and what the first violation says.
fn run(body: &str, calls: impl FnOnce(&mut World)) -> (Verdict, String) {
    let mut world = World::new(&format!("[-> a : run(_)\n{body}"));
    world.enter(A, "run", int(0));
    calls(&mut world);
    world.leave(int(0));
    let report = world.finish();
    let message = report.violations.first().map(|found| found.message.clone()).unwrap_or_default();
    (report.specs[0].verdict.expect("a verdict"), message)
}

fn throw(world: &mut World) {
    world.enter(B, "x", int(0));
    world.open.pop();
    world.feed(&Event::Throw(Datum::Object(C)));
}

#[test]
fn a_bound_counts_rounds_that_each_have_a_new_object() {
    let fresh = |count: u64| {
        run("loop 2, 3\na -> b : x(_)\nend", |it| (0..count).for_each(|n| it.call(object(1, 10 + n), "x", 0)))
    };
    assert_eq!(fresh(3).0, Verdict::Held);
    assert_eq!(fresh(4).1, "B.x was called once too often: the loop's upper bound is 3");
    assert_eq!(fresh(1).1, "A.run returned while b.x was due: the loop's lower bound is 2, and it has run 1");
}

#[test]
fn a_bound_counts_new_objects_of_a_lifeline_that_is_also_used_outside_the_loop() {
    let too_often = "B.x was called once too often: the loop's upper bound is 3";
    let fresh = |n: u64| object(1, 10 + n);
    let before = |count| {
        run("a -> b : y(_)\nloop 0, 3\na -> b : x(_)\nend", |world| {
            world.call(B, "y", 0);
            (0..count).for_each(|n| world.call(fresh(n), "x", 0));
        })
    };
    assert_eq!((before(3).0, &*before(4).1), (Verdict::Held, too_often));

    let retry = "loop 1, 3\na -> b : x(_)\nend\na -> b : y(_)";
    let after = |count, last| {
        run(retry, |world| {
            (0..count).for_each(|n| world.call(fresh(n), "x", 0));
            world.call(fresh(last), "y", 0);
        })
    };
    assert_eq!([after(3, 0).0, after(3, 2).0, after(3, 7).0], [Verdict::Held, Verdict::Held, Verdict::Violated]);
    assert_eq!((&*after(4, 0).1, &*after(4, 3).1), (too_often, too_often));

    let failing = run(retry, |world| {
        for n in 0..4 {
            world.enter(fresh(n), "x", int(0));
            world.open.pop();
            world.feed(&Event::Throw(Datum::Object(C)));
        }
    });
    assert_eq!(failing.1, too_often);

    // A fallback that is not drawn is no fourth round.
    let calls = [(B, "x"), (B, "x"), (B, "x"), (fresh(0), "x"), (B, "y")];
    assert_eq!(run(retry, |world| calls.iter().for_each(|&(on, name)| world.call(on, name, 0))).0, Verdict::Held);
}

#[test]
fn every_round_is_checked_on_its_own_object() {
    let (body, other) = ("loop\na -> b : x(_)\na -> b : y(_)\nend", object(1, 10));
    let calls = |calls: &[_]| run(body, |world| calls.iter().for_each(|&(on, name)| world.call(on, name, 0))).0;
    assert_eq!(calls(&[(B, "x"), (B, "y"), (other, "x")]), Verdict::Violated);
    assert_eq!(calls(&[(B, "x"), (other, "x"), (B, "y"), (other, "y")]), Verdict::Held);
}

#[test]
fn an_exception_that_the_sender_catches_does_not_end_the_count() {
    let tries = |count| run("loop at most 3 times\na -> b : x(_)\nend", |it| (0..count).for_each(|_| throw(it)));
    assert_eq!(tries(3).0, Verdict::Inconclusive);
    assert_eq!(tries(4).1, "B.x was called once too often: the loop's upper bound is 3");
    let nested = run("loop\na -> c : y(_)\nloop 1, 2\na -> b : x(_)\nend\nend", |world| {
        for _ in 0..3 {
            world.call(C, "y", 0);
            (0..2).for_each(|_| throw(world));
        }
    });
    assert_eq!(nested.0, Verdict::Inconclusive);
}

#[test]
fn a_drawn_recursion_starts_the_diagram_again() {
    let walk = |inner: &[&str]| {
        run("a -> b : x(_)\nopt\na -> a : run(_)\nend\na -> b : y(_)", |world| {
            world.call(B, "x", 0);
            world.enter(A, "run", int(0));
            inner.iter().for_each(|name| world.call(B, name, 0));
            world.leave(int(0));
            world.call(B, "y", 0);
        })
    };
    assert_eq!(walk(&["x", "y"]).0, Verdict::Held);
    assert_eq!(walk(&["x"]).1, "A.run returned while b.y was due");
}

#[test]
fn an_asynchronous_message_stays_due_however_long_the_choice_is_open() {
    let operand = |sent, last| format!("a -> b : x(_)\n{sent}loop\na -> b : y(_)\nend\na -> b : {last}(_)");
    let body = format!("alt\n{}\nelse\n{}\nend", operand("a ->> c : f(_)\n", "p"), operand("", "q"));
    for (last, verdict) in [("p", Verdict::Violated), ("q", Verdict::Held)] {
        let names = ["x"].into_iter().chain(["y"; 1200]).chain([last]);
        assert_eq!(run(&body, |world| names.for_each(|name| world.call(B, name, 0))).0, verdict);
    }
}
