//! Takes the styling out of labels, to leave the words that the picture shows.
//!
//! OCL is full of signs that are also markup, so only what can hardly be anything else is taken out.

mod marks;
pub(super) mod stereotype;
mod strike;

use base::source::Text;

use self::strike::Strikes;
use super::scanner::is_word;

const BARE_TAGS: [&str; 13] = ["b", "i", "u", "s", "w", "em", "strong", "del", "strike", "sub", "sup", "plain", "code"];
const TAGS_WITH_SETTINGS: [&str; 11] = ["color", "size", "font", "back", "img", "span", "u", "s", "w", "strike", "del"];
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

/// The words of a label. Those that are struck through are left out, unless the label as such is.
#[derive(Clone)]
pub(super) struct Label {
    pub text: Text,
    /// Its call or all of its words are struck through.
    pub is_struck: bool,
}

/// The words so far, and the styling that is in force after them.
#[derive(Default)]
struct Plain {
    text: String,
    open: marks::Open,
    strikes: Strikes,
    /// Where the words of the heading on this line start.
    heading: Option<usize>,
}

/// A PlantUML label without its Creole and HTML.
pub(super) fn plantuml(label: &Text) -> Text {
    plantuml_message(label).text
}

/// One `=` starts a heading too, but in a label it is the notation's, as in `=total`.
pub(super) fn plantuml_message(label: &Text) -> Label {
    creole(label, 2)
}

pub(super) fn plantuml_head(head: &Text) -> Text {
    creole(head, 1).text
}

fn creole(label: &Text, heading_level: usize) -> Label {
    let whole = unwrap(label.trim(), &["**", "//", "\"\"", "__", "~~"]);
    rewrite(&whole, |rest, plain| {
        plain.heading.take_if(|start| plain.text[*start..].ends_with('\n'));
        string(rest, &mut plain.text)
            .or_else(|| escape(rest, &mut plain.text))
            .or_else(|| marks::heading_or_rule(rest, plain, heading_level))
            .or_else(|| marks::pair(rest, plain, marks::CREOLE))
            .or_else(|| number(rest))
            .or_else(|| link(rest, &mut plain.text))
            .or_else(|| tag(rest, plain))
            .or_else(|| entity(rest.strip_prefix("&#")?, &mut plain.text).map(|length| length + 2))
    })
}

/// A label of a Mermaid sequence diagram without its HTML, Markdown and entity codes.
pub(super) fn mermaid(label: &Text) -> Label {
    markdown(label, false)
}

/// The same for the kinds of Mermaid diagram in which `\n` also breaks a line.
pub(super) fn mermaid_with_escapes(label: &Text) -> Text {
    markdown(label, true).text
}

fn markdown(label: &Text, has_escapes: bool) -> Label {
    let mut is_quoted = false;
    rewrite(&unwrap(label.trim(), marks::MARKDOWN), |rest, plain| {
        is_quoted ^= rest.starts_with('\'') && (is_quoted || !plain.text.ends_with(is_word));
        if is_quoted {
            html(rest, plain)
        } else if has_escapes && rest.starts_with("\\n") {
            escape(rest, &mut plain.text)
        } else {
            marks::pair(rest, plain, marks::MARKDOWN).or_else(|| html(rest, plain))
        }
    })
}

/// Takes off the quotes that go round the whole text.
pub(super) fn unquoted(text: Text) -> Text {
    unwrap(text, &["\""])
}

fn html(rest: &str, plain: &mut Plain) -> Option<usize> {
    tag(rest, plain).or_else(|| {
        let name = ["&#", "#", "&"].iter().find_map(|start| rest.strip_prefix(start))?;
        Some(rest.len() - name.len() + entity(name, &mut plain.text)?)
    })
}

/// Copies the label. Where `markup` knows what comes next, it writes the replacement and says how much it replaces.
fn rewrite(label: &Text, mut markup: impl FnMut(&str, &mut Plain) -> Option<usize>) -> Label {
    let mut plain = Plain::default();
    let mut rest = label.as_str();
    while let Some(c) = rest.chars().next() {
        let length = markup(rest, &mut plain).unwrap_or_else(|| {
            plain.text.push(if c == NO_BREAK_SPACE { ' ' } else { c });
            c.len_utf8()
        });
        rest = &rest[length..];
    }
    plain.strikes.apply(Text::new(plain.text, label.span))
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

/// The message's number, with the punctuation that sets it off from the words.
fn number(rest: &str) -> Option<usize> {
    let after = [("[", "]"), ("(", ")"), ("", "")]
        .iter()
        .find_map(|(open, close)| rest.strip_prefix(open)?.strip_prefix("%autonumber%")?.strip_prefix(close))?;
    let after = [". ", ": ", ") ", " - ", " : "].iter().find_map(|sign| after.strip_prefix(sign)).unwrap_or(after);
    Some(rest.len() - after.len())
}

/// `[[address{tooltip} words]]` shows its words, or else its address.
fn link(rest: &str, plain: &mut String) -> Option<usize> {
    let (inner, _) = near(rest).strip_prefix("[[")?.split_once("]]")?;
    let words = inner.split_once('}').or_else(|| inner.split_once(' ')).map_or(inner, |(_, words)| words);
    plain.push_str(words.trim());
    Some(inner.len() + 4)
}

fn tag(rest: &str, Plain { text: plain, strikes, .. }: &mut Plain) -> Option<usize> {
    let (inner, _) = near(rest).strip_prefix('<')?.split_once('>')?;
    let length = inner.len() + 2;
    let name = inner.trim_start_matches('/');
    let (name, settings) = name.split_at(name.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(name.len()));
    let is_among = |names: &[&str]| names.iter().any(|known| name.eq_ignore_ascii_case(known));
    if is_among(&["br"]) && matches!(settings.trim(), "" | "/") {
        plain.extend(std::iter::repeat_n(' ', length - 1).chain(['\n']));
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
    let is_style = is_style && !is_type_argument && !is_stereotype;
    match (is_style && is_among(&["s", "strike", "del"]), inner.starts_with('/')) {
        (true, false) => strikes.start(plain.len()),
        (true, true) => strikes.end(plain.len()),
        (false, _) => {}
    }
    (is_picture || is_style).then_some(length)
}

/// A character's name or number and the `;` after it.
fn entity(rest: &str, plain: &mut String) -> Option<usize> {
    let (name, _) = near(rest).split_once(';')?;
    let named = || ENTITIES.iter().find(|(known, _)| *known == name).map(|&(_, c)| c);
    plain.push(name.parse().ok().and_then(char::from_u32).or_else(named)?);
    Some(name.len() + 1)
}
