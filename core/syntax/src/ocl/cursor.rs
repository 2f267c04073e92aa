//! Walks over a document's tokens, and tells its keywords from names that are spelt the same.
//!
//! Java classes have fields called `context`, `body` and `init`, so no word is reserved. A word is a keyword only where
//! it could not be part of an expression.

use base::diagnostic::Diagnostic;
use base::source::{Span, Text};

use super::tokens::{Kind, Token};

/// How many tokens of a line are searched for the end of a terse heading.
const LONGEST_HEADING: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keyword {
    Package,
    EndPackage,
    Import,
    Include,
    Library,
    Context,
    /// The terse layout's `Class Name`.
    Class,
    Inv,
    Pre,
    Post,
    Throws,
    Body,
    Init,
    Derive,
    Def,
    Static,
}

pub(super) const KEYWORDS: [(&str, Keyword); 16] = [
    ("package", Keyword::Package),
    ("endpackage", Keyword::EndPackage),
    ("import", Keyword::Import),
    ("include", Keyword::Include),
    ("library", Keyword::Library),
    ("context", Keyword::Context),
    ("class", Keyword::Class),
    ("inv", Keyword::Inv),
    ("pre", Keyword::Pre),
    ("post", Keyword::Post),
    ("throws", Keyword::Throws),
    ("body", Keyword::Body),
    ("init", Keyword::Init),
    ("derive", Keyword::Derive),
    ("def", Keyword::Def),
    ("static", Keyword::Static),
];

fn spelt(token: &Token<'_>) -> Option<Keyword> {
    KEYWORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(token.text)).map(|&(_, keyword)| keyword)
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a Text,
    tokens: &'a [Token<'a>],
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a Text, tokens: &'a [Token<'a>]) -> Self {
        Self { text, tokens, at: 0 }
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, count: usize) -> Token<'a> {
        self.tokens[(self.at + count).min(self.tokens.len() - 1)]
    }

    pub fn previous(&self) -> Option<Token<'a>> {
        self.at.checked_sub(1).map(|at| self.tokens[at])
    }

    pub fn is_done(&self) -> bool {
        self.peek().kind == Kind::End
    }

    pub fn take(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<(), Diagnostic> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn name(&mut self, what: &str) -> Result<Text, Diagnostic> {
        if !matches!(self.peek().kind, Kind::Word | Kind::EscapedName) {
            return Err(self.expected(what));
        }
        let token = self.take();
        Ok(Text::new(token.value(), self.span(token)))
    }

    /// What is missing at the end of a line is reported there, and not at whatever comes next.
    pub fn expected(&self, what: &str) -> Diagnostic {
        match (self.previous(), self.peek()) {
            (Some(last), next) if next.starts_line => {
                Diagnostic::error(self.span(last), format!("expected {what} after `{}`", last.text))
            }
            (_, next) => Diagnostic::error(self.span(next), format!("expected {what}, found `{}`", next.text)),
        }
    }

    pub fn span(&self, token: Token<'_>) -> Span {
        self.text.span_of(token.start..token.end())
    }

    /// The text from `first` to the last token taken.
    pub fn since(&self, first: Token<'_>) -> Text {
        self.text.slice(first.start..self.previous().map_or(0, |last| last.end()).max(first.start))
    }

    /// The keyword that comes next, if it is one in this place.
    pub fn keyword(&self) -> Option<Keyword> {
        let (token, next) = (self.peek(), self.ahead(1));
        let keyword = spelt(&token)?;
        let previous = self.previous();
        if previous
            .is_some_and(|last| matches!(last.text, "." | "?." | "->" | "?->" | "::" | "@" | "let" | "," | "(" | "{"))
        {
            return None;
        }
        let stands_apart = token.starts_line || previous.is_some_and(|last| last.ends_operand());
        let name_follows = next.is_name() && (spelt(&next).is_none() || (stands_apart && !next.starts_line));
        let fits = match keyword {
            Keyword::EndPackage => true,
            Keyword::Import | Keyword::Include | Keyword::Library => name_follows || next.is_string(),
            Keyword::Context | Keyword::Class => {
                let pattern_follows = token.starts_line && matches!(next.text, "*" | "@") && next.start > token.end();
                (name_follows || pattern_follows) && (token.starts_line || keyword == Keyword::Context)
            }
            Keyword::Package | Keyword::Throws => name_follows || (stands_apart && next.text == ":"),
            Keyword::Static => spelt(&next) == Some(Keyword::Def),
            _ => {
                name_follows || (next.text == ":" && previous.is_none_or(|last| last.text != ";" || token.starts_line))
            }
        };
        fits.then_some(keyword)
    }

    /// Whether the line is a terse heading, `Type::operation(…) : Result`, with a clause after it.
    pub fn at_heading(&self) -> bool {
        if !self.peek().starts_line || !self.peek().is_name() {
            return false;
        }
        let mut scout = *self;
        let mut is_qualified = false;
        while scout.take().is_name() && matches!(scout.peek().text, "::" | ".") {
            is_qualified |= scout.take().text == "::";
        }
        if !is_qualified || scout.peek().text != "(" {
            return false;
        }
        let mut depth = 0;
        for _ in 0..LONGEST_HEADING {
            depth += scout.take().nesting();
            if let (0, Some(keyword)) = (depth, scout.keyword()) {
                return matches!(keyword, Keyword::Pre | Keyword::Post | Keyword::Throws | Keyword::Body);
            }
            if scout.is_done() || (depth == 0 && scout.peek().starts_line) {
                break;
            }
        }
        false
    }
}
