//! Lints and type-checks the GDB extension.

use anyhow::{Context, Result};

use crate::shell;

pub fn lint() -> Result<()> {
    let environment = shell::tools().join("python");
    let run = |program: &str, arguments: &[&str]| {
        shell::run(shell::command(environment.join("bin").join(program), arguments).current_dir("bindings-c/gdb"))
    };
    if !environment.join("bin/pip").exists() {
        shell::run(shell::command("python3", &["-m", "venv"]).arg(&environment))
            .context("the linters need Python's venv: `sudo apt-get install python3-venv`")?;
    }
    run("pip", &["install", "--quiet", "--disable-pip-version-check", "--requirement", "requirements-lint.txt"])?;
    run("ruff", &["format", "--check", "--no-cache"])?;
    run("ruff", &["check", "--no-cache"])?;
    run("mypy", &["--cache-dir", &shell::target().join("mypy").to_string_lossy()])
}
