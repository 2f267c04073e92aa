//! The parts of a spec's text that have a meaning of their own, such as a label or a lifeline's head.

use base::source::{Span, Text};
use syntax::model::activity::{Activity, Node, NodeKind};
use syntax::model::contract::{Clause, ClauseKind, Contract, Definition, Signature, Subject};
use syntax::model::sequence::{Item, LifelineId, Message, Operator};
use syntax::model::state::Machine;
use syntax::model::{Body, Diagram, Models};

#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub owner: Owner<'a>,
    pub part: Part<'a>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub(crate) enum Owner<'a> {
    Diagram(&'a Diagram),
    Contract(&'a Contract),
}

#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    /// A diagram's first line.
    Title,
    Directive,
    Head(LifelineId),
    /// All of an arrow's line.
    Arrow(&'a Message),
    Label(&'a Message),
    Ref(&'a Text),
    /// The label of an operand or a decision, which is a condition in braces or in words.
    Guard(&'a Text),
    /// A note, or any other label that may have an expression in braces.
    Remark,
    State,
    /// All of a transition's line.
    Transition,
    /// A transition's label, or a line in a state's box.
    Trigger,
    Action(&'a Node),
    /// A swimlane's head, or a type in a contract's heading.
    Type,
    /// What names a contract's class and operation.
    Context,
    Clause,
    Expression(Option<&'a Clause>, Option<&'a Definition>),
}

impl<'a> Owner<'a> {
    pub fn diagram(self) -> Option<&'a Diagram> {
        if let Self::Diagram(diagram) = self { Some(diagram) } else { None }
    }

    pub fn span(self) -> Span {
        match self {
            Self::Diagram(diagram) => diagram.span,
            Self::Contract(contract) => contract.span,
        }
    }
}

/// Each spec's sites are together, and those that cover a whole line come before those in it.
pub(crate) fn all(models: &Models) -> Vec<Site<'_>> {
    let mut sites = Vec::new();
    for diagram in &models.diagrams {
        let mut parts = vec![(Part::Title, diagram.span)];
        parts.extend(diagram.directives.iter().map(|text| (Part::Directive, text.span)));
        match &diagram.body {
            Body::Sequence(drawn) => {
                of_items(&drawn.items, &mut parts);
                parts.extend(drawn.lifelines.iter().enumerate().map(|(id, it)| (Part::Head(id), it.head.span)));
            }
            Body::State(drawn) => of_machine(drawn, &mut parts),
            Body::Activity(drawn) => of_activity(drawn, &mut parts),
        }
        sites.extend(parts.into_iter().map(|(part, span)| Site { owner: Owner::Diagram(diagram), part, span }));
    }
    for contract in &models.contracts {
        let parts = of_contract(contract).into_iter();
        sites.extend(parts.map(|(part, span)| Site { owner: Owner::Contract(contract), part, span }));
    }
    sites
}

/// The smallest of the sites that hold the offset, or end at it. Of two that are alike it is the later.
pub(crate) fn at<'a>(sites: &[Site<'a>], offset: usize) -> Option<Site<'a>> {
    let around = sites.iter().filter(|site| touches(site.span, offset));
    around.rev().min_by_key(|site| site.span.range().len()).copied()
}

pub(crate) fn touches(span: Span, offset: usize) -> bool {
    span.start < span.end && (span.start as usize..=span.end as usize).contains(&offset)
}

type Parts<'a> = Vec<(Part<'a>, Span)>;

fn of_items<'a>(items: &'a [Item], parts: &mut Parts<'a>) {
    for item in items {
        match item {
            Item::Message(it) => parts.extend([(Part::Arrow(it), it.span), (Part::Label(it), it.label.span)]),
            Item::Ref { label, .. } => parts.push((Part::Ref(label), label.span)),
            Item::Note { text, .. } => parts.push((Part::Remark, text.span)),
            Item::Fragment(fragment) => {
                let has_guards = !matches!(fragment.operator, Operator::Par | Operator::Critical | Operator::Group);
                for operand in &fragment.operands {
                    let is_bound =
                        fragment.operator == Operator::Loop && compile::sequence::script::is_bound(&operand.label);
                    let part = if has_guards && !is_bound { Part::Guard(&operand.label) } else { Part::Remark };
                    parts.push((part, operand.label.span));
                    of_items(&operand.items, parts);
                }
            }
            Item::Activate(_) | Item::Deactivate(_) => {}
        }
    }
}

fn of_machine<'a>(machine: &'a Machine, parts: &mut Parts<'a>) {
    for transition in &machine.transitions {
        parts.extend([(Part::Transition, transition.span), (Part::Trigger, transition.label.span)]);
    }
    for vertex in &machine.vertices {
        parts.push((Part::State, vertex.span));
        parts.extend(vertex.descriptions.iter().map(|line| (Part::Trigger, line.span)));
    }
}

fn of_activity<'a>(activity: &'a Activity, parts: &mut Parts<'a>) {
    parts.extend(activity.lanes.iter().map(|lane| (Part::Type, lane.span)));
    parts.extend(activity.edges.iter().map(|edge| (Part::Remark, edge.label.span)));
    for node in &activity.nodes {
        match node.kind {
            NodeKind::Action => parts.push((Part::Action(node), node.label.span)),
            NodeKind::Decision => parts.push((Part::Guard(&node.label), node.label.span)),
            _ => {}
        }
    }
}

fn of_contract(contract: &Contract) -> Parts<'_> {
    fn types(signature: &Signature) -> impl Iterator<Item = &Text> {
        signature.parameters.iter().flat_map(|parameter| &parameter.ty).chain(&signature.result)
    }
    let (mut parts, mut written) = (vec![(Part::Context, contract.span)], Vec::from_iter(&contract.except));
    if let Subject::Operation(signature) = &contract.subject {
        written.extend(types(signature));
    }
    for clause in &contract.clauses {
        parts.push((Part::Clause, clause.span));
        let expressions = clause.message.iter().chain([&clause.expression]);
        parts.extend(expressions.map(|text| (Part::Expression(Some(clause), None), text.span)));
        if let ClauseKind::Throws(ty) = &clause.kind {
            written.push(ty);
        }
    }
    for definition in &contract.definitions {
        parts.push((Part::Expression(None, Some(definition)), definition.expression.span));
        written.extend(types(&definition.signature));
    }
    parts.extend(written.into_iter().map(|ty| (Part::Type, ty.span)));
    parts
}
