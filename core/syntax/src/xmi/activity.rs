//! A model's activities, and the activity graphs of UML 1, which are state machines in form.

use base::source::Text;
use hashbrown::{HashMap, HashSet};

use super::element::Element;
use super::notation::{self, Expression};
use super::{Sheet, offer};
use crate::flow::FlowBuilder;
use crate::model::activity::{Activity, LaneId, NodeId, NodeKind};

const STRUCTURED: [&str; 5] =
    ["StructuredActivityNode", "LoopNode", "ConditionalNode", "SequenceNode", "ExpansionRegion"];
/// The actions whose name or body may be a call. The others do what their kind says, such as reading a field.
const CALLING: [&str; 6] =
    ["OpaqueAction", "Action", "CallOperationAction", "CallBehaviorAction", "ActionState", "CallState"];

/// Gives `None` for an activity without a node.
pub(super) fn read(activity: Element<'_>, sheet: &mut Sheet<'_>) -> Option<Activity> {
    let mut reader = Reader { sheet, graph: FlowBuilder::default(), nodes: HashMap::new(), lanes: HashMap::new() };
    let (nodes, edges) = reader.contents(activity);
    nodes.iter().for_each(|&node| reader.node(node));
    // An action that waits for an event may never start.
    let waiting = nodes.iter().filter(|node| node.kind().starts_with("Accept"));
    let waiting: HashSet<_> = waiting.filter_map(|node| reader.nodes.get(&node.index).copied()).collect();
    let mut drawn = HashSet::new();
    for edge in edges {
        reader.edge(edge, &mut drawn);
    }
    let joins: Vec<_> = nodes.iter().filter_map(|&node| reader.open_join(node)).collect();
    let Reader { sheet, mut graph, .. } = reader;
    graph.open_joins(&joins);
    let operation = activity.get("specification").or(activity.get("context")).filter(|it| it.kind() == "Operation");
    if let Some((operation, ty)) = operation.and_then(|operation| Some((operation, operation.owner()?))) {
        let labels = graph
            .activity
            .nodes
            .iter()
            .map(|node| &node.label)
            .chain(graph.activity.edges.iter().map(|edge| &edge.label));
        let labels = labels.map(Text::as_str).collect::<Vec<_>>().join(" ");
        let call = notation::call(operation, operation.name(), notation::stored_for(&labels));
        sheet.context = Some(format!("{}.{call}", sheet.use_type(ty))).filter(|_| notation::is_name(ty.name()));
    }
    graph.activity.nodes.first()?;
    let is_graph = activity.has("top");
    if !is_graph {
        offer::take_all_that_are_true(&mut graph);
        graph.imply_starts_and_joins(|node| !waiting.contains(&node));
    }
    Some(graph.finish(if is_graph { NodeKind::Decision } else { NodeKind::Fork }, &mut sheet.diagnostics))
}

struct Reader<'r, 's> {
    sheet: &'r mut Sheet<'s>,
    graph: FlowBuilder,
    nodes: HashMap<usize, NodeId>,
    /// The lane of each partition, and of each node that a partition lists.
    lanes: HashMap<usize, LaneId>,
}

impl Reader<'_, '_> {
    /// The nodes and edges. Some tools keep them inside the groups, whose partitions become lanes here.
    fn contents<'x>(&mut self, activity: Element<'x>) -> (Vec<Element<'x>>, Vec<Element<'x>>) {
        let (mut nodes, mut edges, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        let mut holders = Vec::from([activity]);
        while let Some(holder) = holders.pop() {
            let all = |features: &'static [&'static str]| features.iter().flat_map(move |feature| holder.all(feature));
            let members: Vec<_> =
                all(&["node", "ownedNode", "containedNode", "structuredNode", "subvertex", "contents"]).collect();
            if holder.is(&["ActivityPartition", "Partition", "partition", "subpartition"]) {
                let ty = holder.get("represents").map(|part| notation::type_of(part).unwrap_or(part));
                let head = ty.map_or(holder.name(), |ty| self.sheet.use_type(ty));
                self.sheet.name(holder, "partition", head);
                self.graph.activity.lanes.push(holder.label(head));
                let lane = self.graph.activity.lanes.len() - 1;
                self.lanes.extend(members.iter().chain([&holder]).map(|member| (member.index, lane)));
            }
            nodes.extend(members.into_iter().filter(|node| node.kind() != "Transition" && seen.insert(node.index)));
            edges.extend(all(&["edge", "containedEdge", "transitions"]).filter(|edge| seen.insert(edge.index)));
            let groups = all(&["top", "group", "ownedGroup", "groups", "partition", "subpartition"]);
            holders.extend(groups.filter(|group| if group.is(&STRUCTURED) { false } else { seen.insert(group.index) }));
        }
        nodes.sort_by_key(|node| node.index);
        edges.sort_by_key(|edge| edge.index);
        (nodes, edges)
    }

    fn node(&mut self, node: Element<'_>) {
        let kind = match (node.kind(), node.word("kind")) {
            ("ActivityParameterNode", _) => return,
            ("InitialNode", _) | ("Pseudostate" | "PseudoState", "initial") => NodeKind::Initial,
            ("DecisionNode", _) | (_, "branch" | "choice") => NodeKind::Decision,
            ("ForkNode", _) | (_, "fork") => NodeKind::Fork,
            ("JoinNode", _) | (_, "join") => NodeKind::Join,
            ("ActivityFinalNode" | "FinalState", _) | (_, "final") => NodeKind::Final,
            ("FlowFinalNode", _) => NodeKind::FlowFinal,
            ("MergeNode" | "CentralBufferNode" | "DataStoreNode" | "ObjectNode" | "ObjectFlowState", _)
            | (_, "junction") => NodeKind::Merge,
            _ => NodeKind::Action,
        };
        let label = match kind {
            NodeKind::Action => self.action(node),
            NodeKind::Decision => node.name().into(),
            _ => String::new(),
        };
        self.sheet.name(
            node,
            if kind == NodeKind::Action { "action" } else { "node" },
            if label.is_empty() { node.name() } else { &label },
        );
        if node.is(&STRUCTURED) {
            self.sheet.warn(node, "what this node holds is not checked", "draw its actions in the activity itself");
        } else if node.has("handler") {
            self.sheet.warn(node, "this action's exception handler is only drawn", "draw an action with `throws`");
        }
        let partitions = node.all("inPartition").chain([node]);
        self.graph.lane = partitions.filter_map(|partition| self.lanes.get(&partition.index).copied()).max();
        self.nodes.insert(node.index, self.graph.node(kind, node.label(label), node.span()));
    }

    /// A join that does not wait for all its edges, and whether it is unknown which tokens it lets on.
    fn open_join(&mut self, node: Element<'_>) -> Option<(NodeId, bool)> {
        let condition = match node.get("joinSpec") {
            Some(tree) if tree.has("symbol") => tree.texts("symbol").next()?,
            Some(specification) => Expression::of(specification).filter(|it| !it.is_literal)?.text,
            None => node.texts("joinSpec").next()?,
        };
        let is_known = match condition.text.to_ascii_lowercase().trim_matches(['{', '}', ' ']) {
            // Tools write `true` on a join that has no condition.
            "" | "and" | "true" => return None,
            word => word == "or",
        };
        if !is_known {
            let message = "this join's condition is not checked, so each branch may go on or end here";
            self.sheet.warn(node, message, "make its `joinSpec` `and` or `or`");
        }
        Some((*self.nodes.get(&node.index)?, !is_known))
    }

    fn action(&mut self, action: Element<'_>) -> String {
        let behaviour = action.get("entry").unwrap_or(action);
        let name =
            [action.name(), action.get("behavior").map_or("", Element::name)].into_iter().find(|name| !name.is_empty());
        let name = name.unwrap_or_default();
        if !action.is(&CALLING) {
            return name.replace(['(', ')'], " ").trim().into();
        }
        let body = Expression::of(behaviour)
            .filter(|body| body.is_ocl || name.is_empty() || notation::has_notation(body.text.as_str()));
        let written = body.map_or_else(|| name.into(), |body| body.text.text);
        let Some(operation) = behaviour.get("operation").filter(|_| !notation::has_notation(&written)) else {
            return written;
        };
        let values =
            action.all("argument").map(|pin| pin.get("value").and_then(Expression::of).and_then(|it| it.slot()));
        let values: Vec<_> = values.collect();
        let call = notation::call(operation, operation.name(), |index, _| values.get(index).cloned().flatten());
        operation.owner().map_or_else(|| call.clone(), |ty| format!("{}.{call}", self.sheet.use_type(ty)))
    }

    /// `drawn` has the ends of the unguarded edges so far: a control flow beside an object flow adds no order.
    fn edge(&mut self, edge: Element<'_>, drawn: &mut HashSet<(NodeId, NodeId)>) {
        self.sheet.name(edge, "edge", edge.name());
        let [source, target] = ["source", "target"].map(|end| edge.get(end));
        if [source, target].iter().flatten().any(|end| end.kind() == "ActivityParameterNode") {
            return;
        }
        // A pin stands for its action, and the inside of a structured node for the whole.
        let [from, to] = [source, target].map(|end| end?.ancestry().find_map(|it| self.nodes.get(&it.index).copied()));
        let (Some(from), Some(to)) = (from, to) else {
            return self.sheet.warn(
                edge,
                "an end of this edge is no node of its activity, so it is not checked",
                "attach it",
            );
        };
        if edge.has("interrupts") {
            self.sheet.warn(edge, "this edge is read as one that interrupts nothing", "draw a decision instead");
        }
        let from_node = &self.graph.activity.nodes[from];
        // Tools write `true` on every edge that has no guard.
        let is_answer = from_node.label.text.starts_with('{');
        let guard = edge.get("guard").and_then(Expression::of);
        self.sheet.warn_of_language(edge, "guard", guard.as_ref());
        let label = match guard {
            Some(guard) if matches!(guard.text.as_str(), "true" | "false") && is_answer => guard.text.text,
            Some(guard) if guard.text.text != "true" => guard.braced(),
            _ if from_node.kind == NodeKind::Decision => edge.name().into(),
            _ => String::new(),
        };
        if !label.is_empty() || drawn.insert((from, to)) {
            self.graph.edge(from, to, edge.label(label), None, edge.span());
        }
    }
}
