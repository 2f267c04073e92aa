//! The operations of strings. Positions count characters, from 1.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use regex_lite::Regex;

use super::budget::COPIES_PER_STEP;
use super::walk::invalid;
use super::{Evaluated, Run};
use crate::ocl::operation::Scalar;
use crate::ocl::tree::{Access, Node};
use crate::ocl::value::Decimal;
use crate::ocl::{CollectionKind, Value};

/// What compiling a pattern is counted as.
const PATTERN_STEPS: usize = 500;

/// A pattern that has to match all of a string. There is none for what only the program's own engine reads as Java
/// does, such as look-around, back-references, `\p{L}`, `\h` and possessive repeats.
pub(in crate::ocl) fn whole_match(pattern: &str) -> Option<Regex> {
    const READ_OTHERWISE: [&str; 10] = ["*+", "++", "?+", "}+", "[:", "\\<", "\\>", "\\v", "\\b", "\\B"];
    let is_portable = !READ_OTHERWISE.iter().any(|part| pattern.replace("\\\\", "").replace("\\+", "").contains(part));
    // On its own first, or `a)(b` would pass. With `R`, a dot matches no carriage return either.
    Regex::new(pattern).and_then(|_| Regex::new(&format!(r"(?R)\A(?:{pattern})\z"))).ok().filter(|_| is_portable)
}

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
        let position = |found: Option<usize>| found.map_or(0, |at| text[..at].chars().count() + 1).into();
        let buffer = &mut [0; 4];
        Ok(Some(match (operation, arguments) {
            (Scalar::Size, _) => text.chars().count().into(),
            (Scalar::Length, _) => text.encode_utf16().count().into(),
            (Scalar::IsEmpty, _) => text.is_empty().into(),
            (Scalar::ToString, _) => text.into(),
            (Scalar::Trim, _) => text.trim_matches(|c| c <= ' ').into(),
            (Scalar::ToUpperCase, _) => text.to_uppercase().into(),
            (Scalar::ToLowerCase, _) => text.to_lowercase().into(),
            (Scalar::ToBoolean, _) => text.parse().map_or(Value::Null, Value::Bool),
            (Scalar::ToInteger, _) if text.contains(['.', 'e', 'E']) => Value::Null,
            (Scalar::ToInteger, _) => Decimal::parse(text).map_or(Value::Null, Value::from),
            (Scalar::ToReal, _) => text.parse().ok().filter(|it: &f64| it.is_finite()).map_or(Value::Null, Value::from),
            (Scalar::Characters, _) => {
                self.room_for(text.chars().count(), node.span)?;
                let characters: Vec<Value> = text.chars().map(|c| Value::Char(c.into())).collect();
                self.make(CollectionKind::Sequence, characters, node.span)?
            }
            (Scalar::At, [at]) => self.substring(text, at, at, node)?,
            (Scalar::Substring, [first, last]) => self.substring(text, first, last, node)?,
            _ if operation.is_for_numbers() => return Ok(None),
            (_, [argument]) => {
                let other = argument.as_text(buffer).ok_or_else(|| self.needs(node, "a string", argument))?;
                match operation {
                    Scalar::Concat => self.admit([text, other].concat().into(), node.span)?,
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

    fn matches(&mut self, access: &Access, text: &str, pattern: &str, node: &Node) -> Evaluated<Option<Value>> {
        self.spend(text.len().saturating_mul(pattern.len()) / COPIES_PER_STEP, node.span)?;
        if let Some(compiled) = &access.pattern {
            return Ok(Some(compiled.is_match(text).into()));
        }
        self.spend(PATTERN_STEPS, node.span)?;
        Ok(whole_match(pattern).map(|compiled| compiled.is_match(text).into()))
    }

    fn substring(&mut self, text: &str, first: &Value, last: &Value, node: &Node) -> Evaluated {
        let size = text.chars().count();
        let (first, last) = (self.position(first, size, node)?, self.position(last, size, node)?);
        if first > last {
            return Err(invalid(node, "ends before it starts"));
        }
        Ok(text.chars().skip(first).take(last - first + 1).collect::<String>().into())
    }
}

fn folded(text: &str) -> impl Iterator<Item = char> + '_ {
    text.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase)
}
