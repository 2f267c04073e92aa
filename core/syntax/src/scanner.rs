//! Reads the words of one line from left to right.

use base::source::Text;

/// The quotes that PlantUML takes, which include those that word processors put in.
const QUOTES: [char; 5] = ['"', '\u{201c}', '\u{201d}', '\u{ab}', '\u{bb}'];

/// A place in a line. Every method skips the blanks before what it reads, and moves only if it succeeds.
#[derive(Clone, Copy)]
pub(crate) struct Scanner<'a> {
    line: &'a Text,
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(line: &'a Text) -> Self {
        Self { line, at: 0 }
    }

    /// What is left, with its leading blanks.
    pub fn ahead(&self) -> &'a str {
        &self.line.text[self.at..]
    }

    /// What is left, from the next word on.
    pub fn peek(&self) -> &'a str {
        self.ahead().trim_start()
    }

    pub fn is_done(&self) -> bool {
        self.peek().is_empty()
    }

    pub fn at_blank(&self) -> bool {
        self.ahead().starts_with(char::is_whitespace)
    }

    /// Takes the first `length` bytes of [`peek`](Self::peek).
    pub fn take(&mut self, length: usize) -> Text {
        let start = self.line.text.len() - self.peek().len();
        self.at = start + length;
        self.line.slice(start..self.at)
    }

    pub fn rest(&mut self) -> Text {
        self.take(self.peek().trim_end().len())
    }

    /// Runs `read`, and goes back if it fails.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = *self;
        read(self).or_else(|| {
            *self = before;
            None
        })
    }

    /// Takes `sign`, in either case.
    pub fn eat(&mut self, sign: &str) -> bool {
        let found = self.peek().get(..sign.len()).is_some_and(|start| start.eq_ignore_ascii_case(sign));
        if found {
            self.at = self.line.text.len() - self.peek().len() + sign.len();
        }
        found
    }

    pub fn expect(&mut self, sign: &str) -> Option<()> {
        self.eat(sign).then_some(())
    }

    /// Takes the first of `signs` that comes next.
    pub fn one_of(&mut self, signs: &[&'static str]) -> Option<&'static str> {
        signs.iter().copied().find(|sign| self.eat(sign))
    }

    /// Takes a whole word or phrase, in either case. A space in `phrase` stands for any blanks, or none.
    pub fn keyword(&mut self, phrase: &str) -> bool {
        let read = |scanner: &mut Self| {
            (phrase.split(' ').all(|word| scanner.eat(word)) && !scanner.ahead().starts_with(is_word)).then_some(())
        };
        self.attempt(read).is_some()
    }

    /// Takes the first of `phrases` that comes next.
    pub fn keyword_in(&mut self, phrases: &[&'static str]) -> Option<&'static str> {
        phrases.iter().copied().find(|phrase| self.keyword(phrase))
    }

    /// Takes one or more characters that `accept` allows.
    pub fn run(&mut self, accept: impl Fn(char) -> bool) -> Option<Text> {
        let ahead = self.peek();
        let length = ahead.find(|c| !accept(c)).unwrap_or(ahead.len());
        (length > 0).then(|| self.take(length))
    }

    /// Takes the text up to `close`, and `close` too.
    pub fn until(&mut self, close: &str) -> Option<Text> {
        let text = self.take(self.peek().find(close)?);
        self.at += close.len();
        Some(text.trim())
    }

    pub fn between(&mut self, open: &str, close: &str) -> Option<Text> {
        self.attempt(|scanner| scanner.expect(open).and_then(|()| scanner.until(close)))
    }

    pub fn quoted(&mut self) -> Option<Text> {
        let ahead = self.peek();
        let inner = ahead.strip_prefix(QUOTES)?;
        // A guillemet may also mark a stereotype inside plain quotes.
        let length = if ahead.starts_with('"') { inner.find('"') } else { None }.or_else(|| inner.find(QUOTES))?;
        let start = ahead.len() - inner.len();
        let after = inner[length..].strip_prefix(QUOTES)?;
        Some(self.take(ahead.len() - after.len()).slice(start..start + length))
    }
}

pub(crate) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether the line is one of `phrases` and nothing else.
pub(crate) fn is_only(line: &Text, phrases: &[&'static str]) -> bool {
    phrases.iter().any(|phrase| {
        let mut scanner = Scanner::new(line);
        scanner.keyword(phrase) && scanner.is_done()
    })
}
