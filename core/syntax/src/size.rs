//! Holds a file to the limit `spec-size`.
//!
//! A compiled spec takes over a hundred times the memory of its text, so its text has a lower limit than a page or a
//! model, most of which is passed over. What those cost to read goes by their lines and marks.

use base::diagnostic::Diagnostic;
use base::limits::Limits;
use base::source::{Span, Text};

/// What starts a line or an element in a page.
pub(crate) const PAGE_MARKS: &[u8] = b"\n<*_[`";
pub(crate) const XML_MARKS: &[u8] = b"<";

/// What one file may still have.
pub(crate) struct Room {
    limit: usize,
    left: usize,
}

impl Room {
    pub fn new(limits: &Limits) -> Self {
        Self { limit: limits.spec_size, left: limits.spec_size }
    }

    pub fn take(&mut self, bytes: usize, at: Span) -> Result<(), Diagnostic> {
        let fits = bytes <= self.left;
        self.left = self.left.saturating_sub(bytes);
        if fits { Ok(()) } else { Err(refusal(at, format!("more than {} bytes of specs", self.limit))) }
    }

    pub fn take_lines(&mut self, lines: &[Text], at: Span) -> Result<(), Diagnostic> {
        self.take(lines.iter().map(|line| line.text.len() + 1).sum(), at)
    }
}

pub(crate) fn check_marks(text: &Text, marks: &[u8], limits: &Limits) -> Result<(), Diagnostic> {
    let limit = limits.spec_size;
    if text.text.len() > limit && text.text.bytes().filter(|byte| marks.contains(byte)).nth(limit).is_some() {
        return Err(refusal(text.span_of(0..0), format!("more than {limit} lines and marks")));
    }
    Ok(())
}

fn refusal(at: Span, what: String) -> Diagnostic {
    Diagnostic::error(at, format!("the file has {what}"))
        .with_help(String::from("split the file, or raise the limit `spec-size`"))
}
