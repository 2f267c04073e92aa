//! The line of a PlantUML sequence diagram that draws a message.

use base::source::Text;

use super::styling;
use crate::model::sequence::Arrow;
use crate::scanner::{Scanner, is_word};

/// A lifeline as an arrow or a declaration names it.
#[derive(Clone)]
pub(super) struct Participant {
    pub alias: Text,
    pub head: Text,
}

pub(super) struct ArrowLine {
    /// The ends as written. `None` is the border.
    pub first: Option<Participant>,
    pub second: Option<Participant>,
    /// Further receivers, as in `a -> b & c`.
    pub others: Vec<Participant>,
    pub shaft: Shaft,
    /// `++`, `--`, `**`, `!!` or two of them.
    pub activation: Text,
    pub anchors: Vec<String>,
    pub label: Text,
}

pub(super) struct Shaft {
    pub arrow: Arrow,
    pub is_reversed: bool,
    pub has_two_heads: bool,
    pub is_hidden: bool,
    /// At either end.
    pub has_cross: bool,
    /// The cross is where the message would arrive.
    pub is_lost: bool,
}

/// `name`, `"Head"`, `"Head" as name` or `name as "Head"`.
pub(super) fn participant(scanner: &mut Scanner<'_>) -> Option<Participant> {
    if let Some(head) = scanner.quoted() {
        let alias = scanner.attempt(|scanner| scanner.keyword("as").then(|| styling::code(scanner))?);
        return Some(Participant { alias: alias.unwrap_or_else(|| head.clone()), head });
    }
    let alias = styling::code(scanner)?;
    let head = scanner.attempt(|scanner| scanner.keyword("as").then(|| scanner.quoted())?);
    Some(Participant { head: head.unwrap_or_else(|| alias.clone()), alias })
}

pub(super) fn parse(mut scanner: Scanner<'_>) -> Option<ArrowLine> {
    let scanner = &mut scanner;
    let mut anchors = Vec::from_iter(anchor(scanner));
    let first = if scanner.one_of(&["[", "]", "?"]).is_some() { None } else { participant(scanner) };
    anchors.extend(anchor(scanner));
    let shaft = shaft(scanner)?;
    let second = if scanner.one_of(&["[", "]", "?"]).is_some() { None } else { participant(scanner) };
    let mut others = Vec::new();
    while scanner.eat("&") {
        others.push(participant(scanner)?);
    }
    anchors.extend(anchor(scanner));
    let activation = scanner.run(|c| "+-*!".contains(c)).unwrap_or_default();
    styling::skip_decorations(scanner);
    let has_label = scanner.eat(":");
    ((has_label || scanner.is_done()) && (first.is_some() || second.is_some())).then(|| ArrowLine {
        first,
        second,
        others,
        shaft,
        activation,
        anchors: anchors.into_iter().map(|name| name.text).collect(),
        label: scanner.rest(),
    })
}

/// The name in `{start}`.
pub(super) fn anchor(scanner: &mut Scanner<'_>) -> Option<Text> {
    scanner.between("{", "}").map(|name| name.trim())
}

fn shaft(scanner: &mut Scanner<'_>) -> Option<Shaft> {
    let first_mark = scanner.one_of(&["o", "x"]);
    slant(scanner);
    let first_head = scanner.one_of(&["<<", "<", "//", "/", "\\\\", "\\"]);
    scanner.eat("_");
    let mut dashes = dashes(scanner);
    let style = scanner.attempt(|scanner| {
        scanner.between("[", "]").filter(|_| scanner.ahead().starts_with(['-', '>', '/', '\\']) || first_head.is_some())
    });
    if style.is_some() {
        dashes += self::dashes(scanner);
    }
    let second_head = scanner.one_of(&["_>>", "_>", ">>", ">", "//", "/", "\\\\", "\\"]);
    slant(scanner);
    // `a ->x b` has a cross, but `a -> x` and `a ->xy` go to a lifeline.
    let second_mark = scanner.attempt(|scanner| {
        let is_attached = !scanner.at_blank();
        let mark = scanner.one_of(&["o", "x"])?;
        let names_next = is_attached && scanner.at_blank() && scanner.peek().starts_with(|c| is_word(c) || c == '"');
        (names_next || scanner.ahead().starts_with(['[', ']', '?'])).then_some(mark)
    });
    let has_cross = first_mark == Some("x") || second_mark == Some("x");
    let head = second_head.or(first_head).or(has_cross.then_some(">")).filter(|_| dashes > 0)?;
    let has_style = |word: &str| style.as_ref().is_some_and(|style| style.text.to_ascii_lowercase().contains(word));
    let arrow = if dashes > 1 || has_style("dashed") || has_style("dotted") {
        Arrow::Dashed
    } else if head.trim_start_matches('_').len() == 2 {
        Arrow::Asynchronous
    } else {
        Arrow::Solid
    };
    Some(Shaft {
        arrow,
        is_reversed: first_head.is_some() && second_head.is_none(),
        has_two_heads: first_head.is_some() && second_head.is_some(),
        is_hidden: has_style("hidden"),
        has_cross,
        is_lost: match (first_head, second_head) {
            (_, Some(_)) => second_mark == Some("x"),
            (Some(_), None) => first_mark == Some("x"),
            (None, None) => has_cross,
        },
    })
}

fn dashes(scanner: &mut Scanner<'_>) -> usize {
    scanner.run(|c| c == '-').map_or(0, |dashes| dashes.text.len())
}

/// The `(10)` that tilts an arrow.
fn slant(scanner: &mut Scanner<'_>) {
    scanner.attempt(|scanner| scanner.between("(", ")")?.text.parse::<u32>().ok());
}
