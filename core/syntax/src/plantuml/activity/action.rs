//! Finds where the label of an action ends.
//!
//! PlantUML ends it only at a `;`, so a line of the label may end in a bracket. Its older releases also took `|`, `<`,
//! `>`, `/`, `]` and `}`, which chose the shape. Diagrams of that time are still kept, so such a sign ends an action
//! that would otherwise swallow the next one or never end.

use base::source::Text;

use crate::lines::{Lines, run_on};
use crate::markup;
use crate::plantuml::styling;
use crate::scanner::{Scanner, is_word};

/// An action's label, of which `start` is what stands on the first line.
pub(super) fn read(start: Text, line: &Text, lines: &mut Lines<'_>) -> Text {
    if before_semicolon(start.as_str()).is_some() {
        return label(&start);
    }
    let ahead = lines.ahead();
    let stop = ahead.iter().position(|line| starts_next(line) || before_semicolon(line.as_str()).is_some());
    let is_ended = stop.is_some_and(|at| !starts_next(&ahead[at]));
    let own = [&start].into_iter().chain(&ahead[..stop.unwrap_or(ahead.len())]);
    let old_end = own.enumerate().find(|(at, line)| !is_ended && before_shape(line.as_str(), *at == 0).is_some());
    if let Some((further, last)) = old_end {
        let sign = last.slice(last.text.len() - 1..last.text.len());
        let message = format!("PlantUML no longer ends an action at `{}`, but it is read as ending here", sign.text);
        lines.warn(sign.span, &message, "end it with `;`, and choose its shape with a stereotype such as `<<task>>`");
        let text = run_on(start, lines.take(further));
        return markup::plantuml(&text.slice(0..text.text.len() - 1));
    }
    let further = lines.through(line, ";", |line| before_semicolon(line.as_str()).is_some());
    if further.iter().any(|line| line.text.starts_with(':')) {
        lines.warn(line.span, "this action runs on into the next one", "end it with `;`");
    }
    label(&run_on(start, further))
}

/// The words of an action whose lines are known.
pub(super) fn label(text: &Text) -> Text {
    let length = before_semicolon(text.as_str()).or_else(|| before_shape(text.as_str(), true));
    markup::plantuml(&text.slice(0..length.unwrap_or(text.text.len())))
}

/// Whether the line starts another statement that ends in a `;`.
fn starts_next(line: &Text) -> bool {
    let mut scanner = Scanner::new(line);
    styling::skip_decorations(&mut scanner);
    scanner.between("(", ")");
    scanner.keyword_in(&["backward", "repeat"]);
    scanner.eat(":") || line.text.starts_with("-> ") || line.text.starts_with("-[")
}

/// Where the `;` stands that only stereotypes and a link follow.
fn before_semicolon(text: &str) -> Option<usize> {
    let link = text.strip_suffix("]]").and_then(|rest| rest.rsplit_once("[["));
    let mut bare = link.map_or(text, |(before, _)| before.trim_end());
    while let Some((before, _)) = bare.strip_suffix(">>").and_then(|rest| rest.rsplit_once("<<")) {
        bare = before.trim_end();
    }
    bare.strip_suffix(';').map(str::len)
}

/// Where the sign stands that once ended an action and chose its shape.
fn before_shape(text: &str, is_first_line: bool) -> Option<usize> {
    let before = text.strip_suffix(['/', '<', '}', ']', '>', '|'])?;
    let is_tag = || {
        let inner = before.rsplit_once('<').map_or("", |(_, inner)| inner.trim_start_matches('/'));
        inner.starts_with(['&', '$']) || inner.starts_with("img") || (!inner.is_empty() && inner.chars().all(is_word))
    };
    let ends = match &text[before.len()..] {
        ">" => !before.ends_with('>') && !is_tag(),
        "|" => is_first_line || !before.contains('|'),
        _ => !before.ends_with(['/', '|', '<', '}', ']']),
    };
    ends.then_some(before.len())
}
