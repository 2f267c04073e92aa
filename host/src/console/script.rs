//! Finds the parts of typed text that lie outside strings and brackets.

use std::ops::Range;

/// Each character outside strings and comments, with its offset and the number of brackets around it.
fn marks(text: &str) -> impl Iterator<Item = (usize, char, usize)> + '_ {
    let (mut depth, mut quote, mut is_escaped) = (0_usize, None, false);
    text.char_indices().filter_map(move |(at, next)| {
        match (quote, next) {
            (Some(_), '\n') => (quote, is_escaped) = (None, false),
            (Some(end), _) => {
                quote = quote.filter(|_| is_escaped || next != end);
                is_escaped = !is_escaped && next == '\\';
                return None;
            }
            (None, '\'' | '"') => quote = Some(next),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        Some((at, next, depth))
    })
}

/// The text without comment lines, and with a line that ends in `\` or `:` joined to the next.
fn joined(text: &str) -> String {
    let is_comment = |line: &&str| ["#", "//", "--"].iter().any(|mark| line.starts_with(mark));
    let lines = text.lines().map(|line| line.trim_start_matches('\u{feff}').trim()).filter(|line| !is_comment(line));
    let ended = lines.map(|line| match line.strip_suffix('\\') {
        Some(start) => format!("{start} "),
        None => format!("{line}{}", if line.ends_with(':') { ' ' } else { '\n' }),
    });
    ended.collect()
}

/// Whether the text needs no further line.
pub fn is_complete(text: &str) -> bool {
    let text = joined(text);
    !text.ends_with(' ') && marks(&text).last().is_none_or(|(_, _, depth)| depth == 0)
}

/// The commands in a script or a block. Each ends at a `;` or with its line.
pub fn statements(text: &str) -> Vec<String> {
    split(&joined(text), &[';', '\n'])
}

pub(super) fn split(text: &str, separators: &[char]) -> Vec<String> {
    let ends = marks(text).filter(|(_, mark, depth)| *depth == 0 && separators.contains(mark)).map(|(at, ..)| at);
    let mut start = 0;
    let parts = ends.chain([text.len()]).map(|end| text[std::mem::replace(&mut start, end + 1)..end].trim());
    parts.filter(|part| !part.is_empty()).map(String::from).collect()
}

/// The words of an expression that are not members, each with its `$` or `@` if it has one.
pub fn mentions(expression: &str) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    for (at, mark, _) in marks(expression).filter(|&(_, mark, _)| mark.is_alphanumeric() || "_$@".contains(mark)) {
        match words.last_mut() {
            Some(word) if word.end == at => word.end += mark.len_utf8(),
            _ => words.push(at..at + mark.len_utf8()),
        }
    }
    words.retain(|word| expression[..word.start].strip_suffix('.').is_none_or(|before| before.ends_with('.')));
    words
}
