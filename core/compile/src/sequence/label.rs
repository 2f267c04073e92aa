//! Reads the labels of fragments, and says what a diagram's items come to as a whole.
//!
//! An arrow's label is read in `reading/wording.rs`, and compiled in `message.rs`.

use base::source::Text;
use syntax::call::{Outcome, Wanted, after, after_word, find_outside};
use syntax::model::sequence::{Item, Operator};

use super::reading::{self, Meaning};

/// The expression of a guard at the start of a label, with or without the brackets that the tools draw.
pub(super) fn guard(label: &Text) -> Option<Text> {
    let label = if label.text.starts_with('[') { after(label, 1) } else { label.trim() };
    let length = find_outside(label.text.strip_prefix('{')?, "}").or_else(|| label.text[1..].rfind('}'))?;
    Some(label.slice(1..1 + length).trim())
}

/// Every item in the order drawn, those inside fragments included.
pub(super) fn flatten<'a, M>(items: impl IntoIterator<Item = &'a Item<M>>) -> Vec<&'a Item<M>> {
    let mut all = Vec::new();
    for item in items {
        all.push(item);
        if let Item::Fragment(fragment) = item {
            for operand in &fragment.operands {
                all.extend(flatten(operand.items.as_slice()));
            }
        }
    }
    all
}

/// Whether any of the items is more than prose.
pub(super) fn has_checks(items: &[reading::Item], is_diagram: impl Fn(&str) -> bool) -> bool {
    flatten(items).into_iter().any(|item| match item {
        Item::Message(message) => matches!(message.meaning, Meaning::Call(_) | Meaning::Stale(_)),
        Item::Ref { label, .. } => is_diagram(label.text.split('(').next().unwrap_or_default().trim()),
        _ => false,
    })
}

/// Whether any of the items checks or stores a value, or forbids something.
pub(super) fn has_notation(items: &[reading::Item]) -> bool {
    flatten(items).into_iter().any(|item| match item {
        Item::Message(message) => match &message.meaning {
            Meaning::Call(call) => {
                call.is_indirect
                    || call.label.is_pattern()
                    || call.label.outcome.is_some()
                    || call.label.arguments.iter().any(|it| it.slot != Wanted::Any)
            }
            Meaning::Bind(_) => true,
            _ => matches!(Outcome::parse(&message.label), Some(Outcome::Returns(slot)) if slot != Wanted::Any),
        },
        Item::Fragment(fragment) => {
            is_neg(item)
                || (fragment.operator == Operator::Group && after_word(&fragment.operands[0].label, "strict").is_some())
                || fragment.operands.iter().any(|operand| guard(&operand.label).is_some())
        }
        Item::Note { text, .. } => text.text.trim_start().starts_with('{') || text.text.trim_start().starts_with("do:"),
        _ => false,
    })
}

pub(super) fn is_neg<M>(item: &Item<M>) -> bool {
    matches!(item, Item::Fragment(group)
        if group.operator == Operator::Group && after_word(&group.operands[0].label, "neg").is_some())
}
