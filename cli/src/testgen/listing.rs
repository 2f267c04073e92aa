//! What was generated, as text and as JSON.

use std::fmt::Write;

use explore::{End, Literal, Outcome, Sequence, Suite};
use serde_json::{Value, json};

use super::junit::test_name;

/// The lines of unreached conditions that are shown. The JSON has them all.
const UNREACHED_SHOWN: usize = 30;

/// Each test as a table, under what it covers.
pub fn tables(suite: &Suite) -> String {
    let mut text = String::new();
    for (at, test) in suite.tests.iter().enumerate() {
        let _ = writeln!(text, "{}", test_name(at));
        test.covers.iter().for_each(|covered| text += &format!("  covers {}\n", tame(covered)));
        let _ = writeln!(text, "{}", test.table());
    }
    text
}

fn tame(text: &str) -> String {
    text.chars().filter(|c| !c.is_control()).collect()
}

pub fn summary(name: &str, states: usize, suite: &Suite, is_partial: bool) -> String {
    let mut text = String::new();
    let mut unreached = Vec::from_iter(&suite.unreached);
    unreached.sort_by_key(|condition| condition.reason);
    for alike in unreached.chunk_by(|a, b| a.reason == b.reason) {
        let _ = writeln!(text, "conditions without a test ({}):", alike[0].reason);
        let situations = Vec::from_iter(alike.chunk_by(|a, b| a.situation == b.situation));
        for mixes in situations.iter().take(UNREACHED_SHOWN) {
            let waiting = Vec::from_iter(mixes.iter().filter_map(|it| it.waiting.as_deref())).join("; ");
            let waiting = if waiting.is_empty() { waiting } else { format!(", while these wait: {waiting}") };
            let _ = writeln!(text, "  {}{waiting}", tame(&mixes[0].situation));
        }
        if situations.len() > UNREACHED_SHOWN {
            let _ = writeln!(text, "  and {} more lines, which --json lists", situations.len() - UNREACHED_SHOWN);
        }
    }
    let (tests, covered, unreached) = (suite.tests.len(), suite.covered, suite.unreached.len());
    let extent = if is_partial { "; coverage is partial" } else { "" };
    let counts = format!("{states} states, {tests} tests for {covered} conditions, {unreached} unreached");
    text + &format!("{}: {counts}{extent}\n", tame(name))
}

pub fn suite_json(name: &str, states: usize, suite: &Suite, is_partial: bool) -> Value {
    let test = |(at, test): (usize, &Sequence)| json!({"name": test_name(at), "calls": test.script(), "covers": test.covers, "traces": traces_json(test)});
    let unreached = suite.unreached.iter();
    let unreached = unreached.map(|it| json!({"condition": it.situation, "waiting": it.waiting, "reason": it.reason}));
    json!({
        "spec": name,
        "states": states,
        "partial": is_partial,
        "tests": Value::from_iter(suite.tests.iter().enumerate().map(test)),
        "unreached": Value::from_iter(unreached),
    })
}

pub fn traces_json(test: &Sequence) -> Value {
    let end = |end: &End| match &end.outcome {
        Outcome::Unchecked => json!({"exit": end.tick, "result": null}),
        Outcome::Returns(value) => json!({"exit": end.tick, "result": value_json(value)}),
        Outcome::Throws(ty) => {
            json!({"exit": end.tick, "result": null, "throws": ty.as_deref().unwrap_or("Throwable")})
        }
    };
    test.traces.iter().map(|trace| Value::from_iter(trace.iter().map(end))).collect()
}

fn value_json(value: &Literal) -> Value {
    match value {
        Literal::Null => Value::Null,
        Literal::Bool(value) => json!(value),
        Literal::Int(value) => json!(value),
        Literal::Real(value) => json!(value),
        Literal::Text(text) => json!(text),
        Literal::List(items) | Literal::Bag(items) => items.iter().map(value_json).collect(),
        named => json!(named.to_string()),
    }
}
