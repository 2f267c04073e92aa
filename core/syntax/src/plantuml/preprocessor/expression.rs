//! The preprocessor's expressions, over whole numbers, strings and JSON.

use base::diagnostic::Diagnostic;
use base::source::{Span, Text};
use serde_json::Value;

use super::{Outcome, Preprocessor, identifier};
use crate::scanner::{Scanner, is_word};

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 6] = [&["||"], &["&&"], &["==", "!="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "/"]];

pub(super) fn is_true(value: &Value) -> bool {
    match value {
        Value::String(text) => !text.is_empty(),
        Value::Bool(truth) => *truth,
        _ => value.as_i64() != Some(0) && !value.is_null(),
    }
}

/// The value as a diagram shows it.
pub(super) fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

pub(super) fn truth(holds: bool) -> Value {
    i64::from(holds).into()
}

impl Preprocessor<'_, '_> {
    pub(super) fn evaluate_all(&mut self, text: &Text) -> Outcome<Value> {
        let mut scanner = Scanner::new(text);
        let value = self.evaluate(&mut scanner)?;
        scanner.eat(";");
        if scanner.is_done() { Ok(value) } else { Err(unreadable(text.span)) }
    }

    pub(super) fn evaluate(&mut self, scanner: &mut Scanner<'_>) -> Outcome<Value> {
        self.nested(scanner.take(0).span, |this| this.operation(scanner, 0))
    }

    /// Reads the operators from the level `loosest` on.
    fn operation(&mut self, scanner: &mut Scanner<'_>, loosest: usize) -> Outcome<Value> {
        let mut left = self.operand(scanner)?;
        let next = |scanner: &mut Scanner<'_>| {
            (loosest..OPERATORS.len()).find_map(|level| Some((level, scanner.one_of(OPERATORS[level])?)))
        };
        while let Some((level, operator)) = next(scanner) {
            let span = scanner.take(0).span;
            let right = self.operation(scanner, level + 1)?;
            left = apply(operator, &left, &right).ok_or_else(|| Diagnostic::error(span, "this divides by zero"))?;
            self.spend(left.as_str().map_or(0, str::len), span)?;
        }
        Ok(left)
    }

    fn operand(&mut self, scanner: &mut Scanner<'_>) -> Outcome<Value> {
        let span = scanner.take(0).span;
        if let Some(quote) = scanner.peek().chars().next().filter(|c| "\"'".contains(*c)) {
            let length = scanner.peek()[1..].find(quote).ok_or_else(|| unreadable(span))?;
            return Ok(scanner.take(length + 2).text[1..=length].into());
        }
        if scanner.peek().starts_with(['{', '[']) {
            let mut values = serde_json::Deserializer::from_str(scanner.peek()).into_iter();
            let value =
                values.next().and_then(Result::ok).ok_or_else(|| Diagnostic::error(span, "this is not JSON"))?;
            scanner.take(values.byte_offset());
            return Ok(value);
        }
        if scanner.eat("(") {
            let value = self.evaluate(scanner)?;
            return scanner.expect(")").map(|()| value).ok_or_else(|| unreadable(span));
        }
        let sign = if scanner.eat("-") { -1 } else { 1 };
        let word = identifier(scanner).or_else(|| scanner.run(|c| is_word(c) || c == '#' || c == '.'));
        let word = word.ok_or_else(|| unreadable(span))?;
        let value = if scanner.ahead().starts_with('(') {
            let unknown = || Diagnostic::error(word.span, format!("the function `{}` is not known", word.text));
            self.call(&word, scanner)?.ok_or_else(unknown)?
        } else if let Ok(number) = word.text.parse::<i64>() {
            number.into()
        } else {
            self.look_up(&word, scanner)?.unwrap_or(word.text.into())
        };
        Ok(value.as_i64().map_or(value, |number| number.wrapping_mul(sign).into()))
    }

    /// A variable's value, or the part of it that `.key` and `[index]` pick.
    pub(super) fn look_up(&mut self, name: &Text, scanner: &mut Scanner<'_>) -> Outcome<Option<Value>> {
        let Some(mut value) = self.variable(name.as_str()).cloned() else { return Ok(None) };
        self.spend(shown(&value).len(), name.span)?;
        while (value.is_object() || value.is_array()) && !scanner.at_blank() {
            let key = if scanner.eat("[") {
                let key = self.evaluate(scanner)?;
                scanner.expect("]").map(|()| key).ok_or_else(|| unreadable(name.span))?
            } else if let Some(key) = scanner.attempt(|key| key.expect(".").and_then(|()| key.run(is_word))) {
                key.text.into()
            } else {
                break;
            };
            let index = key.as_u64().and_then(|index| usize::try_from(index).ok());
            let part = if let Some(index) = index { value.get_mut(index) } else { value.get_mut(shown(&key)) };
            value = part.map_or("".into(), Value::take);
        }
        Ok(Some(value))
    }
}

/// Two numbers are compared and added as numbers, and anything else as text.
fn apply(operator: &str, left: &Value, right: &Value) -> Option<Value> {
    let numbers = left.as_i64().zip(right.as_i64());
    let order = || numbers.map_or_else(|| shown(left).cmp(&shown(right)), |(left, right)| left.cmp(&right));
    Some(match (operator, numbers) {
        ("||", _) => truth(is_true(left) || is_true(right)),
        ("&&", _) => truth(is_true(left) && is_true(right)),
        ("==", _) => truth(order().is_eq()),
        ("!=", _) => truth(order().is_ne()),
        ("<=", _) => truth(order().is_le()),
        (">=", _) => truth(order().is_ge()),
        ("<", _) => truth(order().is_lt()),
        (">", _) => truth(order().is_gt()),
        ("+", Some((left, right))) => left.wrapping_add(right).into(),
        ("-", Some((left, right))) => left.wrapping_sub(right).into(),
        ("*", Some((left, right))) => left.wrapping_mul(right).into(),
        (_, Some((left, right))) => left.checked_div(right)?.into(),
        _ => format!("{}{}{}", shown(left), operator.trim_matches('+'), shown(right)).into(),
    })
}

pub(super) fn unreadable(span: Span) -> Diagnostic {
    Diagnostic::error(span, "cannot read this expression of the preprocessor")
}
