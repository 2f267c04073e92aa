//! Recognises the PlantUML diagrams that show no behaviour, such as class diagrams, without reading them.

use alloc::string::String;

use super::styling;
use crate::source::Text;
use crate::syntax::lines::Lines;
use crate::syntax::scanner::{Scanner, is_only};

const CLASS: &str = "a class diagram";
const COMPONENT: &str = "a component, deployment or use case diagram";

#[rustfmt::skip]
const DECLARATIONS: [(&str, &[&str]); 5] = [
    (CLASS, &[
        "class", "abstract", "interface", "enum", "annotation", "struct", "protocol", "exception", "record",
        "metaclass", "namespace", "diamond", "circle",
    ]),
    ("an object diagram", &["object", "map", "json"]),
    ("a timing diagram", &["robust", "concise", "clock", "binary", "analog"]),
    ("a network or wireframe diagram", &["nwdiag", "salt", "ditaa"]),
    (COMPONENT, &[
        "component", "usecase", "node", "package", "rectangle", "cloud", "artifact", "folder", "frame", "file", "card",
        "storage", "agent", "stack", "hexagon", "person", "port", "archimate", "together", "allowmixing",
    ]),
];

/// Words that start a line only in diagrams of behaviour.
#[rustfmt::skip]
const BEHAVIOUR: [&str; 22] = [
    "participant", "activate", "deactivate", "autonumber", "alt", "opt", "loop", "par", "group", "else", "return",
    "ref", "note over", "state", "start", "stop", "if", "endif", "while", "repeat", "fork", "end",
];

/// Says what the diagram would be, and counts the lines that speak against that as unknown.
pub(super) fn read(lines: &mut Lines<'_>) -> Option<String> {
    let mut declared = None;
    let mut linked = None;
    while let Some(line) = lines.next() {
        if styling::skip(line, lines) {
            continue;
        }
        if shows_behaviour(line) {
            lines.unknown += 1;
        } else if Scanner::new(line).keyword("note") && !line.text.contains([':', '"']) {
            lines.through(line, "end note", |line| is_only(line, &["end note", "}"]));
        } else if let Some(kind) = declaration(line) {
            declared = declared.filter(|&known| known != COMPONENT).or(Some(kind));
            if kind != COMPONENT && line.text.ends_with('{') {
                lines.skip_braces(line);
            }
        } else {
            linked = linked.or_else(|| link(line));
        }
    }
    declared.or(linked).map(String::from)
}

fn shows_behaviour(line: &Text) -> bool {
    let text = line.as_str();
    let before_label = text.split(':').next().unwrap_or_default();
    Scanner::new(line).keyword_in(&BEHAVIOUR).is_some()
        || ["[*]", "(*)", "[->", "[<-"].iter().any(|sign| before_label.contains(sign))
        || (text.starts_with(':') && text.ends_with(';'))
}

fn declaration(line: &Text) -> Option<&'static str> {
    let declares = |words: &[&'static str]| {
        let mut scanner = Scanner::new(line);
        scanner.keyword_in(words).is_some() && !scanner.peek().starts_with(['-', '<', '.', ':'])
    };
    let has_body = line.text.ends_with('{') && declares(&["entity", "database"]);
    DECLARATIONS.iter().find(|(_, words)| declares(words)).map(|&(kind, _)| kind).or(has_body.then_some(CLASS))
}

fn link(line: &Text) -> Option<&'static str> {
    const LINKS: [&str; 12] = ["<|", "|>", "*-", "-*", " o-", "-o ", "..", " -- ", "}-", "-{", "||-", "-||"];
    let text = line.as_str();
    let before_label = text.split(':').next().unwrap_or_default();
    // A library that is not read, such as C4, draws with calls.
    let is_call = text.ends_with([')', '{']) && text.split_once('(').is_some_and(|(name, _)| is_macro_name(name));
    if is_call || text.starts_with(['[', '(']) || before_label.ends_with([']', ')']) {
        return Some(COMPONENT);
    }
    LINKS.iter().any(|sign| before_label.trim_matches('.').contains(sign)).then_some(CLASS)
}

fn is_macro_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.chars().all(crate::syntax::scanner::is_word)
}
