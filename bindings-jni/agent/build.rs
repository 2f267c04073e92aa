//! Compiles the Java runtime, which the library carries and defines in each JVM.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=java");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let classes = out.join("classes");
    if classes.exists() {
        fs::remove_dir_all(&classes)?;
    }

    let home = env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
    let mut javac = Command::new(home.map_or("javac".into(), |home| PathBuf::from(home).join("bin/javac")));
    javac.env_remove("JAVA_TOOL_OPTIONS").args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"]);
    // The runtime is part of `java.base` and uses its internals, which `--release` would hide.
    javac.args(["--patch-module", "java.base=java", "-source", "17", "-target", "17", "-Xlint:all,-options"]);
    // A warning that a newer compiler adds must not stop an installation.
    javac.args((env::var("PROFILE")? == "debug").then_some("-Werror"));
    let status = javac.arg("-d").arg(&classes).args(files("java/java/lang".into())?).status();
    if !status.map_err(|error| format!("the agent needs a JDK, 17 or later: cannot start javac: {error}"))?.success() {
        return Err("the agent's Java runtime did not compile; it needs a JDK, 17 or later".into());
    }

    for class in ["Channel", "History", "Link", "Loans", "Paths", "Registers", "Step", "Tape", "Tasks", "Track"]
        .map(|it| format!("Seqwatch{it}"))
    {
        let source = fs::read_to_string(format!("java/java/lang/{class}.java"))?;
        fs::write(out.join(class).with_extension("rs"), String::from_iter(source.lines().filter_map(constant)))?;
    }

    let mut list = String::from("&[");
    let mut compiled = files(classes.join("java/lang"))?;
    // A superclass must be defined first.
    compiled.sort_by_key(|class| !class.ends_with("SeqwatchTrack.class"));
    for class in compiled {
        write!(list, "include_bytes!({class:?}),")?;
    }
    Ok(fs::write(out.join("classes.rs"), list + "]")?)
}

/// `static final int CHAINED = 1 << 8;` as Rust, unless it refers to another class.
fn constant(line: &str) -> Option<String> {
    let (ty, rest) = line.split_once("static final ")?.1.split_once(' ')?;
    let (name, value) = rest.split_once(" = ")?;
    (matches!(ty, "int" | "long") && !value.contains('.'))
        .then(|| format!("pub const {name}: jni::sys::j{ty} = {value}\n"))
}

fn files(folder: PathBuf) -> std::io::Result<Vec<PathBuf>> {
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}
