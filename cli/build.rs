//! Builds the agent and the library that is preloaded for it, so that the command can carry them.
//!
//! `cargo install` installs only executables, and stable Cargo cannot depend on a `cdylib`. Hence a nested build.

use std::error::Error;
use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

/// The preloaded library gets no runtime and no checks that would need one. It binds the C library's functions as it
/// calls them, so that it loads in a process that lacks some.
const PRELOAD_OPTIONS: [&str; 6] =
    ["--", "-Cpanic=abort", "-Copt-level=2", "-Cdebug-assertions=off", "-Crelro-level=partial", "-Cstrip=symbols"];

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let (target, profile) = (env::var("TARGET")?, env::var("PROFILE")?);
    // The outer build holds the lock on its own folder. This one lies above `OUT_DIR`, so check, test and build share it.
    let folder = out.ancestors().nth(3).ok_or("OUT_DIR is not inside a target folder")?.join("agent");

    let build = |verb: &str, package: &str, compiler_options: &[&str]| -> Result<(), Box<dyn Error>> {
        let mut cargo = Command::new(env::var("CARGO")?);
        cargo.args([verb, "--package", package, "--target", &target, "--target-dir"]).arg(&folder);
        cargo.args((profile == "release").then_some("--release")).args(compiler_options);
        // Under clippy the wrapper would lint the agent again, and throw the last build away.
        cargo.env_remove("RUSTC_WORKSPACE_WRAPPER").env_remove("CLIPPY_ARGS");
        if cargo.status()?.success() { Ok(()) } else { Err(format!("{package} did not build").into()) }
    };
    build("build", "seqwatch-agent", &[])?;
    let built = folder.join(&target).join(&profile);
    let mut preload = Vec::new();
    if env::var("CARGO_CFG_TARGET_OS")? == "linux" {
        build("rustc", "seqwatch-preload", &PRELOAD_OPTIONS)?;
        preload = fs::read(built.join("libseqwatch_preload.so"))?;
    }

    let name = match env::var("CARGO_CFG_TARGET_OS")?.as_str() {
        "windows" => "seqwatch_agent.dll",
        "macos" => "libseqwatch_agent.dylib",
        _ => "libseqwatch_agent.so",
    };
    let library = fs::read(built.join(name))?;
    let mut digest = DefaultHasher::new();
    digest.write(&library);
    digest.write(&preload);
    fs::write(out.join("agent"), library)?;
    fs::write(out.join("preload"), preload)?;
    println!("cargo::rustc-env=AGENT_NAME={name}");
    println!("cargo::rustc-env=AGENT_DIGEST={:016x}", digest.finish());
    for input in ["core/src", "core/Cargo.toml", "load", "specs", "bindings-jni", "Cargo.toml", "Cargo.lock"] {
        if PathBuf::from("..").join(input).exists() {
            println!("cargo::rerun-if-changed=../{input}");
        }
    }
    Ok(())
}
