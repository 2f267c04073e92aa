//! The JDKs and Maven artifacts that tests run against.
//!
//! Everything here panics on failure, so a test never passes because a tool is missing, and the message says what to
//! install.

mod jdk;
mod maven;

use std::process::{Command, Output};

pub use jdk::{Jdk, jdks};
pub use maven::{class_path, maven_class_path, maven_jar};

/// Runs a command that must succeed, and gives its standard output.
#[track_caller]
pub fn stdout_of(command: &mut Command) -> String {
    let output = run(command, "");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

#[track_caller]
fn run(command: &mut Command, help_if_missing: &str) -> Output {
    let output = match command.output() {
        Ok(output) => output,
        Err(error) => panic!("cannot start {}: {error}\n{help_if_missing}", command.get_program().display()),
    };
    assert!(
        output.status.success(),
        "{command:?} ended with {}\n{}{}",
        output.status,
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr),
    );
    output
}
