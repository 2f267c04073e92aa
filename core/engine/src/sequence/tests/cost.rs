//! What a long run costs, and what happens past each limit.

use base::event::{Datum, Event};
use report::Verdict;

use super::{A, B, C, World, diagram, int, object};

const STEADY: &str = "' seqwatch: var total = 0
[-> a : run(?n)
loop
  a -> b : x(=n)
  b --> a : ?m
  note right : do: total := total + m
  alt {m > 1}
    par
      a -> c : x(_)
    else
      ref over a, c : Inner(m)
    end
  else
    a -> c : z(_)
  end
end
group finally
  a -> c : f(_)
end";

const INNER: &str = "@startuml Inner\n' seqwatch: params k\nparticipant \"a: A\" as a <<position>>
participant \"c: C\" as c <<position>>\na -> c : y(=k)\n@enduml";

#[test]
fn allocates_nothing_in_the_steady_state() {
    let mut world = World::on(World::link(&(diagram("Test", STEADY) + INNER), &[]));
    let scenario = |world: &mut World, rounds: usize| {
        world.enter(A, "run", int(2));
        for _ in 0..rounds {
            world.call(B, "x", 2);
            world.call(C, "x", 2);
            world.call(C, "y", 2);
        }
        world.call(C, "f", 0);
        world.leave(Datum::Null);
    };
    (0..50).for_each(|_| scenario(&mut world, 20));
    let counted = allocation_counter::measure(|| (0..5).for_each(|_| scenario(&mut world, 1000)));
    assert_eq!(counted.count_total, 0);
    let report = world.finish();
    assert_eq!((report.specs[0].verdict, report.specs[0].checks), (Some(Verdict::Held), Some(55)));
}

#[test]
fn pins_only_what_it_can_still_ask_about() {
    let mut world = World::new("[-> a : run(_)\nloop\na -> b : x(?item)\na -> c : y(=item)\nend");
    world.enter(A, "run", Datum::Null);
    for id in 100..200 {
        for (receiver, method) in [(B, "x"), (C, "y")] {
            world.enter(receiver, method, Datum::Object(object(2, id)));
            world.leave(Datum::Null);
        }
        assert_eq!(world.host.held(), [id]);
    }
    world.leave(Datum::Null);
    assert_eq!((world.verdict(), world.host.held().len()), (Verdict::Held, 0));
}

#[test]
fn unpins_what_asynchronous_messages_waited_with() {
    let mut world = World::new("[-> a : run(?item)\na ->> b : x(=item)");
    let items = [100, 101, 102].map(|id| Datum::Object(object(2, id)));
    for item in &items {
        world.enter(A, "run", item.clone());
        world.leave(Datum::Null);
    }
    assert_eq!(world.host.held(), [100, 101, 102]);
    world.enter(B, "x", items[1].clone());
    world.leave(Datum::Null);
    assert_eq!(world.host.held(), [100, 102]);
    let report = world.finish();
    assert_eq!((report.specs[0].checks, report.violations[0].count, world.host.held().len()), (Some(3), 2, 0));
}

#[track_caller]
fn is_inconclusive(text: &str, limit: &str, run: impl FnOnce(&mut World)) {
    let mut world = World::on(World::link(text, &[&format!("{limit}=4")]));
    run(&mut world);
    let report = world.finish();
    let wanted = format!("the limit `{limit}` (4)");
    assert!(report.diagnostics.iter().any(|found| found.message.contains(&wanted)), "{:#?}", report.diagnostics);
    assert!(report.violations.is_empty() && report.specs[0].inconclusive > Some(0), "{report:#?}");
}

#[test]
fn too_many_alternatives_are_inconclusive() {
    let text = diagram("Test", "[-> a : run(_)\nloop\nalt\na -> b : x(?m)\nelse\na -> b : x(?n)\nend\nend");
    is_inconclusive(&text, "alternatives", |world| {
        world.enter(A, "run", Datum::Null);
        (0..9).for_each(|number| world.call(B, "x", number));
        world.leave(Datum::Null);
    });
}

#[test]
fn too_many_scenarios_are_inconclusive() {
    let text = diagram("Test", "[-> a : run(_)\n[-> a : x(_)");
    is_inconclusive(&text, "scenarios", |world| {
        (10..20).for_each(|id| world.call(object(0, id), "run", 0));
        (10..20).for_each(|id| world.call(object(0, id), "x", 0));
    });
    is_inconclusive(&diagram("Test", "[-> a : run(_)"), "scenarios", |world| {
        (0..9).for_each(|_| world.enter(A, "run", Datum::Null));
        (0..9).for_each(|_| world.feed(&Event::Return(Datum::Null)));
    });
}

#[test]
fn too_many_refs_are_inconclusive() {
    let again = "@startuml Again\nparticipant \"b: B\" as b <<position>>\n[-> b : x(_)\n[<-- b\nopt\nref over b : Again()\nend\n@enduml";
    is_inconclusive(&(diagram("Test", "[-> a : run(_)\nref over b : Again()") + again), "scenarios", |world| {
        world.enter(A, "run", Datum::Null);
        (0..9).for_each(|_| world.call(B, "x", 0));
        world.leave(Datum::Null);
    });
}

#[test]
fn too_many_asynchronous_messages_are_inconclusive() {
    is_inconclusive(&diagram("Test", "[-> a : run(?n)\na ->> b : x(=n)"), "awaited", |world| {
        (0..9).for_each(|number| world.call(A, "run", number));
        (0..9).for_each(|number| world.call(B, "x", number));
    });
}
