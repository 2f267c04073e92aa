//! Living with what else is in a user's JVM and shell: test frameworks, mocks, Kotlin, options and signals.

#[cfg(unix)]
mod endings;
mod expected;
mod junit;
mod kotlin;
mod mockito;
mod selection;
#[cfg(target_os = "linux")]
mod stacks;
mod surroundings;
mod without_target;

use std::path::PathBuf;

use seqwatch_testkit::{Jdk, class_path, jdks};

use crate::project::{Outcome, Project};

/// A copy of a folder beside this file, compiled against some jars, and its class path.
fn compiled(folder: &str, jars: &[PathBuf]) -> (Project, String) {
    let project = Project::copy_of(&format!("cli/tests/others/{folder}"));
    let path = class_path(jars.iter().chain([&project.path().join("classes")]));
    let options = ["--release", "17", "-proc:none", "-Xlint:all,-path,-classfile", "-Werror", "-cp", &path];
    project.compile(&jdks()[0], &options);
    (project, path)
}

/// `seqwatch run OPTIONS -- java ARGUMENTS`, whose recording must give the same findings.
#[track_caller]
pub fn run_and_replay(project: &Project, jdk: &Jdk, options: &[&str], java: &[&str]) -> Outcome {
    let java = [&["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"], java].concat();
    let live = project.run_java(jdk, &[options, &["--record", "run.trace"]].concat(), &java);
    let replayed = project.seqwatch(&[&["check", "--json", "report.json", "run.trace"], options].concat());
    assert_eq!(live.report["specs"], replayed.report["specs"], "{}{}", live.stderr, replayed.stderr);
    assert_eq!(live.report["violations"], replayed.report["violations"]);
    live
}
