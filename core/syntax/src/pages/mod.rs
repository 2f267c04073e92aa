//! Pages: files of prose or code with diagrams here and there.
//!
//! A finder for each markup cuts out [`Block`]s, whose lines keep their place in the page. Those then go to the same
//! readers as a file of their own would.

mod asciidoc;
mod block;
mod html;
mod java;
mod markdown;
mod prose;
mod shown;
mod sphinx;

use base::diagnostic::Diagnostic;
use base::limits::Limits;
use base::source::{Includes, Source, Text};
use encoding_rs::Encoding;

use self::block::{Block, Found, Language};
use self::shown::Content;
use super::drawing::{Drawing, keep, no_spec, with_own_faults};
use super::{Reading, decode, lines, mermaid, plantuml, size};
use crate::format::{Format, Markup};
use crate::ocl;

impl Markup {
    fn find(self, page: &Text) -> Found {
        match self {
            Self::Markdown | Self::Mdx => markdown::find(page, self == Self::Mdx),
            Self::AsciiDoc => asciidoc::find(page),
            Self::ReStructuredText => sphinx::find(page),
            Self::Java => java::find(page),
        }
    }

    /// Why a page without blocks has nothing to check.
    fn lack(self) -> &'static str {
        match self {
            Self::Markdown | Self::Mdx => "the page has no fenced `mermaid`, `plantuml` or `ocl` block",
            Self::AsciiDoc => "the page has no `[plantuml]`, `[mermaid]` or `[source,ocl]` block",
            Self::ReStructuredText => "the page has no `.. uml::`, `.. mermaid::` or `.. code-block:: ocl` directive",
            Self::Java => "no Javadoc comment has a diagram between `@startuml` and `@enduml`",
        }
    }
}

/// Whether this is a Java file with no diagram, which a search need not keep. It is quick, and any encoding will do.
pub fn is_plain_java(source: &Source) -> bool {
    Format::of(source.name()) == Some(Format::Page(Markup::Java))
        && decode::peek(source, java::may_have_diagram).is_none_or(|text| java::find(&text).blocks.is_empty())
}

/// The names of the diagram files that this page shows and does not read. Compile them beside it, once each.
pub fn shown_files(source: &Source, limits: &Limits, includes: &mut dyn Includes) -> Vec<String> {
    let Some(Format::Page(markup)) = Format::of(source.name()) else { return Vec::new() };
    let Some(page) = decode::peek(source, |_| source.contents().len() <= limits.file_size) else { return Vec::new() };
    if size::check_marks(&page, size::PAGE_MARKS, limits).is_err() {
        return Vec::new();
    }
    shown::whole_files(&markup.find(&page).blocks, source.name(), includes)
}

pub(super) fn read(source: &Source, markup: Markup, reading: &mut Reading<'_>) {
    if source.was_found_in_folder() && is_plain_java(source) {
        return;
    }
    let (page, malformed) = match decode::add_lossy(source, reading.limits, reading.files) {
        Ok(decoded) => decoded,
        // Other programs write binary files that end in `.rst`.
        Err(refusal) if source.was_found_in_folder() && markup == Markup::ReStructuredText => {
            return reading.diagnostics.push(no_spec(refusal.span, &refusal.message, true).with_help(refusal.help));
        }
        Err(refusal) => return reading.diagnostics.push(refusal),
    };
    if let Err(refusal) = size::check_marks(&page, size::PAGE_MARKS, reading.limits) {
        return reading.diagnostics.push(refusal);
    }
    let Found { blocks, warnings } = markup.find(&page);
    reading.diagnostics.extend(warnings);
    if blocks.is_empty() && !source.was_found_in_folder() {
        reading.diagnostics.push(no_spec(page.span_of(0..0), markup.lack(), false));
    }
    let (mut drawings, mut has_more) = (Vec::new(), false);
    let (mut shared, mut files) = (plantuml::Shared::new(reading), shown::Files::new(source.name(), reading.limits));
    let mut room = size::Room::new(reading.limits);
    for block in &blocks {
        let lines = match files.content(block, reading) {
            Ok(Content::Lines(lines)) => lines,
            Ok(Content::FileOfItsOwn) => {
                has_more = true;
                continue;
            }
            Err(fault) => {
                drawings.push(block.unread(fault));
                continue;
            }
        };
        if let Err(refusal) = room.take_lines(&lines, block.opening) {
            return reading.diagnostics.push(refusal);
        }
        let fault = malformed.and_then(|encoding| bad_bytes(&block.lines, encoding));
        let mut drawn = match block.language {
            Language::PlantUml => {
                with_own_faults(reading, |reading| plantuml::read_fence(&lines, block.opening, reading, &mut shared))
            }
            Language::Mermaid => vec![mermaid::read(&lines, block.opening, reading.limits.nesting)],
            Language::Ocl => {
                has_more = true;
                reading.diagnostics.extend(fault);
                ocl::read_file(&lines::join(&lines, block.opening), source, reading);
                continue;
            }
        };
        if let Some(first) = drawn.first_mut() {
            first.name = first.name.take().or_else(|| block.name.clone());
        }
        for drawing in &mut drawn {
            drawing.diagnostics.splice(0..0, fault.clone());
        }
        drawings.extend(drawn);
    }
    keep(drawings, has_more, source, reading);
}

/// How the rest of a page is encoded is not our business, but a label that was guessed at could give a false alarm.
fn bad_bytes(lines: &[Text], encoding: &'static Encoding) -> Option<Diagnostic> {
    lines.iter().find_map(|line| {
        let at = line.text.find(char::REPLACEMENT_CHARACTER)?;
        Some(decode::not_valid(line.span_of(at..at), encoding))
    })
}

impl Block {
    /// Stands for a block that could not be put together. Its directives still say whether that matters.
    fn unread(&self, fault: Diagnostic) -> Drawing {
        let directives = self.lines.iter().filter_map(block::directive).collect();
        Drawing { directives, diagnostics: vec![fault], ..Drawing::of_other_kind(self.opening, String::new()) }
    }
}
