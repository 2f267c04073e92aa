//! Writes a state diagram.

use hashbrown::{HashMap, HashSet};

use super::{Page, identifiers, quoted};
use crate::model::state::{Machine, RegionId, Transition, VertexId, VertexKind};

struct Writer<'m> {
    machine: &'m Machine,
    names: Vec<String>,
    regions: HashMap<Option<VertexId>, Vec<RegionId>>,
    vertices: Vec<Vec<VertexId>>,
    /// The transitions that are written inside each region.
    transitions: Vec<Vec<&'m Transition>>,
}

pub(super) fn write(machine: &Machine, page: &mut Page) {
    let stems: Vec<_> = machine
        .vertices
        .iter()
        .map(|vertex| {
            if vertex.name.starts_with('[') {
                stereotype(vertex.kind).trim_end_matches('*')
            } else {
                vertex.name.as_str()
            }
        })
        .collect();
    let mut writer = Writer {
        machine,
        names: identifiers(stems.iter().copied()),
        regions: HashMap::new(),
        vertices: vec![Vec::new(); machine.regions.len()],
        transitions: vec![Vec::new(); machine.regions.len()],
    };
    machine
        .regions
        .iter()
        .enumerate()
        .for_each(|(id, region)| writer.regions.entry(region.state).or_default().push(id));
    machine.vertices.iter().enumerate().for_each(|(id, vertex)| writer.vertices[vertex.region].push(id));
    // A sign such as `[*]` means the vertex of the region that the arrow is written in, and PlantUML wants an arrow of
    // a concurrent region inside it. A vertex that an arrow from elsewhere touches is declared by name instead.
    let (mut is_inner, mut outer) = (vec![None; machine.vertices.len()], Vec::new());
    for transition in &machine.transitions {
        let [from, to] = [transition.from, transition.to].map(|end| &machine.vertices[end]);
        let region = if from.name.starts_with('[') || !to.name.starts_with('[') { from.region } else { to.region };
        let has_sign = from.name.starts_with('[') || to.name.starts_with('[');
        if has_sign || from.region == to.region { &mut writer.transitions[region] } else { &mut outer }
            .push(transition);
        let fits = [(transition.from, from.kind != VertexKind::Final), (transition.to, to.kind != VertexKind::Initial)];
        for (end, fits) in fits {
            *is_inner[end].get_or_insert(true) &= fits && machine.vertices[end].region == region;
        }
    }
    let mut signs = HashSet::new();
    for (id, vertex) in machine.vertices.iter().enumerate() {
        let is_sign = matches!(vertex.name.as_str(), "[*]" | "[H]" | "[H*]") && vertex.kind != VertexKind::State;
        let is_bare = is_sign && is_inner[id] == Some(true) && vertex.descriptions.is_empty();
        if is_bare && signs.insert((vertex.region, stereotype(vertex.kind))) {
            writer.names[id].clone_from(&vertex.name);
        }
    }
    page.line("hide empty description");
    writer.regions(None, page);
    outer.into_iter().for_each(|transition| writer.transition(transition, page));
}

impl Writer<'_> {
    fn regions(&self, state: Option<VertexId>, page: &mut Page) {
        for (index, &region) in self.regions.get(&state).into_iter().flatten().enumerate() {
            if index > 0 {
                page.line("--");
            }
            let named = self.vertices[region].iter().filter(|&&id| !self.names[id].starts_with('['));
            named.for_each(|&id| self.vertex(id, page));
            self.transitions[region].iter().for_each(|transition| self.transition(transition, page));
        }
    }

    fn vertex(&self, id: VertexId, page: &mut Page) {
        let (vertex, name) = (&self.machine.vertices[id], &self.names[id]);
        let renamed = Some(&vertex.name).filter(|own| *own != name && !own.starts_with('['));
        let title = vertex.title.as_ref().or(renamed).map(|title| quoted(title) + " as ").unwrap_or_default();
        let kind =
            if vertex.kind == VertexKind::State { String::new() } else { format!(" <<{}>>", stereotype(vertex.kind)) };
        if self.regions.contains_key(&Some(id)) {
            page.line(&format!("state {title}{name}{kind} {{"));
            page.indented(|page| self.regions(Some(id), page));
            page.line("}");
        } else {
            page.line(&format!("state {title}{name}{kind}"));
        }
        // A state may be called `title` or `note`, so the line starts with a word of its own.
        vertex.descriptions.iter().for_each(|text| page.labelled(&format!("state {title}{name} :"), " ", text));
    }

    fn transition(&self, transition: &Transition, page: &mut Page) {
        let arrow = format!("{} --> {}", self.names[transition.from], self.names[transition.to]);
        page.labelled(&arrow, " : ", &transition.label);
    }
}

fn stereotype(kind: VertexKind) -> &'static str {
    match kind {
        VertexKind::State => "state",
        VertexKind::Initial => "start",
        VertexKind::Final => "end",
        VertexKind::Choice => "choice",
        VertexKind::Junction => "junction",
        VertexKind::Fork => "fork",
        VertexKind::Join => "join",
        VertexKind::ShallowHistory => "history",
        VertexKind::DeepHistory => "history*",
    }
}
