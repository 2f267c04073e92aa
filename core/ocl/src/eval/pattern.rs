//! Matches Java's regular expressions without a JVM, where the result is sure to be Java's.
//!
//! A pattern is read piece by piece, and taken only if both engines are known to read each piece alike. Anything else,
//! such as look-around, `\p{L}`, a possessive repeat or the flags `m`, `u`, `x` and `U`, is left to the program's engine.

use regex_lite::Regex;

/// What ends a line in Java.
const LINE_ENDS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

/// A pattern that has to match all of a string.
pub(crate) fn whole_match(pattern: &str) -> Option<Regex> {
    let translated = translate(pattern)?;
    // On its own first, or `a)(b` would pass.
    Regex::new(&translated).and_then(|_| Regex::new(&format!(r"\A(?:{translated})\z"))).ok()
}

/// Java's `$` also matches before a last line end, which shows only if more of the pattern follows it.
pub(super) fn needs_java(pattern: &str, text: &str) -> bool {
    text.ends_with(LINE_ENDS) && pattern.trim_end_matches(['$', ')']).contains('$')
}

fn translate(pattern: &str) -> Option<String> {
    let dots_match_all = ["(?s)", "(?is)", "(?si)"].into_iter().find(|flags| pattern.starts_with(flags));
    let mut translated = String::from(dots_match_all.unwrap_or_default());
    let (mut rest, mut is_repeated) = (&pattern[translated.len()..], false);
    while let Some(first) = rest.chars().next() {
        let is_repeat = matches!(first, '*' | '+' | '?' | '{');
        let length = match first {
            _ if is_repeat && is_repeated => return None,
            _ if is_repeat => repeat(rest)?,
            '\\' if rest[1..].starts_with(['A', 'z']) => 2,
            '\\' => escape(rest)?,
            '[' => class(rest)?,
            '(' if rest.starts_with("(?") => group(rest)?,
            _ => first.len_utf8(),
        };
        if first == '.' && dots_match_all.is_none() {
            translated.extend("[^".chars().chain(LINE_ENDS).chain([']']));
        } else {
            translated += &rest[..length];
        }
        (rest, is_repeated) = (&rest[length..], is_repeat);
    }
    Some(translated)
}

// Each of these gives the length of the piece that `text` starts with, if the engines agree on it.

fn repeat(text: &str) -> Option<usize> {
    let mut length = 1;
    if let Some(inside) = text.strip_prefix('{') {
        let bounds = inside.split_once('}')?.0;
        let is_plain = !bounds.starts_with(',') && bounds.chars().all(|c| c.is_ascii_digit() || c == ',');
        length = is_plain.then_some(bounds.len() + 2)?;
    }
    Some(length + usize::from(text[length..].starts_with('?')))
}

fn escape(text: &str) -> Option<usize> {
    let hex = |digits: usize| text.get(2..2 + digits)?.chars().all(|c| c.is_ascii_hexdigit()).then_some(2 + digits);
    match text[1..].chars().next()? {
        'x' => hex(2),
        'u' => hex(4),
        '<' | '>' => None,
        letter => (letter == ' ' || letter.is_ascii_punctuation() || "dDsSwWtnrfa".contains(letter)).then_some(2),
    }
}

fn class(text: &str) -> Option<usize> {
    let start = if text.starts_with("[^") { 2 } else { 1 };
    let mut length = start;
    loop {
        let rest = &text[length..];
        length += match rest.chars().next()? {
            ']' => return (length > start).then_some(length + 1),
            '[' => return None,
            _ if rest.starts_with("&&") || rest.starts_with("--") => return None,
            '\\' => escape(rest)?,
            other => other.len_utf8(),
        };
    }
}

fn group(text: &str) -> Option<usize> {
    if let Some(named) = text.strip_prefix("(?<") {
        let name = named.split_once('>')?.0;
        return name.chars().all(|c| c.is_ascii_alphanumeric()).then_some(name.len() + 4);
    }
    ["(?:", "(?i)", "(?i:", "(?-i)", "(?-i:"].into_iter().find(|opening| text.starts_with(opening)).map(str::len)
}
