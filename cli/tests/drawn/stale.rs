//! Arrows whose method is gone.

use seqwatch_testkit::jdks;

use super::{BARE, shell, spec, watch};

const STALE: &str =
    "[-> Shell : run\nShell -> Parser : parseText\nShell -> Store : save\nShell -> Shell : think it over";

#[test]
fn a_stale_arrow_stops_neither_the_program_nor_any_check_and_a_baseline_accepts_it() {
    let project = shell(&[("bare", BARE), ("old", STALE)]);
    let stale = watch(&project, &[], &["show"]);
    stale.exits(2).says("stale: old: `Parser` has no method `parseText`").says("2 of 4 arrows checked, 1 stale");
    assert_eq!(stale.verdicts(), ["held", "error"]);

    let java = ["-cp", "classes", "Main", "show"];
    project.run_java(&jdks()[0], &["-s", "docs", "--baseline", "known.json", "--update-baseline"], &java).exits(0);
    let options = ["--baseline", "known.json", "--junit", "junit.xml"];
    let known = watch(&project, &options, &["show"]);
    assert!(!known.exits(0).says("1 stale (1 in the baseline)").stderr.contains("parseText"), "{}", known.stderr);
    let junit = std::fs::read_to_string(project.path().join("junit.xml")).unwrap();
    assert!(junit.contains("its stale arrows are in the baseline") && !junit.contains("<error"), "{junit}");

    project.edit("Main.java", "store.save();", "");
    project.compile(&jdks()[0], &[]);
    assert_eq!(watch(&project, &options, &["show"]).exits(1).verdicts(), ["violated"; 2]);
}

#[test]
fn lint_lists_the_checked_the_stale_and_the_prose() {
    let project = shell(&[("old", &format!("{STALE}\nShell -> Journal : append(text)"))]);
    let lint = project.seqwatch(&["lint", "--classpath", "classes", "--json", "report.json", "docs"]);
    lint.exits(2).says("2 checked, 1 prose, 2 stale");
    let lines =
        |key: &str| Vec::from_iter(spec(&lint, "old")[key].as_array().unwrap().iter().map(|at| at["line"].clone()));
    assert_eq!([lines("checked_at"), lines("stale_at"), lines("prose_at")], [vec![2, 4], vec![3, 6], vec![5]]);
}

#[test]
fn a_diagram_whose_first_call_is_stale_starts_no_scenario() {
    let project = shell(&[("old", "[-> Shell : runAll(texts)\nShell -> Store : save\nShell -> Parser : read")]);
    assert_eq!(spec(watch(&project, &[], &["show", "show"]).exits(2), "old")["checks"], 0);
}

#[test]
fn an_arrow_is_stale_although_no_class_of_its_diagram_is_loaded() {
    let project = shell(&[("bare", BARE), ("idle", "[-> Idle : gone()")]);
    project.write("Idle.java", "class Idle { }");
    project.compile(&jdks()[0], &[]);
    watch(&project, &[], &["show"]).exits(2).says("`Idle` has no method `gone`");
}
