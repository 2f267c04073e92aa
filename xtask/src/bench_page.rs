//! `cargo xtask bench-page`: how the replay page copes with a million events, beside `seqwatch check`.

use std::time::Instant;

use anyhow::Result;

use crate::{page, shell};

const SPECS: [&str; 2] = ["-s", "examples/btree"];

pub fn run() -> Result<()> {
    page::build(true)?;
    shell::run(shell::cargo(&["build", "--release"]).args(page::FEATURE))?;
    let seqwatch = |verb| shell::command(shell::target().join("release/seqwatch"), &[verb, SPECS[0], SPECS[1]]);
    let scratch = tempfile::tempdir()?;
    let [classes, trace, html] = ["classes", "run.trace", "run.html"].map(|name| scratch.path().join(name));
    let sources = ["examples/btree/Main.java", "bindings-wasm/page/bench/Trees.java", "-d"];
    shell::run(shell::command("javac", &sources).arg(&classes))?;
    let mut record = seqwatch("run");
    record.arg("--record").arg(&trace).arg("--html").arg(&html);
    shell::read(record.args(["--", "java", "-cp"]).arg(&classes).arg("Trees"))?;
    let start = Instant::now();
    shell::read(seqwatch("check").arg(&trace))?;
    let native = start.elapsed().as_secs_f64();
    println!("seqwatch check: {native:.2} s for a trace of {} kB", trace.metadata()?.len() / 1000);
    shell::run(shell::command("node", &["bindings-wasm/page/bench/measure.js"]).arg(&html).arg(native.to_string()))
}
