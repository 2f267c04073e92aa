//! Turns syntax into the compiled tree: numbers the variables, and picks each operation of the library.

mod arrow;
mod beneath;
mod block;
mod definition;
mod duration;
mod member;
mod pre;
mod ty;

pub use ty::compile_type;

use base::diagnostic::{Diagnostic, Help};
use base::source::Span;
use syntax::expression::Logic;
use syntax::expression::{Form, Literal, Syntax, Variable};

use self::pre::Source;
use super::operation::Binary;
use super::tree::{Binding, Capture, Expr, Inputs, Kind, Node};
use super::{CollectionKind, Fault, Scope, Slot, Type, Value};
use crate::Unit;

pub use block::compile_block;
pub use definition::{Definition, define};

/// Errors go to the unit, and then there is no expression.
pub fn compile(syntax: &Syntax, scope: &Scope, mut unit: Unit<'_>) -> Option<Expr> {
    let mut compiler = Compiler::new(scope, unit.reborrow());
    let root = compiler.node(syntax);
    let captures = std::mem::take(&mut compiler.captures);
    Some(Expr { span: syntax.span, root, is_condition: false, captures, inputs: compiler.finish()? })
}

/// Compiles an expression that has to be true or false.
pub fn compile_condition(syntax: &Syntax, scope: &Scope, mut unit: Unit<'_>) -> Option<Expr> {
    compile(syntax, scope, unit.reborrow()).map(|expr| Expr { is_condition: true, ..expr })
}

struct Local {
    /// The implicit variable of a loop has no name.
    name: Option<String>,
    ty: Option<Type>,
    source: Source,
}

struct Compiler<'a> {
    scope: &'a Scope,
    unit: Unit<'a>,
    locals: Vec<Local>,
    /// In a `def`, `self` is the first local.
    in_definition: bool,
    /// Within something that is evaluated at entry as a whole.
    at_entry: bool,
    /// The truth of this part counts against the whole: it is under a `not`, or before an `implies`.
    is_negated: bool,
    level: usize,
    /// Every use of a slot and of a local so far, in order.
    slots_read: Vec<Slot>,
    locals_read: Vec<usize>,
    captures: Vec<Capture>,
    cells: usize,
    asks_host: bool,
    asks_beneath: bool,
    failed: bool,
}

impl<'a> Compiler<'a> {
    fn new(scope: &'a Scope, unit: Unit<'a>) -> Self {
        Self {
            scope,
            unit,
            locals: Vec::new(),
            in_definition: false,
            at_entry: false,
            is_negated: false,
            level: 0,
            slots_read: Vec::new(),
            locals_read: Vec::new(),
            captures: Vec::new(),
            cells: 0,
            asks_host: false,
            asks_beneath: false,
            failed: false,
        }
    }

    fn finish(self) -> Option<Inputs> {
        let mut reads = self.slots_read;
        reads.sort_unstable();
        reads.dedup();
        let types = reads.iter().map(|&slot| self.scope.slot_type(slot)).collect();
        let Self { asks_host, asks_beneath, .. } = self;
        (!self.failed).then_some(Inputs { spec: self.scope.spec, reads, types, asks_host, asks_beneath })
    }

    /// Reports an error, and gives something to carry on with so that it does not hide the next.
    fn refuse(&mut self, span: Span, message: impl Into<String>, help: impl Into<Help>) -> Kind {
        self.unit.diagnostics.push(Diagnostic::error(span, message).with_help(help));
        self.failed = true;
        Kind::Constant(Value::Null)
    }

    fn node(&mut self, syntax: &Syntax) -> Node {
        self.level += 1;
        let kind = self.kind(syntax);
        self.level -= 1;
        at(syntax, kind)
    }

    fn nodes(&mut self, syntaxes: &[Syntax]) -> Vec<Node> {
        syntaxes.iter().map(|syntax| self.node(syntax)).collect()
    }

    fn kind(&mut self, syntax: &Syntax) -> Kind {
        match &*syntax.form {
            Form::Literal(literal) => Kind::Constant(literal.into()),
            Form::Invalid => Kind::Constant(Value::Fault(Fault::invalid(syntax.span, "the expression says `invalid`"))),
            Form::Type(ty) => Kind::Constant(compile_type(ty, self.scope, self.unit.reborrow()).into()),
            Form::Name { path, escaped, arguments } => self.name(syntax, path, *escaped, arguments.as_deref()),
            Form::Dot(step) => self.dot(syntax, step),
            Form::Arrow(step, iterators) => self.arrow(syntax, step, iterators),
            Form::AtPre(operand) => self.at_pre(syntax, true, |compiler| compiler.kind(operand)),
            Form::Duration(comparison, bound) => self.duration(syntax, *comparison, bound),
            Form::Not(operand) => Kind::Not(Box::new(self.negated(operand))),
            Form::Negate(operand) => match self.node(operand) {
                Node { kind: Kind::Constant(Value::Int(value, _)), .. } if value >= 0 => {
                    Kind::Constant((-value).into())
                }
                operand => Kind::Negate(Box::new(operand)),
            },
            Form::Binary(operator, left, right) => self.binary(*operator, left, right),
            Form::If(condition, then, otherwise) => {
                Kind::If(Box::new([self.node(condition), self.node(then), self.node(otherwise)]))
            }
            Form::Let(bindings, body) => {
                let outer = self.locals.len();
                let bindings = bindings.iter().map(|(variable, value)| self.bind(variable, value)).collect();
                let body = self.node(body);
                self.locals.truncate(outer);
                Kind::Let(bindings, Box::new(body))
            }
            Form::Collection(kind, items) => self.collection(*kind, items),
            Form::Tuple(parts) => self.tuple(parts),
        }
    }

    fn binary(&mut self, operator: Binary, left: &Syntax, right: &Syntax) -> Kind {
        if operator == Binary::Logic(Logic::Implies) {
            return Kind::Logic(Logic::Implies, Box::new([self.negated(left), self.node(right)]));
        }
        let with_null = [left, right].iter().any(|operand| *operand.form == Form::Literal(Literal::Null));
        let operands =
            Box::new([left, right].map(|side| if with_null { self.identity(side) } else { self.node(side) }));
        match operator {
            Binary::Logic(operator) => Kind::Logic(operator, operands),
            Binary::Compare(operator) => Kind::Compare(operator, operands),
            Binary::Arithmetic(operator) => Kind::Arithmetic(operator, operands),
        }
    }

    fn declared_type(&mut self, variable: &Variable) -> Option<Type> {
        variable.ty.as_ref().map(|ty| compile_type(ty, self.scope, self.unit.reborrow()))
    }

    /// Compiles a value, and makes its variable the next local.
    fn bind(&mut self, variable: &Variable, value: &Syntax) -> Binding {
        let ty = self.declared_type(variable);
        let (value, source) = self.with_source(false, |compiler| compiler.node(value));
        self.locals.push(Local { name: Some(variable.name.text.clone()), ty: ty.clone(), source });
        Binding { ty, value }
    }

    fn collection(&mut self, kind: CollectionKind, items: &[(Syntax, Option<Syntax>)]) -> Kind {
        let items = items.iter().map(|(first, second)| (self.node(first), second.as_ref().map(|it| self.node(it))));
        Kind::Collection(kind, items.collect())
    }

    fn tuple(&mut self, parts: &[(Variable, Syntax)]) -> Kind {
        let mut parts: Vec<_> = parts.iter().collect();
        parts.sort_by_key(|(variable, _)| variable.name.as_str());
        if let Some([_, (again, _)]) = parts.windows(2).find(|pair| pair[0].0.name.text == pair[1].0.name.text) {
            return self.refuse(again.name.span, format!("the tuple has two parts called `{}`", again.name.text), None);
        }
        let names = parts.iter().map(|(variable, _)| variable.name.text.clone()).collect();
        Kind::Tuple(names, parts.iter().map(|(_, value)| self.node(value)).collect())
    }

    fn local_named(&self, name: &str) -> Option<usize> {
        let name = if self.in_definition && name == "this" { "self" } else { name };
        self.locals.iter().rposition(|local| local.name.as_deref() == Some(name))
    }

    fn is_variable(&self, name: &str) -> bool {
        self.local_named(name).is_some() || self.scope.slot(name).is_some()
    }

    fn variable(&mut self, name: &str) -> Option<Kind> {
        match self.local_named(name) {
            Some(index) => Some(self.read_local(index)),
            None => self.scope.slot(name).map(|slot| self.read_slot(slot)),
        }
    }

    fn read_local(&mut self, index: usize) -> Kind {
        self.locals_read.push(index);
        Kind::Local(index)
    }

    fn read_slot(&mut self, slot: Slot) -> Kind {
        self.slots_read.push(slot);
        Kind::Slot(slot)
    }
}

fn at(syntax: &Syntax, kind: Kind) -> Node {
    Node { span: syntax.span, words: syntax.words.clone(), kind }
}
