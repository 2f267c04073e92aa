//! Puts a state machine together from mentions of its states, which may come in any order and at any depth.

use base::diagnostic::Diagnostic;
use base::source::{Span, Text};
use hashbrown::HashMap;

use crate::lines::{Lines, Unclosed};
use crate::model::state::{Machine, Region, RegionId, Transition, Vertex, VertexId, VertexKind};
use crate::reading::too_deep;

/// A block that has not been closed yet.
#[derive(Clone, Copy)]
struct Scope {
    region: RegionId,
    opening: Span,
}

pub(crate) struct MachineBuilder {
    machine: Machine,
    by_name: HashMap<String, VertexId>,
    unnamed: HashMap<(RegionId, &'static str), VertexId>,
    first_regions: HashMap<VertexId, RegionId>,
    /// For each vertex, the weight of the mention that chose its region.
    weights: Vec<usize>,
    region: RegionId,
    outer: Vec<Scope>,
    nesting: usize,
}

impl MachineBuilder {
    pub fn new(nesting: usize) -> Self {
        Self {
            machine: Machine { regions: vec![Region { state: None }], ..Machine::default() },
            by_name: HashMap::new(),
            unnamed: HashMap::new(),
            first_regions: HashMap::new(),
            weights: Vec::new(),
            region: 0,
            outer: Vec::new(),
            nesting,
        }
    }

    /// The region whose lines are being read.
    pub fn region(&self) -> RegionId {
        self.region
    }

    pub fn owner(&self, region: RegionId) -> Option<VertexId> {
        self.machine.regions[region].state
    }

    pub fn find(&self, name: &str) -> Option<VertexId> {
        self.by_name.get(name).copied()
    }

    pub fn vertex(&mut self, id: VertexId) -> &mut Vertex {
        &mut self.machine.vertices[id]
    }

    /// The vertex of that name. It lies in the `region` of its weightiest mention, or of the first among equals.
    pub fn mention(&mut self, name: &Text, region: RegionId, weight: usize) -> VertexId {
        let id = self.find(name.as_str()).unwrap_or_else(|| {
            self.by_name.insert(name.text.clone(), self.machine.vertices.len());
            self.add(name.as_str(), VertexKind::State, region, name.span)
        });
        if weight > self.weights[id] && !self.is_within(region, id) {
            self.weights[id] = weight;
            self.machine.vertices[id].region = region;
        }
        id
    }

    /// The region's one initial, final or history vertex.
    pub fn unnamed(&mut self, kind: VertexKind, region: RegionId, span: Span) -> VertexId {
        let (key, sign) = match kind {
            VertexKind::Initial => ("initial", "[*]"),
            VertexKind::ShallowHistory => ("shallow", "[H]"),
            VertexKind::DeepHistory => ("deep", "[H*]"),
            _ => ("final", "[*]"),
        };
        self.unnamed.get(&(region, key)).copied().unwrap_or_else(|| {
            self.unnamed.insert((region, key), self.machine.vertices.len());
            self.add(sign, kind, region, span)
        })
    }

    pub fn add(&mut self, name: &str, kind: VertexKind, region: RegionId, span: Span) -> VertexId {
        let vertex = Vertex { name: name.into(), title: None, kind, region, span, descriptions: Vec::new() };
        self.machine.vertices.push(vertex);
        self.weights.push(0);
        self.machine.vertices.len() - 1
    }

    pub fn add_region(&mut self, state: Option<VertexId>) -> RegionId {
        self.machine.regions.push(Region { state });
        self.machine.regions.len() - 1
    }

    pub fn first_region(&mut self, state: VertexId) -> RegionId {
        self.first_regions.get(&state).copied().unwrap_or_else(|| {
            self.first_regions.insert(state, self.machine.regions.len());
            self.add_region(Some(state))
        })
    }

    pub fn transition(&mut self, from: VertexId, to: VertexId, label: Text, span: Span) {
        self.machine.transitions.push(Transition { from, to, label, span });
    }

    /// Adds the lines of `text` to the state's box. An invariant or an effect that runs over several stays whole.
    pub fn describe(&mut self, id: VertexId, text: &Text) {
        let (mut start, mut at, mut open, mut is_effect) = (0, 0, 0usize, false);
        let descriptions = &mut self.machine.vertices[id].descriptions;
        let mut add = |part: Text| descriptions.extend((!part.text.is_empty()).then_some(part));
        for line in text.text.split_inclusive('\n') {
            let has_effect = line.split(":=").next().is_some_and(|start| start.contains('/'));
            if open == 0 && (!is_effect || has_effect || line.trim_start().starts_with('{')) {
                add(text.slice(start..at).trim());
                (start, is_effect) = (at, has_effect && !line.trim_start().starts_with('{'));
            }
            open += line.matches(['(', '[', '{']).count();
            open = open.saturating_sub(line.matches([')', ']', '}']).count());
            at += line.len();
        }
        add(text.slice(start..at).trim());
    }

    /// Starts the block of a composite state, or with `None` one that only draws a frame.
    pub fn open(&mut self, state: Option<VertexId>, opening: Span) -> Result<(), Diagnostic> {
        if self.outer.len() >= self.nesting {
            self.outer.clear();
            return Err(too_deep(opening, "states", self.nesting));
        }
        self.outer.push(Scope { region: self.region, opening });
        if let Some(state) = state {
            self.region = self.first_region(state);
        }
        Ok(())
    }

    /// Starts the next region of the innermost state.
    pub fn divide(&mut self) {
        self.region = self.add_region(self.owner(self.region));
    }

    pub fn close(&mut self, span: Span) -> Result<(), Diagnostic> {
        self.region =
            self.outer.pop().ok_or_else(|| Diagnostic::error(span, "there is no state to close here"))?.region;
        Ok(())
    }

    /// The states round a region, from the inside out, and one more than the limit at most.
    fn ancestors(&self, region: RegionId) -> impl Iterator<Item = VertexId> {
        let outer = |&state: &VertexId| self.owner(self.machine.vertices[state].region);
        std::iter::successors(self.owner(region), outer).take(self.nesting.saturating_add(1))
    }

    fn is_within(&self, region: RegionId, state: VertexId) -> bool {
        self.ancestors(region).any(|ancestor| ancestor == state)
    }

    pub fn finish(mut self, unclosed: Unclosed, diagnostics: &mut Vec<Diagnostic>) -> Machine {
        diagnostics.extend(self.outer.iter().map(|scope| unclosed(scope.opening, "}")));
        let is_too_deep = |vertex: &&Vertex| self.ancestors(vertex.region).count() > self.nesting;
        if let Some(vertex) = self.machine.vertices.iter().find(is_too_deep) {
            diagnostics.push(too_deep(vertex.span, "states", self.nesting));
            self.machine.vertices.iter_mut().for_each(|vertex| vertex.region = 0);
        }
        let mut machine = self.machine;
        let mut new_ids = vec![None; machine.regions.len()];
        machine.vertices.iter().for_each(|vertex| new_ids[vertex.region] = Some(0));
        for (region, new_id) in std::mem::take(&mut machine.regions).into_iter().zip(&mut new_ids) {
            if new_id.is_some() {
                *new_id = Some(machine.regions.len());
                machine.regions.push(region);
            }
        }
        machine.vertices.iter_mut().for_each(|vertex| vertex.region = new_ids[vertex.region].unwrap_or(0));
        machine
    }
}

/// Notes are checked in sequence diagrams alone, so one that looks like a check must not pass for one.
pub(crate) fn warn_of_checking_note(text: &Text, span: Span, lines: &mut Lines<'_>) {
    if text.text.starts_with('{') && text.text.ends_with('}') && !text.text.contains('"') {
        lines.warn(span, "this note is only drawn", "write an invariant inside its state, as `State : {expression}`");
    }
}
