//! Tells a rule from an example, and reads the literals of an example's first call.

use base::diagnostic::Diagnostic;
use base::event::Datum;
use base::source::{Span, Text};
use report::Mode;
use syntax::call::{Argument, CallLabel, Wanted, is_name};

use super::graph::Start;
use super::label::flatten;
use super::reading::{Interaction, Item, Meaning};
use crate::Builder;
use crate::directive::Directives;

/// A value as it is drawn in an argument.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    /// A constant, or something that holds a literal, such as `new Id(7)`. No value is known to be it.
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
            _ if argument.slot != Wanted::Any => return None,
            ("null", ..) => Self::Null,
            ("true" | "false", ..) => Self::Bool(text == "true"),
            (_, Some(inside), _) => Self::Text(inside.replace("\\\"", "\"").replace("\\'", "'")),
            (.., Ok(number)) if is_numeric(text) => Self::Number(number),
            _ if text.contains('"') || text.split('(').skip(1).any(is_numeric) => Self::Other,
            _ if text.rsplit_once('.').is_some_and(is_constant) => Self::Other,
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

/// `Mode.FAST`.
fn is_constant((class, name): (&str, &str)) -> bool {
    class.starts_with(char::is_uppercase) && is_name(name) && !name.contains(char::is_lowercase)
}

/// The literals among the arguments, each with its position.
pub(super) fn literals(arguments: &[Argument]) -> Vec<(usize, Literal)> {
    arguments.iter().enumerate().filter_map(|(at, argument)| Some((at, Literal::read(argument)?))).collect()
}

/// `is_listed` says that the setting `examples` names the diagram. What must not happen is neither a rule nor an
/// example, and nor is what only a `ref` or a debugger starts.
pub(super) fn mode(
    (interaction, has_notation): (&Interaction, bool),
    start: Start,
    directives: &Directives,
    is_listed: bool,
    builder: &mut Builder,
) -> Option<Mode> {
    for directive in directives.own.iter().filter(|it| ["rule", "example"].contains(&it.keyword.as_str())) {
        if !directive.rest.text.is_empty() {
            let message = format!("`{}` takes nothing after it", directive.keyword.text);
            builder.diagnostics.push(Diagnostic::error(directive.rest.span, message));
        }
    }
    let has = |keyword| directives.all(keyword).next().is_some();
    if start != Start::Itself {
        let warning = |text: &Text| {
            Diagnostic::warning(text.span, "this diagram starts no scenario by itself, so it cannot be an example")
        };
        builder.diagnostics.extend(directives.all("example").map(warning));
        return None;
    }
    if has("rule") || has("example") || is_listed {
        return Some(if has("rule") { Mode::Rule } else { Mode::Example });
    }

    let Some(literal) = opening_literal(interaction, !has_notation).filter(|_| !has("when")) else {
        return Some(Mode::Rule);
    };
    if has_notation {
        let message = "this has a literal, so the diagram is read as an example, which most scenarios may depart from";
        let help = String::from("say which you mean: `seqwatch: rule` or `seqwatch: example`");
        builder.diagnostics.push(Diagnostic::warning(literal, message).with_help(help));
    }
    Some(Mode::Example)
}

/// The first call, if it has a literal. In a picture it may also be prose above that call which quotes the input:
/// `user -> ui : types "delete 1"`.
fn opening_literal(interaction: &Interaction, is_picture: bool) -> Option<Span> {
    for item in flatten(&interaction.items) {
        let Item::Message(message) = item else { continue };
        if let Meaning::Call(call) = &message.meaning {
            return (!literals(&call.written).is_empty()).then_some(message.label.span);
        }
        let is_input = message.label.text.matches(['"', '\u{201c}', '\u{201d}']).count() > 1
            || CallLabel::parse(&message.label).is_some_and(|call| !literals(&call.arguments).is_empty());
        if is_input && is_picture {
            return Some(message.label.span);
        }
    }
    None
}
