//! The agent given straight to a JVM, with `-agentpath`.

use std::fs;

use seqwatch_testkit::{class_path, jdks, maven_jar};

use super::{ADD, checks, classes};
use crate::project::{Outcome, Project};

fn agent(project: &Project, options: &str) -> String {
    format!("-agentpath:{}={options}", project.seqwatch(&["agent-path"]).exits(0).stdout.trim())
}

fn java(project: &Project, agents: &[&str], scenario: &str) -> Vec<Outcome> {
    let run = |jdk: &seqwatch_testkit::Jdk| {
        project.finish(jdk.tool("java").arg("-Xcheck:jni").args(agents).args(["-cp", classes(), "Traps", scenario]))
    };
    jdks().iter().map(run).collect()
}

#[test]
fn faults_stop_the_jvm_before_the_program_starts() {
    let project = Project::new(&[("add.ocl", ADD), ("bad.ocl", "context Counter\n  inv: count >\n")]);
    for (options, cause) in [
        ("spec=add.ocl,jsno=x", "no option `jsno=x`"),
        ("strict", "nothing to check"),
        ("spec=", "lacks its value"),
        ("spec=bad.ocl", "bad.ocl:2:"),
        ("spec=absent.ocl", "cannot read absent.ocl"),
        ("spec=add.ocl,limit=steps=0", "positive whole number"),
        ("spec=add.ocl,json=absent/report.json", "cannot write absent/report.json"),
    ] {
        for outcome in java(&project, &[&agent(&project, options)], "intrinsic") {
            assert_eq!(outcome.exits(2).says(cause).stdout, "");
        }
    }
}

#[test]
fn a_jvm_that_gives_no_report_destroys_no_file() {
    let files = [("earlier.json", "an earlier report"), ("known.json", r#"{"version": 1, "known": []}"#)];
    let project = Project::new(&[("add.ocl", ADD), files[0], files[1]]);
    for options in ["spec=absent.ocl,json=earlier.json", "spec=add.ocl,baseline=known.json,json=./known.json"] {
        java(&project, &[&agent(&project, options)], "count").iter().for_each(|outcome| _ = outcome.exits(2));
    }
    for (name, text) in files {
        assert_eq!(fs::read_to_string(project.path().join(name)).unwrap(), text);
    }
}

#[test]
fn the_verdicts_decide_the_exit_status() {
    let unused = "context Counter::peek() : Integer\n  pre: true\n";
    let project = Project::new(&[("a, b/add.ocl", ADD), ("a, b/peek.ocl", unused)]);
    for (options, scenario, status) in [("", "count", 0), ("", "violate", 1), ("", "halt", 1), (",strict", "count", 3)]
    {
        for outcome in
            java(&project, &[&agent(&project, &format!("spec=a%2C%20b,json=report.json{options}"))], scenario)
        {
            assert_eq!(outcome.exits(status).says("2 specs").verdicts()[1], "unexercised");
            assert!(!outcome.stderr.to_lowercase().contains("warning"), "{}", outcome.stderr);
        }
    }
}

#[test]
fn a_jvm_may_be_allowed_to_exercise_nothing() {
    let project = Project::new(&[("add.ocl", ADD), ("idle.ocl", "context Absent inv: true")]);
    for (options, status) in
        [("idle.ocl", 3), ("idle.ocl,may-idle", 0), ("idle.ocl,may-idle,strict", 3), ("add.ocl,may-idle", 1)]
    {
        for outcome in java(&project, &[&agent(&project, &format!("spec={options}"))], "violate") {
            outcome.exits(status);
        }
    }
}

#[test]
fn given_twice_it_watches_once_for_both() {
    let project = Project::new(&[("add.ocl", ADD), ("counter.ocl", "context Counter\n  inv: count >= 0\n")]);
    let first = agent(&project, "spec=add.ocl,json=first.json");
    let second = agent(&project, "spec=add.ocl,spec=counter.ocl,json=report.json");
    for outcome in java(&project, &[&first, &second], "count") {
        assert_eq!(outcome.exits(0).verdicts(), ["held", "held"]);
        assert_eq!(outcome.report["specs"][0]["checks"], 4);
    }
    assert_eq!(
        fs::read(project.path().join("first.json")).unwrap(),
        fs::read(project.path().join("report.json")).unwrap()
    );
}

#[test]
fn a_second_copy_of_the_library_is_refused() {
    let project = Project::new(&[("add.ocl", ADD)]);
    fs::copy(project.seqwatch(&["agent-path"]).stdout.trim(), project.path().join("copy")).unwrap();
    let copy = format!("-agentpath:{}=spec=add.ocl", project.path().join("copy").display());
    for outcome in java(&project, &[&agent(&project, "spec=add.ocl"), &copy], "count") {
        outcome.exits(2).says("another copy");
    }
}

#[test]
fn jacoco_writes_its_file_in_either_order() {
    let project = Project::new(&[("add.ocl", ADD)]);
    let jar = class_path([maven_jar("org.jacoco:org.jacoco.agent:0.8.14")]);
    project.finish(jdks()[0].tool("jar").args(["xf", &jar, "jacocoagent.jar"])).exits(0);
    let (ours, theirs) = (agent(&project, "spec=add.ocl,json=report.json"), "-javaagent:jacocoagent.jar=append=false");
    for agents in [[&ours, theirs], [theirs, &ours]] {
        for outcome in java(&project, &agents, "violate") {
            assert_eq!(checks(outcome.exits(1)), 1);
        }
        let coverage = fs::read(project.path().join("jacoco.exec")).unwrap();
        assert!(String::from_utf8_lossy(&coverage).contains("Traps$Counter"));
        fs::remove_file(project.path().join("jacoco.exec")).unwrap();
    }
}
