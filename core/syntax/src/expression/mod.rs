//! OCL as it is written: expressions, types and statements, with no name resolved yet.

mod cursor;
mod duration;
mod lexer;
mod operations;
mod operator;
mod primary;
mod statement;
mod type_syntax;

use crate::duration::Bound;
use std::fmt::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use base::diagnostic::Diagnostic;
use base::source::{Span, Text};

pub use operator::{Arithmetic, Binary, CollectionKind, Comparison, Logic};

pub use cursor::Parser;
pub use lexer::{Token, TokenKind};
pub use statement::Statement;
pub use statement::StatementForm;
pub use type_syntax::TypeSyntax;

pub type Parsed<T> = Result<T, Diagnostic>;

pub fn parse_expression(text: &Text, nesting: usize) -> Parsed<Syntax> {
    Parser::new(text, nesting).whole("an operator or the end of the expression", Parser::expression)
}

/// An expression of a contract, which may also bound `duration`. In a diagram, `[duration > 5 s]` is prose.
pub fn parse_clause(text: &Text, nesting: usize) -> Parsed<Syntax> {
    let mut parser = Parser::new(text, nesting);
    parser.reads_durations = true;
    parser.whole("an operator or the end of the expression", Parser::expression)
}

pub fn parse_statements(text: &Text, nesting: usize) -> Parsed<Vec<Statement>> {
    Parser::new(text, nesting).whole("a statement", Parser::statements)
}

pub fn parse_type(text: &Text, nesting: usize) -> Parsed<TypeSyntax> {
    Parser::new(text, nesting).whole("the end of the type", Parser::type_syntax)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Syntax {
    pub span: Span,
    pub words: Words,
    /// The levels beneath this one. It is within the nesting limit, so whatever walks the tree may recurse.
    height: usize,
    pub form: Box<Form>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Literal(Literal),
    Invalid,
    /// `duration <= 200 ms`, with the time on the right however it was written.
    Duration(Comparison, Bound),
    /// `a`, `a::b` or either with arguments.
    Name {
        path: Vec<Text>,
        escaped: bool,
        arguments: Option<Vec<Syntax>>,
    },
    /// A type that cannot be taken for a name: `Set(Integer)`, `int[]`.
    Type(TypeSyntax),
    Dot(Navigation),
    Arrow(Navigation, Box<Iterators>),
    AtPre(Syntax),
    Not(Syntax),
    Negate(Syntax),
    Binary(Binary, Syntax, Syntax),
    If(Syntax, Syntax, Syntax),
    Let(Vec<(Variable, Syntax)>, Syntax),
    /// Each item may have a second part: the end of a range, or in a map the key's value.
    Collection(CollectionKind, Vec<(Syntax, Option<Syntax>)>),
    Tuple(Vec<(Variable, Syntax)>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Navigation {
    pub source: Syntax,
    /// The `Type` of `x.Type::name`.
    pub qualifier: Vec<Text>,
    pub name: Text,
    pub arguments: Option<Vec<Syntax>>,
    /// Written `?.` or `?->`.
    pub safe: bool,
}

/// What stands before the `|` of an iteration.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Iterators {
    pub variables: Vec<Variable>,
    /// The `v` of `k <- v`: a map's value, or a position.
    pub companion: Option<Variable>,
    pub accumulator: Option<(Variable, Syntax)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: Text,
    pub ty: Option<TypeSyntax>,
}

impl Form {
    fn height(&self) -> usize {
        fn above<'a>(parts: impl IntoIterator<Item = &'a Syntax>) -> usize {
            parts.into_iter().map(|part| part.height + 1).max().unwrap_or(0)
        }
        let navigation = |step: &Navigation| above(step.arguments.iter().flatten().chain([&step.source]));
        match self {
            Form::Literal(_) | Form::Invalid | Form::Duration(..) | Form::Type(_) => 0,
            Form::Name { arguments, .. } => above(arguments.iter().flatten()),
            Form::Dot(step) => navigation(step),
            Form::Arrow(step, iterators) => {
                navigation(step).max(above(iterators.accumulator.iter().map(|(_, start)| start)))
                    + iterators.variables.len().saturating_sub(1)
            }
            Form::AtPre(operand) | Form::Not(operand) | Form::Negate(operand) => above([operand]),
            Form::Binary(_, left, right) => above([left, right]),
            Form::If(condition, then, otherwise) => above([condition, then, otherwise]),
            Form::Let(bindings, body) => above(bindings.iter().map(|(_, value)| value).chain([body])),
            Form::Collection(_, items) => above(items.iter().flat_map(|(first, second)| second.iter().chain([first]))),
            Form::Tuple(parts) => above(parts.iter().map(|(_, value)| value)),
        }
    }
}

/// A part of an expression's text, for messages. A span will not do, because a reader may have rewritten the text.
#[derive(Clone, PartialEq)]
pub struct Words {
    source: Arc<str>,
    range: Range<usize>,
}

impl Words {
    const SHOWN: usize = 72;

    fn to(&self, last: &Words) -> Words {
        Words { source: self.source.clone(), range: self.range.start..last.range.end }
    }
}

/// On one line, and cut short.
impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.source[self.range.clone()].lines().map(str::trim);
        let mut characters = lines.flat_map(|line| " ".chars().chain(line.chars())).skip(1);
        f.write_str(&characters.by_ref().take(Self::SHOWN).collect::<String>())?;
        characters.next().map_or(Ok(()), |_| f.write_char('…'))
    }
}

impl fmt::Debug for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{self}`")
    }
}

/// The most digits in an integer. Reading one takes time that grows with the square of its length.
pub const MAX_DIGITS: usize = 20_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    Bool(bool),
    /// Its decimal digits.
    Integer(String),
    Real(f64),
    /// `*`.
    Unlimited,
    String(Arc<str>),
}
