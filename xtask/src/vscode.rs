//! Lints, packs and tests the VS Code extension.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use seqwatch_testkit::{class_path, conda_environment, maven_class_path};

use crate::platform::Platform;
use crate::{page, shell};

const EXTENSION: &str = "editors/vscode";

/// Runs a script of the extension's folder with Node itself, which works alike on every system.
fn tool(script: &str, arguments: &[&str]) -> Command {
    let folder = shell::root().join(EXTENSION);
    let mut node = shell::command("node", &[]);
    node.arg(folder.join(script)).args(arguments).current_dir(folder);
    node
}

/// No package needs its install script, and some of those would download programs.
pub fn install() -> Result<()> {
    shell::read(shell::command("npm", &["ci", "--ignore-scripts", "--no-audit", "--no-fund"]).current_dir(EXTENSION))
        .map(drop)
}

pub fn lint() -> Result<()> {
    install()?;
    shell::run(&mut tool("node_modules/typescript/bin/tsc", &[]))?;
    shell::run(&mut tool("node_modules/eslint/bin/eslint.js", &[]))
}

/// Packs the extension around a platform's command, after [`install`]. It gives the file.
pub fn pack(platform: Platform, command: &Path, into: &Path) -> Result<PathBuf> {
    let (scratch, from) = (tempfile::tempdir()?, Path::new(EXTENSION));
    let staged = |name: &str| {
        let file = scratch.path().join(name);
        fs::create_dir_all(file.with_file_name("")).map(|()| file)
    };
    let grammars = ["syntaxes/ocl.json", "syntaxes/ocl-in-markdown.json", "syntaxes/ocl.configuration.json"];
    for name in ["package.json", "README.md"].into_iter().chain(grammars) {
        fs::copy(from.join(name), staged(name)?)?;
    }
    for name in ["LICENSE-APACHE", "LICENSE-MIT"] {
        fs::copy(name, staged(name)?)?;
    }
    fs::copy(command, staged(&format!("bin/{}", platform.command()))?)?;
    shell::run(tool("bundle.mjs", &[]).arg(staged("dist/extension.js")?))?;

    let target = platform.vscode().with_context(|| format!("VS Code does not run on {}", platform.name))?;
    let file = std::path::absolute(into.join(format!("seqwatch-{}-{target}.vsix", env!("CARGO_PKG_VERSION"))))?;
    let options =
        ["package", "--no-dependencies", "--allow-missing-repository", "--skip-license", "--target", target, "--out"];
    shell::read(tool("node_modules/@vscode/vsce/vsce", &options).arg(&file).current_dir(scratch.path()))?;
    Ok(file)
}

/// Installs the packed extension in a real VS Code, and works with it in a browser.
pub fn test(screenshot: Option<PathBuf>) -> Result<()> {
    page::build(false)?;
    shell::run(shell::cargo(&["build", "--locked"]).args(page::FEATURE))?;
    install()?;
    let command = shell::target().join("debug/seqwatch");
    let mut node = shell::command("node", &["--test", "--test-reporter=spec", "editors/vscode/test/session.test.mjs"]);
    node.env("VSIX", pack(Platform::own(), &command, &shell::target())?).env("SEQWATCH", command);
    node.env("CODE_SERVER", conda_environment("code-server", "4.114.0").join("bin/code-server"));
    node.env("JUNIT", class_path(maven_class_path(&["junit:junit:4.13.2"])));
    shell::run(node.envs(screenshot.map(|file| ("SCREENSHOT", file))))
}
