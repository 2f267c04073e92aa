//! What is wrong with a spec, or doubtful in it, before it is turned into lines and columns.

use serde::{Deserialize, Serialize};

use crate::code::Code;
use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub span: Span,
    /// One lowercase line in the user's words.
    pub message: String,
    pub help: Help,
    pub code: Code,
}

/// What the author could do about a diagnostic.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Help {
    pub text: Option<String>,
    /// A misspelt name at the end of the span, and the one that was meant.
    pub rename: Option<Box<(String, String)>>,
}

impl From<Option<String>> for Help {
    fn from(text: Option<String>) -> Self {
        Self { text, rename: None }
    }
}

impl From<String> for Help {
    fn from(text: String) -> Self {
        Some(text).into()
    }
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, span, message: message.into(), help: Help::default(), code: Code::FaultySpec }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, code: Code::Advice, ..Self::error(span, message) }
    }

    pub fn note(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Note, code: Code::Advice, ..Self::error(span, message) }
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
        Self { code, ..self }
    }

    /// Takes a `String`, an `Option<String>` or a [suggestion](crate::nearest::suggest).
    #[must_use]
    pub fn with_help(self, help: impl Into<Help>) -> Self {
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
