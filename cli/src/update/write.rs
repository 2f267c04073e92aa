//! Changes the files, and keeps the baseline in step with them.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use seqwatch_core::Report;
use seqwatch_core::report::Edit;
use seqwatch_host::Gathered;
use seqwatch_host::baseline::Baseline;
use seqwatch_host::files::{Readers, Replacement};

use seqwatch_update::{Mending, text_of};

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

/// The baseline at `path` without the entries that the edits do away with, and with the edited arrows as they then are.
/// It accepts nothing new, and no loss of another arrow.
pub fn renewed(old: &Baseline, path: &Path, (before, files): (&Report, &Gathered), mendings: &[&Mending]) -> Baseline {
    let (mut new, found) = (old.clone(), Baseline::of(before).known);
    for mending in mendings {
        let stays = Baseline::of(&mending.after).known;
        new.known.retain(|entry| entry.spec != mending.before.name || !found.contains(entry) || stays.contains(entry));
        let replaced =
            Vec::from_iter(mending.fix.iter().flat_map(|fix| &fix.edits).flat_map(|edit| replaced_lines(edit, files)));
        let is_replaced = |arrow: &str| replaced.iter().any(|line| line.ends_with(arrow));
        new.checked.iter_mut().for_each(|checked| checked.renew(&mending.after, path, is_replaced));
    }
    new
}

/// Each with single blanks.
fn replaced_lines(edit: &Edit, files: &Gathered) -> Vec<String> {
    let text =
        files.file(&edit.file).map(|source| text_of(source.contents())).unwrap_or_default().replace("\r\n", "\n");
    let (last, column) = edit.end();
    let lines = text.split(['\n', '\r']).take(last - usize::from(column == 1)).skip(edit.line - 1);
    lines.map(|line| Vec::from_iter(line.split_whitespace()).join(" ")).collect()
}
