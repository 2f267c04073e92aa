//! Tells a rule from an example, and reads the literals of an example's first call.

use alloc::string::String;
use alloc::vec::Vec;

use super::label::flatten;
use super::reading::{Interaction, Item, Meaning};
use crate::compile::Builder;
use crate::compile::call::{Argument, CallLabel, Slot, is_name};
use crate::compile::directive::Directives;
use crate::diagnostic::Diagnostic;
use crate::event::Datum;
use crate::report::Mode;

/// A value as it is drawn in an argument.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Literal {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    /// Something that holds a literal, such as `new Id(7)`. No value is known to be it.
    Other,
}

impl Literal {
    /// Reads `"delete 1"`, `42L` or `amount = 10`. A name, and `=` or `?`, is no literal.
    fn read(argument: &Argument) -> Option<Self> {
        let text = argument.text.as_str();
        let named = text.split_once(['=', ':']).filter(|(name, _)| is_name(name.trim()));
        let text = named.map_or(text, |(_, value)| value.trim());
        let quotes = [('"', '"'), ('\'', '\''), ('\u{201c}', '\u{201d}'), ('\u{2018}', '\u{2019}')];
        let quoted = quotes.into_iter().find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close));
        let is_numeric = |text: &str| text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
        let number = text.trim_end_matches(['L', 'l', 'f', 'F', 'd', 'D']).replace('_', "").parse();
        Some(match (text, quoted, number) {
            _ if argument.slot != Slot::Any => return None,
            ("null", ..) => Self::Null,
            ("true" | "false", ..) => Self::Bool(text == "true"),
            (_, Some(inside), _) => Self::Text(inside.replace("\\\"", "\"").replace("\\'", "'")),
            (.., Ok(number)) if is_numeric(text) => Self::Number(number),
            _ if text.contains('"') || text.split('(').skip(1).any(is_numeric) => Self::Other,
            _ => return None,
        })
    }

    pub fn is(&self, value: &Datum) -> bool {
        match (self, value) {
            (Self::Null, Datum::Null) => true,
            (Self::Bool(drawn), Datum::Bool(value)) => drawn == value,
            (Self::Number(drawn), Datum::Int(value, _)) => *drawn == *value as f64,
            (Self::Number(drawn), Datum::Real(value, _)) => drawn == value || f64::from(*drawn as f32) == *value,
            (Self::Text(drawn), Datum::Str(value)) => **drawn == **value,
            (Self::Text(drawn), Datum::Char(value)) => drawn.chars().map(u32::from).eq([*value]),
            _ => false,
        }
    }
}

/// The literals among the arguments, each with its position.
pub(super) fn literals(arguments: &[Argument]) -> Vec<(usize, Literal)> {
    arguments.iter().enumerate().filter_map(|(at, argument)| Some((at, Literal::read(argument)?))).collect()
}

/// `is_listed` says that the setting `examples` names the diagram.
pub(super) fn mode(interaction: &Interaction, directives: &Directives, is_listed: bool, builder: &mut Builder) -> Mode {
    for directive in directives.own.iter().filter(|it| ["rule", "example"].contains(&it.keyword.as_str())) {
        if !directive.rest.text.is_empty() {
            let message = alloc::format!("`{}` takes nothing after it", directive.keyword.text);
            builder.diagnostics.push(Diagnostic::error(directive.rest.span, message));
        }
    }
    let has = |keyword| directives.all(keyword).next().is_some();
    let is_example = has("example") || is_listed || (!has("when") && starts_with_literal(interaction));
    if is_example && !has("rule") { Mode::Example } else { Mode::Rule }
}

/// Whether the first call has a literal, or prose above it quotes the input: `user -> ui : types "delete 1"`.
fn starts_with_literal(interaction: &Interaction) -> bool {
    for item in flatten(&interaction.items) {
        let Item::Message(message) = item else { continue };
        if let Meaning::Call(call) = &message.meaning {
            return !literals(&call.written).is_empty();
        }
        let is_input = message.label.text.matches(['"', '\u{201c}', '\u{201d}']).count() > 1;
        if is_input || CallLabel::parse(&message.label).is_some_and(|call| !literals(&call.arguments).is_empty()) {
            return true;
        }
    }
    false
}
