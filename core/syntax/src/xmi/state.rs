//! A model's state machines. A submachine is copied into each state that refers to it.

use hashbrown::{HashMap, HashSet};

use super::Sheet;
use super::element::Element;
use super::notation::{self, Expression};
use super::trigger::{self, Labels};
use crate::lines::unclosed;
use crate::machine::MachineBuilder;
use crate::model::state::{Machine, RegionId, VertexId, VertexKind};
use crate::reading::too_deep;

/// One copy of a machine.
#[derive(Default)]
struct Copy<'x> {
    vertices: HashMap<usize, VertexId>,
    transitions: Vec<Element<'x>>,
}

/// Gives `None` for a machine without a vertex.
pub(super) fn read(machine: Element<'_>, sheet: &mut Sheet<'_>) -> Option<Machine> {
    let owner = machine.get("context").or(machine.owner()).filter(|owner| owner.is(&notation::CLASSIFIERS));
    let diagram = MachineBuilder::new(sheet.nesting);
    let mut reader = Reader { sheet, diagram, labels: Labels::new(owner), names: HashSet::new(), open: Vec::new() };
    reader.copy(machine, None, 0);
    if let Some(ty) = reader.labels.context() {
        reader.sheet.context = Some(reader.sheet.use_type(ty).into()).filter(|name: &String| notation::is_name(name));
    }
    Some(reader.diagram.finish(unclosed, &mut reader.sheet.diagnostics)).filter(|machine| !machine.vertices.is_empty())
}

struct Reader<'x, 'r, 's> {
    sheet: &'r mut Sheet<'s>,
    diagram: MachineBuilder,
    labels: Labels<'x>,
    names: HashSet<String>,
    /// The machines that are being copied.
    open: Vec<usize>,
}

impl<'x> Reader<'x, '_, '_> {
    /// Adds the machine's regions to `state`, and gives the vertices of this copy.
    fn copy(&mut self, machine: Element<'x>, state: Option<VertexId>, depth: usize) -> HashMap<usize, VertexId> {
        let mut copy = Copy::default();
        self.open.push(machine.index);
        self.contents(machine.get("top").unwrap_or(machine), state, &mut copy, depth);
        self.open.pop();
        copy.transitions.extend(machine.all("transitions"));
        copy.transitions.sort_by_key(|transition| transition.index);
        copy.transitions.dedup_by_key(|transition| transition.index);
        let has_promises = copy.transitions.iter().any(|transition| transition.has("postCondition"));
        let rivals = if has_promises { trigger::rivals(&copy.transitions) } else { HashSet::new() };
        for transition in copy.transitions {
            let label = self.labels.transition(transition, rivals.contains(&transition.index), self.sheet);
            let [source, target] = ["source", "target"].map(|end| transition.get(end));
            let [from, to] = [source, target].map(|end| copy.vertices.get(&end?.index).copied());
            let (Some(from), Some(to)) = (from, to) else {
                self.sheet.name(transition, "transition", &label);
                self.sheet.error(transition, "an end of this transition is no vertex of its state machine");
                continue;
            };
            let [source, target] = [from, to].map(|end| self.diagram.vertex(end).name.clone());
            self.sheet.name(
                transition,
                "transition",
                format!("{source} --> {target} : {label}").trim_end_matches([' ', ':']),
            );
            if transition.word("kind") == "internal" || transition.role() == "internalTransition" {
                self.diagram.vertex(from).descriptions.push(transition.label(label));
            } else {
                self.diagram.transition(from, to, transition.label(label), transition.span());
            }
        }
        copy.vertices
    }

    /// Adds what a machine or a composite state holds.
    fn contents(&mut self, holder: Element<'x>, state: Option<VertexId>, copy: &mut Copy<'x>, depth: usize) {
        let inner = |element: &Element<'_>| element.index > holder.index;
        // In UML 1, the regions of a concurrent state are states themselves, and any other state is its own region.
        let is_concurrent =
            holder.word("isConcurrent") == "true" && holder.all("subvertex").all(|it| it.kind() == "CompositeState");
        let own = (!is_concurrent && holder.has("subvertex")).then_some(holder);
        let regions =
            holder.all("region").chain(holder.all("subvertex").filter(|_| is_concurrent)).filter(inner).chain(own);
        let mut first = None;
        for element in regions {
            let region = self.diagram.add_region(state);
            first.get_or_insert(region);
            copy.vertices.extend(state.filter(|_| is_concurrent).map(|state| (element.index, state)));
            copy.transitions.extend(element.all("transition"));
            for vertex in element.all("subvertex").filter(inner) {
                self.vertex(vertex, region, copy, depth);
            }
        }
        for point in holder.all("connectionPoint").filter(inner) {
            let region = first.or(state.map(|state| self.diagram.vertex(state).region)).unwrap_or(0);
            self.vertex(point, region, copy, depth);
        }
    }

    fn vertex(&mut self, element: Element<'x>, region: RegionId, copy: &mut Copy<'x>, depth: usize) {
        let kind = kind(element);
        let name = self.name(element, kind);
        self.sheet.name(element, if kind == VertexKind::State { "state" } else { "vertex" }, &name);
        let id = self.diagram.add(&name, kind, region, element.span());
        copy.vertices.insert(element.index, id);
        copy.transitions.extend(element.all("internalTransition"));
        let descriptions = self.descriptions(element);
        self.diagram.vertex(id).descriptions.extend(descriptions.into_iter().map(|text| element.label(text)));
        if depth > self.sheet.nesting {
            return self.sheet.diagnostics.push(too_deep(element.span(), "states", self.sheet.nesting));
        }
        self.contents(element, Some(id), copy, depth + 1);
        let inner = match element.get("submachine") {
            Some(machine) if self.open.contains(&machine.index) => {
                return self.sheet.error(element, "this state's submachine contains the state itself");
            }
            Some(machine) => self.copy(machine, Some(id), depth + 1),
            None if element.has("submachine") => {
                return self.sheet.error(element, "this state's submachine is in another file, which is not read");
            }
            None => HashMap::new(),
        };
        for connection in element.all("connection") {
            let point = connection.get("entry").or(connection.get("exit")).and_then(|point| inner.get(&point.index));
            copy.vertices.insert(connection.index, point.copied().unwrap_or(id));
        }
    }

    /// The model's name, made unique.
    fn name(&mut self, element: Element<'_>, kind: VertexKind) -> String {
        let written = element.name().split_whitespace().collect::<Vec<_>>().join(" ");
        let mut name = match kind {
            VertexKind::Initial => return "[*]".into(),
            VertexKind::Final if written.is_empty() => return "[*]".into(),
            VertexKind::ShallowHistory => return "[H]".into(),
            VertexKind::DeepHistory => return "[H*]".into(),
            _ if written.is_empty() => format!("{kind:?}"),
            _ => written,
        };
        while !self.names.insert(name.clone()) {
            name += &format!("_{}", self.names.len() + 1);
        }
        name
    }

    fn descriptions(&mut self, state: Element<'x>) -> Vec<String> {
        let invariants: Vec<_> = state.all("stateInvariant").filter_map(Expression::of).collect();
        invariants.iter().for_each(|invariant| self.sheet.warn_of_language(state, "invariant", Some(invariant)));
        let invariants = invariants.iter().map(Expression::braced);
        let notes = self.sheet.comments.notes(state).iter().map(|note| note.text.clone());
        let effect = |word| {
            Some(format!(
                "{word} / {}",
                notation::statements(state.get(word).filter(|_| state.kind() != "Pseudostate")?)?
            ))
        };
        let deferred = state.all("deferrableTrigger").chain(state.all("deferrableEvent"));
        let deferred = deferred.map(|trigger| format!("{} / defer", self.labels.trigger(trigger, "")));
        invariants.chain(notes).chain(effect("entry")).chain(effect("exit")).chain(deferred).collect()
    }
}

fn kind(vertex: Element<'_>) -> VertexKind {
    match (vertex.kind(), vertex.word("kind")) {
        ("FinalState", _) | (_, "terminate" | "final") => VertexKind::Final,
        (_, "choice" | "branch") => VertexKind::Choice,
        (_, "junction" | "entryPoint" | "exitPoint") | ("SynchState" | "StubState", _) => VertexKind::Junction,
        (_, "fork") => VertexKind::Fork,
        (_, "join") => VertexKind::Join,
        (_, "shallowHistory") => VertexKind::ShallowHistory,
        (_, "deepHistory") => VertexKind::DeepHistory,
        ("Pseudostate" | "PseudoState", _) if vertex.role() == "connectionPoint" => VertexKind::Junction,
        ("Pseudostate" | "PseudoState", _) => VertexKind::Initial,
        _ => VertexKind::State,
    }
}
