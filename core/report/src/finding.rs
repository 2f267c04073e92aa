//! What a run or a compiler has found: violations, and diagnostics for all else.

use base::code::Code;
use base::diagnostic::Severity;
use base::source::{Files, Location};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Data, Fix};

/// The program did what a spec does not allow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
#[non_exhaustive]
pub struct Violation {
    #[serde(default)]
    pub code: Code,
    pub spec: String,
    #[serde(flatten)]
    pub location: Location,
    pub message: String,
    /// The message without the program's values, if it has any.
    #[serde(skip)]
    pub redacted_message: Option<String>,
    /// What went wrong at the location, such as the values compared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    #[serde(default, skip_serializing_if = "Data::is_empty")]
    pub data: Data,
    /// Edits that would make the diagram true of the run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixes: Vec<Fix>,
    /// How often it happened. The other fields describe the first time.
    pub count: u64,
    pub blame: Option<Blame>,
    /// The method that was called, as `Stack.pop`, if every repeat was a call of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// Where the call was made, as a frame of a stack, if every repeat was made there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// A baseline lists it, so it does not fail the run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub known: bool,
    /// The test that was running, as `com.shop.CartTest.addsUp`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// The name of the scope that it was found in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    /// The time of its event, if the host gave one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<u64>,
    pub thread: String,
    /// Innermost frame first.
    pub stack: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Blame {
    Caller,
    Callee,
}

/// Background to a finding, such as a scenario's last events.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Note {
    pub title: String,
    pub lines: Vec<String>,
    /// It is known to be made of the spec's text and the names of methods alone.
    #[serde(skip)]
    pub(crate) is_plain: bool,
}

/// A fault in a spec, a check that came to no verdict, or a warning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    pub cause: Cause,
    #[serde(default)]
    pub code: Code,
    /// For some inconclusive checks, the code of the violation that they would have been.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excused: Option<Code>,
    /// It is of a stale arrow that a baseline lists, so it does not fail the run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub known: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spec: Option<String>,
    #[serde(flatten)]
    pub location: Location,
    pub message: String,
    /// The message without the program's values, if it has any.
    #[serde(skip)]
    pub redacted_message: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    #[serde(default, skip_serializing_if = "Data::is_empty")]
    pub data: Data,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixes: Vec<Fix>,
    pub count: u64,
    /// The method that was called, as `Stack.pop`, if every repeat was a call of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// Where the call was made, as a frame of a stack, if every repeat was made there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// The name of the scope that it was found in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    /// The time of its event, if the host gave one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stack: Vec<String>,
}

/// What a diagnostic is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Cause {
    /// The text of a spec. An error here gives the exit status 2.
    Spec,
    /// The checking of a run. An error here gives the exit status 3.
    Check,
    /// Why a check was inconclusive.
    Inconclusive,
}

/// Adds the fingerprint to a finding's fields as it is written, so that it cannot get out of step with them.
macro_rules! with_fingerprint {
    ($finding:ident, $name:literal) => {
        impl Serialize for $finding {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                #[derive(Serialize)]
                struct Written<'a> {
                    #[serde(flatten, with = $name)]
                    fields: &'a $finding,
                    fingerprint: String,
                }
                Written { fields: self, fingerprint: self.fingerprint() }.serialize(to)
            }
        }

        impl<'de> Deserialize<'de> for $finding {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                Self::deserialize(from)
            }
        }
    };
}

with_fingerprint!(Violation, "Violation");
with_fingerprint!(Diagnostic, "Diagnostic");

impl Violation {
    pub fn new(code: Code, spec: String, location: Location, message: String) -> Self {
        let (redacted_message, label, notes, data, blame, method, place, known) = Default::default();
        let (test, scope, time, thread, stack) = Default::default();
        Self {
            code,
            spec,
            location,
            message,
            redacted_message,
            label,
            notes,
            data,
            fixes: Vec::new(),
            count: 1,
            blame,
            method,
            place,
            known,
            test,
            scope,
            time,
            thread,
            stack,
        }
    }

    /// Whether it stands for all of its spec's violations past the limit `findings`, whatever they were.
    pub fn is_overflow(&self) -> bool {
        self.code == Code::Overflow
    }
}

impl Note {
    /// One that may hold the program's values.
    pub fn new(title: impl Into<String>, lines: impl IntoIterator<Item = String>) -> Self {
        Self { title: title.into(), lines: lines.into_iter().collect(), is_plain: false }
    }

    /// One that holds none, and so is kept where values are redacted.
    pub fn plain(title: impl Into<String>, lines: impl IntoIterator<Item = String>) -> Self {
        Self { is_plain: true, ..Self::new(title, lines) }
    }
}

impl Diagnostic {
    /// A fault or a doubt about a spec's text, with its span turned into lines and columns.
    pub fn of_spec(found: &base::diagnostic::Diagnostic, files: &Files) -> Self {
        let bare = Self::new(found.severity, Cause::Spec, found.message.clone());
        let (help, fixes) = (found.help.text.clone(), Vec::from_iter(Fix::of(found, files)));
        Self { location: files.locate(found.span), code: found.code, help, fixes, ..bare }
    }

    /// A diagnostic that points at no line, for what a host has to say itself.
    pub fn new(severity: Severity, cause: Cause, message: impl Into<String>) -> Self {
        let (code, excused, known, spec, location, redacted_message, label, help) = Default::default();
        let (notes, data, fixes, method, place, scope, time, thread, stack) = Default::default();
        let (message, count) = (message.into(), 1);
        Self {
            severity,
            cause,
            code,
            excused,
            known,
            spec,
            location,
            message,
            redacted_message,
            label,
            help,
            notes,
            data,
            fixes,
            count,
            method,
            place,
            scope,
            time,
            thread,
            stack,
        }
    }

    #[must_use]
    pub fn with_code(self, code: Code) -> Self {
        Self { code, ..self }
    }
}
