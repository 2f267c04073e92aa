//! `seqwatch run` as a user meets it: reports, exit statuses and refusals.

#![cfg(test)]

mod activities;
mod adopt;
mod agent;
mod api;
mod builds;
mod contracts;
#[cfg(unix)]
mod debug;
mod drafts;
mod drawn;
mod durations;
mod endurance;
mod examples;
mod filters;
mod formats;
mod generation;
mod lint;
mod lsp;
mod machines;
mod ocl;
mod others;
mod patterns;
mod project;
mod reactions;
mod recipes;
mod reports;
mod sequence;
mod spring;
mod tasks;
mod tier;
mod traces;
mod transcript;
mod update;
mod verdicts;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use seqwatch_testkit::jdks;

use project::Project;

const COUNTER: &str = r#"
public class Main {
    static class Counter {
        int count;
        void add(int amount) { count += amount; }
        void reset() { count = 0; }
    }

    public static void main(String[] args) throws Exception {
        new Counter().add(Integer.parseInt(args[0]));
        System.out.println("added");
        if (args[1].equals("wait")) Thread.sleep(60_000);
        System.exit(Integer.parseInt(args[1]));
    }
}"#;
const ADD: &str = "context Counter::add(amount : Integer)\n  pre positive: amount > 0\n";
const RESET: &str = "context Counter::reset()\n  post: count = 0\n";

fn counter() -> Project {
    let project = Project::new(&[("Main.java", COUNTER), ("add.ocl", ADD), ("reset.ocl", RESET)]);
    project.compile(&jdks()[0], &[]);
    project
}

fn java() -> String {
    jdks()[0].home.join("bin/java").display().to_string()
}

#[test]
fn the_first_example_points_at_the_arrow_and_the_line() {
    let project = Project::example("login");
    for jdk in jdks() {
        let outcome = project.run_java(jdk, &["-s", "."], &["Main.java"]);
        outcome.exits(1).says("login.puml:13:35").says("expected 'ada', got 'hunter2'");
        outcome.says("Gateway.admit(Main.java:39)");
        assert!(!outcome.stderr.contains('\x1b'), "colour in a pipe");
        assert!(!outcome.stderr.to_lowercase().contains("warning"), "{}", outcome.stderr);
        assert_eq!(outcome.stdout, "admitted: false\n".repeat(3));
        assert_eq!(outcome.report["violations"][0]["count"], 3);
    }
}

#[test]
fn exit_statuses_follow_the_verdicts_and_then_the_command() {
    let project = counter();
    let run = |options: &[&str], amount, status| {
        project.run_java(&jdks()[0], options, &["-cp", "classes", "Main", amount, status])
    };
    run(&["-s", "add.ocl"], "1", "0").exits(0);
    run(&["-s", "add.ocl"], "1", "7").exits(7);
    run(&["-s", "add.ocl"], "0", "7").exits(1).says("positive");
    run(&["-s", "reset.ocl"], "1", "0").exits(3).says("no call matched");
    assert_eq!(run(&["-s", "."], "1", "0").exits(0).verdicts(), ["held", "unexercised"]);
    run(&["-s", ".", "--strict"], "1", "0").exits(3);
}

#[test]
fn bad_specs_stop_the_run_before_the_program_starts() {
    let project = Project::new(&[("bad.ocl", "context Counter\n  inv: count >\n"), ("empty/notes.txt", "")]);
    project.write("add.ocl", ADD);
    let run = |options: &[&str]| {
        let outcome = project.finish(project.command(&["run"]).args(options).args(["--", "echo", "started"]));
        assert_eq!(outcome.exits(2).stdout, "");
        outcome
    };
    run(&["-s", "bad.ocl"]).says("bad.ocl:2:");
    run(&["-s", "empty"]).says("holds no spec file");
    run(&["-s", "absent.puml"]).says("cannot read absent.puml");
    run(&["-s", "jdk:nothing"]).says("jdk:contracts");
    run(&["-s", "add.ocl", "--limit", "stepz=4"]).says("no limit `stepz`");
    run(&["-s", "add.ocl", "--json", "add.ocl/report.json"]).says("cannot write add.ocl/report.json");
    run(&["-s", "add.ocl", "--json", "add.ocl"]).says("would be overwritten");
    run(&[]).says("-s");
}

#[test]
fn a_command_without_a_jvm_does_not_pass() {
    let project = Project::new(&[("add.ocl", ADD)]);
    project.seqwatch(&["run", "-s", "add.ocl", "--", "true"]).exits(3).says("started no JVM");
    project.seqwatch(&["run", "-s", "add.ocl", "--", "no-such-program"]).exits(2).says("cannot start");
}

#[test]
fn every_jvm_of_a_script_is_merged_into_one_report() {
    let project = counter();
    let spec = "my specs, 100%p/größe.ocl";
    project.write(spec, ADD);
    let script = format!("cd classes; for n in 1 0 0; do '{}' Main $n 0; done", java());
    let outcome = project.seqwatch(&["run", "-s", spec, "--json", "report.json", "--", "sh", "-c", &script]);
    assert_eq!(outcome.exits(1).report["specs"][0]["checks"], 3);
    assert_eq!(outcome.report["violations"][0]["count"], 2);
    assert_eq!(outcome.report["violations"][0]["file"], spec);
}

#[test]
fn a_request_to_end_still_gives_the_report() {
    let project = counter();
    let mut command = project.command(&["run", "-s", "add.ocl", "--", &java(), "-cp", "classes", "Main", "1", "wait"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    assert!(Command::new("sh").args(["-c", &format!("kill {}", child.id())]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(143));
    assert!(String::from_utf8_lossy(&output.stderr).contains("1 spec: 1 held"));
}

#[test]
fn a_killed_jvm_makes_the_run_incomplete() {
    let project = counter();
    let script = format!(
        "rm -f out; mkfifo out; '{}' -cp classes Main $0 wait > out & read line < out; kill -9 $!; wait; exit 0",
        java()
    );
    let run = |amount| {
        project.seqwatch(&["run", "-s", "add.ocl", "--json", "report.json", "--", "sh", "-c", &script, amount])
    };
    assert_eq!(run("1").exits(3).says("incomplete").verdicts(), ["held"]);
    assert_eq!(run("0").exits(1).says("incomplete").verdicts(), ["violated"]);
}
