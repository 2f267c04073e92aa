//! Builds the agent, so that the command can carry it.
//!
//! `cargo install` installs only executables, and stable Cargo cannot depend on a `cdylib`. Hence a nested build.

use std::error::Error;
use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let (target, profile) = (env::var("TARGET")?, env::var("PROFILE")?);
    // The outer build holds the lock on its own folder. This one lies above `OUT_DIR`, so check, test and build share it.
    let folder = out.ancestors().nth(3).ok_or("OUT_DIR is not inside a target folder")?.join("agent");

    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["build", "--package", "seqwatch-agent", "--target", &target, "--target-dir"]).arg(&folder);
    cargo.args((profile == "release").then_some("--release"));
    // Under clippy the wrapper would lint the agent again, and throw the last build away.
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER").env_remove("CLIPPY_ARGS");
    if !cargo.status()?.success() {
        return Err("the agent did not build".into());
    }

    let name = match env::var("CARGO_CFG_TARGET_OS")?.as_str() {
        "windows" => "seqwatch_agent.dll",
        "macos" => "libseqwatch_agent.dylib",
        _ => "libseqwatch_agent.so",
    };
    let library = fs::read(folder.join(target).join(profile).join(name))?;
    let mut digest = DefaultHasher::new();
    digest.write(&library);
    fs::write(out.join("agent"), library)?;
    println!("cargo::rustc-env=AGENT_NAME={name}");
    println!("cargo::rustc-env=AGENT_DIGEST={:016x}", digest.finish());
    for input in ["core/src", "core/Cargo.toml", "load", "specs", "bindings-jni", "Cargo.toml", "Cargo.lock"] {
        if PathBuf::from("..").join(input).exists() {
            println!("cargo::rerun-if-changed=../{input}");
        }
    }
    Ok(())
}
