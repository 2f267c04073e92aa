//! Findings as data: their fingerprints, and the edits that mend a spec.

use seqwatch_testkit::jdks;
use serde_json::{Value, json};

use super::{ADD, counter};
use crate::project::Project;

/// Its argument is the faulty amount, and how many other counters come first.
const PROGRAM: &str = "
class Counter {
    int count;
    void add(int amount) { count += amount; }
    void reset() { count = 0; }
}
public class Main {
    public static void main(String[] args) {
        int amount = Integer.parseInt(args[0]);
        for (int made = 0; made < amount; made++) new Counter().add(1);
        Counter counter = new Counter();
        counter.reset();
        counter.add(-amount);
    }
}";
const MACHINE: &str = "@startuml\n' seqwatch: context Counter\n[*] --> Empty\nEmpty --> Used : add(..)\nUsed --> Empty : reset()\n@enduml";

fn faulty() -> Project {
    let project = Project::new(&[("Main.java", PROGRAM), ("specs/add.ocl", ADD), ("specs/life.puml", MACHINE)]);
    project.compile(&jdks()[0], &[]);
    project
}

#[test]
fn a_fingerprint_outlasts_moved_lines_and_other_values() {
    let (project, jdk) = (faulty(), &jdks()[0]);
    let run =
        |amount| project.run_java(jdk, &["-s", "specs", "--sarif", "out.sarif"], &["-cp", "classes", "Main", amount]);
    let before = run("0");
    project.edit("specs/add.ocl", "context", "-- moved down\n\ncontext");
    project.edit("specs/life.puml", "[*]", "\n\n[*]");
    project.edit("Main.java", "public class", "\n\npublic class");
    project.compile(jdk, &[]);
    let after = run("3");

    let fingerprints = after.exits(1).violations("fingerprint");
    assert!(matches!(fingerprints[..], [one, other] if one != other && one.len() == 16), "{fingerprints:?}");
    assert_eq!(before.violations("fingerprint"), fingerprints);
    for field in ["message", "label", "place"] {
        assert_ne!(before.violations(field), after.violations(field));
    }
    let sarif = project.read("out.sarif");
    assert!(fingerprints.iter().all(|fingerprint| sarif.contains(fingerprint)), "{sarif}");
}

#[cfg(unix)]
#[test]
fn one_fault_in_two_jvms_is_one_finding_whatever_its_objects_and_values() {
    let project = faulty();
    let script = format!("for n in 0 3; do '{}/bin/java' -cp classes Main $n; done", jdks()[0].home.display());
    let outcome = project.seqwatch(&["run", "-s", "specs", "--json", "report.json", "--", "sh", "-c", &script]);
    let found = outcome.exits(1).report["violations"].as_array().unwrap();
    let mut counts =
        Vec::from_iter(found.iter().map(|found| (found["spec"].as_str().unwrap(), found["count"].as_u64())));
    counts.sort_unstable();
    assert_eq!(counts, [("Counter::add", Some(2)), ("life", Some(2))]);
}

#[test]
fn the_fix_of_a_misspelt_name_mends_the_spec() {
    let (project, jdk) = (counter(), &jdks()[0]);
    // A column counts characters, and not bytes.
    let (first, second) = ("context Counter::add(amount : Integer)\n", "  post: 'é' <> '' and self.cont < 9\n");
    project.write("specs/add.ocl", [first, second].concat());
    let outcome = project.run(jdk, &["-s", "specs", "--sarif", "out.sarif"]);
    let fixes = &outcome.exits(2).report["diagnostics"][0]["fixes"];
    let edit = json!({"file": "specs/add.ocl", "line": 2, "column": 28, "end_column": 32, "text": "count"});
    assert_eq!(*fixes, json!([{"description": "replace `cont` with `count`", "edits": [edit]}]));

    let sarif: Value = serde_json::from_str(&project.read("out.sarif")).unwrap();
    let change = &sarif["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0];
    let region = json!({"startLine": 2, "startColumn": 28, "endColumn": 32});
    assert_eq!(change["artifactLocation"]["uri"], "specs/add.ocl");
    assert_eq!(change["replacements"], json!([{"deletedRegion": region, "insertedContent": {"text": "count"}}]));

    let mut line = Vec::from_iter(second.chars());
    line.splice(28 - 1..32 - 1, "count".chars());
    project.write("specs/add.ocl", String::from_iter(first.chars().chain(line)));
    assert_eq!(project.run(jdk, &["-s", "specs"]).exits(0).verdicts(), ["held"]);
}

#[test]
fn a_refused_call_keeps_its_fingerprint_when_arrows_change_places() {
    let (project, jdk) = (faulty(), &jdks()[0]);
    let run = || project.run_java(jdk, &["-s", "specs/life.puml"], &["-cp", "classes", "Main", "0"]);
    let before = run();
    project.edit(
        "specs/life.puml",
        "[*] --> Empty\nEmpty --> Used : add(..)",
        "Empty --> Used : add(..)\n[*] --> Empty",
    );
    assert_eq!(before.violations("code"), ["refused-call"]);
    assert_eq!(before.violations("fingerprint"), run().violations("fingerprint"));
}

#[cfg(unix)]
#[test]
fn a_violation_is_shown_although_the_command_keeps_what_its_jvm_prints() {
    let (project, java) = (faulty(), jdks()[0].home.join("bin/java"));
    let script = ["sh", "-c", "\"$0\" -cp classes Main 0 2> kept.txt", java.to_str().unwrap()];
    let run = |more: &[&str]| project.seqwatch(&[&["run", "-s", "specs/add.ocl"], more, &["--"], &script].concat());
    run(&[]).exits(1).says("specs/add.ocl:2: Counter::add: ").says(", at Main.main(Main.java:13)\n");
    run(&["--baseline", "known.json", "--update-baseline"]).exits(0);
    assert!(!run(&["--baseline", "known.json"]).exits(0).stderr.contains("add.ocl:2"));
}
