//! What a host is told as a run goes on.

use std::sync::Arc;

use base::event::ScopeId;
use serde_json::json;

use crate::{Cause, Diagnostic, Report, Style, Violation};

/// Something that a host may want to act on at once. The report holds the findings in any case.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Notice {
    /// The first violation of its kind and place.
    Violation(Arc<Violation>),
    /// A repeat of this earlier violation.
    Repeat(Arc<Violation>),
    /// What was reported as late at a tick has now ended. It is no further violation, but this is the thread to stop or to
    /// throw in.
    Overdue(Arc<Violation>),
    /// The first error or warning of its kind and place.
    Diagnostic(Arc<Diagnostic>),
    /// A `print` statement ran.
    Print(String),
    /// A `signal` statement ran.
    Signal { spec: String, name: String },
    /// A `stop` statement ran.
    Stop { spec: String },
    /// The scenario of an [`Event::Arm`] raised a signal: one of its own, `error` at a violation, or `end`.
    Armed { handle: u64, signal: String },
    /// A scope has been closed. The report has what was checked and found in it alone.
    Scope { scope: ScopeId, name: String, report: Arc<Report> },
}

impl Notice {
    /// An object with the notice's `kind`, its details, and the `text` to show for it, which may be empty.
    pub fn to_json(&self) -> String {
        let json = match self {
            Self::Violation(found) => {
                json!({"kind": "violation", "text": found.render(Style::Plain), "violation": found})
            }
            Self::Repeat(found) => {
                let text = format!("violation, again: {}:{}\n", found.location.file, found.location.line);
                json!({"kind": "repeat", "text": text, "violation": found})
            }
            Self::Overdue(found) => json!({"kind": "overdue", "text": "", "violation": found}),
            Self::Diagnostic(found) => {
                // The summary shows why checks were inconclusive.
                let text = if found.cause == Cause::Inconclusive { String::new() } else { found.render(Style::Plain) };
                json!({"kind": "diagnostic", "text": text, "diagnostic": found})
            }
            Self::Print(line) => json!({"kind": "print", "text": format!("{line}\n")}),
            Self::Signal { spec, name } => json!({"kind": "signal", "text": "", "spec": spec, "name": name}),
            Self::Stop { spec } => json!({"kind": "stop", "text": "", "spec": spec}),
            Self::Armed { handle, signal } => json!({"kind": "armed", "text": "", "handle": handle, "name": signal}),
            Self::Scope { scope, name, report } => {
                json!({"kind": "scope", "text": "", "scope": scope.0, "name": name, "report": report})
            }
        };
        json.to_string()
    }
}
