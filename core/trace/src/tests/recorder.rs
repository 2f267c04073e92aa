//! What a recorder writes, of a run that is itself given as JSON Lines.

use std::sync::Arc;

use base::event::{Call, Datum, Event, ThreadId};
use base::host::NoHost;
use base::types::{MethodId, TypeId};
use compile::Compiler;
use engine::{Linkage, Monitor, ThreadMonitor};
use parking_lot::Mutex;
use report::Diagnostic;

use super::*;
use crate::{JsonCodec, Recorder, SIZE_LIMIT, Sink};

const TYPES: [&str; 3] = [
    r#"{"type":"char[]","origin":"platform","shape":"sequence"}"#,
    r#"{"type":"shop.User","fields":["name: String","pin: int","key: char[]","static N: int"],"methods":["static log(String)","getPin(): int","login(String, int): boolean","greet(String): String"]}"#,
    r#"{"type":"shop.Admin","extends":["shop.User"]}"#,
];

#[derive(Clone)]
pub(super) struct Disk {
    pub bytes: Arc<Mutex<Vec<u8>>>,
    pub room: usize,
}

impl Sink for Disk {
    fn write(&mut self, bytes: &[u8]) -> Result<(), String> {
        let mut stored = self.bytes.lock();
        let fits = bytes.len().min(self.room - stored.len());
        stored.extend(&bytes[..fits]);
        if fits < bytes.len() { Err("the disk is full".into()) } else { Ok(()) }
    }
}

struct Run {
    codec: JsonCodec,
    monitor: Monitor,
    thread: ThreadMonitor,
    recorder: Recorder,
    disk: Disk,
}

impl Run {
    fn new(watch: &str, redact: &[&str], room: usize) -> Self {
        let linkage = Arc::new(Linkage::new(Arc::new(Compiler::default().watch(&[watch.into()]).compile(&[]))));
        let (codec, monitor) = (JsonCodec::new(linkage.clone()), Monitor::new(linkage.clone()));
        let disk = Disk { bytes: Arc::default(), room };
        let redact: Vec<_> = redact.iter().map(ToString::to_string).collect();
        let recorder = Recorder::new(linkage, Encoding::Binary, &redact, Box::new(disk.clone()));
        TYPES.iter().for_each(|line| _ = codec.declare(line).unwrap());
        Self { thread: monitor.new_thread(ThreadId(1)), codec, monitor, recorder, disk }
    }

    /// The answers in a line are what the program would say if it were asked.
    fn feed(&mut self, line: &str) {
        let Record::Event(moment) = self.codec.read(line).unwrap() else { panic!("not an event") };
        self.thread.set_time(moment.time);
        let mut nobody = NoHost;
        let mut host = moment.host(self.monitor.linkage(), &mut nobody);
        self.recorder.feed_thread(&self.monitor, &mut self.thread, &moment.event(), &mut host);
    }

    fn finish(self) -> (Vec<u8>, Vec<String>) {
        let messages = self.recorder.finish().into_iter().map(|Diagnostic { message, .. }| message).collect();
        (self.disk.bytes.lock().clone(), messages)
    }
}

fn events(trace: &[u8]) -> Vec<String> {
    let is_event = |line: &&str| line.starts_with("{\"call\"") || line.starts_with("{\"return\"");
    as_json(trace).lines().filter(is_event).map(String::from).collect()
}

#[test]
fn a_watched_call_comes_with_its_caller_and_the_scalar_fields_of_its_receiver() {
    let mut run = Run::new("shop.*", &[], usize::MAX);
    run.feed(
        r#"{"call":"getPin","on":"Admin#1","self":{"name":"ada","pin":7,"key":null,"N":1},
            "answers":[{"ask":"caller","type":"User"},{"ask":"thread_name","is":"main"}]}"#,
    );
    run.feed(r#"{"return":7,"self":{"name":"ada","pin":8},"answers":[{"ask":"thread_name","is":"main"}]}"#);
    let (trace, messages) = run.finish();
    let expected = [
        r#"{"call":"getPin","on":"shop.Admin#1","self":{"name":"ada","pin":7},"answers":[{"ask":"caller","type":"shop.User"},{"ask":"thread_name","is":"main"}]}"#,
        r#"{"return":7,"self":{"name":"ada","pin":8}}"#,
    ];
    assert_eq!(events(&trace), expected);
    assert_eq!((decode(&trace).unwrap().1, messages.len()), (Ending::Whole, 0));
}

#[test]
fn times_and_scopes_are_recorded() {
    let mut run = Run::new("Admin", &[], usize::MAX);
    let lines = [
        r#"{"open":"logs","handle":4,"time":10}"#,
        r#"{"call":"shop.User.log","args":["a"],"time":20}"#,
        r#"{"return":null}"#,
        r#"{"close":4,"time":30}"#,
    ];
    lines.iter().for_each(|line| run.feed(line));
    let json = as_json(&run.finish().0);
    assert!(
        json.replace(r#","answers":[{"ask":"thread_name","unknown":true}]"#, "").contains(&lines.join("\n")),
        "{json}"
    );
}

#[test]
fn a_redacted_value_stays_hidden_in_nested_calls_and_in_other_fields() {
    let mut run = Run::new("shop.*", &["PIN", "User.log*n", "pasword"], usize::MAX);
    for line in [
        r#"{"call":"login","on":"Admin#1","args":["hunter2",4711],"self":{"name":"ada","pin":4711}}"#,
        r#"{"call":"greet","on":"Admin#1","args":["hunter2"],"self":{"name":"hunter2","pin":4711}}"#,
        r#"{"return":"hello"}"#,
        r#"{"call":"getPin","on":"Admin#1"}"#,
        r#"{"return":4711}"#,
        r#"{"return":true}"#,
    ] {
        run.feed(line);
    }
    let (trace, messages) = run.finish();
    let json = as_json(&trace);
    assert!(!json.contains("hunter2") && !json.contains("4711"), "{json}");
    assert!(json.contains("ada") && json.contains("hello"), "{json}");
    assert_eq!(messages, ["the run met no member that `pasword` redacts"]);
}

#[test]
fn a_redacted_result_stays_hidden_until_its_caller_returns() {
    let mut run = Run::new("shop.*", &["greet"], usize::MAX);
    let (log, done) = (r#"{"call":"User.log","args":["token"]}"#, r#"{"return":null}"#);
    let greet = r#"{"call":"greet","on":"User#1","args":[null]}"#;
    for line in [r#"{"call":"getPin","on":"User#1"}"#, greet, r#"{"return":"token"}"#, log, done, done, log] {
        run.feed(line);
    }
    let shown: Vec<_> = events(&run.finish().0).iter().map(|line| line.contains("token")).collect();
    assert_eq!(shown, [false, false, false, false, false, false, true]);
}

#[test]
fn a_redacted_value_stays_hidden_in_a_call_that_suspends() {
    let mut run = Run::new("shop.*", &["login"], usize::MAX);
    run.feed(r#"{"call":"login","on":"User#1","args":["outer",1]}"#);
    run.feed(r#"{"call":"login","on":"User#1","args":["inner",1]}"#);
    run.feed(r#"{"suspend":1,"as":2}"#);
    run.recorder.flush();
    run.thread = run.monitor.new_thread(ThreadId(2));
    let words = ["outer", "inner", "plain"];
    for word in words {
        run.feed(&format!(r#"{{"call":"User.log","args":["{word}"],"thread":2}}"#));
        run.feed(r#"{"return":null,"thread":2}"#);
    }
    let json = as_json(&run.finish().0);
    assert_eq!(words.map(|word| json.contains(word)), [false, false, true], "{json}");
}

#[test]
fn a_full_disk_is_reported_and_leaves_a_trace_that_reads() {
    let mut run = Run::new("nowhere.*", &[], 600);
    for number in 0..100 {
        run.feed(&format!(r#"{{"call":"User.log","args":["{number}"]}}"#));
        run.recorder.flush();
    }
    let (trace, messages) = run.finish();
    assert_eq!(
        messages,
        ["the run met no type that `nowhere.*` watches", "the recording is incomplete: the disk is full"]
    );
    assert!(matches!(decode(&trace), Ok((_, Ending::Cut(500..=600)))));
    assert_eq!(events(&trace)[1], r#"{"call":"shop.User.log","args":["1"]}"#);
}

#[test]
fn a_failure_of_the_host_is_not_hidden_from_a_replay() {
    let mut run = Run::new("Admin", &[], usize::MAX);
    run.monitor.fault(&mut run.thread, "out of memory");
    let (trace, messages) = run.finish();
    assert!(records(trace).contains(&Record::Fault("out of memory".into())));
    assert_eq!(messages, ["the recording is incomplete: seqwatch failed, and may have missed events: out of memory"]);
}

#[test]
fn an_event_past_the_size_limit_is_kept_without_its_bulk() {
    let mut run = Run::new("Admin", &[], usize::MAX);
    let text = [Datum::Str("x".repeat(SIZE_LIMIT).into())];
    let call = Event::Call(Call::new(MethodId { owner: TypeId(1), index: 0 }, None, &text));
    run.recorder.feed_thread(&run.monitor, &mut run.thread, &call, &mut NoHost);
    assert_eq!(events(&run.finish().0), [r#"{"call":"shop.User.log","args":[{"unknown":true}]}"#]);
}
