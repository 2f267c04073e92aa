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

/// How comments and literals start and end, the longer start first. All but the first three end with their line.
const NO_CODE: [(&str, &str); 6] =
    [("/*", "*/"), ("\"\"\"", "\"\"\""), ("'''", "'''"), ("//", "\n"), ("\"", "\""), ("'", "'")];

/// The text with a line break for each comment and literal.
fn code(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some(at) = text.find(['/', '"', '\'']) {
        kept.extend([&text[..at], "\n"]);
        text = &text[at..];
        let Some(kind) = NO_CODE.iter().position(|(start, _)| text.starts_with(start)) else {
            text = &text[1..];
            continue;
        };
        let (start, end) = NO_CODE[kind];
        let (inside, mut is_escaped) = (&text[start.len()..], false);
        let is_end = |&(at, c): &(usize, char)| {
            let ends = !is_escaped && (inside[at..].starts_with(end) || (kind > 2 && c == '\n'));
            is_escaped = c == '\\' && !is_escaped && start == end;
            ends
        };
        text = inside.char_indices().find(is_end).map_or("", |(at, _)| &inside[at + end.len()..]);
    }
    kept + text
}

impl SourceNames {
    pub fn read<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let mut names = Self::default();
        for file in files {
            names.declare(&file.file_stem().unwrap_or_default().to_string_lossy(), file);
            let text = fs::read(file).unwrap_or_default();
            code(&String::from_utf8_lossy(&text)).lines().for_each(|line| names.add(line.trim(), file));
        }
        names
    }

    fn add(&mut self, line: &str, file: &Path) {
        let path = line.strip_prefix("import ").and_then(|rest| rest.trim().split([';', ' ']).next());
        if let Some((path, (_, name))) = path.and_then(|path| Some((path, path.rsplit_once('.')?))) {
            self.imported.entry(name.into()).or_default().insert(path.into());
        }

        let mut before = "";
        for piece in line.split_inclusive(|c| !is_in_word(c)) {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_literals_use_no_class() {
        let text = "One a = '\"' /* was No\nNo */ / Two.of(\"No \\\" No\", Three); // No\n\"\"\"\nNo \"No\"\n\"\"\" + Four /* No";
        let kept = code(text);
        assert_eq!(
            Vec::from_iter(kept.split(|c| !is_in_word(c)).filter(|it| it.starts_with(char::is_uppercase))),
            ["One", "Two", "Three", "Four"]
        );
    }
}
