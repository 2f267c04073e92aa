//! Checks the traces that `cargo xtask bench replay` has recorded in a folder, and gives RTLola the same property.

use std::convert::Infallible;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use criterion::{BatchSize, Criterion, Throughput};
use rtlola_interpreter::monitor::TriggerMessages;
use rtlola_interpreter::time::RelativeFloat;
use rtlola_interpreter::{ConfigBuilder, Value};
use seqwatch_core::trace::Replay;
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

/// The status that `check` would end with.
fn check(program: &Arc<Program>, trace: &[u8]) -> Result<Option<u8>> {
    let mut replay = Replay::new(program.clone());
    for chunk in trace.chunks(1 << 16) {
        replay.push(chunk);
        while replay.step()?.is_some() {}
    }
    Ok(replay.finish()?.exit_status(false))
}

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).context("give the folder of the traces")?);
    let read = |name: &str| fs::read(folder.join(name).with_extension("trace"));
    let counter = Arc::new(Program::compile(&[Source::new("counter.ocl", COUNTER)]));
    // The further specs are about other types, as in a project that grows.
    let doors = |count| {
        let other = |index| DOOR.replace("Door", &format!("Door{index}"));
        let texts = [DOOR.into()].into_iter().chain((1..count).map(other));
        let sources: Vec<_> = texts.zip(0..).map(|(text, index)| Source::new(format!("{index}.puml"), text)).collect();
        Arc::new(Program::compile(&sources))
    };
    ensure!(
        check(&counter, &read("faulty")?)? == Some(1) && lola(true)?()? > 0,
        "a contender missed the planted fault"
    );

    let mut criterion = Criterion::default().sample_size(10).measurement_time(Duration::from_secs(3));
    let mut group = criterion.benchmark_group("replay");
    let runs = [
        ("counter", "counter", counter, 1),
        ("door", "door", doors(10), 1),
        ("events", "events", doors(10), 10),
        ("objects", "objects", doors(10), 1),
        ("threads", "threads", doors(10), 1),
        ("specs", "door", doors(100), 1),
    ];
    for (name, trace, program, length) in runs {
        let trace = read(trace)?;
        ensure!(check(&program, &trace)?.is_none(), "the trace for `{name}` does not hold");
        group.throughput(Throughput::Elements(2 * ROUNDS as u64 * length));
        group.bench_function(name, |bencher| bencher.iter(|| check(&program, &trace)));
    }
    ensure!(lola(false)?()? == 0, "RTLola raises a false alarm");
    group.throughput(Throughput::Elements(2 * ROUNDS as u64));
    group.bench_function("rtlola", |bencher| {
        bencher.iter_batched(|| lola(false), |run| run?(), BatchSize::PerIteration)
    });
    group.finish();
    Ok(())
}
