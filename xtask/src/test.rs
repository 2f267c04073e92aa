//! `cargo xtask test`: the linters, and then every test.

use std::env;

use anyhow::{Result, ensure};

use crate::shell::{self, cargo, step};
use crate::{codegen, java, jdks, npm, page, python, vscode};

/// The programs that only a system's package manager can install, each with its Debian package.
const SYSTEM_PACKAGES: &[(&str, &str)] = &[
    ("git", "git"),
    ("mvn", "maven"),
    ("g++", "g++"),
    ("make", "make"),
    ("pkg-config", "pkg-config"),
    ("gdb", "gdb"),
    ("lldb-19", "lldb-19"),
    ("valgrind", "valgrind"),
    ("python3", "python3-venv"),
    ("npm", "npm"),
    ("chromium", "chromium"),
    ("firefox-esr", "firefox-esr"),
];

pub fn all() -> Result<()> {
    let missing = SYSTEM_PACKAGES.iter().filter(|(program, _)| !shell::is_installed(program));
    let missing: Vec<&str> = missing.map(|&(_, package)| package).collect();
    ensure!(missing.is_empty(), "the tests need more programs: `sudo apt-get install {}`", missing.join(" "));
    let homes = env::join_paths(jdks::find()?)?;
    lint()?;
    step("npm package tests", npm::test)?;
    step("tests", || {
        let mut tests = cargo(&["test", "--workspace", "--locked", "--no-fail-fast"]);
        shell::run(tests.args(page::FEATURE).env(jdks::VARIABLE, &homes))
    })?;
    step("replay page tests", page::test)
}

pub fn lint() -> Result<()> {
    step("rustfmt", || shell::run(&mut cargo(&["fmt", "--all", "--check"])))?;
    step("clippy", || {
        let mut clippy = cargo(&["clippy", "--workspace", "--all-targets", "--locked"]);
        shell::run(clippy.args(["--features", "xtask-fuzz/fuzzer,xtask-replay-bench/bench", "--", "-D", "warnings"]))
    })?;
    step("javac", java::lint)?;
    step("code generators", codegen::lint)?;
    step("C header", codegen::check_header)?;
    step("ruff and mypy", python::lint)?;
    step("npm package, tsc and eslint", npm::lint)?;
    step("VS Code extension, tsc and eslint", vscode::lint)?;
    step("replay page, tsc and vite", page::lint)
}

/// Runs the ignored tests whose names say `soak`, one at a time, with their figures shown, and then the one in VS Code.
pub fn soak() -> Result<()> {
    let only = ["soak", "--ignored", "--nocapture", "--test-threads=1"];
    shell::run(shell::cargo(&["test", "--release", "-p", "seqwatch", "--test", "run", "--"]).args(only))?;
    step("VS Code extension", || vscode::test(None))
}
