//! Spec files, and positions in them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A spec file. Its name's extension chooses the reader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    name: String,
    bytes: Vec<u8>,
    found_in_folder: bool,
}

impl Source {
    /// Takes the file's bytes as they are stored. Reports refer to it by `name`.
    pub fn new(name: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: contents.into(), found_in_folder: false }
    }

    /// Marks a file that the user did not name outright. A diagram in it with nothing to check is listed and skipped.
    #[must_use]
    pub fn found_in_folder(self) -> Self {
        Self { found_in_folder: true, ..self }
    }

    pub fn was_found_in_folder(&self) -> bool {
        self.found_in_folder
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn contents(&self) -> &[u8] {
        &self.bytes
    }
}

/// Finds the files that specs include.
pub trait Includes {
    /// The file that `path` means in the file named `from`, or why there is none.
    fn resolve(&mut self, from: &str, path: &str) -> Result<Source, String>;
}

/// Whether the file is one of the specs that come with seqwatch, which nobody wrote with the watched program in mind.
pub fn is_bundled(file: &str) -> bool {
    file.starts_with("jdk:")
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A range of bytes in a file's decoded text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    /// The smallest span that holds both, or `self` when they lie in different files.
    pub fn to(self, other: Span) -> Span {
        if self.file != other.file {
            return self;
        }
        Span { file: self.file, start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// Whether all of the other lies in it.
    pub fn holds(self, other: Span) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Words from a spec, with where they stand. A reader may have rewritten them (entities, macros, line breaks).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    pub text: String,
    pub span: Span,
}

impl Text {
    pub fn new(text: impl Into<String>, span: Span) -> Self {
        Self { text: text.into(), span }
    }

    /// The label of something that has none.
    pub fn empty_at(span: Span) -> Text {
        Text::new("", Span { end: span.start, ..span })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Where a part of the text stands. Once rewriting has changed the length, only the whole is known.
    pub fn span_of(&self, part: Range<usize>) -> Span {
        if self.text.len() != self.span.range().len() {
            return self.span;
        }
        let start = self.span.start as usize;
        Span::new(self.span.file, start + part.start..start + part.end)
    }

    pub fn slice(&self, part: Range<usize>) -> Text {
        Text::new(&self.text[part.clone()], self.span_of(part))
    }

    pub fn trim(&self) -> Text {
        let start = self.text.len() - self.text.trim_start().len();
        self.slice(start..start + self.text.trim().len())
    }
}

#[derive(Debug)]
struct File {
    name: String,
    text: String,
    line_starts: Vec<u32>,
    /// How many characters come before each block of bytes, so that a column is quick to find in a huge line.
    characters: Vec<usize>,
    /// For a model in XMI: where each element starts, where it ends, and what findings call it.
    elements: BTreeMap<u32, (u32, String)>,
}

const BLOCK: usize = 1024;

/// XML's text as it reads: `&lt;` and `&#60;` are `<`.
fn without_references(xml: &str) -> String {
    let character = |name: &str| match name.strip_prefix('#') {
        Some(number) => {
            char::from_u32(number.strip_prefix('x').map_or(number.parse(), |hex| u32::from_str_radix(hex, 16)).ok()?)
        }
        None => {
            ["lt", "gt", "amp", "quot", "apos"].iter().zip("<>&\"'".chars()).find(|(it, _)| **it == name).map(|it| it.1)
        }
    };
    let read = |piece: &str| {
        let known = piece.split_once(';').and_then(|(name, rest)| Some(format!("{}{rest}", character(name)?)));
        known.unwrap_or_else(|| format!("&{piece}"))
    };
    let mut pieces = xml.split('&');
    pieces.next().map(String::from).into_iter().chain(pieces.map(read)).collect()
}

fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}

impl File {
    /// The index of the line that holds the byte, and that line's bytes.
    fn line_at(&self, at: u32) -> (usize, Range<usize>) {
        let line = self.line_starts.partition_point(|&start| start <= at) - 1;
        let end = self.line_starts.get(line + 1).map_or(self.text.len(), |&next| next as usize - 1);
        (line, self.line_starts[line] as usize..end)
    }

    fn column(&self, line: &Range<usize>, at: u32) -> usize {
        let before =
            |at: usize| self.characters[at / BLOCK] + count_characters(&self.text.as_bytes()[at - at % BLOCK..at]);
        before((at as usize).clamp(line.start, line.end)) - before(line.start) + 1
    }
}

/// The decoded text of every file that was read, includes too.
#[derive(Debug, Default)]
pub struct Files(Vec<File>);

impl Files {
    pub fn add(&mut self, name: String, text: String) -> FileId {
        let breaks = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        let mut characters = vec![0];
        for (index, block) in text.as_bytes().chunks(BLOCK).enumerate() {
            characters.push(characters[index] + count_characters(block));
        }
        self.0.push(File { name, text, line_starts, characters, elements: BTreeMap::new() });
        FileId(self.0.len() as u32 - 1)
    }

    pub fn name_element(&mut self, span: Span, description: String) {
        self.0[span.file.0 as usize].elements.insert(span.start, (span.end, description));
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn named(&self, name: &str) -> Option<FileId> {
        self.0.iter().position(|file| file.name == name).map(|at| FileId(at as u32))
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.0[file.0 as usize].name
    }

    pub fn text(&self, file: FileId) -> &str {
        &self.0[file.0 as usize].text
    }

    /// The words that a span covers.
    pub fn slice(&self, span: Span) -> &str {
        self.text(span.file).get(span.range()).unwrap_or_default()
    }

    /// The same on one line, with single blanks.
    pub fn words(&self, span: Span) -> String {
        let is_xml = !self.0[span.file.0 as usize].elements.is_empty();
        let text = if is_xml { Cow::Owned(without_references(self.slice(span))) } else { self.slice(span).into() };
        Vec::from_iter(text.split_whitespace()).join(" ")
    }

    /// The line and column at which the span starts.
    pub fn position(&self, span: Span) -> (usize, usize) {
        let file = &self.0[span.file.0 as usize];
        let (index, line) = file.line_at(span.start);
        (index + 1, file.column(&line, span.start))
    }

    /// The span's first line, as a report gives it.
    pub fn locate(&self, span: Span) -> Location {
        let file = &self.0[span.file.0 as usize];
        let (index, line) = file.line_at(span.start);
        let columns = file.column(&line, span.start)..file.column(&line, span.end);
        let mut location = Location::new(&file.name, index + 1, columns, &file.text[line]);
        let element = file.elements.range(..=span.start).next_back().filter(|(_, (end, _))| span.start < *end);
        location.element = element.map(|(_, (_, description))| description.clone());
        location
    }
}

/// The longest excerpt of a spec, in characters. An XMI file may be one line of megabytes.
const EXCERPT_LENGTH: usize = 400;

/// A part of one line of a spec. Lines and columns count from 1, and line 0 means no line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Location {
    pub file: String,
    pub line: usize,
    /// In characters.
    pub column: usize,
    /// The first column after the part.
    pub end_column: usize,
    /// The text of the line, cut short if it is very long.
    pub excerpt: String,
    /// For a spec in XMI, the model's element, such as "message `verify(user)` (id _a1)".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub element: Option<String>,
}

impl Location {
    /// The words that it points at.
    pub fn part(&self) -> String {
        self.excerpt.chars().take(self.end_column.saturating_sub(1)).skip(self.column.saturating_sub(1)).collect()
    }

    pub fn new(file: &str, line: usize, columns: Range<usize>, excerpt: &str) -> Self {
        let excerpt = excerpt.chars().take(EXCERPT_LENGTH).collect();
        Self { file: file.into(), line, column: columns.start, end_column: columns.end, excerpt, element: None }
    }
}
