//! What the explorer makes of particular models.

use super::{buffer, with_limits, with_model};
use crate::{Argument, Leave, Literal, Observed, Sequence, Suite, Walk};

fn suite(body: &str) -> Suite {
    with_model(body, |mut model| model.suite().unwrap())
}

fn refusal(body: &str) -> String {
    with_model(body, |mut model| model.survey().and_then(|_| model.suite()).unwrap_err().message)
}

fn covering<'a>(suite: &'a Suite, words: &str) -> &'a Sequence {
    let found = suite.tests.iter().find(|test| test.covers.iter().any(|covered| covered.contains(words)));
    found.unwrap_or_else(|| panic!("no test covers {words}: {:#?}", suite.unreached))
}

/// Each trace as `tick:outcome …`.
fn traces(body: &str, script: &str) -> Vec<String> {
    let sequence = with_model(body, |mut model| model.outcomes(script).unwrap());
    let end = |end: &crate::End| format!("{}:{}", end.tick.unwrap_or(0), end.outcome);
    sequence.traces.iter().map(|trace| Vec::from_iter(trace.iter().map(end)).join(" ")).collect()
}

const POOL: &str = "!var lent : Sequence(OclAny) = Sequence{}
!threads a, b, c as Guest : take()
!threads d as Porter : give(lent)
!exit lent->isEmpty()
[*] --> Free
Lent : take() / defer
Free --> Lent : take() returns ?x / lent := Sequence{x}
Lent --> Lent : take() throws InterruptedException
Lent --> Free : give(=x) / lent := Sequence{}";

#[test]
fn the_papers_table_4() {
    let script = "p1.put(0); p2.put(2); p1.put(1); p2.put(2); c1.get(); c1.get(); c1.get(); c1.get()";
    assert_eq!(
        traces(&buffer(2, "p1, p2", "c1", "0..2", ""), script),
        ["1:- 2:- 5:- 6:- 5:0 6:2 7:1 8:2", "1:- 2:- 6:- 5:- 5:0 6:2 7:2 8:1"]
    );
}

#[test]
fn own_conditions_get_a_shortest_sequence_with_telling_values_or_are_listed() {
    let conditions = "!condition Crowd : waiting(Producer) > 1\n!condition Rush : blocked(Consumer) = 2
!condition Never : waiting(Producer) > 0 and waiting(Consumer) > 0\n";
    let suite = suite(&(String::from(conditions) + &buffer(2, "p1, p2", "c1, c2", "0..2", "")));
    let crowd = "p1.put(1); p1.put(2); p1.put(0); p2.put(1); c1.get(); c1.get(); c1.get(); c1.get()";
    assert_eq!(covering(&suite, "Crowd").script(), crowd);
    assert!(covering(&suite, "Rush").script().contains("c2.get()"));
    assert_eq!(
        (suite.unreached[0].situation.as_str(), suite.unreached[0].reason),
        ("condition Never", "cannot be reached")
    );
    assert_eq!(suite.warnings.len(), 1);
}

#[test]
fn a_lost_wake_up_comes_with_a_shortest_trace() {
    let flaw =
        with_model(&buffer(1, "p", "c1, c2", "1", "; notify"), |mut model| model.survey().unwrap().flaw.unwrap());
    assert!(flaw.message.starts_with("lost wake-up in the model: p.put(1)"), "{}", flaw.message);
    // Both consumers wait, one is notified, the producer waits, and that consumer notifies the other.
    assert_eq!(flaw.notes[0].lines.len(), 6, "{:#?}", flaw.notes);
    assert!(flaw.location.excerpt.contains("put(..) / defer"));
}

#[test]
fn a_deadlock_is_a_flaw_only_if_more_threads_would_not_help() {
    let gate =
        "!threads a, b as User : enter(), leave()\n[*] --> Free\nFree --> Taken : enter()\nTaken : enter() / defer";
    let stuck = with_model(gate, |mut model| model.survey().unwrap()).flaw.unwrap();
    assert!(stuck.message.starts_with("deadlock in the model"));
    assert_eq!(stuck.notes[0].lines.len(), 2);
    let survey = with_model(&format!("{gate}\nTaken --> Free : leave()"), |mut model| model.survey().unwrap());
    assert!(survey.flaw.is_none() && survey.warnings[0].message.starts_with("possible deadlock"));
}

#[test]
fn results_are_passed_on_whoever_got_them_and_waiters_are_interrupted() {
    let suite = suite(POOL);
    assert!(covering(&suite, "Porter.give, with many Guest").script().contains("|#"));
    assert!(covering(&suite, "take is interrupted").script().contains("interrupt "));
    assert_eq!(
        traces(POOL, "a.take(); b.take(); interrupt b; d.give(#1)"),
        ["1:- 3:throws InterruptedException 3:- 4:-"]
    );
}

#[test]
fn a_guard_may_pick_the_result_and_constants_keep_their_identity() {
    let bag = "!var all : Set(Integer) = Set{}\n!threads t as T : add({1, 2}), any()\n[*] --> S
S --> S : add(?n) / all := all->including(n)\nS --> S : any() returns ?r [all->includes(r)] / all := all->excluding(r)";
    assert_eq!(traces(bag, "t.add(1); t.add(2); t.any(); t.any()"), ["1:- 2:- 3:1 4:2", "1:- 2:- 3:2 4:1"]);
    let modes = "!threads t as T : set({Mode.FAST, Mode.SAFE}), state()\n[*] --> Safe
Safe --> Fast : set(?m) [m = Mode::FAST]\nSafe --> Safe : set(=Mode::SAFE)\nFast --> Fast : state() returns =Level::HIGH";
    assert_eq!(traces(modes, "t.set(Mode.SAFE); t.set(Mode.FAST); t.state()"), ["1:- 2:- 3:Level.HIGH"]);
}

#[test]
fn what_cannot_be_explored_is_named() {
    for (threads, label, words) in [
        ("put(item)", "put(_)", "`item` of `put` has no finite domain"),
        ("put(..)", "put(_)", "`..` of `put` has no finite domain"),
        ("put(item)", "put(?item)", "never values for `item`"),
        ("put(0.0..1.0)", "put(_)", "a range is of integers"),
        ("put(0..99, 0..99)", "put(..)", "more than 4096 choices"),
        ("get()", "get() returns ?n [n > 0]", "the result `n` has no finite domain"),
        ("get()", "get() [held > 0]", "it looks into an object"),
        ("get()\n!exit false", "get()", "reaches the exit"),
        ("get()\n!condition C : waiting(Nobody) > 0", "get()", "there is no role `Nobody`"),
    ] {
        let message = refusal(&format!("!threads t as T : {threads}\n[*] --> S\nS --> S : {label}"));
        assert!(message.contains(words), "{threads}: {message}");
    }
}

#[test]
fn a_model_past_a_limit_gives_partial_coverage_and_names_the_cause() {
    let counter =
        "!var spare = 0\n!var total = 0\n!threads t as T : add()\n[*] --> S\nS --> S : add() / total := total + 1";
    for limit in ["states", "valuations", "sequence-length"] {
        let (survey, suite) =
            with_limits(&[&format!("{limit}=40")], counter, |mut it| (it.survey().unwrap(), it.suite().unwrap()));
        for partial in [survey.partial.unwrap(), suite.partial.unwrap()] {
            assert!(partial.message.contains(&format!("partial: the model goes past the limit `{limit}`")));
            assert!(partial.help.unwrap().starts_with("`total` has taken"));
        }
        assert_eq!(suite.tests[0].script(), "t.add(); t.add()");
    }
}

#[test]
fn a_faulty_script_says_which_step() {
    for (script, words) in [
        (" ; ", "there are no calls"),
        ("a.take(); b.take(); b.take()", "step 3, `b.take()`: b may still be waiting"),
        ("z.take()", "there is no thread `z`"),
        ("a.tak()", "no `tak`"),
        ("d.give(1)", "may refuse"),
        ("d.give(1 +)", "is not a value"),
        ("interrupt a", "may not be waiting"),
        ("a take", "a step is"),
    ] {
        let message = with_model(POOL, |mut model| model.outcomes(script).unwrap_err().message);
        assert!(message.contains(words), "{script}: {message}");
    }
}

#[test]
fn a_walk_follows_real_outcomes() {
    let body = "!must-end-in Shut\n[*] --> Shut\nShut --> Open : open(?n) returns =true [n > 0]
Shut --> Shut : open(_) returns =false\nOpen --> Shut : close()\nOpen --> Open : read() [self.ready]\nOpen : open(_) / defer";
    with_model(body, |model| {
        let mut walk = Walk::new(model).unwrap();
        let one = [Argument { value: Literal::Int(1), ty: Some("int".to_string()) }];
        walk.advance("open", &one, &Observed::Returned(Some(Literal::Bool(false))), &[]);
        assert_eq!((walk.allows("close", &[]).0, walk.may_end()), (Leave::No, true));
        walk.advance("open", &one, &Observed::Returned(Some(Literal::Bool(true))), &[]);
        let leaves = [walk.allows("close", &[]).0, walk.allows("read", &[]).0, walk.allows("open", &one).0];
        assert_eq!((leaves, walk.may_end()), ([Leave::Yes, Leave::Perhaps, Leave::No], false));
    });
}
