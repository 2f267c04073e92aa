//! A sequence diagram's lifelines, and the tree of what happens between them.

use report::ElementKind;
use syntax::model::sequence::{Arrow, Interaction, Item, Lifeline, Operand, Operator};

use super::Parts;
use crate::view::picture as view;

pub(super) fn draw(drawn: &Interaction, parts: &mut Parts<'_>) -> view::Interaction {
    let lifeline = |Lifeline { head, is_actor, .. }: &Lifeline| {
        let part = parts.add(head.span, head.span, None);
        view::Participant { part, text: head.text.clone(), is_actor: *is_actor }
    };
    let lifelines = drawn.lifelines.iter().map(lifeline).collect();
    view::Interaction { lifelines, items: items(&drawn.items, parts) }
}

fn items(drawn: &[Item], parts: &mut Parts<'_>) -> Vec<view::Item> {
    drawn.iter().map(|drawn| item(drawn, parts)).collect()
}

fn item(drawn: &Item, parts: &mut Parts<'_>) -> view::Item {
    match drawn {
        Item::Message(message) => view::Item::Message {
            part: parts.claim(message.span, message.label.span, ElementKind::Message),
            text: message.label.text.clone(),
            from: message.from,
            to: message.to,
            arrow: match message.arrow {
                Arrow::Solid => view::Arrow::Solid,
                Arrow::Asynchronous => view::Arrow::Asynchronous,
                Arrow::Dashed => view::Arrow::Dashed,
            },
            creates: message.creates,
        },
        Item::Fragment(fragment) => {
            let operand = |Operand { label, span, items: inside }: &Operand| {
                let part = parts.claim(*span, label.span, ElementKind::Operand);
                view::Operand { part, text: label.text.clone(), items: items(inside, parts) }
            };
            let operands = fragment.operands.iter().map(operand).collect();
            view::Item::Fragment { operator: keyword(fragment.operator), operands }
        }
        Item::Ref { over, label, span } => {
            let part = parts.claim(*span, label.span, ElementKind::Operand);
            view::Item::Ref { part, text: label.text.clone(), over: over.clone() }
        }
        Item::Note { over, text, span } => {
            view::Item::Note { part: parts.add(*span, text.span, None), text: text.text.clone(), over: over.clone() }
        }
        &Item::Activate(lifeline) => view::Item::Activate { lifeline },
        &Item::Deactivate(lifeline) => view::Item::Deactivate { lifeline },
    }
}

fn keyword(operator: Operator) -> &'static str {
    match operator {
        Operator::Alt => "alt",
        Operator::Opt => "opt",
        Operator::Loop => "loop",
        Operator::Break => "break",
        Operator::Par => "par",
        Operator::Critical => "critical",
        Operator::Group => "group",
    }
}
