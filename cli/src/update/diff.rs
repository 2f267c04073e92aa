//! Shows edits as a unified diff.

use std::collections::BTreeMap;

use seqwatch_core::report::Edit;
use seqwatch_host::Gathered;
use seqwatch_update::{rewrite, text_of};
use similar::TextDiff;

/// By the name of a file, its bytes after the edits.
pub type Versions = BTreeMap<String, Vec<u8>>;

pub fn versions<'a>(files: &Gathered, edits: impl IntoIterator<Item = &'a Edit>) -> Versions {
    let mut by_file = BTreeMap::<&str, Vec<&Edit>>::new();
    edits.into_iter().for_each(|edit| by_file.entry(&edit.file).or_default().push(edit));
    let version =
        |(name, edits): (&str, Vec<&Edit>)| Some((name.into(), rewrite(files.file(name)?.contents(), &edits)?));
    by_file.into_iter().filter_map(version).collect()
}

pub fn unified(files: &Gathered, versions: &Versions, context: usize) -> String {
    let diff = |(name, new): (&String, &Vec<u8>)| {
        let (old, new) = (text_of(files.file(name)?.contents()), text_of(new));
        let name = name.trim_start_matches("./");
        Some(TextDiff::from_lines(&old, &new).unified_diff().context_radius(context).header(name, name).to_string())
    };
    // A file's text must not steer the terminal.
    let is_tame = |c: &char| !c.is_control() || "\t\r\n".contains(*c);
    String::from_iter(versions.iter().filter_map(diff)).chars().filter(is_tame).collect()
}
