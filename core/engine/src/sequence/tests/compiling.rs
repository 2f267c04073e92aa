//! What is refused, what is warned of, and what is prose.

use base::event::{Datum, Event};
use base::source::Source;
use compile::Compiler;
use report::Severity::{self, Error, Warning};
use report::Verdict;

use super::{A, B, World, diagram, int, object};

#[track_caller]
fn says(body: &str, severity: Severity, words: &str) {
    let report = Compiler::default().compile(&[Source::new("test.puml", diagram("Test", body))]).report();
    let text = |found: &report::Diagnostic| format!("{} {}", found.message, found.help.as_deref().unwrap_or(""));
    let found: Vec<(Severity, String)> = report.diagnostics.iter().map(|found| (found.severity, text(found))).collect();
    assert!(found.iter().any(|(level, text)| *level == severity && text.contains(words)), "{body}\n{found:#?}");
}

#[test]
fn refuses_what_cannot_be_checked() {
    says("' seqwatch: ignor b.x()\n[-> a : run(_)", Error, "did you mean `ignore`?");
    says("' seqwatch: ignore d.x()\n[-> a : run(_)", Error, "there is no role `d`");
    says("' seqwatch: var a = 1\n[-> a : run(_)", Error, "already a role");
    says("[-> a : run(=missing)", Error, "missing");
    says("[-> a : run(_)\nloop 3, 1\na -> b : x(_)\nend", Error, "less than its first");
    says("[-> a : run(_)\nref over a : Tset()", Error, "did you mean `Test`?");
    says("[-> a : run(_)\nref over a : Test(1)", Error, "takes 0 argument(s), not 1");
    says("[-> a : run(_)\nref over a : Test() returns ?r", Error, "no variable `result`");
    says("opt\n[-> a : run(_)\nend\nref over a : Test()", Error, "back to itself");
    says("a -> b : says hello", Error, "nothing to check");
}

#[test]
fn warns_of_what_ends_up_unchecked() {
    says("[-> a : run(_)\na -> b : x(=1", Warning, "not a call");
    says("[-> a : run(b)\na -> b : x(_)", Warning, "`b` here stands for any value");
    says("[-> a : run(?n)\na -> b : x(n)", Warning, "write `=n`");
    says("[-> a : run(_)\na -> b : x(99)", Warning, "write `=99`");
    says("[-> a : run(_)\na -> b : x(_)\nb --> a : returns true", Warning, "write `returns =true`");
    says("[-> a : run(_)\na -> b : x(_)\nb --> a : throw Failure", Warning, "`throws Type`");
    says("[-> a : run(?n)\nopt big ones {n > 9}\na -> b : x(_)\nend", Warning, "a guard comes first");
    says("[-> a : run(?n)\nnote over a\n{n > 0}\n{n < 9}\nend note", Warning, "join conditions");
    says("[-> a : run(_)\ngroup Neg\na -> b : x(_)\nend", Warning, "`neg` in lower case");
    says("[-> a : run(_)\nb --> a : ?r", Warning, "answers no call");
    says("[-> a : run(_)\na -> b : y(_)\nb --> a : x(=1)\n[<-- a : x(=1)\n[<-- a : x(=2)", Warning, "dashed");
    says("[-> a : run(_)\nopt\na ->> b : x(_)\nend", Warning, "not demanded");
    says("[-> a : run(_)\na -> \"The Bank\" : x(=1)", Warning, "has no type");
}

#[test]
fn counts_prose_and_leaves_sample_data_alone() {
    let body = "[-> a : run(_)\na -> b : asks (politely)\nb --> a : fine\nnote over a : {\"id\": 1}\nref over a : the usual\n[<-- a";
    let report = Compiler::default().compile(&[Source::new("test.puml", diagram("Test", body))]).report();
    assert_eq!((report.specs[0].checked, report.specs[0].prose, report.diagnostics.len()), (Some(2), Some(3), 0));
}

#[test]
fn names_the_nearest_member_and_the_overloads() {
    for (call, help) in
        [("rnu(_)", "did you mean `run`?"), ("run(_, _)", "it has `run(Object)`"), ("run(n: int)", "it has")]
    {
        let found = World::link(&diagram("Test", &format!("[-> a : {call}")), &[]).diagnostics_from(0);
        assert!(found[0].help.as_ref().is_some_and(|text| text.starts_with(help)), "{found:#?}");
    }
}

#[test]
fn warns_of_another_object_in_a_loop_whose_lifeline_is_used_before_it() {
    for (second, warnings) in [(B, 0), (object(1, 9), 1)] {
        let mut world = World::new("[-> a : run(_)\na -> b : y(_)\nloop\na -> b : x(_)\nend");
        world.enter(A, "run", int(0));
        world.call(B, "y", 0);
        world.call(B, "x", 1);
        world.call(second, "x", 2);
        world.leave(int(0));
        let found = world.finish().diagnostics;
        assert_eq!(found.iter().filter(|it| it.message.contains("than its first `b`")).count(), warnings);
    }
}

#[test]
fn warns_when_an_exception_passes_a_finally_whose_lifeline_nothing_binds() {
    for (above, verdict, warnings) in [("", Verdict::Inconclusive, 1), ("a -> b : y(_)\n", Verdict::Violated, 0)] {
        let mut world = World::new(&format!("[-> a : run(_)\n{above}group finally\na -> b : x(_)\nend"));
        world.enter(A, "run", int(0));
        if !above.is_empty() {
            world.call(B, "y", 0);
        }
        world.feed(&Event::Throw(Datum::Object(object(1, 9))));
        let report = world.finish();
        assert_eq!(report.specs[0].verdict, Some(verdict));
        assert_eq!(report.diagnostics.iter().filter(|it| it.message.contains("which object `b`")).count(), warnings);
    }
}
