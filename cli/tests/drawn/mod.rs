//! Diagrams that were drawn for people, against a real JVM, live and from a recording.

mod classes;
mod examples;
mod stale;

use seqwatch_testkit::{Jdk, jdks};
use serde_json::Value;

use crate::project::{Outcome, Project};

/// The shell of `Main.java`, with each diagram in a file of its own in `docs`.
fn shell(diagrams: &[(&str, &str)]) -> Project {
    let project = Project::new(&[("Main.java", include_str!("Main.java"))]);
    for (name, body) in diagrams {
        project.write(&format!("docs/{name}.puml"), format!("@startuml\n{body}\n@enduml\n"));
    }
    project.compile(&jdks()[0], &[]);
    project
}

/// Runs the commands against `docs`, and checks that a replay of the run finds the same.
#[track_caller]
fn watch_on(jdk: &Jdk, project: &Project, options: &[&str], commands: &[&str]) -> Outcome {
    let options = [&["-s", "docs"], options].concat();
    let java = [&["-cp", "classes", "Main"], commands].concat();
    let live = project.run_java(jdk, &[&options[..], &["--record", "run.trace"]].concat(), &java);
    let replayed = project.seqwatch(&[&["check", "--json", "report.json"], &options[..], &["run.trace"]].concat());
    assert_eq!(live.report, replayed.report, "{}{}", live.stderr, replayed.stderr);
    assert!(live.stdout.ends_with("done\n"), "{}", live.stderr);
    live
}

#[track_caller]
fn watch(project: &Project, options: &[&str], commands: &[&str]) -> Outcome {
    watch_on(&jdks()[0], project, options, commands)
}

fn spec<'a>(outcome: &'a Outcome, name: &str) -> &'a Value {
    let mut specs = outcome.report["specs"].as_array().into_iter().flatten();
    specs.find(|spec| spec["name"] == name).unwrap_or_else(|| panic!("no spec {name}:\n{}", outcome.stderr))
}

const BARE: &str = "Client -> Shell : run\nShell -> Parser : read\nParser -> Shell : command\nShell -> Store : save";

const LAYERS: &str = "\
[-> Store : save
Store -> DiskStore : save
DiskStore -> BaseStore : save
BaseStore -> DiskStore : flush
create Disk
DiskStore -> Disk
DiskStore -> Disk : write";

#[test]
fn bare_names_outsiders_and_solid_returns_are_checked() {
    for jdk in jdks() {
        let project = shell(&[("bare", BARE)]);
        let held = watch_on(jdk, &project, &["--strict"], &["show", "remove 1"]);
        held.exits(0).says("held  bare  2 checks; 4 of 4 arrows checked");
        project.edit("Main.java", "store.save();", "");
        project.compile(jdk, &[]);
        watch_on(jdk, &project, &[], &["show"]).exits(1).says("Shell.run returned while Store.save was due");
    }
}

#[test]
fn a_class_its_superclass_and_its_interface_are_one_object() {
    let template = "[-> BaseStore : save()\nBaseStore -> DiskStore : flush()\nDiskStore -> Disk : write()";
    let inner = format!("[-> Shell : run\nShell {}", &LAYERS[1..]);
    let project = shell(&[("layers", LAYERS), ("template", template), ("inner", &inner)]);
    let held = watch(&project, &["--strict"], &["show", "dry"]);
    let checks = ["layers", "template", "inner"].map(|name| spec(held.exits(0), name)["checks"].clone());
    assert_eq!(checks, [1, 1, 2], "a `MemoryStore` is not what the first two are about");
    project.edit("Main.java", "new Disk().write();", "new Disk();");
    project.compile(&jdks()[0], &[]);
    assert_eq!(watch(&project, &[], &["show", "dry"]).exits(1).verdicts(), ["violated"; 3]);
}

#[test]
fn a_getter_may_be_called_again_unless_the_diagram_is_declared_a_rule() {
    let drawn = "[-> Remove : apply(notes)\nRemove -> Notes : size()\nRemove -> Notes : drop()";
    let project = shell(&[("drawn", drawn), ("declared", &format!("' seqwatch: rule\n{drawn}"))]);
    assert_eq!(watch(&project, &[], &["remove 1"]).verdicts(), ["violated", "held"]);
}

#[test]
fn a_picture_of_one_branch_of_a_factory_says_nothing_of_the_others() {
    let project = shell(&[("branch", "[-> Parser : read(text)\nParser -> Remove **")]);
    let outcome = watch(&project, &[], &["show", "remove 1"]);
    outcome.exits(0).says("only for some inputs").says("2 checks, 1 inconclusive");
    project.edit("Main.java", "? new Remove() :", "? null :");
    project.compile(&jdks()[0], &[]);
    watch(&project, &[], &["show"]).exits(1).says("the diagram is read as a rule");
}

#[test]
fn a_ref_means_the_nearest_diagram_whose_calls_are_due_in_the_call_around_it() {
    let outer = "[-> Shell : run\nref over Shell, Store : Saving";
    let project = shell(&[
        ("a/outer", outer),
        ("a/Saving", "Shell -> Store : save"),
        ("b/Saving", "Shell -> Parser : read"),
        ("aside", outer),
    ]);
    let held = watch(&project, &[], &["show"]);
    assert_eq!(spec(held.exits(0).says("several diagrams are named `Saving`"), "outer")["verdict"], "held");
    project.edit("Main.java", "store.save();", "");
    project.compile(&jdks()[0], &[]);
    assert_eq!(spec(watch(&project, &[], &["show"]).exits(1), "outer")["verdict"], "violated");
}

#[test]
fn a_first_run_has_one_line_for_all_that_is_skipped() {
    let project = shell(&[
        ("bare", BARE),
        ("classes", "class Shell\nShell ..> Parser"),
        ("talk", "Alice -> Bob : hello"),
        ("broken", "A -> B : hi\nwhatever this is"),
        ("off", "' seqwatch: off\n[-> Shell : gone()"),
        ("old/gone", "[-> Shell : gone()"),
    ]);
    project.write("seqwatch.toml", "skip = [\"docs/old\", \"nothing\"]\n");
    let outcome = watch(&project, &[], &["show"]);
    let lines: Vec<_> = outcome.exits(0).stderr.lines().filter(|line| !line.is_empty()).collect();
    assert_eq!(lines[0], "warning: `nothing` in `skip` names no file and no diagram");
    assert!(lines[2].contains("held  bare"), "{lines:#?}");
    assert_eq!(lines[lines.len() - 2], "seqwatch: skipped 5 files or diagrams; `seqwatch lint` says which and why");
    let lint = project.seqwatch(&["lint", "--classpath", "classes", "docs"]);
    lint.exits(0)
        .says("gone.puml:1: skipped: the setting `skip` lists it")
        .says("talk.puml:1: skipped: no lifeline is a class");
}

#[test]
fn a_named_diagram_that_turns_out_to_be_prose_is_refused() {
    let project = shell(&[("talk", "Alice -> Bob : hello")]);
    project.run(&jdks()[0], &["-s", "docs/talk.puml"]).exits(2).says("nothing to check: no lifeline is a class");
    project.run(&jdks()[0], &["-s", "docs"]).exits(3).says("no spec was exercised");
}
