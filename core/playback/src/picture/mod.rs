//! Specs as something to draw: each model with its parts numbered, so that positions, findings and coverage can point
//! at them. Layout is left to whoever draws.

mod graph;
mod sequence;

use base::names::SpecId;
use base::source::{Files, Span};
use compile::{Compiled, ElementId};
use engine::snapshot::Spot;
use hashbrown::HashMap;
use report::{ElementKind, Location, SpecKind};
use serde::Serialize;
use serde_json::{Value, json};
use syntax::model::{Body, Models};

#[derive(Serialize)]
pub(crate) struct Picture {
    /// `None` for a diagram with nothing to check.
    #[serde(skip)]
    pub spec: Option<SpecId>,
    pub name: String,
    pub kind: SpecKind,
    file: String,
    line: usize,
    pub parts: Vec<Part>,
    /// How many of the first parts are the nodes of a graph, and how many after those are its edges.
    #[serde(skip)]
    graph: (usize, usize),
    body: Value,
}

#[derive(Serialize)]
pub(crate) struct Part {
    /// Its own, and that of its label.
    #[serde(skip)]
    spans: [Span; 2],
    #[serde(skip)]
    pub element: Option<ElementId>,
    /// The element's id in the report.
    coverage: Option<usize>,
    file: String,
    line: usize,
}

/// Numbers the parts of one picture.
struct Parts<'a> {
    files: &'a Files,
    list: Vec<Part>,
    /// The spec's elements, in order.
    elements: Vec<ElementId>,
    /// Those that no part has taken yet, last first. A macro can put several at one place.
    unclaimed: HashMap<(Span, u8), Vec<ElementId>>,
}

impl<'a> Parts<'a> {
    fn new(program: &'a Compiled, elements: Vec<ElementId>) -> Self {
        let mut unclaimed = HashMap::<_, Vec<_>>::new();
        for &id in elements.iter().rev() {
            let element = &program.elements[id.0 as usize];
            unclaimed.entry((element.span, element.kind as u8)).or_default().push(id);
        }
        Self { files: &program.files, list: Vec::new(), elements, unclaimed }
    }

    fn add(&mut self, span: Span, label: Span, element: Option<ElementId>) -> usize {
        let coverage = element.and_then(|element| self.elements.binary_search(&element).ok());
        let (file, line) = (self.files.name(span.file).into(), self.files.position(span).0);
        self.list.push(Part { spans: [span, label], element, coverage, file, line });
        self.list.len() - 1
    }

    /// Adds a part that has the element of this kind at its place, if there is one.
    fn claim(&mut self, span: Span, label: Span, kind: ElementKind) -> usize {
        let element = self.unclaimed.get_mut(&(span, kind as u8)).and_then(Vec::pop);
        self.add(span, label, element)
    }
}

/// A picture for each diagram, and for each context that has clauses, in the order written.
pub(crate) fn draw(models: &Models, program: &Compiled) -> Vec<Picture> {
    let mut elements = vec![Vec::new(); program.specs.len()];
    (0..).zip(&program.elements).for_each(|(id, element)| elements[element.spec.0 as usize].push(ElementId(id)));
    let mut specs: Vec<_> = (0..).map(SpecId).zip(&program.specs).collect();
    let mut pictures = Vec::new();
    let mut add = |spec: Option<SpecId>, name: &str, kind, span: Span, draw: &dyn Fn(&mut Parts<'_>) -> Value| {
        let own = spec.map(|spec| std::mem::take(&mut elements[spec.0 as usize]));
        let mut parts = Parts::new(program, own.unwrap_or_default());
        let body = draw(&mut parts);
        let count = |key| body[key].as_array().map_or(0, Vec::len);
        let (name, graph) =
            (spec.map_or(name, |spec| &program.spec(spec).name).into(), (count("nodes"), count("edges")));
        let Location { file, line, .. } = program.files.locate(span);
        pictures.push((span, Picture { spec, name, kind, file, line, parts: parts.list, graph, body }));
    };
    for diagram in &models.diagrams {
        let kind = match diagram.body {
            Body::Sequence(_) => SpecKind::Sequence,
            Body::State(_) => SpecKind::State,
            Body::Activity(_) => SpecKind::Activity,
        };
        let found = specs.iter().position(|(_, spec)| (spec.span, spec.kind) == (diagram.span, kind));
        let spec = found.map(|at| specs.remove(at).0);
        add(spec, &diagram.name, kind, diagram.span, &|parts| match &diagram.body {
            Body::Sequence(drawn) => sequence::draw(drawn, parts),
            Body::State(drawn) => {
                graph::machine(drawn, program.machines.0.iter().find(|it| Some(it.spec) == spec), parts)
            }
            Body::Activity(drawn) => {
                graph::activity(drawn, program.activities.0.iter().find(|it| Some(it.spec) == spec), parts)
            }
        });
    }
    for (id, spec) in specs.into_iter().filter(|&(id, _)| !program.contracts.only_defines(id)) {
        add(Some(id), &spec.name, spec.kind, spec.span, &|parts| clauses(program, parts));
    }
    pictures.sort_by_key(|&(span, _)| span);
    pictures.into_iter().map(|(_, picture)| picture).collect()
}

fn clauses(program: &Compiled, parts: &mut Parts<'_>) -> Value {
    let elements = parts.elements.clone();
    let clause = |id: ElementId| {
        let element = &program.elements[id.0 as usize];
        json!({"part": parts.add(element.span, element.span, Some(id)), "text": element.label})
    };
    json!({"clauses": Vec::from_iter(elements.into_iter().map(clause))})
}

impl Picture {
    pub fn part(&self, spot: Spot) -> Option<usize> {
        let (nodes, edges) = self.graph;
        match spot {
            Spot::Line(span) => self.parts.iter().rposition(|part| part.spans.contains(&span)),
            Spot::Node(node) => Some(node).filter(|&node| node < nodes),
            Spot::Edge(edge) => (edge < edges).then_some(nodes + edge),
        }
    }

    /// A machine's state of this name.
    pub fn state(&self, name: &str, program: &Compiled) -> Option<usize> {
        let chart = &program.machines.0.iter().find(|machine| Some(machine.spec) == self.spec)?.chart;
        (0..self.graph.0).find(|&id| chart.vertices[id].name == name)
    }

    /// The smallest part that holds the location, or else the first on its line.
    pub fn part_at(&self, at: &Location, files: &Files) -> Option<usize> {
        let in_file = || self.parts.iter().enumerate().filter(|(_, part)| part.file == at.file);
        let holds = |span: &&Span| {
            let (start, end) = (files.position(**span), files.position(Span { start: span.end, ..**span }));
            (start..end).contains(&(at.line, at.column)) && (at.line, at.end_column) <= end
        };
        let sized = in_file()
            .filter_map(|(id, part)| Some((part.spans.iter().filter(holds).map(|span| span.range().len()).min()?, id)));
        sized.min().map(|(_, id)| id).or_else(|| in_file().find(|(_, part)| part.line == at.line).map(|(id, _)| id))
    }
}
