//! A sequence diagram's lifelines, and the tree of what happens between them.

use std::collections::BTreeSet;

use report::ElementKind;
use syntax::model::sequence::{Arrow, Interaction, Interval, Item, Lifeline, Operand, Operator};

use super::Parts;
use crate::view::picture as view;

pub(super) fn draw(drawn: &Interaction, parts: &mut Parts<'_>) -> view::Interaction {
    let lifeline = |Lifeline { head, is_actor, .. }: &Lifeline| {
        let part = parts.add(head.span, head.span, None);
        view::Participant { part, text: head.text.clone(), is_actor: *is_actor }
    };
    let lifelines = drawn.lifelines.iter().map(lifeline).collect();
    let mut items = items(&drawn.items, parts);
    // The picture has no anchors, so a note across the diagram quotes the two arrows.
    for Interval { ends, label, span } in drawn.intervals.iter().filter(|interval| !interval.label.text.is_empty()) {
        let [from, to] =
            ends.each_ref().map(|anchor| label_at(&drawn.items, anchor.as_str()).unwrap_or(anchor.as_str()));
        let over = BTreeSet::from([0, drawn.lifelines.len().saturating_sub(1)])
            .into_iter()
            .take(drawn.lifelines.len())
            .collect();
        let text = format!("from {from} to {to}: {}", label.text);
        items.push(view::Item::Note { part: parts.add(*span, label.span, None), text, over });
    }
    view::Interaction { lifelines, items }
}

fn label_at<'a>(drawn: &'a [Item], anchor: &str) -> Option<&'a str> {
    drawn.iter().find_map(|item| match item {
        Item::Message(message) if message.anchors.iter().any(|name| name == anchor) => {
            Some(message.label.as_str()).filter(|label| !label.is_empty())
        }
        Item::Fragment(fragment) => fragment.operands.iter().find_map(|operand| label_at(&operand.items, anchor)),
        _ => None,
    })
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
