//! `cargo xtask fuzz`: libFuzzer on each reader, starting from the project's own files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::{jdks, shell};

/// Each goes by the extension of the files that it reads.
const READERS: [&str; 8] = ["puml", "mmd", "md", "uml", "ocl", "jsonl", "trace", "class"];
const SAMPLES: &str = "bindings-jni/classfile/tests/classfile/java";
const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares -Cdebug-assertions -Copt-level=1";

#[derive(clap::Args)]
pub struct Options {
    /// Which readers, if not all
    #[arg(value_parser = READERS)]
    readers: Vec<String>,
    /// For each reader
    #[arg(long, default_value_t = 60)]
    seconds: u32,
    /// Start from the files in this folder too
    #[arg(long, value_name = "DIR")]
    seeds: Option<PathBuf>,
}

/// Inputs that add coverage, and any that fails, are kept in `target/fuzz`.
pub fn run(options: Options) -> Result<()> {
    let (folder, host) =
        (shell::target().join("fuzz"), shell::read(&mut shell::command("rustc", &["--print=host-tuple"]))?);
    // Naming the target keeps the flags from the build scripts.
    let build = ["build", "--release", "--package", "xtask-fuzz", "--features", "fuzzer", "--target", host.trim()];
    shell::run(shell::cargo(&build).arg("--target-dir").arg(&folder).env("RUSTFLAGS", COVERAGE))?;
    let classes = folder.join("classes");
    let sources = ["Behaviour", "Locks", "Modern", "Shop"].map(|name| format!("{SAMPLES}/{name}.java"));
    let javac = jdks::find()?.pop().context("there is no JDK")?.join("bin/javac");
    shell::run(shell::command(javac, &["-g", "-nowarn", "-sourcepath", SAMPLES, "-d"]).arg(&classes).args(sources))?;

    let own = ["conformance/cases", "examples", "specs", "core", "docs"].map(PathBuf::from);
    let origins: Vec<PathBuf> = own.into_iter().chain([classes]).chain(options.seeds).collect();
    for reader in
        READERS.into_iter().filter(|&one| options.readers.is_empty() || options.readers.iter().any(|it| it == one))
    {
        let inputs = folder.join("inputs").join(reader);
        fs::create_dir_all(&inputs)?;
        for (index, seed) in origins.iter().flat_map(|origin| files(origin, reader)).enumerate() {
            let bytes = fs::read(seed)?;
            fs::write(inputs.join(index.to_string()), if reader == "trace" { records(&bytes)? } else { bytes })?;
        }
        let limits = ["-timeout=10", "-max_len=16384", "-verbosity=0", "-print_final_stats=1"];
        let mut fuzzer = shell::command(folder.join(host.trim()).join("release/fuzz"), &limits);
        fuzzer.arg(format!("-max_total_time={}", options.seconds)).arg(inputs).current_dir(&folder);
        shell::step(reader, || shell::run(fuzzer.env("SEQWATCH_FUZZ", reader)))?;
    }
    Ok(())
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let all = walkdir::WalkDir::new(folder).into_iter().flatten().map(walkdir::DirEntry::into_path);
    all.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

/// What the frames of a binary trace hold.
fn records(trace: &[u8]) -> Result<Vec<u8>> {
    let (mut rest, mut records) = (&trace[12..], Vec::new());
    while let Some((prefix, after)) = rest.split_first_chunk::<12>() {
        let length = u32::from_le_bytes(*prefix.first_chunk().context("a length")?) as usize;
        records.extend(lz4_flex::block::decompress_size_prepended(&after[..length]).ok().context("a damaged seed")?);
        rest = &after[length..];
    }
    Ok(records)
}
