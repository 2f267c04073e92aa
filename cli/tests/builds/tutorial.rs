//! Follows `docs/tutorial.md`. A `sh` block is run, a `diff` is applied, and the lines of a `text` block must be in the
//! output of the commands before it. The `toml` block is the settings, and the `plantuml` block the draft.
//! The `shell` block installs the command, as the README does.

use std::process::Command;
use std::{env, fs};

use seqwatch_testkit::jdks;

use super::{QUICK, blocks};
use crate::project::Project;

fn shell(project: &Project, script: &str) -> (Option<i32>, String) {
    let seqwatch = project.command(&[]);
    let folder = std::path::Path::new(seqwatch.get_program()).parent().unwrap().to_owned();
    let path = env::join_paths([folder].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let mut command = Command::new("sh");
    command.args(["-ec", script]).env("PATH", path).env("JAVA_HOME", &jdks()[0].home).env("MAVEN_OPTS", QUICK);
    let outcome = project.finish(command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")));
    (outcome.status, outcome.stdout + &outcome.stderr)
}

fn apply(project: &Project, diff: &str) {
    let (file, lines) = diff.strip_prefix("--- ").unwrap().split_once('\n').unwrap();
    let without = |mark| {
        String::from_iter(lines.split_inclusive('\n').filter(|line| !line.starts_with(mark)).map(|line| &line[1..]))
    };
    project.edit(file, &without('+'), &without('-'));
}

#[test]
fn the_tutorial_ends_in_a_regression_that_only_the_diagram_catches() {
    let mut project = Project::example("tutorial");
    let (mut statuses, mut output) = (Vec::new(), String::new());
    for (language, code) in blocks("tutorial.md") {
        match &*language {
            "shell" => assert!(include_str!("../../../README.md").contains(&code), "{code}"),
            "sh" => {
                // The way in without diagrams begins here.
                if code.contains("--record") {
                    project = Project::example("tutorial");
                }
                let status;
                (status, output) = shell(&project, &code);
                assert!(matches!(status, Some(0 | 1)), "{code}{output}");
                statuses.extend(status);
            }
            "diff" => apply(&project, &code),
            "text" => code.lines().for_each(|line| assert!(output.contains(line), "{line:?} is not in:\n{output}")),
            "toml" => project.write("seqwatch.toml", code),
            "plantuml" => assert_eq!(fs::read_to_string(project.path().join("specs/checkout.puml")).unwrap(), code),
            _ => panic!("a block of {language}"),
        }
    }
    assert_eq!(statuses, [0, 0, 0, 0, 0, 0, 0, 0, 0, 1], "{output}");
    assert!(!output.contains("ERROR"), "{output}");
    let suggested = project.seqwatch(&["draft", "run.trace"]).stdout;
    assert!(!suggested.contains("Test") && !suggested.contains(".new"), "{suggested}");
}
