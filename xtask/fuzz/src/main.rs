//! Gives libFuzzer's inputs to the reader that `SEQWATCH_FUZZ` names. Any answer is right that is quick and no panic.

#![no_main]

use std::sync::{Arc, LazyLock};

use seqwatch_classfile::{CallSite, Chooser, ClassFile, Method, describe, splice};
use seqwatch_core::trace::{Replay, VERSION};
use seqwatch_core::{Program, Source};

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("SEQWATCH_FUZZ").unwrap_or_default());

/// Specs about the types of the sample traces, so that damaged events reach each kind of monitor.
static PROGRAM: LazyLock<Arc<Program>> = LazyLock::new(|| {
    let specs = [
        ("a.ocl", "context Stack inv: size >= 0\ncontext Stack::isEmpty(): Boolean post: size = size@pre"),
        ("b.puml", "' seqwatch: context Stack\n[*] --> A\nA --> B : push(..)\nB --> A : isEmpty() returns =true"),
        ("c.puml", "actor u\nparticipant \"s: Stack\" as s\nu -> s : push(?x)\nu -> s : isEmpty()"),
        ("d.puml", "' seqwatch: context Stack.push(..)\nstart\n:isEmpty();\nstop"),
    ];
    let wrap = |name: &str, text| if name.ends_with("puml") { format!("@startuml\n{text}\n@enduml") } else { text };
    let program = Program::compile(&specs.map(|(name, text)| Source::new(name, wrap(name, text.into()))));
    assert!(!program.has_errors());
    Arc::new(program)
});

struct Everything;

impl Chooser for Everything {
    fn method(&mut self, _: &Method<'_>) -> Option<u32> {
        Some(1)
    }

    fn call(&mut self, _: &CallSite<'_>) -> Option<u32> {
        Some(2)
    }
}

fn class(bytes: &[u8]) {
    let Ok(class) = ClassFile::parse(bytes) else { return };
    let _ = describe(&class);
    if let Some(spliced) = splice(&class, "Probe", &mut Everything).ok().and_then(|spliced| spliced.bytes) {
        assert!(ClassFile::parse(&spliced).and_then(|class| class.methods()).is_ok());
    }
}

fn trace(bytes: &[u8]) {
    let mut replay = Replay::new(PROGRAM.clone());
    let _ = replay.feed(bytes).and_then(|()| replay.finish());
}

/// A binary trace with these records in one sound frame, since no fuzzer guesses a checksum.
fn framed(records: &[u8]) -> Vec<u8> {
    let contents = lz4_flex::block::compress_prepend_size(records);
    let length = contents.len() as u32;
    let words = [VERSION, length, !length, crc32fast::hash(&contents)].map(u32::to_le_bytes);
    [b"\x89SQW\r\n\x1a\n", words.as_flattened(), &contents].concat()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match READER.as_str() {
    "class" => class(bytes),
    "jsonl" => trace(bytes),
    "trace" => trace(&framed(bytes)),
    extension => _ = Program::compile(&[Source::new(format!("spec.{extension}"), bytes)]).report().to_json(),
});
