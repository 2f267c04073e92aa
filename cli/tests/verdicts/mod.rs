//! Verdicts that rest on what no event says: mocks, other threads' changes, copies, and what is kept at the end.
//!
//! In each program, a comment names the spec on each line that must be a violation, and no other line may be one.

use std::collections::BTreeSet;
use std::path::PathBuf;

use seqwatch_testkit::{class_path, jdks, maven_class_path, maven_jar};

use crate::project::{Outcome, Project};

/// Runs `Main.java` of a folder on one JDK as it is, and on the next with a recording that must replay alike.
fn check(folder: &str, specs: &str, jars: &[PathBuf], more: impl Fn(&Outcome)) {
    let project = Project::copy_of(&format!("cli/tests/verdicts/{folder}"));
    let source = std::fs::read_to_string(project.path().join("Main.java")).unwrap();
    let marked = (1..).zip(source.lines()).filter_map(|(line, text)| Some((text.split_once("; // ")?.1, line)));
    let marked: BTreeSet<_> = marked.map(|(spec, line)| format!("{spec} at Main.java:{line}")).collect();
    let path = class_path(jars.iter().chain([&project.path().join("classes")]));
    project.compile(
        &jdks()[0],
        &["--release", "17", "-proc:none", "-Xlint:all,-path,-classfile", "-Werror", "-cp", &path],
    );
    let (options, java) = (["-s", specs, "--record", "run.trace"], ["-XX:TieredStopAtLevel=1", "-cp", &path, "Main"]);
    for (jdk, options) in jdks().iter().cycle().zip([&options[..2], &options]) {
        let live = project.run_java(jdk, options, &java);
        let reported = live.exits(1).report["violations"].as_array().into_iter().flatten().map(|violation| {
            let mut stack = violation["stack"].as_array().into_iter().flatten().filter_map(|frame| frame.as_str());
            let place = stack.find_map(|frame| frame.strip_prefix("Main.main(")?.strip_suffix(')'));
            format!("{} at {}", violation["spec"].as_str().unwrap_or_default(), place.unwrap_or_default())
        });
        assert_eq!(reported.collect::<BTreeSet<_>>(), marked, "{}", live.stderr);
        assert_eq!(live.stdout, "done\n", "{}", live.stderr);
        more(&live);
        if options.len() > 2 {
            let replayed = project.seqwatch(&["check", "-s", specs, "--json", "report.json", "run.trace"]);
            for part in ["specs", "violations"] {
                assert_eq!(replayed.report[part], live.report[part], "{}", replayed.stderr);
            }
        }
    }
}

/// How many checks of a spec were violations, and how many inconclusive.
#[track_caller]
fn counts(outcome: &Outcome, spec: &str) -> (u64, u64) {
    let violations = outcome.report["violations"].as_array().unwrap().iter().filter(|it| it["spec"] == spec);
    let entry = outcome.report["specs"].as_array().unwrap().iter().find(|it| it["name"] == spec).expect("the spec");
    (violations.filter_map(|it| it["count"].as_u64()).sum(), entry["inconclusive"].as_u64().unwrap())
}

#[test]
fn a_mock_of_any_library_may_hide_a_call_and_gets_no_query() {
    let mut jars = maven_class_path(&[
        "org.mockito:mockito-core:5.20.0",
        "com.google.inject:guice:7.0.0",
        "org.easymock:easymock:5.6.0",
    ]);
    jars.extend(["org.spockframework:spock-core:2.3-groovy-4.0", "org.apache.groovy:groovy:4.0.24"].map(maven_jar));
    check("mocks", "specs", &jars, |outcome| {
        for (spec, expected) in [("Sell", (1, 3)), ("Restock", (1, 3)), ("Shop::audit", (0, 6)), ("Count", (0, 3))] {
            assert_eq!(counts(outcome, spec), expected, "{spec}: {}", outcome.stderr);
        }
    });
}

#[test]
fn a_clause_that_another_thread_may_have_broken_is_inconclusive() {
    check("threads", "bank.ocl", &[], |outcome| {
        for (spec, inconclusive) in [("Bank::pay", 2), ("Bank::tip", 1), ("Bank::log", 1), ("Shelf::add", 1)] {
            assert_eq!(counts(outcome, spec), (1, inconclusive), "{spec}: {}", outcome.stderr);
        }
    });
}

#[test]
fn copies_start_anywhere_and_are_instances_and_equal_strings_stay_apart() {
    check("copies", "specs", &[], |outcome| {
        assert_eq!(counts(outcome, "Main::expect"), (0, 0), "{}", outcome.stderr);
        assert_eq!(counts(outcome, "Seen::addFirst"), (0, 0), "{}", outcome.stderr);
    });
}

#[test]
fn what_the_program_keeps_until_it_exits_is_no_leak() {
    check("kept", "jdk:protocols", &[], |outcome| {
        assert_eq!(counts(outcome, "FileStream"), (3, 2), "{}", outcome.stderr);
        assert_eq!(counts(outcome, "CustomExecutorShutdown"), (4, 0), "{}", outcome.stderr);
    });
}
