//! Records traces, and has the engine check them: natively under criterion, and as WebAssembly in Node.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::lab::{Lab, Watcher};
use super::{medians, row};
use crate::{npm, shell};

/// A trace's name, its spec, and the arguments of `subjects.Main`. Each round of a door is two calls.
const TRACES: [(&str, &str, &str); 6] = [
    ("counter", "counter.ocl", "counter 100000 1 1"),
    ("faulty", "counter.ocl", "counter 100 1 1"),
    ("door", "door.puml", "door 50000 1000 10"),
    ("events", "door.puml", "door 500000 1000 10"),
    ("objects", "door.puml", "door 50000 10000 10"),
    ("threads", "door.puml", "door 50000 1000 100"),
];

pub fn run(lab: &Lab) -> Result<()> {
    let folder = lab.scratch.path();
    for (name, spec, arguments) in TRACES {
        let mut java = lab.jvm(Watcher::Agent(&format!("spec={spec},record={name}.trace")));
        java.arg(format!("-Dfault={}", name == "faulty")).args(["-cp", &lab.class_path, "subjects.Main"]);
        shell::read(java.args(arguments.split(' ')))?;
    }
    let criterion = ["run", "--release", "--package", "xtask-replay-bench", "--features", "bench", "--"];
    npm::release()?;
    let names = ["counter-fed", "counter", "rtlola", "wasm", "door", "events", "objects", "threads", "specs"];
    let [fed, native, peer, wasm, door, tenfold @ ..] = medians(2 * lab.jvms + 1, names, |name| {
        if name == "wasm" {
            let mut node = shell::command("node", &["xtask/bench/replay.mjs", "bindings-wasm/dist"]);
            return Ok(shell::read(node.arg(folder))?.trim().parse::<f64>()? / 200_000.0);
        }
        shell::read(shell::cargo(&criterion).arg(folder).arg(name).env("CRITERION_HOME", folder))?;
        per_event(&folder.join("replay").join(name).join("new"))
    })?;
    println!("\nReplay");
    row("check, events a second", 1e3 / fed, "rtlola-interpreter", 1e3 / peer, "million");
    row("one step at a time, events a second", 1e3 / native, "rtlola-interpreter", 1e3 / peer, "million");
    row("WebAssembly, events a second", 1e3 / wasm, "native", 1e3 / native, "million");
    for (more, time) in names[5..].iter().zip(tenfold) {
        row(&format!("ten times the {more}, per event"), time, "a tenth", door, "ns");
    }
    Ok(())
}

/// In nanoseconds, from the folder where criterion left its results.
fn per_event(results: &Path) -> Result<f64> {
    let read = |file| Ok::<Value, anyhow::Error>(serde_json::from_slice(&fs::read(results.join(file))?)?);
    let time = read("estimates.json")?["median"]["point_estimate"].as_f64();
    let events = read("benchmark.json")?["throughput"]["Elements"].as_f64();
    time.zip(events).map(|(time, events)| time / events).context("criterion gave no estimate")
}
