//! The parser's position among the tokens, and the steps that every part of the grammar takes.

use std::sync::Arc;

use base::diagnostic::Diagnostic;
use base::source::{Span, Text};

use super::lexer::{self, Token, TokenKind};
use super::{Form, Parsed, Syntax, Words};

/// Clone it to look ahead.
#[derive(Clone)]
pub struct Parser<'a> {
    text: &'a Text,
    source: Arc<str>,
    next: Token<'a>,
    last_end: usize,
    last_span: Span,
    nesting: usize,
    depth: usize,
    /// A line that starts with `(` or `-x` starts something new.
    pub(super) by_line: bool,
    /// A `<-` ends the expression, rather than comparing it with a negative number.
    pub(super) in_map_key: bool,
    pub(super) reads_durations: bool,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a Text, nesting: usize) -> Self {
        let next = lexer::token(text, 0);
        let (source, last_span) = (text.as_str().into(), next.span);
        Self {
            text,
            source,
            next,
            last_end: 0,
            last_span,
            nesting,
            depth: 0,
            by_line: false,
            in_map_key: false,
            reads_durations: false,
        }
    }

    pub fn peek(&self) -> Token<'a> {
        self.next
    }

    pub fn peek_at(&self, ahead: usize) -> Token<'a> {
        (0..ahead).fold(self.next, |token, _| lexer::token(self.text, token.end()))
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.next;
        (self.last_end, self.last_span) = (token.end(), token.span);
        self.next = lexer::token(self.text, token.end());
        token
    }

    pub fn at_end(&self) -> bool {
        self.next.kind == TokenKind::End
    }

    pub fn at(&self, word_or_mark: &str) -> bool {
        self.next.is(word_or_mark)
    }

    pub fn eat(&mut self, word_or_mark: &str) -> bool {
        self.at(word_or_mark).then(|| self.advance()).is_some()
    }

    pub fn expect(&mut self, word_or_mark: &str) -> Parsed<Span> {
        if self.eat(word_or_mark) { Ok(self.last_span) } else { Err(self.expected(&format!("`{word_or_mark}`"))) }
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let Token { kind, text, span, .. } = self.next;
        match kind {
            TokenKind::End => Diagnostic::error(self.last_span, format!("expected {what}, but the text ends")),
            TokenKind::Bad if text == "/*" => Diagnostic::error(span, "this comment is never closed"),
            TokenKind::Bad => Diagnostic::error(span, "this quote is never closed"),
            _ => {
                let found = Words { source: self.source.clone(), range: self.next.start..self.next.end() };
                Diagnostic::error(span, format!("expected {what}, found `{found}`")).with_help(advice(text))
            }
        }
    }

    pub fn last_span(&self) -> Span {
        self.last_span
    }

    pub fn name(&mut self) -> Parsed<Text> {
        match self.next.kind {
            TokenKind::Word => Ok(Text::new(self.advance().text, self.last_span)),
            TokenKind::EscapedName => Ok(Text::new(lexer::unquote(self.advance().text), self.last_span)),
            _ => Err(self.expected("a name")),
        }
    }

    /// Names joined by `::` or `.`.
    pub fn path(&mut self) -> Parsed<Vec<Text>> {
        let mut path = vec![self.name()?];
        while (self.at("::") || self.at(".")) && self.peek_at(1).is_name() {
            self.advance();
            path.push(self.name()?);
        }
        Ok(path)
    }

    pub(super) fn whole<T>(mut self, more: &str, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let parsed = parse(&mut self)?;
        if self.at_end() { Ok(parsed) } else { Err(self.expected(more)) }
    }

    /// Items with commas between them, and then `close`.
    pub(super) fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Parses one level further in.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth > self.nesting {
            return Err(self.too_deep(self.next.span));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// The expression that runs from the offset `start` to the last token taken.
    pub(super) fn since(&self, start: usize, form: Form) -> Parsed<Syntax> {
        self.spanning(Words { source: self.source.clone(), range: start..self.last_end }, form)
    }

    pub(super) fn spanning(&self, words: Words, form: Form) -> Parsed<Syntax> {
        let (span, height) = (self.text.span_of(words.range.clone()), form.height());
        if height > self.nesting {
            return Err(self.too_deep(span));
        }
        Ok(Syntax { span, words, height, form: Box::new(form) })
    }

    fn too_deep(&self, span: Span) -> Diagnostic {
        Diagnostic::error(span, format!("this is nested deeper than the limit `nesting` of {}", self.nesting))
            .with_help(String::from("name its parts with `let` or `def`, or raise the limit"))
    }
}

/// What to write instead of a token that OCL does not have.
fn advice(token: &str) -> Option<String> {
    let instead = match token {
        "==" => "`=` for equality, or `a.oclIsSame(b)` for identity",
        "!=" | "≠" => "`<>`",
        "&&" | "&" => "`and`",
        "||" => "`or`",
        "!" => "`not`",
        "%" => "`a.mod(b)`",
        "?" => "`if … then … else … endif`",
        "≤" => "`<=`",
        "≥" => "`>=`",
        "instanceof" => "`x.oclIsKindOf(Type)`",
        "‘" | "’" | "“" | "”" => "strings in straight quotes",
        "#" => "an enum constant as `Type::NAME`",
        _ => return None,
    };
    Some(format!("OCL writes {instead}"))
}
