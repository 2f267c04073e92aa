//! The environment that a command starts in, and the JVMs that it starts in turn.

use std::fs;

use seqwatch_testkit::jdks;

use super::compiled;

#[test]
fn existing_options_stay_and_any_path_will_do() {
    const ODD: &str = "a b, größe's 日本";
    let (project, _) = compiled("process", &[]);
    let folder = project.path().join(ODD);
    project.write(&format!("{ODD}/{ODD}.ocl"), fs::read(project.path().join("add.ocl")).unwrap());
    for (jdk, through) in jdks().iter().flat_map(|jdk| [(jdk, None), (jdk, Some("env"))]) {
        let (spec, trace) = (format!("{ODD}/{ODD}.ocl"), format!("{ODD}/{ODD}.trace"));
        let mut command = project.command(&["run", "-s", &spec, "--record", &trace, "--json", "report.json", "--"]);
        command.args(through).arg(jdk.home.join("bin/java")).args(["-cp", "classes", "Main", "return"]);
        command.env("JAVA_TOOL_OPTIONS", "-Down='kept whole'").env("XDG_CACHE_HOME", &folder).env("TMPDIR", &folder);
        let outcome = project.finish(command.env("LC_ALL", "C"));
        assert!(outcome.exits(1).stdout.ends_with(" kept whole\n"), "{}", outcome.stdout);
        assert_eq!(outcome.violations("file"), [&spec]);
        project.seqwatch(&["check", "-s", &spec, &trace]).exits(1);
    }
}

#[test]
fn the_children_of_a_jvm_are_watched_once() {
    let (project, path) = compiled("process", &[]);
    for through in [None, Some("env")] {
        let mut command = project.command(&["run", "-s", "add.ocl", "--json", "report.json", "--"]);
        command.args(through).arg(jdks()[0].home.join("bin/java")).args(["-cp", &path, "Main", "fork"]);
        let outcome = project.finish(&mut command);
        assert_eq!(outcome.exits(1).stdout.lines().count(), 2);
        assert_eq!(outcome.report["specs"][0]["checks"], 2);
        assert_eq!(outcome.stderr.contains("Picked up"), through.is_some() && !cfg!(target_os = "linux"));
    }
}

#[cfg(unix)]
#[test]
fn an_environment_that_outlives_the_run_does_no_harm() {
    let (project, path) = compiled("process", &[]);
    let kept = project.seqwatch(&["run", "-s", "add.ocl", "--", "printenv", "JAVA_TOOL_OPTIONS"]).stdout;
    let mut java = jdks()[0].tool("java");
    let outcome = project.finish(java.env("JAVA_TOOL_OPTIONS", kept.trim()).args(["-cp", &path, "Main", "exit"]));
    assert!(!outcome.exits(7).says("-agentpath").stderr.contains("violation"), "{}", outcome.stderr);
}
