//! What is wrong with a spec, or doubtful in it, before it is turned into lines and columns.

use serde::{Deserialize, Serialize};

use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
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
        Self::note(span, format!("skipped: {cause}")).with_code(Code::Skipped)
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// The kinds of diagnostic that a tool may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Code {
    /// An arrow reads as a call, and the method is not there.
    Stale,
    /// Something looks like a check and is not one.
    Unchecked,
    /// A label was read in one of several possible ways, or in a way that may surprise.
    Reading,
    /// A file or a diagram is left out.
    Skipped,
    /// A diagram that was asked for has no call in it.
    NothingToCheck,
    /// A scenario or an activity was ended by an exception that is not drawn, as in a test of an error path.
    UndrawnException,
}
