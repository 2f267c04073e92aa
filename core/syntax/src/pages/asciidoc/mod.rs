//! Finds the diagrams of an AsciiDoc page, as Asciidoctor Diagram and Asciidoctor Kroki do.

mod attributes;

use std::mem::take;
use std::slice;

use base::source::{Span, Text};

use self::attributes::{Document, List};
use super::block::{Block, Excerpt, Found, Language, Row, rows, take_until};

const HELP: &str = "put it in a block that has `[plantuml]` or `[mermaid]` above it";

/// The styles that make a paragraph or an open block hold text that is not AsciiDoc.
const VERBATIM: [&str; 5] = ["source", "listing", "literal", "pass", "comment"];

pub(super) fn find(page: &Text) -> Found {
    let rows = rows(page);
    let mut page = Page::default();
    let mut rest = &rows[..];
    while let Some(row) = rest.first() {
        let before = rest;
        rest = &rest[1..];
        if !page.metadata(row, &mut rest) {
            page.block(before, &mut rest);
        }
    }
    page.found
}

#[derive(Default)]
struct Page {
    found: Found,
    document: Document,
    /// What the lines in brackets have said of the next block.
    list: List,
    opening: Option<Span>,
    /// Whether the last line was text, in the middle of which no title starts.
    is_in_paragraph: bool,
}

impl Page {
    /// Takes a line that may stand between a block and its attributes, if it is one.
    fn metadata(&mut self, row: &Row, rest: &mut &[Row]) -> bool {
        let line = row.line.as_str();
        // A table's cell may hold AsciiDoc, from right after its bar.
        let in_cell = line.rsplit_once("a|").map_or(line, |(_, cell)| cell.trim_start());
        if row.indent > 0 && !line.is_empty() {
            return false;
        } else if is_run_of(line, '/') {
            take_until(rest, |row| row.indent == 0 && row.line.text == line);
        } else if let Some(list) = [line, in_cell].into_iter().find_map(List::in_brackets) {
            self.opening = self.opening.filter(|_| list.style().is_empty()).or(Some(row.line.span));
            self.list.merge(list);
        } else {
            let is_title = line.strip_prefix('.').is_some_and(|title| !title.starts_with(['.', ' ']));
            let is_condition = Macro::of(line).is_some_and(|it| it.is_condition());
            if !(line.is_empty() || line.starts_with("//") || is_title || is_condition || self.document.define(line)) {
                return false;
            }
        }
        self.is_in_paragraph = false;
        true
    }

    /// Takes the block or the line of text that `rows` starts with. `rest` is what follows that line.
    fn block<'a>(&mut self, rows: &'a [Row], rest: &mut &'a [Row]) {
        let Row { indent, line: first } = &rows[0];
        let (mut list, opening) = (take(&mut self.list), self.opening.take().unwrap_or(first.span));
        let line = if *indent == 0 { first.as_str() } else { "" };
        let is_verbatim = list.language().is_some() || VERBATIM.contains(&list.style());
        let was_in_paragraph = take(&mut self.is_in_paragraph);
        let mut up_to = |close: &str| take_until(rest, |row| row.indent == 0 && row.line.text == close);
        let body = if ['-', '.', '+'].iter().any(|&sign| is_run_of(line, sign)) || (line == "--" && is_verbatim) {
            up_to(line)
        } else if let Some(language) = line.strip_prefix("```").filter(|rest| !rest.contains('`')) {
            list.merge(List::of_source(language));
            up_to("```")
        } else if let Some(called) = Macro::of(line).filter(|called| called.name != "include") {
            return self.block_macro(first, &called);
        } else if is_verbatim {
            *rest = rows;
            take_until(rest, |row| row.line.text.is_empty() || row.line.text.starts_with("|==="))
        } else if !was_in_paragraph && rest.first().is_some_and(|next| underlines(next, line)) {
            return *rest = &rest[1..];
        } else {
            self.is_in_paragraph = true;
            return self.found.pass_over(slice::from_ref(first), HELP);
        };
        if let Some(language) = list.language() {
            let block = Block { name: list.target(), ..Block::new(language, opening, Vec::new()) };
            self.fill(block, body, &list);
        } else if list.is_unlabelled() && !line.starts_with('+') {
            self.found.unlabelled(opening, body.iter().map(|row| row.line.clone()).collect(), HELP);
        }
    }

    /// `plantuml::login.puml[]` draws a file.
    fn block_macro(&mut self, line: &Text, called: &Macro<'_>) {
        if let Some(language) = Language::named(called.name).filter(|_| !called.target.is_empty()) {
            let mut block = Block::new(language, line.span, Vec::new());
            block.insert(Text::new(self.document.substitute(called.target), line.span), Excerpt::All);
            self.found.blocks.push(block);
        }
    }

    /// Gives the block its lines as Asciidoctor's preprocessor leaves them.
    fn fill(&mut self, mut block: Block, body: &[Row], list: &List) {
        let substitutes = list.named("subs").is_some_and(|subs| subs.contains("attributes"));
        // How many conditions are open, counting from the outermost that is false.
        let mut hidden = 0usize;
        for Row { indent, line } in body {
            match Macro::of(line.as_str()).filter(|it| *indent == 0 && (it.is_condition() || it.name == "include")) {
                Some(Macro { name: "endif", .. }) => hidden = hidden.saturating_sub(1),
                Some(Macro { name: "ifeval", .. }) => hidden += usize::from(hidden > 0),
                Some(Macro { name: name @ ("ifdef" | "ifndef"), target, text }) => {
                    let holds = hidden == 0 && self.document.has(target) == (name == "ifdef");
                    hidden += usize::from(!holds && text.is_empty());
                    let end = line.text.len() - 1;
                    block.lines.extend(holds.then(|| line.slice(end - text.len()..end).trim()));
                }
                _ if hidden > 0 => {}
                Some(Macro { target, text, .. }) => {
                    block.insert(Text::new(self.document.substitute(target), line.span), excerpt(&List::new(text)));
                }
                None if substitutes => block.lines.push(Text::new(self.document.substitute(&line.text), line.span)),
                None if list.is_source() => block.lines.push(without_callouts(line)),
                None => block.lines.push(line.clone()),
            }
        }
        self.found.blocks.push(block);
    }
}

fn excerpt(list: &List) -> Excerpt {
    let tags = list.named("tag").or_else(|| list.named("tags")).map(String::from).map(Excerpt::Tags);
    list.named("lines").map(String::from).map(Excerpt::Lines).or(tags).unwrap_or(Excerpt::All)
}

/// A listing's line may end in marks such as `<1>`, which the text below it refers to.
fn without_callouts(line: &Text) -> Text {
    let is_number = |mark: &str| mark == "." || mark.parse::<u8>().is_ok();
    let mut kept = line.as_str();
    while let Some((before, _)) =
        kept.strip_suffix('>').and_then(|it| it.rsplit_once(" <")).filter(|it| is_number(it.1))
    {
        kept = before.trim_end();
    }
    line.slice(0..kept.len())
}

fn is_run_of(line: &str, sign: char) -> bool {
    line.len() >= 4 && line.chars().all(|c| c == sign)
}

/// A title of the old style has dashes under it, as many as it has letters give or take one. They open no block.
fn underlines(next: &Row, title: &str) -> bool {
    let dashes = next.line.as_str();
    next.indent == 0
        && (is_run_of(dashes, '-') || is_run_of(dashes, '+'))
        && title.starts_with(char::is_alphanumeric)
        && title.chars().count().abs_diff(dashes.len()) <= 1
}

/// A line of the form `name::target[text]`.
struct Macro<'a> {
    name: &'a str,
    target: &'a str,
    text: &'a str,
}

impl<'a> Macro<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let (name, rest) = line.strip_suffix(']')?.split_once("::")?;
        let (target, text) = rest.split_once('[')?;
        (name.chars().all(|c| c.is_ascii_lowercase()) && !target.starts_with(' ')).then_some(Self {
            name,
            target,
            text,
        })
    }

    fn is_condition(&self) -> bool {
        matches!(self.name, "ifdef" | "ifndef" | "ifeval" | "endif")
    }
}
