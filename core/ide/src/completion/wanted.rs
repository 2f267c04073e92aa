//! Tells from the words before the cursor what may come next in a site.

use syntax::call::{find_outside, is_name_part};
use syntax::model::Body;
use syntax::model::sequence::Arrow;

use super::nesting::Nesting;
use crate::sites::{Part, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wanted<'a> {
    Nothing,
    Directive,
    Type,
    /// As a type, but always with its package.
    Import,
    /// A type, or after one of those its operation or property.
    Context,
    Lifeline,
    State,
    Diagram,
    /// A method, or a receiver for one.
    Call,
    Role,
    /// The field or getter that holds a machine's state.
    Property,
    Variable,
    Outcome,
    /// With the expression so far.
    Expression(&'a str),
}

/// PlantUML's and Mermaid's words for declaring a lifeline.
const DECLARATIONS: [&str; 9] =
    ["participant", "actor", "boundary", "control", "entity", "database", "collections", "queue", "create"];

/// `before` is the site's text up to the word at the cursor, and `line` the same for the line.
pub(super) fn wanted<'a>(site: Site<'_>, before: &'a str, line: &str) -> Wanted<'a> {
    match site.part {
        Part::Directive => in_directive(before.trim_start(), site.owner.diagram().map(|diagram| &diagram.body)),
        Part::Head(_) if line.split_whitespace().any(|word| DECLARATIONS.contains(&word)) || !before.is_empty() => {
            Wanted::Type
        }
        Part::Head(_) => Wanted::Lifeline,
        Part::Label(arrow) if arrow.arrow == Arrow::Dashed && !before.contains('(') => in_outcome(before),
        Part::Label(_) => in_braces(before).unwrap_or_else(|| in_call(before)),
        Part::Action(_) => in_call(before),
        Part::Ref(_) if before.trim().is_empty() => Wanted::Diagram,
        Part::Ref(_) if Nesting::of(before).is_in("(") => Wanted::Expression(before),
        Part::Ref(_) if before.contains(')') => in_call(before),
        Part::Guard(_) | Part::Remark => match before.trim_start().strip_prefix("do:") {
            Some(statements) => Wanted::Expression(statements),
            None => in_braces(before).unwrap_or(Wanted::Nothing),
        },
        Part::State => Wanted::State,
        Part::Trigger => in_braces(before).unwrap_or_else(|| in_trigger(before)),
        Part::Type => Wanted::Type,
        Part::Context => Wanted::Context,
        Part::Expression(..) => Wanted::Expression(before),
        Part::Title | Part::Arrow(_) | Part::Ref(_) | Part::Transition | Part::Clause => Wanted::Nothing,
    }
}

fn in_directive<'a>(before: &'a str, body: Option<&Body>) -> Wanted<'a> {
    let Some((keyword, rest)) = before.split_once(char::is_whitespace) else { return Wanted::Directive };
    let last = last_of_list(rest);
    match keyword {
        "import" => Wanted::Import,
        "context" if matches!(body, Some(Body::Activity(_))) => in_call(rest),
        "context" | "exempt" | "except" => Wanted::Type,
        "var" | "params" if last.contains('=') => Wanted::Expression(rest),
        "var" | "params" if last.contains(':') => Wanted::Type,
        "when" => Wanted::Expression(rest),
        "exit" if !rest.contains('{') => Wanted::Expression(rest),
        "condition" if !rest.contains('{') => {
            rest.split_once(':').map_or(Wanted::Nothing, |(_, it)| Wanted::Expression(it))
        }
        "ignore" => in_call(last),
        "must-end-in" => Wanted::State,
        "state-is" => Wanted::Property,
        "identify" if rest.trim().is_empty() => Wanted::Role,
        _ => in_braces(rest).unwrap_or(Wanted::Nothing),
    }
}

fn in_braces(before: &str) -> Option<Wanted<'_>> {
    let from = &before[before.find('{')?..];
    Nesting::of(from).is_in("{").then_some(Wanted::Expression(from))
}

fn in_trigger(before: &str) -> Wanted<'_> {
    match (find_outside(before, "/"), find_outside(before, "[")) {
        (Some(at), _) => Wanted::Expression(&before[at + 1..]),
        (None, Some(at)) if Nesting::of(&before[at..]).is_in("[") => Wanted::Expression(&before[at..]),
        (None, Some(_)) => Wanted::Nothing,
        (None, None) => in_call(last_of_list(before)),
    }
}

fn in_call(before: &str) -> Wanted<'_> {
    let Some((name, arguments)) = before.split_once('(') else {
        // In the middle of prose, nobody wants a list of methods.
        let lead = before
            .rsplit_once(">>")
            .map_or(before, |(_, rest)| rest)
            .trim_end_matches(|c| is_name_part(c) || ".:".contains(c));
        let is_lead = |word: &str| word.starts_with('@') || !word.contains(char::is_alphabetic);
        return match lead.trim() {
            "new" => Wanted::Type,
            lead if lead.split_whitespace().all(is_lead) => Wanted::Call,
            _ => Wanted::Nothing,
        };
    };
    match find_outside(arguments, ")") {
        Some(close) => in_outcome(&arguments[close + 1..]),
        None if name.trim() == "bind" => Wanted::Expression(arguments),
        None => match last_of_list(arguments).trim_start() {
            argument if argument.contains(':') && !argument.starts_with('=') => Wanted::Type,
            argument => in_value(argument),
        },
    }
}

fn in_outcome(before: &str) -> Wanted<'_> {
    match before.trim_start() {
        "" => Wanted::Outcome,
        rest if rest.starts_with("throws ") => Wanted::Type,
        rest => in_value(rest.strip_prefix("returns").unwrap_or(rest).trim_start()),
    }
}

fn in_value(before: &str) -> Wanted<'_> {
    match before.strip_prefix('=') {
        Some(expression) => Wanted::Expression(expression),
        None if before == "?" => Wanted::Variable,
        None => Wanted::Nothing,
    }
}

fn last_of_list(mut list: &str) -> &str {
    while let Some(comma) = find_outside(list, ",") {
        list = &list[comma + 1..];
    }
    list
}
