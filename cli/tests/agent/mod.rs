//! The agent inside real JVMs, always under `-Xcheck:jni`.

mod calls;
mod classes;
mod host;
mod options;
mod proxies;
mod senders;
mod sites;
mod traps;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use seqwatch_testkit::{Jdk, jdks};

use crate::project::{Outcome, Project, checkout};

const ADD: &str = "context Counter::add(amount : Integer)\n  pre: amount > 0\n  post: count = count@pre + amount\n";

/// Compiles programs of the folder `java`, for every JDK.
fn compile(programs: &[&str], options: &[&str]) -> PathBuf {
    let classes = Path::new(env!("CARGO_TARGET_TMPDIR")).join("agent").join(programs[0]);
    let sources = programs.iter().map(|name| checkout().join(format!("cli/tests/agent/java/{name}.java")));
    jdks()[0].compile(sources, &classes, &[&["--release", "17", "-Xlint:all,-path", "-Werror"], options].concat());
    classes
}

fn classes() -> &'static str {
    static CLASSES: LazyLock<String> = LazyLock::new(|| compile(&["Calls", "Traps"], &[]).display().to_string());
    &CLASSES
}

/// `seqwatch run OPTIONS -- java ARGUMENTS`. The JVM must have no complaint, which it would print among the output.
#[track_caller]
fn run(project: &Project, jdk: &Jdk, options: &[&str], java: &[&str]) -> Outcome {
    let outcome = project.run_java(jdk, options, &[&["-Xcheck:jni"], java].concat());
    assert!(!outcome.stdout.to_lowercase().contains("warning"), "{}", outcome.stdout);
    outcome
}

/// Runs a scenario of `Traps.java` against one spec on each JDK.
#[track_caller]
fn trap(scenario: &str, (file, spec): (&str, &str), check: impl Fn(&Outcome)) {
    let project = Project::new(&[(file, spec)]);
    for jdk in jdks() {
        check(&run(&project, jdk, &["-s", file], &["-cp", classes(), "Traps", scenario]));
    }
}

fn checks(outcome: &Outcome) -> u64 {
    outcome.report["specs"].as_array().unwrap().iter().map(|spec| spec["checks"].as_u64().unwrap()).sum()
}
