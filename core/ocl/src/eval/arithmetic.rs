//! Operators on numbers and strings, and the operations of numbers.

use std::cmp::Ordering;

use base::event::Width;
use base::source::Span;

use super::walk::invalid;
use super::{Evaluated, Run};
use crate::operation::{Arithmetic, Comparison, Operation, Scalar};
use crate::tree::Node;
use crate::value::Number;
use crate::{Fault, Value};

/// As in Java, what is worked out from a `long` is one. That decides its box when a query takes it.
#[inline]
fn promoted<const N: usize>(result: Value, operands: [&Value; N]) -> Value {
    match result {
        Value::Int(whole, _) if operands.iter().any(|it| matches!(it, Value::Int(_, Width::Bits64))) => {
            Value::Int(whole, Width::Bits64)
        }
        other => other,
    }
}

impl Run<'_> {
    #[inline(never)]
    pub fn compare(&mut self, operator: Comparison, operands: &[Node; 2], node: &Node) -> Evaluated {
        let (a, b) = (self.value(&operands[0])?, self.value(&operands[1])?);
        let holds = match (&a, &b) {
            (Value::Int(a, _), Value::Int(b, _)) => operator.holds(a.cmp(b)),
            _ => self.compare_any(operator, [&a, &b], operands, node)?,
        };
        if let Some(trail) = &mut self.work.trail {
            trail.compared = Some((a, b));
        }
        Ok(holds.into())
    }

    #[inline(never)]
    fn compare_any(
        &mut self,
        operator: Comparison,
        [a, b]: [&Value; 2],
        operands: &[Node; 2],
        node: &Node,
    ) -> Evaluated<bool> {
        if let (Value::Type(_), Value::Object(_)) | (Value::Object(_), Value::Type(_)) = (a, b) {
            let help = "a name like `Open` is a type; write a constant as `State::Open`, and a field as `self.Open`";
            return Err(invalid(node, "compares an object with a type").with_help(Some(help.into())));
        } else if operator.is_equality() {
            return Ok(self.equal(a, b, node.span)? == (operator == Comparison::Equal));
        }
        self.refuse_null([a, b], operands, "something with an order")?;
        Ok(self.order(a, b, node.span)?.is_some_and(|order| operator.holds(order)))
    }

    fn refuse_null(&mut self, values: [&Value; 2], operands: &[Node; 2], wanted: &str) -> Evaluated<()> {
        let null = operands.iter().zip(values).find(|(_, value)| matches!(value, Value::Null));
        null.map_or(Ok(()), |(operand, value)| Err(self.unfit(operand, value, wanted)))
    }

    /// NaN has no order. Objects have that of their `compareTo`.
    pub fn order(&mut self, a: &Value, b: &Value, span: Span) -> Evaluated<Option<Ordering>> {
        if let (Some(a), Some(b)) = (a.as_text(&mut [0; 4]), b.as_text(&mut [0; 4])) {
            self.spend(a.len().min(b.len()) / 64, span)?;
            return Ok(Some(a.cmp(b)));
        }
        if let (Some(a), Some(b)) = (self.number(a, span)?, self.number(b, span)?) {
            self.spend(a.cost(&b), span)?;
            return Ok(a.compare(&b));
        }
        if let (Value::Object(a), Value::Object(b)) = (a, b)
            && let Some(order) = self.compare_objects(*a, *b, span)?
        {
            return Ok(Some(order));
        }
        Err(Fault::invalid(span, format!("{} and {} have no order", self.show(a), self.show(b))))
    }

    #[inline(never)]
    pub fn arithmetic(&mut self, operator: Arithmetic, operands: &[Node; 2], node: &Node) -> Evaluated {
        let (a, b) = (self.value(&operands[0])?, self.value(&operands[1])?);
        if let (Value::Int(x, _), Value::Int(y, _)) = (&a, &b)
            && let Some(result) = Number::small(operator, *x, *y)
        {
            return Ok(promoted(result.into(), [&a, &b]));
        }
        self.refuse_null([&a, &b], operands, "a number")?;
        self.compute(operator, &a, &b, node)
    }

    #[inline(never)]
    pub fn compute(&mut self, operator: Arithmetic, a: &Value, b: &Value, node: &Node) -> Evaluated {
        if let (Some(x), Some(y)) = (self.number(a, node.span)?, self.number(b, node.span)?) {
            self.spend(x.cost(&y), node.span)?;
            return x.apply(operator, &y).map(|result| promoted(result, [a, b])).map_err(|why| invalid(node, why));
        }
        if let (Arithmetic::Add, Some(a), Some(b)) = (operator, a.as_text(&mut [0; 4]), b.as_text(&mut [0; 4])) {
            return self.admit(base::utf16::concat(a, b).into(), node.span);
        }
        if let (Arithmetic::Subtract, Some(a), Some(_)) =
            (operator, self.contents_of(a, node)?, self.contents_of(b, node)?)
        {
            return self.apply(Operation::ExcludingAll, &a, std::slice::from_ref(b), node);
        }
        let (a, b) = (self.show(a), self.show(b));
        Err(invalid(node, format_args!("applies `{}` to {a} and {b}", operator.symbol())))
    }

    #[inline(never)]
    pub fn negate(&mut self, operand: &Node, node: &Node) -> Evaluated {
        let value = self.value(operand)?;
        let number = self.number(&value, node.span)?.ok_or_else(|| self.unfit(operand, &value, "a number"))?;
        number.negate().map(|result| promoted(result, [&value])).map_err(|why| invalid(node, why))
    }

    /// The greater or the lesser of two numbers. It is a real if either is.
    pub fn extreme(&mut self, wanted: Ordering, a: &Value, b: &Value, node: &Node) -> Evaluated {
        let (x, y) = (self.need_number(a, node)?, self.need_number(b, node)?);
        self.spend(x.cost(&y), node.span)?;
        let (value, number, other) = if y.compare(&x) == Some(wanted) { (b, y, x) } else { (a, x, y) };
        Ok(match (number, other) {
            (Number::Int(whole), Number::Real(real, _)) if real.is_finite() => Value::Real(whole as f64, Width::Any),
            _ => promoted(value.clone(), [a, b]),
        })
    }

    pub fn need_number(&mut self, value: &Value, node: &Node) -> Evaluated<Number> {
        self.number(value, node.span)?.ok_or_else(|| self.needs(node, "a number", value))
    }

    #[cold]
    pub fn needs(&mut self, node: &Node, wanted: &str, value: &Value) -> Fault {
        invalid(node, format_args!("needs {wanted}, not {}", self.show(value)))
    }

    /// `None` if numbers do not have the operation.
    pub fn on_number(
        &mut self,
        operation: Scalar,
        value: &Value,
        arguments: &[Value],
        node: &Node,
    ) -> Option<Evaluated> {
        let number = Number::of(value)?;
        let computed = match (operation, arguments) {
            (Scalar::Abs, _) if number.is_negative() => number.negate().map(|result| promoted(result, [value])),
            (Scalar::Abs | Scalar::ToReal, _) => Ok(value.clone()),
            (Scalar::Floor, _) => number.floor(),
            (Scalar::Round, _) => number.round(),
            (Scalar::Max, [other]) => return Some(self.extreme(Ordering::Greater, value, other, node)),
            (Scalar::Min, [other]) => return Some(self.extreme(Ordering::Less, value, other, node)),
            (Scalar::Div, [other]) => return Some(self.compute(Arithmetic::Div, value, other, node)),
            (Scalar::Mod, [other]) => return Some(self.compute(Arithmetic::Mod, value, other, node)),
            (Scalar::ToInteger, _) if number.is_integer() => Ok(value.clone()),
            (Scalar::ToInteger, _) => Err("needs an integer; `floor` and `round` make one"),
            _ => return None,
        };
        Some(self.spend(number.cost(&number), node.span).and(computed.map_err(|why| invalid(node, why))))
    }
}
