//! Changes the files, and keeps the baseline in step with them.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use seqwatch_core::Report;
use seqwatch_host::Gathered;
use seqwatch_host::baseline::Baseline;
use seqwatch_host::files::{Readers, Replacement};
use seqwatch_host::outputs::write_if_asked;
use seqwatch_update::Mending;

use super::diff::Versions;

/// Why the file must stay as it is, if it must.
pub fn obstacle(name: &str, files: &Gathered) -> Option<String> {
    if fs::read(name).ok().as_deref() != files.file(name).map(|source| source.contents()) {
        return Some(format!("{name} changed during the run"));
    }
    fs::metadata(name).is_ok_and(|found| found.permissions().readonly()).then(|| format!("{name} is read-only"))
}

/// No file is replaced until the new contents of all have been written beside them.
pub fn replace(versions: &Versions) -> Result<()> {
    let prepare = |(name, bytes): (&String, &Vec<u8>)| {
        let new =
            Replacement::begin(name.as_ref(), Readers::Usual).and_then(|new| new.file().write_all(bytes).map(|()| new));
        new.with_context(|| format!("cannot write {name}, so no file was changed"))
    };
    let ready = versions.iter().map(prepare).collect::<Result<Vec<_>>>()?;
    ready
        .into_iter()
        .zip(versions.keys())
        .try_for_each(|(new, name)| new.finish().with_context(|| format!("cannot write {name}")))
}

/// Drops the entries that the edits have done away with, and records the edited diagrams' arrows. It accepts nothing new.
pub fn renew_baseline(path: &Path, before: &Report, mendings: &[&Mending]) -> Result<()> {
    let old = Baseline::read(path).map_err(anyhow::Error::msg)?;
    let (mut new, found) = (old.clone(), Baseline::of(before).known);
    for mending in mendings {
        let stays = Baseline::of(&mending.after).known;
        new.known.retain(|entry| entry.spec != mending.before.name || !found.contains(entry) || stays.contains(entry));
        new.checked.iter_mut().for_each(|checked| checked.renew(&mending.after));
    }
    write_if_asked(&(new != old).then(|| path.into()), || Ok(new.to_json()))
}
