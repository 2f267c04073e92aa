//! Rules, examples and `when`.

use seqwatch_testkit::jdks;

use super::{shell, spec, watch, watch_on};
use crate::project::Project;

const BODY: &str =
    "Shell -> Remove : apply(notes)\nRemove -> Notes : drop()\nRemove -> Notes : commit()\nShell -> Disk : write()";

fn removal(first: &str) -> Project {
    shell(&[("remove", &format!("{first}\n{BODY}"))])
}

fn swap(project: &Project) {
    project.edit("Main.java", "notes.drop(); notes.commit();", "notes.commit(); notes.drop();");
    project.compile(&jdks()[0], &[]);
}

#[test]
fn one_scenario_confirms_an_example_and_only_its_own_input_can_violate_it() {
    for jdk in jdks() {
        let project = removal("[-> Shell : run(\"remove 1\")");
        let held = watch_on(jdk, &project, &["--strict"], &["show", "remove 1!", "remove 7"]);
        held.exits(0).says("1 check; 5 of 5 arrows checked as an example");
        swap(&project);
        let violated = watch_on(jdk, &project, &[], &["remove 7", "remove 1"]);
        violated.exits(1).says("Remove.apply returned while Notes.commit was due").says("out of turn: Notes#");
        assert_eq!(violated.report["violations"][0]["count"], 1);
    }
}

#[test]
fn an_example_that_nothing_confirms_shows_the_closest_scenario() {
    let project = removal("[-> Shell : run(\"remove 1\")");
    swap(&project);
    let outcome = watch(&project, &[], &["show", "remove 7", "show"]);
    outcome.exits(3).says("the closest scenario got past 3 of 5 drawn calls").says("run('remove 7')");
    let closest = &spec(&outcome, "remove")["closest"];
    assert_eq!((&closest["due"]["line"], &closest["instead"]), (&5.into(), &"Remove.apply returned".into()));
}

#[test]
fn an_example_finds_its_object_among_many() {
    let project = shell(&[("purge", "[-> Shell : run(\"purge\")\nShell -> Note : touch()\nShell -> Note : erase()")]);
    assert_eq!(watch(&project, &["--strict"], &["purge"]).exits(0).verdicts(), ["held"]);
}

#[test]
fn a_rule_that_some_scenarios_complete_says_how_to_make_it_an_example() {
    let project = shell(&[("remove", "[-> Shell : run(text, quiet)\nShell -> Remove : apply(notes)")]);
    watch(&project, &[], &["show", "remove 1"]).exits(1).says("1 scenario completed it. If it shows one run");
    project.write("seqwatch.toml", "examples = [\"docs/remove.puml\"]\n");
    assert_eq!(watch(&project, &["--strict"], &["show", "remove 1"]).exits(0).verdicts(), ["held"]);
    project.edit("docs/remove.puml", "@enduml", "' seqwatch: rule\n@enduml");
    watch(&project, &[], &["show", "remove 1"]).exits(1);
}

#[test]
fn when_limits_a_rule_to_some_first_calls() {
    let body = BODY.replace("Shell -> Disk : write()", "");
    let project = shell(&[(
        "remove",
        &format!("' seqwatch: when text.startsWith('remove')\n[-> Shell : run(text, quiet)\n{body}"),
    )]);
    let held = watch(&project, &["--strict"], &["show", "remove 1", "remove 2"]);
    assert_eq!(spec(held.exits(0), "remove")["checks"], 2);
    swap(&project);
    watch(&project, &[], &["show", "remove 1"]).exits(1).says("1 check, 1 violation");
}
