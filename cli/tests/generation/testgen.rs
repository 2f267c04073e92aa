//! Generated sequences must pass a correct class and fail a faulty one.

use seqwatch_testkit::{Jdk, jdks};
use serde_json::json;

use super::{correct_buffer, seqwatch};
use crate::project::{Outcome, Project};

fn run(project: &Project, jdk: &Jdk, more: &[&str]) -> Outcome {
    seqwatch(project, jdk, &[&["testgen", ".", "--run", "--classpath", "classes"], more].concat())
}

/// A pool of one, on locks and conditions. Its name says how it behaves.
const POOL: &str = r#"package lib;
import java.util.concurrent.*;
class Pool {
    enum Level { LOW, HIGH }
    private final BlockingQueue<Object> free = new ArrayBlockingQueue<>(1);
    private final Object only = new Object();
    private final String way;

    Pool(String way) { this.way = way; free.add(only); }

    Object take() throws InterruptedException {
        while (way.equals("spins") && free.isEmpty()) Thread.onSpinWait();
        return free.take();
    }

    void give(Object thing) throws InterruptedException {
        if (thing != only) throw new IllegalArgumentException();
        Thread.sleep(20);
        free.add(thing);
    }

    boolean poll(long millis, TimeUnit unit) throws InterruptedException { return free.poll(millis, unit) != null; }
    String[] echo(String text, char sign, Level level) { return new String[] {text + sign}; }
    void check() { throw new NumberFormatException(); }
}"#;

const POOL_SPEC: &str = r#"@startuml Small "pool" */
' seqwatch: context Pool
' seqwatch: var lent : Sequence(OclAny) = Sequence{}
' seqwatch: subject new Pool("works")
' seqwatch: threads a, b as Guest : take()
' seqwatch: threads d as Porter : give(lent), poll(30 : long, TimeUnit.MILLISECONDS), check()
' seqwatch: threads e as Echo : echo('"); System.exit(9); //\\u000a é', '!' : char, Pool.Level.HIGH)
' seqwatch: import java.util.concurrent.*
' seqwatch: exit lent->isEmpty()
[*] --> Free
Lent : take() / defer
Free --> Lent : take() returns ?x / lent := Sequence{x}
Lent --> Lent : poll(..) returns =false
Lent --> Free : give(=x) / lent := Sequence{}
Free --> Free : echo(?text, ..) returns =Sequence{text.concat('!')}, check() throws IllegalArgumentException
@enduml"#;

#[test]
fn the_example_fails_with_a_table_and_passes_once_mended() {
    for jdk in jdks() {
        let project = Project::example("buffer");
        project.compile(jdk, &[]);
        let failed = run(&project, jdk, &[]);
        failed.exits(1).says("where in the model it waits").says("what happened: tick  p1").says("allowed (1 of 2)");
        assert_eq!(failed.verdicts(), ["violated"]);
        let project = correct_buffer();
        project.compile(jdk, &[]);
        let passed = run(&project, jdk, &[]);
        assert_eq!(
            passed.exits(0).report["specs"][0]["checks"],
            passed.report["generated"][0]["tests"].as_array().unwrap().len()
        );
    }
}

#[test]
fn a_mix_of_two_legal_traces_fails() {
    // Whichever producer is let in first, it is the other's item that goes in.
    let project = correct_buffer();
    project.edit(
        "Buffer.java",
        "while (items.size()",
        "boolean waits = items.size() >= capacity;\nwhile (items.size()",
    );
    project.edit("Buffer.java", "addLast(item)", "addLast(waits ? 3 - item : item)");
    project.compile(&jdks()[0], &[]);
    let calls = "p1.put(0); p2.put(2); p1.put(1); p2.put(2); c1.get(); c1.get(); c1.get(); c1.get()";
    run(&project, &jdks()[0], &["--calls", calls]).exits(1).says("in tick 7, where in the model it returns");
}

#[test]
fn results_exceptions_timeouts_and_text_reach_a_slow_class_on_locks() {
    let (project, jdk) = (Project::new(&[("Pool.java", POOL), ("pool.puml", POOL_SPEC)]), jdks().last().unwrap());
    project.compile(jdk, &[]);
    run(&project, jdk, &["--out", "out"]).exits(0);
    let tests = project.read("out/lib/SmallPoolSequencesTest.java");
    assert!(
        tests.contains("subject.give(resultAt(") && tests.contains("subject.poll(30L, TimeUnit.MILLISECONDS)"),
        "{tests}"
    );

    project.edit("pool.puml", "works", "spins");
    let hung = run(&project, jdk, &["--timeout", "1", "--calls", "a.take(); b.take(); d.give(#1)"]);
    hung.exits(1).says("b.take() hangs in tick 2: it neither ends nor waits within 1 s").says("at lib.Pool.take");
}

#[test]
fn a_thread_left_waiting_on_a_condition_fails() {
    let lossy = POOL.replace("free.add(thing);", "");
    let project = Project::new(&[("Pool.java", &lossy), ("pool.puml", POOL_SPEC)]);
    project.compile(&jdks()[0], &[]);
    let failed = run(&project, &jdks()[0], &["--calls", "a.take(); b.take(); d.give(#1)"]);
    failed.exits(1).says("b.take() is left waiting in tick 3");
}

#[test]
fn the_model_alone_gives_traces_flaws_and_refusals() {
    let (project, jdk) = (Project::example("buffer"), &jdks()[0]);
    let testgen = |more: &[&str]| seqwatch(&project, jdk, &[&["testgen", "buffer.puml"], more].concat());
    let listed = testgen(&["--calls", "c1.get(); c2.get(); p1.put(7)"]);
    assert!(listed.exits(0).stdout.contains("trace 2"));
    let [got, waits, put] =
        [json!({"exit": 3, "result": 7}), json!({"exit": null, "result": null}), json!({"exit": 3, "result": null})];
    assert_eq!(listed.report["traces"], json!([[waits, got, put], [got, waits, put]]));
    testgen(&["--calls", "c1.get(); c1.get()"]).exits(2).says("step 2");
    testgen(&["--limit", "states=20"]).exits(3).says("coverage is partial").says("`states`");
    testgen(&["--run", "--classpath", "nowhere"]).exits(2).says("there is no type `Buffer`");
    project.edit("buffer.puml", "Sequence{items->last()}", "Sequence{items->last()}; notify");
    testgen(&[]).exits(1).says("lost wake-up in the model").says("shortest trace: c1.get() gets the lock, waits");
    project.edit("buffer.puml", "put(0..2)", "put(n)");
    testgen(&[]).exits(2).says("`n` of `put` has no finite domain");
}

#[test]
fn floats_and_nested_enumerations_compare_and_an_unchecked_invariant_is_named() {
    let lamp = "class Lamp {
        enum Mode { DIM }
        Mode mode = Mode.DIM;
        Mode mode() { return mode; }
        float level() { return 0.1f; }
        String name() { return \"Mode\"; }
    }";
    let spec = "@startuml Lamp
' seqwatch: context Lamp
' seqwatch: subject new Lamp()
' seqwatch: threads a as User : mode(), level(), name()
[*] --> Lit
Lit : {self.mode <> null}
Lit --> Lit : mode() returns =Mode::DIM, level() returns =0.1, name() returns ='Mode'
@enduml";
    let (project, jdk) = (Project::new(&[("Lamp.java", lamp), ("lamp.puml", spec)]), &jdks()[0]);
    project.compile(jdk, &[]);
    run(&project, jdk, &[]).exits(0).says("generated tests do not check this invariant");
    project.edit("Lamp.java", "0.1f", "0.2f");
    project.compile(jdk, &[]);
    run(&project, jdk, &[]).exits(1);
}
