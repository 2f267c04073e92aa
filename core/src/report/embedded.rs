//! Findings as the C and JavaScript bindings hand them over, so that both say the same.

use alloc::format;
use alloc::string::{String, ToString};

use serde_json::json;

use super::{Cause, Report, Style};
use crate::monitor::Notice;

impl Notice {
    /// An object with the notice's `kind`, its details, and the `text` to show for it, which may be empty.
    #[doc(hidden)]
    pub fn to_json(&self) -> String {
        let json = match self {
            Self::Violation(found) => {
                json!({"kind": "violation", "text": found.render(Style::Plain), "violation": found})
            }
            Self::Repeat(found) => {
                let text = format!("violation, again: {}:{}\n", found.location.file, found.location.line);
                json!({"kind": "repeat", "text": text, "violation": found})
            }
            Self::Diagnostic(found) => {
                // The summary shows why checks were inconclusive.
                let text = if found.cause == Cause::Inconclusive { String::new() } else { found.render(Style::Plain) };
                json!({"kind": "diagnostic", "text": text, "diagnostic": found})
            }
            Self::Print(line) => json!({"kind": "print", "text": format!("{line}\n")}),
            Self::Signal { spec, name } => json!({"kind": "signal", "text": "", "spec": spec, "name": name}),
            Self::Stop { spec } => json!({"kind": "stop", "text": "", "spec": spec}),
            Self::Armed { handle, signal } => json!({"kind": "armed", "text": "", "handle": handle, "name": signal}),
        };
        json.to_string()
    }
}

impl Report {
    /// Every finding, and then the summary if there are verdicts.
    #[doc(hidden)]
    pub fn render_all(&self) -> String {
        let has_verdicts = self.specs.iter().any(|spec| spec.verdict.is_some());
        let diagnostics = self.diagnostics.iter().filter(|found| !(has_verdicts && found.is_in_summary()));
        let violations = self.violations.iter().map(|found| found.render(Style::Plain));
        let summary = has_verdicts.then(|| self.render_summary(Style::Plain));
        diagnostics.map(|found| found.render(Style::Plain)).chain(violations).chain(summary).collect()
    }
}
