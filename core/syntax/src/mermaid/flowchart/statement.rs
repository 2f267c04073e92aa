//! Joins the lines of a flowchart where a label or a link runs on.

use base::source::Text;

use crate::lines::{self, Lines};
use crate::mermaid::styling;
use crate::scanner::Scanner;

/// The next line, with those that belong to it.
pub(super) fn next(lines: &mut Lines<'_>) -> Option<Text> {
    let mut line = lines.next()?;
    let opening = line.span;
    let mut scanner = Scanner::new(line);
    let may_link = !{ scanner }.keyword("subgraph") && styling(&mut scanner).is_none();
    let mut parts = Vec::new();
    loop {
        parts.push(line.clone());
        parts.extend_from_slice(rest_of_label(line, lines).unwrap_or_default());
        let is_open = parts.last().is_some_and(ends_in_link);
        let goes_on = may_link && lines.peek().is_some_and(|next| is_open || starts_with_link(next));
        if !goes_on {
            return Some(lines::join(&parts, opening));
        }
        line = lines.next()?;
    }
}

fn rest_of_label<'a>(line: &Text, lines: &mut Lines<'a>) -> Option<&'a [Text]> {
    let count = |line: &Text, sign: char| line.text.matches(sign).count();
    let unquoted = |sign: char| line.text.split('"').step_by(2).map(|part| part.matches(sign).count()).sum::<usize>();
    if count(line, '"') % 2 == 1 {
        lines.soon_through(|line| count(line, '"') % 2 == 1)
    } else if line.text.ends_with("@{") {
        lines.soon_through(|line| line.text.contains('}'))
    } else if unquoted('[') > unquoted(']') {
        lines.soon_through(|line| count(line, ']') > count(line, '['))
    } else if line.text.contains(">|") && unquoted('|') % 2 == 1 {
        lines.soon_through(|line| count(line, '|') % 2 == 1)
    } else {
        None
    }
}

fn ends_in_link(line: &Text) -> bool {
    let shaft = line.text.strip_suffix(['>', 'x', 'o']).unwrap_or(line.as_str());
    ["--", "==", "-.", ".-", "~~~", "|"].iter().any(|end| shaft.ends_with(end))
}

/// Whoever starts a line with `x-->` means a node called `x`, so a cross or a circle counts only with its twin.
fn starts_with_link(line: &Text) -> bool {
    let shaft = line.text.strip_prefix('<').unwrap_or(line.as_str());
    ["--", "==", "-.", ".-", "~~~", "x--x ", "o--o "].iter().any(|start| shaft.starts_with(start))
}
