//! The signs of Creole and Markdown: pairs round some words, as in `**book**(item)`, and headings and rules.

use super::{Plain, REACH, near};
use crate::scanner::is_word;

pub(super) const CREOLE: &[&str] = &["**", "//", "\"\"", "__", STRIKE, "~~"];
pub(super) const MARKDOWN: &[&str] = &["`", "**", "__"];
pub(super) const STRIKE: &str = "--";

/// The marks that are open, each with the length of the text that is left at its partner.
#[derive(Default)]
pub(super) struct Open(Vec<(&'static str, usize)>);

/// One of a pair of `marks` round some words.
pub(super) fn pair(rest: &str, plain: &mut Plain, marks: &[&'static str]) -> Option<usize> {
    let mark = *marks.iter().find(|&mark| rest.starts_with(mark))?;
    if let Some(index) = plain.open.0.iter().position(|&(open, _)| open == mark) {
        (rest.len() <= plain.open.0[index].1).then(|| plain.open.0.swap_remove(index))?;
        if mark == STRIKE {
            plain.strikes.end(plain.text.len());
        }
    } else {
        let after = &rest[mark.len()..];
        let length = whole_line(mark, &plain.text, after).or_else(|| some_words(mark, &plain.text, after, marks))?;
        plain.open.0.push((mark, after.len() - length));
        if mark == STRIKE {
            plain.strikes.start(plain.text.len());
        }
    }
    Some(mark.len())
}

/// The length of the words, if the mark and its partner go round a whole line.
fn whole_line(mark: &str, before: &str, after: &str) -> Option<usize> {
    let words = is_line_start(before).then(|| line(after))?.trim_end().strip_suffix(mark)?;
    (!words.contains(mark) && words.contains(is_word)).then_some(words.len())
}

/// The length of the words, if the mark is placed as no operator, address or name would have it.
fn some_words(mark: &str, before: &str, after: &str, marks: &[&str]) -> Option<usize> {
    let is_address = mark == "//" && before.ends_with(':');
    // The others are also parts of names, operators and paths.
    let opens_anywhere = matches!(mark, "**" | "\"\"" | "`");
    let may_open =
        opens_anywhere || before.is_empty() || (before.ends_with([' ', '\n', '(', '.', ':', ',', '[']) && !is_address);
    let starts_words = after.starts_with(|c| is_word(c) || "<:@[{?=\u{ab}".contains(c))
        || marks.iter().any(|&other| other != mark && after.starts_with(other));
    (may_open && starts_words).then_some(())?;
    let length = if mark == STRIKE { line(after) } else { near(after) }.find(mark).filter(|&length| length > 0)?;
    // `x --1 --2` and `m(__a, __b)` have no pair.
    let is_sign = matches!(mark, STRIKE | "__")
        && (after[..length].ends_with(' ') || after[length + mark.len()..].starts_with(is_word));
    (!is_sign).then_some(length)
}

/// A rule such as `----`, with its line break, or the signs of a heading, which has at least `level` of `=`.
pub(super) fn heading_or_rule(rest: &str, plain: &mut Plain, level: usize) -> Option<usize> {
    let sign = rest.chars().next().filter(|sign| "=-_.".contains(*sign))?;
    let starts_line = is_line_start(&plain.text);
    let line = (starts_line || (sign == '=' && plain.heading.is_some())).then(|| line(rest))?;
    let words = line.trim_start_matches(sign);
    let (signs, is_last) = (line.len() - words.len(), words.trim().is_empty());
    if plain.heading.is_some() && sign == '=' && is_last {
        return Some(line.len());
    }
    if !starts_line {
        return None;
    }
    if is_last && signs >= 4 {
        let line_break = ["\n", "\\n"].iter().find(|&it| rest[line.len()..].starts_with(it));
        return Some(line.len() + line_break.map_or(0, |it| it.len()));
    }
    (sign == '=' && signs >= level && !is_last).then(|| {
        plain.heading = Some(plain.text.len());
        signs
    })
}

/// The text up to a line break, which may be written `\n`.
fn line(rest: &str) -> &str {
    let near = near(rest);
    let is_break = |&at: &usize| near[at..].starts_with('\n') || near[at + 1..].starts_with(['n', 'l', 'r']);
    &near[..near.match_indices(['\n', '\\']).map(|(at, _)| at).find(is_break).unwrap_or(near.len())]
}

pub(super) fn is_line_start(before: &str) -> bool {
    before.bytes().rev().take(REACH).find(|&byte| byte != b' ').is_none_or(|byte| byte == b'\n')
}
