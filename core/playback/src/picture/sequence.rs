//! A sequence diagram's lifelines, and the tree of what happens between them.

use report::ElementKind;
use serde_json::{Value, json};
use syntax::model::sequence::{Arrow, Interaction, Item, Lifeline, Operand, Operator};

use super::Parts;

pub(super) fn draw(drawn: &Interaction, parts: &mut Parts<'_>) -> Value {
    let lifeline = |Lifeline { head, is_actor, .. }: &Lifeline| json!({"part": parts.add(head.span, head.span, None), "text": head.text, "isActor": is_actor});
    let lifelines: Vec<_> = drawn.lifelines.iter().map(lifeline).collect();
    json!({"lifelines": lifelines, "items": items(&drawn.items, parts)})
}

fn items(drawn: &[Item], parts: &mut Parts<'_>) -> Vec<Value> {
    drawn.iter().map(|drawn| item(drawn, parts)).collect()
}

fn item(drawn: &Item, parts: &mut Parts<'_>) -> Value {
    match drawn {
        Item::Message(message) => json!({
            "is": "message",
            "part": parts.claim(message.span, message.label.span, ElementKind::Message),
            "from": message.from,
            "to": message.to,
            "arrow": match message.arrow {
                Arrow::Solid => "solid",
                Arrow::Asynchronous => "asynchronous",
                Arrow::Dashed => "dashed",
            },
            "creates": message.creates,
            "text": message.label.text,
        }),
        Item::Fragment(fragment) => {
            let operand = |Operand { label, span, items: inside }: &Operand| {
                let part = parts.claim(*span, label.span, ElementKind::Operand);
                json!({"part": part, "text": label.text, "items": items(inside, parts)})
            };
            let operands: Vec<_> = fragment.operands.iter().map(operand).collect();
            json!({"is": "fragment", "operator": keyword(fragment.operator), "operands": operands})
        }
        Item::Ref { over, label, span } => {
            let part = parts.claim(*span, label.span, ElementKind::Operand);
            json!({"is": "ref", "part": part, "over": over, "text": label.text})
        }
        Item::Note { over, text, span } => {
            json!({"is": "note", "part": parts.add(*span, text.span, None), "over": over, "text": text.text})
        }
        Item::Activate(lifeline) => json!({"is": "activate", "lifeline": lifeline}),
        Item::Deactivate(lifeline) => json!({"is": "deactivate", "lifeline": lifeline}),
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
