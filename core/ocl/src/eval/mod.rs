//! Evaluates the compiled tree against a host.
//!
//! A fault travels as an `Err`, so an operation is strict in `invalid` unless it says otherwise. Nothing is allocated
//! until an expression makes a collection or a string, or fails.

mod arithmetic;
mod budget;
mod collections;
mod contents;
mod copies;
mod dissect;
mod equality;
mod explain;
mod index;
mod literals;
mod logic;
mod loops;
mod maps;
mod navigate;
mod ordered;
mod overloads;
mod pattern;
mod pre;
mod query;
mod show;
mod statements;
mod strings;
mod types;
mod walk;

use base::host::{Caution, Host};
use base::source::Span;
use smallvec::SmallVec;

use super::{Expr, Fault, Value};
use crate::Resolver;

pub use explain::Explanation;
pub(super) use pattern::whole_match;
pub use show::show_plain;
pub use statements::{Effect, Halt};

type Evaluated<T = Value> = Result<T, Fault>;

/// The functions that a [`Scope`](super::Scope) declared.
pub trait Functions {
    /// The error is why the call is invalid.
    fn call(&self, function: usize, words: &[String]) -> Result<Value, String>;
}

/// What expressions are evaluated against. It costs nothing to make.
pub struct Env<'a> {
    resolver: &'a Resolver,
    host: &'a mut dyn Host,
    captured: &'a [Value],
    functions: Option<&'a dyn Functions>,
    caution: Caution,
}

/// What lasts for one evaluation, or for one block of statements.
#[derive(Default)]
struct Work {
    locals: SmallVec<[Value; 8]>,
    /// Where the locals of the innermost `def` start.
    base: usize,
    steps: usize,
    /// How deep calls of `def`s are nested.
    recursion: usize,
    /// Where the stack stood at the outermost of them.
    stack_start: usize,
    /// `@pre` means now.
    at_entry: bool,
    seen: Option<Box<index::Seen>>,
    trail: Option<Box<explain::Trail>>,
}

struct Run<'r> {
    resolver: &'r Resolver,
    host: &'r mut dyn Host,
    captured: &'r [Value],
    functions: Option<&'r dyn Functions>,
    slots: &'r [Value],
    work: &'r mut Work,
}

impl<'a> Env<'a> {
    #[inline]
    pub fn new(resolver: &'a impl AsRef<Resolver>, host: &'a mut dyn Host) -> Self {
        Self { resolver: resolver.as_ref(), host, captured: &[], functions: None, caution: Caution::NoWaiting }
    }

    /// Takes what [`capture`](Self::capture) gave for the expression that is about to be evaluated.
    #[must_use]
    pub fn with_pre<'b>(self, captured: &'b [Value]) -> Env<'b>
    where
        'a: 'b,
    {
        Env { resolver: self.resolver, host: self.host, captured, functions: self.functions, caution: self.caution }
    }

    #[must_use]
    pub fn with_caution(self, caution: Caution) -> Self {
        Self { caution, ..self }
    }

    #[must_use]
    pub fn with_functions(self, functions: &'a dyn Functions) -> Self {
        Self { functions: Some(functions), ..self }
    }

    #[inline]
    fn run<'r>(&'r mut self, slots: &'r [Value], work: &'r mut Work) -> Run<'r> {
        let Self { resolver, captured, functions, caution, .. } = *self;
        self.host.begin_expression();
        self.host.set_caution(caution);
        Run { resolver, host: self.host, captured, functions, slots, work }
    }

    /// A slot past the end of `slots` is unknown.
    pub fn evaluate(&mut self, expr: &Expr, slots: &[Value]) -> Evaluated {
        self.run(slots, &mut Work::default()).value(&expr.root)
    }

    /// Anything but true or false is a fault.
    pub fn test(&mut self, expr: &Expr, slots: &[Value]) -> Evaluated<bool> {
        self.run(slots, &mut Work::default()).condition(&expr.root)
    }

    /// OCL's `=`.
    pub fn equal(&mut self, a: &Value, b: &Value, span: Span) -> Evaluated<bool> {
        let unknown = || "a value to compare".into();
        self.run(&[], &mut Work::default()).equal(
            &walk::known(a, span, unknown)?,
            &walk::known(b, span, unknown)?,
            span,
        )
    }

    /// The value for a report: cut short, and without calling the program's `toString`.
    pub fn show(&mut self, value: &Value) -> String {
        self.run(&[], &mut Work::default()).show(value)
    }

    /// The whole value, as a literal.
    pub(super) fn literal(&mut self, value: &Value) -> String {
        self.run(&[], &mut Work::default()).show_within(value, usize::MAX)
    }

    /// Takes what the expression needs from the start of a call: exactly [`Expr::captures`] values. A fault is kept
    /// as a value, and counts only if it is used.
    pub fn capture(&mut self, expr: &Expr, slots: &[Value], into: &mut Vec<Value>) {
        let mut work = Work { at_entry: true, ..Work::default() };
        let mut run = self.run(slots, &mut work);
        expr.captures.iter().for_each(|capture| run.capture(capture, into));
    }
}
