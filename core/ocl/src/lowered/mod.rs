//! Runs a clause's formula in the core, for the calls that get there: those of a replay, of C and of WebAssembly.
//!
//! It is the formula that a filter would have, with jumps so that it asks the host only what the evaluator would:
//!
//! ```text
//! amount <= 0 or count > 0     slot 2, 0, greater, not, skip 3 if true, field `count`, 0, greater
//! ```
//!
//! Like a filter it can only pass a clause. At anything but true the evaluator starts again, and is handed the answers
//! that queries have given so far, so that none runs twice.

mod linear;

use base::event::{Datum, Object, Width};
use base::host::{Answer, Host, Question};
use base::types::{FieldId, MethodId};
use smallvec::SmallVec;

use self::linear::Linear;
use crate::Value;
use crate::filter::{Function, Getter, Input, Op, Reading, Sort, Way};

/// The most values that a formula may have on its stack.
const DEPTH: usize = 8;
const EXACT_IN_DOUBLE: i64 = 1 << 53;

/// What the receiver's queries have given, in the order asked.
pub type Answers = SmallVec<[(MethodId, Answer); 2]>;

#[derive(Clone, Debug)]
pub struct Lowered {
    /// The same formula, if it has that form.
    linear: Option<Box<[Linear]>>,
    code: Box<[Instruction]>,
    asks_queries: bool,
}

#[derive(Clone, Copy, Debug)]
enum Instruction {
    Constant(i64),
    Slot(usize, Sort),
    Captured(usize, Sort),
    Field(FieldId, Sort),
    Query(MethodId, Sort),
    Not,
    Equal,
    Less,
    Greater,
    Unary(Function),
    Binary(Function),
    /// If the top value is this one, it stays and so many instructions are skipped. Otherwise it is dropped.
    Decide(i64, usize),
    /// Drops the top value.
    SkipIfFalse(usize),
    Skip(usize),
}

/// What a formula is run on.
pub struct Subject<'a> {
    pub receiver: Option<Object>,
    pub slots: &'a [Value],
    pub captured: &'a [Value],
}

impl Lowered {
    /// In the formula an argument is a slot, what is kept is a cell of `@pre`, and what is fresh is one of the readings.
    /// `None` if it reads more than the receiver's members.
    pub fn new(formula: &[Op], readings: &[Reading]) -> Option<Self> {
        let mut parts: Vec<Vec<Instruction>> = Vec::new();
        for &op in formula {
            let part = match op {
                Op::Constant(value) => vec![Instruction::Constant(sure(value)?)],
                Op::Read(Input::Argument(slot), sort) => vec![Instruction::Slot(slot, sort)],
                Op::Read(Input::Kept(cell), sort) => vec![Instruction::Captured(cell, sort)],
                Op::Read(Input::Fresh(index), sort) => match readings.get(index)?.way {
                    Way::Own(Getter::Field(field)) => vec![Instruction::Field(field, sort)],
                    Way::Own(Getter::Query(method)) => vec![Instruction::Query(method, sort)],
                    _ => return None,
                },
                Op::Apply(function) => {
                    let operands = parts.split_off(parts.len().checked_sub(function.arity())?);
                    join(function, &operands)?
                }
                Op::Read(..) | Op::Same(..) | Op::IsNested => return None,
            };
            parts.push(part);
            if parts.len() > DEPTH {
                return None;
            }
        }
        let code = parts.pop()?;
        let linear = Linear::all(formula, readings).map(Vec::into);
        Some(Self {
            linear,
            asks_queries: code.iter().any(|it| matches!(it, Instruction::Query(..))),
            code: code.into(),
        })
    }

    /// If so, the host must be told that an expression begins, and how careful to be.
    #[inline]
    pub fn asks_queries(&self) -> bool {
        self.asks_queries
    }

    /// Whether it is sure to be true. The queries' answers are added to `answers`.
    #[inline]
    pub fn holds(&self, subject: &Subject<'_>, host: &mut dyn Host, answers: &mut Answers) -> bool {
        match self.asks_queries {
            true => self.run(subject, host, answers) == Some(1),
            false => self.holds_by_fields(subject, host),
        }
    }

    /// The same, for one that asks no query.
    #[inline(always)]
    pub fn holds_by_fields<H: Host + ?Sized>(&self, subject: &Subject<'_>, host: &mut H) -> bool {
        let Some(linear) = &self.linear else { return self.run(subject, host, &mut Answers::new()) == Some(1) };
        for test in linear {
            if !test.holds(subject, host) {
                return false;
            }
        }
        true
    }

    #[inline(never)]
    fn run<H: Host + ?Sized>(&self, subject: &Subject<'_>, host: &mut H, answers: &mut Answers) -> Option<i64> {
        // The top value is kept apart from those beneath it.
        let (mut top, mut beneath, mut depth) = (0, [0; DEPTH], 0_usize);
        let mut code = self.code.iter();
        while let Some(instruction) = code.next() {
            let mut pop = || {
                depth -= 1;
                beneath[depth % DEPTH]
            };
            let value = match *instruction {
                Instruction::Constant(value) => value,
                Instruction::Slot(slot, sort) => of_value(subject.slots.get(slot)?, sort)?,
                Instruction::Captured(cell, sort) => of_value(subject.captured.get(cell)?, sort)?,
                Instruction::Field(field, sort) => {
                    of_answer(&host.ask(&Question::Field { object: subject.receiver, field }), sort)?
                }
                Instruction::Query(method, sort) => {
                    let receiver = &Datum::Object(subject.receiver?);
                    let answer = host.ask(&Question::Query { receiver, method, arguments: &[] });
                    let value = of_answer(&answer, sort);
                    answers.push((method, answer));
                    value?
                }
                other => {
                    let mut skipped = 0;
                    top = match other {
                        Instruction::Not => top ^ 1,
                        Instruction::Equal => (pop() == top).into(),
                        Instruction::Less => (pop() < top).into(),
                        Instruction::Greater => (pop() > top).into(),
                        Instruction::Unary(function) => unary(function, top)?,
                        Instruction::Binary(function) => binary(function, pop(), top)?,
                        Instruction::Decide(value, _) if value != top => pop(),
                        Instruction::SkipIfFalse(count) => {
                            skipped = if top == 0 { count } else { 0 };
                            pop()
                        }
                        Instruction::Decide(_, count) | Instruction::Skip(count) => {
                            skipped = count;
                            top
                        }
                        _ => return None,
                    };
                    code = code.as_slice().get(skipped..)?.iter();
                    continue;
                }
            };
            beneath[depth % DEPTH] = std::mem::replace(&mut top, value);
            depth += 1;
        }
        Some(top)
    }
}

fn join(function: Function, operands: &[Vec<Instruction>]) -> Option<Vec<Instruction>> {
    let last = match (function, operands) {
        (Function::And | Function::Or, [left, right]) => {
            let decide = Instruction::Decide((function == Function::Or).into(), right.len());
            return Some([left, &[decide][..], right].concat());
        }
        (Function::Choose, [condition, then, otherwise]) => {
            let (test, skip) = (Instruction::SkipIfFalse(then.len() + 1), Instruction::Skip(otherwise.len()));
            return Some([condition, &[test][..], then, &[skip], otherwise].concat());
        }
        (Function::Unless | Function::IsUnsure, _) => return None,
        (Function::Not, _) => Instruction::Not,
        (Function::Equal, _) => Instruction::Equal,
        (Function::Less, _) => Instruction::Less,
        (Function::Greater, _) => Instruction::Greater,
        (_, [_]) => Instruction::Unary(function),
        _ => Instruction::Binary(function),
    };
    Some([&operands.concat(), &[last][..]].concat())
}

/// The least whole number has no negation, and the same bits are those of -0.0. Both are left to the evaluator.
#[inline]
fn sure(bits: i64) -> Option<i64> {
    (bits != i64::MIN).then_some(bits)
}

fn real(bits: i64) -> Option<f64> {
    Some(f64::from_bits(bits as u64)).filter(|real| real.is_finite())
}

fn bits(real: f64) -> Option<i64> {
    sure(real.to_bits() as i64).filter(|_| real.is_finite())
}

/// A host need not keep to the declared types, so each value is tested.
#[inline]
fn of_value(value: &Value, sort: Sort) -> Option<i64> {
    match (value, sort) {
        (&Value::Int(whole, _), Sort::Whole) => sure(whole),
        (&Value::Bool(truth), Sort::Truth) => Some(truth.into()),
        (&Value::Real(real, Width::Bits32), Sort::Single) | (&Value::Real(real, Width::Bits64), Sort::Double) => {
            bits(real)
        }
        (Value::Null, Sort::Reference) => Some(1),
        (Value::Object(_) | Value::Str(_), Sort::Reference) => Some(0),
        _ => None,
    }
}

#[inline]
fn of_answer(answer: &Answer, sort: Sort) -> Option<i64> {
    match (answer, sort) {
        (&Answer::Value(Datum::Int(whole, _)), Sort::Whole) => sure(whole),
        (Answer::Value(datum), _) => of_value(&datum.into(), sort),
        _ => None,
    }
}

fn unary(function: Function, a: i64) -> Option<i64> {
    match function {
        Function::Abs => a.checked_abs(),
        Function::ToReal if (-EXACT_IN_DOUBLE..=EXACT_IN_DOUBLE).contains(&a) => bits(a as f64),
        Function::ToSingle => bits((real(a)? as f32).into()),
        _ => None,
    }
}

#[inline]
fn binary(function: Function, a: i64, b: i64) -> Option<i64> {
    sure(match function {
        Function::Add => a.checked_add(b)?,
        Function::Subtract => a.checked_sub(b)?,
        Function::Multiply => a.checked_mul(b)?,
        Function::Quotient => a.checked_div(b)?,
        Function::Remainder => a.checked_rem(b)?,
        Function::Min => a.min(b),
        Function::Max => a.max(b),
        Function::RealEqual => (real(a)? == real(b)?).into(),
        Function::RealLess => (real(a)? < real(b)?).into(),
        Function::RealGreater => (real(a)? > real(b)?).into(),
        Function::RealAdd => bits(real(a)? + real(b)?)?,
        Function::RealSubtract => bits(real(a)? - real(b)?)?,
        Function::RealMultiply => bits(real(a)? * real(b)?)?,
        Function::RealDivide => bits(real(a)? / real(b)?)?,
        _ => return None,
    })
}
