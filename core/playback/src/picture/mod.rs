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
use syntax::model::{Body, Models};

use crate::view::picture::{self as view, Labelled, Part};

pub(crate) struct Picture {
    /// `None` for a diagram with nothing to check.
    pub spec: Option<SpecId>,
    pub view: view::Picture,
    /// One for each of the view's parts.
    pub anchors: Vec<Anchor>,
}

/// What a part stands for in the spec.
pub(crate) struct Anchor {
    /// Its own, and that of its label.
    spans: [Span; 2],
    pub element: Option<ElementId>,
}

/// Numbers the parts of one picture.
struct Parts<'a> {
    files: &'a Files,
    list: Vec<Part>,
    anchors: Vec<Anchor>,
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
        Self { files: &program.files, list: Vec::new(), anchors: Vec::new(), elements, unclaimed }
    }

    fn add(&mut self, span: Span, label: Span, element: Option<ElementId>) -> usize {
        let coverage = element.and_then(|element| self.elements.binary_search(&element).ok());
        let (file, line) = (self.files.name(span.file).into(), self.files.position(span).0);
        self.anchors.push(Anchor { spans: [span, label], element });
        self.list.push(Part { coverage, file, line });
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
    let mut add = |spec: Option<SpecId>, name: &str, span: Span, draw: &dyn Fn(&mut Parts<'_>) -> view::Body| {
        let own = spec.map(|spec| std::mem::take(&mut elements[spec.0 as usize]));
        let mut parts = Parts::new(program, own.unwrap_or_default());
        let body = draw(&mut parts);
        let name = spec.map_or(name, |spec| &program.spec(spec).name).into();
        let Location { file, line, .. } = program.files.locate(span);
        let view = view::Picture { name, file, line, parts: parts.list, body };
        pictures.push((span, Picture { spec, view, anchors: parts.anchors }));
    };
    for diagram in &models.diagrams {
        let kind = match diagram.body {
            Body::Sequence(_) => SpecKind::Sequence,
            Body::State(_) => SpecKind::State,
            Body::Activity(_) => SpecKind::Activity,
        };
        let found = specs.iter().position(|(_, spec)| (spec.span, spec.kind) == (diagram.span, kind));
        let spec = found.map(|at| specs.remove(at).0);
        add(spec, &diagram.name, diagram.span, &|parts| match &diagram.body {
            Body::Sequence(drawn) => view::Body::Sequence(sequence::draw(drawn, parts)),
            Body::State(drawn) => {
                let compiled = program.machines.0.iter().find(|it| Some(it.spec) == spec);
                view::Body::State(graph::machine(drawn, compiled, parts))
            }
            Body::Activity(drawn) => {
                let compiled = program.activities.0.iter().find(|it| Some(it.spec) == spec);
                view::Body::Activity(graph::activity(drawn, compiled, parts))
            }
        });
    }
    for (id, spec) in specs.into_iter().filter(|&(id, _)| !program.contracts.only_defines(id)) {
        add(Some(id), &spec.name, spec.span, &|parts| clauses(program, parts));
    }
    pictures.sort_by_key(|&(span, _)| span);
    pictures.into_iter().map(|(_, picture)| picture).collect()
}

fn clauses(program: &Compiled, parts: &mut Parts<'_>) -> view::Body {
    let elements = parts.elements.clone();
    let clause = |id: ElementId| {
        let element = &program.elements[id.0 as usize];
        Labelled { part: parts.add(element.span, element.span, Some(id)), text: element.label.clone() }
    };
    view::Body::Contract { clauses: elements.into_iter().map(clause).collect() }
}

impl Picture {
    /// How many of the first parts are the nodes of a graph, and how many after those are its edges.
    fn nodes_and_edges(&self) -> (usize, usize) {
        match &self.view.body {
            view::Body::State(graph) | view::Body::Activity(graph) => (graph.nodes.len(), graph.edges.len()),
            view::Body::Sequence(_) | view::Body::Contract { .. } => (0, 0),
        }
    }

    pub fn part(&self, spot: Spot) -> Option<usize> {
        let (nodes, edges) = self.nodes_and_edges();
        match spot {
            Spot::Line(span) => self.anchors.iter().rposition(|anchor| anchor.spans.contains(&span)),
            Spot::Node(node) => Some(node).filter(|&node| node < nodes),
            Spot::Edge(edge) => (edge < edges).then_some(nodes + edge),
        }
    }

    /// A machine's state of this name.
    pub fn state(&self, name: &str, program: &Compiled) -> Option<usize> {
        let chart = &program.machines.0.iter().find(|machine| Some(machine.spec) == self.spec)?.chart;
        (0..self.nodes_and_edges().0).find(|&id| chart.vertices[id].name == name)
    }

    /// The smallest part that holds the location, or else the first on its line.
    pub fn part_at(&self, at: &Location, files: &Files) -> Option<usize> {
        let in_file = || self.view.parts.iter().enumerate().filter(|(_, part)| part.file == at.file);
        let holds = |span: &&Span| {
            let (start, end) = (files.position(**span), files.position(Span { start: span.end, ..**span }));
            (start..end).contains(&(at.line, at.column)) && (at.line, at.end_column) <= end
        };
        let size = |id: usize| self.anchors[id].spans.iter().filter(holds).map(|span| span.range().len()).min();
        let sized = in_file().filter_map(|(id, _)| Some((size(id)?, id)));
        sized.min().map(|(_, id)| id).or_else(|| in_file().find(|(_, part)| part.line == at.line).map(|(id, _)| id))
    }
}
