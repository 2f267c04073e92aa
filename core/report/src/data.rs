//! What a finding says, as values that a tool can use. Its message and notes say the same to a person.

use base::diagnostic::Diagnostic;
use base::source::{Files, Span};
use serde::{Deserialize, Serialize};

/// The facts of a finding. Values are OCL literals, and an object is its class and number: `'ada'`, `Stack#1`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Data {
    /// What the spec allows here, any one of which would have done: a value, a clause, arrows, triggers or states.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expected: Vec<String>,
    /// What there was in its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
    /// The objects that a contract or a machine was checked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub instance: Vec<String>,
    /// The innermost states that a machine was in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<String>,
    /// The lifelines, roles and variables of the scenario or the instance.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bindings: Vec<Binding>,
    /// The parts of a false expression that made it so.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Binding>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    pub name: String,
    pub value: String,
}

/// One way to mend a spec.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fix {
    pub description: String,
    pub edits: Vec<Edit>,
}

/// Replaces a part of a file. Lines and columns are those of a [`Location`](crate::Location).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Edit {
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// The line of `end_column`, if that is another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end_line: Option<usize>,
    pub end_column: usize,
    pub text: String,
}

impl Data {
    pub fn comparing(expected: impl IntoIterator<Item = String>, actual: impl Into<String>) -> Self {
        Self { expected: expected.into_iter().collect(), actual: Some(actual.into()), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl From<(String, String)> for Binding {
    fn from((name, value): (String, String)) -> Self {
        Self { name, value }
    }
}

impl Edit {
    /// `start` and `end` are each a line and a column.
    pub fn new(file: &str, start: (usize, usize), end: (usize, usize), text: String) -> Self {
        let end_line = (end.0 != start.0).then_some(end.0);
        Self { file: file.into(), line: start.0, column: start.1, end_line, end_column: end.1, text }
    }

    pub fn start(&self) -> (usize, usize) {
        (self.line, self.column)
    }

    pub fn end(&self) -> (usize, usize) {
        (self.end_line.unwrap_or(self.line), self.end_column)
    }
}

impl Fix {
    pub fn new(description: String, edits: Vec<Edit>) -> Self {
        Self { description, edits }
    }

    /// There is none where the file does not have the very name, as when a macro has made it.
    pub(crate) fn of(found: &Diagnostic, files: &Files) -> Option<Self> {
        let (written, meant) = found.help.rename.as_deref()?;
        let before = files.slice(found.span).strip_suffix(written.as_str())?;
        if before.ends_with(char::is_alphanumeric) || base::source::is_bundled(files.name(found.span.file)) {
            return None;
        }
        let at = files.locate(Span { start: found.span.start + before.len() as u32, ..found.span });
        let edit = Edit::new(&at.file, (at.line, at.column), (at.line, at.end_column), meant.clone());
        Some(Self { description: format!("replace `{written}` with `{meant}`"), edits: vec![edit] })
    }
}
