//! A reader for each format. Reading always gives a tree and diagnostics, so one typo does not hide the next.

mod decode;
mod drawing;
mod flow;
mod interaction;
mod lines;
mod machine;
mod markdown;
mod markup;
mod mermaid;
mod ocl;
mod plantuml;
pub(crate) mod print;
mod scanner;
#[cfg(test)]
mod tests;
mod xmi;

use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use self::drawing::{Drawing, keep, no_spec};
use crate::diagnostic::Diagnostic;
use crate::limits::Limits;
use crate::model::Models;
use crate::program::Includes;
use crate::source::{Files, Source, Span, Text};

/// The extensions of files that a folder of specs is searched for.
pub(crate) const EXTENSIONS: &[&str] =
    &["puml", "plantuml", "pu", "wsd", "mmd", "mermaid", "md", "markdown", "uml", "xmi", "xml", "ocl"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    PlantUml,
    Mermaid,
    Markdown,
    Xmi,
    Ocl,
}

impl Format {
    fn of(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "puml" | "plantuml" | "pu" | "wsd" | "iuml" => Some(Self::PlantUml),
            "mmd" | "mermaid" => Some(Self::Mermaid),
            "md" | "markdown" | "mdx" => Some(Self::Markdown),
            "uml" | "xmi" | "xml" | "emx" => Some(Self::Xmi),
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

/// Decodes a file and reads the specs in it.
pub(crate) fn read(source: &Source, reading: &mut Reading<'_>) {
    let format = Format::of(&source.name);
    if format == Some(Format::Xmi) && source.found_in_folder && xmi::is_other_xml(source) {
        return;
    }
    let text = match decode::add(source, reading.limits, reading.files) {
        Ok(text) => text,
        Err(refusal) if is_only_prose(source, refusal.span, reading.files) => return,
        Err(refusal) => return reading.diagnostics.push(refusal),
    };
    let start = text.span_of(0..0);
    let Some(format) = format else {
        let help = format!("a spec file's name ends in .{}", EXTENSIONS.join(", ."));
        let refusal = Diagnostic::error(start, "the file's extension is not that of a spec").with_help(help);
        return reading.diagnostics.push(refusal);
    };
    if format == Format::Markdown {
        return page(&text, source, reading);
    }
    if text.text.trim().is_empty() {
        return reading.diagnostics.push(no_spec(start, "the file is empty", source.found_in_folder));
    }
    let (drawings, has_contracts) = match format {
        Format::Xmi if text.text.trim_start().starts_with('<') => match xmi::read(&text, reading) {
            Ok(found) => found,
            Err(refusal) => return reading.diagnostics.push(refusal),
        },
        // Some people keep PlantUML in `.uml` files.
        Format::PlantUml | Format::Xmi => (plantuml::read_file(&lines::split(&text), reading), false),
        Format::Mermaid => (vec![mermaid::read(&lines::split(&text), start, reading.limits.nesting)], false),
        _ => return contracts(&text, source, reading),
    };
    if drawings.is_empty() && !has_contracts {
        let cause = "the file has no interaction, state machine, activity or OCL constraint";
        reading.diagnostics.push(no_spec(start, cause, source.found_in_folder));
    }
    keep(drawings, has_contracts, source, reading);
}

/// Most pages of a folder hold no spec, and how they are encoded is not our business.
fn is_only_prose(source: &Source, refused: Span, files: &Files) -> bool {
    let text = Text::new(files.text(refused.file), refused);
    let is_page = source.found_in_folder && Format::of(&source.name) == Some(Format::Markdown);
    is_page && !text.text.is_empty() && markdown::fences(&text).0.is_empty()
}

fn page(text: &Text, source: &Source, reading: &mut Reading<'_>) {
    let (fences, strays) = markdown::fences(text);
    reading.diagnostics.extend(strays);
    if fences.is_empty() && !source.found_in_folder {
        let cause = "the page has no fenced `mermaid`, `plantuml` or `ocl` block";
        reading.diagnostics.push(no_spec(text.span_of(0..0), cause, false));
    }
    let mut drawings = Vec::new();
    let mut shared = plantuml::Shared::new(reading);
    for markdown::Fence { format, opening, lines } in &fences {
        match format {
            Format::PlantUml => drawings.extend(plantuml::read_fence(lines, *opening, reading, &mut shared)),
            Format::Mermaid => drawings.push(mermaid::read(lines, *opening, reading.limits.nesting)),
            _ => contracts(&lines::join(lines, *opening), source, reading),
        }
    }
    keep(drawings, fences.iter().any(|fence| fence.format == Format::Ocl), source, reading);
}

/// Reads a file of contracts, or a fenced block of them.
fn contracts(text: &Text, source: &Source, reading: &mut Reading<'_>) {
    if !ocl::read(text, reading) {
        reading.diagnostics.push(no_spec(text.span_of(0..0), "there is no context", source.found_in_folder));
    }
}

/// The error for something nested past the `nesting` limit.
fn too_deep(span: Span, what: &str, limit: usize) -> Diagnostic {
    Diagnostic::error(span, format!("{what} are nested more than {limit} deep"))
        .with_help(String::from("the limit `nesting` sets the depth"))
}
