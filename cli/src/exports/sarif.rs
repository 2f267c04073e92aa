//! SARIF 2.1.0: a rule for each spec, and a result for each finding, placed in the spec's file.

use std::collections::BTreeSet;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use seqwatch_core::Report;
use seqwatch_core::report::{Cause, Diagnostic, Location, Severity, Violation};
use seqwatch_load::baseline::Entry;
use serde_json::{Value, json};

use crate::outcome::Outcome;

const UNSAFE_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// The rule of a diagnostic that is about a spec file, but no one spec.
const READING: &str = "seqwatch";

pub fn write(report: &Report, outcome: &Outcome) -> Value {
    let (placed, general): (Vec<_>, Vec<_>) = report.diagnostics.iter().partition(|found| found.location.line > 0);
    let names: BTreeSet<&str> = report.specs.iter().map(|spec| &*spec.name).chain([READING]).collect();
    let rules = names.iter().map(|&name| {
        let about =
            if name == READING { "A spec file can be read".into() } else { format!("The program follows {name}") };
        json!({"id": name, "shortDescription": message(&about)})
    });
    let placed = placed.into_iter().map(|found| diagnostic(found, outcome.strict));
    let results = report.violations.iter().map(violation).chain(placed);
    let failure = outcome.explanation();
    let notifications = general.iter().map(|found| (found.severity, &found.message));
    let notifications = notifications
        .chain(failure.iter().map(|why| (Severity::Error, why)))
        .map(|(level, text)| json!({"level": level, "message": message(text)}));
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "seqwatch", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules)}},
            "invocations": [{
                "executionSuccessful": failure.is_none(),
                "exitCode": outcome.status(),
                "toolExecutionNotifications": Vec::from_iter(notifications),
            }],
            "columnKind": "unicodeCodePoints",
            "results": Vec::from_iter(results),
        }],
    })
}

fn violation(found: &Violation) -> Value {
    let place = found.place.as_ref().or(found.stack.first()).map(|place| format!("at {place}"));
    let test = found.test.as_ref().map(|test| format!("in the test {test}"));
    let text = [Some(&found.message), found.label.as_ref(), place.as_ref(), test.as_ref()]
        .into_iter()
        .flatten()
        .map(String::as_str);
    let mut result =
        result(&found.spec, Severity::Error, &Vec::from_iter(text).join("; "), &found.location, found.count);
    let frames =
        found.stack.iter().map(|frame| json!({"location": {"logicalLocations": [{"fullyQualifiedName": frame}]}}));
    result["stacks"] =
        json!([{"message": message(&format!("thread {}", found.thread)), "frames": Vec::from_iter(frames)}]);
    if let Some(entry) = Entry::of(found) {
        result["partialFingerprints"] = json!({"seqwatch/v1": json!(entry).to_string()});
    }
    if let Some(test) = &found.test {
        result["properties"] = json!({"test": test});
    }
    if found.known {
        result["suppressions"] = in_baseline();
    }
    result
}

fn diagnostic(found: &Diagnostic, strict: bool) -> Value {
    let level = if strict && found.cause == Cause::Inconclusive { Severity::Error } else { found.severity };
    let mut result =
        result(found.spec.as_deref().unwrap_or(READING), level, &found.message, &found.location, found.count);
    if found.known {
        result["suppressions"] = in_baseline();
    }
    result
}

fn in_baseline() -> Value {
    json!([{"kind": "external", "justification": "in the baseline"}])
}

fn result(rule: &str, level: Severity, text: &str, at: &Location, count: u64) -> Value {
    let path = at.file.strip_prefix("./").unwrap_or(&at.file).replace(std::path::MAIN_SEPARATOR, "/");
    let path = utf8_percent_encode(&path, UNSAFE_IN_PATH).to_string();
    let is_absolute = Path::new(&at.file).is_absolute();
    let uri = if is_absolute { format!("file:///{}", path.trim_start_matches('/')) } else { path };
    let (column, end) = (at.column.max(1), at.end_column.max(at.column).max(1));
    let region = json!({"startLine": at.line.max(1), "startColumn": column, "endColumn": end});
    json!({
        "ruleId": rule,
        "level": level,
        "message": message(text),
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
        "occurrenceCount": count.max(1),
    })
}

/// In a message, `{0}` is a placeholder and `[text](target)` a link. The program's strings must be neither.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\](")})
}
