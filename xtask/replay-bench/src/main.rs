//! Times one of the traces that `cargo xtask bench replay` has recorded in a folder, or RTLola on the same property.

use std::convert::Infallible;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use criterion::{BatchSize, Criterion, Throughput};
use rtlola_interpreter::monitor::TriggerMessages;
use rtlola_interpreter::time::RelativeFloat;
use rtlola_interpreter::{ConfigBuilder, Value};
use seqwatch_core::trace::{Record, Replay};
use seqwatch_core::{Program, Source};

const COUNTER: &str = include_str!("../../bench/specs/counter.ocl");
const DOOR: &str = include_str!("../../bench/specs/door.puml");
const ROUNDS: i64 = 100_000;

/// The contracts of the counter, over the entries and exits of one object.
const LOLA: &str = r#"
input entering: Bool
input amount: Int64
input count: Int64
trigger count < 0 "invariant"
trigger entering && amount <= 0 "precondition"
trigger !entering && count != count.offset(by: -1).defaults(to: 0) + amount "postcondition"
"#;

/// Compiles the property, and gives a run that counts its violations. The peer gets its events ready-made, while ours
/// are decoded from the file's bytes.
fn lola(is_faulty: bool) -> Result<impl FnOnce() -> Result<usize>> {
    let failed = |error| anyhow::anyhow!("{error}");
    let builder = ConfigBuilder::new().spec_str(LOLA).offline::<RelativeFloat>();
    let mut monitor = builder
        .with_array_events::<3, Infallible, [Value; 3]>()
        .with_verdict::<TriggerMessages>()
        .monitor()
        .map_err(failed)?;
    Ok(move || {
        let (mut count, mut found) = (0, 0);
        for event in 0..2 * ROUNDS {
            let (entering, amount) = (event % 2 == 0, 1 + event / 2 % 100);
            count += if entering || is_faulty { 0 } else { amount };
            let values = [Value::Bool(entering), Value::Signed(amount), Value::Signed(count)];
            found += monitor.accept_event(values, Duration::from_micros(event as u64)).map_err(failed)?.event.len();
        }
        Ok(found)
    })
}

/// The status that `check` would end with, and the number of events.
fn check(program: &Arc<Program>, trace: &[u8]) -> Result<(Option<u8>, u64)> {
    let (mut replay, mut events) = (Replay::new(program.clone()), 0);
    for chunk in trace.chunks(1 << 16) {
        replay.push(chunk);
        while let Some(record) = replay.step()? {
            events += u64::from(matches!(record, Record::Event(_)));
        }
    }
    Ok((replay.finish()?.exit_status(false), events))
}

/// The same as the command does it, which has no use for the records and so spares their copying.
fn feed(program: &Arc<Program>, trace: &[u8]) -> Result<Option<u8>> {
    let mut replay = Replay::new(program.clone());
    trace.chunks(1 << 16).try_for_each(|chunk| replay.feed(chunk))?;
    Ok(replay.finish()?.exit_status(false))
}

fn main() -> Result<()> {
    let [_, folder, name] = &std::env::args().collect::<Vec<_>>()[..] else { bail!("give a folder and a benchmark") };
    let (folder, name) = (PathBuf::from(folder), name.as_str());
    let read = |name: &str| fs::read(folder.join(name).with_extension("trace"));
    let counter = Arc::new(Program::compile(&[Source::new("counter.ocl", COUNTER)]));
    // The further specs are about other types, as in a project that grows.
    let doors = |count| {
        let other = |index| DOOR.replace("Door", &format!("Door{index}"));
        let texts = [DOOR.into()].into_iter().chain((1..count).map(other));
        let sources: Vec<_> = texts.zip(0..).map(|(text, index)| Source::new(format!("{index}.puml"), text)).collect();
        Arc::new(Program::compile(&sources))
    };
    ensure!(check(&counter, &read("faulty")?)?.0 == Some(1), "the planted fault was missed");

    let criterion = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200));
    let mut criterion = criterion.measurement_time(Duration::from_secs(1));
    let mut group = criterion.benchmark_group("replay");
    if name == "rtlola" {
        ensure!(lola(true)?()? > 0 && lola(false)?()? == 0, "RTLola missed the planted fault, or found one too many");
        group.throughput(Throughput::Elements(2 * ROUNDS as u64));
        group.bench_function(name, |bencher| {
            bencher.iter_batched(|| lola(false), |run| run?(), BatchSize::PerIteration)
        });
    } else {
        let (program, trace) = match name {
            "counter" | "counter-fed" => (counter, read("counter")?),
            "specs" => (doors(100), read("door")?),
            _ => (doors(10), read(name)?),
        };
        let (status, events) = check(&program, &trace)?;
        ensure!(status.is_none(), "the trace for `{name}` does not hold");
        group.throughput(Throughput::Elements(events));
        if name == "counter-fed" {
            ensure!(
                feed(&program, &read("faulty")?)? == Some(1) && feed(&program, &trace)?.is_none(),
                "wrong verdicts"
            );
            group.bench_function(name, |bencher| bencher.iter(|| feed(&program, &trace)));
        } else {
            group.bench_function(name, |bencher| bencher.iter(|| check(&program, &trace)));
        }
    }
    group.finish();
    Ok(())
}
