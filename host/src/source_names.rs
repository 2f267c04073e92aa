//! The names of the classes that a project's sources declare, import and use. It needs no build.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

const KEYWORDS: [&str; 6] = ["class", "interface", "enum", "record", "object", "trait"];

/// All are by simple name.
#[derive(Default)]
pub struct SourceNames {
    /// The files that declare such a class, or are named like it.
    pub declared: HashMap<String, Vec<PathBuf>>,
    /// The qualified names that are imported.
    pub imported: HashMap<String, BTreeSet<String>>,
    /// Code that compiles has a class for each, however it is imported.
    pub used: HashSet<String>,
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl SourceNames {
    pub fn read<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let mut names = Self::default();
        for file in files {
            names.declare(&file.file_stem().unwrap_or_default().to_string_lossy(), file);
            let text = fs::read(file).unwrap_or_default();
            let text = String::from_utf8_lossy(&text);
            text.lines()
                .map(str::trim)
                .filter(|line| !line.starts_with(['*', '/']))
                .for_each(|line| names.add(line, file));
        }
        names
    }

    fn add(&mut self, line: &str, file: &Path) {
        let path = line.strip_prefix("import ").and_then(|rest| rest.trim().split([';', ' ']).next());
        if let Some((path, (_, name))) = path.and_then(|path| Some((path, path.rsplit_once('.')?))) {
            self.imported.entry(name.into()).or_default().insert(path.into());
        }
        // What is in a string or a closing comment is no code.
        let code = line.split("//").next().unwrap_or_default().split('"').step_by(2);
        let mut before = "";
        for piece in code.flat_map(|part| part.split_inclusive(|c| !is_in_word(c))) {
            let word = piece.trim_end_matches(|c| !is_in_word(c));
            if word.starts_with(char::is_uppercase) && !self.used.contains(word) {
                self.used.insert(word.into());
            }
            if KEYWORDS.contains(&before) && !word.is_empty() {
                self.declare(word, file);
            }
            // Only blanks may stand between a keyword and the name.
            before = if piece.trim().is_empty() { before } else { piece.trim_end() };
        }
    }

    fn declare(&mut self, name: &str, file: &Path) {
        let files = self.declared.entry(name.into()).or_default();
        if files.last().is_none_or(|last| last != file) {
            files.push(file.into());
        }
    }
}
