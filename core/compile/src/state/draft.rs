//! Builds the chart of a drawing, and decides what makes each arrow fire. Expressions stay text.

use base::diagnostic::Diagnostic;
use base::source::{Span, Text};
use syntax::duration::Duration;
use syntax::model::state as model;

use super::chart::{Cause, Chart, Region, TransitionId, VertexId, VertexKind};
use super::label::{Description, GuardLabel, Label, Meaning};
use crate::directive::Directives;

#[derive(Default)]
pub(super) struct Draft {
    pub chart: Chart,
    /// By transition.
    pub labels: Vec<Label>,
    pub invariants: Vec<(VertexId, Text)>,
    pub durations: Vec<(VertexId, Duration)>,
    pub entries: Vec<(VertexId, Text)>,
    pub exits: Vec<(VertexId, Text)>,
    /// The drawn transitions that are checked.
    pub checked: Vec<Span>,
    pub prose: Vec<Span>,
    /// The machine has `state-is`.
    pub is_field: bool,
}

impl Draft {
    pub fn new(
        drawn: &model::Machine,
        directives: &Directives,
        nesting: usize,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut draft = Self { is_field: directives.all("state-is").next().is_some(), ..Self::default() };
        draft.add_vertices(drawn);
        for arrow in &drawn.transitions {
            let label = match draft.is_field {
                true => draft.label_of_change(arrow, directives, nesting, diagnostics),
                false => Label::read(&arrow.label, nesting, diagnostics),
            };
            let cause = if label.calls.is_empty() { Cause::Automatic } else { Cause::Call };
            draft.add(arrow.from, arrow.to, arrow.span, cause, label);
        }
        for (state, vertex) in drawn.vertices.iter().enumerate() {
            for line in &vertex.descriptions {
                draft.describe(state, line.span, Description::read(line, nesting, diagnostics));
            }
        }
        if draft.is_field {
            draft.classify_changes(directives, nesting, diagnostics);
            return draft;
        }
        (0..draft.chart.vertices.len()).for_each(|vertex| draft.classify(vertex, diagnostics));
        if draft.checked.is_empty() && draft.prose.is_empty() {
            // Where no arrow has a label, none is checked.
            draft.prose.extend(drawn.transitions.iter().map(|arrow| arrow.span));
        }
        draft
    }

    pub fn add(&mut self, from: VertexId, to: VertexId, span: Span, cause: Cause, label: Label) -> TransitionId {
        self.labels.push(label);
        self.chart.add_transition(from, to, span, cause)
    }

    fn add_vertices(&mut self, drawn: &model::Machine) {
        let chart = &mut self.chart;
        chart.regions.extend(drawn.regions.iter().map(|region| Region { state: region.state, ..Region::default() }));
        for vertex in &drawn.vertices {
            let id = chart.add_vertex(vertex.name.clone(), vertex.kind, vertex.region, vertex.span);
            chart.vertices[id].is_drawn = true;
            if vertex.kind == VertexKind::Initial {
                chart.regions[vertex.region].initial.get_or_insert(id);
            }
        }
        for (id, region) in drawn.regions.iter().enumerate() {
            region.state.map_or(&mut chart.top, |state| &mut chart.vertices[state].regions).push(id);
        }
    }

    fn describe(&mut self, state: VertexId, span: Span, description: Description) {
        let (cause, label) = match description {
            Description::Invariant(text) => return self.invariants.push((state, text)),
            Description::Duration(duration) => return self.durations.push((state, duration)),
            Description::Entry(text) => return self.entries.push((state, text)),
            Description::Exit(text) => return self.exits.push((state, text)),
            Description::Deferral(label) => (Cause::Deferral, label),
            Description::Internal(label) => (Cause::Call, label),
            Description::Prose => return,
        };
        let id = self.add(state, state, span, cause, label);
        self.chart.transitions[id].is_internal = true;
    }

    /// Settles the cause of each arrow that leaves the vertex.
    fn classify(&mut self, vertex: VertexId, diagnostics: &mut Vec<Diagnostic>) {
        let outgoing = self.chart.vertices[vertex].outgoing.clone();
        let has_calls = self.chart.outgoing(vertex).any(|transition| transition.cause != Cause::Automatic);
        self.chart.vertices[vertex].rests |= has_calls;
        let is_bare = |&&id: &&TransitionId| self.is_bare(id) && !self.ends_life(id);
        let has_rivals = has_calls || outgoing.iter().filter(is_bare).count() > 1;
        for id in outgoing {
            let (transition, label) = (&self.chart.transitions[id], &self.labels[id]);
            let (to, span, prose) = (transition.to, transition.span, label.prose.or(label.prose_guard()));
            match transition.cause {
                Cause::Automatic if self.chart.vertices[vertex].rests => {
                    self.chart.transitions[id].cause = self.cause_without_call(id, has_rivals, diagnostics);
                }
                Cause::Automatic if prose.is_some() => self.read_as_branch(id),
                Cause::Call if label.prose.is_some() => {
                    self.add(vertex, to, span, Cause::Prose, Label::default());
                }
                _ => {}
            }
            let cause = self.chart.transitions[id].cause;
            self.prose.extend(prose.or((cause == Cause::Prose).then_some(span)));
            let has_test = self.labels[id].guard.is_some() && prose.is_none();
            self.checked.extend((cause == Cause::Call || (cause == Cause::Automatic && has_test)).then_some(span));
        }
    }

    fn is_bare(&self, id: TransitionId) -> bool {
        let label = &self.labels[id];
        label.calls.is_empty() && label.prose.is_none() && label.guard.is_none()
    }

    pub fn ends_life(&self, id: TransitionId) -> bool {
        let to = self.chart.transitions[id].to;
        self.chart.vertices[to].kind == VertexKind::Final && self.chart.parent(to).is_none()
    }

    /// UML takes an arrow without a trigger as soon as its source completes. Where that would make other arrows
    /// pointless, or could never happen, whoever drew it meant "somehow".
    fn cause_without_call(&self, id: TransitionId, has_rivals: bool, diagnostics: &mut Vec<Diagnostic>) -> Cause {
        let (chart, label, transition) = (&self.chart, &self.labels[id], &self.chart.transitions[id]);
        let source = &chart.vertices[transition.from];
        let has_final = |&region: &usize| {
            chart.regions[region].members.iter().any(|&member| chart.vertices[member].kind == VertexKind::Final)
        };
        let name = &source.name;
        let message = if label.prose.is_some() || label.prose_guard().is_some() {
            return Cause::Prose;
        } else if self.is_bare(id) && self.ends_life(id) && label.effect.is_none() {
            return Cause::EndOfLife;
        } else if chart.vertices[transition.to].kind == VertexKind::Join {
            return Cause::Automatic;
        } else if !source.regions.iter().all(has_final) {
            format!("this transition has no trigger, and `{name}` has no final state to complete it")
        } else if self.is_bare(id) && has_rivals && source.regions.is_empty() {
            format!("this transition has no trigger, so it conflicts with the others that leave `{name}`")
        } else {
            return Cause::Automatic;
        };
        let help = String::from("it is read as prose: something that may happen at any time");
        diagnostics.push(Diagnostic::warning(transition.span, message).with_help(help));
        Cause::Prose
    }

    /// Words on a branch of a choice, such as `yes`, stand for a guard.
    fn read_as_branch(&mut self, id: TransitionId) {
        let kind = self.chart.vertices[self.chart.transitions[id].from].kind;
        let label = &mut self.labels[id];
        if let (Some(span), None, VertexKind::Choice | VertexKind::Junction) = (label.prose, &label.guard, kind) {
            label.guard = Some(GuardLabel { text: Text::new("", span), meaning: Meaning::Prose });
        }
    }
}
