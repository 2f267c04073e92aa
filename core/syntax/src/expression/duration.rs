//! The grammar of `duration <= 200 ms`. Without its unit, `duration` is a name like any other.

use base::diagnostic::Diagnostic;

use super::{Comparison, Form, Parsed, Parser, Token, TokenKind};
use crate::duration::Bound;

/// The words that can follow a number in an expression.
const KEYWORDS: [&str; 12] =
    ["and", "or", "xor", "implies", "then", "else", "elseif", "endif", "in", "div", "mod", "with"];

impl Parser<'_> {
    /// Takes a comparison of `duration` with a time, if one comes next.
    pub(super) fn duration(&mut self) -> Option<Parsed<Form>> {
        let first = self.peek();
        if !self.reads_durations || !(first.is("duration") || is_number(first)) {
            return None;
        }
        let is_mirrored = is_number(first);
        let [name, sign, number, unit] =
            if is_mirrored { [3, 2, 0, 1] } else { [0, 1, 2, 3] }.map(|at| self.peek_at(at));
        let is_unit = unit.kind == TokenKind::Word && !unit.starts_line && !KEYWORDS.contains(&unit.text);
        if !name.is("duration") || !is_number(number) || !is_unit {
            return None;
        }
        let comparison = match (sign.text, is_mirrored) {
            ("<", false) | (">", true) => Comparison::Less,
            ("<=", false) | (">=", true) => Comparison::AtMost,
            (">", false) | ("<", true) => Comparison::Greater,
            (">=", false) | ("<=", true) => Comparison::AtLeast,
            ("=" | "<>", _) => {
                let error = Diagnostic::error(sign.span, "no call takes an exact time");
                return Some(Err(error.with_help(String::from("compare `duration` with `<`, `<=`, `>` or `>=`"))));
            }
            _ => return None,
        };
        (0..4).for_each(|_| _ = self.advance());
        Some(
            Bound::new(number.text, unit.text, number.span.to(unit.span))
                .map(|bound| Form::Duration(comparison, bound)),
        )
    }
}

fn is_number(token: Token<'_>) -> bool {
    matches!(token.kind, TokenKind::Integer | TokenKind::Real)
}
