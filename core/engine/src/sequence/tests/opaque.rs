//! Calls that a mock answers, and calls of excluded classes.

use std::sync::Arc;

use base::event::{Call, Datum, Event, Object, Sender};
use base::source::Source;
use base::types::{MethodId, TypeDecl, TypeId, TypeKind};
use compile::Compiler;
use report::Verdict;

use super::{A, B, C, World, diagram, int, object};
use crate::link::Linkage;

/// A mock of `B`.
const MOCK: Object = object(3, 9);

fn mocking(body: &str) -> World {
    let world = World::new(body);
    let mut mock = TypeDecl::new("B$Mock$", TypeKind::Proxy);
    mock.supertypes.push(B.ty);
    world.monitor.linkage().declare(mock);
    world
}

fn excluding(pattern: &str, body: &str) -> World {
    let sources = [Source::new("test.puml", diagram("Test", body))];
    let linkage = Linkage::new(Arc::new(Compiler::default().classes(&[], &[pattern.into()]).compile(&sources)));
    let types = World::new(body).monitor.linkage().clone();
    (0..3).for_each(|ty| _ = linkage.declare(types.types.ty(TypeId(ty)).decl.clone()));
    World::on(Arc::new(linkage))
}

impl World {
    /// The mock answers a call of `x`.
    fn answer(&mut self, result: i64) {
        let arguments = [int(0)];
        let mut call = Call::new(MethodId { owner: B.ty, index: 1 }, Some(MOCK), &arguments);
        call.sender = self.open.last().map_or(Sender::Unknown, |&sender| Sender::Object(sender));
        self.feed(&Event::Call(call));
        self.feed(&Event::Return(int(result)));
    }
}

/// `a` calls the mock, which returns 1, and then `c.q(1)` unless it `forgets`.
fn verdict(beneath: &str, last: &str, forgets: bool) -> Verdict {
    let mut world = mocking(&["[-> a : run(_)\na -> b : x(_)", beneath, last].join("\n"));
    world.enter(A, "run", Datum::Null);
    world.answer(1);
    if !forgets {
        world.call(C, "q", 1);
    }
    world.leave(Datum::Null);
    world.verdict()
}

#[test]
fn nothing_beneath_a_mock_is_due_and_what_follows_it_still_is() {
    for beneath in [
        "b -> c : y(_)",
        "b -> c : y(_)\nc -> c : z(_)\nc --> b : ?got\nb --> a : returns =1",
        "loop 2, 3\nb -> c : y(=7)\nnote right : do: assert false\nend",
        "alt {b.f(1) = 1}\nb -> c : y(_)\nelse\nb -> c : z(_)\nend",
        "b -> c : y(_)\nopt {c.f(1) = 1}\nc -> c : z(_)\nend",
        "par\nb -> c : y(_)\nelse\nb -> c : z(_)\nend",
        "b ->> c : y(_)",
        "b --> c : bind(b.f(1))\nb -> c : y(_)",
        "b -> c : y(_)\nnote over c : {false}",
        "note over b : {b.f(1) = 1}",
        "b -> a : p(_)\na -> c : z(_)\na --> b : done",
        "b -> c : y(_)\ngroup finally\nb -> c : z(_)\nend",
    ] {
        assert_eq!(verdict(beneath, "a -> c : q(=1)", false), Verdict::Held, "{beneath}");
        assert_eq!(verdict(beneath, "a -> c : q(=1)", true), Verdict::Violated, "{beneath}");
    }
}

#[test]
fn what_rests_on_a_mock_is_left_open() {
    assert_eq!(verdict("b -> c : y(?n)", "a -> c : q(=n)", false), Verdict::Inconclusive);
    assert_eq!(verdict("b --> a : returns =2", "a -> c : q(_)", false), Verdict::Inconclusive);
    assert_eq!(verdict("b -> c : y(_)\nb --> a : ?n", "a -> c : q(=n + 1)", false), Verdict::Violated);
}

#[test]
fn a_mock_starts_no_scenario_but_may_be_forbidden() {
    let mut world = mocking("[-> b : x(_)\nb -> c : y(_)");
    world.answer(1);
    assert_eq!(world.verdict(), Verdict::Unexercised);

    for sender in ["a ", "["] {
        let mut world = mocking(&["group neg\n", sender, "-> b : x(_)\nend"].concat());
        world.enter(A, "run", Datum::Null);
        world.answer(1);
        assert_eq!(world.verdict(), Verdict::Violated);
    }
}

#[test]
fn an_excluded_class_is_called_but_not_judged() {
    let run = |excluded, body| {
        let mut world = excluding(excluded, body);
        world.enter(A, "run", Datum::Null);
        world.enter(B, "x", Datum::Null);
        world.call(C, "q", 1);
        world.leave(Datum::Null);
        world.call(C, "q", 1);
        world.leave(Datum::Null);
        let spec = world.finish().specs.remove(0);
        (spec.verdict.expect("a verdict"), spec.excluded.join(" "))
    };
    let body = "[-> a : run(_)\na -> b : x(_)\nb -> c : y(_)\nb -> c : q(_)\na -> c : q(_)";
    assert_eq!(run("D", body), (Verdict::Violated, "".into()));
    assert_eq!(run("B", body), (Verdict::Held, "B".into()));
    assert_eq!(run("A", body), (Verdict::Unexercised, "A".into()));
    assert_eq!(run("C", body), (Verdict::Violated, "C".into()));
    assert_eq!(run("B", "group neg\nb -> c : q(_)\nend").0, Verdict::Unexercised);
    assert_eq!(run("C", "group neg\nb -> c : q(_)\nend").0, Verdict::Violated);
}

/// `a` makes these calls on `c`, and at each `!` a mock that is not drawn answers one.
fn among_mocks(body: &str, calls: &str) -> Verdict {
    let mut world = World::new(&["[-> a : run(_)", body].join("\n"));
    world.enter(A, "run", Datum::Null);
    for name in calls.split_whitespace() {
        if name == "!" { world.host.1 += 1 } else { world.call(C, name, 1) }
    }
    world.leave(Datum::Null);
    world.verdict()
}

#[test]
fn a_mock_that_is_not_drawn_may_hide_an_indirect_call_and_no_other() {
    use Verdict::{Held, Inconclusive, Violated};
    let plain = "a -> c : p(_)\na -> c : <<indirect>> x(_)\na -> c : <<indirect>> y(_)\na -> c : q(_)";
    let optional = "opt\na -> c : <<indirect>> x(_)\nend\na -> c : q(_)";
    let stored = "a -> b : <<indirect>> x(_)\nb -> c : y(_)\nb --> a : ?n\na -> c : q(=n)";
    for (body, calls, verdict) in [
        (plain, "p ! x ! y q", Held),
        (plain, "p ! q", Inconclusive),
        (plain, "p x ! q", Inconclusive),
        (plain, "p q", Violated),
        (plain, "! p q", Violated),
        (plain, "p ! x q", Violated),
        (plain, "p !", Violated),
        (optional, "! q", Held),
        (optional, "!", Violated),
        (stored, "! q", Inconclusive),
        ("loop 3 times\na -> c : <<indirect>> x(_)\nend", "!", Inconclusive),
        ("loop 500 times\na -> c : <<indirect>> x(_)\nend", "!", Inconclusive),
        ("loop 0, 500\na -> c : <<indirect>> x(_)\nend", "! x ! x", Held),
        ("a -> c : p(_)\na ->> b : x(_)", "p !", Inconclusive),
        ("a -> c : p(_)\na ->> b : x(_)", "! p", Violated),
    ] {
        assert_eq!(among_mocks(body, calls), verdict, "{body}\n{calls}");
    }
}
