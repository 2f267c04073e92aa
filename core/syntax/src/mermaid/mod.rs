//! Mermaid: takes off the front matter and comments, and reads the diagram that the first word announces.

mod flowchart;
mod sequence;
mod state;

use base::diagnostic::Diagnostic;
use base::nearest;
use base::source::{Span, Text};

use super::lines::{self, Lines};
use super::scanner::{Scanner, is_word};
use crate::drawing::Drawing;
use crate::model::Body;

const CHECKED: [&str; 7] =
    ["sequenceDiagram", "stateDiagram", "stateDiagram-v2", "flowchart", "flowchart-elk", "graph", "swimlane-beta"];

/// `opening` is the line that reports point at, if that is not the diagram's own first line.
pub(super) fn read(text: &[Text], opening: Span, nesting: usize) -> Drawing {
    let mut drawing = Drawing::of_other_kind(opening, "an empty diagram");
    let mut drawn = strip(text, &mut drawing);
    let Some(first) = drawn.first() else { return drawing };
    let mut scanner = Scanner::new(first);
    let kind = scanner.run(|c| is_word(c) || c == '-').unwrap_or_else(|| first.clone());
    let is_flowchart = CHECKED[3..].contains(&kind.as_str());
    if is_flowchart {
        let _ = scanner.keyword_in(&["TB", "TD", "BT", "RL", "LR", "BR", "v"]).or(scanner.one_of(&["<", ">", "^"]));
    }
    scanner.eat(";");
    drawing.span = first.span;
    drawn[0] = scanner.rest();
    let has_context = drawing.directives.iter().any(|directive| Scanner::new(directive).keyword("context"));
    let mut lines = Lines::new(&drawn);
    drawing.body = match kind.as_str() {
        "sequenceDiagram" => Ok(Body::Sequence(sequence::read(&mut lines, nesting))),
        "stateDiagram" | "stateDiagram-v2" => Ok(Body::State(state::read(&mut lines, nesting))),
        _ if is_flowchart && has_context => {
            Ok(Body::Activity(flowchart::read(&mut lines, kind.text == "swimlane-beta")))
        }
        _ if is_flowchart => Err("a flowchart without a `context`".into()),
        _ => {
            warn_of_misspelling(&kind, &mut lines);
            Err(format!("a Mermaid `{}` diagram", &kind.text[..kind.text.floor_char_boundary(40)]))
        }
    };
    drawing.diagnostics.extend(lines.diagnostics);
    drawing.may_have_calls = drawn.iter().any(|line| line.text.contains('('));
    drawing
}

fn warn_of_misspelling(kind: &Text, lines: &mut Lines<'_>) {
    let is_near = |known: &&str| {
        kind.text.len() < 20 && strsim::damerau_levenshtein(&known.to_lowercase(), &kind.text.to_lowercase()) <= 2
    };
    let help = nearest::suggest(kind.as_str(), CHECKED[..4].iter().copied().filter(is_near));
    if help.text.is_some() {
        lines.diagnostics.push(Diagnostic::warning(kind.span, "Mermaid has no such kind of diagram").with_help(help));
    }
}

/// The lines that draw something. Directives go to `drawing`.
fn strip(text: &[Text], drawing: &mut Drawing) -> Vec<Text> {
    let mut lines = Lines::new(text);
    let mut drawn: Vec<Text> = Vec::new();
    while let Some(line) = lines.next() {
        let mut scanner = Scanner::new(line);
        if drawn.is_empty() && line.text == "---" {
            lines.through(line, "---", |line| line.text == "---");
        } else if scanner.eat("%%{") {
            if scanner.until("}%%").is_some() {
                drawn.extend((!scanner.is_done()).then(|| scanner.rest()));
            } else if lines.soon_through(|line| line.text.contains("}%%")).is_none() {
                lines.through(line, "}%%", |line| line.text.contains("}%%"));
            }
        } else if scanner.eat("%%") {
            scanner.run(|c| c == '%');
            comment(&scanner.rest(), drawing);
        } else if scanner.keyword_in(&["accTitle", "accDescr"]).is_some() && scanner.peek().starts_with([':', '{']) {
            if scanner.eat("{") && !line.text.contains('}') {
                lines.through(line, "}", |line| line.text.contains('}'));
            }
        } else {
            let end = trailing_comment(line.as_str()).unwrap_or(line.text.len());
            comment(&line.slice((end + 2).min(line.text.len())..line.text.len()), drawing);
            drawn.push(line.slice(0..end).trim());
        }
    }
    drawing.diagnostics.extend(lines.diagnostics);
    drawn
}

fn comment(words: &Text, drawing: &mut Drawing) {
    drawing.directives.extend(lines::directive(words));
    drawing.diagnostics.extend(lines::missing_colon(words));
}

/// Where `%%` follows a blank outside quotes.
fn trailing_comment(line: &str) -> Option<usize> {
    let (before, _) = line.split_once(" %%").or_else(|| line.split_once("\t%%"))?;
    ['"', '\''].iter().all(|&quote| before.matches(quote).count() % 2 == 0).then_some(before.len() + 1)
}

/// The length of the entity code that `text` starts with, such as `#59;` or `&lt;`.
fn entity_length(text: &str) -> Option<usize> {
    let name = text.strip_prefix(['#', '&'])?;
    let length = name.find(|c: char| !c.is_ascii_alphanumeric())?;
    (length > 0 && name[length..].starts_with(';')).then_some(length + 2)
}

/// Where one of `signs` first stands outside an entity code.
fn find_sign(text: &str, signs: &[char]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += text[at..].find(|c| c == '#' || c == '&' || signs.contains(&c))?;
        match entity_length(&text[at..]) {
            Some(length) => at += length,
            None if text[at..].starts_with(signs) => return Some(at),
            None => at += 1,
        }
    }
}

/// Takes a statement that only styles the picture or links from it, up to its `;`, and gives its keyword.
fn styling(scanner: &mut Scanner<'_>) -> Option<&'static str> {
    let words = ["direction", "classDef", "class", "style", "linkStyle", "click", "scale", "hide"];
    let keyword = scanner.attempt(|scanner| {
        scanner.keyword_in(&words).filter(|_| scanner.at_blank() && !scanner.peek().starts_with(['-', '=', ':', '&']))
    })?;
    let (text, mut is_quoted, mut depth) = (scanner.peek(), false, 0usize);
    let has_css = matches!(keyword, "classDef" | "style" | "linkStyle");
    let end = text.char_indices().find(|&(at, c)| {
        is_quoted ^= c == '"';
        depth = (depth + usize::from(c == '(' && !is_quoted)).saturating_sub(usize::from(c == ')' && !is_quoted));
        c == ';' && !is_quoted && depth == 0 && !(has_css && is_css(&text[at + 1..]))
    });
    scanner.take(end.map_or(text.len(), |(at, _)| at));
    Some(keyword)
}

/// People part a style's properties with `;`, as in `fill:red;stroke:blue`.
fn is_css(rest: &str) -> bool {
    let part = rest.split(';').next().unwrap_or_default().trim();
    let is_property = |name: &str| name.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    let has_meaning = ["--", "==", "-.", "{", ":::", "()", " / "].iter().any(|sign| part.contains(sign));
    !has_meaning && part.split_once(':').is_some_and(|(name, _)| is_property(name))
}

/// Mermaid takes more of the line for some styling than a reader of the text would. `scanner` is just after it.
fn warn_of_undrawn(keyword: &str, mut scanner: Scanner<'_>, line: &Text, lines: &mut Lines<'_>) {
    scanner.run(|c| c == ';');
    if !scanner.is_done() && styling(&mut scanner).is_none() {
        let message = format!("Mermaid does not draw what follows `{keyword}` on this line, but it is checked");
        lines.warn(line.span, &message, "give each statement a line of its own");
    }
}

/// The value of `key` in settings such as `shape: fork, label: "a, b"`.
fn setting(settings: &Text, key: &str) -> Option<Text> {
    let mut scanner = Scanner::new(settings);
    let value = |scanner: &mut Scanner<'_>, end: &str| {
        let quoted = scanner.between("\"", "\"").or_else(|| scanner.between("'", "'"));
        quoted.or_else(|| scanner.run(|c| !end.contains(c)).map(|text| text.trim()))
    };
    loop {
        let name: String = value(&mut scanner, ":")?.text;
        scanner.expect(":")?;
        let found = value(&mut scanner, ",\n")?;
        if name == key {
            return Some(found);
        }
        scanner.eat(",");
    }
}
