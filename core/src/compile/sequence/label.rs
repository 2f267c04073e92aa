//! Reads the heads of lifelines and the labels of messages and fragments.

use alloc::vec::Vec;

use crate::compile::call::{CallLabel, after, after_word, find_outside, is_name, is_type};
use crate::compile::simple_name;
use crate::model::sequence::{Arrow, Item, Lifeline, Message};
use crate::source::Text;

/// `role: Type`, `:Type` or `Type`. An actor's head and prose have no type.
pub(super) struct Head {
    pub role: Option<Text>,
    pub ty: Option<Text>,
}

impl Head {
    pub fn read(lifeline: &Lifeline) -> Self {
        let head = lifeline.head.trim();
        let colon = head.text.find(':').filter(|&at| !head.text[at..].starts_with("::"));
        let role = colon.map(|at| head.slice(0..at).trim()).filter(|role| !role.text.is_empty());
        let ty = after(&head, colon.map_or(0, |at| at + 1));
        let generic = ty.text.find('<').filter(|_| ty.text.ends_with('>'));
        let ty = ty.slice(0..generic.unwrap_or(ty.text.len())).trim();
        if role.as_ref().is_some_and(|role| !is_name(role.as_str())) || !is_type(ty.as_str()) {
            return Self { role: None, ty: None };
        }
        Self { role, ty: Some(ty).filter(|_| !lifeline.is_actor) }
    }
}

/// What a message is, as far as its own label says.
pub(super) enum Meaning {
    Call {
        call: CallLabel,
        is_indirect: bool,
    },
    Bind(Text),
    /// A return, or prose.
    Other,
}

pub(super) fn meaning(message: &Message, heads: &[Head]) -> Meaning {
    let Some(ty) = message.to.and_then(|to| heads[to].ty.as_ref()) else { return Meaning::Other };
    let (mut label, mut is_indirect) = (message.label.clone(), false);
    for (open, close) in [("<<", ">>"), ("\u{ab}", "\u{bb}")] {
        let Some((word, rest)) = label.text.strip_prefix(open).and_then(|rest| rest.split_once(close)) else {
            continue;
        };
        if matches!(word.trim(), "indirect" | "create") {
            is_indirect = word.trim() == "indirect";
            label = after(&label, label.text.len() - rest.len());
        }
    }
    let created = after_word(&label, "new").and_then(|rest| CallLabel::parse(&rest));
    let Some(mut call) = created.or_else(|| CallLabel::parse(&label)) else { return Meaning::Other };
    if call.name.text == simple_name(ty.as_str()) && (message.creates || call.name.text.starts_with(char::is_uppercase))
    {
        call.name.text = "new".into();
    }
    let role = message.to.and_then(|to| heads[to].role.as_ref());
    let is_receiver = |name: &Text| {
        simple_name(name.as_str()) == simple_name(ty.as_str()) || role.is_some_and(|role| role.text == name.text)
    };
    match (message.arrow, call.name.as_str()) {
        _ if call.qualifier.as_ref().is_some_and(|qualifier| !is_receiver(qualifier)) => Meaning::Other,
        (Arrow::Dashed, "bind") => {
            let inside = label.text.find('(').zip(label.text.rfind(')'));
            inside.map_or(Meaning::Other, |(open, close)| Meaning::Bind(label.slice(open + 1..close).trim()))
        }
        (Arrow::Dashed, name) if name != "new" => Meaning::Other,
        _ => Meaning::Call { call, is_indirect },
    }
}

/// The expression of a guard at the start of a label, with or without the brackets that the tools draw.
pub(super) fn guard(label: &Text) -> Option<Text> {
    let label = if label.text.starts_with('[') { after(label, 1) } else { label.trim() };
    let length = find_outside(label.text.strip_prefix('{')?, "}").or_else(|| label.text[1..].rfind('}'))?;
    Some(label.slice(1..1 + length).trim())
}

/// The least and most rounds of a loop, and the rest of its label. Words after the numbers make all of it prose.
pub(super) fn bounds(label: &Text) -> Option<(u32, Option<u32>, Text)> {
    let end = label.text.find('{').map_or(label.text.len(), |at| label.text[..at].trim_end_matches('[').len());
    let numbers = label.text[..end].trim().trim_matches(['(', ')', '[', ']']);
    let numbers = numbers.strip_suffix("times").or_else(|| numbers.strip_suffix("time")).unwrap_or(numbers);
    let (least, most) = numbers.split_once(',').or_else(|| numbers.split_once("..")).unwrap_or((numbers, numbers));
    let most = if most.trim() == "*" { None } else { Some(most.trim().parse().ok()?) };
    Some((least.trim().parse().ok()?, most, after(label, end)))
}

/// Every item in the order drawn, those inside fragments included.
pub(super) fn flatten<'a>(items: impl IntoIterator<Item = &'a Item>) -> Vec<&'a Item> {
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
pub(super) fn has_checks(items: &[Item], heads: &[Head], is_diagram: impl Fn(&str) -> bool) -> bool {
    flatten(items).into_iter().any(|item| match item {
        Item::Message(message) => matches!(meaning(message, heads), Meaning::Call { .. }),
        Item::Ref { label, .. } => is_diagram(label.text.split('(').next().unwrap_or_default().trim()),
        _ => false,
    })
}
