//! Drafts of exceptions, loops over objects, overloads and enums.

use seqwatch_testkit::jdks;

use crate::project::{Outcome, Project};

const JAVA: [&str; 3] = ["-cp", "classes", "depot.Depot"];

fn recorded() -> Project {
    let project = Project::new(&[("Depot.java", include_str!("Depot.java"))]);
    project.compile(&jdks()[0], &[]);
    project.run_java(&jdks()[0], &["--record", "run.trace", "--watch", "depot.*"], &JAVA).exits(0);
    project
}

fn draft(project: &Project, method: &str) -> Outcome {
    project.seqwatch(&["draft", "run.trace", "--method", method])
}

#[track_caller]
fn assert_draws(project: &Project, method: &str, lines: &str) {
    let outcome = draft(project, method);
    assert!(outcome.exits(0).stdout.contains(lines), "{}", outcome.stdout);
    assert!(!outcome.stderr.contains("left out") && !outcome.stderr.contains("inconclusive"), "{}", outcome.stderr);
}

#[test]
fn a_call_that_suspends_is_drawn_with_what_it_calls_on_its_new_thread() {
    let trace = r#"{"seqwatch":4}
{"type":"Shop","methods":["place()"]}
{"type":"Stock","methods":["reserve()","commit()","audit()"]}
{"call":"place","on":"Shop#1"}
{"hand_on":1}
{"call":"reserve","on":"Stock#2","from":"Shop#1"}
{"suspend":2,"as":8}
{"call":"audit","on":"Stock#2","from":"Shop#1"}
{"return":null}
{"event":"tick","time":5}
{"return":null,"thread":8}
{"call":"commit","on":"Stock#2","from":"Shop#1","thread":8}
{"return":null,"thread":8}
{"return":null,"thread":8}
{"end":true}
"#;
    let outcome = Project::new(&[("run.jsonl", trace)]).seqwatch(&["draft", "run.jsonl", "--method", "Shop.place"]);
    let drawn = &outcome.exits(0).stdout;
    assert_eq!(["reserve()", "commit()", "audit()"].map(|call| drawn.contains(call)), [true, true, false], "{drawn}");
}

#[test]
fn exceptions_are_drawn_and_loosen_nothing_else() {
    let (project, jdk) = (recorded(), &jdks()[0]);
    assert_draws(&project, "Clerk.admit", include_str!("admit.puml"));
    assert_draws(&project, "Clerk.retry", "loop\n  clerk -> store : flush() throws IllegalStateException\n");
    assert_draws(&project, "Clerk.refuse", "clerk --> caller -- : throws Spoilt\n");
    for (method, file) in [("Clerk.admit", "docs/admit.md"), ("Clerk.retry", "docs/retry.puml")] {
        project.seqwatch(&["draft", "run.trace", "--method", method, "-o", file]).exits(0);
    }
    project.run_java(jdk, &["-s", "docs", "--strict"], &JAVA).exits(0);
    project.edit("Depot.java", "}\n                store.flush();", "}");
    project.compile(jdk, &[]);
    project.run_java(jdk, &["-s", "docs"], &JAVA).exits(1).says("Clerk_admit: Store.shut was called");
}

#[test]
fn the_objects_of_a_loop_share_a_lifeline_inside_it() {
    let project = recorded();
    let round = "loop\n  participant \"item: Item\" as item\n  clerk -> item : pack()\n  clerk -> store : put(";
    assert_draws(&project, "Clerk.pack", round);
    assert_draws(&project, "Clerk.twice", "end\nclerk --> item : bind(null)\nloop\n  participant \"item2: Item\"");
    assert_draws(&project, "Clerk.swap", "clerk -> item : pack()\nclerk -> item2 : pack()\n");
}

#[test]
fn what_does_not_hold_is_listed() {
    draft(&recorded(), "Clerk.sample").exits(0).says("seqwatch: left out Item.name: ");
}

#[test]
fn inconclusive_checks_are_counted() {
    let project = recorded();
    project.edit("Depot.java", "{ store.put(name); }", "{ store.put(name); if (name.isEmpty()) System.exit(0); }");
    project.edit("Depot.java", "clerk.save(3);", "clerk.save(\"\");");
    project.compile(&jdks()[0], &[]);
    project.run_java(&jdks()[0], &["--record", "run.trace", "--watch", "depot.*"], &JAVA).exits(0);
    draft(&project, "Clerk.save").exits(0).says("checks: 2, of which 1 inconclusive");
}

#[test]
fn overloads_are_kept_apart() {
    let project = recorded();
    assert_draws(&project, "Clerk.both", "clerk -> store : put(arg: String)\nclerk -> store : put(arg: int)\n");
    assert_draws(
        &project,
        "Clerk.save(java.lang.String)",
        "save(?value: String)\nclerk -> store : put(=value)\nclerk -->",
    );
    assert_draws(&project, "Clerk.pack(List<Map<A, B>>)", "pack(List)");
    draft(&project, "Clerk.save").exits(2).says("save(String) and save(int)");
    draft(&project, "Clerk.save(long)").exits(2).says("no call of Clerk.save(long), only of save(String)");
    let suggested = project.seqwatch(&["draft", "run.trace"]).stdout;
    assert!(suggested.contains("--method 'depot.Depot.Clerk.save(int)'") && !suggested.contains(".new"), "{suggested}");
}

#[test]
fn an_enum_field_holds_the_state() {
    let project = recorded();
    project.seqwatch(&["draft", "run.trace", "--class", "Store", "-o", "store.puml"]).exits(0);
    let drawn = "' seqwatch: state-is status\n[*] --> New\nNew --> InUse : open\nInUse --> Shut : shut\n";
    assert!(project.read("store.puml").contains(drawn), "{}", project.read("store.puml"));
    project.run_java(&jdks()[0], &["-s", "store.puml"], &JAVA).exits(0);
    project.edit("store.puml", "InUse --> Shut", "New --> Shut");
    assert_eq!(project.seqwatch(&["check", "-s", "store.puml", "run.trace"]).exits(1).stdout, "");
}

#[test]
fn calls_that_were_recorded_for_the_jdks_rules_are_not_drawn() {
    let project = recorded();
    let options = ["-s", "jdk:protocols", "--record", "run.trace", "--watch", "depot.*"];
    project.run_java(&jdks()[0], &options, &JAVA).exits(0);
    let listed = project.seqwatch(&["draft", "run.trace"]);
    assert!(!listed.exits(0).stdout.contains("java."), "{}", listed.stdout);
    assert_draws(&project, "Clerk.admit", include_str!("admit.puml"));
}
