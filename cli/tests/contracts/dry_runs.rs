//! Queries that are interpreted, so that the program cannot notice them.

use std::path::Path;

use seqwatch_testkit::{class_path, jdks, maven_jar};

use super::{blaming, violated};
use crate::project::{Outcome, Project};

const CONTRACTS: [&str; 2] = ["-s", "jdk:contracts"];

fn count(outcome: &Outcome, spec: &str, field: &str) -> u64 {
    let specs = outcome.report["specs"].as_array().expect("a report");
    specs.iter().find(|one| one["name"] == spec).expect("the spec")[field].as_u64().unwrap_or(0)
}

#[test]
fn bundled_clauses_with_effects_are_left_out_and_counted() {
    let project = Project::new(&[("Unnoticed.java", include_str!("Unnoticed.java"))]);
    project.compile(&jdks()[0], &[]);
    for jdk in jdks() {
        let options = ["-s", "jdk:contracts", "--record", "run.trace"];
        let outcome = project.run_java(jdk, &options, &["-cp", "classes", "Unnoticed"]);
        assert_eq!(outcome.exits(0).says("left out").stdout, "true [c, b, a]\n3 [a, b, c]\nhashed 2\na\n");
        for spec in ["Object::equals", "Collection::size", "Set::add", "List::add(_)"] {
            assert!(count(&outcome, spec, "left_out") > 0, "{spec}: {}", outcome.stderr);
        }
        let replay = project.seqwatch(&["check", "-s", "jdk:contracts", "--json", "report.json", "run.trace"]);
        assert_eq!(replay.exits(0).verdicts(), outcome.verdicts());
        assert_eq!(count(&replay, "Set::add", "left_out"), count(&outcome, "Set::add", "left_out"));
    }
}

#[test]
fn a_dry_run_works_out_what_the_jvm_does() {
    let project = Project::new(&[("Sums.java", include_str!("Sums.java"))]);
    project.compile(&jdks()[0], &[]);
    for jdk in jdks() {
        let same = project.run_java(jdk, &CONTRACTS, &["-cp", "classes", "Sums"]);
        assert_eq!(count(same.exits(0), "Object::equals", "left_out"), 0, "{}", same.stderr);
    }
    let off = project.run_java(&jdks()[0], &CONTRACTS, &["-cp", "classes", "Sums", "off by one"]);
    assert_eq!(off.exits(1).report["violations"][0]["count"], 12);
}

#[test]
fn a_query_that_would_wait_for_a_lock_is_inconclusive() {
    let spec = "context Waits::use() post: inBlock() = 1 post: inLock() = 1 post: indirectly() = 1
        post: politely() = 1";
    let project = Project::new(&[("Waits.java", include_str!("Waits.java")), ("a.ocl", spec)]);
    project.compile(&jdks()[0], &[]);
    for jdk in jdks() {
        let outcome = project.run_java(jdk, &["-s", "a.ocl"], &["-cp", "classes", "Waits"]);
        assert_eq!(outcome.exits(0).says("would have to wait for a lock").stdout, "done\n");
        assert_eq!(["checks", "inconclusive"].map(|field| count(&outcome, "Waits::use", field)), [12, 3]);
    }
}

#[test]
fn a_query_that_counts_reorders_or_takes_out_leaves_the_objects_as_they_were() {
    let java = r#"import java.util.*;
        class Main {
            final Map<String, Integer> recent = new LinkedHashMap<>(4, 1, true);
            final Queue<String> queue = new ArrayDeque<>(List.of("x", "y"));
            final List<String> rows = new ArrayList<>();
            final List<String> line = new ArrayList<>(List.of("p", "q", "r"));
            final int[] range = {1, 2};
            int hits, bytes, total;
            int hit() { bytes += 8; return ++hits; }
            int total() { if (total == 0) total = 1; return total; }
            String take() { return line.remove(0); }
            int[] range() { range[1] = 5; return range; }
            int rowCount() { if (rows.isEmpty()) rows.add("row"); return rows.size(); }
            void use() {}
            public static void main(String[] args) {
                Main main = new Main();
                main.recent.put("a", 1);
                main.recent.put("b", 2);
                main.use();
                main.use();
                System.out.println(main.recent + " " + main.queue + " " + main.line + " " + (main.hits + main.bytes));
            }
        }"#;
    let spec = "context Main::use() post: hit() = 1 post: recent.get('a') = 1 post: queue.poll() = 'x'
        post: take() = 'p' post lazily: rowCount() = rows->size() and total() = total post: range()->last() = 5";
    let project = Project::new(&[("Main.java", java), ("a.ocl", spec)]);
    project.compile(&jdks()[0], &[]);
    for jdk in jdks() {
        let outcome = project.run(jdk, &["-s", "a.ocl"]);
        assert_eq!(outcome.exits(0).stdout, "{a=1, b=2} [x, y] [p, q, r] 0\n");
        assert_eq!(["checks", "inconclusive"].map(|field| count(&outcome, "Main::use", field)), [12, 0]);
    }
}

#[test]
fn asymmetric_equals_is_found_in_released_libraries() {
    let jars = ["commons-io:commons-io:2.17.0", "org.apache.commons:commons-lang3:3.22.0"].map(maven_jar);
    let path = class_path(jars.iter().map(AsRef::as_ref).chain([Path::new("classes")]));
    let java = r#"import org.apache.commons.io.file.Counters;
        class Main { public static void main(String[] args) {
            if (args.length == 0) Counters.longCounter().equals(Counters.noopCounter());
            else org.apache.commons.lang3.time.TimeZones.GMT.equals(java.util.TimeZone.getTimeZone("GMT"));
        } }"#;
    let project = Project::new(&[("Main.java", java)]);
    project.compile(&jdks()[0], &["-cp", &path]);
    let counters = project.run_java(&jdks()[0], &CONTRACTS, &["-cp", &path, "Main"]);
    assert_eq!(violated(counters.exits(1)), blaming("callee", "sameHash symmetric"));
    let zones = project.run_java(&jdks()[0], &CONTRACTS, &["-cp", &path, "Main", "zones"]);
    assert_eq!(violated(zones.exits(1)), blaming("callee", "symmetric"));
}

#[test]
fn what_equals_assumes_inside_a_cycle_is_not_its_answer() {
    let java = "class Main {
            final int value;
            final Main next = this;
            boolean isComparing;
            Main(int value) { this.value = value; }
            @Override public int hashCode() { return value; }
            @Override public boolean equals(Object other) {
                if (isComparing) return true;
                isComparing = true;
                boolean same = other instanceof Main main && next.equals(main.next) && value == main.value;
                isComparing = false;
                return same;
            }
            public static void main(String[] args) { System.out.print(new Main(1).equals(new Main(2))); }
        }";
    let project = Project::new(&[("Main.java", java)]);
    project.compile(&jdks()[0], &[]);
    let outcome = project.run(&jdks()[0], &CONTRACTS);
    assert_eq!((outcome.exits(0).stdout.as_str(), count(&outcome, "Object::equals", "checks")), ("false", 4));
}

#[test]
fn calls_are_sampled_when_inherited_from_the_jdk_or_shared_between_threads() {
    let java = "class Main extends java.util.ArrayList<Integer> {
            static class Point { int x; @Override public boolean equals(Object other) { return other instanceof Point; } }
            static class Exact extends Point {
                @Override public boolean equals(Object other) { return super.equals(other) && ((Point) other).x == x; }
            }
            public static void main(String[] args) throws Exception {
                Main list = new Main();
                Point one = new Exact(), other = new Exact();
                other.x = 1;
                Runnable work = () -> { for (int n = 0; n < 100_000; n++) if (one.equals(other) || list.isEmpty()) continue; };
                work.run();
                Thread second = new Thread(work);
                second.start();
                second.join();
            }
        }";
    let project = Project::new(&[("Main.java", java)]);
    project.compile(&jdks()[0], &[]);
    let outcome = project.run(&jdks()[0], &CONTRACTS);
    let [checks, left_out] = ["checks", "left_out"].map(|it| count(outcome.exits(0), "Collection::isEmpty", it));
    assert!(checks + left_out == 200_000 && checks < 100_000, "{}", outcome.stderr);
    assert!(count(&outcome, "Object::equals", "left_out") > 400_000, "{}", outcome.stderr);
}

#[test]
fn the_work_of_bundled_clauses_is_bounded() {
    let java = "class Main extends java.util.AbstractList<Integer> {
            public int size() { return 1; }
            public Integer get(int index) { return 7; }
            record Chain(Chain next) {}
            static Chain chain() { Chain all = null; for (int n = 0; n < 100; n++) all = new Chain(all); return all; }
            public static void main(String[] args) {
                Main list = new Main();
                for (int n = 0; n < 200_000; n++) list.get(0);
                chain().equals(chain());
            }
        }";
    let project = Project::new(&[("Main.java", java)]);
    project.compile(&jdks()[0], &[]);
    let outcome = project.run(&jdks()[0], &CONTRACTS);
    let [checks, left_out] = ["checks", "left_out"].map(|field| count(outcome.exits(0), "List::get", field));
    assert!(checks + left_out == 200_000 && (20_000..100_000).contains(&checks), "{}", outcome.stderr);
    assert!(count(&outcome, "Object::equals", "left_out") > 100, "{}", outcome.stderr);
}
