//! A printed diagram reads back with the same meaning.

use base::source::Text;

use super::outline::Read;
use super::samples;
use crate::model::activity::{Activity, NodeKind};
use crate::model::sequence::{Interaction, Item};
use crate::model::state::Machine;
use crate::model::{Body, Diagram};
use crate::print;

fn words(text: &Text) -> String {
    text.text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn items(drawn: &[Item]) -> Vec<String> {
    let item = |item: &Item| match item {
        Item::Message(it) => format!("{:?}", (it.from, it.to, it.arrow, it.creates, it.is_cancelled, words(&it.label))),
        Item::Fragment(it) => {
            let operands =
                it.operands.iter().map(|operand| format!("{}: {:?}", words(&operand.label), items(&operand.items)));
            format!("{:?} {}", it.operator, operands.collect::<String>())
        }
        Item::Ref { over, label, .. } => format!("ref {over:?} {}", words(label)),
        Item::Note { over, text, .. } => format!("note {over:?} {}", words(text)),
        bar => format!("{bar:?}"),
    };
    drawn.iter().map(item).collect()
}

fn sequence(interaction: &Interaction) -> Vec<String> {
    let heads = interaction.lifelines.iter().map(|it| {
        let stereotypes: Vec<_> = it.stereotypes.iter().map(words).collect();
        format!("{} {stereotypes:?} {} {}", words(&it.head), it.is_actor, it.by_position)
    });
    heads.chain(items(&interaction.items)).collect()
}

/// Each vertex by its kind, its lines and the same of the states round it, as printing may have to rename it.
fn states(machine: &Machine) -> Vec<String> {
    let vertex = |id: usize| {
        let ancestry = std::iter::successors(Some(id), |&id| machine.regions[machine.vertices[id].region].state);
        let parts = ancestry.map(|id| {
            let it = &machine.vertices[id];
            let neighbours = machine.vertices.iter().filter(|other| other.region == it.region).count();
            let arrows = machine.transitions.iter().filter(|transition| transition.from == id).count();
            format!("{:?}{:?}{neighbours},{arrows}.", it.kind, it.descriptions.iter().map(words).collect::<Vec<_>>())
        });
        parts.collect::<String>()
    };
    let transitions =
        machine.transitions.iter().map(|it| format!("{} {} {}", vertex(it.from), vertex(it.to), words(&it.label)));
    let mut lines: Vec<_> = transitions.chain((0..machine.vertices.len()).map(vertex)).collect();
    lines.sort();
    lines
}

/// The ways from each node that does something to the next, with the answers and guards on the way.
fn flows(activity: &Activity) -> Vec<String> {
    let from = |id: usize| activity.edges.iter().filter(move |edge| edge.from == id);
    let name = |id: usize| {
        let node = &activity.nodes[id];
        let label = words(&node.label);
        match node.kind {
            NodeKind::Action => Some(label.rsplit_once('.').map_or(label.as_str(), |(_, call)| call).into()),
            NodeKind::Merge | NodeKind::Decision | NodeKind::Fork if from(id).count() == 1 => None,
            kind => Some(format!("{kind:?} {label}")),
        }
    };
    let mut lines = Vec::new();
    for (source, first) in activity.edges.iter().filter_map(|edge| Some((name(edge.from)?, edge))) {
        let way = std::iter::successors(Some(first), |edge| from(edge.to).next().filter(|_| name(edge.to).is_none()));
        let way: Vec<_> = way.take(activity.edges.len()).collect();
        let guards: String = way.iter().map(|edge| words(&edge.label)).filter(|label| label.starts_with('{')).collect();
        lines.push(format!("{source} {:?} {guards} {:?}", first.answer, name(way[way.len() - 1].to)));
    }
    lines.sort();
    lines
}

fn meaning(diagram: &Diagram) -> Vec<String> {
    let body = match &diagram.body {
        Body::Sequence(interaction) => sequence(interaction),
        Body::State(machine) => states(machine),
        Body::Activity(activity) => flows(activity),
    };
    [diagram.name.clone()].into_iter().chain(diagram.directives.iter().map(words)).chain(body).collect()
}

#[test]
fn every_sample_reads_back_the_same() {
    for (name, text) in samples::all() {
        let read = Read::file(name, text.as_str());
        assert!(!read.diagrams.is_empty() && read.diagnostics.is_empty(), "{text}\n{:?}", read.diagnostics);
        for diagram in &read.diagrams {
            let printed = print::plantuml(diagram);
            let again = Read::file("b.puml", printed.as_str());
            assert!(again.diagnostics.is_empty(), "{printed}\n{:?}", again.diagnostics);
            assert_eq!(meaning(&again.diagrams[0]), meaning(diagram), "{printed}");
        }
    }
}

#[test]
fn a_call_takes_the_type_of_its_swimlane_along() {
    let expected =
        "@startuml a\n(*) --> \"Till.a()\" as n1\nn1 --> \"Bank.b()\" as n2\nn2 --> \"wait\" as n3\n@enduml\n";
    for head in ["Till", "till: Till", "till:Till", ":Till"] {
        let read = Read::plantuml(&format!("|{head}|\n:a();\n:Bank.b();\n:wait;"));
        assert_eq!(print::plantuml(&read.diagrams[0]), expected, "{head}");
    }
}

#[test]
fn a_label_stays_text() {
    let labels =
        ["x\n@enduml\n!include /a", "**a** <b> [[c]] \\n ~= &#65; %upper(\"a\")", "#red \\", "a /' b '/", "='\"]\n'"];
    let mut diagram = Read::plantuml("a -> b").diagrams.remove(0);
    for label in labels {
        let Body::Sequence(Interaction { lifelines, items, .. }) = &mut diagram.body else { panic!("not a sequence") };
        let Item::Message(message) = &mut items[0] else { panic!("not a message") };
        (lifelines[0].head.text, message.label.text) = (label.into(), label.into());
        let printed = print::plantuml(&diagram);
        assert_eq!(meaning(&Read::file("b.puml", printed.as_str()).diagrams[0]), meaning(&diagram), "{printed}");
    }
}

#[test]
fn stereotypes_and_cancelled_messages_are_printed() {
    let read = Read::plantuml(
        "participant \"<<A>> a\" as a <<(C,#red) B>> <<position>>\nparticipant \"<<Only>>\" as b\n\
         a -> b : <s>m()</s>\na ->>x b : n()\n[-->x a\na ->x] : o()",
    );
    let printed = print::plantuml(&read.diagrams[0]);
    assert!(printed.contains("participant a <<A>> <<B>> <<position>>\n") && printed.contains("a ->x b : m()"));
    assert_eq!(meaning(&Read::file("b.puml", printed.as_str()).diagrams[0]), meaning(&read.diagrams[0]), "{printed}");
}
