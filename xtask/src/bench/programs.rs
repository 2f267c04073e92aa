//! What whole programs take: the time from launch to exit, and memory.

use std::fs;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use seqwatch_testkit::{class_path, maven_class_path};
use serde_json::Value;

use super::lab::{Lab, Watcher};
use super::{medians, row};
use crate::shell;

const LIBRARIES: [&str; 4] = [
    "com.h2database:h2:2.3.232",
    "com.google.code.gson:gson:2.11.0",
    "org.jsoup:jsoup:1.22.2",
    "com.google.guava:guava-testlib:33.4.8-jre",
];

fn milliseconds(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    shell::read(command)?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

pub fn start_up(lab: &Lab) -> Result<()> {
    let specs = lab.scratch.path().join("twenty");
    fs::create_dir_all(&specs)?;
    // The contracts are two specs, and their copies would merge.
    fs::copy("xtask/bench/specs/counter.ocl", specs.join("counter.ocl"))?;
    for copy in 0..9 {
        for name in ["door.puml", "order.puml"] {
            let text = fs::read_to_string(format!("xtask/bench/specs/{name}"))?;
            fs::write(specs.join(format!("{copy}-{name}")), text.replace("@startuml ", &format!("@startuml C{copy}")))?;
        }
    }
    let twenty = format!("spec={}", specs.display());
    [Watcher::AspectJ, Watcher::Agent(&twenty)].into_iter().try_for_each(|watcher| lab.try_fault("door", watcher))?;
    let [plain, aspect, ours] =
        medians(5 * lab.jvms, [Watcher::None, Watcher::AspectJ, Watcher::Agent(&twenty)], |watcher| {
            milliseconds(lab.jvm(watcher).args(["-cp", &lab.class_path, "subjects.Main", "door", "1", "1", "1"]))
        })?;
    lab.expect_held()?;
    ensure!(lab.report()?["specs"].as_array().map(Vec::len) == Some(20), "there were not 20 specs");
    row("added start-up, 20 specs", ours - plain, "AspectJ's weaver", aspect - plain, "ms");
    Ok(())
}

pub fn workloads(lab: &Lab) -> Result<()> {
    let classes = lab.scratch.path().join("workloads");
    let path = class_path(maven_class_path(&LIBRARIES).into_iter().chain([classes.clone()]));
    let sources = ["cli/tests/machines/java/Libraries.java", "cli/tests/contracts/GuavaSuites.java"];
    shell::run(shell::command(&lab.javac, &["-cp", &path, "-d"]).arg(&classes).args(sources))?;
    let protocols = Watcher::Agent("spec=jdk:protocols");
    lab.try_fault("loop", protocols)?;
    for (work, main) in [("H2", &["Libraries", "200", "h2"][..]), ("guava-testlib", &["GuavaSuites"])] {
        let [plain, watched] = medians(lab.jvms, [Watcher::None, protocols], |watcher| {
            let data = lab.scratch.path().join("data");
            if data.exists() {
                fs::remove_dir_all(data)?;
            }
            milliseconds(lab.jvm(watcher).args(["-cp", &path]).args(main))
        })?;
        let report = lab.report()?;
        let specs = || report["specs"].as_array().into_iter().flatten();
        let checks: u64 = specs().filter_map(|spec| spec["checks"].as_u64()).sum();
        // Guava's testers call `remove` out of turn on purpose.
        let is_meant = |spec: &Value| work == "guava-testlib" && spec["name"] == "IteratorRemove";
        let has_failed =
            |spec: &Value| spec["verdict"] == "error" || (spec["verdict"] == "violated" && !is_meant(spec));
        ensure!(checks > 1_000_000 && !specs().any(has_failed), "{work} was not checked, or not cleanly: {report}");
        row(&format!("{work} with jdk:protocols"), watched, "unwatched", plain, &format!("ms, {checks} checks"));
    }
    Ok(())
}

pub fn memory(lab: &Lab) -> Result<()> {
    let has_virtual_threads = !shell::read(&mut shell::command(&lab.java, &["--version"]))?.contains(" 17.");
    let parked =
        has_virtual_threads.then_some(("parked thread in a scenario", "spec=visit.puml", ["visitors", "50000"]));
    for (work, spec, load) in [("followed object", "spec=door.puml", ["doors", "500000"])].into_iter().chain(parked) {
        let [plain, watched] = medians(lab.jvms, [Watcher::None, Watcher::Agent(spec)], |watcher| {
            let heap = ["-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC", "-XX:MarkSweepDeadRatio=0"];
            let bytes =
                shell::read(lab.jvm(watcher).args(heap).args(["-cp", &lab.class_path, "subjects.Crowd"]).args(load))?;
            Ok(bytes.trim().parse()?)
        })?;
        lab.expect_held()?;
        println!("  {work:34} {:7.0} bytes, beside its own {plain:.0}", watched - plain);
    }
    Ok(())
}
