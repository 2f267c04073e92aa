//! Calls that are only recorded, which the Java runtime writes down by itself.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;
use std::sync::LazyLock;
use std::time::Duration;

use seqwatch_testkit::{Jdk, class_path, jdks, maven_jar};
use serde_json::Value;

use super::{check, words};
use crate::project::{Outcome, Project, checkout};

const DOOR: &str =
    "@startuml\n' seqwatch: context WDoor\n[*] --> Shut\nShut --> Open : open()\nOpen --> Shut : close()\n@enduml";

fn java(scenario: &str) -> [&str; 6] {
    static CLASSES: LazyLock<String> = LazyLock::new(|| {
        let classes = Path::new(env!("CARGO_TARGET_TMPDIR")).join("traces/Taped");
        jdks()[0].compile([checkout().join("cli/tests/traces/Taped.java")], &classes, &["--release", "17"]);
        classes.display().to_string()
    });
    ["-Xcheck:jni", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", &CLASSES, "Taped", scenario]
}

/// The program says whether its thread has a tape.
#[track_caller]
fn record(project: &Project, jdk: &Jdk, options: &str, scenario: &str, is_taped: bool) -> Outcome {
    let outcome = project.run_java(jdk, &words(&format!("--watch Taped$W* {options}")), &java(scenario));
    assert_eq!(outcome.stdout, format!("{is_taped}\n"), "{}", outcome.stderr);
    outcome
}

#[track_caller]
fn lines(project: &Project, trace: &str) -> Vec<Value> {
    let converted = project.seqwatch(&["convert", trace]);
    converted.exits(0).stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The calls with their ends, without their times.
fn calls(project: &Project, trace: &str) -> Vec<Value> {
    let mut lines = lines(project, trace);
    lines.retain(|line| ["call", "return", "throw"].iter().any(|&key| line.get(key).is_some()));
    for line in lines.iter_mut().filter_map(Value::as_object_mut) {
        line.retain(|key, _| !["time", "paused", "elsewhere"].contains(&key.as_str()));
    }
    lines
}

#[test]
fn a_trace_has_the_same_calls_with_tapes_as_without() {
    // A run with a duration has times, and so no tapes.
    let project = Project::new(&[("timed.ocl", "context WDoor::open() post: duration <= 100 s")]);
    for jdk in jdks() {
        for options in ["--record run.trace", "--record run.jsonl", "--record run.trace --redact password"] {
            let trace = words(options)[1];
            record(&project, jdk, options, "values", true).exits(0);
            let taped = calls(&project, trace);
            record(&project, jdk, &format!("{options} -s timed.ocl"), "values", false);
            let fed = calls(&project, trace);
            assert_eq!(taped.len(), fed.len());
            taped.iter().zip(&fed).for_each(|(taped, fed)| assert_eq!(taped, fed, "{options}"));

            let last = taped.iter().rfind(|line| line["call"] == "mix").unwrap();
            assert_eq!((&last["from"], &last["answers"][0]["type"]), (&"Taped".into(), &"Taped".into()));
            assert!(last["at"].as_str().unwrap().starts_with("Taped.values(Taped.java:"), "{last}");
            assert!(last["self"]["colour"]["ref"].is_string(), "{last}");
            assert_eq!(last["self"]["password"] == "hunter2", !options.contains("redact"));
        }
    }
}

#[test]
fn calls_keep_their_order_when_threads_hand_an_object_to_and_fro() {
    let project = Project::new(&[("door.puml", DOOR)]);
    for jdk in jdks() {
        record(&project, jdk, "--record run.trace", "hand over", true).exits(0);
        let later = check(&project, "-s door.puml run.trace");
        assert_eq!(later.exits(0).verdicts(), ["held"]);
        assert!(later.report["specs"][0]["checks"].as_u64() >= Some(4000));
    }
}

#[test]
fn racing_threads_replay_alike_and_raise_no_false_alarm_later() {
    let later = "context WCounter inv: begun = ended\ncontext WCounter::raise() post: ended = ended@pre + 1";
    let reset = "context WCounter::reset() post: ended = 0";
    let project = Project::new(&[("reset.ocl", reset), ("later.ocl", later), ("door.puml", DOOR)]);
    for jdk in jdks() {
        let live = record(&project, jdk, "--record run.trace -s reset.ocl", "race", true);
        assert_eq!(check(&project, "-s reset.ocl run.trace").report, live.exits(0).report);
        assert_eq!(check(&project, "-s later.ocl -s door.puml run.trace").exits(0).verdicts(), ["held"; 3]);
        assert_eq!(calls(&project, "run.trace").iter().filter(|line| line["call"] == "raise").count(), 12_000);
    }
}

#[test]
fn a_spec_sees_the_calls_on_the_tape_that_are_open_around_its_own() {
    let project = Project::new(&[("door.puml", DOOR)]);
    for jdk in jdks() {
        let live = record(&project, jdk, "--record run.trace -s door.puml", "nest", true);
        assert_eq!(check(&project, "-s door.puml run.trace").report, live.exits(1).report);
        // The recorder learns from the monitor whose fields a fed return is to have.
        let calls = calls(&project, "run.trace");
        let ends = calls.iter().filter(|line| line.get("return").is_some() && line["self"].get("orders").is_some());
        assert_eq!(ends.count(), 161);
    }
}

#[test]
fn a_full_stack_leaves_no_call_open() {
    let project = Project::new(&[]);
    for jdk in jdks() {
        let java = [&["-Xss128k"], &java("overflow")[..]].concat();
        project.run_java(jdk, &words("--watch Taped$W* --record run.trace"), &java).exits(0);
        let calls = calls(&project, "run.trace");
        assert_eq!(2 * calls.iter().filter(|line| line.get("call").is_some()).count(), calls.len());
        assert_eq!(calls.last().unwrap()["return"], "survived");
    }
}

#[test]
fn an_object_that_only_a_tape_has_named_is_reported_as_collected() {
    let project = Project::new(&[]);
    for jdk in jdks() {
        record(&project, jdk, "--record run.trace", "drop", true).exits(0);
        let lines = lines(&project, "run.trace");
        let named = lines.iter().rposition(|line| line["return"]["ref"].is_string()).unwrap();
        let id: u64 = lines[named]["return"]["ref"].as_str().unwrap().split_once('#').unwrap().1.parse().unwrap();
        assert!(lines[named..].iter().any(|line| line["collected"] == id));
    }
}

#[test]
fn a_daemon_adds_nothing_after_its_end() {
    let project = Project::new(&[]);
    for jdk in jdks() {
        record(&project, jdk, "--record run.trace", "daemon", true).exits(0);
        let lines = lines(&project, "run.trace");
        let daemon = &lines.iter().find(|line| line["args"][0] == "on and on").unwrap()["thread"];
        assert_eq!(lines.iter().rfind(|line| line["thread"] == *daemon).unwrap()["event"], "thread_end");
    }
}

#[test]
fn a_tape_reaches_the_file_while_its_thread_sleeps() {
    let project = Project::new(&[]);
    let agent = project.seqwatch(&["agent-path"]).stdout;
    let mut command = std::process::Command::new(jdks()[0].home.join("bin/java"));
    command.arg(format!("-agentpath:{}=record=run.jsonl,watch=Taped$W*", agent.trim())).args(java("hang"));
    let mut child = command.current_dir(project.path()).stdout(Stdio::piped()).spawn().unwrap();
    let said = BufReader::new(child.stdout.take().unwrap()).lines().next();
    let is_written = (0..400).any(|_| {
        std::thread::sleep(Duration::from_millis(50));
        fs::read_to_string(project.path().join("run.jsonl")).unwrap().contains(r#"{"return":"the last""#)
    });
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!((said.unwrap().unwrap().as_str(), is_written), ("true", true));
}

#[test]
fn a_later_violation_names_its_test() {
    let java = "@org.junit.FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING) public class Main {
            static class Counter { void add(int amount) {} }
            static final Counter COUNTER = new Counter();
            static void add(int amount) { for (int i = 0; i < 50; i++) COUNTER.add(amount); }
            @org.junit.Test public void first() { add(1); }
            @org.junit.Test public void second() { add(0); }
        }";
    let project = Project::new(&[("Main.java", java), ("a.ocl", "context Counter::add(n : Integer) pre: n > 0")]);
    let junit = maven_jar("org.junit.platform:junit-platform-console-standalone:1.13.4");
    let path = class_path([junit, project.path().join("classes")]);
    project.compile(&jdks()[0], &["-proc:none", "-cp", &path]);
    let java = ["-cp", &path, "org.junit.runner.JUnitCore", "Main"];
    project.run_java(&jdks()[0], &words("--record run.trace --watch Main$Counter"), &java).exits(0);
    assert_eq!(check(&project, "-s a.ocl run.trace").exits(1).violations("test"), ["Main.second"]);
}

#[test]
fn a_thread_that_finds_no_board_reads_none() {
    let project = Project::new(&[("a.ocl", "context WThing inv: true")]);
    let outcome = project.run_java(&jdks()[0], &words("-s a.ocl"), &java("no board"));
    assert_eq!(outcome.exits(0).stdout, "false\nfalse\nfalse\n", "{}", outcome.stderr);
}

/// An obfuscator may give fields of different types one name.
#[test]
fn a_number_is_not_read_as_its_namesake_object() {
    let java = "class Main { static class Pair { int first = 12345; Object other = \"text\"; void touch() {} }
        public static void main(String[] args) { Pair pair = new Pair(); for (int i = 0; i < 50; i++) pair.touch(); } }";
    let project = Project::new(&[("Main.java", java)]);
    project.compile(&jdks()[0], &[]);
    let class = project.path().join("classes/Main$Pair.class");
    let mut bytes = fs::read(&class).unwrap();
    let name = bytes.windows(5).position(|window| window == b"other").unwrap();
    bytes[name..name + 5].copy_from_slice(b"first");
    fs::write(class, bytes).unwrap();
    project.run(&jdks()[0], &words("--record run.trace --watch Main$Pair")).exits(0);
    assert!(lines(&project, "run.trace").len() > 100);
}
