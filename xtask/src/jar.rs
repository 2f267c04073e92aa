//! Builds the Java API's jar.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::{jdks, shell};

const SOURCES: &str = "bindings-jni/api/seqwatch";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Gives the path of the jar.
pub fn build() -> Result<PathBuf> {
    let (tools, scratch) = (jdks::find()?.remove(0).join("bin"), tempfile::tempdir()?);
    let (classes, manifest) = (scratch.path().join("classes"), scratch.path().join("manifest"));
    let sources = fs::read_dir(shell::root().join(SOURCES))?.map(|entry| Ok(entry?.path()));
    let sources = sources.collect::<Result<Vec<_>>>()?;
    let options = ["--release", "17", "-Xlint:all", "-Xdoclint:all/protected", "-Werror", "-encoding", "UTF-8", "-d"];
    shell::run(shell::command(tools.join("javac"), &options).arg(&classes).args(sources))?;

    fs::write(&manifest, format!("Automatic-Module-Name: seqwatch\nImplementation-Version: {VERSION}\n"))?;
    fs::create_dir_all(shell::target())?;
    let jar = shell::target().join(format!("seqwatch-api-{VERSION}.jar"));
    let mut command = shell::command(tools.join("jar"), &["--create", "--file"]);
    shell::run(command.arg(&jar).arg("--manifest").arg(manifest).arg("-C").arg(classes).arg("."))?;
    Ok(jar)
}
