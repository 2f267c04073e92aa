//! What every kind of PlantUML diagram has that only changes the picture: titles, skins, colours and links.

use base::source::Text;

use crate::lines::Lines;
use crate::scanner::{Scanner, is_only, is_word};

const SETTINGS: [&str; 12] = [
    "skinparam",
    "skinparamlocked",
    "skin",
    "scale",
    "minwidth",
    "page",
    "hide",
    "show",
    "mainframe",
    "sprite",
    "set separator",
    "set namespaceSeparator",
];

/// Passes over the line, and the block that it opens, if it is styling.
pub(super) fn skip(line: &Text, lines: &mut Lines<'_>) -> bool {
    let mut scanner = Scanner::new(line);
    if scanner.eat("<style") {
        let is_end = |line: &Text| line.text.to_ascii_lowercase().ends_with("</style>");
        if !is_end(line) && !scanner.keyword("file") {
            lines.through(line, "</style>", is_end);
        }
        return true;
    }
    if let Some(setting) = scanner.keyword_in(&SETTINGS) {
        if !scanner.at_blank() && !scanner.peek().starts_with(['{', ':']) || starts_arrow(scanner.peek()) {
            return false;
        }
        if line.text.ends_with('{') {
            lines.skip_braces(line);
        } else if setting == "sprite" && line.text.contains("<svg") && !line.text.ends_with("</svg>") {
            lines.through(line, "</svg>", |line| line.text.ends_with("</svg>"));
        }
        return true;
    }
    is_only(line, &["rotate", "left to right direction", "top to bottom direction"]) || skip_caption(line, lines)
}

fn skip_caption(line: &Text, lines: &mut Lines<'_>) -> bool {
    let mut scanner = Scanner::new(line);
    scanner.keyword_in(&["left", "right", "center"]);
    let Some(caption) = scanner.keyword_in(&["title", "caption", "legend", "header", "footer"]) else {
        return false;
    };
    let mut placed = scanner;
    while caption == "legend" && placed.keyword_in(&["top", "bottom", "left", "right", "center"]).is_some() {}
    if placed.is_done() {
        lines.through(line, &format!("end {caption}"), |line| {
            let mut scanner = Scanner::new(line);
            scanner.eat("end") && scanner.keyword(caption) && scanner.is_done()
        });
        return true;
    }
    (scanner.at_blank() || scanner.eat(":")) && !starts_arrow(scanner.peek())
}

/// A lifeline or state may be called `page` or `header`, and an arrow from it must not be lost.
fn starts_arrow(text: &str) -> bool {
    ["->", "-->", "<-", "<<-", "-["].iter().any(|arrow| text.starts_with(arrow))
}

/// A name as arrows use it.
pub(super) fn code(scanner: &mut Scanner<'_>) -> Option<Text> {
    scanner.run(|c| is_word(c) || c == '.' || c == '@')
}

/// Takes a colour such as `#red`, `#red/blue`, `##[dashed]red` or `#back:pink;line.bold`.
pub(super) fn colour(scanner: &mut Scanner<'_>) -> bool {
    let Some(after) = scanner.peek().strip_prefix('#') else {
        return false;
    };
    // A colon belongs to the colour only after the name of a part. Otherwise it starts the label.
    let is_part = |before: &str| {
        let part = before.rsplit([';', '#']).next().unwrap_or_default();
        ["back", "line", "text", "header", "shadowing"].contains(&part.split('.').next().unwrap_or_default())
    };
    let ends = |&(at, c): &(usize, char)| match c {
        ':' => !is_part(&after[..at]),
        '-' | '/' | '\\' | '|' => !after[at + 1..].starts_with(is_word),
        '[' => !after[..at].ends_with('#'),
        _ => !is_word(c) && !"#;.]".contains(c),
    };
    let length = after.char_indices().find(ends).map_or(after.len(), |(at, _)| at);
    if length > 0 {
        scanner.take(1 + length);
    }
    length > 0
}

/// Takes any colours, links, tags and stereotypes, and shows each stereotype to `stereotype`.
pub(super) fn decorations(scanner: &mut Scanner<'_>, mut stereotype: impl FnMut(&Text)) {
    loop {
        if let Some(name) = scanner.between("<<", ">>") {
            stereotype(&name);
            while scanner.ahead().starts_with('>') {
                scanner.eat(">");
            }
        } else if !colour(scanner)
            && scanner.between("[[", "]]").is_none()
            && scanner.attempt(|tag| tag.expect("$").and_then(|()| tag.run(is_word))).is_none()
        {
            return;
        }
    }
}

pub(super) fn skip_decorations(scanner: &mut Scanner<'_>) {
    decorations(scanner, |_| {});
}

/// The text of a note whose heading has been read: after a colon, or on the lines up to `end note`.
pub(super) fn note_text(mut scanner: Scanner<'_>, line: &Text, lines: &mut Lines<'_>) -> Option<Text> {
    skip_decorations(&mut scanner);
    if scanner.eat(":") {
        return Some(scanner.rest());
    }
    let braced = scanner.eat("{");
    let ends: &[_] = if braced { &["}"] } else { &["end note", "end hnote", "end rnote"] };
    scanner.is_done().then(|| lines.block(line, ends[0], |line| is_only(line, ends)))
}
