//! Traces that were cut, damaged, or written by a later version.

use std::sync::Arc;

use base::source::Source;
use compile::Program;
use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::{ChromeExport, Replay, SIZE_LIMIT, frame};

/// Specs about the samples' types, so that damaged events reach every kind of monitor.
const SPECS: [(&str, &str); 3] = [
    (
        "a.ocl",
        "context Stack inv: size >= 0 and self->size() < MAX\ncontext Stack::isEmpty(): Boolean post: size = size@pre",
    ),
    (
        "b.puml",
        "@startuml\n' seqwatch: context Stack\n[*] --> A\nA --> B : push(..)\nB --> A : isEmpty() returns =true\n@enduml",
    ),
    ("c.puml", "@startuml\nactor u\nparticipant \"s: Stack\" as s\nu -> s : push(?x)\nu -> s : isEmpty()\n@enduml"),
];

/// The sample without the lines that would stop those specs.
fn checkable() -> String {
    let stops = |line: &&str| ["cannot_watch", "expect", "fault"].iter().any(|key| line.contains(key));
    JSON_V3.split_inclusive('\n').filter(|line| !stops(line)).collect()
}

fn framed(contents: &[u8]) -> Vec<u8> {
    let mut trace = Vec::new();
    frame::write_header(&mut trace);
    frame::write(contents, &mut trace);
    trace
}

#[test]
fn a_trace_cut_at_any_byte_reads_up_to_its_last_whole_frame() {
    let whole = records(JSON_V3);
    let trace = encode(&whole, Encoding::Binary, 4);
    let ends: Vec<usize> =
        (0..whole.len()).step_by(4).map(|n| encode(&whole[..n], Encoding::Binary, 4).len()).collect();
    for length in (frame::HEADER_SIZE..trace.len()).step_by(7).chain(ends.clone()) {
        let frames = ends.iter().rposition(|&end| end <= length).unwrap();
        assert_eq!(decode(&trace[..length]), Ok((whole[..frames * 4].into(), Ending::Cut(ends[frames] as u64))));
    }
    for length in 0..frame::HEADER_SIZE {
        assert_eq!(decode(&trace[..length]), Ok((vec![], Ending::Cut(0))));
    }
}

#[test]
fn json_cut_at_any_byte_reads_up_to_its_last_whole_line() {
    for sample in [JSON_V1, JSON_V3] {
        let whole = records(sample);
        let in_a_letter = sample.find('☕').unwrap() + 1;
        for length in (0..sample.len() - 1).step_by(11).chain([in_a_letter]) {
            let (read, ending) = decode(&sample.as_bytes()[..length]).unwrap();
            let lines = sample.as_bytes()[..=length].iter().filter(|&&byte| byte == b'\n').count();
            assert_eq!(read, whole[..lines.saturating_sub(1)], "cut at {length}");
            assert_ne!(ending, Ending::Whole);
        }
    }
}

#[test]
fn one_changed_bit_in_a_binary_trace_is_always_refused() {
    for sample in [BINARY_V1, BINARY_V3] {
        for at in 0..sample.len() {
            let mut trace = sample.to_vec();
            trace[at] ^= 1 << (at % 8);
            // The header has no checksum. A version only adds to the last, so 3 read as 2 gives the same records.
            if sample == BINARY_V3 && at == frame::MAGIC.len() {
                assert_eq!(decode(trace), decode(sample));
            } else {
                assert!(decode(trace).is_err_and(|error| error.offset <= at as u64), "byte {at}");
            }
        }
    }
}

#[test]
fn a_damaged_frame_is_refused_with_the_offset_at_which_it_starts() {
    let whole = records(BINARY_V3);
    let trace = encode(&whole, Encoding::Binary, 1);
    for count in 0..whole.len() {
        let [start, end] = [count, count + 1].map(|count| encode(&whole[..count], Encoding::Binary, 1).len());
        let mut damaged = trace.clone();
        damaged[end - 1] ^= 1;
        assert_eq!(decode(damaged).unwrap_err().offset, start as u64);
    }
}

#[test]
fn a_faulty_context_under_a_good_checksum_is_refused_with_its_offset() {
    // The context of call 4, and a return of null on thread 1.
    let (context, event): (&[u8], &[u8]) = (&[2, 0, 1, 4, 0, 0], &[1, 1, 1, 1, 0, 0]);
    for (parts, cause) in [
        (&[context, event][..], "no open call has the id 4"),
        (&[context, context, event], "two contexts"),
        (&[context], "malformed"),
        (&[context, &[0, 12], br#"{"end":true}"#], "no event"),
    ] {
        let record = parts.concat();
        let error = decode(framed(&[&[record.len() as u8], &record[..]].concat())).unwrap_err();
        assert_eq!(error.offset, frame::HEADER_SIZE as u64);
        assert!(error.message.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn a_line_that_starts_an_open_call_again_is_refused_with_its_offset() {
    let line = JSON_V3.split_inclusive('\n').find(|line| line.contains("\"id\":7")).unwrap();
    let error = decode(JSON_V3.replace(line, &line.repeat(2))).unwrap_err();
    assert_eq!(error.offset, (JSON_V3.find(line).unwrap() + line.len()) as u64);
    assert_eq!(error.message, "a call with the id 7 is open already");
}

#[test]
fn a_newer_version_and_a_second_run_are_refused() {
    let mut binary = BINARY_V1.to_vec();
    binary[frame::MAGIC.len()] = 200;
    for trace in [&binary[..], b"{\"seqwatch\":200,\"new\":true}\n"] {
        assert!(decode(trace).unwrap_err().message.contains("version 200"));
    }
    for trace in [BINARY_V1, JSON_V1.as_bytes()] {
        let error = decode(trace.repeat(2)).unwrap_err();
        assert_eq!(error.offset, trace.len() as u64);
        assert!(error.message.contains("after its end mark"));
    }
}

#[test]
fn a_size_that_the_bytes_cannot_back_is_refused_before_memory_is_taken() {
    let with_prefix = |length: u32, contents: &[u8]| {
        let prefix = [length, !length, crc32fast::hash(contents)].map(u32::to_le_bytes).concat();
        [&BINARY_V1[..frame::HEADER_SIZE], &prefix, contents].concat()
    };
    let refusal = |trace| decode(trace).unwrap_err().message;
    assert!(refusal(with_prefix(u32::MAX, &[])).contains("past the limit"));
    assert!(refusal(with_prefix(4, &(SIZE_LIMIT as u32).to_le_bytes())).contains("cannot be unpacked"));
    // A return that claims 2^35 answers.
    assert!(refusal(framed(&[10, 1, 1, 1, 1, 0x80, 0x80, 0x80, 0x80, 0x80, 1])).contains("malformed"));
    assert!(
        refusal(format!("{{\"seqwatch\":1}}\n{{\"return\":{}\n", "[".repeat(100_000)).into()).contains("recursion")
    );
}

/// Either is right, a refusal with an offset inside the trace or a report, as long as nothing panics.
fn survive(trace: &[u8]) {
    static PROGRAM: std::sync::LazyLock<Arc<Program>> =
        std::sync::LazyLock::new(|| Arc::new(Program::compile(&SPECS.map(|(name, text)| Source::new(name, text)))));
    let mut replay = Replay::new(PROGRAM.clone());
    match replay.feed(trace).and_then(|()| replay.finish()) {
        Err(error) => assert!(error.offset <= trace.len() as u64),
        Ok(_) => {
            let (read, mut export) = (records(trace), ChromeExport::default());
            read.iter().for_each(|record| export.push(record).unwrap());
            assert_eq!(records(encode(&read, Encoding::JsonLines, 9)).len(), read.len());
        }
    }
}

proptest! {

    #[test]
    fn damage_under_a_good_checksum_never_panics(changes in prop::collection::vec((0..260_usize, 0..9_u8), 1..3)) {
        let whole = encode(&records(checkable()), Encoding::Binary, usize::MAX);
        let mut contents = frame::read(&whole[frame::HEADER_SIZE..]).unwrap().unwrap().0;
        // The events are at the end, after the declarations, which are JSON.
        let last = contents.len() - 15;
        changes.into_iter().for_each(|(back, byte)| contents[last - back] = byte);
        survive(&framed(&contents));
    }

    #[test]
    fn damaged_json_never_panics(at: Index, byte in prop::sample::select(&b"019@#.(<[]\"{},: x\n\xff"[..])) {
        let mut trace = checkable().into_bytes();
        *at.get_mut(&mut trace) = byte;
        survive(&trace);
    }

    #[test]
    fn events_in_any_order_never_panic(picks in prop::collection::vec(any::<Index>(), 0..30)) {
        let trace = checkable();
        let lines: Vec<&str> = trace.lines().collect();
        let (head, events) = lines.split_at(lines.iter().position(|line| line.contains("\"call\"")).unwrap());
        let picked = picks.iter().map(|pick| pick.get(&events[..events.len() - 1]));
        survive(head.iter().chain(picked).chain(events.last()).copied().collect::<Vec<_>>().join("\n").as_bytes());
    }
}
