//! Compiles an activity diagram: its context, the calls in its actions, and its guards.

mod coverage;
pub mod diagram;
mod flaws;
pub mod graph;
mod labels;

use base::diagnostic::Diagnostic;
use report::{ElementKind, SpecKind};
use syntax::call::{CallLabel, near_miss, unchecked_literal};
use syntax::model::activity::{Activity, NodeKind};
use syntax::model::{Body, Diagram as Drawing};

use self::labels::Labels;
use super::Builder;
use super::directive::Directives;
use crate::activity::diagram::{Action, Diagram};
use crate::activity::graph::{Graph, Role};

pub use diagram::Specs;

pub(super) fn compile(drawings: &[Drawing], optional: &[bool], builder: &mut Builder) -> Specs {
    let compiled = drawings.iter().zip(optional).filter_map(|(drawing, &optional)| match &drawing.body {
        Body::Activity(activity) => diagram(drawing, activity, optional, builder),
        _ => None,
    });
    Specs(compiled.collect())
}

/// Gives `None` for a diagram that cannot run. If it is `optional`, one with nothing to check is passed over.
fn diagram(drawing: &Drawing, activity: &Activity, optional: bool, builder: &mut Builder) -> Option<Diagram> {
    let directives = Directives::read(drawing, &mut builder.diagnostics);
    let context = context(&directives, builder);
    let has_context = directives.all("context").next().is_some();
    let actions = activity.nodes.iter().enumerate().filter(|(_, node)| node.kind == NodeKind::Action);
    let calls = actions.clone().filter_map(|(id, node)| Some((id, CallLabel::parse(&node.label)?)));
    let calls: Vec<_> = calls.filter(|_| has_context).collect();
    if calls.is_empty() {
        let (cause, help) = if has_context {
            ("no action is a call", "write an action as `Type.method(…)`")
        } else {
            ("the activity has no context", "say which method it describes: `seqwatch: context Type.method(..)`")
        };
        if !builder.nothing_to_check(drawing, optional, cause, help) {
            return None;
        }
    }
    let spec = builder.add_spec(directives.name.clone(), SpecKind::Activity, drawing.span);
    calls.iter().for_each(|(_, call)| builder.spec(spec).check(call.span));
    builder.diagnostics.extend(calls.iter().flat_map(|(_, call)| &call.literals).map(unchecked_literal));
    let mut roles: Vec<Role> = activity.nodes.iter().map(|node| role(node.kind)).collect();
    calls.iter().enumerate().for_each(|(index, (node, _))| roles[*node] = Role::Action(index));
    for (_, prose) in actions.filter(|&(id, _)| roles[id] == Role::Pass) {
        builder.spec(spec).leave(prose.label.span);
        builder.diagnostics.extend(near_miss(&prose.label).filter(|_| has_context));
    }
    let context = context.filter(|_| !calls.is_empty())?;
    let graph = Graph::new(roles.into_iter(), activity.edges.iter().map(|edge| (edge.from, edge.to)).collect());
    flaws::report(activity, &graph, builder);

    let mut labels = Labels::new(spec, &directives, &context, calls.iter().map(|(_, call)| call), builder)?;
    let (guards, conditions) = labels.guards(activity, &graph);
    let mut actions = Vec::new();
    for (node, label) in &calls {
        let drawn = &activity.nodes[*node];
        let call = labels.pattern(label, drawn.lane.map(|lane| &activity.lanes[lane]));
        let element = labels.builder.element(spec, ElementKind::Action, drawn.label.span, drawn.label.as_str());
        actions.push(Action { node: *node, call, element, next_guards: Default::default() });
    }
    let context = labels.pattern(&context, None);
    let (variables, initial_values) = labels.variables(&directives);
    let (edge_elements, paths) = coverage::elements(spec, activity, &graph, &conditions, builder);
    let outlives_call = directives.all("outlives-call").next().is_some();
    Some(Diagram {
        spec,
        graph,
        context,
        outlives_call,
        actions,
        guards,
        conditions,
        first_guards: Default::default(),
        variables,
        initial_values,
        edge_elements,
        paths,
    })
}

fn role(kind: NodeKind) -> Role {
    match kind {
        NodeKind::Initial => Role::Start,
        NodeKind::Action | NodeKind::Decision | NodeKind::Merge => Role::Pass,
        NodeKind::Fork => Role::Fork,
        NodeKind::Join => Role::Join,
        NodeKind::Final => Role::Final,
        NodeKind::FlowFinal => Role::FlowFinal,
    }
}

fn context(directives: &Directives, builder: &mut Builder) -> Option<CallLabel> {
    let mut refuse = |span, message: &str| builder.diagnostics.push(Diagnostic::error(span, String::from(message)));
    for rest in directives.all("outlives-call").filter(|rest| !rest.text.is_empty()) {
        refuse(rest.span, "nothing follows `outlives-call`");
    }
    let mut contexts = directives.all("context");
    let text = contexts.next()?;
    contexts.for_each(|second| refuse(second.span, "the activity already has a `context`"));
    let call = CallLabel::parse(text).filter(|call| call.qualifier.is_some());
    if call.is_none() {
        refuse(text.span, "an activity's context is a method: `Type.method(..)`");
    }
    call
}
