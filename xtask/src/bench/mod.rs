//! `cargo xtask bench`: what watching costs, as ratios to peers that are measured in the same run on the same checks.

mod calls;
mod lab;
mod programs;
mod replay;

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use self::lab::Lab;
use crate::{jdks, shell};

#[derive(clap::Args)]
pub struct Options {
    /// What to measure, if not everything
    parts: Vec<Part>,
    /// The JDK to measure on, if not each that the tests run on
    #[arg(long, value_name = "HOME")]
    jdk: Option<PathBuf>,
    /// The agent's library, if not a fresh optimised build
    #[arg(long, value_name = "FILE")]
    agent: Option<PathBuf>,
    /// How many JVMs each figure is the median of
    #[arg(long, default_value_t = 3)]
    jvms: usize,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Contracts,
    Machines,
    Sequences,
    Recording,
    Threads,
    StartUp,
    Workloads,
    Memory,
    Replay,
}

pub fn run(options: Options) -> Result<()> {
    if options.agent.is_none() {
        shell::run(&mut shell::cargo(&["build", "--release", "--package", "seqwatch-agent"]))?;
    }
    let agent = options.agent.unwrap_or_else(|| shell::target().join("release").join(lab::library("seqwatch_agent")));
    let parts = if options.parts.is_empty() { Part::value_variants() } else { &options.parts };
    let all = jdks::find()?;
    let mut lab = Lab::build(&all[0], agent.canonicalize()?, options.jvms)?;
    for home in options.jdk.map_or(all, |home| vec![home]) {
        lab.java = home.join("bin/java");
        println!(
            "\n{}",
            shell::read(&mut shell::command(&lab.java, &["--version"]))?.lines().next().unwrap_or_default()
        );
        for part in parts {
            match part {
                Part::Contracts => calls::contracts(&lab)?,
                Part::Machines => calls::machines(&lab)?,
                Part::Sequences => calls::sequences(&lab)?,
                Part::Recording => calls::recording(&lab)?,
                Part::Threads => calls::threads(&lab)?,
                Part::StartUp => programs::start_up(&lab)?,
                Part::Workloads => programs::workloads(&lab)?,
                Part::Memory => programs::memory(&lab)?,
                Part::Replay => {}
            }
        }
    }
    if parts.contains(&Part::Replay) { replay::run(&lab) } else { Ok(()) }
}

/// Contenders take turns, so that a slow spell of the machine hits all alike.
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

fn row(work: &str, ours: f64, peer: &str, theirs: f64, unit: &str) {
    println!("  {work:34} {:7.2}× {peer:22} {ours:9.1} against {theirs:.1} {unit}", ours / theirs);
}
