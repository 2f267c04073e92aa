//! Translates an expression into a formula that can be evaluated without the tree.
//!
//! A formula may give up where the evaluator would not, but any value that it gives is the evaluator's.

mod paths;

use base::event::Width;
use base::types::{TypeId, TypeRef};

use self::paths::Place;
use crate::filter::{Formula, Function, Input, Op, Reading, Sort};
use crate::operation::{Arithmetic, Comparison, Logic, Scalar, Universal};
use crate::tree::{Access, Binding, Capture, Kind, Node};
use crate::{Expr, Resolver, Slot, Value};

/// A `let` is written out at each use, so a formula could otherwise grow exponentially.
const MOST_OPS: usize = 400;

/// What the variables and members of an expression are to whatever evaluates the formula.
pub trait Inputs {
    /// `None` if values of the type cannot be read.
    fn sort(&self, ty: &TypeRef) -> Option<Sort>;

    /// With its declared type, which the receiver needs none of.
    fn slot(&self, slot: Slot) -> Option<(Input, Option<&TypeRef>)>;

    fn reading(&mut self, reading: Reading, at_pre: bool) -> Option<Input>;

    /// Where the value of an `@pre` is, if it is taken whole. Otherwise its readings are kept.
    fn captured(&self, _cell: usize) -> Option<Input> {
        None
    }

    /// Whether a value may be worked out at each use of its name, and not where it is bound.
    fn allows_sharing(&self) -> bool {
        true
    }
}

/// A formula and what it gives.
#[derive(Clone)]
struct Term(Formula, Gives);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Gives {
    Truth,
    Whole,
    /// The width decides how it compares. One that no value of the program went into has any.
    Real(Width),
    /// The formula only says whether it is null. One that an `if` has chosen has no place.
    Reference(Option<Place>),
    /// The literal, which needs no op.
    Null,
}

impl Gives {
    fn of(sort: Sort, place: Option<Place>) -> Self {
        match sort {
            Sort::Truth => Self::Truth,
            Sort::Whole => Self::Whole,
            Sort::Single => Self::Real(Width::Bits32),
            Sort::Double => Self::Real(Width::Bits64),
            Sort::Reference => Self::Reference(place),
        }
    }

    fn scalar_sort(self) -> Option<Sort> {
        [Sort::Truth, Sort::Whole, Sort::Single, Sort::Double].into_iter().find(|&sort| Self::of(sort, None) == self)
    }

    fn is_scalar(self) -> bool {
        !matches!(self, Self::Reference(_) | Self::Null)
    }

    fn without_place(self) -> Self {
        if matches!(self, Self::Reference(_)) { Self::Reference(None) } else { self }
    }
}

pub struct Translator<'a, I> {
    resolver: &'a Resolver,
    receiver: TypeId,
    inputs: &'a mut I,
    locals: Vec<Term>,
    at_pre: bool,
    /// How many `def`s are being written out, and how many levels of recursion the evaluator counts for them at most.
    definitions: usize,
    recursion: usize,
    /// Of the evaluator's limit, what it may spend on the elements of collections.
    steps_left: usize,
}

impl<'a, I: Inputs> Translator<'a, I> {
    pub fn new(resolver: &'a Resolver, receiver: TypeId, inputs: &'a mut I) -> Self {
        let steps_left = resolver.limits.steps / 2;
        Self { resolver, receiver, inputs, locals: Vec::new(), at_pre: false, definitions: 0, recursion: 0, steps_left }
    }

    pub fn holds(&mut self, expr: &Expr) -> Option<Formula> {
        self.truth(&expr.root).map(|term| term.0)
    }

    pub fn equals(&mut self, one: &Expr, other: &Expr) -> Option<Formula> {
        self.compare(Comparison::Equal, &one.root, &other.root).map(|term| term.0)
    }

    /// A formula for each cell of the expression's `@pre`, if all hold scalars.
    pub fn captures(&mut self, expr: &Expr) -> Option<Vec<Formula>> {
        let cell = |capture: &Capture| match capture {
            Capture::Value { captured, .. } if captured.keys.is_empty() => {
                self.term(&captured.source).filter(|term| term.1.is_scalar()).map(|term| term.0)
            }
            _ => None,
        };
        expr.captures.iter().map(cell).collect()
    }

    fn compare(&mut self, operator: Comparison, left: &Node, right: &Node) -> Option<Term> {
        let (left, right) = (self.term(left)?, self.term(right)?);
        if !matches!((left.1, right.1), (Gives::Reference(_), Gives::Reference(_))) || !operator.is_equality() {
            return compare(operator, left, right);
        }
        // Short strings are compared too, at a few steps each.
        let same = self.same(&left, &right).filter(|_| self.resolver.limits.steps > MOST_OPS * MOST_OPS)?;
        Some(if operator == Comparison::Equal { same } else { not(same) })
    }

    fn truth(&mut self, node: &Node) -> Option<Term> {
        self.term(node).filter(|term| term.1 == Gives::Truth)
    }

    fn term(&mut self, node: &Node) -> Option<Term> {
        let term = match &node.kind {
            Kind::Constant(value) => constant(value)?,
            Kind::Slot(slot) => match self.inputs.slot(*slot)? {
                (input, Some(ty)) => self.value_at(input, ty, None)?,
                (_, None) => self.this(),
            },
            Kind::Local(index) => self.locals.get(*index)?.clone(),
            Kind::Captured(captured) if captured.keys.is_empty() => self.captured(captured)?,
            Kind::Not(operand) => apply(Function::Not, [self.truth(operand)?], Gives::Truth),
            Kind::Negate(operand) => compute(Arithmetic::Subtract, constant(&0_i64.into())?, self.term(operand)?)?,
            Kind::Logic(operator, operands) => join(*operator, self.truth(&operands[0])?, self.truth(&operands[1])?),
            Kind::Compare(operator, operands) => self.compare(*operator, &operands[0], &operands[1])?,
            Kind::Arithmetic(operator, operands) => {
                compute(*operator, self.term(&operands[0])?, self.term(&operands[1])?)?
            }
            Kind::If(parts) => {
                let (condition, then, otherwise) =
                    (self.truth(&parts[0])?, self.term(&parts[1])?, self.term(&parts[2])?);
                let gives = Some(then.1.without_place())
                    .filter(|&gives| gives == otherwise.1.without_place() && gives != Gives::Null)?;
                apply(Function::Choose, [condition, then, otherwise], gives)
            }
            Kind::Let(bindings, body) if self.inputs.allows_sharing() => self.let_in(bindings, body)?,
            Kind::Member(access) => self.member(access)?,
            Kind::Operation(operation, operands) => self.operation(*operation, operands)?,
            Kind::Universal(Universal::IsUndefined, operands) => {
                compare(Comparison::Equal, self.term(&operands[0])?, constant(&Value::Null)?)?
            }
            _ => return None,
        };
        (term.0.len() <= MOST_OPS.min(self.resolver.limits.steps / 4)).then_some(term)
    }

    fn let_in(&mut self, bindings: &[Binding], body: &Node) -> Option<Term> {
        let outer = self.locals.len();
        for binding in bindings {
            let value = self.term(&binding.value)?;
            self.locals.push(value);
        }
        let term = self.term(body);
        self.locals.truncate(outer);
        term
    }

    fn on_whole(&mut self, source: Term, access: &Access) -> Option<Term> {
        let mut whole = |node| self.term(node).filter(|term| term.1 == Gives::Whole);
        let (function, other) = match (access.scalar?, access.arguments.as_deref()?) {
            (Scalar::Abs, []) => return Some(apply(Function::Abs, [source], Gives::Whole)),
            (Scalar::Max, [other]) => (Function::Max, other),
            (Scalar::Min, [other]) => (Function::Min, other),
            (Scalar::Div, [other]) => (Function::Quotient, other),
            (Scalar::Mod, [other]) => (Function::Remainder, other),
            _ => return None,
        };
        Some(apply(function, [source, whole(other)?], Gives::Whole))
    }
}

fn constant(value: &Value) -> Option<Term> {
    Some(match *value {
        Value::Bool(truth) => Term(vec![Op::Constant(truth.into())], Gives::Truth),
        Value::Int(whole, _) => Term(vec![Op::Constant(whole)], Gives::Whole),
        Value::Real(real, width) => Term(vec![Op::Constant(real.to_bits() as i64)], Gives::Real(width)),
        Value::Null => Term(Vec::new(), Gives::Null),
        _ => return None,
    })
}

fn apply<const N: usize>(function: Function, operands: [Term; N], gives: Gives) -> Term {
    Term(operands.into_iter().flat_map(|term| term.0).chain([Op::Apply(function)]).collect(), gives)
}

fn not(term: Term) -> Term {
    apply(Function::Not, [term], Gives::Truth)
}

fn join(operator: Logic, left: Term, right: Term) -> Term {
    match operator {
        Logic::And => apply(Function::And, [left, right], Gives::Truth),
        Logic::Or => apply(Function::Or, [left, right], Gives::Truth),
        Logic::Implies => apply(Function::Or, [not(left), right], Gives::Truth),
        Logic::Xor => not(apply(Function::Equal, [left, right], Gives::Truth)),
    }
}

fn real(term: Term) -> Option<Term> {
    match term.1 {
        Gives::Whole => Some(apply(Function::ToReal, [term], Gives::Real(Width::Any))),
        Gives::Real(_) => Some(term),
        _ => None,
    }
}

fn compare(operator: Comparison, left: Term, right: Term) -> Option<Term> {
    const SINGLE: Gives = Gives::Real(Width::Bits32);
    const ANY: Gives = Gives::Real(Width::Any);
    let rounded = |term| apply(Function::ToSingle, [term], SINGLE);
    let (equal, less, [left, right]) = match (left.1, right.1) {
        (Gives::Reference(_), Gives::Null) | (Gives::Null, Gives::Reference(_)) if operator.is_equality() => {
            let is_null = Term([left.0, right.0].concat(), Gives::Truth);
            return Some(if operator == Comparison::Equal { is_null } else { not(is_null) });
        }
        (Gives::Truth, Gives::Truth) if !operator.is_equality() => return None,
        (Gives::Truth, Gives::Truth) | (Gives::Whole, Gives::Whole) => (Function::Equal, Function::Less, [left, right]),
        (SINGLE, ANY) => (Function::RealEqual, Function::RealLess, [left, rounded(right)]),
        (ANY, SINGLE) => (Function::RealEqual, Function::RealLess, [rounded(left), right]),
        _ => (Function::RealEqual, Function::RealLess, [real(left)?, real(right)?]),
    };
    // The operands keep their order, since a query may give something new each time.
    let greater = if less == Function::Less { Function::Greater } else { Function::RealGreater };
    Some(match operator {
        Comparison::Equal => apply(equal, [left, right], Gives::Truth),
        Comparison::Unequal => not(apply(equal, [left, right], Gives::Truth)),
        Comparison::Less => apply(less, [left, right], Gives::Truth),
        Comparison::AtLeast => not(apply(less, [left, right], Gives::Truth)),
        Comparison::Greater => apply(greater, [left, right], Gives::Truth),
        Comparison::AtMost => not(apply(greater, [left, right], Gives::Truth)),
    })
}

fn compute(operator: Arithmetic, left: Term, right: Term) -> Option<Term> {
    let (whole, fraction) = match operator {
        Arithmetic::Add => (Some(Function::Add), Some(Function::RealAdd)),
        Arithmetic::Subtract => (Some(Function::Subtract), Some(Function::RealSubtract)),
        Arithmetic::Multiply => (Some(Function::Multiply), Some(Function::RealMultiply)),
        Arithmetic::Divide => (None, Some(Function::RealDivide)),
        Arithmetic::Div => (Some(Function::Quotient), None),
        Arithmetic::Mod => (Some(Function::Remainder), None),
    };
    if let (Some(function), Gives::Whole, Gives::Whole) = (whole, left.1, right.1) {
        return Some(apply(function, [left, right], Gives::Whole));
    }
    let has = |width| [left.1, right.1].contains(&Gives::Real(width));
    let width = match (has(Width::Bits64), has(Width::Bits32)) {
        (true, _) => Width::Bits64,
        (_, true) if !has(Width::Any) => Width::Bits32,
        _ => Width::Any,
    };
    let exact = apply(fraction?, [real(left)?, real(right)?], Gives::Real(width));
    Some(if width == Width::Bits32 { apply(Function::ToSingle, [exact], Gives::Real(width)) } else { exact })
}
