//! Makes edits in a file's bytes, so that all else stays: its encoding, its line ends, and bytes that are no text.

use report::Edit;

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    /// With the way from two bytes to their unit, and back.
    Utf16(fn([u8; 2]) -> u16, fn(u16) -> [u8; 2]),
}

impl Encoding {
    /// With the length of the byte order mark.
    fn of(bytes: &[u8]) -> (Self, usize) {
        match bytes {
            [0xff, 0xfe, ..] => (Self::Utf16(u16::from_le_bytes, u16::to_le_bytes), 2),
            [0xfe, 0xff, ..] => (Self::Utf16(u16::from_be_bytes, u16::to_be_bytes), 2),
            [0xef, 0xbb, 0xbf, ..] => (Self::Utf8, 3),
            _ => (Self::Utf8, 0),
        }
    }

    /// The characters that a reader sees, each with the number of its bytes.
    fn characters(self, bytes: &[u8]) -> Vec<(char, usize)> {
        const UNREADABLE: char = char::REPLACEMENT_CHARACTER;
        if let Self::Utf16(unit, _) = self {
            let decoded = char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit));
            return decoded.map(|it| it.unwrap_or(UNREADABLE)).map(|it| (it, 2 * it.len_utf16())).collect();
        }
        let chunks = bytes.utf8_chunks().flat_map(|chunk| {
            let invalid = Some((UNREADABLE, chunk.invalid().len())).filter(|it| it.1 > 0);
            chunk.valid().chars().map(|it| (it, it.len_utf8())).chain(invalid)
        });
        chunks.collect()
    }

    fn encode(self, text: &str) -> Vec<u8> {
        if let Self::Utf16(_, bytes) = self { text.encode_utf16().flat_map(bytes).collect() } else { text.into() }
    }
}

struct Line {
    /// Where each character starts, and then where the line break does.
    columns: Vec<usize>,
    ending: &'static str,
}

fn lines(characters: Vec<(char, usize)>, mut at: usize) -> Vec<Line> {
    let (mut lines, mut columns) = (Vec::new(), Vec::new());
    let mut characters = characters.into_iter().peekable();
    while let Some((character, size)) = characters.next() {
        columns.push(at);
        at += size;
        let ending = match character {
            '\r' if characters.next_if(|next| next.0 == '\n').is_some() => "\r\n",
            '\r' => "\r",
            '\n' => "\n",
            _ => continue,
        };
        at += size * (ending.len() - 1);
        lines.push(Line { columns: std::mem::take(&mut columns), ending });
    }
    columns.push(at);
    lines.push(Line { columns, ending: lines.last().map_or("\n", |line| line.ending) });
    lines
}

/// The text of a file, with its line ends as they are.
pub fn text_of(bytes: &[u8]) -> String {
    let (encoding, start) = Encoding::of(bytes);
    encoding.characters(&bytes[start..]).into_iter().map(|(character, _)| character).collect()
}

/// Whether two different edits cannot both be made.
pub fn overlap(one: &Edit, other: &Edit) -> bool {
    one != other && one.file == other.file && one.start() <= other.end() && other.start() <= one.end()
}

/// The bytes after the edits, unless those overlap or lie outside the file. A new line ends as the one that it joins.
pub fn rewrite(bytes: &[u8], edits: &[&Edit]) -> Option<Vec<u8>> {
    let (encoding, start) = Encoding::of(bytes);
    let lines = lines(encoding.characters(&bytes[start..]), start);
    let offset = |(line, column): (usize, usize)| lines.get(line.checked_sub(1)?)?.columns.get(column.checked_sub(1)?);
    let mut edits = edits.to_vec();
    edits.sort_by_key(|edit| (edit.start(), edit.end()));
    edits.dedup();
    let (mut new, mut copied) = (Vec::new(), 0);
    for edit in edits {
        new.extend(bytes.get(copied..*offset(edit.start())?)?);
        new.extend(encoding.encode(&edit.text.replace('\n', lines[edit.line - 1].ending)));
        copied = *offset(edit.end())?;
    }
    new.extend(&bytes[copied..]);
    Some(new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_other_byte_stays() {
        let edits = [Edit::new("a", (2, 5), (2, 9), "post".into()), Edit::new("a", (3, 2), (3, 2), "\nd".into())];
        let edited = |bytes: &[u8]| rewrite(bytes, &Vec::from_iter(&edits)).expect("edits in the file");
        let (old, new) = ("\u{feff}a\n\u{1f4d6} : book\r\nc", "\u{feff}a\n\u{1f4d6} : post\r\nc\r\nd");
        assert_eq!(edited(old.as_bytes()), new.as_bytes());
        for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let encoded = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(bytes));
            assert_eq!(edited(&encoded(old)), encoded(new));
        }
        assert_eq!(edited(b"\xe9\r\xe4 : book\rc\r"), b"\xe9\r\xe4 : post\rc\rd\r");
        assert_eq!(rewrite(b"a\nb", &[&edits[0]]), None);
    }
}
