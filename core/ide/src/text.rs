//! Positions as editors count them.

use std::ops;

use line_index::{LineCol, LineIndex, TextSize, WideEncoding, WideLineCol};
use syntax::call::is_name_part;

/// Both count from 0, and `character` in UTF-16 code units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

/// A text whose lines end in `\n`. A place past the end of a line or of the text is taken for that end.
pub struct Lines {
    text: String,
    index: LineIndex,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        Self { index: LineIndex::new(&text), text }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The bytes of a line, without its end.
    pub(crate) fn line(&self, line: u32) -> ops::Range<usize> {
        let Some(all) = self.index.line(line).map(ops::Range::<usize>::from) else {
            return self.text.len()..self.text.len();
        };
        all.start..all.start + self.text[all].trim_end_matches('\n').len()
    }

    /// The words of a line, without the blanks around them.
    pub fn range_of_line(&self, line: u32) -> Range {
        let all = self.line(line);
        let start = all.end - self.text[all.clone()].trim_start().len();
        self.range(start..start + self.text[all].trim().len())
    }

    pub fn position(&self, offset: usize) -> Position {
        let at = self.index.line_col(TextSize::new(self.text.floor_char_boundary(offset) as u32));
        Position {
            line: at.line,
            character: self.index.to_wide(WideEncoding::Utf16, at).map_or(at.col, |wide| wide.col),
        }
    }

    pub fn range(&self, bytes: ops::Range<usize>) -> Range {
        Range { start: self.position(bytes.start), end: self.position(bytes.end) }
    }

    pub fn offset(&self, at: Position) -> usize {
        self.offset_in(WideEncoding::Utf16, at.line, at.character)
    }

    /// Of a line and a column as a report counts them: from 1, and in characters.
    pub(crate) fn offset_of(&self, (line, column): (usize, usize)) -> usize {
        self.offset_in(WideEncoding::Utf32, line.saturating_sub(1) as u32, column.saturating_sub(1) as u32)
    }

    fn offset_in(&self, encoding: WideEncoding, line: u32, column: u32) -> usize {
        let all = self.line(line);
        let wide = WideLineCol { line, col: column.min(all.len() as u32) };
        let bytes = self.index.to_utf8(encoding, wide).map_or(0, |LineCol { col, .. }| col as usize);
        self.text.floor_char_boundary((all.start + bytes).min(all.end))
    }

    /// The name that the offset is in or next to. It is empty if there is none.
    pub(crate) fn word(&self, offset: usize) -> ops::Range<usize> {
        let start = self.text[..offset].trim_end_matches(is_name_part).len();
        start..self.text.len() - self.text[offset..].trim_start_matches(is_name_part).len()
    }

    /// What stands before the offset on its line.
    pub(crate) fn before(&self, offset: usize) -> &str {
        self.text[..offset].rsplit('\n').next().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_position_leads_to_a_character_of_its_line() {
        let lines = Lines::new("a😀é b\r\n\rlast😀");
        let at = |line, character| lines.offset(Position { line, character });
        assert_eq!(
            [at(0, 1), at(0, 3), at(0, 5), at(0, 99), at(1, 7), at(2, 4), at(9, u32::MAX)],
            [1, 5, 8, 9, 10, 15, 19]
        );
        assert_eq!(at(0, 2), 1, "between the halves of a pair");
        assert_eq!(lines.offset_of((1, 3)), 5);
        assert_eq!(lines.position(19), Position { line: 2, character: 6 });
    }
}
