//! Contracts compiled to bytecode must change no verdict and no count.

mod generate;

use seqwatch_testkit::{Jdk, jdks};
use serde_json::Value;

use crate::project::Project;

/// A run that is recorded uses no filter, so the core alone gives the report to compare with.
fn filtered_and_judged_runs_agree(jdk: &Jdk, seed: u64) {
    let (java, ocl) = generate::generate(seed);
    let project = Project::new(&[("Main.java", &java), ("random.ocl", &ocl)]);
    project.compile(&jdks()[0], &["--release", "17"]);
    let main = ["-Xverify:all", "-cp", "classes", "Main"];
    let judged = project.run_java(jdk, &["-s", "random.ocl", "--record", "run.trace"], &main);
    let mut report = project.run_java(jdk, &["-s", "random.ocl"], &main).exits(1).report.clone();

    let specs = report["specs"].as_array_mut().unwrap();
    let counts = specs.iter_mut().filter_map(|spec| spec.as_object_mut().unwrap().remove("filtered"));
    assert!(counts.count() > 10 * generate::CLASSES, "too few filters passed a call");
    for part in ["specs", "violations", "diagnostics"] {
        let entries = |report: &Value| report[part].as_array().unwrap().clone();
        for (with, without) in entries(&report).iter().zip(entries(&judged.report)) {
            assert_eq!(*with, without, "seed {seed}:\n{ocl}");
        }
        assert_eq!(entries(&report).len(), entries(&judged.report).len());
    }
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
