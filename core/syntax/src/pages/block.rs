//! What the finders of every markup give: the blocks of a page.

use base::diagnostic::Diagnostic;
use base::source::{Span, Text};

use crate::drawing::is_off;
use crate::format::Format;
use crate::lines;
use crate::scanner::Scanner;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    PlantUml,
    Mermaid,
    Ocl,
}

impl Language {
    /// The language that a page calls by this word.
    pub fn named(word: &str) -> Option<Self> {
        let word = word.to_ascii_lowercase();
        match word.strip_prefix("kroki-").unwrap_or(&word) {
            "mermaid" | "mmd" => Some(Self::Mermaid),
            "plantuml" | "puml" | "uml" => Some(Self::PlantUml),
            "ocl" => Some(Self::Ocl),
            _ => None,
        }
    }

    pub fn of_file(name: &str) -> Option<Self> {
        match Format::of(name)? {
            Format::PlantUml => Some(Self::PlantUml),
            Format::Xmi if name.to_ascii_lowercase().ends_with(".uml") => Some(Self::PlantUml),
            Format::Mermaid => Some(Self::Mermaid),
            Format::Ocl => Some(Self::Ocl),
            Format::Xmi | Format::Page(_) => None,
        }
    }
}

/// A diagram, or some contracts.
pub(super) struct Block {
    pub language: Language,
    pub opening: Span,
    /// What the page calls it, which counts if the diagram does not name itself.
    pub name: Option<String>,
    /// Trimmed, and without the marks of the page, such as a quote's `>` or a comment's `*`.
    pub lines: Vec<Text>,
    /// The files that the page puts among those lines, in order.
    pub inserts: Vec<Insert>,
}

impl Block {
    pub fn new(language: Language, opening: Span, lines: Vec<Text>) -> Self {
        Self { language, opening, name: None, lines, inserts: Vec::new() }
    }

    /// Puts a file after the lines so far.
    pub fn insert(&mut self, path: Text, excerpt: Excerpt) {
        self.inserts.push(Insert { before: self.lines.len(), path, excerpt });
    }
}

pub(super) struct Insert {
    /// The index of the line that follows it.
    pub before: usize,
    pub path: Text,
    pub excerpt: Excerpt,
}

/// Which lines of a file are meant, in AsciiDoc's words.
pub(super) enum Excerpt {
    All,
    /// Such as `login;logout`.
    Tags(String),
    /// Such as `1..5;8`.
    Lines(String),
}

#[derive(Default)]
pub(super) struct Found {
    pub blocks: Vec<Block>,
    pub warnings: Vec<Diagnostic>,
}

impl Found {
    /// Takes lines that are in no block. A directive among them shows that the author expects a check.
    pub fn pass_over(&mut self, lines: &[Text], help: &str) {
        let strays = lines
            .iter()
            .filter(|line| line.text.starts_with(['\'', '%']) && directive(line).is_some_and(|it| !is_off(&it)));
        self.warnings.extend(strays.map(|line| {
            Diagnostic::warning(line.span, "the diagram with this directive is not checked")
                .with_help(String::from(help))
        }));
    }

    /// Takes a block of code that names no language. It is a diagram if it starts as PlantUML does.
    pub fn unlabelled(&mut self, opening: Span, lines: Vec<Text>, help: &str) {
        if lines.iter().find(|line| !line.text.is_empty()).is_some_and(is_start) {
            self.blocks.push(Block::new(Language::PlantUml, opening, lines));
        } else {
            self.pass_over(&lines, help);
        }
    }
}

/// What follows `seqwatch:`, if the line is a comment in one of the languages.
pub(super) fn directive(line: &Text) -> Option<Text> {
    let mut scanner = Scanner::new(line);
    scanner.one_of(&["'", "%%", "--"])?;
    lines::directive(&scanner.rest())
}

pub(super) fn is_start(line: &Text) -> bool {
    Scanner::new(line).keyword("@startuml")
}

pub(super) fn is_end(line: &Text) -> bool {
    Scanner::new(line).keyword("@enduml")
}

/// A line of a markup in which indentation has a meaning.
pub(super) struct Row {
    /// In columns, with a tab stop at every eighth.
    pub indent: usize,
    pub line: Text,
}

pub(super) fn rows(page: &Text) -> Vec<Row> {
    let width = |column: usize, c: char| if c == '\t' { column / 8 * 8 + 8 } else { column + 1 };
    let indents = page.text.split('\n').map(|line| line.chars().take_while(|c| c.is_whitespace()).fold(0, width));
    indents.zip(lines::split(page)).map(|(indent, line)| Row { indent, line }).collect()
}

/// Takes what comes before the first item that `is_end` accepts, and that item if there is one.
pub(super) fn take_until<'a, T>(rest: &mut &'a [T], is_end: impl FnMut(&T) -> bool) -> &'a [T] {
    let (body, after) = rest.split_at(rest.iter().position(is_end).unwrap_or(rest.len()));
    *rest = after.get(1..).unwrap_or_default();
    body
}
