//! The probes report the right values in the right order.

use seqwatch_testkit::jdks;

use crate::program::{Program, source};

#[test]
fn calls_returns_and_exceptions_are_reported_in_order() {
    for jdk in jdks() {
        let mut program = Program::compile(jdk, &[source("Events")], &[]);
        program.splice();
        let log = program.run(&["-Dlog=true", "-DsuperThrows=true", "Events"]);
        assert!(log.lines().eq(include_str!("events.txt").lines()), "on JDK {}:\n{log}", jdk.feature);
    }
}
