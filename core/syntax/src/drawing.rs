//! Decides which of a file's diagrams are specs, and says what becomes of the others.

use base::diagnostic::{Diagnostic, Severity};
use base::source::{Source, Span, Text};

use crate::Reading;
use crate::model::{Body, Diagram};
use crate::scanner::Scanner;

/// A diagram that a reader came across.
pub(crate) struct Drawing {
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

/// Runs a reader, and moves what it says of a diagram's first line into that diagram.
///
/// A missing `@enduml` is found before there is a drawing, but must go with the drawing if that is skipped.
pub(crate) fn with_own_faults(
    reading: &mut Reading<'_>,
    read: impl FnOnce(&mut Reading<'_>) -> Vec<Drawing>,
) -> Vec<Drawing> {
    let before = reading.diagnostics.len();
    let mut drawings = read(reading);
    for fault in reading.diagnostics.split_off(before) {
        match drawings.binary_search_by_key(&fault.span, |drawing| drawing.span) {
            Ok(index) => drawings[index].diagnostics.insert(0, fault),
            Err(_) => reading.diagnostics.push(fault),
        }
    }
    drawings
}

/// Adds the diagrams that are specs to the models. `has_more` says that the file has contracts or shows other files.
pub(crate) fn keep(drawings: Vec<Drawing>, has_more: bool, source: &Source, reading: &mut Reading<'_>) {
    let is_meant = |drawing: &Drawing| drawing.body.is_ok() || drawing.directives.iter().any(is_off);
    let may_skip = source.was_found_in_folder() || has_more || drawings.iter().any(is_meant);
    let mut unnamed = 0;
    for drawing in drawings {
        if let Some(off) = drawing.directives.iter().find(|directive| is_off(directive)) {
            // It keeps its number, so that a baseline still knows the diagrams after it.
            unnamed += usize::from(drawing.name.is_none() && drawing.body.is_ok());
            reading.diagnostics.push(switched_off(off));
            continue;
        }
        let fault = drawing.diagnostics.iter().find(|found| found.is_error());
        // A fault in a mere picture must not stop the checking of a whole folder.
        if let Some(fault) = fault.filter(|_| source.was_found_in_folder() && !drawing.may_check()) {
            reading.diagnostics.push(no_spec(fault.span, &fault.message, true).with_help(fault.help.clone()));
            continue;
        }
        let is_faulty = fault.is_some();
        let Drawing { name, span, directives, body, diagnostics, .. } = drawing;
        // That an include was not read is of no interest in a diagram that is skipped anyway.
        let is_skipped = body.is_err() && !is_faulty && may_skip && directives.is_empty();
        let matters = |found: &Diagnostic| !is_skipped || found.severity != Severity::Note;
        reading.diagnostics.extend(diagnostics.into_iter().filter(matters));
        match body {
            Ok(body) => {
                let name = name.unwrap_or_else(|| {
                    unnamed += 1;
                    default_name(source.name(), unnamed)
                });
                reading.models.diagrams.push(Diagram { name, span, directives, body });
            }
            Err(_) if is_faulty => {}
            // A directive shows that the author expects the diagram to be checked.
            Err(what) => reading.diagnostics.push(
                no_spec(span, &format!("this is {what}"), is_skipped)
                    .with_help(String::from("seqwatch checks sequence, state and activity diagrams")),
            ),
        }
    }
}

/// Whether the directive is `off`, which a reason may follow.
pub(crate) fn is_off(directive: &Text) -> bool {
    Scanner::new(directive).keyword("off")
}

pub(crate) fn switched_off(directive: &Text) -> Diagnostic {
    no_spec(directive.span, "it says `seqwatch: off`", true)
}

pub(crate) fn no_spec(span: Span, cause: &str, may_skip: bool) -> Diagnostic {
    if may_skip {
        Diagnostic::skipped(span, cause)
    } else {
        Diagnostic::error(span, format!("nothing to check: {cause}"))
    }
}

/// The file's stem, numbered from the second diagram on. Every `package-info.java` goes by its folder.
fn default_name(path: &str, number: usize) -> String {
    let mut parts = path.rsplit(['/', '\\']);
    let file = parts.next().unwrap_or(path);
    let file = parts.next().filter(|folder| file == "package-info.java" && !folder.starts_with('.')).unwrap_or(file);
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    if number == 1 { stem.into() } else { format!("{stem}-{number}") }
}
