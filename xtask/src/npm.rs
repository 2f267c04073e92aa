//! Builds, lints, packs and tests the npm package.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::wasm::{self, Profile};
use crate::{codegen, shell};

const PACKAGE: &str = "bindings-wasm";

fn npm(folder: impl AsRef<Path>, arguments: &[&str]) -> Result<String> {
    shell::read(shell::command("npm", &["--no-audit", "--no-fund"]).args(arguments).current_dir(folder))
}

pub fn tool(name: &str, arguments: &[&str]) -> Result<()> {
    let package = shell::root().join(PACKAGE);
    shell::run(shell::command(package.join("node_modules/.bin").join(name), arguments).current_dir(package))
}

/// Fills `dist/`, which checks the types.
pub fn build(profile: Profile) -> Result<()> {
    ensure!(shell::is_installed("npm"), "the npm package needs Node 20 or later: `sudo apt-get install nodejs npm`");
    let dist = Path::new(PACKAGE).join("dist");
    if dist.exists() {
        fs::remove_dir_all(&dist)?;
    }
    shell::run(codegen::generator("wasm-glue").arg(wasm::build(profile)?).arg(&dist))?;
    fs::rename(dist.join("engine.d.ts"), Path::new(PACKAGE).join("js/engine.d.ts"))?;
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        fs::copy(licence, dist.join(licence))?;
    }
    npm(PACKAGE, &["ci"])?;
    tool("tsc", &[])
}

pub fn pack(into: &Path) -> Result<PathBuf> {
    Ok(into.join(npm(PACKAGE, &["pack", "--silent", "--pack-destination", &into.to_string_lossy()])?.trim()))
}

/// Packs an optimised build, and prints where it is.
pub fn release() -> Result<()> {
    build(Profile::Release)?;
    println!("{}", pack(&shell::target())?.display());
    Ok(())
}

/// Leaves a build in `dist/`, since the types of the glue come from it.
pub fn lint() -> Result<()> {
    build(Profile::Debug)?;
    tool("eslint", &[])
}

/// Runs the tests in a project outside the checkout that has installed the package which [`lint`] built.
pub fn test() -> Result<()> {
    let project = tempfile::tempdir()?;
    let project = project.path();
    fs::write(project.join("package.json"), r#"{"type": "module"}"#)?;
    npm(project, &["install", "--offline", &pack(project)?.to_string_lossy()])?;
    for file in fs::read_dir(Path::new(PACKAGE).join("test"))? {
        let file = file?;
        fs::copy(file.path(), project.join(file.file_name()))?;
    }
    shell::run(
        shell::command("node", &["--test", "--test-reporter=spec"])
            .current_dir(project)
            .env("SEQWATCH_CHECKOUT", shell::root()),
    )
}
