//! `cargo xtask bench`: what watching costs, as ratios to peers measured in the same run.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::{jdks, shell};

/// JVMs started for each figure. Contenders take turns, so a slow spell of the machine hits all alike.
const JVMS: usize = 5;
const STARTS: usize = 15;
/// The calls in one round of the sequence work.
const MESSAGES: f64 = 3.0;

struct Bench {
    java: PathBuf,
    classes: PathBuf,
    agent: String,
}

pub fn run() -> Result<()> {
    shell::run(&mut shell::cargo(&["build", "--release"]))?;
    let agent = shell::read(&mut shell::command(shell::target().join("release/seqwatch"), &["agent-path"]))?;
    let scratch = tempfile::tempdir()?;
    let bare = scratch.path().join(format!("{DLL_PREFIX}bare{DLL_SUFFIX}"));
    let library = ["-O", "--edition=2024", "--crate-type=cdylib", "xtask/bench/bare.rs", "-o"];
    shell::run(shell::command("rustc", &library).arg(&bare))?;
    for home in jdks::find()? {
        let classes = scratch.path().join("classes");
        shell::run(shell::command(home.join("bin/javac"), &["xtask/bench/Calls.java", "-d"]).arg(&classes))?;
        let (library, agent) = (agent.trim(), format!("-agentpath:{}=spec=xtask/bench", agent.trim()));
        let version = shell::read(&mut shell::command(home.join("bin/java"), &["--version"]))?;
        println!("\n{}", version.lines().next().unwrap_or_default());
        Bench { java: home.join("bin/java"), classes, agent }.measure(&bare)?;
        crate::bench_machines::measure(&home, library)?;
    }
    Ok(())
}

impl Bench {
    fn measure(&self, bare: &Path) -> Result<()> {
        for work in ["contract", "sequence"] {
            let status = self.jvm(true, &[work, "faulty"]).output()?.status;
            ensure!(status.code() == Some(1), "the agent missed the fault planted in the {work} work");
        }
        let bare = bare.to_string_lossy();
        let rounds = [
            (false, &["bare", &bare][..]),
            (true, &["contract"]),
            (true, &["sequence"]),
            (false, &["unwatched"]),
            (true, &["unwatched"]),
        ];
        let [pair, contract, sequence, alone, beside] =
            medians(JVMS, rounds, |(watched, arguments)| self.nanoseconds(watched, arguments))?;
        let [plain, watched] = medians(STARTS, [false, true], |watched| self.start_up(watched))?;
        let message = sequence / MESSAGES;
        println!("  bare JNI pair        {pair:7.1} ns");
        println!("  contract, per call   {contract:7.1} ns  {:5.1} pairs", contract / pair);
        println!("  sequence, per call   {message:7.1} ns  {:5.1} pairs", message / pair);
        println!("  unwatched call       {beside:7.2} ns  {:5.2}× that without the agent", beside / alone);
        println!(
            "  added start-up       {:7.1} ms  {:5.2}× a bare JVM's {plain:.0} ms",
            watched - plain,
            watched / plain
        );
        Ok(())
    }

    fn jvm(&self, watched: bool, arguments: &[&str]) -> Command {
        let mut java = Command::new(&self.java);
        java.args(watched.then_some(&self.agent)).arg("--enable-native-access=ALL-UNNAMED");
        // Inlined, the unwatched loop would fold to nothing and show nothing.
        java.args(["-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Calls$*::*"]);
        java.arg("-cp").arg(&self.classes).arg("Calls").args(arguments);
        java
    }

    fn nanoseconds(&self, watched: bool, arguments: &[&str]) -> Result<f64> {
        let output = self.jvm(watched, arguments).output()?;
        // Status 3 says that no spec was exercised, which is the point of the unwatched work.
        let expected = if watched && arguments == ["unwatched"] { 3 } else { 0 };
        ensure!(output.status.code() == Some(expected), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?.trim().parse()?)
    }

    /// Milliseconds from launch to exit of a program that makes one watched call.
    fn start_up(&self, watched: bool) -> Result<f64> {
        let start = Instant::now();
        shell::read(&mut self.jvm(watched, &["contract", "once"]))?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    }
}

pub fn medians<T: Copy, const N: usize>(
    times: usize,
    contenders: [T; N],
    measure: impl Fn(T) -> Result<f64>,
) -> Result<[f64; N]> {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..times {
        for (samples, contender) in samples.iter_mut().zip(contenders) {
            samples.push(measure(contender)?);
        }
    }
    Ok(samples.map(|mut samples| {
        samples.sort_by(f64::total_cmp);
        samples[times / 2]
    }))
}
