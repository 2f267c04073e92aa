//! However a JVM ends, what was found is reported.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use seqwatch_testkit::jdks;
use serde_json::Value;

use super::compiled;

#[test]
fn by_exit_halt_or_a_crash() {
    let (project, path) = compiled("process", &[]);
    for jdk in jdks() {
        for ending in ["exit", "halt", "crash"] {
            let java = ["-XX:-CreateCoredumpOnCrash", "-XX:+SuppressFatalErrorMessage", "-cp", &path, "Main", ending];
            let outcome = project.run_java(jdk, &["-s", "add.ocl"], &java);
            assert_eq!(outcome.exits(1).verdicts(), ["violated"]);
            assert_eq!(outcome.stderr.contains("the run is incomplete"), ending == "crash", "{}", outcome.stderr);
        }
    }
}

#[test]
fn by_a_signal() {
    let (project, path) = compiled("process", &[]);
    for jdk in jdks() {
        for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
            let mut command = project.command(&["run", "-s", "add.ocl", "--json", "report.json", "--"]);
            command.arg(jdk.home.join("bin/java")).args(["-cp", &path, "Main", "wait"]).process_group(0);
            let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
            let mut line = String::new();
            BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
            let jvm = Pid::from_raw(line.split(' ').next().unwrap().parse().unwrap()).unwrap();
            // Ctrl-C goes to the whole group, a request to end to the command, and the kernel's killer to the JVM.
            match signal {
                Signal::INT => kill_process_group(Pid::from_child(&child), signal),
                Signal::TERM => kill_process(Pid::from_child(&child), signal),
                _ => kill_process(jvm, signal),
            }
            .unwrap();
            let output = child.wait_with_output().unwrap();
            let errors = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.code(), Some(1), "{errors}");
            assert_eq!(errors.contains("the run is incomplete"), signal == Signal::KILL, "{errors}");
            let report: Value = serde_json::from_slice(&fs::read(project.path().join("report.json")).unwrap()).unwrap();
            assert_eq!(report["violations"][0]["spec"], "Main::add");
        }
    }
}
