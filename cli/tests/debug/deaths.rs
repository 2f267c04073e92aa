//! The channel between the console and the agent: who can open it, and what happens when one side dies.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use seqwatch_testkit::jdks;

use super::{bank, debug};
use crate::project::Project;
use crate::transcript::Transcript;

/// A console that waits for a command, and all that it and its program write.
fn stopped(project: &Project) -> (Child, Transcript) {
    let (reader, writer) = std::io::pipe().expect("a pipe");
    fs::create_dir(project.path().join("tmp")).expect("a folder");
    let mut command = debug(project, &jdks()[0], &["-s", "life.puml"]);
    command.env("TMPDIR", project.path().join("tmp")).stdin(Stdio::piped());
    let mut console = command.stdout(writer.try_clone().expect("a pipe")).stderr(writer).spawn().expect("it starts");
    let mut transcript = Transcript::of(reader);
    console.stdin.as_mut().expect("a pipe").write_all(b"print 6 * 7\n").expect("it reads");
    transcript.wait_for("\n42\n");
    (console, transcript)
}

/// The console's own folder under `tmp`.
fn folder(project: &Project) -> std::path::PathBuf {
    fs::read_dir(project.path().join("tmp")).expect("a folder").flatten().next().expect("the console's").path()
}

/// The JVM names its report after its process id.
pub(super) fn kill_jvm(project: &Project) {
    let files = fs::read_dir(folder(project)).expect("a folder").flatten();
    let pid = files.filter_map(|file| file.file_name().to_str()?.strip_suffix(".json")?.parse().ok()).next();
    kill_process(pid.and_then(Pid::from_raw).expect("a JVM"), Signal::KILL).expect("it runs");
}

#[test]
fn the_program_runs_on_when_the_console_dies() {
    let project = bank();
    let (mut console, mut transcript) = stopped(&project);
    assert!(folder(&project).join("console").exists());
    assert_eq!(folder(&project).metadata().expect("a folder").permissions().mode() & 0o777, 0o700);
    console.kill().and_then(|()| console.wait()).expect("it ends");
    transcript.wait_for("the console has gone, so the program runs on without it");
    transcript.wait_for("balance 59");
}

#[test]
fn the_console_ends_when_the_program_dies() {
    let project = bank();
    let (mut console, mut transcript) = stopped(&project);
    let _still_open = console.stdin.take();
    kill_jvm(&project);
    transcript.wait_for("the run is incomplete");
    assert_eq!(console.wait().expect("it ends").code(), Some(3));
}
