//! Writes the files that options name, and never over an input.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use seqwatch_core::Program;

use crate::files::{Readers, Replacement, is_same_file, is_stream};
use crate::{Specs, settings};

/// Refuses an output that is a spec, another input or another output, or that cannot be written. It changes no file.
pub fn vet(outputs: &[&PathBuf], specs: &Specs, inputs: &[PathBuf]) -> Result<()> {
    let settings = settings::find(&specs.base).map(|found| found.file());
    for (position, output) in outputs.iter().enumerate().filter(|(_, output)| !is_stream(output)) {
        let name = output.display();
        ensure!(!looks_like_spec(output) && !specs.read_from(output), "{name} is a spec, and would be overwritten");
        let is_input = inputs.iter().chain(&settings).any(|input| is_same_file(input, output));
        ensure!(!is_input, "{name} is an input, and would be overwritten");
        let is_twice = outputs[..position].iter().any(|earlier| is_same_file(earlier, output));
        ensure!(!is_twice, "{name} is named for two outputs, and one would be overwritten");
        Replacement::probe(output).with_context(|| format!("cannot write {name}"))?;
    }
    Ok(())
}

fn looks_like_spec(path: &Path) -> bool {
    let is_spec = |extension: &OsStr| extension != "xml" && Program::EXTENSIONS.iter().any(|known| extension == *known);
    path.exists() && path.extension().is_some_and(is_spec)
}

pub fn write_if_asked(path: &Option<PathBuf>, text: impl FnOnce() -> Result<String>) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    ensure!(!looks_like_spec(path), "{} is a spec, and would be overwritten", path.display());
    let text = text()?;
    let written = Replacement::begin(path, Readers::Usual)
        .and_then(|new| new.file().write_all(text.as_bytes()).and_then(|()| new.finish()));
    written.with_context(|| format!("cannot write {}", path.display()))
}
