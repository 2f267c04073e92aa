//! A reader for each format. Reading always gives a tree and diagnostics, so one typo does not hide the next.

#![forbid(unsafe_code)]

pub mod call;
mod decode;
mod drawing;
pub mod expression;
mod flow;
mod interaction;
mod lines;
mod machine;
mod markup;
mod mermaid;
pub mod model;
mod ocl;
mod pages;
mod plantuml;
pub mod print;
mod scanner;
mod size;
#[cfg(test)]
mod tests;
mod xmi;

use base::diagnostic::Diagnostic;
use base::limits::Limits;
use base::source::{Files, Includes, Source, Span, Text};

use self::drawing::{Drawing, is_off, keep, no_spec, switched_off, with_own_faults};
use self::pages::Markup;
use self::scanner::Scanner;
use crate::model::Models;

pub use pages::{is_plain_java, shown_files};

/// The extensions of files that a folder of specs is searched for. It is searched for `.java` too, but that is not
/// listed: next to no Java file is a spec, and `Login.java` must not be taken for the diagram `Login`.
pub const EXTENSIONS: &[&str] = &[
    "puml", "plantuml", "pu", "wsd", "mmd", "mermaid", "md", "markdown", "uml", "xmi", "xml", "ocl", "mdx", "adoc",
    "asciidoc", "rst",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    PlantUml,
    Mermaid,
    Page(Markup),
    Xmi,
    Ocl,
}

impl Format {
    fn of(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "puml" | "plantuml" | "pu" | "wsd" | "iuml" => Some(Self::PlantUml),
            "mmd" | "mermaid" => Some(Self::Mermaid),
            "md" | "markdown" => Some(Self::Page(Markup::Markdown)),
            "mdx" => Some(Self::Page(Markup::Mdx)),
            "adoc" | "asciidoc" => Some(Self::Page(Markup::AsciiDoc)),
            "rst" => Some(Self::Page(Markup::ReStructuredText)),
            "java" => Some(Self::Page(Markup::Java)),
            "uml" | "xmi" | "xml" | "emx" => Some(Self::Xmi),
            "ocl" => Some(Self::Ocl),
            _ => None,
        }
    }
}

/// What readers work with and add to.
pub struct Reading<'a> {
    pub limits: &'a Limits,
    pub includes: &'a mut dyn Includes,
    pub files: &'a mut Files,
    pub models: Models,
    pub diagnostics: &'a mut Vec<Diagnostic>,
}

/// Decodes a file and reads the specs in it.
pub fn read(source: &Source, reading: &mut Reading<'_>) {
    let format = Format::of(source.name());
    if format == Some(Format::Xmi) && source.was_found_in_folder() && xmi::is_other_xml(source) {
        return;
    }
    if let Some(Format::Page(markup)) = format {
        return pages::read(source, markup, reading);
    }
    let text = match decode::add(source, reading.limits, reading.files) {
        Ok(text) => text,
        Err(refusal) => return reading.diagnostics.push(refusal),
    };
    let start = text.span_of(0..0);
    let Some(format) = format else {
        let help = format!("a spec file's name ends in .{}, .java", EXTENSIONS.join(", ."));
        let refusal = Diagnostic::error(start, "the file's extension is not that of a spec").with_help(help);
        return reading.diagnostics.push(refusal);
    };
    if text.text.trim().is_empty() {
        return reading.diagnostics.push(no_spec(start, "the file is empty", source.was_found_in_folder()));
    }
    let is_model = format == Format::Xmi && text.text.trim_start().starts_with('<');
    let fits = if is_model {
        size::check_marks(&text, size::XML_MARKS, reading.limits)
    } else {
        size::Room::new(reading.limits).take(text.text.len(), start)
    };
    if let Err(refusal) = fits {
        return reading.diagnostics.push(refusal);
    }
    let (drawings, has_contracts) = match format {
        Format::Xmi if is_model => match xmi::read(&text, reading) {
            Ok(found) => found,
            Err(refusal) => return reading.diagnostics.push(refusal),
        },
        // Some people keep PlantUML in `.uml` files.
        Format::PlantUml | Format::Xmi => {
            (with_own_faults(reading, |reading| plantuml::read_file(&lines::split(&text), reading)), false)
        }
        Format::Mermaid => (vec![mermaid::read(&lines::split(&text), start, reading.limits.nesting)], false),
        _ => return contracts(&text, source, reading),
    };
    if drawings.is_empty() && !has_contracts {
        let cause = "the file has no interaction, state machine, activity or OCL constraint";
        reading.diagnostics.push(no_spec(start, cause, source.was_found_in_folder()));
    }
    keep(drawings, has_contracts, source, reading);
}

/// Reads a file of contracts, or a fenced block of them.
fn contracts(text: &Text, source: &Source, reading: &mut Reading<'_>) {
    let directive = |line: &Text| {
        let mut scanner = Scanner::new(line);
        scanner.one_of(&["--", "//"]).and_then(|_| lines::directive(&scanner.rest()))
    };
    if let Some(off) = lines::split(text).iter().filter_map(directive).find(is_off) {
        reading.diagnostics.push(switched_off(&off));
    } else if !ocl::read(text, reading) {
        reading.diagnostics.push(no_spec(text.span_of(0..0), "there is no context", source.was_found_in_folder()));
    }
}

/// The error for something nested past the `nesting` limit.
fn too_deep(span: Span, what: &str, limit: usize) -> Diagnostic {
    Diagnostic::error(span, format!("{what} are nested more than {limit} deep"))
        .with_help(String::from("the limit `nesting` sets the depth"))
}
