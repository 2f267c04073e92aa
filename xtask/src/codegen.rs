//! Runs the generators of the C header and of the JavaScript glue.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell;

const HEADER: &str = "bindings-c/include/seqwatch.h";

fn cargo(verb: &str) -> Command {
    shell::cargo(&[verb, "--quiet", "--locked", "--package", "xtask-codegen", "--features", "generators"])
}

pub fn generator(name: &str) -> Command {
    let mut command = cargo("run");
    command.args(["--bin", name, "--"]);
    command
}

/// `cargo clippy` would check the generators' libraries afresh, so this lints in the build that is needed anyway.
pub fn lint() -> Result<()> {
    shell::run(cargo("build").env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver").env("CLIPPY_ARGS", "-Dwarnings"))
}

pub fn write_header() -> Result<()> {
    Ok(fs::write(HEADER, shell::read(&mut generator("c-header"))?)?)
}

pub fn check_header() -> Result<()> {
    let is_current = fs::read_to_string(HEADER)? == shell::read(&mut generator("c-header"))?;
    ensure!(is_current, "{HEADER} is out of date: run `cargo xtask header`");
    Ok(())
}
