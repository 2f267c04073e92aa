//! Tests of the format and of the recorder. `conformance/` has those of replay.

mod codec;
mod damage;
mod format;
mod quick;
mod races;
mod recorder;
mod replay;
mod tapes;

use super::{Decoder, Encoder, Encoding, Ending, Record, TraceError};

/// Traces as version 1 wrote them, with every kind of record, question and value. They never change.
const JSON_V1: &str = include_str!("samples/v1.jsonl");
const BINARY_V1: &[u8] = include_bytes!("samples/v1.trace");
/// The same as version 2 wrote them, which adds the survey.
const JSON_V2: &str = include_str!("samples/v2.jsonl");
const BINARY_V2: &[u8] = include_bytes!("samples/v2.trace");
/// That run as version 3 wrote it, with more events, which have times, scopes, ids and parents.
const JSON_V3: &str = include_str!("samples/v3.jsonl");
const BINARY_V3: &[u8] = include_bytes!("samples/v3.trace");
/// And as version 4 wrote it, with tasks, a coroutine, a tick, pauses, and a proxy with no target.
const JSON_V4: &str = include_str!("samples/v4.jsonl");
const BINARY_V4: &[u8] = include_bytes!("samples/v4.trace");

fn decode_in_chunks(trace: &[u8], size: usize) -> Result<(Vec<Record>, Ending), TraceError> {
    let (mut decoder, mut records) = (Decoder::default(), Vec::new());
    for chunk in trace.chunks(size).map(Some).chain([None]) {
        match chunk {
            Some(chunk) => decoder.push(chunk),
            None => decoder.close(),
        }
        while let Some(record) = decoder.next_record()? {
            records.push(record);
        }
    }
    Ok((records, decoder.ending()))
}

fn decode(trace: impl AsRef<[u8]>) -> Result<(Vec<Record>, Ending), TraceError> {
    decode_in_chunks(trace.as_ref(), usize::MAX)
}

fn records(trace: impl AsRef<[u8]>) -> Vec<Record> {
    decode(trace).unwrap().0
}

/// With this many records in a frame.
fn encode(records: &[Record], encoding: Encoding, in_a_frame: usize) -> Vec<u8> {
    let mut encoder = Encoder::new(encoding);
    for frame in records.chunks(in_a_frame) {
        frame.iter().for_each(|record| encoder.push(record).unwrap());
        encoder.flush();
    }
    encoder.take()
}

fn as_json(trace: &[u8]) -> String {
    String::from_utf8(encode(&records(trace), Encoding::JsonLines, 1)).unwrap()
}
