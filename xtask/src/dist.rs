//! `cargo xtask dist`: the Maven repository, the archive for this platform, and the npm package.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::shell::{self, step};
use crate::{jar, maven, npm, page};

const NAME: &str = concat!("seqwatch-", env!("CARGO_PKG_VERSION"));
const TEXTS: [&str; 4] = ["README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT"];

/// Leaves them in `target/dist`, and prints their paths.
pub fn build(optimised: bool) -> Result<()> {
    let (dist, built) =
        (shell::target().join("dist"), shell::target().join(if optimised { "release" } else { "debug" }));
    if dist.exists() {
        fs::remove_dir_all(&dist)?;
    }
    fs::create_dir_all(&dist)?;
    step("replay page and npm package", || page::build(optimised).map(drop))?;
    step("command and C library", || {
        let mut cargo = shell::cargo(&["build", "--locked", "--package", "seqwatch", "--package", "seqwatch-c"]);
        shell::run(cargo.args(page::FEATURE).args(optimised.then_some("--release")))
    })?;

    let scratch = tempfile::tempdir()?;
    let root = scratch.path().join(NAME);
    let command = built.join(format!("seqwatch{EXE_SUFFIX}"));
    copy_into(&command, &root.join("bin"))?;
    let agent = shell::read(shell::command(&command, &["agent-path"]).env("XDG_CACHE_HOME", scratch.path()))?;
    copy_into(Path::new(agent.trim_end()), &root.join("lib"))?;
    step("Maven repository", || maven::build(Path::new(agent.trim_end()), &dist.join("maven")))?;
    copy_into(&jar::build()?, &root.join("share/java"))?;
    install_c(&built, &root)?;
    for file in
        TEXTS.into_iter().chain(shell::read(&mut shell::command("git", &["ls-files", "docs", "examples"]))?.lines())
    {
        copy_into(Path::new(file), &root.join(file).with_file_name(""))?;
    }

    let archive = dist.join(format!("{NAME}-{ARCH}-{OS}.tar.gz"));
    shell::run(shell::command("tar", &["-czf"]).arg(&archive).arg(NAME).current_dir(scratch.path()))?;
    println!("{}\n{}\n{}", dist.join("maven").display(), archive.display(), npm::pack(&dist)?.display());
    Ok(())
}

fn copy_into(file: &Path, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let copy = folder.join(file.file_name().unwrap_or_default());
    fs::copy(file, copy).map(drop).with_context(|| format!("cannot copy {}", file.display()))
}

/// The libraries, the header and the GDB extension, as `make install` lays them out.
#[cfg(target_os = "linux")]
fn install_c(built: &Path, root: &Path) -> Result<()> {
    let mut make = shell::command("make", &["--silent", "-C", "bindings-c", "install"]);
    shell::run(make.env("BUILT", built).env("PREFIX", root).env_remove("DESTDIR"))
}

/// The makefile and the GDB extension know only Linux's names for libraries.
#[cfg(not(target_os = "linux"))]
fn install_c(built: &Path, root: &Path) -> Result<()> {
    use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

    copy_into(&built.join(format!("{DLL_PREFIX}seqwatch{DLL_SUFFIX}")), &root.join("lib"))?;
    copy_into(Path::new("bindings-c/include/seqwatch.h"), &root.join("include"))
}
