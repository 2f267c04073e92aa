//! The Java API, from its jar.

use std::fs;

use seqwatch_testkit::{class_path, jdks, stdout_of};
use serde_json::{Value, json};

use crate::project::{Project, checkout};

const PAY: &str = r#"@startuml Pay
' seqwatch: params card: Card, due: Integer
participant "till: Till" as till
participant "card: Card" as card
[-> till : pay(..)
till -> card : charge(=due)
note over card : do: signal charged
@enduml
"#;

const WATCHED: &str = "watching true
java.lang.IllegalArgumentException: there is no sequence diagram `Pya`; did you mean `Pay`?
Pay: waiting for its first call
SIGNAL Pay: charged
ended true, violated false
error on other, Pay: violated
end on other, Pay: violated
VIOLATION Pay: card.charge got the wrong argument
ended true, violated true
";

const CARD: &str = "context Card::charge(amount : Integer) pre: amount > 0";

/// Compiles the project against the API's jar, and gives its class path.
fn compile(project: &Project) -> String {
    let (first, api, jar) = (&jdks()[0], project.path().join("api"), project.path().join("api.jar"));
    let sources = fs::read_dir(checkout().join("bindings-jni/api/seqwatch")).expect("the API's sources");
    first.compile(sources.map(|file| file.expect("a source").path()), &api, &["--release", "17"]);
    stdout_of(first.tool("jar").arg("cf").arg(&jar).arg("-C").arg(api).arg("."));
    let path = class_path([project.path().join("classes"), jar]);
    project.compile(first, &["--release", "17", "-Xlint:all,-path", "-Werror", "-cp", &path]);
    path
}

#[test]
fn a_program_arms_diagrams_listens_and_reads_the_report() {
    let project = Project::new(&[("Main.java", include_str!("Main.java")), ("pay.puml", PAY), ("card.ocl", CARD)]);
    let (first, path) = (&jdks()[0], compile(&project));

    let alone = stdout_of(first.tool("java").args(["-cp", &path, "Main"]));
    assert!(alone.starts_with("watching false\njava.lang.IllegalStateException: this JVM has no seqwatch agent"));
    for jdk in jdks() {
        let specs = ["-s", "pay.puml", "-s", "card.ocl"];
        let live = project.run_java(jdk, &[&specs[..], &["--record", "run.trace"]].concat(), &["-cp", &path, "Main"]);
        assert_eq!(live.exits(1).says("a listener's own fault").stdout, WATCHED);
        assert_eq!(live.report["specs"][1]["checks"], 2);
        // The listener's own wrong call is no event.
        assert_eq!(live.report["violations"][1]["count"], 1);
        assert_eq!(live.report["violations"].as_array().map(Vec::len), Some(2));

        let so_far = fs::read(project.path().join("so-far.json")).expect("the program's copy of the report");
        assert_eq!(serde_json::from_slice::<Value>(&so_far).expect("JSON")["violations"], live.report["violations"]);
        let replayed = project.seqwatch(&[&["check", "--json", "report.json", "run.trace"], &specs[..]].concat());
        assert_eq!(replayed.report["specs"], live.report["specs"], "{}", replayed.stderr);
    }
}

#[test]
fn a_scope_reports_what_was_checked_and_found_in_it() {
    let project = Project::new(&[("Scopes.java", include_str!("Scopes.java")), ("card.ocl", CARD)]);
    let path = compile(&project);
    let of_scope = |name: &str| {
        let json = fs::read(project.path().join(format!("{name}.json"))).expect("the scope's report");
        let report: Value = serde_json::from_slice(&json).expect("JSON");
        let counts = report["violations"].as_array().into_iter().flatten().map(|found| &found["count"]);
        json!([report["specs"][0]["verdict"], report["specs"][0]["checks"], Vec::from_iter(counts)])
    };
    for jdk in jdks() {
        // Without a recording, a filter keeps the calls that pass away from the monitor.
        for recording in [&[][..], &["--record", "run.trace"]] {
            let live = project.run_java(jdk, &[&["-s", "card.ocl"], recording].concat(), &["-cp", &path, "Scopes"]);
            assert_eq!(live.exits(1).says("in the scope helped").violations("scope"), ["", "helped", "left open"]);
            assert_eq!(live.report["specs"][0]["checks"], 12);
            assert_eq!(of_scope("inner"), json!(["violated", 2, [2]]));
            assert_eq!(of_scope("outer"), json!(["held", 3, []]));
            assert_eq!(of_scope("helped"), json!(["violated", 2, [1]]));
            assert_eq!(of_scope("handed"), json!(["held", 1, []]));
            if !recording.is_empty() {
                let replayed = project.seqwatch(&["check", "-s", "card.ocl", "--json", "report.json", "run.trace"]);
                assert_eq!(replayed.exits(1).report, live.report);
            }
        }
    }
}
