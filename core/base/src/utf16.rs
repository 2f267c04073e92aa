//! Keeps UTF-16 strings, which may hold half of a surrogate pair, in Rust's, which may not.
//!
//! Each half stands as one of the last 2,048 code points, which are for private use: U+D83D is U+10F83D. So that no two
//! strings become the same, a real character from that range stands as its two halves.

use crate::event::Datum;

const HALVES: std::ops::RangeInclusive<u32> = 0xd800..=0xdfff;
const SHIFT: u32 = 0x10_f800 - 0xd800;

/// The character that stands for a code point, or for half of a pair.
pub fn character(code: u32) -> char {
    char::from_u32(if HALVES.contains(&code) { code + SHIFT } else { code }).unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// The half that a character stands for, if any.
pub fn half(character: char) -> Option<u16> {
    u32::from(character).checked_sub(SHIFT).filter(|code| HALVES.contains(code)).map(|code| code as u16)
}

pub fn decode(units: impl IntoIterator<Item = u16>) -> String {
    let units = units.into_iter();
    let mut text = String::with_capacity(units.size_hint().0);
    for decoded in char::decode_utf16(units) {
        match decoded {
            Ok(real) if half(real).is_none() => text.push(real),
            Ok(real) => text.extend(real.encode_utf16(&mut [0; 2]).iter().map(|&unit| character(unit.into()))),
            Err(lone) => text.push(character(lone.unpaired_surrogate().into())),
        }
    }
    text
}

pub fn encode(text: &str) -> impl Iterator<Item = u16> + '_ {
    text.chars().flat_map(|character| {
        let mut units = [half(character).unwrap_or(0), 0];
        let length = if units[0] == 0 { character.encode_utf16(&mut units).len() } else { 1 };
        units.into_iter().take(length)
    })
}

/// The text's characters, of which one that stands as its two halves is one.
pub fn characters(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut ahead = text.chars();
        let first = ahead.next()?;
        let is_pair = matches!(half(first), Some(..0xdc00)) && matches!(ahead.next().and_then(half), Some(0xdc00..));
        let character;
        (character, text) = text.split_at(first.len_utf8() * (1 + usize::from(is_pair)));
        Some(character)
    })
}

/// How many [`characters`] it has.
pub fn count(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { characters(text).count() }
}

/// Two halves that meet make a character.
pub fn concat(first: &str, second: &str) -> String {
    if second.chars().next().and_then(half).is_some() {
        decode(encode(first).chain(encode(second)))
    } else {
        [first, second].concat()
    }
}

impl Datum {
    /// The string of these code units, which need not be well-formed.
    pub fn from_utf16(units: &[u16]) -> Self {
        Self::Str(decode(units.iter().copied()).into())
    }

    /// The code units of the text of a [`Str`](Self::Str).
    pub fn utf16_of(text: &str) -> impl Iterator<Item = u16> + '_ {
        encode(text)
    }
}
