//! PlantUML: finds the diagrams in a text, and reads each as the kind that PlantUML would draw.

mod activity;
mod arrow;
mod comments;
mod group;
mod link;
mod preprocessor;
mod sequence;
mod state;
mod structure;
mod styling;

use base::diagnostic::{Diagnostic, Severity};
use base::source::{Span, Text};

use super::Reading;
use super::lines::{self, Lines};
use super::scanner::Scanner;
use crate::drawing::Drawing;
use crate::model::Body;

pub(super) use self::preprocessor::Shared;

/// The lines between `@startuml` and `@enduml`, or another such pair.
struct Block<'a> {
    opening: &'a Text,
    /// What follows `@start`.
    language: String,
    name: Option<String>,
    lines: &'a [Text],
}

pub(super) fn read_file(lines: &[Text], reading: &mut Reading<'_>) -> Vec<Drawing> {
    let mut drawings = read_blocks(lines, reading, &mut Shared::new(reading));
    if drawings.is_empty() {
        let span = lines.first().map(|line| line.span).unwrap_or_default();
        let directives = lines.iter().filter_map(comments::directive).collect();
        drawings.push(Drawing { directives, ..Drawing::of_other_kind(span, "a file without `@startuml`") });
    }
    drawings
}

/// In a fenced block, `@startuml` may be left out.
pub(super) fn read_fence(
    lines: &[Text],
    opening: Span,
    reading: &mut Reading<'_>,
    shared: &mut Shared,
) -> Vec<Drawing> {
    let drawings = read_blocks(lines, reading, shared);
    if drawings.is_empty() { vec![diagram(opening, lines, reading, shared)] } else { drawings }
}

fn read_blocks(lines: &[Text], reading: &mut Reading<'_>, shared: &mut Shared) -> Vec<Drawing> {
    let drawings = blocks(lines, reading.diagnostics).into_iter().map(|block| {
        let span = block.opening.span;
        if block.language != "uml" {
            return Drawing::of_other_kind(span, format!("a `@start{}` diagram", block.language));
        }
        Drawing { name: block.name, ..diagram(span, block.lines, reading, shared) }
    });
    drawings.collect()
}

fn blocks<'a>(lines: &'a [Text], diagnostics: &mut Vec<Diagnostic>) -> Vec<Block<'a>> {
    let mut blocks = Vec::new();
    let mut rest = lines;
    let (mut stray, mut misspelt) = (Vec::new(), Vec::new());
    while let Some((line, after)) = rest.split_first() {
        rest = after;
        let Some(mut scanner) = marker(line, "start") else {
            stray.extend(comments::directive(line).map(|_| line.span));
            misspelt.extend(comments::words(line).as_ref().and_then(lines::missing_colon));
            continue;
        };
        let language = scanner.run(|c| c.is_ascii_alphabetic()).unwrap_or_default().text.to_ascii_lowercase();
        let end = rest.iter().position(|line| marker(line, "end").or_else(|| marker(line, "start")).is_some());
        let (body, after) = rest.split_at(end.unwrap_or(rest.len()));
        if after.first().is_none_or(|line| marker(line, "end").is_none()) {
            diagnostics.push(lines::unclosed(line.span, &format!("@end{language}")));
        }
        blocks.push(Block { opening: line, language, name: block_name(scanner), lines: body });
        rest = after;
    }
    if !blocks.is_empty() {
        let outside = "this directive is not between `@startuml` and `@enduml`";
        diagnostics.extend(stray.into_iter().map(|span| Diagnostic::error(span, outside)).chain(misspelt));
    }
    blocks
}

/// What follows `@start` or `@end`.
fn marker<'a>(line: &'a Text, word: &str) -> Option<Scanner<'a>> {
    let mut scanner = Scanner::new(line);
    (scanner.one_of(&["@", "\\"]).is_some() && !scanner.at_blank() && scanner.eat(word)).then_some(scanner)
}

/// The name in `@startuml Name`, `@startuml "Name"`, `@startuml name.png` or `@startuml(id=Name)`.
fn block_name(mut scanner: Scanner<'_>) -> Option<String> {
    let name = scanner.between("(id=", ")").or_else(|| scanner.quoted()).unwrap_or_else(|| scanner.rest());
    let name = name.as_str();
    let stem = name.strip_suffix(".png").or_else(|| name.strip_suffix(".svg")).unwrap_or(name);
    (!stem.is_empty()).then(|| stem.into())
}

fn diagram(span: Span, lines: &[Text], reading: &mut Reading<'_>, shared: &mut Shared) -> Drawing {
    let mut drawing = Drawing::of_other_kind(span, "a diagram that is too large");
    let expanded = preprocessor::run(lines, reading, shared, &mut drawing.diagnostics);
    let fits =
        |lines: &Vec<Text>| shared.room.take_lines(lines, span).map_err(|it| drawing.diagnostics.push(it)).is_ok();
    let Some(expanded) = expanded.filter(fits) else {
        drawing.directives = lines.iter().filter_map(comments::directive).collect();
        return drawing;
    };
    let mut drawn = Vec::new();
    for line in expanded {
        match comments::directive(&line) {
            Some(directive) => drawing.directives.push(directive),
            None => drawn.push(line),
        }
    }
    drawing.may_have_calls = drawn.iter().any(|line| line.text.contains('('));
    // The preprocessor speaks up only where it could not run a line, such as an include.
    let lacks_macros = drawing.diagnostics.iter().any(|found| found.severity != Severity::Warning);
    drawing.body = body(&drawn, reading.limits.nesting, lacks_macros, &mut drawing.diagnostics);
    drawing
}

/// Gives `None` if the lines cannot be its kind of diagram.
type Reader<'r> = &'r dyn Fn(&mut Lines<'_>) -> Option<Result<Body, String>>;

/// PlantUML takes the first kind whose grammar has every line. Failing that, we take the first that misses fewest.
fn body(drawn: &[Text], nesting: usize, lacks_macros: bool, diagnostics: &mut Vec<Diagnostic>) -> Result<Body, String> {
    let readers: [Reader<'_>; 5] = [
        &|lines| Some(Ok(Body::Sequence(sequence::read(lines, nesting)))),
        &|lines| activity::legacy::read(lines).map(Body::Activity).map(Ok),
        &|lines| match state::read(lines, nesting) {
            Some(machine) => Some(Ok(Body::State(machine))),
            // PlantUML tries class diagrams first, and their grammar has the same arrows and descriptions.
            None => (lines.unknown == 0).then(|| Err("a class diagram, as it has no `[*]` or `state`".into())),
        },
        &|lines| activity::read(lines, nesting).map(Body::Activity).map(Ok),
        &|lines| structure::read(lines, lacks_macros).map(Err),
    ];
    let mut best = (Err(String::new()), Lines::new(&[]));
    best.1.unknown = usize::MAX;
    for read in readers {
        let mut lines = Lines::new(drawn);
        if let Some(body) = read(&mut lines).filter(|_| lines.unknown < best.1.unknown) {
            best = (body, lines);
        }
        if best.1.unknown == 0 {
            break;
        }
    }
    let (body, lines) = best;
    if body.is_ok() {
        diagnostics.extend(lines.diagnostics);
    }
    body
}
