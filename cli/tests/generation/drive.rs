//! Driving methods, machines and programs.

use seqwatch_testkit::{Jdk, jdks};

use super::seqwatch;
use crate::project::{Outcome, Project};

pub const DOOR: &str = "class Door {
    int code, tries;
    Object key;
    Object lock(int code) { this.code = code; return key = new Object(); }
    boolean unlock(int guess) { return guess == code || ++tries == 99; }
    void force(Object with) { if (with != key) throw new IllegalArgumentException(); }
    void knock(String words) { while (words.equals(\"zz\")) Thread.onSpinWait(); }
}";

pub const DOOR_SPEC: &str = "@startuml Door
' seqwatch: context Door
' seqwatch: must-end-in Open
' seqwatch: threads t as T : force(key)
[*] --> Open
Open --> Locked : lock(?secret) returns ?key [secret > 0]
Locked --> Open : unlock(=secret) returns =true
Locked --> Locked : unlock(?guess) returns =false [guess <> secret]
Locked --> Open : force(=key) returns
Open --> Open : knock(_) [self.tries = 0]
@enduml";

pub const WALK: [&str; 6] = ["--call", "lock(-1..3)", "--call", "unlock(1..3)", "--call", "knock({'hi', '\"\\u000a'})"];

pub fn drive(project: &Project, jdk: &Jdk, more: &[&str]) -> Outcome {
    seqwatch(project, jdk, &[&["drive", "-s", ".", "--classpath", "classes", "--seed", "1"], more].concat())
}

#[test]
fn a_method_is_fed_until_it_fails_and_the_input_is_shrunk() {
    for jdk in jdks() {
        let project = Project::example("fares");
        project.compile(jdk, &[]);
        let failed = drive(&project, jdk, &["--method", "Fares.cents"]);
        failed.exits(1).says("seed 1").says("atLeastMinimum").says("failing input: cents(100, Fares.Ticket.SINGLE)");
        assert_eq!(failed.report["violations"].as_array().unwrap().len(), 1, "broken preconditions are not reported");
    }
}

#[test]
fn rows_of_a_data_file_are_run_and_those_that_break_a_precondition_discarded() {
    let (project, jdk) = (Project::example("fares"), &jdks()[0]);
    project.compile(jdk, &[]);
    project.write("rows.csv", "\u{feff}# kilometres,ticket\r\n5,SINGLE\r\n-5,RETURN\r\n\r\n\"7\", RETURN\r\n");
    let rows = ["--method", "Fares.cents", "--data", "rows.csv", "--out", "out"];
    drive(&project, jdk, &rows).exits(0).says("3 inputs: 1 kept, 1 discarded");
    assert!(project.read("out/FaresInputsTest.java").contains("Fares.cents(5, Fares.Ticket.SINGLE)"));
    project.write("rows.csv", "5,SINGLE\n5,DOUBLE\n");
    drive(&project, jdk, &rows).exits(2).says("rows.csv:2: \"DOUBLE\" is not a value");
    drive(&project, jdk, &["--method", "Fares.cents(-9..0, _)", "--inputs", "9"]).exits(3).says("no input was allowed");
    for (method, words) in [
        ("Fares.cents(9..1, _)", "the range is empty"),
        ("Fares.cents('x', _)", "'x' is not a value of int"),
        ("Fares.cents(1)", "that many parameters"),
        ("Fares.main", "cannot be made up"),
        ("Fairs.cents", "there is no class `Fairs`"),
    ] {
        drive(&project, jdk, &["--method", method]).exits(2).says(words);
    }
}

#[test]
fn a_walk_keeps_to_the_machine_and_finds_a_fault_behind_several_calls() {
    let (project, jdk) = (Project::new(&[("Door.java", DOOR), ("door.puml", DOOR_SPEC)]), &jdks()[0]);
    project.compile(jdk, &[]);
    let covered = drive(&project, jdk, &[&WALK[..], &["--goal", "100"]].concat());
    covered.exits(0).says("2/2 states, 5/5 transitions");
    project.edit("Door.java", "== 99", "== 3");
    project.compile(jdk, &[]);
    let failed = drive(&project, jdk, &WALK);
    let input = failed.exits(1).stderr.lines().find_map(|line| line.strip_prefix("failing input: ")).unwrap();
    assert_eq!((input.matches("unlock(").count(), input.split("; ").count()), (3, 4), "{input}");
    let hung = drive(&project, jdk, &["--method", "Door.knock('zz')", "--timeout", "1"]);
    hung.exits(3).says("a call did not end within 1 s").says("failing input: knock('zz')");
}

#[test]
fn a_program_gets_arguments_and_standard_input() {
    let (project, jdk) = (Project::example("fares"), jdks().last().unwrap());
    project.compile(jdk, &[]);
    let java = jdk.home.join("bin/java");
    let words = ["drive", "-s", ".", "--seed", "1", "--arg", "{5, 100}", "--stdin", "{SINGLE, RETURN}", "--"];
    let failed = seqwatch(&project, jdk, &[&words[..], &[java.to_str().unwrap(), "-cp", "classes", "Fares"]].concat());
    failed.exits(1).says(r#"failing input: arguments ["100"], standard input "SINGLE\n""#);
}

#[test]
fn a_guard_on_the_object_excuses_a_refused_call_but_no_wrong_result() {
    let pile = "class Pile {
        java.util.List<Integer> all = new java.util.ArrayList<>();
        int size;
        void push(int item) { all.add(size++, item); }
        int pop() { return --size < 0 ? -1 : all.remove(size); }
    }";
    let spec = "@startuml Pile
' seqwatch: context Pile
' seqwatch: var items : Sequence(Integer) = Sequence{-1}
[*] --> Used
Used --> Used : push(?x) / items := items->prepend(x)
Used --> Used : pop() returns =items->first() [self.size >= 0] / items := items->subSequence(2, items->size())
@enduml";
    let (project, jdk) = (Project::new(&[("Pile.java", pile), ("pile.puml", spec)]), &jdks()[0]);
    project.compile(jdk, &[]);
    drive(&project, jdk, &["--inputs", "20"]).exits(0).says("walks ended at a call that no guard allowed");
    project.edit("Pile.java", "remove(size)", "remove(0)");
    project.compile(jdk, &[]);
    let failed = drive(&project, jdk, &["--inputs", "50"]);
    assert_eq!(failed.exits(1).report["violations"][0]["blame"], "callee");
}
