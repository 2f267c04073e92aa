//! Turns a diagram's items into nodes, from top to bottom.

use std::collections::{BTreeSet, VecDeque};

use base::diagnostic::Diagnostic;
use base::source::{Span, Text};
use ocl::{Expr, Scope, Slot};
use report::ElementKind;
use syntax::call::{after, braced, is_name};
use syntax::model::sequence::Arrow;

use super::Catalogue;
use super::detached::{self, Detached};
use super::durations::Point;
use super::flow::{Flow, Level};
use super::graph::{DiagramId, Invariant, Kind, LifelineId, Lifelines, MessageId, Node, NodeId, Order, Specs};
use super::reading::{Head, Interaction, Item};
use crate::directive::Directives;
use crate::{Builder, ElementId, lookalike};

pub(super) struct Body<'a, 'b> {
    pub builder: &'b mut Builder,
    pub specs: &'b mut Specs,
    pub catalogue: &'b Catalogue,
    pub id: DiagramId,
    pub interaction: &'a Interaction,
    pub heads: &'a [Head],
    /// The labels that have been warned of as having two readings, which says more than any other warning.
    pub ambiguous: &'a BTreeSet<Span>,
    pub scope: Scope,
    pub flow: Flow,
    /// The first node of the part that is being built.
    pub part: NodeId,
    /// The parts that are still to be built.
    pub detached: VecDeque<Detached<'a>>,
    /// The fragments around this point, outermost first.
    pub around: Vec<Around>,
    pub above: Option<Above>,
    /// Where this point is in a `strict`, if it is in one.
    pub order: Option<Order>,
    pub points: Vec<Point>,
    /// The words of the `when` directive. An argument of the first call that it names is stored under that name.
    pub when: Option<&'a Text>,
    /// The diagram was only found in a folder, and has no directive.
    pub is_optional: bool,
    /// It has nothing of seqwatch's own notation, so it was drawn for people.
    pub is_plain: bool,
}

pub(super) struct Around {
    pub nature: Nature,
    /// Where the current operand starts.
    pub operand: NodeId,
    /// The ends of the `break`s that leave it.
    pub breaks: Vec<(NodeId, Flow)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nature {
    Plain,
    /// `opt` and `break`.
    Optional,
    Loop,
    /// `par`, `critical` and `finally`, which no `break` inside can leave.
    Closed,
    Neg,
}

/// The nearest message above.
#[derive(Clone, Copy)]
pub(super) struct Above {
    pub from: Option<LifelineId>,
    pub to: Option<LifelineId>,
    /// The call, if its object or its result is not known until it returns.
    pub unfinished: Option<MessageId>,
}

impl<'a> Body<'a, '_> {
    pub fn items(&mut self, items: &[&'a Item]) {
        let mut taken = vec![false; items.len()];
        for (at, item) in items.iter().enumerate() {
            if taken[at] {
                continue;
            }
            let rest = &items[at + 1..];
            match item {
                Item::Message(message) => {
                    let busy = self.flow.receivers();
                    self.message(message, rest, || detached::beneath(message, busy, rest, &mut taken[at + 1..]));
                }
                Item::Fragment(fragment) => self.fragment(fragment),
                Item::Ref { over, label, span } => self.reference(over, label, *span),
                Item::Note { over, text, .. } => self.note(over, &text.trim()),
                Item::Activate(lifeline) => self.flow.start_bar(*lifeline),
                Item::Deactivate(lifeline) => {
                    let is_answered_next = matches!(rest.first(), Some(Item::Message(next))
                        if next.arrow == Arrow::Dashed && next.from == Some(*lifeline) && next.to == next.from);
                    self.end_bar(*lifeline, is_answered_next);
                }
            }
        }
    }

    /// Adds a node that leads to the one added next.
    pub fn push(&mut self, kind: Kind, span: Span) -> NodeId {
        let id = self.here();
        self.specs.nodes.push(Node { kind, span, next: id + 1, senders: Lifelines::NONE, within: Lifelines::NONE });
        id
    }

    pub fn here(&self) -> NodeId {
        self.specs.nodes.len()
    }

    pub fn is_forbidden(&self) -> bool {
        self.around.iter().any(|around| around.nature == Nature::Neg)
    }

    pub fn level(&self) -> Level {
        let optional = self.around.iter().filter(|around| matches!(around.nature, Nature::Optional | Nature::Loop));
        Level { fragments: self.around.len(), optional: optional.count() }
    }

    /// Something to count for coverage, unless it must not happen.
    pub fn element(&mut self, kind: ElementKind, span: Span, suffix: &str) -> Option<ElementId> {
        let label = format!("{}{suffix}", self.builder.files.slice(span).lines().next().unwrap_or_default());
        (!self.is_forbidden()).then(|| self.builder.element(self.scope.spec, kind, span, &label))
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.builder.diagnostics.push(diagnostic);
    }

    /// Gives `this`, `sender` and `receiver` their meaning for the expressions that follow.
    pub fn focus(&mut self, this: Option<LifelineId>, from: Option<LifelineId>, to: Option<LifelineId>) {
        let diagram = &self.specs.diagrams[self.id];
        for (name, lifeline) in [("this", this), ("sender", from), ("receiver", to)] {
            let is_own = |slot: Slot| self.scope.name(slot) == name;
            if !self.scope.slot(name).is_some_and(is_own) {
                self.scope.alias(name, lifeline.unwrap_or(diagram.border));
            }
        }
    }

    pub fn condition(&mut self, text: &Text) -> Option<Expr> {
        let syntax = ocl::parse_expression(text, self.builder.limits.nesting).map_err(|error| self.report(error));
        ocl::compile_condition(&syntax.ok()?, &self.scope, self.builder.unit())
    }

    /// Compiles the `when` directive, for which `this` is the receiver of the first call.
    pub fn compile_when(&mut self, directives: &Directives) {
        if let Some(second) = directives.all("when").nth(1) {
            let error = Diagnostic::error(second.span, "the diagram already has a `when`");
            self.report(error.with_help(String::from("join the conditions with `and`")));
        }
        let (Some(text), start) = (self.when, self.specs.diagrams[self.id].nodes.start) else { return };
        let first = self.specs.messages.iter().find(|message| message.node >= start);
        let (from, to) = first.map_or((None, None), |message| (message.from, Some(message.to)));
        self.focus(to, from, to);
        self.specs.diagrams[self.id].when = self.condition(&braced(text).unwrap_or_else(|| text.clone()));
    }

    fn note(&mut self, over: &[LifelineId], text: &Text) {
        let Above { from, to, unfinished } = self.above.unwrap_or(Above { from: None, to: None, unfinished: None });
        let this = over.first().copied().or(to).or(from);
        self.focus(this, from, to);
        let kind = if text.text.starts_with("do:") {
            self.block(&after(text, 3)).map(|block| Kind::Block(block, unfinished))
        } else if let Some(warning) = lookalike::duration(text).filter(|_| !self.is_expression(text)) {
            self.report(warning);
            None
        } else if let Some(condition) = braced(text).filter(|inside| !is_data(inside.as_str())) {
            if this.is_none() {
                let help = String::from("write `note over role : {…}`");
                self.report(Diagnostic::error(text.span, "this invariant is on no lifeline").with_help(help));
            }
            let over = over.iter().copied().chain(this).collect();
            self.condition(&condition).map(|condition| Kind::Invariant(Invariant { over, condition, is_last: true }))
        } else {
            self.warn_of_stray_condition(text, "a note holds one `{…}` and nothing else; join conditions with `and`");
            None
        };
        if let Some(kind) = kind {
            let node = self.push(kind, text.span);
            self.specs.nodes[node].within = self.flow.perhaps_returned(Lifelines::NONE);
        }
    }

    fn is_expression(&self, text: &Text) -> bool {
        braced(text).is_some_and(|inside| ocl::parse_expression(&inside, self.builder.limits.nesting).is_ok())
    }

    /// Prose that ends in a comparison in braces was meant to be checked.
    pub fn warn_of_stray_condition(&mut self, prose: &Text, help: &str) {
        let last = prose.text.rfind('{').and_then(|open| braced(&after(prose, open)));
        let compares = |inside: &Text| inside.text.contains(['<', '=', '>']) && !is_data(inside.as_str());
        if let Some(condition) = last.filter(compares)
            && ocl::parse_expression(&condition, self.builder.limits.nesting).is_ok()
        {
            let warning =
                Diagnostic::unchecked(condition.span, "this condition is part of prose, so it is not checked");
            self.report(warning.with_help(String::from(help)));
        }
    }

    fn block(&mut self, text: &Text) -> Option<ocl::Block> {
        let statements = ocl::parse_statements(text, self.builder.limits.nesting).map_err(|error| self.report(error));
        let block = ocl::compile_block(&statements.ok()?, &mut self.scope, self.builder.unit())?;
        self.flow.bound |= block.writes().iter().copied().filter(|&slot| slot < self.heads.len()).collect();
        Some(block)
    }
}

/// Whether the text between a note's braces is a sample of JSON or a list of fields, as notes often show.
fn is_data(inside: &str) -> bool {
    let first = inside.split_once([':', ',']).filter(|(_, rest)| !rest.starts_with(':'));
    let is_key = |key: &str| is_name(key.trim().trim_matches(['"', '\'']).replace('-', "_").as_str());
    inside.is_empty() || inside.starts_with("...") || first.is_some_and(|(key, _)| is_key(key))
}
