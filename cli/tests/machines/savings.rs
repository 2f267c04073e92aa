//! What the agent keeps from the machines, for speed, changes no verdict.

use seqwatch_testkit::{class_path, jdks, maven_class_path};

use crate::project::Project;

/// A recording turns the savings off, so it shows what the core finds when it sees every call.
#[test]
fn every_count_and_finding_is_as_in_a_recorded_run() {
    let files = [("Main.java", include_str!("java/Savings.java")), ("own.puml", include_str!("savings.puml"))];
    let project = Project::new(&files);
    project.compile(&jdks()[0], &[]);
    for jdk in jdks() {
        let options = ["-s", "jdk:protocols", "-s", "own.puml", "--record", "run.trace"];
        let (saving, seeing) = (project.run(jdk, &options[..4]), project.run(jdk, &options));
        let broken = ["IteratorRemove", "Latch", "StaleIterator", "StaleIterator", "StaleMapIterator"];
        assert_eq!(saving.exits(1).violations("spec"), broken, "{}", saving.stderr);
        assert_eq!(saving.report["specs"], seeing.report["specs"]);
        assert_eq!(saving.violations("spec"), seeing.violations("spec"));
    }
}

#[test]
fn misuses_among_many_compiled_calls_are_found() {
    let project = Project::new(&[("Main.java", include_str!("java/Routine.java"))]);
    project.compile(&jdks()[0], &[]);
    for jdk in jdks() {
        let outcome = project.run(jdk, &["-s", "jdk:protocols"]);
        let violations = outcome.exits(1).report["violations"].as_array().into_iter().flatten();
        let mut found: Vec<_> = violations.map(|it| (it["spec"].as_str(), it["count"].as_u64())).collect();
        found.sort_unstable();
        let broken = [("IteratorRemove", 1), ("StaleIterator", 1), ("StaleMapIterator", 2), ("StaleMapIterator", 2)];
        assert_eq!(found, broken.map(|(spec, count)| (Some(spec), Some(count))), "{}", outcome.stderr);
        // Every call counts. Every abandoned iterator at every `put` would make 2 million more.
        assert!((300_000..500_000).contains(&super::checks(&outcome)), "{}", outcome.stderr);
    }
}

#[test]
fn only_a_loop_that_is_really_left_loses_its_iterator() {
    let project = Project::new(&[("Main.java", include_str!("java/LeftEarly.java"))]);
    project.compile(&jdks()[0], &[]);
    for jdk in jdks() {
        let outcome = project.run(jdk, &["-s", "jdk:protocols"]);
        assert_eq!(outcome.exits(1).violations("spec"), ["StaleIterator"], "{}", outcome.stderr);
        assert_eq!(outcome.report["violations"][0]["count"], 1);
    }
}

#[test]
fn a_hot_places_iterators_are_left_out_until_their_collection_changes() {
    let project = Project::new(&[("Main.java", include_str!("java/Hot.java"))]);
    project.compile(&jdks()[0], &[]);
    let outcome = project.run(&jdks()[0], &["-s", "jdk:protocols"]);
    let specs = outcome.exits(1).report["specs"].as_array().expect("a report");
    let expected = [("IteratorRemove", 1, 10_000), ("StaleIterator", 3, 20_000), ("StaleMapIterator", 2, 10_000)];
    for (name, violations, left_out) in expected {
        let found = outcome.report["violations"].as_array().into_iter().flatten().filter(|it| it["spec"] == name);
        assert_eq!(found.filter_map(|it| it["count"].as_u64()).sum::<u64>(), violations, "{}", outcome.stderr);
        let spec = specs.iter().find(|spec| spec["name"] == name).expect("the spec");
        assert!(spec["left_out"].as_u64() >= Some(left_out), "{name}: {}", outcome.stderr);
    }
}

#[test]
fn a_loop_over_a_mock_of_a_list_fails_as_it_does_unwatched() {
    let main = "class Main { public static void main(String[] args) {
        try {
            for (Object each : org.mockito.Mockito.mock(java.util.ArrayList.class)) each.hashCode();
        } catch (NullPointerException e) {
            System.out.print(e.getStackTrace()[0]);
        }
    } }";
    let (project, jars) =
        (Project::new(&[("Main.java", main)]), maven_class_path(&["org.mockito:mockito-core:5.20.0"]));
    let path = class_path(jars.into_iter().chain(["classes".into()]));
    project.compile(&jdks()[0], &["-cp", &path]);
    let outcome = project.run_java(&jdks()[0], &["-s", "jdk:protocols"], &["-cp", &path, "Main"]);
    assert_eq!(outcome.stdout, "Main.main(Main.java:3)", "{}", outcome.stderr);
}
