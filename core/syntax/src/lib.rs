//! A reader for each format. Reading always gives a tree and diagnostics, so one typo does not hide the next.

#![forbid(unsafe_code)]

pub mod call;
mod decode;
mod drawing;
pub mod duration;
pub mod expression;
mod flow;
mod format;
mod interaction;
mod lines;
mod machine;
mod markup;
mod mermaid;
pub mod model;
mod ocl;
mod pages;
pub mod pattern;
mod plantuml;
pub mod print;
mod reading;
mod scanner;
mod size;
#[cfg(test)]
mod tests;
mod xmi;

use base::diagnostic::Diagnostic;
use base::source::Source;

use self::drawing::{keep, no_spec, with_own_faults};
use self::format::Format;

pub use format::EXTENSIONS;
pub use pages::{is_plain_java, shown_files};
pub use reading::Reading;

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
        _ => return ocl::read_file(&text, source, reading),
    };
    if drawings.is_empty() && !has_contracts {
        let cause = "the file has no interaction, state machine, activity or OCL constraint";
        reading.diagnostics.push(no_spec(start, cause, source.was_found_in_folder()));
    }
    keep(drawings, has_contracts, source, reading);
}
