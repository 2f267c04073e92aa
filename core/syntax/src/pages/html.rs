//! The HTML that diagrams are wrapped in: `<pre class="mermaid">`, and entities such as `&gt;`.

use std::iter::repeat_n;
use std::mem::take;

use base::source::Text;

use super::block::{Block, Language};
use crate::scanner::Scanner;

const ENTITIES: [(&str, char); 7] =
    [("lt", '<'), ("gt", '>'), ("amp", '&'), ("quot", '"'), ("apos", '\''), ("nbsp", ' '), ("commat", '@')];

/// Javadoc's ways to write a sign that it would otherwise act on.
const INLINE_TAGS: [&str; 2] = ["{@literal ", "{@code "];

/// The block of a `<div>` or `<pre>` that starts this line, if its class is a language.
pub(super) fn element(line: &Text, rest: &mut &[Text]) -> Option<Block> {
    let mut scanner = Scanner::new(line);
    let close = if scanner.keyword_in(&["<div", "<pre"])? == "<div" { "</div>" } else { "</pre>" };
    let attributes = scanner.until(">")?;
    let classes = attributes.text.split_once("class=")?.1.trim_start_matches(['"', '\'']).split(['"', '\'']).next()?;
    // A class `uml` is as likely to be on a frame round an image.
    let language = classes.split(' ').filter(|&class| class != "uml").find_map(Language::named)?;
    let (mut block, mut next) = (Block::new(language, line.span, vec![]), Some(scanner.rest()));
    while let Some(line) = next {
        let end = line.text.find(close);
        block.lines.push(unescape(&line.slice(0..end.unwrap_or(line.text.len()))));
        next = if end.is_some() { None } else { rest.split_off_first().cloned() };
    }
    Some(block)
}

/// The line as a browser shows it, trimmed.
///
/// What an entity saves in length is made up for at the next blank outside quotes, so that later words keep their
/// columns: `a -&gt; b` becomes `a ->    b`.
pub(super) fn unescape(line: &Text) -> Text {
    let mut plain = String::with_capacity(line.text.len());
    let (mut rest, mut owed, mut quote) = (line.as_str(), 0, None);
    while let Some(first) = rest.chars().next() {
        let (c, length) = entity(rest).or_else(|| inline_tag(rest)).unwrap_or((first, first.len_utf8()));
        owed += length - c.len_utf8();
        if c == ' ' && quote.is_none() {
            plain.extend(repeat_n(' ', take(&mut owed)));
        } else if matches!(c, '"' | '\'') {
            quote = if quote == Some(c) { None } else { quote.or(Some(c)) };
        }
        plain.push(c);
        rest = &rest[length..];
    }
    plain.extend(repeat_n(' ', owed));
    Text::new(plain, line.span).trim()
}

/// The character, and the length of its code.
fn entity(text: &str) -> Option<(char, usize)> {
    const LONGEST_NAME: usize = 8;
    let name = text.strip_prefix('&')?;
    let name = &name[..name.bytes().take(LONGEST_NAME + 1).position(|byte| byte == b';')?];
    let c = match name.strip_prefix('#') {
        Some(number) => {
            let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |digits| (digits, 16));
            char::from_u32(u32::from_str_radix(digits, radix).ok()?).filter(|c| !c.is_control())?
        }
        None => ENTITIES.iter().find(|(known, _)| *known == name)?.1,
    };
    Some((c, name.len() + 2))
}

fn inline_tag(text: &str) -> Option<(char, usize)> {
    let inner = INLINE_TAGS.iter().find_map(|tag| text.strip_prefix(tag))?;
    let c = inner.chars().next()?;
    Some((c, text.len() - inner[c.len_utf8()..].strip_prefix('}')?.len()))
}
