//! Writes a sequence diagram.

use super::{Page, identifiers, quoted};
use crate::model::sequence::{Arrow, Interaction, Interval, Item, LifelineId};

pub(super) fn write(interaction: &Interaction, page: &mut Page) {
    if !interaction.intervals.is_empty() {
        page.line("!pragma teoz true");
    }
    let names = identifiers(interaction.lifelines.iter().map(|lifeline| lifeline.alias.as_str()));
    for (lifeline, name) in interaction.lifelines.iter().zip(&names) {
        let shape = if lifeline.is_actor { "actor" } else { "participant" };
        let head = if lifeline.head.text == *name { String::new() } else { quoted(lifeline.head.as_str()) + " as " };
        let stereotypes = lifeline.stereotypes.iter().map(|words| super::escaped(words.as_str(), "<>"));
        let stereotypes = stereotypes.chain(lifeline.by_position.then(|| "position".into()));
        let stereotypes: String = stereotypes.map(|words| format!(" <<{words}>>")).collect();
        page.line(&format!("{shape} {head}{name}{stereotypes}"));
    }
    items(&interaction.items, &names, page);
    for Interval { ends: [start, end], label, .. } in &interaction.intervals {
        page.labelled(&format!("{{{}}} <-> {{{}}}", start.text, end.text), " : ", label);
    }
}

fn items(drawn: &[Item], names: &[String], page: &mut Page) {
    let list = |ids: &[LifelineId]| ids.iter().map(|&id| names[id].as_str()).collect::<Vec<_>>().join(", ");
    for item in drawn {
        match item {
            Item::Message(message) => {
                let arrow = match message.arrow {
                    Arrow::Solid => "->",
                    Arrow::Asynchronous => "->>",
                    Arrow::Dashed => "-->",
                };
                let cross = if message.is_cancelled { "x" } else { "" };
                let from = message.from.map_or("[".into(), |id| format!("{} ", names[id]));
                let to = message.to.map_or("]".into(), |id| format!(" {}", names[id]));
                // PlantUML takes one anchor before the line.
                let anchor = message.anchors.first().map(|name| format!("{{{name}}} ")).unwrap_or_default();
                page.labelled(
                    &format!("{anchor}{from}{arrow}{cross}{to}{}", if message.creates { " **" } else { "" }),
                    " : ",
                    &message.label,
                );
            }
            Item::Fragment(fragment) => {
                let operator = format!("{:?}", fragment.operator).to_lowercase();
                for (index, operand) in fragment.operands.iter().enumerate() {
                    let label = super::escaped(operand.label.as_str(), if operator == "group" { "[" } else { "" });
                    page.line(&format!("{} {label}", if index == 0 { &operator } else { "else" }));
                    page.indented(|page| items(&operand.items, names, page));
                }
                page.line("end");
            }
            Item::Ref { over, label, .. } => {
                page.labelled(
                    &format!("ref over {} :", if over.is_empty() { names.join(", ") } else { list(over) }),
                    " ",
                    label,
                );
            }
            Item::Note { over, text, .. } if over.is_empty() => page.labelled("note right :", " ", text),
            Item::Note { over, text, .. } => page.labelled(&format!("note over {} :", list(over)), " ", text),
            Item::Activate(id) => page.line(&format!("activate {}", names[*id])),
            Item::Deactivate(id) => page.line(&format!("deactivate {}", names[*id])),
        }
    }
}
