//! The grammar of operands: literals, names, `if` and `let`.

use base::diagnostic::Diagnostic;

use super::lexer::{TokenKind, unquote};
use super::{CollectionKind, Form, Literal, MAX_DIGITS, Parsed, Parser, Syntax};

/// The words that cannot start an operand. All others can name a variable or a member.
const RESERVED: [&str; 9] = ["and", "or", "xor", "implies", "then", "else", "elseif", "endif", "in"];

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Parsed<Syntax> {
        let token = self.peek();
        if let Some(bound) = self.duration() {
            return self.since(token.start, bound?);
        }
        let form = match (token.kind, token.text) {
            (TokenKind::Integer | TokenKind::Real, _) => Form::Literal(self.number()?),
            (TokenKind::String, _) => Form::Literal(self.string()),
            (_, "true" | "false") => Form::Literal(Literal::Bool(self.advance().is("true"))),
            (_, "null") => self.take(Form::Literal(Literal::Null)),
            (_, "invalid") => self.take(Form::Invalid),
            (_, "*") => self.take(Form::Literal(Literal::Unlimited)),
            (_, "(") => self.parenthesised()?,
            (_, "if") => return self.conditional(),
            (_, "let") => self.let_in()?,
            (_, "Tuple") if self.peek_at(1).is("{") => self.tuple()?,
            _ if self.at_collection_or_type() => self.collection_or_type()?,
            _ if token.is_name() && !RESERVED.contains(&token.text) => return self.named(),
            _ => return Err(self.expected("an expression")),
        };
        self.since(token.start, form)
    }

    fn take(&mut self, form: Form) -> Form {
        self.advance();
        form
    }

    fn parenthesised(&mut self) -> Parsed<Form> {
        self.advance();
        let inner = self.expression()?;
        self.expect(")").map(|_| *inner.form)
    }

    fn number(&mut self) -> Parsed<Literal> {
        let token = self.advance();
        let value = match token.kind {
            TokenKind::Integer => (token.text.len() <= MAX_DIGITS).then(|| Literal::Integer(token.text.into())),
            _ => token.text.parse().ok().filter(|real: &f64| real.is_finite()).map(Literal::Real),
        };
        value.ok_or_else(|| {
            let message =
                format!("this number is past the limit: {MAX_DIGITS} digits for an integer, 1.8e308 for a real");
            Diagnostic::error(token.span, message)
        })
    }

    /// Strings that follow each other are one string.
    fn string(&mut self) -> Literal {
        let mut text: String = unquote(self.advance().text);
        while self.peek().kind == TokenKind::String && !(self.by_line && self.peek().starts_line) {
            text += &unquote(self.advance().text);
        }
        Literal::String(text.into())
    }

    fn named(&mut self) -> Parsed<Syntax> {
        let first = self.peek();
        let mut path = vec![self.name()?];
        while self.eat("::") {
            path.push(self.name()?);
        }
        self.call(first.start, |arguments| Form::Name {
            path,
            escaped: first.kind == TokenKind::EscapedName,
            arguments,
        })
    }

    /// Starts at `if` or `elseif`.
    fn conditional(&mut self) -> Parsed<Syntax> {
        let start = self.advance().start;
        let condition = self.expression()?;
        self.expect("then")?;
        let then = self.expression()?;
        let otherwise = if self.at("elseif") {
            self.nested(Self::conditional)?
        } else {
            self.expect("else")?;
            let otherwise = self.expression()?;
            self.expect("endif")?;
            otherwise
        };
        self.since(start, Form::If(condition, then, otherwise))
    }

    /// A `let` whose body is another `let` is one level, so that naming parts never makes an expression deeper.
    fn let_in(&mut self) -> Parsed<Form> {
        let mut bindings = Vec::new();
        while self.eat("let") {
            bindings.push(self.binding()?);
            while self.eat(",") {
                bindings.push(self.binding()?);
            }
            self.expect("in")?;
        }
        Ok(Form::Let(bindings, self.nested(|parser| parser.binary(0))?))
    }

    fn tuple(&mut self) -> Parsed<Form> {
        self.advance();
        self.advance();
        Ok(Form::Tuple(self.list("}", Self::binding)?))
    }

    fn at_collection_or_type(&self) -> bool {
        let (word, after) = (self.peek(), self.peek_at(1));
        let is_kind = CollectionKind::named(word.text).is_some();
        (is_kind && after.is("{"))
            || ((is_kind || word.is("Tuple")) && after.is("("))
            || (word.is_name() && after.is("[") && self.peek_at(2).is("]"))
    }

    fn collection_or_type(&mut self) -> Parsed<Form> {
        let ty = self.type_syntax()?;
        let Some(kind) = CollectionKind::named(&ty.name).filter(|_| self.eat("{")) else { return Ok(Form::Type(ty)) };
        let items = self.list("}", |parser| {
            let is_map = kind == CollectionKind::Map;
            let first = parser.expression_with(false, is_map)?;
            if is_map && !parser.eat_map_arrow() {
                return Err(parser.expected("`<-` and the key's value"));
            }
            Ok((first, (is_map || parser.eat("..")).then(|| parser.expression()).transpose()?))
        })?;
        // `Collection` is abstract, and a bag promises least.
        Ok(Form::Collection(if kind == CollectionKind::Any { CollectionKind::Bag } else { kind }, items))
    }
}
