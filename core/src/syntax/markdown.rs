//! Finds the fenced diagrams and contracts of a Markdown page.

use alloc::string::String;
use alloc::vec::Vec;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::scanner::Scanner;
use super::{Format, lines};
use crate::diagnostic::Diagnostic;
use crate::source::{Span, Text};

pub(super) struct Fence {
    pub format: Format,
    pub opening: Span,
    /// Without the indentation or `>` of the list or quote round them.
    pub lines: Vec<Text>,
}

/// The blocks to read, and a warning for each directive in a diagram that is not fenced so that it can be read.
pub(super) fn fences(page: &Text) -> (Vec<Fence>, Vec<Diagnostic>) {
    let mut fences = Vec::new();
    let (mut strays, mut labelled_to) = (Vec::new(), 0);
    let mut open = None;
    // CommonMark allows a tab after a closing fence, but the parser does not.
    let lines = page.text.split('\n').map(|line| {
        let words = line.trim_end_matches([' ', '\t']);
        String::from(words) + &" ".repeat(line.len() - words.len())
    });
    let copy = lines.collect::<Vec<_>>().join("\n");
    for (event, range) in Parser::new_ext(&copy, Options::empty()).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) => {
                // A block in another language, such as `text`, may quote a directive as an example.
                if !info.is_empty() {
                    strays.extend(stray_directives(&page.slice(labelled_to.min(range.start)..range.start)));
                    labelled_to = range.end;
                }
                let length = page.text[range.clone()].find('\n').unwrap_or(range.len());
                let opening = page.span_of(range.start..range.start + length);
                open = format(&info).map(|format| Fence { format, opening, lines: Vec::new() });
            }
            (Event::Text(_), Some(fence)) if !range.is_empty() => {
                let length = page.text[range.clone()].strip_suffix('\n').map_or(range.len(), str::len);
                fence.lines.extend(lines::split(&page.slice(range.start..range.start + length)));
            }
            (Event::End(TagEnd::CodeBlock), _) => fences.extend(open.take()),
            _ => {}
        }
    }
    strays.extend(stray_directives(&page.slice(labelled_to..page.text.len())));
    (fences, strays)
}

fn stray_directives(text: &Text) -> Vec<Diagnostic> {
    let is_directive = |line: &Text| {
        let mut scanner = Scanner::new(line);
        scanner.run(|c| c == '>' || c == ' ');
        scanner.one_of(&["'", "%%"]).is_some() && lines::directive(&scanner.rest()).is_some()
    };
    let warning = |line: Text| {
        Diagnostic::warning(line.span, "the diagram with this directive is not checked")
            .with_help(String::from("put it in a block that starts with ```plantuml or ```mermaid"))
    };
    lines::split(text).into_iter().filter(is_directive).map(warning).collect()
}

/// Site generators also write `{mermaid}`, `{.plantuml}` and `puml title="…"`.
fn format(info: &str) -> Option<Format> {
    let language = info.trim_start_matches(['{', '.', ' ']).split(|c: char| !c.is_alphanumeric() && c != '-').next()?;
    match language.to_ascii_lowercase().as_str() {
        "mermaid" | "mmd" => Some(Format::Mermaid),
        "plantuml" | "puml" | "uml" => Some(Format::PlantUml),
        "ocl" => Some(Format::Ocl),
        _ => None,
    }
}
