//! The operations of strings. Positions count characters, from 1.

use base::utf16;

use super::budget::COPIES_PER_STEP;
use super::pattern::{needs_java, whole_match};
use super::walk::invalid;
use super::{Evaluated, Run};
use crate::operation::Scalar;
use crate::tree::{Access, Node};
use crate::value::Decimal;
use crate::{CollectionKind, Value};

/// What compiling a pattern is counted as.
const PATTERN_STEPS: usize = 500;

impl Run<'_> {
    /// `None` if strings do not have the operation in OCL, so that it is left to the program's.
    pub fn on_text(
        &mut self,
        access: &Access,
        text: &str,
        arguments: &[Value],
        node: &Node,
    ) -> Evaluated<Option<Value>> {
        let Some(operation) = access.scalar else { return Ok(None) };
        self.spend(text.len() / COPIES_PER_STEP, node.span)?;
        let position = |found: Option<usize>| found.map_or(0, |at| utf16::count(&text[..at]) + 1).into();
        let buffer = &mut [0; 4];
        Ok(Some(match (operation, arguments) {
            (Scalar::Size, _) => utf16::count(text).into(),
            (Scalar::Length, _) => utf16::encode(text).count().into(),
            (Scalar::IsEmpty, _) => text.is_empty().into(),
            (Scalar::ToString, _) => text.into(),
            (Scalar::Trim, _) => text.trim_matches(|c| c <= ' ').into(),
            (Scalar::ToUpperCase, _) => text.to_uppercase().into(),
            (Scalar::ToLowerCase, _) => text.to_lowercase().into(),
            (Scalar::ToBoolean, _) => self.converted(text.parse().ok().map(Value::Bool), text, "boolean", node)?,
            (Scalar::ToInteger, _) => {
                let whole = Some(text).filter(|text| !text.contains(['.', 'e', 'E'])).and_then(Decimal::parse);
                self.converted(whole.map(Value::from), text, "integer", node)?
            }
            (Scalar::ToReal, _) => {
                let real = text.parse().ok().filter(|it: &f64| it.is_finite());
                self.converted(real.map(Value::from), text, "real number", node)?
            }
            (Scalar::Characters, _) => {
                self.room_for(utf16::count(text), node.span)?;
                let characters: Vec<Value> = utf16::characters(text).map(character).collect();
                self.make(CollectionKind::Sequence, characters, node.span)?
            }
            (Scalar::At, [at]) => self.substring(text, at, at, node)?,
            (Scalar::Substring, [first, last]) => self.substring(text, first, last, node)?,
            _ if operation.is_for_numbers() => return Ok(None),
            (_, [argument]) => {
                let other = argument.as_text(buffer).ok_or_else(|| self.needs(node, "a string", argument))?;
                match operation {
                    Scalar::Concat => self.admit(utf16::concat(text, other).into(), node.span)?,
                    Scalar::IndexOf => position(text.find(other)),
                    Scalar::LastIndexOf => position(text.rfind(other)),
                    Scalar::StartsWith => text.starts_with(other).into(),
                    Scalar::EndsWith => text.ends_with(other).into(),
                    Scalar::Contains => text.contains(other).into(),
                    Scalar::EqualsIgnoreCase => folded(text).eq(folded(other)).into(),
                    _ => return self.matches(access, text, other, node),
                }
            }
            _ => return Ok(None),
        }))
    }

    /// A string that is no such thing gives `invalid`. Null would differ from every number, and so pass a `<>`.
    fn converted(&mut self, value: Option<Value>, text: &str, wanted: &str, node: &Node) -> Evaluated {
        value.ok_or_else(|| invalid(node, format_args!("converts {}, which is no {wanted}", self.show(&text.into()))))
    }

    fn matches(&mut self, access: &Access, text: &str, pattern: &str, node: &Node) -> Evaluated<Option<Value>> {
        self.spend(text.len().saturating_mul(pattern.len()) / COPIES_PER_STEP, node.span)?;
        if needs_java(pattern, text) {
            return Ok(None);
        } else if let Some(compiled) = &access.pattern {
            return Ok(Some(compiled.is_match(text).into()));
        }
        self.spend(PATTERN_STEPS, node.span)?;
        Ok(whole_match(pattern).map(|compiled| compiled.is_match(text).into()))
    }

    fn substring(&mut self, text: &str, first: &Value, last: &Value, node: &Node) -> Evaluated {
        let size = utf16::count(text);
        let (first, last) = (self.position(first, size, node)?, self.position(last, size, node)?);
        if first > last {
            return Err(invalid(node, "ends before it starts"));
        }
        Ok(utf16::characters(text).skip(first).take(last - first + 1).collect::<String>().into())
    }
}

fn character(text: &str) -> Value {
    text.parse().map_or_else(|_| text.into(), |only| Value::Char(utf16::half(only).map_or(u32::from(only), u32::from)))
}

fn folded(text: &str) -> impl Iterator<Item = char> + '_ {
    text.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase)
}
