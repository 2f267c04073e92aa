//! What is wrong with a spec, or doubtful in it, before it is turned into lines and columns.

use alloc::string::String;

use crate::report::{self, Cause, Code, Severity};
use crate::source::{Files, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Diagnostic {
    pub severity: Severity,
    pub span: Span,
    /// One lowercase line in the user's words.
    pub message: String,
    pub help: Option<String>,
    pub code: Option<Code>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, span, message: message.into(), help: None, code: None }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    pub fn note(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Note, ..Self::error(span, message) }
    }

    /// Warns of something that looks like a check and is not one. The summary counts these.
    pub fn unchecked(span: Span, message: impl Into<String>) -> Self {
        Self::warning(span, message).with_code(Code::Unchecked)
    }

    /// Notes a file or a diagram that is left out. A run shows one line for all of these.
    pub fn skipped(span: Span, cause: &str) -> Self {
        Self::note(span, alloc::format!("skipped: {cause}")).with_code(Code::Skipped)
    }

    #[must_use]
    pub fn with_code(self, code: Code) -> Self {
        Self { code: Some(code), ..self }
    }

    /// Takes a `String` or an `Option<String>`.
    #[must_use]
    pub fn with_help(self, help: impl Into<Option<String>>) -> Self {
        Self { help: help.into(), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn resolve(&self, files: &Files) -> report::Diagnostic {
        let mut resolved = report::Diagnostic::new(self.severity, Cause::Spec, self.message.clone());
        resolved.location = files.locate(self.span);
        resolved.code = self.code;
        resolved.help = self.help.clone();
        resolved
    }
}
