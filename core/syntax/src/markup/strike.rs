//! Decides what a label says when some of its words are struck through.
//!
//! `<s>old()</s> fresh()` is a correction, and says `fresh()`. `<s>old()</s> gone in 2.0` takes the call back.

use std::ops::Range;

use base::source::Text;

use super::Label;
use crate::scanner::is_word;

/// Which parts of a text are struck through, noted while the text is written.
#[derive(Default)]
pub(super) struct Strikes {
    parts: Vec<Range<usize>>,
    open: Option<usize>,
}

impl Strikes {
    pub fn start(&mut self, at: usize) {
        self.open.get_or_insert(at);
    }

    pub fn end(&mut self, at: usize) {
        self.parts.extend(self.open.take().map(|start| start..at).filter(|part| !part.is_empty()));
    }

    pub fn apply(mut self, text: Text) -> Label {
        let all = text.as_str();
        // A tag that is never closed reaches to the end of its line.
        if let Some(start) = self.open {
            self.end(all[start..].find('\n').map_or(all.len(), |length| start + length));
        }
        if self.parts.is_empty() {
            return Label { text: text.trim(), is_struck: false };
        }
        let (mut left, mut at) = (String::new(), 0);
        for part in &self.parts {
            left.push_str(&all[at..part.start]);
            at = part.end;
        }
        left.push_str(&all[at..]);
        let is_name = |part: &Range<usize>| all[..part.end].ends_with(is_word) && all[part.end..].starts_with('(');
        let is_struck = self.parts.iter().any(is_name)
            || !left.contains(char::is_alphabetic)
            || (!has_call(&left) && self.parts.iter().any(|part| has_call(&all[part.clone()])));
        Label { text: if is_struck { text.trim() } else { Text::new(left, text.span).trim() }, is_struck }
    }
}

fn has_call(text: &str) -> bool {
    text.match_indices('(').any(|(at, _)| text[..at].ends_with(is_word))
}
