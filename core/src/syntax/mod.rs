//! A reader for each format. Reading always gives a tree and diagnostics, so one typo does not hide the next.

mod decode;
mod flow;
mod interaction;
mod lines;
mod machine;
mod markup;
mod plantuml;
mod scanner;
#[cfg(test)]
mod tests;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::diagnostic::Diagnostic;
use crate::limits::Limits;
use crate::model::{Body, Diagram, Models};
use crate::program::Includes;
use crate::source::{Files, Source, Span, Text};

/// The extensions of files that a folder of specs is searched for.
pub(crate) const EXTENSIONS: &[&str] = &["puml", "plantuml", "pu", "wsd", "ocl"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    PlantUml,
    Ocl,
}

impl Format {
    fn of(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "puml" | "plantuml" | "pu" | "wsd" | "iuml" => Some(Self::PlantUml),
            "ocl" => Some(Self::Ocl),
            _ => None,
        }
    }
}

/// What readers work with and add to.
pub(crate) struct Reading<'a> {
    pub limits: &'a Limits,
    pub includes: &'a mut dyn Includes,
    pub files: &'a mut Files,
    pub models: Models,
    pub diagnostics: &'a mut Vec<Diagnostic>,
}

/// A diagram that a reader came across.
struct Drawing {
    name: Option<String>,
    span: Span,
    directives: Vec<Text>,
    /// The tree, or what the diagram is instead of a spec, such as "a class diagram".
    body: Result<Body, String>,
}

/// Decodes a file and reads the specs in it.
pub(crate) fn read(source: &Source, reading: &mut Reading<'_>) {
    let format = Format::of(&source.name);
    let text = match decode::add(source, reading.limits, reading.files) {
        Ok(text) => text,
        Err(refusal) => return reading.diagnostics.push(refusal),
    };
    let start = text.span_of(0..0);
    let Some(format) = format else {
        let help = format!("a spec file's name ends in .{}", EXTENSIONS.join(", ."));
        let refusal = Diagnostic::error(start, "the file's extension is not that of a spec").with_help(help);
        return reading.diagnostics.push(refusal);
    };
    if text.text.trim().is_empty() {
        return reading.diagnostics.push(no_spec(start, "the file is empty", source.found_in_folder));
    }
    let drawings = match format {
        Format::Ocl => return contracts(&text, reading),
        Format::PlantUml => plantuml::read_file(lines::split(&text), reading),
    };
    keep(drawings, source, reading);
}

/// Reads a file of contracts, or a fenced block of them.
fn contracts(text: &Text, reading: &mut Reading<'_>) {
    reading.diagnostics.push(Diagnostic::error(text.span_of(0..0), "contracts cannot be checked"));
}

/// Names the diagrams that are specs, and says what becomes of the others.
fn keep(drawings: Vec<Drawing>, source: &Source, reading: &mut Reading<'_>) {
    let may_skip = source.found_in_folder || drawings.iter().any(|drawing| drawing.body.is_ok());
    let mut unnamed = 0;
    for Drawing { name, span, directives, body } in drawings {
        match body {
            Ok(body) => {
                let name = name.unwrap_or_else(|| {
                    unnamed += 1;
                    default_name(&source.name, unnamed)
                });
                reading.models.diagrams.push(Diagram { name, span, directives, body });
            }
            // A directive shows that the author expects the diagram to be checked.
            Err(what) => reading.diagnostics.push(
                no_spec(span, &format!("this is {what}"), may_skip && directives.is_empty())
                    .with_help(String::from("seqwatch checks sequence, state and activity diagrams")),
            ),
        }
    }
}

fn no_spec(span: Span, cause: &str, may_skip: bool) -> Diagnostic {
    if may_skip {
        Diagnostic::note(span, format!("skipped: {cause}"))
    } else {
        Diagnostic::error(span, format!("nothing to check: {cause}"))
    }
}

/// The file's stem, numbered from the second diagram on.
fn default_name(path: &str, number: usize) -> String {
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    if number == 1 { stem.into() } else { format!("{stem}-{number}") }
}

/// The error for something nested past the `nesting` limit.
fn too_deep(span: Span, what: &str, limit: usize) -> Diagnostic {
    Diagnostic::error(span, format!("{what} are nested more than {limit} deep"))
        .with_help(String::from("the limit `nesting` sets the depth"))
}
