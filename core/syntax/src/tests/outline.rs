//! Reads a text and writes down what the readers made of it, one short line for each thing.

use base::limits::Limits;
use base::source::{Files, Includes, Source, Text};

use crate::Reading;
use crate::model::activity::{Activity, NodeKind};
use crate::model::contract::Contract;
use crate::model::sequence::{Arrow, Interaction, Item};
use crate::model::state::{Machine, VertexKind};
use crate::model::{Body, Diagram, Models};

pub(super) struct Read {
    pub files: Files,
    pub diagrams: Vec<Diagram>,
    pub contracts: Vec<Contract>,
    /// Each as `line: severity: message`.
    pub diagnostics: Vec<String>,
}

/// Names and contents of the files that can be included.
pub(super) struct Folder<'a>(pub &'a [(&'a str, &'a str)]);

impl Includes for Folder<'_> {
    fn resolve(&mut self, _from: &str, path: &str) -> Result<Source, String> {
        let (name, text) = self.0.iter().find(|(name, _)| *name == path).ok_or("there is no such file")?;
        Ok(Source::new(*name, *text))
    }
}

impl Read {
    pub fn file(name: &str, contents: impl Into<Vec<u8>>) -> Self {
        Self::with(&Source::new(name, contents), &mut Folder(&[]), &Limits::default())
    }

    /// The lines of one PlantUML diagram, which start at line 2.
    pub fn plantuml(lines: &str) -> Self {
        Self::file("a.puml", format!("@startuml\n{lines}\n@enduml\n"))
    }

    pub fn with(source: &Source, includes: &mut dyn Includes, limits: &Limits) -> Self {
        let (mut files, mut found) = (Files::default(), Vec::new());
        let models = Models::default();
        let mut reading = Reading { limits, includes, files: &mut files, models, diagnostics: &mut found };
        crate::read(source, &mut reading);
        let Models { diagrams, contracts, .. } = reading.models;
        found.sort_by_key(|diagnostic| diagnostic.span);
        let diagnostics = found.iter().map(|found| {
            let severity = format!("{:?}", found.severity).to_lowercase();
            format!("{}: {severity}: {}", files.locate(found.span).line, found.message)
        });
        Self { diagnostics: diagnostics.collect(), diagrams, contracts, files }
    }

    /// The diagrams, and then the diagnostics.
    pub fn outline(&self) -> Vec<String> {
        let diagrams = self.diagrams.iter().flat_map(|diagram| match &diagram.body {
            Body::Sequence(interaction) => items(interaction, &interaction.items),
            Body::State(machine) => states(machine),
            Body::Activity(activity) => edges(activity),
        });
        diagrams.chain(self.diagnostics.iter().cloned()).collect()
    }

    pub fn interaction(&self) -> &Interaction {
        match &self.diagrams[0].body {
            Body::Sequence(interaction) => interaction,
            other => panic!("not a sequence diagram: {other:?}"),
        }
    }
}

fn words(text: &Text) -> String {
    text.text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn labelled(start: &str, label: &Text) -> String {
    if label.text.is_empty() { start.into() } else { format!("{start}: {}", words(label)) }
}

fn items(interaction: &Interaction, drawn: &[Item]) -> Vec<String> {
    let name = |id: &usize| interaction.lifelines[*id].alias.as_str();
    let names = |ids: &[usize]| ids.iter().map(name).collect::<Vec<_>>().join(",");
    let item = |item: &Item| match item {
        Item::Message(message) => {
            let arrow = match message.arrow {
                Arrow::Solid => "->",
                Arrow::Asynchronous => "->>",
                Arrow::Dashed => "-->",
            };
            let [from, to] = [&message.from, &message.to].map(|end| end.as_ref().map_or("[", name));
            let cross = if message.is_cancelled { "x" } else { "" };
            vec![labelled(
                &format!("{from} {arrow}{cross} {}{to}", if message.creates { "*" } else { "" }),
                &message.label,
            )]
        }
        Item::Fragment(fragment) => {
            let operands = fragment.operands.iter().enumerate().flat_map(|(index, operand)| {
                let keyword =
                    if index == 0 { format!("{:?}", fragment.operator).to_lowercase() } else { "else".into() };
                [vec![labelled(&keyword, &operand.label)], items(interaction, &operand.items)].concat()
            });
            operands.chain(["end".into()]).collect()
        }
        Item::Ref { over, label, .. } => vec![labelled(&format!("ref({})", names(over)), label)],
        Item::Note { over, text, .. } => vec![labelled(&format!("note({})", names(over)), text)],
        Item::Activate(id) => vec![format!("+{}", name(id))],
        Item::Deactivate(id) => vec![format!("-{}", name(id))],
    };
    drawn.iter().flat_map(item).collect()
}

/// A vertex with the states around it, such as `Open.Idle`. A region after the first adds a `'`.
fn path(machine: &Machine, id: usize) -> String {
    let vertex = &machine.vertices[id];
    let state = machine.regions[vertex.region].state;
    let earlier = machine.regions[..vertex.region].iter().filter(|region| region.state == state).count();
    let outer = state.map(|state| path(machine, state) + ".").unwrap_or_default();
    let kind = match vertex.kind {
        VertexKind::State => String::new(),
        _ if vertex.name.starts_with('[') => String::new(),
        kind => format!("<{kind:?}>"),
    };
    format!("{outer}{}{}{kind}", "'".repeat(earlier), vertex.name)
}

fn states(machine: &Machine) -> Vec<String> {
    let transitions = machine.transitions.iter().map(|transition| {
        labelled(&format!("{} -> {}", path(machine, transition.from), path(machine, transition.to)), &transition.label)
    });
    let descriptions = machine.vertices.iter().enumerate().flat_map(|(id, vertex)| {
        vertex.descriptions.iter().map(move |description| labelled(&path(machine, id), description))
    });
    transitions.chain(descriptions).collect()
}

fn edges(activity: &Activity) -> Vec<String> {
    let name = |id: usize| {
        let node = &activity.nodes[id];
        let lane = node.lane.map(|lane| format!("@{}", words(&activity.lanes[lane]))).unwrap_or_default();
        match node.kind {
            NodeKind::Action => words(&node.label) + &lane,
            NodeKind::Decision if !node.label.text.is_empty() => format!("<{}>", words(&node.label)),
            kind => format!("{kind:?}").to_lowercase(),
        }
    };
    let edges = activity.edges.iter().map(|edge| {
        let answer = edge.answer.map(|answer| answer.to_string()).unwrap_or_default();
        labelled(&format!("{} -{answer}> {}", name(edge.from), name(edge.to)), &edge.label)
    });
    edges.collect()
}
