//! Takes the styling out of labels, to leave the words that the picture shows.
//!
//! OCL is full of signs that are also markup, so only what can hardly be anything else is taken out.

use alloc::string::String;

use super::scanner::is_word;
use crate::source::Text;

const BARE_TAGS: [&str; 13] = ["b", "i", "u", "s", "w", "em", "strong", "del", "strike", "sub", "sup", "plain", "code"];
const TAGS_WITH_SETTINGS: [&str; 9] = ["color", "size", "font", "back", "img", "span", "u", "s", "w"];
const ENTITIES: [(&str, char); 9] = [
    ("lt", '<'),
    ("gt", '>'),
    ("amp", '&'),
    ("quot", '"'),
    ("apos", '\''),
    ("nbsp", ' '),
    ("semi", ';'),
    ("laquo", '\u{ab}'),
    ("raquo", '\u{bb}'),
];
/// It comes with text that is pasted from a page or a chat, and looks like any space.
const NO_BREAK_SPACE: char = '\u{a0}';
/// How far ahead the end of a tag, link or string is looked for, which keeps a pass linear.
const REACH: usize = 512;

/// A PlantUML label without its Creole and HTML.
pub(super) fn plantuml(label: &Text) -> Text {
    let mut open_marks = [false; 3];
    rewrite(&unwrap(label.trim(), &["**", "//", "\"\"", "__", "--", "~~"]), |rest, plain| {
        string(rest, plain)
            .or_else(|| escape(rest, plain))
            .or_else(|| emphasis(rest, plain, &mut open_marks))
            .or_else(|| link(rest, plain))
            .or_else(|| tag(rest, plain))
            .or_else(|| entity(rest.strip_prefix("&#")?, plain).map(|length| length + 2))
    })
}

/// A Mermaid label without its HTML, Markdown and entity codes.
pub(super) fn mermaid(label: &Text) -> Text {
    rewrite(&unwrap(label.trim(), &["`", "**"]), html)
}

/// The same for the kinds of Mermaid diagram in which `\n` also breaks a line.
pub(super) fn mermaid_with_escapes(label: &Text) -> Text {
    let mut is_quoted = false;
    rewrite(&unwrap(label.trim(), &["`", "**"]), |rest, plain| {
        is_quoted ^= rest.starts_with('\'') && (is_quoted || !plain.ends_with(is_word));
        if rest.starts_with("\\n") && !is_quoted { escape(rest, plain) } else { html(rest, plain) }
    })
}

/// Takes off the quotes that go round the whole text.
pub(super) fn unquoted(text: Text) -> Text {
    unwrap(text, &["\""])
}

fn html(rest: &str, plain: &mut String) -> Option<usize> {
    tag(rest, plain).or_else(|| {
        let name = ["&#", "#", "&"].iter().find_map(|start| rest.strip_prefix(start))?;
        Some(rest.len() - name.len() + entity(name, plain)?)
    })
}

/// Copies the label. Where `markup` knows what comes next, it writes the replacement and says how much it replaces.
fn rewrite(label: &Text, mut markup: impl FnMut(&str, &mut String) -> Option<usize>) -> Text {
    let mut plain = String::with_capacity(label.text.len());
    let mut rest = label.as_str();
    while let Some(c) = rest.chars().next() {
        let length = markup(rest, &mut plain).unwrap_or_else(|| {
            plain.push(if c == NO_BREAK_SPACE { ' ' } else { c });
            c.len_utf8()
        });
        rest = &rest[length..];
    }
    Text::new(plain, label.span).trim()
}

/// Takes off the marks that go round the whole label.
fn unwrap(mut label: Text, marks: &[&str]) -> Text {
    while let Some(mark) = marks.iter().find(|&mark| {
        let inner = label.text.strip_prefix(mark).and_then(|rest| rest.strip_suffix(mark));
        inner.is_some_and(|inner| !inner.is_empty() && !inner.contains(mark))
    }) {
        label = label.slice(mark.len()..label.text.len() - mark.len());
    }
    label
}

fn near(rest: &str) -> &str {
    &rest[..rest.floor_char_boundary(REACH)]
}

/// An OCL string is kept as it is, unless it has a character's code. An apostrophe after a letter starts none.
fn string(rest: &str, plain: &mut String) -> Option<usize> {
    let inner = near(rest).strip_prefix('\'').filter(|_| !plain.ends_with(is_word))?;
    let mut escaped = false;
    let length = 2 + inner.find(|c| {
        let closes = c == '\'' && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    })?;
    let string = Some(&rest[..length]).filter(|string| !string.contains("&#"))?;
    plain.push_str(string);
    Some(length)
}

/// Replacements are as long as what they replace where they can be, so that columns stay exact.
fn escape(rest: &str, plain: &mut String) -> Option<usize> {
    match rest.as_bytes() {
        [b'\\', b'n' | b'l' | b'r', ..] => plain.push_str(" \n"),
        [b'\\', b't', ..] => plain.push_str("  "),
        [b'\\', b'\\', ..] => plain.push('\\'),
        [b'~', sign, ..] if b"=*_-/\"[]<#.".contains(sign) => plain.push(char::from(*sign)),
        _ => return None,
    }
    Some(2)
}

/// A pair of marks round some words.
fn emphasis(rest: &str, plain: &str, open_marks: &mut [bool; 3]) -> Option<usize> {
    let (mark, open) = ["**", "//", "\"\""].into_iter().zip(open_marks).find(|(mark, _)| rest.starts_with(mark))?;
    let after = near(&rest[2..]);
    let opens = (plain.is_empty() || plain.ends_with([' ', '\n', '(']))
        && after.starts_with(|c| is_word(c) || c == '<')
        && after.contains(mark);
    (*open || opens).then(|| {
        *open = !*open;
        2
    })
}

/// `[[address{tooltip} words]]` shows its words, or else its address.
fn link(rest: &str, plain: &mut String) -> Option<usize> {
    let (inner, _) = near(rest).strip_prefix("[[")?.split_once("]]")?;
    let words = inner.split_once('}').or_else(|| inner.split_once(' ')).map_or(inner, |(_, words)| words);
    plain.push_str(words.trim());
    Some(inner.len() + 4)
}

fn tag(rest: &str, plain: &mut String) -> Option<usize> {
    let (inner, _) = near(rest).strip_prefix('<')?.split_once('>')?;
    let length = inner.len() + 2;
    let name = inner.trim_start_matches('/');
    let (name, settings) = name.split_at(name.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(name.len()));
    let is_among = |names: &[&str]| names.iter().any(|known| name.eq_ignore_ascii_case(known));
    if is_among(&["br"]) && matches!(settings.trim(), "" | "/") {
        plain.extend(core::iter::repeat_n(' ', length - 1).chain(['\n']));
        return Some(length);
    }
    if let Some(code) = inner.strip_prefix("U+") {
        plain.push(char::from_u32(u32::from_str_radix(code, 16).ok()?)?);
        return Some(length);
    }
    let is_type_argument = inner.starts_with(char::is_uppercase) && plain.ends_with(is_word);
    let is_stereotype = plain.ends_with('<');
    let is_picture = inner.strip_prefix(['&', '$', ':']).is_some_and(|name| !name.contains(' '));
    let is_style = match settings.chars().next() {
        None => is_among(&BARE_TAGS) || (inner.starts_with('/') && is_among(&TAGS_WITH_SETTINGS)),
        Some(':') => is_among(&TAGS_WITH_SETTINGS),
        Some(' ' | '=') => name.len() > 1 && is_among(&TAGS_WITH_SETTINGS) && !settings.trim().contains(" and "),
        Some(_) => false,
    };
    (is_picture || (is_style && !is_type_argument && !is_stereotype)).then_some(length)
}

/// A character's name or number and the `;` after it.
fn entity(rest: &str, plain: &mut String) -> Option<usize> {
    let (name, _) = near(rest).split_once(';')?;
    let named = || ENTITIES.iter().find(|(known, _)| *known == name).map(|&(_, c)| c);
    plain.push(name.parse().ok().and_then(char::from_u32).or_else(named)?);
    Some(name.len() + 1)
}
