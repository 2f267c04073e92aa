//! What every reader shares.

use base::diagnostic::Diagnostic;
use base::limits::Limits;
use base::source::{Files, Includes, Span};

use crate::model::Models;

/// What readers work with and add to.
pub struct Reading<'a> {
    pub limits: &'a Limits,
    pub includes: &'a mut dyn Includes,
    pub files: &'a mut Files,
    pub models: Models,
    pub diagnostics: &'a mut Vec<Diagnostic>,
}

/// The error for something nested past the `nesting` limit.
pub(crate) fn too_deep(span: Span, what: &str, limit: usize) -> Diagnostic {
    Diagnostic::error(span, format!("{what} are nested more than {limit} deep"))
        .with_help(String::from("the limit `nesting` sets the depth"))
}
