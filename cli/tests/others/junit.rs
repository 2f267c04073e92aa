//! Each violation names the test that was running.

use std::fs;

use seqwatch_testkit::{jdks, maven_jar};
use serde_json::Value;

use super::run_and_replay;
use crate::project::Project;

/// The console's jar has JUnit 4 and 5.
fn compiled() -> (Project, String) {
    super::compiled("junit", &[maven_jar("org.junit.platform:junit-platform-console-standalone:1.13.4")])
}

fn five<'a>(path: &'a str, options: &[&'a str]) -> Vec<&'a str> {
    [&["-cp", path, "org.junit.platform.console.ConsoleLauncher", "execute", "--disable-ansi-colors"], options].concat()
}

#[test]
fn junit_4_is_followed_through_fixtures_parameters_and_threads() {
    let (project, path) = compiled();
    let expected = ["", "Four$Each.adds[1]", "Four$Plain", "Four$Plain.timed", "Four$Plain.timed"];
    for jdk in jdks() {
        let outcome = run_and_replay(&project, jdk, &["-s", "add.ocl"], &["-Xcheck:jni", "-cp", &path, "Four"]);
        assert_eq!(outcome.exits(1).says("= in the test Four$Plain.timed").violations("test"), expected);
        assert_eq!(outcome.stdout, "");
    }

    let java = ["-cp", &path, "Four"];
    project.run_java(&jdks()[0], &["--record", "run.trace", "--watch", "Counter"], &java).exits(0);
    project.seqwatch(&["convert", "run.trace", "run.jsonl"]).exits(0);
    let reports = ["--json", "report.json", "--junit", "junit.xml", "--sarif", "report.sarif"];
    let later = project.seqwatch(&[&["check", "-s", "add.ocl", "run.jsonl"], &reports[..]].concat());
    assert_eq!(later.exits(1).report["violations"][0]["test"], "Four$Plain.timed");
    let read = |name| fs::read_to_string(project.path().join(name)).unwrap();
    assert!(read("junit.xml").contains("Counter.add, in the test Four$Plain.timed\""), "{}", read("junit.xml"));
    let sarif: Value = serde_json::from_str(&read("report.sarif")).unwrap();
    assert_eq!(sarif["runs"][0]["results"][0]["properties"]["test"], "Four$Plain.timed");
}

#[test]
fn so_is_junit_5_even_in_parallel() {
    let (project, path) = compiled();
    let options = [
        "--select-class=Five$Plain",
        "--select-class=Five$Parallel",
        "--config=junit.jupiter.execution.parallel.enabled=true",
        "--config=junit.jupiter.execution.parallel.config.strategy=fixed",
        "--config=junit.jupiter.execution.parallel.config.fixed.parallelism=3",
    ];
    let expected = [
        "",
        "Five$Parallel.left",
        "Five$Parallel.right",
        "Five$Plain",
        "Five$Plain$Inner.around",
        "Five$Plain$Inner.around",
        "Five$Plain.each(int)[2]",
        "Five$Plain.elsewhere",
        "Five$Plain.inherited",
        "Five$Plain.leaks",
        "Five$Plain.made[1]",
    ];
    for jdk in jdks() {
        let outcome = run_and_replay(&project, jdk, &["-s", "."], &five(&path, &options));
        assert_eq!(outcome.exits(1).violations("test"), expected);
    }
}

#[test]
fn a_thrown_violation_fails_its_own_test_only() {
    let (project, path) = compiled();
    for jdk in jdks() {
        let options = ["-s", "add.ocl", "--on-violation", "throw"];
        let outcome = project.run_java(jdk, &options, &five(&path, &["--select-class=Five$Thrown"]));
        for text in ["1 tests successful", "1 tests failed", "methodName = 'breaks'", "in the test Five$Thrown.breaks"]
        {
            assert!(outcome.exits(1).stdout.contains(text), "{text}\n{}", outcome.stdout);
        }
    }
}
