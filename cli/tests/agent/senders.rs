//! Calls that the JDK, a nested class or the compiler makes, and who is taken to have made them.

use std::path::Path;
use std::sync::LazyLock;

use seqwatch_testkit::jdks;

use super::run;
use crate::project::{Outcome, Project, checkout};

/// Runs `Senders.java` against a diagram on each JDK. Its recording must give the same verdicts.
#[track_caller]
fn check(diagram: &str, arguments: &[&str], expect: impl Fn(&Outcome)) {
    static CLASSES: LazyLock<String> = LazyLock::new(|| {
        let classes = Path::new(env!("CARGO_TARGET_TMPDIR")).join("agent/Senders");
        let options = ["--release", "8", "-Xlint:all,-path,-options", "-Werror"];
        jdks()[0].compile([checkout().join("cli/tests/agent/java/Senders.java")], &classes, &options);
        classes.display().to_string()
    });
    let project =
        Project::new(&[("spec.puml", &format!("@startuml\n' seqwatch: import java.io.*\n{diagram}\n@enduml"))]);
    for jdk in jdks() {
        let java = [&["-XX:TieredStopAtLevel=1", "-cp", &CLASSES, "Senders"], arguments].concat();
        let live = run(&project, jdk, &["-s", "spec.puml", "--record", "run.trace"], &java);
        expect(&live);
        let replayed = project.seqwatch(&["check", "--json", "report.json", "-s", "spec.puml", "run.trace"]);
        assert_eq!(live.report["specs"], replayed.report["specs"], "{}", replayed.stderr);
    }
}

fn holds(outcome: &Outcome) {
    assert_eq!(outcome.exits(0).verdicts(), ["held"]);
}

fn fails(outcome: &Outcome) {
    assert_eq!(outcome.exits(1).verdicts(), ["violated"]);
}

#[test]
fn the_jdk_breaks_a_prohibition_for_its_caller_but_not_by_loading_a_class() {
    let forbid = |callee, call| format!("participant Web\ngroup neg\nWeb -> {callee} : <<indirect>> {call}(..)\nend");
    check(&forbid("Thread", "sleep"), &["tick", "blocks"], fails);
    check(&forbid("InputStream", "read"), &["tick", "blocks"], fails);
    check(&forbid("InputStream", "read"), &["tick", "only loads a class"], holds);
}

#[test]
fn a_stream_may_be_closed_by_its_wrapper_and_then_again() {
    let sequence = "[-> Web : export(..)\nWeb -> FileOutputStream : <<indirect>> close()";
    let activity = "' seqwatch: context Web.export(..)\nstart\n:FileOutputStream.close();\nstop";
    for diagram in [sequence, activity] {
        check(diagram, &["export", "0"], fails);
        check(diagram, &["export", "1"], holds);
        check(diagram, &["export", "2"], holds);
    }
}

#[test]
fn a_lambda_that_the_jdk_calls_receives_and_sends() {
    check("[-> Web : order()\nWeb ->> Job : run()\nJob -> Store : load()", &["order"], holds);
}

#[test]
fn a_synthetic_constructor_is_no_sender() {
    check("[-> Web : build()\ncreate Store\nWeb -> Store : new(=3)", &["build"], holds);
}

#[test]
fn a_layering_rule_binds_nested_classes_without_a_lifeline_of_their_own() {
    check("group neg\nWeb -> Store : _(..)\nend", &["nest"], fails);
    check("group neg\nWeb -> ArrayList : clear()\nend", &["nest"], fails);
    check("participant Page\ngroup neg\nWeb -> ArrayList : clear()\nend", &["nest"], holds);
}
