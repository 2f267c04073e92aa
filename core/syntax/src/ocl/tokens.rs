//! A document's tokens, with what tells where its clauses begin and end, and the directives between them.

use base::diagnostic::Diagnostic;
use base::source::Text;

use crate::expression::Parser;

pub(super) use crate::expression::TokenKind as Kind;

/// The words that stand between two operands.
const INFIX_WORDS: [&str; 10] = ["and", "or", "xor", "implies", "div", "mod", "in", "then", "else", "elseif"];
const PREFIX_WORDS: [&str; 3] = ["not", "if", "let"];

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
    /// In bytes from the start of the line.
    pub column: usize,
    pub starts_line: bool,
}

impl<'a> Token<'a> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_name(&self) -> bool {
        self.kind == Kind::EscapedName || (self.kind == Kind::Word && !self.is_operator_word() && self.text != "endif")
    }

    pub fn is_string(&self) -> bool {
        self.kind == Kind::String
    }

    /// The text without quotes.
    pub fn value(&self) -> &'a str {
        match self.kind {
            Kind::EscapedName => self.text[1..].trim_matches('\''),
            _ if self.is_string() => self.text.trim_matches(['\'', '"']),
            _ => self.text,
        }
    }

    /// Whether an expression could end here.
    pub fn ends_operand(&self) -> bool {
        match self.kind {
            Kind::Word => !self.is_operator_word(),
            Kind::EscapedName | Kind::String | Kind::Integer | Kind::Real => true,
            Kind::Mark => matches!(self.text, ")" | "]" | "}"),
            Kind::Bad | Kind::End => false,
        }
    }

    /// Whether an expression could begin here, other than with a minus sign.
    pub fn starts_operand(&self) -> bool {
        let is_literal = matches!(self.kind, Kind::String | Kind::Integer | Kind::Real);
        self.is_name() || is_literal || self.text == "(" || PREFIX_WORDS.contains(&self.text)
    }

    /// By how much the token deepens the nesting of an expression.
    pub fn nesting(&self) -> isize {
        match self.text {
            "(" | "[" | "{" | "if" => 1,
            ")" | "]" | "}" | "endif" => -1,
            _ => 0,
        }
    }

    fn is_operator_word(&self) -> bool {
        INFIX_WORDS.contains(&self.text) || PREFIX_WORDS.contains(&self.text)
    }
}

/// The tokens, of which the last is [`Kind::End`], and each directive with where it begins.
pub(super) fn split<'a>(text: &'a Text, diagnostics: &mut Vec<Diagnostic>) -> (Vec<Token<'a>>, Vec<(usize, Text)>) {
    let source = text.as_str();
    let offset = |part: &str| part.as_ptr().addr() - source.as_ptr().addr();
    let (mut tokens, mut directives, mut line_start) = (Vec::<Token<'a>>::new(), Vec::new(), 0);
    let mut lexer = Parser::new(text, 0);
    loop {
        if lexer.at("/*") {
            diagnostics.push(lexer.expected("a clause"));
        }
        let crate::expression::Token { kind, text: words, starts_line, .. } = lexer.advance();
        let (end, start) = (tokens.last().map_or(0, Token::end), offset(words));
        let between = &source[end..start];
        for line in between.lines().map(str::trim) {
            let comment = line.strip_prefix("--").or_else(|| line.strip_prefix("//"));
            if let Some(directive) = comment.and_then(|comment| comment.trim_start().strip_prefix("seqwatch:")) {
                let at = offset(directive);
                directives.push((at, text.slice(at..at + directive.len()).trim()));
            }
        }
        if kind == Kind::End || words == "/*" {
            tokens.push(Token { kind: Kind::End, text: "", start: end, column: 0, starts_line: true });
            return (tokens, directives);
        }
        // A string may run over several lines, but one that takes in a clause has lost its closing quote.
        if words.lines().skip(1).any(starts_clause) {
            diagnostics.push(Diagnostic::error(text.span_of(start..start + 1), "this quote is not closed on its line"));
        }
        line_start = between.rfind('\n').map_or(line_start, |at| end + at + 1);
        tokens.push(Token { kind, text: words, start, column: start - line_start, starts_line });
    }
}

fn starts_clause(line: &str) -> bool {
    let word = line.trim_start().split([' ', ':']).next().unwrap_or_default();
    ["context", "inv", "pre", "post", "def"].iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
}
