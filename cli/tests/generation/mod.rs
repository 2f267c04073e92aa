//! `seqwatch testgen` and `seqwatch drive` on real JVMs.

mod drive;
mod maven;
mod testgen;

use seqwatch_testkit::Jdk;

use crate::project::{Outcome, Project};

/// Runs the command with `--json report.json` after its verb, and the JDK as `JAVA_HOME`.
fn seqwatch(project: &Project, jdk: &Jdk, words: &[&str]) -> Outcome {
    let mut command = project.command(&[words[0], "--json", "report.json"]);
    project.finish(command.args(&words[1..]).env("JAVA_HOME", &jdk.home))
}

fn correct_buffer() -> Project {
    let project = Project::example("buffer");
    project.edit("Buffer.java", "if (items.size()", "while (items.size()");
    project
}
