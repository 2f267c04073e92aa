//! Finds the diagrams in the comments of a Java file.
//!
//! Just enough of Java is lexed to tell a comment from a string that looks like one. So a test whose text block holds
//! `@startuml` is no spec.

use base::source::Text;

use super::block::{Found, is_end, is_start};
use super::html;
use super::prose::Prose;
use crate::lines;
use crate::scanner::Scanner;

/// What people put before `@startuml`, to have Javadoc show the text as it is or hide it.
const WRAPPERS: [&str; 8] = ["<pre>", "<code>", "<p>", "<blockquote>", "<!--", "{@code", "{@literal", "{@snippet :"];

/// A test that spares most files the lexing. Every mark of a block has one of these words.
pub(super) fn may_have_diagram(text: &str) -> bool {
    ["uml", "UML", "ermaid", "```", "~~~"].iter().any(|word| text.contains(word))
}

pub(super) fn find(file: &Text) -> Found {
    let mut found = Found::default();
    for comment in comments(file) {
        let mut prose = Prose::new(true);
        prose.read(&outside_text_blocks(comment));
        found.blocks.append(&mut prose.found.blocks);
        found.warnings.append(&mut prose.found.warnings);
    }
    found
}

/// The lines of each block comment, and of each run of `///` comments, without their marks.
fn comments(file: &Text) -> Vec<Vec<Text>> {
    let text = file.as_str();
    let end_of = |from: usize, sign: &str| text[from..].find(sign).map_or(text.len(), |length| from + length);
    let is_mark = |byte: &u8| matches!(byte, b'/' | b'"' | b'\'');
    let mut comments: Vec<Vec<Text>> = Vec::new();
    let (mut at, mut run_end) = (0, None);
    while let Some(skipped) = text.as_bytes().get(at..).and_then(|rest| rest.iter().position(is_mark)) {
        let start = at + skipped;
        at = match text.as_bytes()[start..] {
            [b'/', b'*', ..] => {
                let end = end_of(start + 2, "*/");
                comments.push(lines::split(&file.slice(start + 2..end)).iter().map(javadoc_line).collect());
                end + 2
            }
            [b'/', b'/', b'/', ..] => {
                let end = end_of(start, "\n");
                let line = without(&file.slice(start..end), '/');
                let goes_on = run_end.replace(end).is_some_and(|before| text[before + 1..start].trim().is_empty());
                match comments.last_mut().filter(|_| goes_on) {
                    Some(run) => run.push(line),
                    None => comments.push(vec![line]),
                }
                end
            }
            [b'/', b'/', ..] => end_of(start, "\n"),
            [b'/', ..] => start + 1,
            [b'"', b'"', b'"', ..] => end_of_literal(text.as_bytes(), start, 3),
            _ => end_of_literal(text.as_bytes(), start, 1),
        };
    }
    comments
}

/// Where a literal that opens with so many quotes ends. Only a text block goes past the end of its line.
fn end_of_literal(text: &[u8], start: usize, quotes: usize) -> usize {
    let (close, mut at) = (&text[start..start + quotes], start + quotes);
    while at < text.len() && (quotes > 1 || text[at] != b'\n') {
        if text[at..].starts_with(close) {
            return at + quotes;
        }
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    at
}

fn without(line: &Text, margin: char) -> Text {
    line.slice(line.text.len() - line.text.trim_start_matches(margin).len()..line.text.len()).trim()
}

/// The line without its `*`, its entities, and the tags round `@startuml` and `@enduml`.
fn javadoc_line(line: &Text) -> Text {
    let line = html::unescape(&without(line, '*'));
    let mut scanner = Scanner::new(&line);
    while scanner.one_of(&WRAPPERS).is_some() {}
    let mut inner = scanner.rest();
    if is_start(&inner) {
        if inner.text.ends_with("-->") {
            inner = inner.slice(0..inner.text.len() - "-->".len()).trim();
        }
        return inner;
    }
    if is_end(&inner) { inner } else { line }
}

/// A comment may hold Java, as an example or because it is commented out, and a text block there is no diagram either.
fn outside_text_blocks(mut comment: Vec<Text>) -> Vec<Text> {
    let mut is_inside = false;
    comment.retain(|line| {
        // PlantUML's `""` for code can end a line in three quotes, but not after what a Java value follows.
        let before = line.text.strip_suffix("\"\"\"").map(str::trim_end);
        let opens =
            before.is_some_and(|it| it.is_empty() || it.ends_with(['=', '(', ',', '+']) || it.ends_with("return"));
        let was_inside = is_inside;
        is_inside = if was_inside { !line.text.contains("\"\"\"") } else { opens };
        !was_inside
    });
    comment
}
