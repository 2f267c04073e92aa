//! Decides which of a file's diagrams are specs, and says what becomes of the others.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Reading;
use crate::diagnostic::Diagnostic;
use crate::model::{Body, Diagram};
use crate::source::{Source, Span, Text};

/// A diagram that a reader came across.
pub(super) struct Drawing {
    pub name: Option<String>,
    pub span: Span,
    pub directives: Vec<Text>,
    /// The tree, or what the diagram is instead of a spec, such as "a class diagram".
    pub body: Result<Body, String>,
    pub diagnostics: Vec<Diagnostic>,
    /// Some line has a `(`, without which no message is a call.
    pub may_have_calls: bool,
}

impl Drawing {
    pub fn of_other_kind(span: Span, what: impl Into<String>) -> Self {
        let (directives, diagnostics) = Default::default();
        Self { name: None, span, directives, body: Err(what.into()), diagnostics, may_have_calls: false }
    }

    /// Whether anything in it could be checked, were its faults mended. Machines and activities need a `context`.
    fn may_check(&self) -> bool {
        !self.directives.is_empty() || (self.may_have_calls && matches!(self.body, Ok(Body::Sequence(_))))
    }
}

/// Adds the diagrams that are specs to the models.
pub(super) fn keep(drawings: Vec<Drawing>, has_contracts: bool, source: &Source, reading: &mut Reading<'_>) {
    let may_skip = source.found_in_folder || has_contracts || drawings.iter().any(|drawing| drawing.body.is_ok());
    let mut unnamed = 0;
    for drawing in drawings {
        let fault = drawing.diagnostics.iter().find(|found| found.is_error());
        // A fault in a mere picture must not stop the checking of a whole folder.
        if let Some(fault) = fault.filter(|_| source.found_in_folder && !drawing.may_check()) {
            let message = format!("skipped a diagram with nothing to check: {}", fault.message);
            reading.diagnostics.push(Diagnostic::warning(fault.span, message).with_help(fault.help.clone()));
            continue;
        }
        let is_faulty = fault.is_some();
        let Drawing { name, span, directives, body, diagnostics, .. } = drawing;
        reading.diagnostics.extend(diagnostics);
        match body {
            Ok(body) => {
                let name = name.unwrap_or_else(|| {
                    unnamed += 1;
                    default_name(&source.name, unnamed)
                });
                reading.models.diagrams.push(Diagram { name, span, directives, body });
            }
            Err(_) if is_faulty => {}
            // A directive shows that the author expects the diagram to be checked.
            Err(what) => reading.diagnostics.push(
                no_spec(span, &format!("this is {what}"), may_skip && directives.is_empty())
                    .with_help(String::from("seqwatch checks sequence, state and activity diagrams")),
            ),
        }
    }
}

pub(super) fn no_spec(span: Span, cause: &str, may_skip: bool) -> Diagnostic {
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
