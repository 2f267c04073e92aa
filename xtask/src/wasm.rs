//! Builds the WebAssembly module, with whichever toolchain has the target.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell;

const TARGET: &str = "wasm32-unknown-unknown";

/// The prefix of a Rust toolchain that has the target, in place of the usual one.
const VARIABLE: &str = "SEQWATCH_WASM_RUST";

/// A matching pair on conda-forge.
const PACKAGES: [&str; 2] = ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];

#[derive(Clone, Copy)]
pub enum Profile {
    Debug,
    Release,
}

/// Gives the path of the module.
pub fn build(profile: Profile) -> Result<PathBuf> {
    let (mut cargo, folder) = cargo()?;
    cargo.args(["build", "--locked", "--package", "seqwatch-wasm", "--target", TARGET, "--target-dir"]).arg(&folder);
    // The glue's generator drops debug information anyway.
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "0").env("CARGO_PROFILE_RELEASE_LTO", "true");
    let (flag, profile) = match profile {
        Profile::Debug => (None, "debug"),
        Profile::Release => (Some("--release"), "release"),
    };
    shell::run(cargo.args(flag))?;
    Ok(folder.join(TARGET).join(profile).join("seqwatch_wasm.wasm"))
}

/// Cargo and its target folder, which two compilers cannot share.
fn cargo() -> Result<(Command, PathBuf)> {
    let fetched = shell::tools().join("wasm-rust");
    let prefix = match env::var_os(VARIABLE) {
        Some(prefix) => prefix.into(),
        None if has_target(Path::new("rustc")) => return Ok((shell::cargo(&[]), shell::target())),
        None if has_target(&fetched.join("bin/rustc")) => fetched,
        None if add_target() => return Ok((shell::cargo(&[]), shell::target())),
        None => fetch(&fetched).map(|()| fetched)?,
    };
    let rustc = prefix.join("bin/rustc");
    ensure!(has_target(&rustc), "{} is missing, or lacks the target {TARGET}", rustc.display());
    // This compiler's linker is beside it.
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([prefix.join("bin")].into_iter().chain(env::split_paths(&path)))?;
    let mut cargo = Command::new(prefix.join("bin/cargo"));
    cargo.env("RUSTC", rustc).env("PATH", path).env_remove("LD_LIBRARY_PATH");
    Ok((cargo, shell::target().join("wasm-rust")))
}

fn has_target(rustc: &Path) -> bool {
    let folder = shell::read(&mut shell::command(rustc, &["--print", "target-libdir", "--target", TARGET]));
    folder.is_ok_and(|folder| Path::new(folder.trim()).exists())
}

fn add_target() -> bool {
    shell::read(&mut shell::command("rustup", &["target", "add", TARGET])).is_ok() && has_target(Path::new("rustc"))
}

fn fetch(prefix: &Path) -> Result<()> {
    ensure!(
        shell::is_installed("micromamba"),
        "the module needs a Rust target: `rustup target add {TARGET}`, or name a toolchain that has it in {VARIABLE}"
    );
    let mut create = shell::command("micromamba", &["create", "--yes", "--quiet", "-c", "conda-forge"]);
    shell::read(create.args(PACKAGES).arg("--prefix").arg(prefix)).map(drop)
}
