//! Which call sites get probes, by their static types.

use std::sync::LazyLock;

use seqwatch_testkit::jdks;

use super::{compile, run};
use crate::project::{Outcome, Project};

/// Runs a scenario of `Sites.java` on each JDK. Its output names the methods whose call has a probe.
#[track_caller]
fn sites(machine: &str, scenario: &str, expect: impl Fn(&Outcome)) {
    static CLASSES: LazyLock<String> = LazyLock::new(|| compile(&["Sites"], &[]).display().to_string());
    let project = Project::new(&[("spec.puml", &format!("@startuml\n{machine}\n@enduml"))]);
    for jdk in jdks() {
        expect(&run(&project, jdk, &["-s", "spec.puml"], &["-cp", &CLASSES, "Sites", scenario]));
    }
}

fn closes_once(ty: &str, call: &str) -> String {
    format!("' seqwatch: context {ty}\n[*] --> Open\nOpen --> Closed : {call}")
}

#[test]
fn a_site_is_probed_only_if_its_static_type_and_arity_can_reach_the_spec() {
    for (ty, call, probed) in [
        ("Door", "close()", "named subtype supertype unrelated "),
        ("Door", "close(..)", "named subtype supertype overload unrelated "),
        ("Door", "close(_)", "overload "),
        ("Gate", "close()", "named subtype supertype "),
        ("Window", "close()", "named supertype unrelated "),
        ("Lid", "close()", "isFinal "),
    ] {
        sites(&closes_once(ty, call), "each", |outcome| assert_eq!(outcome.exits(0).stdout, probed, "{ty}.{call}"));
    }
}

#[test]
fn two_types_may_share_a_class_unless_their_methods_clash() {
    let channel = closes_once("java.nio.channels.SeekableByteChannel", "size()");
    sites(&channel, "each", |outcome| assert_eq!(outcome.stdout, ""));
    sites(&closes_once("java.util.Map", "size(), clear()"), "each", |outcome| {
        assert!(outcome.stdout.contains("size clear"), "{}", outcome.stdout);
    });
}

#[test]
fn a_later_class_that_has_both_types_finds_the_probes_in_place() {
    sites(&closes_once("Door", "close()"), "class", |outcome| {
        assert_eq!(outcome.exits(1).stdout, "unrelated then unrelated unrelated ");
    });
}

#[test]
fn a_later_lambda_that_has_both_types_is_seen_from_a_method_that_was_running() {
    sites(&closes_once("Door", "close()"), "lambda", |outcome| {
        assert_eq!(outcome.exits(1).verdicts(), ["violated"]);
    });
}
