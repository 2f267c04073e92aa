//! Changes the text of spec files at the places that a reading of them points to.

use std::ops::Range;

use base::source::{FileId, Files, Span, Text};
use syntax::call::is_name_part;

use crate::Texts;

/// Why an edit cannot be made.
pub(crate) type Refusal = &'static str;

pub(crate) const MACRO: Refusal = "a macro makes this line";
pub(crate) const XMI: Refusal = "a model in XMI is edited in its own tool";

/// The files of one reading, and the replacements that have been asked for.
pub(crate) struct Document<'a> {
    pub files: &'a Files,
    splices: Vec<(Span, String)>,
}

/// Where a word stands whole in a text.
pub(crate) fn occurrences(text: &str, word: &str) -> Vec<usize> {
    let is_whole = |&at: &usize| {
        // The letter of PlantUML's `\n` is not part of the word after it.
        let is_after_word = text[..at].ends_with(is_name_part) && !text[..at].ends_with("\\n");
        !is_after_word && !text[at + word.len()..].starts_with(is_name_part)
    };
    text.match_indices(word).map(|(at, _)| at).filter(is_whole).collect()
}

/// A line without its indentation, and what a page puts before each line of a quotation or a comment.
pub(crate) fn statement(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', '*', '>']).trim_end()
}

pub(crate) fn part(span: Span, within: Range<usize>) -> Span {
    Span::new(span.file, span.start as usize + within.start..span.start as usize + within.end)
}

impl<'a> Document<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self { files, splices: Vec::new() }
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.splices.push((span, text.into()));
    }

    /// Replaces each whole occurrence of a word in the span.
    pub fn replace_words(&mut self, span: Span, old: &str, new: &str) {
        for at in occurrences(self.files.slice(span), old) {
            self.replace(part(span, at..at + old.len()), new);
        }
    }

    /// Where the file has the word. Its own span is not exact if the reader has taken styling out of its line.
    pub fn find(&self, word: &Text, around: Span) -> Result<Span, Refusal> {
        if self.is_xmi(around.file) {
            return Err(XMI);
        }
        if self.files.slice(word.span) == word.text {
            return Ok(word.span);
        }
        let text = self.files.slice(around);
        let mut all = occurrences(text, word.as_str());
        if all.len() > 1 {
            all.retain(|&at| text[at + word.text.len()..].trim_start_matches(['*', '_', '/', '"']).starts_with('('));
        }
        if let [at] = all[..] { Ok(part(around, at..at + word.text.len())) } else { Err(MACRO) }
    }

    /// The whole lines that a span touches, without the last line break.
    pub fn lines(&self, span: Span) -> Span {
        let text = self.files.text(span.file);
        let (start, end) = (span.start as usize, span.end as usize);
        let end = if end > start && text[..end].ends_with('\n') { end - 1 } else { end };
        let first = text[..start].rfind('\n').map_or(0, |at| at + 1);
        Span::new(span.file, first..text[end..].find('\n').map_or(text.len(), |at| end + at))
    }

    pub fn line_after(&self, line: Span) -> Option<Span> {
        let next = line.end as usize + 1;
        (next <= self.files.text(line.file).len()).then(|| self.lines(Span::new(line.file, next..next)))
    }

    pub fn line_before(&self, line: Span) -> Option<Span> {
        let end = (line.start as usize).checked_sub(1)?;
        Some(self.lines(Span::new(line.file, end..end)))
    }

    /// Adds a line below another, indented like it.
    pub fn add_line(&mut self, below: Span, text: &str) {
        let line = self.lines(below);
        let model = self.files.slice(line);
        let indent = &model[..model.len() - model.trim_start_matches([' ', '\t', '*', '>']).len()];
        self.replace(Span { start: line.end, ..line }, format!("\n{indent}{text}"));
    }

    /// Takes out whole lines, which must not be the first of their file.
    pub fn remove_lines(&mut self, lines: Span) {
        self.replace(Span { start: lines.start.saturating_sub(1), ..lines }, "");
    }

    /// The texts with the replacements made.
    pub fn finish(mut self, mut texts: Texts) -> Result<Texts, Refusal> {
        self.splices.sort();
        self.splices.dedup();
        for of_file in self.splices.chunk_by(|one, next| one.0.file == next.0.file) {
            let file = of_file[0].0.file;
            if self.is_xmi(file) {
                return Err(XMI);
            }
            let (old, mut new, mut copied) = (self.files.text(file), String::new(), 0);
            for (span, text) in of_file {
                new.push_str(old.get(copied..span.start as usize).ok_or(MACRO)?);
                new.push_str(text);
                copied = span.end as usize;
            }
            texts.insert(self.files.name(file).into(), new + &old[copied..]);
        }
        Ok(texts)
    }

    pub fn is_xmi(&self, file: FileId) -> bool {
        let extension = self.files.name(file).rsplit('.').next().unwrap_or_default().to_lowercase();
        ["uml", "xmi", "xml", "emx"].contains(&&*extension) && self.files.text(file).trim_start().starts_with('<')
    }
}
