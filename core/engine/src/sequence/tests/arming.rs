//! Arming a diagram, and drawing its scenario.

use base::event::{Datum, Event};
use base::host::NoHost;
use report::{Notice, Verdict};

use super::{A, B, C, World, object};

const BODY: &str = "' seqwatch: params b: B, wanted: Integer
[-> a : run(?first)
loop 1, 2
  a -> b : x(=wanted)
  note right : do: signal asked
  b --> a : ?got
end
a -> c : y(_)";

fn armed() -> World {
    let mut world = World::new(BODY);
    world.feed(&Event::Arm { handle: 7, diagram: "Test".into(), arguments: &[Datum::Object(B), super::int(5)] });
    world
}

fn run(world: &mut World, argument: i64) {
    world.enter(A, "run", Datum::Null);
    world.call(object(1, 9), "x", 0);
    world.call(B, "x", argument);
    world.call(C, "y", 0);
    world.leave(Datum::Null);
}

fn signals(world: &mut World) -> Vec<String> {
    let signal = |notice| if let Notice::Armed { handle: 7, signal } = notice { Some(signal) } else { None };
    world.thread.notices().filter_map(signal).collect()
}

#[test]
fn runs_one_scenario_each_time() {
    let mut world = World::new(BODY);
    run(&mut world, 0);
    assert_eq!(world.verdict(), Verdict::Unexercised);

    let mut world = armed();
    run(&mut world, 5);
    assert_eq!(signals(&mut world), ["asked", "end"]);
    run(&mut world, 0);
    let report = world.finish();
    assert_eq!((report.specs[0].verdict, report.specs[0].checks), (Some(Verdict::Held), Some(1)));
    assert_eq!(world.host.held(), [0; 0]);
}

#[test]
fn a_violation_signals_and_can_be_drawn() {
    let mut world = armed();
    run(&mut world, 4);
    assert_eq!(signals(&mut world), ["error", "end"]);
    let drawn = world.monitor.display(7, &mut NoHost).expect("a drawing");
    assert!(drawn.starts_with("Test: violated\n"), "{drawn}");
    assert_eq!(
        Vec::from_iter(drawn.lines().filter(|line| line.starts_with('>'))),
        [">     |----->|      |      x(=wanted)"]
    );
}

#[test]
fn draws_the_position_and_the_bindings() {
    let mut world = armed();
    let waiting = world.monitor.display(7, &mut NoHost).expect("a drawing");
    assert!(waiting.contains("waiting for its first call") && waiting.contains("b = B#2"), "{waiting}");
    world.enter(A, "run", Datum::Null);
    world.call(B, "x", 5);
    let expected = "\
Test: open
      a      b      c
   -->|      |      |    run(?first)
      |      |      |    loop 1, 2
>     |----->|      |      x(=wanted)
      |<.....|      |      ?got
      |      |      |    end
>     |------------>|    y(_)
lifelines: a = A#1, b = B#2
variables: wanted = 5, got = 5
";
    assert_eq!(world.monitor.display(7, &mut NoHost).as_deref(), Some(expected));
    assert_eq!(world.monitor.display_thread(&world.thread, &mut NoHost), [expected]);
}

#[test]
fn disarming_drops_a_scenario_that_waits_or_runs() {
    for is_running in [false, true] {
        let mut world = armed();
        if is_running {
            world.enter(A, "run", Datum::Null);
        }
        world.feed(&Event::Disarm(7));
        run(&mut world, 4);
        assert_eq!(world.monitor.display(7, &mut NoHost), None);
        assert_eq!((world.verdict(), world.host.held()), (Verdict::Unexercised, Vec::new()));
    }
}

#[test]
fn says_why_a_diagram_cannot_be_armed() {
    let world = World::new(BODY);
    let program = world.monitor.linkage().program();
    assert_eq!(program.can_arm("Test", 2), Ok(()));
    assert_eq!(program.can_arm("Test", 1).expect_err("too few"), "`Test(b, wanted)` cannot take 1 argument(s)");
    assert!(program.can_arm("Tset", 2).expect_err("no such name").contains("did you mean `Test`?"));
    for wrong in [Datum::Null, Datum::Object(C), super::int(1)] {
        let refusal = world.monitor.linkage().can_arm("Test", &[wrong, Datum::Null]);
        assert_eq!(refusal.expect_err("no B"), "`b` of `Test` must be an object of type B");
    }
}
