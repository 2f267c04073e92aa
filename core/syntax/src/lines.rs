//! Splits text into lines and joins them again, keeping track of where they stand.

use std::iter::repeat_n;

use base::diagnostic::Diagnostic;
use base::source::{Span, Text};

use crate::scanner::{Scanner, is_word};

/// The text's lines, trimmed.
pub(crate) fn split(text: &Text) -> Vec<Text> {
    let mut start = 0;
    let lines = text.text.split('\n').map(|line| {
        let range = start..start + line.len();
        start = range.end + 1;
        text.slice(range).trim()
    });
    lines.collect()
}

/// Joins lines into one trimmed text, or gives an empty one at the end of `opening`.
///
/// Blanks stand in for what lay between the lines, such as indentation or a quote's `>`, so that each word keeps its
/// position.
pub(crate) fn join(lines: &[Text], opening: Span) -> Text {
    /// A longer gap is a jump made by a macro, and not worth the memory.
    const LONGEST_GAP: u32 = 1024;
    let mut lines = lines.iter().filter(|line| !line.text.is_empty());
    let Some(mut joined) = lines.next().cloned() else {
        return Text::new("", Span { start: opening.end, ..opening });
    };
    for line in lines {
        let gap = line.span.start.saturating_sub(joined.span.end + 1);
        joined.text.push('\n');
        joined.text.extend(repeat_n(' ', if gap <= LONGEST_GAP { gap as usize } else { 0 }));
        joined.text.push_str(&line.text);
        joined.span = joined.span.to(line.span);
    }
    joined.trim()
}

/// The start of a label, joined with the lines that it runs on to.
pub(crate) fn run_on(first: Text, further: &[Text]) -> Text {
    let span = first.span;
    join(&[&[first], further].concat(), span)
}

/// What follows `seqwatch:`, if the comment is a directive.
pub(crate) fn directive(comment: &Text) -> Option<Text> {
    let mut scanner = Scanner::new(comment);
    (scanner.keyword("seqwatch") && scanner.eat(":")).then(|| scanner.rest())
}

/// The directives that are one word, and those that have more after it.
const BARE_DIRECTIVES: [&str; 5] = ["outlives-call", "unless-kept", "example", "rule", "off"];
#[rustfmt::skip]
const DIRECTIVES: [&str; 14] = [
    "name", "import", "var", "context", "params", "ignore", "when", "must-end-in", "identify", "exempt", "subject",
    "threads", "exit", "condition",
];

/// A warning if the comment would be a directive with a colon. A sentence about seqwatch gets none.
pub(crate) fn missing_colon(comment: &Text) -> Option<Diagnostic> {
    let mut scanner = Scanner::new(comment);
    scanner.eat("@");
    scanner.keyword("seqwatch").then_some(())?;
    scanner.one_of(&["-", ";", "="]);
    let keyword = scanner.run(|c| is_word(c) || c == '-')?;
    scanner.eat(":");
    let rest = scanner.rest();
    let is_code = rest.text.contains(['(', ':', '=', '<', '>', '*'])
        || rest.text.split('.').skip(1).any(|after| after.starts_with(is_word))
        || rest.text.split(',').all(|part| part.split_whitespace().count() <= 2);
    let known = if rest.text.is_empty() { &BARE_DIRECTIVES[..] } else { &DIRECTIVES[..] };
    (known.contains(&keyword.as_str()) && is_code).then(|| {
        let message = "this comment is not read as a directive, as it has no colon after `seqwatch`";
        let help = format!("start it with `seqwatch: {}`", keyword.text);
        Diagnostic::unchecked(comment.trim().span, message).with_help(help)
    })
}

/// A reader gives up after this many lines that it does not know.
const MOST_UNKNOWN: usize = 1000;

/// One reader's pass over a diagram's lines.
pub(crate) struct Lines<'a> {
    rest: &'a [Text],
    pub diagnostics: Vec<Diagnostic>,
    /// How many lines were no part of the reader's grammar. It tells the kinds of diagram apart.
    pub unknown: usize,
    pub has_given_up: bool,
}

impl<'a> Lines<'a> {
    pub fn new(lines: &'a [Text]) -> Self {
        Self { rest: lines, diagnostics: Vec::new(), unknown: 0, has_given_up: false }
    }

    /// The next line that is not blank.
    pub fn next(&mut self) -> Option<&'a Text> {
        loop {
            let (line, rest) = self.rest.split_first()?;
            self.rest = rest;
            if !line.text.is_empty() {
                return Some(line);
            }
        }
    }

    /// What [`next`](Self::next) would give.
    pub fn peek(&self) -> Option<&'a Text> {
        self.rest.iter().find(|line| !line.text.is_empty())
    }

    /// The lines that are left, blank ones too.
    pub fn ahead(&self) -> &'a [Text] {
        self.rest
    }

    /// Takes the first `count` lines of [`ahead`](Self::ahead).
    pub fn take(&mut self, count: usize) -> &'a [Text] {
        self.rest.split_off(..count).unwrap_or_default()
    }

    /// The lines up to and including the first that `is_last` accepts. Without one, the rest is lost to an error.
    pub fn through(&mut self, opening: &Text, wanted: &str, is_last: impl FnMut(&Text) -> bool) -> &'a [Text] {
        let length = self.rest.iter().position(is_last).map(|last| last + 1);
        let (taken, rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
        self.rest = rest;
        if length.is_some() {
            return taken;
        }
        self.unknown += 1 + taken.len();
        self.diagnostics.push(unclosed(opening.span, wanted));
        &[]
    }

    /// Like [`through`](Self::through) for a label that may run on, which takes nothing unless it ends soon.
    pub fn soon_through(&mut self, is_last: impl FnMut(&Text) -> bool) -> Option<&'a [Text]> {
        const MOST_LINES: usize = 50;
        self.rest.split_off(..=self.rest.iter().take(MOST_LINES).position(is_last)?)
    }

    /// The text before the line that `is_end` accepts.
    pub fn block(&mut self, opening: &Text, wanted: &str, is_end: impl FnMut(&Text) -> bool) -> Text {
        let body = self.through(opening, wanted, is_end).split_last().map_or(&[][..], |(_, body)| body);
        join(body, opening.span)
    }

    /// Skips a block whose `{` ends `opening`.
    pub fn skip_braces(&mut self, opening: &Text) {
        let mut depth = 1;
        self.through(opening, "}", |line| {
            depth += line.text.matches('{').count();
            depth = depth.saturating_sub(line.text.matches('}').count());
            depth == 0
        });
    }

    /// Reports a line that is no part of a `kind` of diagram, such as "a PlantUML state diagram".
    pub fn reject(&mut self, line: &Text, kind: &str, keywords: &[&str]) {
        self.unknown += 1;
        let word = line.text.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        let is_near = |keyword: &&&str| {
            word.len().abs_diff(keyword.len()) <= 2
                && (1..=keyword.len() / 3).contains(&strsim::damerau_levenshtein(&word.to_lowercase(), keyword))
        };
        let help = keywords.iter().find(is_near).map(|keyword| format!("did you mean `{keyword}`?"));
        self.diagnostics.push(Diagnostic::error(line.span, format!("cannot read this line of {kind}")).with_help(help));
        if self.unknown >= MOST_UNKNOWN {
            self.unknown += self.rest.len();
            self.give_up(Diagnostic::error(line.span, "so many lines cannot be read that the rest is left out"));
        }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::error(span, message));
    }

    pub fn warn(&mut self, span: Span, message: &str, help: &str) {
        self.diagnostics.push(Diagnostic::warning(span, message).with_help(String::from(help)));
    }

    pub fn check(&mut self, outcome: Result<(), Diagnostic>) {
        self.diagnostics.extend(outcome.err());
    }

    /// Reports a fault after which the remaining lines cannot be understood.
    pub fn give_up(&mut self, error: Diagnostic) {
        self.diagnostics.push(error);
        (self.rest, self.has_given_up) = (&[], true);
    }
}

pub(crate) fn unclosed(opening: Span, wanted: &str) -> Diagnostic {
    Diagnostic::error(opening, format!("this is never closed with `{wanted}`"))
}

/// PlantUML draws a diagram whose last blocks are never closed, and many that people keep are like that.
pub(crate) fn left_open(opening: Span, wanted: &str) -> Diagnostic {
    Diagnostic::warning(opening, format!("this is never closed with `{wanted}`, so it runs to the end of the diagram"))
}

/// [`unclosed`] or [`left_open`], as the format has it.
pub(crate) type Unclosed = fn(Span, &str) -> Diagnostic;
