//! `cargo xtask test`: the linters, and then every test.

use std::env;

use anyhow::{Result, ensure};

use crate::jdks;
use crate::shell::{self, cargo, step};

/// The programs that only a system's package manager can install, each with its Debian package.
const SYSTEM_PACKAGES: &[(&str, &str)] = &[("git", "git"), ("mvn", "maven")];

pub fn all() -> Result<()> {
    let missing = SYSTEM_PACKAGES.iter().filter(|(program, _)| !shell::is_installed(program));
    let missing: Vec<&str> = missing.map(|&(_, package)| package).collect();
    ensure!(missing.is_empty(), "the tests need more programs: `sudo apt-get install {}`", missing.join(" "));
    let homes = env::join_paths(jdks::find()?)?;
    lint()?;
    step("tests", || {
        shell::run(cargo(&["test", "--workspace", "--locked", "--no-fail-fast"]).env(jdks::VARIABLE, &homes))
    })
}

pub fn lint() -> Result<()> {
    step("rustfmt", || shell::run(&mut cargo(&["fmt", "--all", "--check"])))?;
    step("clippy", || {
        shell::run(&mut cargo(&["clippy", "--workspace", "--all-targets", "--locked", "--", "-D", "warnings"]))
    })
}
