//! Cuts OCL text into tokens, one at a time, and reads what string literals stand for.

use base::source::{Span, Text};
use base::utf16;

/// Longer marks come before those that they start with. Java's operators are here so that they can be put right.
const MARKS: [&str; 14] = ["?->", "...", "->", "?.", "::", ":=", "..", "<=", ">=", "<>", "==", "!=", "&&", "||"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name or a keyword. Only its place tells which, since Java's members may be called anything.
    Word,
    /// `_'any text'`.
    EscapedName,
    Integer,
    Real,
    String,
    Mark,
    /// A string or comment that is never closed.
    Bad,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
    pub starts_line: bool,
    pub(super) start: usize,
}

impl Token<'_> {
    pub(super) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is(&self, word_or_mark: &str) -> bool {
        self.text == word_or_mark
    }

    pub fn is_name(&self) -> bool {
        matches!(self.kind, TokenKind::Word | TokenKind::EscapedName)
    }
}

/// The first token at or after the offset `from`.
pub(super) fn token(text: &Text, from: usize) -> Token<'_> {
    let all = text.as_str();
    let rest = skip_blanks(&all[from..]);
    let start = all.len() - rest.len();
    let (kind, length) = measure(rest);
    let starts_line = from == 0 || all[from..start].contains('\n');
    Token { kind, text: &rest[..length], span: text.span_of(start..start + length), starts_line, start }
}

fn skip_blanks(mut rest: &str) -> &str {
    loop {
        rest = rest.trim_start();
        if rest.starts_with("--") || rest.starts_with("//") {
            rest = rest.trim_start_matches(|c| c != '\n');
        } else if let Some((_, after)) = rest.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
            rest = after;
        } else {
            return rest;
        }
    }
}

fn measure(rest: &str) -> (TokenKind, usize) {
    let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    match rest.chars().next() {
        None => (TokenKind::End, 0),
        Some('\'' | '"') => quoted(rest, 0, TokenKind::String),
        Some('_') if rest.starts_with("_'") => quoted(rest, 1, TokenKind::EscapedName),
        Some('/') if rest.starts_with("/*") => (TokenKind::Bad, 2),
        Some('0'..='9') => number(rest.as_bytes()),
        Some(first) if in_word(first) => (TokenKind::Word, rest.find(|c| !in_word(c)).unwrap_or(rest.len())),
        Some(first) => {
            (TokenKind::Mark, MARKS.iter().find(|mark| rest.starts_with(**mark)).map_or(first.len_utf8(), |m| m.len()))
        }
    }
}

fn quoted(rest: &str, opening: usize, kind: TokenKind) -> (TokenKind, usize) {
    let bytes = rest.as_bytes();
    let mut at = opening + 1;
    while let Some(&byte) = bytes.get(at) {
        if byte == bytes[opening] {
            return (kind, at + 1);
        }
        at += if byte == b'\\' { 2 } else { 1 };
    }
    (TokenKind::Bad, opening + 1)
}

fn number(bytes: &[u8]) -> (TokenKind, usize) {
    let digits = |from: usize| bytes.iter().skip(from).take_while(|byte| byte.is_ascii_digit()).count();
    let whole = digits(0);
    let mut end = whole;
    if bytes.get(end) == Some(&b'.') && digits(end + 1) > 0 {
        end += 1 + digits(end + 1);
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let exponent = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        if digits(exponent) > 0 {
            end = exponent + digits(exponent);
        }
    }
    (if end == whole { TokenKind::Integer } else { TokenKind::Real }, end)
}

/// What a string or an escaped name stands for. A backslash that starts no escape stays, as the one in `'\d+'` should.
pub(super) fn unquote(token: &str) -> String {
    let mut rest = &token[1 + usize::from(token.starts_with('_'))..token.len() - 1];
    // In code units, so that two `\u` escapes can make one character.
    let mut units: Vec<u16> = Vec::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let code = |digits: usize| {
            let hex = escape.get(1..=digits).filter(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
            Some((u16::from_str_radix(hex, 16).ok()?, digits + 1))
        };
        let known = match escape.bytes().next() {
            Some(b'b') => Some((8, 1)),
            Some(b't') => Some((9, 1)),
            Some(b'n') => Some((10, 1)),
            Some(b'f') => Some((12, 1)),
            Some(b'r') => Some((13, 1)),
            Some(itself @ (b'\\' | b'\'' | b'"')) => Some((itself.into(), 1)),
            Some(b'x') => code(2),
            Some(b'u') => code(4),
            _ => None,
        };
        let (unit, length) = known.unwrap_or((b'\\'.into(), 0));
        units.push(unit);
        rest = &escape[length..];
    }
    units.extend(rest.encode_utf16());
    utf16::decode(units)
}
