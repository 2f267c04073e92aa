//! Recognises the PlantUML diagrams that show no behaviour, such as class diagrams, without reading them.

use base::source::Text;

use super::{arrow, styling};
use crate::lines::Lines;
use crate::scanner::{Scanner, is_only, is_word};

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

/// Elements that sequence diagrams have too, and class diagrams do not.
const SHAPES: [&str; 6] = ["actor", "boundary", "control", "queue", "database", "collections"];

/// Says what the diagram would be, and counts the lines that such a diagram cannot have as unknown.
///
/// Only a well-formed line speaks for a kind, or a mistyped message would get its sequence diagram skipped.
/// `lacks_macros` says that an include was not read.
pub(super) fn read(lines: &mut Lines<'_>, lacks_macros: bool) -> Option<String> {
    let (mut declared, mut implied) = (None, None);
    let (mut strays, mut members, mut macros) = (0, 0, 0);
    let (mut has_shapes, mut has_calls) = (false, false);
    while let Some(line) = lines.next() {
        let mut scanner = Scanner::new(line);
        if styling::skip(line, lines) {
            continue;
        }
        if has_sign_of_behaviour(line) {
            lines.unknown += 1;
        } else if let Some(kind) = link(scanner) {
            match arrow::parse(scanner) {
                Some(message) => has_calls |= message.label.text.contains('('),
                None => implied = implied.or(Some(kind)),
            }
        } else if scanner.keyword_in(&BEHAVIOUR).is_some() {
            lines.unknown += 1;
        } else if scanner.keyword("note") {
            if !line.text.replace("::", "").contains([':', '"']) {
                lines.through(line, "end note", |line| is_only(line, &["end note", "}"]));
            }
        } else if let Some(kind) = declaration(line) {
            declared = declared.filter(|&known| known != COMPONENT).or(Some(kind));
            if kind != COMPONENT && line.text.ends_with('{') {
                lines.skip_braces(line);
            }
            skip_description(line, lines);
        } else if is_element(scanner) {
            implied = implied.or(Some(COMPONENT));
            skip_description(line, lines);
        } else if is_member(scanner) {
            members += 1;
        } else if scanner.keyword_in(&SHAPES).is_some() {
            has_shapes = true;
            skip_description(line, lines);
        } else if is_macro_call(line) {
            macros += 1;
        } else if line.text != "}" && scanner.keyword_in(&["entity", "newpage", "url"]).is_none() {
            strays += 1;
        }
    }
    let kind = declared.or(implied).or((macros > 0).then_some(COMPONENT)).or((members > 0).then_some(CLASS))?;
    // The lines of the other kinds are too unlike these to be told from mistakes.
    lines.unknown += if [CLASS, COMPONENT].contains(&kind) { strays } else { 0 };
    lines.unknown += if has_shapes && declared.is_none() { members } else { 0 };
    lines.unknown += if has_calls && !lacks_macros { macros } else { 0 };
    Some(kind.into())
}

fn has_sign_of_behaviour(line: &Text) -> bool {
    let text = line.as_str();
    let before_label = text.split(':').next().unwrap_or_default();
    ["[*]", "(*)", "[->", "[<-"].iter().any(|sign| before_label.contains(sign))
        || (text.starts_with(':') && text.ends_with(';'))
}

fn declaration(line: &Text) -> Option<&'static str> {
    // A lifeline may be called `Agent` or `Stack`, and its arrow may be mistyped or missing.
    let declares = |words: &[&'static str]| {
        let mut scanner = Scanner::new(line);
        scanner.keyword_in(words).is_some()
            && !scanner.peek().starts_with(['-', '<', '.', ':', '>', '=', '?'])
            && !is_member(scanner)
    };
    let has_body = line.text.ends_with('{') && declares(&["entity", "database"]);
    DECLARATIONS.iter().find(|(_, words)| declares(words)).map(|&(kind, _)| kind).or(has_body.then_some(CLASS))
}

/// Passes over the free text of an element, which runs on in brackets or in quotes.
fn skip_description(line: &Text, lines: &mut Lines<'_>) {
    if line.text.ends_with('[') {
        lines.soon_through(|line| line.text.ends_with(']'));
    } else if line.text.matches('"').count() % 2 == 1 {
        lines.soon_through(|line| line.text.contains('"'));
    }
}

/// `[Component]`, `(Use case) as U` or `"Use case" as (U)`.
fn is_element(mut scanner: Scanner<'_>) -> bool {
    if scanner.eat("<>") {
        return end(&mut scanner).is_some();
    }
    let first = end(&mut scanner);
    styling::skip_decorations(&mut scanner);
    if first.is_some() && scanner.keyword("as") {
        return first == Some(COMPONENT) || end(&mut scanner) == Some(COMPONENT);
    }
    first == Some(COMPONENT) && (scanner.is_done() || scanner.peek() == "{")
}

/// `Class : member`.
fn is_member(mut scanner: Scanner<'_>) -> bool {
    end(&mut scanner) == Some(CLASS) && scanner.eat(":")
}

/// A library such as C4 draws with calls.
fn is_macro_call(line: &Text) -> bool {
    let is_name = |name: &str| name.starts_with(char::is_uppercase) && name.chars().all(is_word);
    line.text.ends_with([')', '{']) && line.text.split_once('(').is_some_and(|(name, _)| is_name(name))
}

/// `A "1" *-- "many" B : label` or `user --> (Log in)`, with the kind that its ends suggest.
fn link(mut scanner: Scanner<'_>) -> Option<&'static str> {
    let scanner = &mut scanner;
    let first = end(scanner)?;
    styling::skip_decorations(scanner);
    while role(scanner).is_some() {}
    shaft(scanner)?;
    let last_end = |scanner: &mut Scanner<'_>| {
        let kind = end(scanner)?;
        styling::skip_decorations(scanner);
        (scanner.is_done() || scanner.eat(":")).then_some(kind)
    };
    loop {
        match scanner.attempt(last_end) {
            Some(second) => return Some(if first == COMPONENT { first } else { second }),
            None if !scanner.at_blank() && scanner.one_of(&["(0", "(", "0"]).is_some() => {}
            None => _ = role(scanner)?,
        }
    }
}

/// A multiplicity or a qualifier.
fn role(scanner: &mut Scanner<'_>) -> Option<Text> {
    scanner.quoted().or_else(|| scanner.between("[", "]"))
}

/// A name, which suggests a class, or `[Component]`, `(Use case)`, `:Actor:` or `() Interface`.
fn end(scanner: &mut Scanner<'_>) -> Option<&'static str> {
    let is_interface = scanner.eat("()");
    if [("[", "]"), ("(", ")"), (":", ":")].iter().any(|(open, close)| scanner.between(open, close).is_some()) {
        scanner.eat("/");
        return Some(COMPONENT);
    }
    if scanner.quoted().is_none() {
        let is_letter = |c| is_word(c) || c == '$';
        let part = |scanner: &mut Scanner<'_>| {
            (!scanner.at_blank() && scanner.one_of(&[".", "::"]).is_some() && !scanner.at_blank()).then_some(())?;
            scanner.run(is_letter)
        };
        scanner.attempt(part).or_else(|| scanner.run(is_letter))?;
        while scanner.attempt(part).is_some() {}
    }
    Some(if is_interface { COMPONENT } else { CLASS })
}

/// Such as `--`, `<|..`, `}o--||`, `-up->`, `-[#red]->` or `-(0-`.
fn shaft(scanner: &mut Scanner<'_>) -> Option<()> {
    const STROKES: [char; 4] = ['-', '.', '=', '~'];
    let strokes = |scanner: &mut Scanner<'_>| scanner.run(|c| STROKES.contains(&c));
    scanner.run(|c| "<|*ox+#^}()0@_".contains(c));
    scanner.attempt(|scanner| (!scanner.at_blank() && scanner.eat(":")).then_some(()));
    strokes(scanner)?;
    let middle = |scanner: &mut Scanner<'_>| {
        (!scanner.at_blank()).then_some(())?;
        let word = |scanner: &mut Scanner<'_>| scanner.run(|c| c.is_ascii_alphabetic() || "(0)".contains(c));
        scanner.between("[", "]").or_else(|| word(scanner))?;
        let goes_on = scanner.ahead().starts_with(STROKES) || scanner.ahead().starts_with(['>', '[']);
        let is_after_word = scanner.ahead().starts_with(|c: char| c.is_ascii_alphabetic());
        (goes_on || is_after_word).then(|| (!is_after_word).then(|| strokes(scanner)))
    };
    while scanner.attempt(middle).is_some() {}
    // A letter or a bracket is a head only if a blank follows. Otherwise it starts the other end.
    let spaced = |scanner: &mut Scanner<'_>| scanner.run(|c| "ox0()|{".contains(c)).filter(|_| scanner.at_blank());
    if !scanner.at_blank() && scanner.attempt(spaced).is_none() && scanner.one_of(&["o{", "o|", ":|>"]).is_none() {
        scanner.run(|c| ">|*+#^{@_/\\".contains(c));
    }
    Some(())
}
