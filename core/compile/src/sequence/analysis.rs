//! What can be said about the graph only once all of it is built.

use std::collections::BTreeSet;

use base::diagnostic::Diagnostic;
use base::names::{NameId, SpecId};
use hashbrown::HashMap;
use ocl::{Block, Expr, Scope};
use syntax::call::is_name;

use super::graph::{DiagramId, Kind, Lifelines, Message, MessageId, NodeId, Polarity, Specs, Start, Variable};
use crate::Builder;
use crate::term::{Outcome, Term};

impl Specs {
    /// The nodes that can come right after one that is no event.
    pub(super) fn successors(&self, id: NodeId) -> Vec<NodeId> {
        let node = &self.nodes[id];
        match &node.kind {
            Kind::Choice(branches) | Kind::Fork(branches) => branches.iter().map(|branch| branch.to).collect(),
            Kind::Loop(repeat) => vec![repeat.body.to, repeat.end],
            Kind::Neg => vec![id + 1, node.next],
            Kind::NegEnd | Kind::End => Vec::new(),
            _ => vec![node.next],
        }
    }

    /// Every expression of a diagram, blocks apart.
    pub fn expressions(&self, id: DiagramId) -> Vec<&Expr> {
        let diagram = &self.diagrams[id];
        let mut all: Vec<&Expr> = diagram.initial.iter().map(|(_, value)| value).collect();
        all.extend(&diagram.when);
        all.extend(self.guards[diagram.guards.clone()].iter().map(|guard| &guard.condition));
        let (mut checks, mut outcomes) = (Vec::new(), Vec::new());
        for node in &self.nodes[diagram.nodes.clone()] {
            match &node.kind {
                Kind::Call(message) => {
                    checks.extend(&self.messages[*message].arguments);
                    outcomes.extend(&self.messages[*message].outcome);
                }
                Kind::Return(reply) => outcomes.push(&reply.expected),
                Kind::Post(post) => all.extend(post.awaited.iter().map(|(_, value)| value)),
                Kind::Bind(_, value) => all.push(value),
                Kind::Invariant(invariant) => all.push(&invariant.condition),
                Kind::Ref(reference) => {
                    all.extend(&reference.arguments);
                    checks.push(&reference.result);
                }
                _ => {}
            }
        }
        let results = outcomes.into_iter().filter_map(|outcome| match outcome {
            Outcome::Returns(check) => Some(check),
            Outcome::Throws(_) => None,
        });
        for check in checks.into_iter().chain(results) {
            if let Term::Equals(value) = check {
                all.push(value);
            }
        }
        all
    }

    /// The calls that a spec draws to the lifelines of a type.
    pub fn calls_to(&self, spec: SpecId, ty: NameId) -> impl Iterator<Item = &Message> {
        self.diagrams.iter().filter(move |diagram| diagram.spec == spec).flat_map(move |diagram| {
            self.messages[diagram.messages.clone()].iter().filter(move |call| diagram.lifelines[call.to].ty == Some(ty))
        })
    }

    pub fn blocks(&self, id: DiagramId) -> impl Iterator<Item = &Block> {
        let nodes = self.nodes[self.diagrams[id].nodes.clone()].iter();
        nodes.filter_map(|node| if let Kind::Block(block, _) = &node.kind { Some(block) } else { None })
    }
}

/// Completes one diagram.
pub(super) fn finish(specs: &mut Specs, id: DiagramId, scope: &Scope) {
    spread_senders(specs, id);
    super::rounds::mark_messages(specs, id);
    let mut later = Lifelines::NONE;
    for node in specs.nodes[specs.diagrams[id].nodes.clone()].iter_mut().rev() {
        match &mut node.kind {
            Kind::End => later = Lifelines::NONE,
            Kind::Call(message) => later |= specs.messages[*message].ends(),
            Kind::Return(reply) if reply.is_drawn => later |= specs.messages[reply.answers].ends(),
            Kind::Ref(reference) => later |= reference.positions.iter().copied().collect(),
            Kind::Invariant(invariant) => invariant.is_last = !invariant.over.meets(later),
            _ => {}
        }
    }
    let named = |slot| Some(scope.name(slot)).filter(|name| is_name(name)).map(Into::into);
    let mut variables: Vec<_> =
        (0..scope.slot_count()).map(|slot| Variable { name: named(slot), is_read: false }).collect();
    let result = scope.slot("result");
    let expressions = specs.expressions(id).into_iter().flat_map(Expr::reads);
    let mut read: Vec<_> = expressions.chain(specs.blocks(id).flat_map(Block::reads)).copied().chain(result).collect();
    for node in &specs.nodes[specs.diagrams[id].nodes.clone()] {
        match &node.kind {
            Kind::Post(post) => read.extend(post.awaited.iter().map(|(slot, _)| slot)),
            Kind::Ref(reference) => read.extend(&reference.positions),
            _ => {}
        }
    }
    read.into_iter().for_each(|slot| variables[slot].is_read = true);
    (specs.diagrams[id].variables, specs.diagrams[id].result) = (variables, result);
}

/// Gives each node that is no event the senders of the events that can follow it.
fn spread_senders(specs: &mut Specs, id: DiagramId) {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for node in specs.diagrams[id].nodes.clone().rev() {
            let senders = match specs.nodes[node].kind {
                Kind::Call(_) | Kind::Return(_) | Kind::Post(_) | Kind::Ref(_) => continue,
                Kind::Bind(..) | Kind::Continuation(..) if specs.nodes[node].senders != Lifelines::NONE => continue,
                Kind::End => Lifelines::OUTSIDE,
                _ => specs.successors(node).iter().fold(Lifelines::NONE, |all, &next| all | specs.nodes[next].senders),
            };
            changed |= std::mem::replace(&mut specs.nodes[node].senders, senders) != senders;
        }
    }
}

/// Completes what depends on other diagrams.
pub(super) fn join(specs: &mut Specs, builder: &mut Builder) {
    let mut starts = Starts { specs, builder, known: HashMap::new(), depth: 0 };
    let first: Vec<_> = (0..specs.diagrams.len()).map(|id| starts.of(id).0).collect();
    for (id, first) in first.into_iter().enumerate() {
        let (mut uses, mut next) = (vec![id], 0);
        while let Some(&user) = uses.get(next) {
            for node in &specs.nodes[specs.diagrams[user].nodes.clone()] {
                let Kind::Ref(reference) = &node.kind else { continue };
                let target = &specs.diagrams[reference.diagram];
                if user == id && target.result.is_none() && !matches!(reference.result, Term::Any) {
                    let name = &builder.specs[target.spec.0 as usize].name;
                    builder
                        .diagnostics
                        .push(Diagnostic::error(node.span, format!("`{name}` has no variable `result`")));
                }
                uses.extend(Some(reference.diagram).filter(|used| !uses.contains(used)));
            }
            next += 1;
        }
        let is_expected = |&message: &MessageId| matches!(specs.messages[message].polarity, Polarity::Expected(_));
        let (expected, forbidden): (Vec<_>, Vec<_>) = first.into_iter().partition(is_expected);
        let diagram = &mut specs.diagrams[id];
        diagram.first = if diagram.start == Start::Standing { [expected, forbidden].concat() } else { expected };
        diagram.uses = uses;
    }
}

/// Finds the first messages of diagrams, through their `ref`s.
struct Starts<'a> {
    specs: &'a Specs,
    builder: &'a mut Builder,
    /// `None` while it is being worked out.
    known: HashMap<DiagramId, Option<(BTreeSet<MessageId>, bool)>>,
    depth: usize,
}

impl Starts<'_> {
    /// The messages that can come first, and whether the diagram can end without any.
    fn of(&mut self, id: DiagramId) -> (BTreeSet<MessageId>, bool) {
        if let Some(Some(known)) = self.known.get(&id) {
            return known.clone();
        }
        self.known.insert(id, None);
        let (mut first, mut may_be_empty) = (BTreeSet::new(), false);
        let (mut seen, mut work) = (BTreeSet::new(), vec![self.specs.diagrams[id].nodes.start]);
        while let Some(node) = work.pop() {
            let goes_on = match &self.specs.nodes[node].kind {
                Kind::Call(message) => {
                    first.insert(*message);
                    false
                }
                Kind::End => !std::mem::replace(&mut may_be_empty, true),
                Kind::Ref(reference) => self.through(node, reference.diagram, &mut first),
                _ => true,
            };
            if goes_on {
                let mut next = self.specs.successors(node);
                if let Kind::Loop(repeat) = &self.specs.nodes[node].kind {
                    // The way out of a loop that must run is open only if a round can be empty.
                    next.retain(|&next| next != repeat.end || repeat.least == 0 || seen.contains(&(repeat.end - 1)));
                    seen.remove(&node);
                }
                work.extend(next.into_iter().filter(|&next| seen.insert(next)));
            }
        }
        self.known.insert(id, Some((first.clone(), may_be_empty)));
        (first, may_be_empty)
    }

    fn through(&mut self, node: NodeId, target: DiagramId, first: &mut BTreeSet<MessageId>) -> bool {
        let nesting = self.builder.limits.nesting;
        let problem = match self.known.get(&target) {
            Some(None) => "this `ref` can lead back to itself before any message".into(),
            None if self.depth >= nesting => format!("`ref`s are nested deeper than the limit `nesting` ({nesting})"),
            _ => {
                self.depth += 1;
                let (inner, may_be_empty) = self.of(target);
                self.depth -= 1;
                first.extend(inner);
                return may_be_empty;
            }
        };
        self.builder.diagnostics.push(Diagnostic::error(self.specs.nodes[node].span, problem));
        false
    }
}
