//! The cost of a watched call, under JMH.

use std::fs;

use anyhow::{Result, ensure};
use seqwatch_core::trace::{Decoder, Record};

use super::lab::{Lab, Watcher};
use super::{medians, row};
use crate::shell;

/// A benchmark of `harness.Calls`, and who checks it.
type Contender = (&'static str, Watcher<'static>);

const BARE: Contender = ("bare", Watcher::None);
const CONTRACT: Contender = ("counter", Watcher::Agent("spec=counter.ocl"));
const DOOR: Contender = ("door", Watcher::Agent("spec=door.puml"));
const ORDER: Contender = ("order", Watcher::Agent("spec=order.puml"));
const PAIR: &str = "a bare JNI pair";

fn time(lab: &Lab, (benchmark, watcher): Contender, threads: usize) -> Result<f64> {
    let nanoseconds = lab.jmh(benchmark, watcher, threads)?;
    if matches!(watcher, Watcher::Agent(_)) {
        lab.expect_held()?;
    }
    Ok(nanoseconds)
}

fn race<const N: usize>(lab: &Lab, contenders: [Contender; N]) -> Result<[f64; N]> {
    let mut checking = contenders.iter().filter(|contender| contender.0 != BARE.0);
    checking.try_for_each(|&(benchmark, watcher)| lab.try_fault(benchmark, watcher))?;
    medians(lab.jvms, contenders, |contender| time(lab, contender, 1))
}

pub fn contracts(lab: &Lab) -> Result<()> {
    let query = ("counter", Watcher::Agent("spec=query.ocl"));
    let [ours, cofoja, by_hand, query, pair] =
        race(lab, [CONTRACT, ("cofoja", Watcher::None), ("byHand", Watcher::None), query, BARE])?;
    row("scalar contract", ours, "Cofoja", cofoja, "ns");
    row("scalar contract", ours, "checks by hand", by_hand, "ns");
    row("contract with a query", query, PAIR, pair, "ns");
    let [beside, alone] = medians(lab.jvms, [DOOR.1, Watcher::None], |watcher| lab.jmh("counter", watcher, 1))?;
    row("unwatched code", beside, "no agent", alone, "ns");
    Ok(())
}

pub fn machines(lab: &Lab) -> Result<()> {
    let [door, door_aspect] = race(lab, [DOOR, ("door", Watcher::AspectJ)])?;
    row("machine, long-lived, per call", door / 2.0, "AspectJ", door_aspect / 2.0, "ns");
    for (work, benchmark) in [("machine, per loop of 4 elements", "loop"), ("the same, left early", "search")] {
        let contenders = [Watcher::Agent("spec=iterator.puml"), Watcher::AspectJ].map(|watcher| (benchmark, watcher));
        let [ours, aspect] = race(lab, contenders)?;
        row(work, ours, "AspectJ", aspect, "ns");
    }
    Ok(())
}

pub fn sequences(lab: &Lab) -> Result<()> {
    let [order, pair] = race(lab, [ORDER, BARE])?;
    row("sequence diagram, per message", order / 3.0, PAIR, pair, "ns");
    Ok(())
}

pub fn recording(lab: &Lab) -> Result<()> {
    const CALLS: u32 = 1_000_000;
    let recorder = Watcher::Agent("record=run.trace,watch=subjects.Counter");
    let [recorded, pair] =
        medians(lab.jvms, [("counter", recorder), BARE], |(benchmark, watcher)| lab.jmh(benchmark, watcher, 1))?;
    row("recording, per call", recorded, PAIR, pair, "ns");
    // A launched JVM keeps the trace that it finds, and writes its own beside it.
    shell::read(lab.jvm(Watcher::Agent("record=sized.trace,watch=subjects.Counter")).args([
        "-cp",
        &lab.class_path,
        "subjects.Main",
        "counter",
        &CALLS.to_string(),
        "10",
        "1",
    ]))?;
    let file = lab.scratch.path().join("sized.trace");
    let trace = fs::read(&file)?;
    fs::remove_file(file)?;
    let (mut decoder, mut events, bytes) = (Decoder::default(), 0, trace.len());
    decoder.push(&trace);
    while let Some(record) = decoder.next_record()? {
        events += u32::from(matches!(record, Record::Event(_)));
    }
    ensure!(events >= 2 * CALLS, "the trace has only {events} events");
    println!("  {:34} {:7.2} bytes", "recording, per event", bytes as f64 / f64::from(2 * CALLS));
    Ok(())
}

pub fn threads(lab: &Lab) -> Result<()> {
    for (work, contender) in
        [("contract", CONTRACT), ("machine", DOOR), ("sequence diagram", ORDER), ("bare JNI", BARE)]
    {
        if contender.0 != BARE.0 {
            lab.try_fault(contender.0, contender.1)?;
        }
        let [two, one] = medians(lab.jvms, [2, 1], |threads| time(lab, contender, threads))?;
        row(&format!("two threads, {work}"), two, "one thread", one, "ns");
    }
    Ok(())
}
