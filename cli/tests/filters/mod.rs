//! Contracts compiled to bytecode must change no verdict and no count.

mod generate;

use std::collections::BTreeMap;
use std::process::Command;

use seqwatch_testkit::{Jdk, class_path, jdks, maven_class_path};
use serde_json::Value;

use crate::project::{Outcome, Project};

/// A run that is recorded uses no filter, so the core alone gives the report to compare with.
fn filtered_and_judged_runs_agree(jdk: &Jdk, seed: u64) {
    let (java, ocl) = generate::generate(seed);
    let project =
        Project::new(&[("Main.java", &java), ("Model.java", include_str!("Model.java")), ("random.ocl", &ocl)]);
    project.compile(&jdks()[0], &["--release", "17"]);
    // The JIT compiler would drop the message of a query's exception, at a time that differs between the runs.
    let main = ["-Xverify:all", "-XX:-OmitStackTraceInFastThrow", "-cp", "classes", "Main"];
    let judged = project.run_java(jdk, &["-s", "random.ocl", "--record", "run.trace"], &main);
    let filtered = project.run_java(jdk, &["-s", "random.ocl"], &main);

    let counts = assert_same_report(filtered.exits(1), &judged, &format!("seed {seed}"));
    let is_with_paths =
        |name: &str| (generate::FIRST_WITH_PATHS..generate::CLASSES).any(|it| name.starts_with(&format!("C{it}:")));
    let with_paths = counts.keys().filter(|name| is_with_paths(name)).count();
    assert!(counts.len() - with_paths > 10 * generate::FIRST_WITH_PATHS, "too few filters passed a call");
    assert!(with_paths > 8 * (generate::CLASSES - generate::FIRST_WITH_PATHS), "only {with_paths} with paths did");
}

/// Gives how many checks were filtered, for each spec that had any.
#[track_caller]
fn assert_same_report(filtered: &Outcome, judged: &Outcome, case: &str) -> BTreeMap<String, u64> {
    let (mut report, mut counts) = (filtered.report.clone(), BTreeMap::new());
    for spec in report["specs"].as_array_mut().unwrap() {
        let count = spec.as_object_mut().unwrap().remove("filtered");
        counts.extend(count.map(|count| (spec["name"].as_str().unwrap().into(), count.as_u64().unwrap())));
    }
    for part in ["specs", "violations", "diagnostics"] {
        let entries = |report: &Value| Vec::from_iter(report[part].as_array().unwrap().iter().map(without_ids));
        let (with, without) = (entries(&report), entries(&judged.report));
        with.iter().zip(&without).for_each(|(with, without)| assert_eq!(with, without, "{case}"));
        assert_eq!(with.len(), without.len(), "{case}");
    }
    assert_eq!(filtered.status, judged.status, "{case}");
    counts
}

/// Objects are numbered as the agent meets them, and a filter meets fewer.
fn without_ids(entry: &Value) -> String {
    let text = entry.to_string();
    let parts = text.split('#').map(|part| part.trim_start_matches(|digit: char| digit.is_ascii_digit()));
    parts.collect::<Vec<_>>().join("#")
}

#[test]
fn a_filter_passes_only_what_the_core_would() {
    jdks().iter().zip(1..).for_each(|(jdk, seed)| filtered_and_judged_runs_agree(jdk, seed));
}

#[test]
#[ignore = "takes minutes"]
fn soak_filters_on_many_more_contracts() {
    jdks().iter().cycle().zip(10..40).for_each(|(jdk, seed)| filtered_and_judged_runs_agree(jdk, seed));
}

#[test]
fn a_deferred_call_still_counts_as_an_overlap() {
    let spec = "context Pair inv: left >= right - 1 and left <= right
                context Pair::raise(between, slip) post: right = right@pre + 1";
    let project = Project::new(&[("Overlaps.java", include_str!("Overlaps.java")), ("pair.ocl", spec)]);
    project.compile(&jdks()[0], &["--release", "17"]);
    let run = |jdk, how| project.run_java(jdk, &["-s", "pair.ocl"], &["-cp", "classes", "Overlaps", how]);
    for jdk in jdks() {
        let during = run(jdk, "during");
        for spec in during.exits(0).report["specs"].as_array().unwrap() {
            assert!(spec["filtered"].as_u64() > Some(800) && spec["inconclusive"].as_u64() > Some(0), "{spec}");
        }
        run(jdk, "after").exits(1).says("right@pre");
        run(jdk, "alone").exits(1).says("right@pre").says("1000");
        run(jdk, "race").exits(0);
    }
}

#[test]
fn a_call_with_queries_falls_back_to_the_same_report() {
    let gauge = |next| format!("class Gauge {{ int level; int next() {{ return {next}; }} }}");
    let project = Project::new(&[
        ("Queries.java", include_str!("Queries.java")),
        ("queries.ocl", include_str!("queries.ocl")),
        ("Gauge.java", &gauge("level + 1")),
        ("other/Gauge.java", &gauge("level")),
        ("manifest", "Premain-Class: Queries\nCan-Redefine-Classes: true\n"),
    ]);
    project.compile(&jdks()[0], &["--release", "17"]);
    jdks()[0].compile([project.path().join("other/Gauge.java")], &project.path().join("broken"), &["--release", "17"]);
    project.finish(Command::new(jdks()[0].home.join("bin/jar")).args(["cfm", "swap.jar", "manifest"])).exits(0);

    let cases = [
        ("twice", 1),
        ("shut", 1),
        ("throws", 0),
        ("overflows", 1),
        ("swapped", 1),
        ("renewed", 0),
        ("slips", 1),
        ("slips later", 1),
        ("filtered in judged", 0),
        ("judged in filtered", 0),
        ("filtered in filtered", 0),
        ("slips after a fall back", 1),
    ];
    for ((case, status), jdk) in cases.into_iter().zip(jdks().iter().cycle()) {
        let main = ["-javaagent:swap.jar", "-cp", "classes", "Queries", case];
        let judged = project.run_java(jdk, &["-s", "queries.ocl", "--record", &format!("{case}.trace")], &main);
        let filtered = project.run_java(jdk, &["-s", "queries.ocl"], &main);
        let counts = assert_same_report(filtered.exits(status), &judged, case);
        let least =
            [("Bank::pay", 100), ("Shelf::add", 300), ("Shelf::check", if case == "renewed" { 450 } else { 100 })];
        assert!(least.iter().all(|(spec, least)| counts.get(*spec) > Some(least)), "{case}: {counts:?}");
    }
}

#[test]
fn a_filter_reads_no_mock() {
    let spec = "context Car::drive() pre: owner.getAge() >= 0  context Car::park() pre: owner.age >= 0";
    let project = Project::new(&[("Mocked.java", include_str!("Mocked.java")), ("car.ocl", spec)]);
    let jars = maven_class_path(&["org.mockito:mockito-core:5.20.0"]);
    let mockito = jars.iter().find(|jar| jar.to_string_lossy().ends_with("mockito-core-5.20.0.jar")).unwrap();
    let agent = format!("-javaagent:{}", mockito.display());
    let path = class_path(jars.into_iter().chain([project.path().join("classes")]));
    project.compile(&jdks()[0], &["--release", "17", "-cp", &path]);
    let run = |options: &[&str]| project.run_java(&jdks()[0], options, &[&agent, "-cp", &path, "Mocked"]);
    let judged = run(&["-s", "car.ocl", "--record", "run.trace"]);
    let counts = assert_same_report(&run(&["-s", "car.ocl"]), &judged, "a mock");
    assert_eq!(Vec::from_iter(counts.into_values()), [150, 150]);
}
