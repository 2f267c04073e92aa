//! What was stored reads back the same.

use base::event::{
    Call, CallId, Context, Datum, Event, Object, ObjectId, PlaceId, ScopeId, Sender, TaskId, ThreadId, Time, Width,
};
use base::types::{MethodId, TypeId};
use proptest::prelude::*;

use super::*;
use crate::answers::identical;
use crate::{ChromeExport, Moment};

#[test]
fn the_samples_of_version_1_hold_the_same_run() {
    assert_eq!(decode(BINARY_V1), decode(JSON_V1));
    assert_eq!(decode(BINARY_V1).unwrap().1, Ending::Whole);
    assert_eq!(as_json(BINARY_V1).lines().skip(1).collect::<Vec<_>>(), JSON_V1.lines().skip(1).collect::<Vec<_>>());
    let object = |id, ty| Object { id: ObjectId(id), ty: TypeId(ty) };
    let arguments = [Datum::Str("café \"☕\"".into())];
    let mut call = Call::new(MethodId { owner: TypeId(3), index: 1 }, Some(object(2, 4)), &arguments);
    (call.sender, call.declared, call.place) = (Sender::Object(object(1, 3)), Some(TypeId(2)), Some(PlaceId(1)));
    assert!(records(BINARY_V1).contains(&Record::Event(Moment::new(ThreadId(2), &Event::Call(call)))));
}

#[test]
fn the_samples_of_version_2_add_a_survey_to_that_run() {
    assert_eq!(decode(BINARY_V2), decode(JSON_V2));
    assert_eq!(as_json(BINARY_V2).lines().skip(1).collect::<Vec<_>>(), JSON_V2.lines().skip(1).collect::<Vec<_>>());
    let (surveys, others): (Vec<_>, Vec<_>) =
        records(BINARY_V2).into_iter().partition(|record| matches!(record, Record::Survey(_)));
    assert_eq!(others, records(BINARY_V1));
    let [Record::Survey(survey)] = &surveys[..] else { panic!("{surveys:?}") };
    let shop = survey.get("shop.Shop").unwrap();
    assert_eq!((&shop.supertypes[0][..], shop.calls_super.len(), shop.chooses.len()), ("shop.Base", 1, 2));
}

#[test]
fn the_samples_of_version_3_add_events_with_a_context() {
    assert_eq!(decode(BINARY_V3), decode(JSON_V3));
    assert_eq!(as_json(BINARY_V3).lines().skip(1).collect::<Vec<_>>(), JSON_V3.lines().skip(1).collect::<Vec<_>>());
    let (earlier, mut added) = (records(BINARY_V2), records(BINARY_V3));
    added.retain(|record| !earlier.contains(record));
    assert_eq!(added.len() + earlier.len(), records(BINARY_V3).len());

    let mut context = Context::from(ThreadId(3));
    (context.call, context.parent) = (Some(CallId(8)), Some(CallId(7)));
    (context.scope, context.time) = (Some(ScopeId(4)), Some(Time(2500)));
    let stack = Object { id: ObjectId(1), ty: TypeId(3) };
    let call = Event::Call(Call::new(MethodId { owner: TypeId(3), index: 3 }, Some(stack), &[]));
    let open = Event::OpenScope { scope: ScopeId(4), name: "adds ☕".into() };
    for moment in [Moment::new(context, &call), Moment::new(ThreadId(1), &open)] {
        assert!(added.contains(&Record::Event(moment.clone())), "{moment:?}");
    }
}

#[test]
fn the_samples_of_version_4_add_tasks_coroutines_and_ticks() {
    assert_eq!(decode(BINARY_V4), decode(JSON_V4));
    assert_eq!(as_json(BINARY_V4).lines().skip(1).collect::<Vec<_>>(), JSON_V4.lines().skip(1).collect::<Vec<_>>());
    let (earlier, mut added) = (records(BINARY_V3), records(BINARY_V4));
    added.retain(|record| !earlier.contains(record));
    assert_eq!(added.len() + earlier.len(), records(BINARY_V4).len());
    assert!(matches!(&added[0], Record::Type(decl) if decl.has_no_target));

    let (mut in_task, mut later) = (Context::from(ThreadId(5)), Context::from(ThreadId(0)));
    (in_task.time, in_task.paused, in_task.task) = (Some(Time(7000)), 300, Some(TaskId(11)));
    in_task.elsewhere = 100;
    later.time = Some(Time(9000));
    for moment in [
        Moment::new(in_task, &Event::HandOn(TaskId(12))),
        Moment::new(ThreadId(5), &Event::Suspend { calls: 1, thread: ThreadId(6) }),
        Moment::new(ThreadId(5), &Event::DropTask(TaskId(11))),
        Moment::new(later, &Event::Tick),
    ] {
        assert!(added.contains(&Record::Event(moment.clone())), "{moment:?}");
    }
}

#[test]
fn a_faulty_suspension_is_refused_with_its_cause() {
    let head = "{\"seqwatch\":4}\n{\"type\":\"A\",\"methods\":[\"f()\"]}\n";
    for (call, line, cause) in [
        ("", r#"{"suspend":1}"#, "needs the key as"),
        ("", r#"{"return":null,"as":2}"#, "only a line with the key suspend"),
        ("", r#"{"suspend":0,"as":2}"#, "cannot suspend 0 of the thread's calls"),
        ("", r#"{"suspend":2,"as":2}"#, "as it has 1 open"),
        ("", r#"{"suspend":1,"as":2,"thread":3}"#, "as it has 0 open"),
        ("", r#"{"suspend":1,"as":1}"#, "the thread 1 is in use"),
        (r#","id":4"#, r#"{"suspend":1,"as":2}"#, "with an id or a parent"),
        (r#","parent":4"#, r#"{"suspend":1,"as":2}"#, "with an id or a parent"),
    ] {
        let error = decode(format!("{head}{{\"call\":\"f\",\"on\":\"A#1\"{call}}}\n{line}\n")).unwrap_err();
        assert!(error.line == Some(4) && error.message.contains(cause), "{line}: {error}");
    }
}

#[test]
fn neither_chunks_nor_frames_change_the_records() {
    let whole = records(JSON_V4);
    for trace in [JSON_V4.into(), encode(&whole, Encoding::Binary, 1), encode(&whole, Encoding::Binary, 7)] {
        for size in [1, 5, 64] {
            assert_eq!(decode_in_chunks(&trace, size), Ok((whole.clone(), Ending::Whole)));
        }
    }
}

#[test]
fn json_may_have_a_byte_order_mark_windows_line_ends_and_blank_lines() {
    let saved = format!("\u{feff}{}", JSON_V1.replace('\n', " \r\n\r\n").trim_end());
    assert_eq!(decode(&saved), decode(JSON_V1));
    assert_eq!(decode_in_chunks(saved.as_bytes(), 1), decode(JSON_V1));
}

#[test]
fn a_faulty_line_is_refused_with_its_cause() {
    let head =
        "{\"seqwatch\":1}\n{\"type\":\"A\",\"fields\":[\"n: int\"],\"methods\":[\"m(int)\",\"m(long)\",\"f()\"]}\n";
    for (line, cause) in [
        (r#"{"call":"f","on":"B#1"}"#, "no earlier line declares the type `B`"),
        (r#"{"call":"g","on":"A#1"}"#, "A has no method `g`"),
        (r#"{"call":"m","on":"A#1","args":[1]}"#, "`m` is overloaded"),
        (r#"{"call":"m(int)","on":"A#1"}"#, "takes 1 arguments, and the call has 0"),
        (r#"{"call":"A.f"}"#, "has no receiver"),
        (r#"{"call":"@0.9","on":"A#1"}"#, "A has no method number 9"),
        (r#"{"call":"f","on":"A#1","at":3}"#, "the place 3 has not been declared"),
        (r#"{"call":"f","on":"A#1","slef":{}}"#, "unknown key `slef`"),
        (r#"{"return":[1]}"#, "[1] is not a value"),
        (r#"{"return":1,"throw":2}"#, "exactly one of the keys"),
        (r#"{"return":1,"id":4}"#, "no open call has the id 4"),
        (r#"{"return":1,"parent":4}"#, "only the start of a call has a parent"),
        (r#"{"collected":1,"id":4}"#, "part of no call"),
        (r#"{"open":"adds"}"#, "needs a handle"),
        ("call f", "not a JSON object"),
    ] {
        let error = decode(format!("{head}{line}\n")).unwrap_err();
        assert_eq!((error.line, error.offset), (Some(3), head.len() as u64));
        assert!(error.message.contains(cause), "{line}: {error}");
    }
}

#[test]
fn the_chrome_export_ends_every_call_that_it_begins() {
    let mut export = ChromeExport::default();
    records(JSON_V1).iter().for_each(|record| export.push(record).unwrap());
    let entries: Vec<serde_json::Value> = serde_json::from_str(&export.finish()).unwrap();
    let on = |thread: u64| entries.iter().filter(move |entry| entry["tid"] == thread);
    let phases = |thread| on(thread).map(|entry| entry["ph"].as_str().unwrap().to_string()).collect::<String>();
    assert_eq!((&*phases(1), &*phases(2)), ("BEBEi", "BiiME"));
    assert_eq!(on(2).next().unwrap()["name"], "Stack.push");
    assert_eq!(on(2).next().unwrap()["args"]["sender"], "shop.Stack#1");
}

#[test]
fn the_chrome_export_keeps_times_and_pairs_overlapping_calls_by_their_ids() {
    let mut export = ChromeExport::default();
    records(JSON_V3).iter().for_each(|record| export.push(record).unwrap());
    let entries: Vec<serde_json::Value> = serde_json::from_str(&export.finish()).unwrap();
    let with_ids = entries.iter().filter(|entry| entry["id"].is_string());
    let shown = Vec::from_iter(with_ids.map(|it| format!("{} {} {} {}", it["ph"], it["id"], it["name"], it["ts"])));
    let expected = ["b 7 Stack.push 1", "b 8 Stack.isEmpty 2.5", "e 7 Stack.push 4", "e 8 Stack.isEmpty 5"];
    assert_eq!(Vec::from_iter(shown.iter().map(|entry| entry.replace('"', ""))), expected);
}

#[test]
fn the_chrome_export_moves_a_suspended_call_to_its_new_thread() {
    let mut export = ChromeExport::default();
    records(JSON_V4).iter().for_each(|record| export.push(record).unwrap());
    let entries: Vec<serde_json::Value> = serde_json::from_str(&export.finish()).unwrap();
    let on = |thread: u64| entries.iter().filter(move |entry| entry["tid"] == thread);
    let phases = |thread| on(thread).map(|entry| entry["ph"].as_str().unwrap().to_string()).collect::<String>();
    assert_eq!((&*phases(5), &*phases(6)), ("BiE", "BE"));
    assert_eq!(on(5).next().unwrap()["args"]["task"], 11);
    assert_eq!(on(6).next().unwrap()["name"], "Stack.isEmpty");
}

fn any_value() -> impl Strategy<Value = Datum> {
    let width = || prop::sample::select(&[Width::Any, Width::Bits8, Width::Bits16, Width::Bits32, Width::Bits64][..]);
    prop_oneof![
        (any::<i64>(), 0..64, width()).prop_map(|(number, shift, width)| Datum::Int(number >> shift, width)),
        (any::<f64>(), width()).prop_map(|(number, width)| Datum::Real(number, width)),
        prop::sample::select(&[f64::NAN, f64::INFINITY, -0.0, 1e21, 3.0][..])
            .prop_map(|n| Datum::Real(n, Width::Bits64)),
        (0..0x12_0000_u32).prop_map(Datum::Char),
        any::<String>().prop_map(|text| Datum::Str(text.into())),
    ]
}

proptest! {

    #[test]
    fn any_value_comes_back_from_either_encoding(value in any_value()) {
        let record = Record::Event(Moment::new(ThreadId(u64::MAX), &Event::Return(value.clone())));
        for encoding in [Encoding::Binary, Encoding::JsonLines] {
            let read = records(encode(std::slice::from_ref(&record), encoding, 1));
            prop_assert!(matches!(&read[..], [Record::Event(moment)] if identical(&moment.values()[0], &value)));
        }
    }
}
