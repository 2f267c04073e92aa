//! Sequence diagrams against real JVMs, live and from a recording.

use seqwatch_testkit::{Jdk, jdks};

use crate::project::{Outcome, Project};

/// Runs the project against its diagrams, and checks that a replay of the run finds the same.
#[track_caller]
fn watch(project: &Project, jdk: &Jdk) -> Outcome {
    project.compile(jdk, &[]);
    let live = project.run(jdk, &["-s", ".", "--record", "run.trace"]);
    let replayed = project.seqwatch(&["check", "--json", "report.json", "-s", ".", "run.trace"]);
    assert_eq!(live.report["specs"], replayed.report["specs"], "{}{}", live.stderr, replayed.stderr);
    assert_eq!(live.report["violations"], replayed.report["violations"]);
    live
}

#[test]
fn follows_a_recursive_insertion_into_a_b_tree() {
    for jdk in jdks() {
        let project = Project::example("btree");
        assert_eq!(watch(&project, jdk).exits(0).verdicts(), ["held", "held"]);
        project.edit("Main.java", "if (key > keys.get(slot)) slot++;", "");
        watch(&project, jdk).exits(1).says("Node.insert returned while node.insert was due").says("inside: ");
    }
}

#[test]
fn follows_a_service_through_a_proxy_and_across_threads() {
    for jdk in jdks() {
        let project = Project::example("service");
        let held = watch(&project, jdk);
        assert_eq!(held.exits(0).verdicts(), ["held", "held"]);
        assert_eq!(held.report["specs"][1]["inconclusive"], 4);

        project.edit("Main.java", "outbox.execute(", "if (id != 7) outbox.execute(");
        project.edit("Main.java", "return 201;", "if (id == 3) new OrderRepository().save(id);\nreturn 201;");
        project.edit("Main.java", "transaction.close();", "if (id != 10) transaction.close();");
        let violated = watch(&project, jdk);
        violated
            .exits(1)
            .says("no thread called mailer.send(7)")
            .says("OrderRepository.save was called, which must not");
        violated.says("OrderService.place threw while tx.close in the `finally` was due");
    }
}

const KINDS: &str = r#"
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

public class Main {
    interface Sink { void accept(int value); }

    static class Base { Base(int value) {} }

    static class Job extends Base {
        Job(int value, Sink sink) {
            super(value);
            sink.accept(value);
        }
    }

    static class Clock { static int now() { return 7; } }

    void work(IntSupplier lambda, IntSupplier reference, Sink proxy, List<Integer> list) {
        int sum = lambda.getAsInt() + reference.getAsInt() + Clock.now();
        new Job(sum, proxy);
        Runnable later = () -> list.add(sum);
        later.run();
    }

    public static void main(String[] args) {
        Sink proxy = (Sink) Proxy.newProxyInstance(
            Main.class.getClassLoader(), new Class<?>[] {Sink.class}, (self, method, arguments) -> null);
        new Main().work(() -> 1, "four"::length, proxy, new ArrayList<>());
    }
}"#;

const KINDS_DIAGRAM: &str = r#"@startuml Kinds
' seqwatch: import java.util.function.*
participant "main: Main" as main
participant "lambda: IntSupplier" as lambda
participant "reference: IntSupplier" as reference
participant "proxy: Sink" as proxy
participant "list: List" as list

[-> main : work(..)
main -> lambda : getAsInt() returns ?one
main -> reference : getAsInt() returns =4
main -> Clock : now() returns ?time
create participant "job: Job" as job
main -> job : new(=one + 4 + time, ?proxy)
job -> proxy : accept(=12)
main -> list : add(=12)
hnote over list : {list->size() = 1}
@enduml
"#;

#[test]
fn takes_lambdas_proxies_classes_and_jdk_objects_as_lifelines() {
    for jdk in jdks() {
        let project = Project::new(&[("Main.java", KINDS), ("kinds.puml", KINDS_DIAGRAM)]);
        assert_eq!(watch(&project, jdk).exits(0).verdicts(), ["held"]);
        project.edit("Main.java", "sink.accept(value)", "sink.accept(value + 1)");
        watch(&project, jdk).exits(1).says("proxy.accept got the wrong argument").says("expected 12, got 13");
    }
}

#[test]
fn says_when_a_direct_call_was_made_indirectly() {
    let (project, jdk) = (Project::example("login"), &jdks()[0]);
    project.edit("login.puml", "<<indirect>> ", "");
    watch(&project, jdk).exits(1).says("but indirectly").says("\u{2192} passwd");
}
