//! `cargo xtask guava`: the JDK's contracts on guava-testlib's suites over Guava's collections. Any finding is a false
//! alarm.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use seqwatch_testkit::{class_path, maven_class_path};
use serde_json::Value;

use crate::{jdks, shell};

const TESTLIB: &str = "com.google.guava:guava-testlib:33.4.8-jre";

/// Tries `command`, or else an optimised build.
pub fn run(command: Option<PathBuf>) -> Result<()> {
    if command.is_none() {
        shell::run(&mut shell::cargo(&["build", "--release"]))?;
    }
    let command = command.unwrap_or_else(|| shell::target().join("release/seqwatch"));
    let scratch = tempfile::tempdir()?;
    let (classes, json) = (scratch.path().join("classes"), scratch.path().join("report.json"));
    let path = class_path(maven_class_path(&[TESTLIB]).into_iter().chain([classes.clone()]));
    for home in jdks::find()? {
        let javac = ["-cp", &path, "cli/tests/contracts/GuavaSuites.java", "-d"];
        shell::run(shell::command(home.join("bin/javac"), &javac).arg(&classes))?;
        let (java, suites) = (home.join("bin/java"), ["-cp", &path, "GuavaSuites"]);
        let start = Instant::now();
        let alone = shell::read(&mut shell::command(&java, &suites))?;
        let unwatched = start.elapsed();
        let mut seqwatch = shell::command(&command, &["run", "-s", "jdk:contracts"]);
        let watched = shell::read(seqwatch.arg("--json").arg(&json).arg("--").arg(&java).args(suites))?;
        let ratio = (start.elapsed() - unwatched).div_duration_f64(unwatched);
        ensure!(watched == alone, "the suites' results changed:\n{alone}became\n{watched}");

        let report: Value = serde_json::from_slice(&fs::read(&json)?)?;
        let specs = report["specs"].as_array().context("the report has no specs")?;
        let held = specs.iter().filter(|spec| spec["verdict"] == "held").count();
        let [checks, inconclusive] =
            ["checks", "inconclusive"].map(|field| specs.iter().filter_map(|spec| spec[field].as_u64()).sum::<u64>());
        println!("\n{}: {}", home.display(), watched.trim());
        println!("  {held} of {} contexts held: {checks} checks, {inconclusive} inconclusive", specs.len());
        println!("  {ratio:.1} times the {:.1} s that the suites take unwatched", unwatched.as_secs_f64());
    }
    Ok(())
}
