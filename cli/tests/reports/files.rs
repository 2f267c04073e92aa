//! No output destroys a file or shows the program's values to other users, and no other user steers a run.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use seqwatch_testkit::jdks;

use super::{ADD, counter};
use crate::project::Project;

#[test]
fn no_output_is_written_over_an_input_or_another_output() {
    let project = Project::new(&[("specs/add.ocl", ADD), ("specs/a.puml", "@startuml\n!include ../part.inc\n@enduml")]);
    let inputs = ["part.inc", "run.trace", "known.json", "seqwatch.toml"];
    inputs
        .iter()
        .zip(["[-> A : b()", "trace", "known", "strict = true"])
        .for_each(|(name, text)| project.write(name, text));
    for option in ["--json", "--junit", "--sarif", "--lcov", "--html"] {
        for input in inputs.into_iter().chain(["specs/add.ocl"]) {
            let before = project.read(input);
            let words = ["check", "-s", "specs", "--baseline", "known.json", option, input, "run.trace"];
            project.seqwatch(&words).exits(2).says("would be overwritten");
            assert_eq!(project.read(input), before);
        }
    }
    project.seqwatch(&["check", "--junit", "a", "--sarif", "./a", "run.trace"]).exits(2).says("two outputs");
    project.seqwatch(&["convert", "specs/add.ocl", "run.trace"]).exits(2);
    assert_eq!(project.read("run.trace"), "trace");
}

#[test]
fn a_mistyped_command_leaves_the_last_recording_and_reports() {
    let (project, jdk) = (counter(), &jdks()[0]);
    let options = ["-s", ".", "--record", "run.jsonl", "--lcov", "lcov.info", "--junit", "junit.xml"];
    project.run(jdk, &options).exits(1);
    project.write("run.jvm2.jsonl", "a further JVM");
    let files = ["run.jsonl", "run.jvm2.jsonl", "lcov.info", "junit.xml"];
    let before = files.map(|file| project.read(file));
    project.seqwatch(&[&["run"], &options[..], &["--", "./jaav"]].concat()).exits(2).says("cannot start");
    assert_eq!(files.map(|file| project.read(file)), before);
    project.run_java(jdk, &options, &["Mian"]).says("stays as it was");
    assert_eq!([project.read(files[0]), project.read(files[1])], before[..2]);
    assert!(!project.path().join(".run.jsonl.earlier").exists());
}

#[test]
fn a_second_recorder_leaves_a_live_trace_alone() {
    let (project, jdk) = (counter(), &jdks()[0]);
    let script = format!("'{}/bin/java' -cp classes Main; echo ran; read line", jdk.home.display());
    let mut first = project.command(&["run", "-s", "specs", "--record", "run.trace", "--", "sh", "-c", &script]);
    let mut first = first.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    BufReader::new(first.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    project.run(jdk, &["-s", "specs", "--record", "run.trace"]).exits(2).says("another run is recording");
    first.wait().unwrap();
    project.seqwatch(&["check", "-s", "specs", "run.trace"]).exits(1);
    project.seqwatch(&["convert", "run.trace", "run.jsonl"]).exits(0);
    for file in ["run.trace", "run.jsonl"] {
        assert_eq!(project.path().join(file).metadata().unwrap().permissions().mode() & 0o777, 0o600, "{file}");
    }
}

#[test]
fn the_folder_of_reports_is_private_and_a_changed_agent_is_unpacked_again() {
    let project = Project::new(&[("add.ocl", ADD)]);
    let run = |words: &[&str]| project.finish(project.command(words).env("XDG_CACHE_HOME", project.path()));
    let listed = run(&["run", "-s", "add.ocl", "--", "sh", "-c", "ls -ld seqwatch/*/runs/.seqwatch-*"]).stdout;
    assert!(listed.starts_with("drwx------"), "{listed}");
    let agent = run(&["agent-path"]).stdout.trim().to_owned();
    let whole = fs::read(&agent).unwrap();
    fs::write(&agent, vec![0; whole.len()]).unwrap();
    run(&["agent-path"]).exits(0);
    assert!(fs::read(&agent).unwrap() == whole);
    assert_eq!(fs::metadata(&agent).unwrap().permissions().mode() & 0o777, 0o755);
}

#[test]
#[ignore = "only root can give a file away"]
fn settings_of_another_owner_count_only_in_a_checkout_of_that_owner() {
    let project = Project::new(&[("seqwatch.toml", "specs = ['add.ocl']"), ("add.ocl", ADD), ("below/notes", "")]);
    let give_away = |name| std::os::unix::fs::chown(project.path().join(name), Some(54321), None).unwrap();
    let lint = || project.command(&["lint"]).current_dir(project.path().join("below")).output().unwrap();
    assert!(lint().status.success());
    give_away("seqwatch.toml");
    let refused = lint();
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("which belongs to another user"));
    give_away("below");
    assert!(lint().status.success());
}
