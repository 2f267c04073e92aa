//! Contracts on real JVMs.

mod dry_runs;

use std::collections::BTreeSet;
use std::path::Path;

use seqwatch_testkit::{class_path, jdks, maven_class_path, maven_jar};
use serde_json::Value;

use crate::project::{Outcome, Project};

/// The report's violations, each as the words of its message that name the clause, and who is to blame.
fn violated(outcome: &Outcome) -> BTreeSet<String> {
    let clause = |found: &Value| {
        let message = found["message"].as_str().expect("a message");
        let name = message.split('`').nth(1).unwrap_or_else(|| message.split(' ').nth(1).expect("a kind of clause"));
        format!("{name} {}", found["blame"].as_str().expect("a party to blame"))
    };
    outcome.report["violations"].as_array().expect("a report").iter().map(clause).collect()
}

fn blaming(party: &str, clauses: &str) -> BTreeSet<String> {
    clauses.split(' ').map(|clause| format!("{clause} {party}")).collect()
}

#[test]
fn the_stack_example_shows_the_values_that_differ() {
    let project = Project::example("stack");
    project.compile(&jdks()[0], &[]);
    let outcome = project.run(&jdks()[0], &["-s", "stack.ocl"]);
    outcome.exits(1).says("'plate 1'").says("'plate 3'").says("BoundedStack.pop(Main.java:22)");
    assert_eq!(violated(&outcome), blaming("callee", "gaveTop"));
}

#[test]
fn every_kind_of_class_and_method_is_checked() {
    let project = Project::new(&[("Design.java", include_str!("Design.java")), ("a.ocl", include_str!("design.ocl"))]);
    project.compile(&jdks()[0], &["-g:none"]);
    for jdk in jdks() {
        let kept = project.run_java(jdk, &["-s", "a.ocl", "--strict"], &["-cp", "classes", "Design"]);
        kept.exits(0).says("only by the weaker precondition of Cistern, but the caller sees it as Tank");
        assert_eq!(kept.stdout, "too much\n4\n");

        let broken = project.run_java(jdk, &["-s", "a.ocl"], &["-cp", "classes", "Design", "faulty"]);
        let callers = blaming("caller", "ranked open positive named even natural");
        let callees = blaming("callee", "ordered body grows growsTwice notNegative booked refused capped few counted");
        assert_eq!(violated(broken.exits(1)), &callers | &callees, "{}", broken.stderr);
        assert!(!broken.stderr.contains("-7"), "the proxy was checked:\n{}", broken.stderr);
    }
}

#[test]
fn a_wait_takes_old_values_again_and_an_overlap_is_inconclusive() {
    let spec = "context Buffer::put() post oneMore: held = held@pre + 1
                context Counter::add(..) post: count = count@pre + 1";
    let project = Project::new(&[("Threads.java", include_str!("Threads.java")), ("a.ocl", spec)]);
    project.compile(&jdks()[0], &[]);
    for jdk in jdks() {
        let kept = project.run_java(jdk, &["-s", "a.ocl"], &["-cp", "classes", "Threads"]);
        assert_eq!(kept.exits(0).says("another thread").verdicts(), ["held", "inconclusive"]);
        let broken = project.run_java(jdk, &["-s", "a.ocl"], &["-cp", "classes", "Threads", "faulty"]);
        assert_eq!(broken.exits(1).verdicts(), ["violated", "inconclusive"]);
    }
}

#[test]
fn lint_checks_contracts_against_classes() {
    let java = "class Cart { int size; Object cache; void clear() {} void add(int n) {}
                  int lazy() { cache = this; return size; } synchronized int locked() { return size; } }";
    let spec = "context Cart inv: lazy() = locked()
                context Cart::add(n : String) pre: true
                context Cart::add(n : Integer) post: sise > n
                context Cart::clear() post: result
                context Cart::lazy() : Boolean pre: clear()";
    let project = Project::new(&[("Cart.java", java), ("a.ocl", spec)]);
    project.compile(&jdks()[0], &[]);
    let outcome = project.seqwatch(&["lint", "--classpath", "classes", "--json", "report.json", "a.ocl"]);
    outcome.exits(2).says("it has `add(int)`").says("did you mean `size`").says("there is no `result`");
    let found = outcome.report["diagnostics"].as_array().expect("a report").iter();
    let mut found: Vec<String> =
        found.map(|one| format!("{} {}", one["line"], one["severity"].as_str().unwrap_or("?"))).collect();
    found.sort();
    let expected = ["1 warning", "1 warning", "2 error", "3 error", "4 error", "5 error", "5 warning"];
    assert_eq!(found, expected, "{}", outcome.stderr);

    let bundled = project.seqwatch(&["lint", "--classpath", "classes", "--json", "report.json", "jdk:contracts"]);
    assert_eq!(bundled.exits(0).report["diagnostics"], Value::Array(Vec::new()));
}

#[test]
fn every_clause_of_the_jdks_contracts_can_fail() {
    let project = Project::new(&[("Broken.java", include_str!("Broken.java"))]);
    project.compile(&jdks()[0], &[]);
    for jdk in jdks() {
        let outcome = project.run_java(jdk, &["-s", "jdk:contracts"], &["-cp", "classes", "Broken"]);
        let lines = |list: &Value| -> Vec<u64> {
            list.as_array().expect("a list").iter().filter_map(|one| one["line"].as_u64()).collect()
        };
        let specs = outcome.exits(1).report["specs"].as_array().expect("a report");
        let clauses: BTreeSet<u64> = specs.iter().flat_map(|spec| lines(&spec["coverage"])).collect();
        assert!(clauses.len() > 30);
        assert_eq!(BTreeSet::from_iter(lines(&outcome.report["violations"])), clauses, "{}", outcome.stderr);
    }
}

#[test]
fn the_jdks_contracts_use_up_no_cursor_and_take_no_other_lock() {
    let project = Project::new(&[("Fragile.java", include_str!("Fragile.java"))]);
    project.compile(&jdks()[0], &[]);
    let outcome = project.run_java(&jdks()[0], &["-s", "jdk:contracts"], &["-cp", "classes", "Fragile"]);
    assert_eq!(outcome.exits(0).stdout, "2 [a, b]\n2 [a, b]\ntrue 0, with 0 locks taken inside another\n");
}

#[test]
fn lint_warns_of_queries_that_do_not_mean_what_they_seem_to() {
    let java = "class Doc { java.util.List<String> lines; java.util.concurrent.atomic.AtomicInteger version;
                            String name; void save() {} }";
    let spec = "context Doc::save() pre: lines.remove(0) <> '' and version.incrementAndGet() > 0 and name->size() < 9
                post: version.get() > version@pre.get()";
    let project = Project::new(&[("Doc.java", java), ("a.ocl", spec)]);
    project.compile(&jdks()[0], &[]);
    let outcome = project.seqwatch(&["lint", "--classpath", "classes", "a.ocl"]);
    outcome.exits(0).says("`List.remove` changes its object").says("`AtomicInteger.incrementAndGet` changes");
    outcome.says("as a set of one element").says("`get@pre()`");
}

#[test]
fn the_jdks_contracts_find_bugs_in_released_libraries() {
    let flat_map = "var map = new org.apache.commons.collections.map.Flat3Map();
                    map.put(1, 'a'); map.put(2, 'b'); map.put(3, 'c'); map.remove(1);";
    let complex = "var z = new org.apache.commons.math3.complex.Complex(7, 0); z.equals(z.conjugate());";
    let multiset = "var bag = new org.apache.commons.collections4.multiset.HashMultiSet<String>(); bag.add(\"a\", 4);
                    var kinds = bag.uniqueSet().iterator(); kinds.next(); kinds.remove(); bag.size();";
    let bugs = [
        ("commons-collections:commons-collections", "3.2.1", "3.2.2", flat_map, "gaveOldValue"),
        ("org.apache.commons:commons-math3", "3.2", "3.3", complex, "sameHash"),
        ("org.apache.commons:commons-collections4", "4.5.0", "4.6.0", multiset, "countsElements"),
    ];
    let jars = |fixed: bool| {
        let jars = bugs.map(|(name, bad, good, ..)| maven_jar(&format!("{name}:{}", if fixed { good } else { bad })));
        class_path(jars.iter().map(|jar| jar.as_path()).chain([Path::new("classes")]))
    };
    let body = bugs.map(|(.., statements, _)| statements).join("\n");
    let project =
        Project::new(&[("Main.java", &format!("class Main {{ public static void main(String[] a) {{ {body} }} }}"))]);
    project.compile(&jdks()[0], &["-cp", &jars(false)]);
    let run = |fixed| project.run_java(&jdks()[0], &["-s", "jdk:contracts"], &["-cp", &jars(fixed), "Main"]);
    assert_eq!(violated(run(false).exits(1)), blaming("callee", &bugs.map(|(.., clause)| clause).join(" ")));
    run(true).exits(0);
}

/// `cargo xtask guava` runs all the suites.
#[test]
fn the_jdks_contracts_raise_no_alarm_on_guava() {
    let project = Project::new(&[("GuavaSuites.java", include_str!("GuavaSuites.java"))]);
    let jars = maven_class_path(&["com.google.guava:guava-testlib:33.4.8-jre"]);
    let path = class_path(jars.iter().map(|jar| jar.as_path()).chain([Path::new("classes")]));
    project.compile(&jdks()[0], &["-cp", &path]);
    let outcome = project.run_java(&jdks()[0], &["-s", "jdk:contracts"], &["-cp", &path, "GuavaSuites", "short"]);
    assert_eq!(outcome.exits(0).stdout, "809 tests, 0 failed\n");
    assert!(outcome.verdicts().iter().filter(|&&verdict| verdict == "held").count() >= 20, "{}", outcome.stderr);
}

#[test]
fn an_object_may_be_broken_until_read_resolve_has_finished_it() {
    let java = "import java.io.*;
        class Main implements Serializable {
            transient Object lock = new Object();
            protected Object readResolve() { lock = new Object(); return this; }
            void use() {}
            public static void main(String[] args) throws Exception {
                var bytes = new ByteArrayOutputStream();
                new ObjectOutputStream(bytes).writeObject(new Main());
                ((Main) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject()).use();
            }
        }";
    let project = Project::new(&[("Main.java", java), ("a.ocl", "context Main inv: lock <> null")]);
    project.compile(&jdks()[0], &[]);
    assert_eq!(project.run(&jdks()[0], &["-s", "a.ocl"]).exits(0).report["specs"][0]["checks"], 3);
}
