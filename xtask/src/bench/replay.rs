//! Records traces, and has the engine check them: natively under criterion, and as WebAssembly in Node.

use std::fs;

use anyhow::{Context, Result};
use serde_json::Value;

use super::lab::{Lab, Watcher};
use super::row;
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
    shell::read(shell::cargo(&criterion).arg(folder).env("CRITERION_HOME", folder))?;
    let per_event = |name: &str| {
        let read = |file| {
            Ok::<Value, anyhow::Error>(serde_json::from_slice(&fs::read(
                folder.join("replay").join(name).join("new").join(file),
            )?)?)
        };
        let (time, events) = (
            read("estimates.json")?["median"]["point_estimate"].as_f64(),
            read("benchmark.json")?["throughput"]["Elements"].as_f64(),
        );
        time.zip(events).map(|(time, events)| time / events).context("criterion gave no estimate")
    };
    let (native, door) = (per_event("counter")?, per_event("door")?);
    println!("\nReplay");
    row("check, events a second", 1e3 / native, "rtlola-interpreter", 1e3 / per_event("rtlola")?, "million");
    for more in ["events", "objects", "threads", "specs"] {
        row(&format!("ten times the {more}, per event"), per_event(more)?, "a tenth", door, "ns");
    }
    npm::release()?;
    let mut node = shell::command("node", &["xtask/bench/replay.mjs", "bindings-wasm/dist"]);
    let nanoseconds: f64 = shell::read(node.arg(folder))?.trim().parse()?;
    row("WebAssembly, events a second", 1e3 * 200_000.0 / nanoseconds, "native", 1e3 / native, "million");
    Ok(())
}
