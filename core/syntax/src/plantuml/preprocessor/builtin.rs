//! The preprocessor's own functions. None of those here depends on the machine, the clock or another file.

use base::diagnostic::Diagnostic;
use base::source::{Span, Text};
use regex_lite::RegexBuilder;
use serde_json::Value;

use super::expression::{is_true, shown, truth};
use super::{Outcome, Preprocessor, json};
use crate::scanner::Scanner;

#[rustfmt::skip]
const NAMES: [&str; 50] = [
    "true", "false", "not", "and", "or", "boolval", "intval", "string", "strlen", "size", "substr", "strpos", "upper",
    "lower", "splitstr", "chr", "ord", "mod", "newline", "n", "breakline", "tab", "dollar", "percent", "backslash",
    "variable_exists", "function_exists", "get_variable_value", "set_variable_value", "invoke_procedure",
    "call_user_func", "retrieve_procedure", "eval", "darken", "lighten", "reverse_color", "is_dark", "is_light",
    "hsl_color", "reverse_hsluv_color", "nand", "nor", "xor", "nxor", "dec2hex", "hex2dec", "splitstr_regex",
    "left_align", "right_align", "feature",
];

pub(super) fn is_known(name: &str) -> bool {
    name.strip_prefix('%').is_some_and(|name| NAMES.contains(&name) || json::NAMES.contains(&name))
}

impl Preprocessor<'_, '_> {
    pub(super) fn call_builtin(&mut self, name: &Text, scanner: &mut Scanner<'_>) -> Outcome<Option<Value>> {
        if !is_known(name.as_str()) {
            return Ok(None);
        }
        let arguments = self.arguments(scanner, false)?;
        let values: Vec<_> = arguments.iter().map(|(_, value)| value.clone()).collect();
        let first = values.first().map(shown).unwrap_or_default();
        let value = match (&name.text[1..], &values[..]) {
            ("variable_exists", [_]) => Some(truth(self.variable(&first).is_some())),
            ("function_exists", [_]) => Some(truth(self.routines.contains_key(&first) || is_known(&first))),
            ("get_variable_value", [_]) => Some(self.variable(&first).cloned().unwrap_or("".into())),
            ("set_variable_value", [_, value]) => {
                self.globals.insert(first, value.clone());
                Some("".into())
            }
            ("invoke_procedure" | "call_user_func", [_, ..]) => {
                let overloads = self.routines.get(&first).cloned().unwrap_or_default();
                Some(self.invoke(&Text::new(first, name.span), &overloads, &arguments[1..])?)
            }
            ("retrieve_procedure", [_, ..]) => {
                let (overloads, before) = (self.routines.get(&first).cloned().unwrap_or_default(), self.output.len());
                self.invoke(&Text::new(first, name.span), &overloads, &arguments[1..])?;
                Some(self.output.drain(before..).map(|line| line.text).collect::<Vec<_>>().join("\n").into())
            }
            ("eval", [_]) => {
                let value = self.nested(name.span, |this| this.evaluate_all(&Text::new(first, name.span)))?;
                Some(value.as_i64().unwrap_or(0).into())
            }
            ("splitstr_regex", [_, pattern]) => Some(self.split(&first, &shown(pattern), name.span)?),
            (function, values) if json::NAMES.contains(&function) => json::call(function, values),
            (function, values) => pure(function, values, first),
        };
        let wrong = || Diagnostic::error(name.span, format!("`{}` does not take these arguments", name.text));
        let value = value.ok_or_else(wrong)?;
        self.spend(shown(&value).len(), name.span).map(|()| Some(value))
    }

    /// Splits as Java's `String.split` does.
    fn split(&mut self, text: &str, pattern: &str, span: Span) -> Outcome<Value> {
        /// The most memory that a pattern may take, which also bounds its work on each character.
        const LARGEST: usize = 1 << 14;
        let unreadable = |error| Diagnostic::error(span, format!("cannot use this regular expression: {error}"));
        let regex = RegexBuilder::new(pattern).size_limit(LARGEST).build().map_err(unreadable)?;
        let (mut parts, mut start) = (Vec::new(), 0);
        for found in regex.find_iter(text).filter(|found| found.end() > 0) {
            // Each search may have looked at all the rest.
            self.spend(text.len() - start, span)?;
            parts.push(&text[start..found.start()]);
            start = found.end();
        }
        parts.push(&text[start..]);
        while start > 0 && parts.pop_if(|last| last.is_empty()).is_some() {}
        Ok(parts.into_iter().collect())
    }
}

/// `text` is the first argument as text.
fn pure(function: &str, arguments: &[Value], text: String) -> Option<Value> {
    let count = |value: &Value| usize::try_from(value.as_u64()?).ok();
    Some(match (function, arguments) {
        ("true" | "false", []) => truth(function == "true"),
        ("not", [value]) => truth(!is_true(value)),
        ("and", _) => truth(arguments.iter().all(is_true)),
        ("or", _) => truth(arguments.iter().any(is_true)),
        ("nand", _) => truth(!arguments.iter().all(is_true)),
        ("nor", _) => truth(!arguments.iter().any(is_true)),
        ("xor" | "nxor", _) => truth((arguments.iter().filter(|it| is_true(it)).count() == 1) == (function == "xor")),
        // PlantUML's numbers have 32 bits.
        ("dec2hex", [number]) => format!("{:x}", number.as_i64().unwrap_or(0) & 0xffff_ffff).into(),
        ("hex2dec", [_]) => i32::from_str_radix(&text, 16).unwrap_or(0).into(),
        ("feature", [_]) => truth(["style", "theme"].iter().any(|known| text.eq_ignore_ascii_case(known))),
        ("boolval", [_]) => truth(text == "1" || text.eq_ignore_ascii_case("true")),
        ("intval", [_]) => text.trim().parse::<i64>().ok()?.into(),
        ("size", [Value::Array(items)]) => items.len().into(),
        ("size", [Value::Object(members)]) => members.len().into(),
        ("strlen" | "size", [_]) => text.chars().count().into(),
        ("substr", [_, start, length @ ..]) => {
            let length = length.first().map_or(Some(usize::MAX), count)?;
            text.chars().skip(count(start)?).take(length).collect::<String>().into()
        }
        ("strpos", [_, part]) => text.find(&shown(part)).map_or((-1).into(), |at| text[..at].chars().count().into()),
        ("upper", [_]) => text.to_uppercase().into(),
        ("lower", [_]) => text.to_lowercase().into(),
        ("splitstr", [_, signs]) => {
            let signs: hashbrown::HashSet<_> = shown(signs).chars().collect();
            text.split(|c| signs.contains(&c)).filter(|part| !part.is_empty()).collect()
        }
        ("chr", [code]) => String::from(char::from_u32(code.as_u64()?.try_into().ok()?)?).into(),
        ("ord", [_]) => text.chars().next().map_or(0, u32::from).into(),
        ("mod", [left, right]) => left.as_i64()?.checked_rem(right.as_i64()?)?.into(),
        ("newline" | "n" | "breakline", []) => "\\n".into(),
        ("left_align", []) => "\\l".into(),
        ("right_align", []) => "\\r".into(),
        ("tab", []) => "\\t".into(),
        ("dollar", []) => "$".into(),
        ("percent", []) => "%".into(),
        ("backslash", []) => "\\\\".into(),
        ("string", [_, ..]) => text.into(),
        // A colour is only drawn, so any will do, as long as it has the form that PlantUML gives it.
        ("darken" | "lighten" | "reverse_color" | "reverse_hsluv_color" | "hsl_color", [_, ..]) => "#808080".into(),
        ("is_dark" | "is_light", [_]) => truth(function == "is_light"),
        _ => return None,
    })
}
