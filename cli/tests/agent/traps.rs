//! Calls that are easy to miss, and ways in which watching could change the program.

use seqwatch_testkit::{jdks, stdout_of};

use super::{ADD, checks, classes, run, trap};
use crate::project::Project;

#[test]
fn an_intrinsic_is_still_seen_once_compiled() {
    let spec = "context java::lang::Math::max(a : int, b : int) : int\n  pre: b <> 99999 or a <> 99998\n";
    trap("intrinsic", ("max.ocl", spec), |outcome| {
        outcome.exits(1).says("Traps.intrinsic(Traps.java:");
        assert!(checks(outcome) >= 100_000);
    });
}

#[test]
fn a_method_reference_to_a_native_method_of_the_jdk_is_seen() {
    let spec = "@startuml\n' seqwatch: context Object\n[*] --> New\nNew --> Hashed : hashCode()\n@enduml\n";
    trap("references", ("object.puml", spec), |outcome| assert_eq!(checks(outcome.exits(0)), 2));
}

#[test]
fn every_thread_keeps_its_own_calls_and_is_counted() {
    trap("threads", ("add.ocl", ADD), |outcome| assert_eq!(checks(outcome.exits(0)), 1000 * 2 * 2));
}

#[test]
fn a_thread_that_outlives_the_run_is_counted() {
    trap("daemon", ("add.ocl", ADD), |outcome| assert!(checks(outcome.exits(0)) >= 18));
}

#[test]
fn halting_still_gives_the_report() {
    trap("halt", ("add.ocl", ADD), |outcome| _ = outcome.exits(1));
}

#[test]
fn queries_are_not_events() {
    let spec = "context Counter::add(amount : Integer)\n  post: viaPeek() > 0\ncontext Counter::peek() : Integer\n  pre: false\n";
    trap("count", ("peek.ocl", spec), |outcome| assert_eq!(outcome.exits(0).verdicts(), ["held", "unexercised"]));
}

#[test]
fn a_violation_names_objects_without_calling_them() {
    let spec = "context Counter::add(amount : Integer)\n  pre: self.oclIsUndefined()\n";
    trap("violate", ("add.ocl", spec), |outcome| {
        assert_eq!(outcome.exits(1).report["violations"][0]["thread"], "main");
        let stack = outcome.report["violations"][0]["stack"].to_string();
        assert!(stack.contains("Traps.violate(Traps.java:") && !stack.contains("Seqwatch"), "{stack}");
    });
}

#[test]
fn exceptions_and_threads_read_as_they_do_unwatched() {
    let project = Project::new(&[("counter.ocl", &format!("{ADD}context Counter\n  inv: count >= 0\n"))]);
    let java = ["-cp", classes(), "Traps", "traces"];
    for jdk in jdks() {
        let watched = run(&project, jdk, &["-s", "."], &java);
        assert_eq!(watched.exits(0).stdout, stdout_of(jdk.tool("java").args(java)));
    }
}

#[test]
fn checking_goes_on_after_the_stack_overflows() {
    let spec = format!("{ADD}context Counter::descend(depth : Integer) : Integer\n  pre: depth >= peek()\n");
    trap("overflow", ("deep.ocl", &spec), |outcome| {
        assert_eq!(outcome.exits(0).stdout, "overflowed\n".repeat(3));
        assert_eq!(outcome.report["specs"][0]["checks"], 4);
    });
}

#[test]
fn the_ids_of_collected_objects_are_forgotten() {
    let project = Project::new(&[("peek.ocl", "context Counter::peek() : Integer\n  pre: true\n")]);
    for jdk in jdks() {
        // The identities of all the objects would take 9 MB.
        let outcome = run(&project, jdk, &["-s", "."], &["-Xmx8m", "-cp", classes(), "Traps", "garbage"]);
        assert_eq!(checks(outcome.exits(0)), 150_000);
    }
}
