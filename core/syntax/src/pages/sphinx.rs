//! Finds the diagrams in Sphinx's directives: in reStructuredText, and through [`directive`] in MyST Markdown.

use std::slice;

use base::source::{Span, Text};

use super::block::{Block, Excerpt, Found, Language, Row, is_start, rows};
use crate::scanner::Scanner;

const HELP: &str = "put it under `.. uml::` or `.. mermaid::`";

/// The directives whose argument is the language of their text.
const CODE: [&str; 3] = ["code-block", "code", "sourcecode"];
/// Other directives whose text is not reStructuredText. All the rest, such as `note`, may hold diagrams.
const VERBATIM: [&str; 4] = ["raw", "parsed-literal", "math", "graphviz"];

pub(super) fn find(page: &Text) -> Found {
    let (rows, mut found) = (rows(page), Found::default());
    let mut rest = &rows[..];
    while let Some(Row { indent, line }) = rest.split_off_first() {
        let mut scanner = Scanner::new(line);
        while scanner.attempt(bullet).is_some() {}
        let indent = indent + line.text.len() - scanner.peek().len();
        if scanner.attempt(|it| (it.eat("..") && (it.at_blank() || it.is_done())).then_some(())).is_none() {
            if line.text.ends_with("::") {
                found.unlabelled(line.span, indented(&mut rest, indent), HELP);
            }
            found.pass_over(slice::from_ref(line), HELP);
            continue;
        }
        // Two dots before a blank line are a comment that takes nothing with it.
        if scanner.is_done() && rest.first().is_none_or(|row| row.line.text.is_empty()) {
            continue;
        }
        let substitution = scanner.between("|", "|");
        let name = scanner.until("::").map(|name| name.text.to_ascii_lowercase()).filter(|name| !name.contains(' '));
        match name.as_deref() {
            Some(name) if is_block(name) => {
                let (argument, body) = (scanner.rest(), indented(&mut rest, indent));
                found.blocks.extend(directive(line.span, name, &argument, &body));
            }
            Some(name) if !VERBATIM.contains(&name) && substitution.is_none() => {}
            // A comment, or text that is not ours.
            _ => drop(indented(&mut rest, indent)),
        }
    }
    found
}

fn is_block(name: &str) -> bool {
    CODE.contains(&name) || matches!(name, "kroki" | "literalinclude") || Language::named(name).is_some()
}

/// The mark of a list item or of a cell in a `list-table`.
fn bullet(scanner: &mut Scanner<'_>) -> Option<()> {
    if scanner.one_of(&["-", "*", "+", "#."]).is_none() {
        scanner.run(|c| c.is_ascii_digit())?;
        scanner.one_of(&[".", ")"])?;
    }
    scanner.at_blank().then_some(())
}

/// Takes the lines that are indented further. An option that runs on over several lines keeps only its first.
fn indented(rest: &mut &[Row], indent: usize) -> Vec<Text> {
    let length = rest.iter().take_while(|row| row.indent > indent || row.line.text.is_empty()).count();
    let body = rest.split_off(..length).unwrap_or_default();
    let (head, text) = body.split_at(body.iter().position(|row| row.line.text.is_empty()).unwrap_or(length));
    let options = head.first().filter(|row| option(&row.line).is_some());
    let head = head.iter().filter(|row| options.is_none_or(|first| row.indent <= first.indent));
    head.chain(text).map(|row| row.line.clone()).collect()
}

/// The block of a directive such as `uml`, if it is one in a language that we read.
pub(super) fn directive(opening: Span, name: &str, argument: &Text, body: &[Text]) -> Option<Block> {
    let (options, lines) = split_options(body);
    let value = |key: &str| options.iter().find(|(name, _)| name.text == key).map(|(_, value)| value.clone());
    let (mut path, mut lines) = (Some(argument.clone()).filter(|it| !it.text.is_empty()), lines.to_vec());
    let has_text = lines.iter().any(|line| !line.text.is_empty());
    let guessed = lines.iter().any(is_start).then_some(Language::PlantUml);
    let language = match name {
        _ if CODE.contains(&name) => path.take().map_or(guessed, |word| Language::named(word.as_str()))?,
        "kroki" | "literalinclude" => {
            // Kroki's arguments are a file, a language and a kind of image, in any order.
            let mut scanner = Scanner::new(argument);
            let words: Vec<_> = std::iter::from_fn(|| scanner.run(|c| !c.is_whitespace())).collect();
            path = value("filename").or_else(|| words.iter().find(|word| word.text.contains('.')).cloned());
            match value("type").or_else(|| value("language")) {
                Some(word) => Language::named(word.as_str())?,
                None => {
                    let named = words.iter().find_map(|word| Language::named(word.as_str()));
                    named.or_else(|| Language::of_file(path.as_ref()?.as_str())).or(guessed)?
                }
            }
        }
        _ => Language::named(name)?,
    };
    // Text may start on the directive's own line. Other words there, such as a title, say nothing to us.
    if has_text {
        lines.splice(0..0, path.take().filter(is_start));
    }
    let mut block = Block { name: value("name").map(|name| name.text), ..Block::new(language, opening, lines) };
    path.into_iter().for_each(|path| block.insert(path, Excerpt::All));
    Some(block)
}

/// The names and values of the options that the lines start with, and the other lines.
pub(super) fn split_options(body: &[Text]) -> (Vec<(Text, Text)>, &[Text]) {
    let options: Vec<_> = body.iter().map_while(option).collect();
    let text = &body[options.len()..];
    (options, text)
}

/// `:caption: Login`, and not PlantUML's action `:retry: twice;`.
fn option(line: &Text) -> Option<(Text, Text)> {
    let mut scanner = Scanner::new(line);
    let name = scanner.between(":", ":")?;
    let is_name = name.text.chars().all(|c| c.is_ascii_lowercase() || c == '-' || c == '_');
    (is_name && (scanner.at_blank() || scanner.is_done()) && !line.text.ends_with(';')).then(|| (name, scanner.rest()))
}
