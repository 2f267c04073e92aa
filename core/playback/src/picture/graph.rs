//! State machines and activities as one kind of graph. The first parts are its nodes, and the next are its edges.

use base::source::Text;
use compile::activity::diagram::Diagram;
use compile::state as compiled;
use report::ElementKind;
use serde_json::{Value, json};
use syntax::model::activity::{Activity, NodeKind};
use syntax::model::state::{Machine, VertexKind};

use super::Parts;

/// A chart starts with the drawn vertices and transitions, in their order.
pub(super) fn machine(drawn: &Machine, compiled: Option<&compiled::Machine>, parts: &mut Parts<'_>) -> Value {
    let chart = compiled.map(|machine| &machine.chart);
    for (id, vertex) in drawn.vertices.iter().enumerate() {
        parts.add(vertex.span, vertex.span, chart.and_then(|chart| chart.vertices[id].element));
    }
    let mut edges = Vec::new();
    for (id, edge) in drawn.transitions.iter().enumerate() {
        let part = parts.add(edge.span, edge.label.span, chart.and_then(|chart| chart.transitions[id].element));
        edges.push(json!({"part": part, "from": edge.from, "to": edge.to, "text": edge.label.text}));
    }
    let mut nodes = Vec::new();
    for (id, vertex) in drawn.vertices.iter().enumerate() {
        let line = |line: &Text| json!({"part": parts.claim(line.span, line.span, ElementKind::Transition), "text": line.text});
        let lines: Vec<_> = vertex.descriptions.iter().map(line).collect();
        let shape = match vertex.kind {
            VertexKind::State => "state",
            VertexKind::Initial => "initial",
            VertexKind::Final => "final",
            VertexKind::Choice => "choice",
            VertexKind::Junction => "junction",
            VertexKind::Fork | VertexKind::Join => "bar",
            VertexKind::ShallowHistory => "history",
            VertexKind::DeepHistory => "deep-history",
        };
        let text = vertex.title.as_ref().unwrap_or(&vertex.name);
        nodes.push(json!({"part": id, "shape": shape, "text": text, "lines": lines, "region": vertex.region}));
    }
    let regions: Vec<_> = drawn.regions.iter().map(|region| region.state).collect();
    json!({"nodes": nodes, "edges": edges, "regions": regions})
}

pub(super) fn activity(drawn: &Activity, compiled: Option<&Diagram>, parts: &mut Parts<'_>) -> Value {
    let mut nodes = Vec::new();
    for (id, node) in drawn.nodes.iter().enumerate() {
        let action = compiled.and_then(|diagram| diagram.actions.iter().find(|action| action.node == id));
        let part = parts.add(node.span, node.label.span, action.map(|action| action.element));
        let shape = match node.kind {
            NodeKind::Initial => "initial",
            NodeKind::Action => "action",
            NodeKind::Decision => "decision",
            NodeKind::Merge => "choice",
            NodeKind::Fork | NodeKind::Join => "bar",
            NodeKind::Final => "final",
            NodeKind::FlowFinal => "flow-final",
        };
        let lane = node.lane.map(|lane| &drawn.lanes[lane].text);
        nodes.push(
            json!({"part": part, "shape": shape, "text": node.label.text, "lines": [], "lane": lane, "region": 0}),
        );
    }
    let mut edges = Vec::new();
    for (id, edge) in drawn.edges.iter().enumerate() {
        let part = parts.add(edge.span, edge.label.span, compiled.and_then(|diagram| diagram.edge_elements[id]));
        let answer = edge.answer.map(|answer| if answer { "yes" } else { "no" });
        let text = Some(edge.label.as_str()).filter(|label| !label.is_empty()).or(answer).unwrap_or_default();
        edges.push(json!({"part": part, "from": edge.from, "to": edge.to, "text": text}));
    }
    json!({"nodes": nodes, "edges": edges, "regions": [null]})
}
