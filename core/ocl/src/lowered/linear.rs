//! The commonest formulas, which compare sums of whole numbers, in a form that takes no interpreter.
//!
//! `count = count@pre + amount and count >= 0` is two tests: `count - count@pre - amount` is 0, and `count` is not below 0.
//! A sum that overflows is left to the evaluator.

use base::event::Datum;
use base::host::{Answer, Host, Question};
use base::types::FieldId;

use super::Subject;
use crate::Value;
use crate::filter::{Function, Getter, Input, Op, Reading, Sort, Way};

#[derive(Clone, Debug)]
pub(super) struct Linear {
    sum: Sum,
    /// It holds if the sum is in this range, or if it `is_negated` and the sum is not.
    range: (i64, i64),
    is_negated: bool,
}

#[derive(Clone, Debug)]
struct Sum {
    constant: i64,
    /// In the order written, each with whether it is subtracted.
    terms: Vec<(Term, bool)>,
}

#[derive(Clone, Copy, Debug)]
enum Term {
    Slot(usize),
    Captured(usize),
    Field(FieldId),
}

enum Part {
    Sum(Sum),
    All(Vec<Linear>),
}

impl Sum {
    fn of(term: Term) -> Part {
        Part::Sum(Self { constant: 0, terms: vec![(term, false)] })
    }

    fn plus(mut self, other: Self, subtracts: bool) -> Option<Self> {
        self.constant = add(self.constant, other.constant, subtracts)?;
        self.terms.extend(other.terms.into_iter().map(|(term, is_subtracted)| (term, is_subtracted != subtracts)));
        Some(self)
    }
}

impl Linear {
    /// The tests that must all hold, if the formula is no more than that.
    pub fn all(formula: &[Op], readings: &[Reading]) -> Option<Vec<Self>> {
        let mut parts = Vec::new();
        for &op in formula {
            let part = match op {
                Op::Constant(value) => Part::Sum(Sum { constant: value, terms: Vec::new() }),
                Op::Read(Input::Argument(slot), Sort::Whole) => Sum::of(Term::Slot(slot)),
                Op::Read(Input::Kept(cell), Sort::Whole) => Sum::of(Term::Captured(cell)),
                Op::Read(Input::Fresh(index), Sort::Whole)
                    if let Way::Own(Getter::Field(field)) = readings[index].way =>
                {
                    Sum::of(Term::Field(field))
                }
                Op::Apply(Function::Not) => match parts.pop()? {
                    Part::All(ref all) if let [only] = &all[..] => {
                        Part::All(vec![Self { is_negated: !only.is_negated, ..only.clone() }])
                    }
                    _ => return None,
                },
                Op::Apply(function) => {
                    let right = parts.pop()?;
                    join(function, parts.pop()?, right)?
                }
                _ => return None,
            };
            parts.push(part);
        }
        if let Part::All(all) = parts.pop()? { Some(all) } else { None }
    }

    /// False also if a value is not a whole number.
    #[inline(always)]
    pub fn holds<H: Host + ?Sized>(&self, subject: &Subject<'_>, host: &mut H) -> bool {
        let mut sum = self.sum.constant;
        for &(term, is_subtracted) in &self.sum.terms {
            let whole =
                |value: Option<&Value>| if let Some(&Value::Int(whole, _)) = value { Some(whole) } else { None };
            let value = match term {
                Term::Slot(slot) => whole(subject.slots.get(slot)),
                Term::Captured(cell) => whole(subject.captured.get(cell)),
                Term::Field(field) => match host.ask(&Question::Field { object: subject.receiver, field }) {
                    Answer::Value(Datum::Int(whole, _)) => Some(whole),
                    _ => None,
                },
            };
            let Some(next) = value.and_then(|value| add(sum, value, is_subtracted)) else { return false };
            sum = next;
        }
        (self.range.0 <= sum && sum <= self.range.1) != self.is_negated
    }
}

#[inline(always)]
fn add(a: i64, b: i64, subtracts: bool) -> Option<i64> {
    if subtracts { a.checked_sub(b) } else { a.checked_add(b) }
}

fn join(function: Function, left: Part, right: Part) -> Option<Part> {
    let (left, right) = match (left, right) {
        (Part::All(left), Part::All(right)) if function == Function::And => {
            return Some(Part::All([left, right].concat()));
        }
        (Part::Sum(left), Part::Sum(right)) => (left, right),
        _ => return None,
    };
    let range = match function {
        Function::Add | Function::Subtract => return left.plus(right, function == Function::Subtract).map(Part::Sum),
        Function::Less => (i64::MIN, -1),
        Function::Equal => (0, 0),
        Function::Greater => (1, i64::MAX),
        _ => return None,
    };
    Some(Part::All(vec![Linear { sum: left.plus(right, true)?, range, is_negated: false }]))
}
