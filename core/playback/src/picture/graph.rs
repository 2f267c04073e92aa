//! State machines and activities as one kind of graph. The first parts are its nodes, and the next are its edges.

use base::source::Text;
use compile::activity::diagram::Diagram;
use compile::state as compiled;
use report::ElementKind;
use syntax::model::activity::{Activity, NodeKind};
use syntax::model::state::{Machine, VertexKind};

use super::Parts;
use crate::view::picture::{Graph, GraphEdge, GraphNode, Labelled, Shape};

/// A chart starts with the drawn vertices and transitions, in their order.
pub(super) fn machine(drawn: &Machine, compiled: Option<&compiled::Machine>, parts: &mut Parts<'_>) -> Graph {
    let chart = compiled.map(|machine| &machine.chart);
    for (id, vertex) in drawn.vertices.iter().enumerate() {
        parts.add(vertex.span, vertex.span, chart.and_then(|chart| chart.vertices[id].element));
    }
    let mut edges = Vec::new();
    for (id, edge) in drawn.transitions.iter().enumerate() {
        let part = parts.add(edge.span, edge.label.span, chart.and_then(|chart| chart.transitions[id].element));
        edges.push(GraphEdge { part, text: edge.label.text.clone(), from: edge.from, to: edge.to });
    }
    let mut nodes = Vec::new();
    for (id, vertex) in drawn.vertices.iter().enumerate() {
        let line = |line: &Text| Labelled {
            part: parts.claim(line.span, line.span, ElementKind::Transition),
            text: line.text.clone(),
        };
        let lines = vertex.descriptions.iter().map(line).collect();
        let shape = match vertex.kind {
            VertexKind::State => Shape::State,
            VertexKind::Initial => Shape::Initial,
            VertexKind::Final => Shape::Final,
            VertexKind::Choice => Shape::Choice,
            VertexKind::Junction => Shape::Junction,
            VertexKind::Fork | VertexKind::Join => Shape::Bar,
            VertexKind::ShallowHistory => Shape::History,
            VertexKind::DeepHistory => Shape::DeepHistory,
        };
        let text = vertex.title.as_ref().unwrap_or(&vertex.name).clone();
        nodes.push(GraphNode { part: id, text, shape, lines, lane: None, region: vertex.region });
    }
    let regions = drawn.regions.iter().map(|region| region.state).collect();
    Graph { nodes, edges, regions }
}

pub(super) fn activity(drawn: &Activity, compiled: Option<&Diagram>, parts: &mut Parts<'_>) -> Graph {
    let mut nodes = Vec::new();
    for (id, node) in drawn.nodes.iter().enumerate() {
        let action = compiled.and_then(|diagram| diagram.actions.iter().find(|action| action.node == id));
        let part = parts.add(node.span, node.label.span, action.map(|action| action.element));
        let shape = match node.kind {
            NodeKind::Initial => Shape::Initial,
            NodeKind::Action => Shape::Action,
            NodeKind::Decision => Shape::Decision,
            NodeKind::Merge => Shape::Choice,
            NodeKind::Fork | NodeKind::Join => Shape::Bar,
            NodeKind::Final => Shape::Final,
            NodeKind::FlowFinal => Shape::FlowFinal,
        };
        let lane = Some(node.lane.map(|lane| drawn.lanes[lane].text.clone()));
        nodes.push(GraphNode { part, text: node.label.text.clone(), shape, lines: Vec::new(), lane, region: 0 });
    }
    let mut edges = Vec::new();
    for (id, edge) in drawn.edges.iter().enumerate() {
        let part = parts.add(edge.span, edge.label.span, compiled.and_then(|diagram| diagram.edge_elements[id]));
        let answer = edge.answer.map(|answer| if answer { "yes" } else { "no" });
        let text = Some(edge.label.as_str()).filter(|label| !label.is_empty()).or(answer).unwrap_or_default();
        edges.push(GraphEdge { part, text: text.into(), from: edge.from, to: edge.to });
    }
    Graph { nodes, edges, regions: vec![None] }
}
