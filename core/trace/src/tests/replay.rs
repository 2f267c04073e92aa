//! What a replay gives beside its report, and what it does with records that come without their bytes.

use std::sync::Arc;

use base::event::{CallId, Context, Datum, Event, ThreadId};
use base::source::Source;
use compile::Program;
use report::{Cause, Code, Diagnostic, Notice, Report, Severity};

use super::*;
use crate::{Moment, Replay};

const SPEC: &str = "context Tank::fill(amount)\n  pre positive: amount > 0\n  pre small: amount < 10\n";
const HEAD: &str = "{\"seqwatch\":3}\n{\"type\":\"Tank\",\"methods\":[\"fill(int)\"]}\n";
const END: &str = "{\"end\":true}\n";

fn replay(spec: &str) -> Replay {
    Replay::new(Arc::new(Program::compile(&[Source::new("tank.ocl", spec)])))
}

fn check(spec: &str, events: &str) -> Report {
    let mut replay = replay(spec);
    replay.feed(format!("{HEAD}{events}{END}").as_bytes()).unwrap();
    replay.finish().unwrap()
}

/// A call and its return, each with these further keys.
fn fill(amount: i32, keys: &str) -> String {
    format!("{{\"call\":\"fill\",\"on\":\"Tank#1\",\"args\":[{amount}]{keys}}}\n{{\"return\":null{keys}}}\n")
}

/// The name, the checks and the count of each violation, for each scope as it is closed.
fn scopes(events: &[&str]) -> Vec<(String, u64, Vec<u64>)> {
    let (mut replay, lines) = (replay(SPEC), events.join("\n"));
    replay.feed(format!("{HEAD}{lines}\n{END}").as_bytes()).unwrap();
    let closed = replay.notices().filter_map(|notice| match notice {
        Notice::Scope { name, report, .. } => Some((name, report)),
        _ => None,
    });
    let counts = |report: &Report| report.violations.iter().map(|found| found.count).collect();
    closed.map(|(name, report)| (name, report.specs[0].checks.unwrap(), counts(&report))).collect()
}

#[test]
fn a_scope_has_its_own_checks_and_findings_although_the_run_has_met_them_before() {
    let (good, bad) = (&*fill(1, ""), &*fill(0, ""));
    let (outer, inner) = (r#"{"open":"outer","handle":1}"#, r#"{"open":"inner","handle":2}"#);
    let events = [good, bad, outer, good, inner, bad, bad, r#"{"close":2}"#, good, good, r#"{"close":1}"#, bad];
    assert_eq!(scopes(&events), [("inner".into(), 4, vec![2]), ("outer".into(), 6, vec![])]);
}

#[test]
fn calls_that_name_their_scopes_may_take_turns_on_one_thread() {
    let (first, second) = (r#"{"open":"first","handle":1}"#, r#"{"open":"second","handle":2}"#);
    let calls = [fill(1, ",\"in\":1"), fill(0, ",\"in\":2"), fill(1, ",\"in\":1,\"thread\":2"), fill(1, ",\"in\":1")];
    // The end of the run closes the second.
    let events = [first, second, &calls.concat(), r#"{"close":1,"thread":3}"#, r#"{"close":1}"#];
    assert_eq!(scopes(&events), [("first".into(), 6, vec![]), ("second".into(), 2, vec![1])]);
}

#[test]
fn a_scope_has_the_findings_of_another_thread_at_once_and_its_passed_checks_when_it_ends() {
    let (open, close, end) =
        (r#"{"open":"pool","handle":1}"#, r#"{"close":1}"#, r#"{"event":"thread_end","thread":2}"#);
    let call = &*fill(0, ",\"thread\":2");
    assert_eq!(scopes(&[open, call, close]), [("pool".into(), 1, vec![1])]);
    assert_eq!(scopes(&[open, call, end, close]), [("pool".into(), 2, vec![1])]);
}

#[test]
fn a_fingerprint_outlasts_moved_lines_and_other_values_and_tells_faults_apart() {
    let fingerprint = |spec: &str, object: u8, amount: i32, place: &str| {
        let call =
            format!(r#"{{"call":"fill","on":"Tank#{object}","args":[{amount}],"at":"{place}","thread":{object}}}"#);
        let [found] = &check(spec, &format!("{call}\n")).violations[..] else { panic!("not one violation") };
        found.fingerprint()
    };
    let first = fingerprint(SPEC, 1, 0, "Main.lambda$main$0(Main.java:4)");
    let moved = format!("-- moved\n\n{}", SPEC.replace("  pre positive: ", "\tpre positive:   "));
    assert_eq!(fingerprint(&moved, 2, -7, "Main.lambda$main$3(Main.java:40)"), first);
    assert_ne!(fingerprint(SPEC, 1, 10, "Main.lambda$main$0(Main.java:4)"), first);
    assert_ne!(fingerprint(SPEC, 1, 0, "Main.other(Main.java:4)"), first);
}

#[test]
fn a_cut_trace_gives_what_was_found_up_to_the_cut() {
    let events = [r#"{"open":"cut","handle":1}"#, &fill(0, ",\"id\":4,\"time\":9"), &fill(10, ",\"id\":4")].join("\n");
    let whole = records(format!("{HEAD}{events}"));
    for encoding in [Encoding::Binary, Encoding::JsonLines] {
        let (mut replay, before) = (replay(SPEC), encode(&whole[..whole.len() - 2], encoding, 1));
        replay.feed(&encode(&whole, encoding, 1)[..before.len() + 5]).unwrap();
        let report = replay.finish().unwrap();
        let found = Vec::from_iter(report.violations.iter().map(|found| (found.scope.as_deref(), found.time)));
        assert_eq!(found, [(Some("cut"), Some(9))]);
        assert_eq!(Vec::from_iter(report.diagnostics.iter().map(|found| found.code)), [Code::Incomplete]);
    }
}

#[test]
fn records_are_refused_as_their_bytes_would_be() {
    let whole = records(format!("{HEAD}{}{END}", fill(0, "")));
    let mut context = Context::from(ThreadId(1));
    context.call = Some(CallId(4));
    let stray = Record::Event(Moment::new(context, &Event::Return(Datum::Null)));
    for (before, record, cause) in [
        (&whole[..0], &whole[1], "the type @0 has not been declared"),
        (&whole[..2], &stray, "no open call has the id 4"),
        (&whole[..], &whole[1], "after its end mark"),
    ] {
        let mut replay = replay(SPEC);
        before.iter().for_each(|record| replay.feed_record(record).unwrap());
        let error = replay.feed_record(record).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
        assert_eq!(replay.feed_record(&Record::End), Err(error.clone()));
        assert_eq!(replay.finish(), Err(error));
    }
}

#[test]
fn a_scope_is_not_credited_with_what_passed_before_it_was_opened() {
    let (open, end) = (r#"{"open":"later","handle":1}"#, r#"{"event":"thread_end","thread":3}"#);
    assert_eq!(scopes(&[fill(1, r#","thread":3"#).trim_end(), open, end]), [("later".into(), 0, vec![])]);
}

#[test]
fn two_overloads_that_fail_at_one_place_are_one_finding() {
    let tank = r#"{"type":"Big","methods":["fill(int)","fill(long)"]}"#;
    let call = |ty| format!("{{\"call\":\"fill({ty})\",\"on\":\"Big#1\",\"args\":[0]}}\n{{\"return\":null}}\n");
    let report =
        check("context Big::fill(amount) pre: amount > 0", &format!("{tank}\n{}{}", call("int"), call("long")));
    assert_eq!(Vec::from_iter(report.violations.iter().map(|found| found.count)), [2]);
}

#[test]
fn an_error_is_not_merged_into_a_note_at_the_same_place() {
    let overflow = |severity| Diagnostic::new(severity, Cause::Check, "more findings").with_code(Code::Overflow);
    let (mut note, mut error) = (check(SPEC, ""), check(SPEC, ""));
    note.diagnostics.push(overflow(Severity::Note));
    error.diagnostics.push(overflow(Severity::Error));
    note.merge(error);
    assert_eq!(Vec::from_iter(note.diagnostics.iter().map(|found| found.severity)), [Severity::Note, Severity::Error]);
}
