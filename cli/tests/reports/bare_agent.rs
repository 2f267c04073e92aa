//! The agent without the command reads `seqwatch.toml` as the command does.

use std::process::Command;

use seqwatch_testkit::jdks;

use super::{BASELINE, RESET, counter};
use crate::project::{Outcome, Project};

fn agent(project: &Project, options: &str) -> String {
    format!("-agentpath:{}{options}", project.seqwatch(&["agent-path"]).exits(0).stdout.trim())
}

/// Runs `Main` in the folder `classes`.
fn java(project: &Project, options: &str) -> Outcome {
    let agent = agent(project, options);
    in_classes(jdks()[0].tool("java").args([&agent, "-cp", ".", "Main"]), project)
}

fn in_classes(command: &mut Command, project: &Project) -> Outcome {
    let output = command.current_dir(project.path().join("classes")).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { status: output.status.code(), stdout, stderr, report: Default::default() }
}

#[test]
fn every_setting_holds_from_a_folder_below() {
    let project = counter();
    project.write("seqwatch.toml", include_str!("samples/seqwatch-v1.toml"));
    project.write("known.json", BASELINE);
    java(&project, "").exits(0).says("in the baseline");
    let written = ["report.json", "out/junit.xml", "out/report.sarif", "out/lcov.info"];
    let own = written.map(|file| project.read(file));
    project.seqwatch(&["check", "run.trace"]).exits(0).says("in the baseline");

    let java = jdks()[0].home.join("bin/java");
    in_classes(project.command(&["run", "--"]).arg(java).arg("Main"), &project).exits(0);
    assert_eq!(own, written.map(|file| project.read(file)));
}

#[test]
fn an_option_replaces_its_setting() {
    let project = counter();
    project.write("reset.ocl", RESET);
    project.write("specs/add.ocl", "context Counter::add(amount) pre: Sequence{1..100}->forAll(n | n > amount)");
    project.write("seqwatch.toml", "specs = ['specs']\njunit = 'junit.xml'\n[limits]\nsteps = 1\n");
    java(&project, "").exits(3).says("steps");
    java(&project, "=limit=steps=100000").exits(1);
    java(&project, "=spec=../reset.ocl,junit=own.xml").exits(3).says("no spec was exercised");
    assert!(
        project.read("junit.xml").contains("Counter::add")
            && project.read("classes/own.xml").contains("Counter::reset")
    );
}

#[test]
fn the_search_starts_from_base() {
    let project = counter();
    project.write("module/reset.ocl", RESET);
    project.write("module/seqwatch.toml", "specs = ['reset.ocl']\njson = 'out/report.json'\n");
    java(&project, "=base=../module").exits(3);
    assert!(project.read("module/out/report.json").contains(r#""file": "reset.ocl""#));
}

#[test]
fn one_jvm_of_several_is_not_held_to_what_the_whole_run_owes() {
    let project = counter();
    project.write("known.json", BASELINE);
    project.write("specs/reset.ocl", RESET);
    project.write(
        "seqwatch.toml",
        "specs = ['specs']\nbaseline = 'known.json'\nstrict = true\nmin-coverage = 100\njunit = 'junit.xml'",
    );
    java(&project, "=may-idle").exits(0).says("in the baseline");
    assert!(!project.path().join("junit.xml").exists());
    java(&project, "").exits(3).says("unexercised").says("asks for 100%");
}

#[test]
fn a_faulty_setting_stops_the_jvm_and_names_the_file() {
    let project = counter();
    for (text, cause) in [
        ("spec = 'a'", "no setting `spec`"),
        ("min-coverage = 200", "from 0 to 100"),
        ("specs = [", "line 1"),
        ("on-violation = ''", "is empty"),
    ] {
        project.write("seqwatch.toml", text);
        java(&project, "=spec=../specs").exits(2).says("seqwatch.toml").says(cause);
    }
}

#[test]
fn under_the_command_the_settings_are_taken_once() {
    let project = counter();
    project.write("seqwatch.toml", "specs = ['specs']\nrecord = 'run.trace'\njson = 'report.json'");
    let (java, agent) = (jdks()[0].home.join("bin/java"), agent(&project, "=json=own.json"));
    project
        .seqwatch(&["run", "--", java.to_str().unwrap(), &agent, "-cp", "classes", "Main"])
        .exits(1)
        .says("recorded run.trace\n");
    assert!(project.read("own.json").contains("violated"));
}

#[test]
fn a_second_agent_adds_to_the_specs_of_the_settings() {
    let project = counter();
    project.write("reset.ocl", RESET);
    project.write("seqwatch.toml", "specs = ['specs']");
    let agents = [agent(&project, ""), agent(&project, "=spec=reset.ocl")];
    project.finish(jdks()[0].tool("java").args(agents).args(["-cp", "classes", "Main"])).exits(1).says("2 specs");
}
