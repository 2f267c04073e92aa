//! `cargo xtask dist`: the Maven repository, an archive and a VS Code extension for each platform, and the npm package.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;

use crate::maven::Natives;
use crate::platform::{self, Platform};
use crate::shell::{self, step};
use crate::{cross, jar, maven, npm, page, vscode};

pub const NAME: &str = concat!("seqwatch-", env!("CARGO_PKG_VERSION"));
const TEXTS: [&str; 4] = ["README.md", "CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT"];

#[derive(Args)]
pub struct Options {
    /// Without optimising, to try the packaging
    #[arg(long)]
    dev: bool,
    /// Build for these platforms or for `all`, and not for this machine with its own toolchain
    #[arg(long, value_delimiter = ',')]
    platform: Vec<String>,
}

pub fn folder() -> PathBuf {
    shell::target().join("dist")
}

/// Leaves them in [`folder`], and prints their paths.
pub fn build(options: &Options) -> Result<()> {
    let platforms = match &options.platform[..] {
        [] => vec![Platform::own()],
        [all] if all == "all" => platform::ALL.into(),
        names => names.iter().map(|name| Platform::named(name)).collect::<Result<_>>()?,
    };
    step("replay page and npm package", || page::build(!options.dev).map(drop))?;
    let mut all = Vec::new();
    for platform in platforms {
        step(platform.name, || compile(platform, options).map(|built| all.push((platform, built))))?;
    }

    let dist = folder();
    if dist.exists() {
        fs::remove_dir_all(&dist)?;
    }
    let natives = Vec::from_iter(all.iter().map(|(platform, built)| natives(*platform, built)));
    step("Maven repository", || maven::build(&natives, &dist.join("maven")))?;
    println!("{}", dist.join("maven").display());
    vscode::install()?;
    for ((platform, built), natives) in all.iter().zip(&natives) {
        if platform.vscode().is_some() {
            println!("{}", vscode::pack(*platform, &natives.command, &dist)?.display());
        }
        let archive = dist.join(platform.archive());
        pack(natives, built, &archive)?;
        println!("{}", archive.display());
    }
    println!("{}", npm::pack(&dist)?.display());
    Ok(())
}

/// Gives the folder of the results.
fn compile(platform: Platform, options: &Options) -> Result<PathBuf> {
    let (mut cargo, folder) =
        if options.platform.is_empty() { (shell::cargo(&["build"]), shell::target()) } else { cross::cargo(platform)? };
    cargo.args(["--locked", "--package", "seqwatch", "--package", "seqwatch-agent", "--package", "seqwatch-c"]);
    shell::run(cargo.args(page::FEATURE).args((!options.dev).then_some("--release")))?;
    Ok(folder.join(if options.dev { "debug" } else { "release" }))
}

fn natives(platform: Platform, built: &Path) -> Natives {
    Natives { platform, command: built.join(platform.command()), agent: built.join(platform.library("seqwatch_agent")) }
}

fn pack(natives: &Natives, built: &Path, archive: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let root = scratch.path().join(NAME);
    copy_into(&natives.command, &root.join("bin"))?;
    copy_into(&natives.agent, &root.join("lib"))?;
    copy_into(&jar::build()?, &root.join("share/java"))?;
    install_c(natives.platform, built, &root)?;
    for file in
        TEXTS.into_iter().chain(shell::read(&mut shell::command("git", &["ls-files", "docs", "examples"]))?.lines())
    {
        copy_into(Path::new(file), &root.join(file).with_file_name(""))?;
    }
    // GNU tar takes a name with a drive's colon for a remote one.
    shell::run(shell::command("tar", &["-czf", "archive.tar.gz", NAME]).current_dir(scratch.path()))?;
    Ok(fs::copy(scratch.path().join("archive.tar.gz"), archive).map(drop)?)
}

fn copy_into(file: &Path, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let copy = folder.join(file.file_name().unwrap_or_default());
    fs::copy(file, copy).map(drop).with_context(|| format!("cannot copy {}", file.display()))
}

/// The libraries and the header. The makefile and the debuggers' extensions know only Linux's names for libraries.
fn install_c(platform: Platform, built: &Path, root: &Path) -> Result<()> {
    if platform.is("linux") {
        let mut make = shell::command("make", &["--silent", "-C", "bindings-c", "install"]);
        return shell::run(make.env("BUILT", built).env("PREFIX", root).env_remove("DESTDIR"));
    }
    copy_into(&built.join(platform.library("seqwatch")), &root.join("lib"))?;
    copy_into(Path::new("bindings-c/include/seqwatch.h"), &root.join("include"))
}
