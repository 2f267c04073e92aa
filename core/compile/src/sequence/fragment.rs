//! Compiles combined fragments.

use std::ops::Range;

use base::diagnostic::Diagnostic;
use base::source::{Span, Text};
use report::ElementKind;
use syntax::call::after_word;
use syntax::model::sequence::Operator;

use super::body::{Around, Body, Nature};
use super::flow::Flow;
use super::graph::{Branch, Finally, Guard, GuardId, Kind, Lifelines, Loop, NodeId, Order, Polarity};
use super::label::{self, flatten};
use super::reading::{Fragment, Item, Operand};
use crate::lookalike;

impl<'a> Body<'a, '_> {
    pub fn fragment(&mut self, fragment: &'a Fragment) {
        let first = &fragment.operands[0];
        match fragment.operator {
            Operator::Alt => self.enclose(Nature::Plain, |body| body.choice(fragment, &first.label, true)),
            Operator::Opt => self.enclose(Nature::Optional, |body| body.choice(fragment, &first.label, true)),
            Operator::Loop => self.repeat(fragment),
            Operator::Break => self.leave(fragment),
            Operator::Par => self.par(fragment),
            Operator::Critical => {
                self.push(Kind::Critical, first.span);
                self.enclose(Nature::Closed, |body| body.choice(fragment, &first.label, false));
                self.push(Kind::CriticalEnd, first.span);
            }
            Operator::Group => match (after_word(&first.label, "neg"), after_word(&first.label, "finally")) {
                (Some(label), _) => self.neg(fragment, &label),
                (_, Some(label)) => self.finally(fragment, &label),
                _ if after_word(&first.label, "strict").is_some() => self.strict(fragment),
                _ => self.plain_group(fragment, &first.label),
            },
        }
    }

    fn plain_group(&mut self, fragment: &'a Fragment, label: &Text) {
        if let Some(word) = ["neg", "finally", "strict"].iter().find(|word| label.text.eq_ignore_ascii_case(word)) {
            let effect = if *word == "strict" {
                "asynchronous messages may come in any order"
            } else {
                "messages are due in order"
            };
            let warning = Diagnostic::warning(label.span, format!("this is a plain group, whose {effect}"));
            self.report(warning.with_help(format!("write `{word}` in lower case")));
        }
        self.enclose(Nature::Plain, |body| body.choice(fragment, label, false));
    }

    /// Its operands come one after the other, and so do the asynchronous messages in them.
    fn strict(&mut self, fragment: &'a Fragment) {
        let outer = self.order.clone();
        let strict = self.push(Kind::Jump, fragment.operands[0].span);
        self.order.get_or_insert(Order { strict, sender: self.part, operands: Vec::new() });
        let items = Vec::from_iter(fragment.operands.iter().flat_map(|operand| &operand.items));
        self.enclose(Nature::Plain, |body| body.items(&items));
        self.order = outer;
    }

    /// Builds something that a `break` may leave, and leads each one that does to the node after it.
    pub fn enclose(&mut self, nature: Nature, build: impl FnOnce(&mut Self)) {
        self.around.push(Around { nature, operand: self.here(), breaks: Vec::new() });
        build(self);
        let end = self.here();
        for (node, flow) in self.around.pop().into_iter().flat_map(|around| around.breaks) {
            (self.specs.nodes[node].kind, self.specs.nodes[node].next) = (Kind::Break(end), end);
            self.flow.merge(flow);
        }
    }

    /// One of the operands. The first has `label` for its own. If `may_skip`, none is a choice too, unless one of
    /// several has no guard.
    fn choice(&mut self, fragment: &'a Fragment, label: &Text, may_skip: bool) {
        let (node, before) = (self.push(Kind::Jump, fragment.operands[0].span), self.flow.clone());
        let guards = self.guards(fragment, label);
        let first_guard = guards.iter().flatten().next().copied().unwrap_or_default();
        let (mut branches, mut ends, mut after, mut passed) = (Vec::new(), Vec::new(), None::<Flow>, 0);
        for (operand, &guard) in fragment.operands.iter().zip(&guards) {
            self.flow = before.clone();
            let mut branch = self.operand(operand, guard, may_skip || guards.len() > 1);
            match guard {
                Some(_) => passed += 1,
                None => branch.passes = first_guard..first_guard + passed,
            }
            branches.push(branch);
            ends.push(self.push(Kind::Jump, operand.span));
            match &mut after {
                Some(after) => after.merge(self.flow.clone()),
                None => after = Some(self.flow.clone()),
            }
        }
        self.flow = after.unwrap_or_default();
        let end = self.here();
        if may_skip && (guards.len() == 1 || passed == guards.len() || fragment.operator != Operator::Alt) {
            branches.push(Branch { to: end, passes: first_guard..first_guard + passed, ..Branch::default() });
            let taken = std::mem::replace(&mut self.flow, before);
            self.flow.merge(taken);
        }
        let operands = branches.iter().map(|branch| branch.to).zip(ends.iter().copied().chain([end]));
        let silent: Vec<_> =
            operands.map(|(start, end)| start..end).filter(|nodes| self.is_silent(nodes.clone())).collect();
        if passed == 0 && silent.len() > 1 {
            silent.into_iter().for_each(|nodes| self.warn_of_undecided(nodes));
        }
        ends.into_iter().chain([node]).for_each(|node| self.specs.nodes[node].next = end);
        self.specs.nodes[node].kind = Kind::Choice(branches);
    }

    /// Numbers the guards of all operands in a row, before those of the fragments inside.
    fn guards(&mut self, fragment: &Fragment, first: &Text) -> Vec<Option<GuardId>> {
        let guard = |(at, operand): (usize, &Operand)| {
            let label = if at == 0 { first } else { &operand.label };
            let Some(text) = label::guard(label) else {
                self.warn_of_stray_condition(label, "a guard comes first in its label");
                let warn =
                    if fragment.operator == Operator::Loop { lookalike::loop_bound } else { lookalike::duration };
                self.builder.diagnostics.extend(warn(label));
                return None;
            };
            let sent = flatten(&operand.items).into_iter().find_map(|item| match item {
                Item::Message(message) => Some((message.from, message.to)),
                Item::Ref { over, .. } => Some((None, over.first().copied())),
                _ => None,
            });
            let (from, to) = sent.unwrap_or_default();
            self.focus(from.filter(|&from| self.heads[from].ty.is_some()).or(to), from, to);
            let condition = self.condition(&text)?;
            self.specs.guards.push(Guard { condition, operand: 0 });
            Some(self.specs.guards.len() - 1)
        };
        fragment.operands.iter().enumerate().map(guard).collect()
    }

    fn operand(&mut self, operand: &'a Operand, guard: Option<GuardId>, is_counted: bool) -> Branch {
        let to = self.here();
        guard.into_iter().for_each(|guard| self.specs.guards[guard].operand = to);
        self.around.last_mut().into_iter().for_each(|around| around.operand = to);
        self.items(&Vec::from_iter(&operand.items));
        let is_counted = is_counted && (guard.is_some() || self.has_events_from(to));
        let element = if is_counted { self.element(ElementKind::Operand, operand.span, "") } else { None };
        Branch { to, guard, passes: 0..0, element }
    }

    /// Whether the nodes pass without an event on the scenario's own thread.
    fn is_silent(&self, nodes: Range<NodeId>) -> bool {
        !self.specs.nodes[nodes].iter().any(|node| matches!(node.kind, Kind::Call(_) | Kind::Return(_) | Kind::Ref(_)))
    }

    fn warn_of_undecided(&mut self, nodes: Range<NodeId>) {
        if let Some(post) = self.specs.nodes[nodes].iter().find(|node| matches!(node.kind, Kind::Post(_))) {
            let message = "nothing decides whether this asynchronous message is sent, so it is not demanded";
            let help = String::from("put it in an `opt` with a guard, or beside a call in the same operand");
            self.report(Diagnostic::warning(post.span, message).with_help(help));
        }
    }

    fn has_events_from(&self, start: NodeId) -> bool {
        let is_event = |kind: &Kind| matches!(kind, Kind::Call(_) | Kind::Return(_) | Kind::Post(_) | Kind::Ref(_));
        self.specs.nodes[start..].iter().any(|node| is_event(&node.kind))
    }

    fn repeat(&mut self, fragment: &'a Fragment) {
        let Operand { label, span, .. } = &fragment.operands[0];
        let (least, most, label) = super::rounds::bounds(label).unwrap_or((0, None, label.clone()));
        if most.is_some_and(|most| most < least) {
            self.report(Diagnostic::error(*span, "this loop's second bound is less than its first"));
        }
        let (head, before) = (self.push(Kind::Jump, *span), self.flow.clone());
        self.enclose(Nature::Loop, |body| {
            body.choice(fragment, &label, false);
            let tail = body.push(Kind::Jump, *span);
            body.specs.nodes[tail].next = head;
        });
        if least == 0 && self.is_silent(head..self.here()) {
            self.warn_of_undecided(head..self.here());
        }
        if least == 0 {
            let taken = std::mem::replace(&mut self.flow, before);
            self.flow.merge(taken);
        }
        let (has_events, mut inside) = (self.has_events_from(head), self.specs.nodes[head..].iter());
        let has_effects = inside.any(|node| matches!(node.kind, Kind::Post(_) | Kind::Block(..) | Kind::Ref(_)));
        let can_break = self.specs.nodes[head..].iter().any(|node| matches!(node.kind, Kind::Break(_)));
        let element = if has_events { self.element(ElementKind::Operand, *span, "") } else { None };
        let counts = [(0, ", no round"), (1, ", one round"), (2, ", many rounds")].map(|(rounds, suffix)| {
            let is_enough = rounds >= least.min(2) || (can_break && rounds > 0);
            let is_possible = has_events && is_enough && most.is_none_or(|most| rounds <= most);
            if is_possible { self.element(ElementKind::LoopCount, *span, suffix) } else { None }
        });
        let end = self.push(Kind::LoopEnd(head), *span);
        let (locals, counter) = (self.locals(fragment), self.specs.diagrams[self.id].loops);
        self.specs.diagrams[self.id].loops += 1;
        let body = Branch { to: head + 1, element, ..Branch::default() };
        self.specs.nodes[head].kind = Kind::Loop(Loop { counter, least, most, body, end, locals, has_effects, counts });
        self.specs.nodes[head].next = end;
    }

    /// The lifelines that a line of their own declares inside the fragment.
    fn locals(&self, fragment: &Fragment) -> Lifelines {
        let span = |item: &Item| match item {
            Item::Message(message) => Some(message.span),
            Item::Ref { span, .. } | Item::Note { span, .. } => Some(*span),
            _ => None,
        };
        let (start, lines) = (fragment.operands[0].span, fragment.operands.iter().flat_map(|operand| &operand.items));
        let lines: Vec<Span> = flatten(lines).into_iter().filter_map(span).collect();
        let is_inside = |head: Span| {
            let next = lines.iter().find(|line| line.file == head.file && line.end > head.start);
            head.file == start.file && head.start > start.end && next.is_some_and(|next| next.start > head.start)
        };
        let lifelines = self.interaction.lifelines.iter().enumerate();
        lifelines.filter(|(_, lifeline)| is_inside(lifeline.head.span)).map(|(id, _)| id).collect()
    }

    /// A `break` leaves the nearest loop, or else the fragment or diagram around it.
    fn leave(&mut self, fragment: &'a Fragment) {
        let (node, before, first) = (self.here(), self.flow.clone(), &fragment.operands[0]);
        self.enclose(Nature::Optional, |body| body.choice(fragment, &first.label, true));
        let (exit, inside) = (self.push(Kind::Jump, first.span), std::mem::replace(&mut self.flow, before));
        if let Kind::Choice(branches) = &mut self.specs.nodes[node].kind {
            branches.last_mut().into_iter().for_each(|skip| skip.to = exit + 1);
        }
        self.specs.nodes[node].next = exit + 1;
        let barrier = self.around.iter().rposition(|around| !matches!(around.nature, Nature::Plain | Nature::Optional));
        let left = barrier.filter(|&at| self.around[at].nature == Nature::Loop).unwrap_or(self.around.len() - 1);
        self.around[left].breaks.push((exit, inside));
    }

    fn par(&mut self, fragment: &'a Fragment) {
        let (node, before) = (self.push(Kind::Jump, fragment.operands[0].span), self.flow.clone());
        let (mut branches, mut after, mut joins) = (Vec::new(), before.clone(), vec![node]);
        for (operand, guard) in fragment.operands.iter().zip(self.guards(fragment, &fragment.operands[0].label)) {
            self.flow = before.clone();
            let start = self.here();
            self.order.iter_mut().for_each(|order| order.operands.push((node, start)));
            self.enclose(Nature::Closed, |body| branches.push(body.operand(operand, guard, true)));
            self.order.iter_mut().for_each(|order| _ = order.operands.pop());
            joins.push(self.push(Kind::Join, operand.span));
            let bound = after.bound | self.flow.bound;
            after.merge(self.flow.clone());
            after.bound = bound;
        }
        self.flow = after;
        let end = self.here();
        joins.into_iter().for_each(|node| self.specs.nodes[node].next = end);
        self.specs.nodes[node].kind = Kind::Fork(branches);
    }

    fn neg(&mut self, fragment: &'a Fragment, label: &Text) {
        let span = fragment.operands[0].span;
        if self.is_forbidden() {
            self.report(Diagnostic::error(span, "a `neg` cannot be inside another"));
        }
        let (node, before, first) = (self.push(Kind::Neg, span), self.flow.clone(), self.specs.messages.len());
        self.enclose(Nature::Neg, |body| body.choice(fragment, label, false));
        self.flow = before;
        let is_plain = |kind: &Kind| match kind {
            Kind::Choice(branches) => branches.iter().all(|branch| branch.guard.is_none()),
            _ => matches!(kind, Kind::Call(_) | Kind::Jump),
        };
        let inside = &self.specs.nodes[node + 1..];
        if let [alone] = &mut self.specs.messages[first..]
            && alone.outcome.is_none()
            && inside.iter().all(|node| is_plain(&node.kind))
        {
            alone.polarity = Polarity::Forbidden;
        }
        let is_in_series = |it: &&super::graph::Message| it.follows_tasks && it.polarity != Polarity::Forbidden;
        if let Some(span) = self.specs.messages[first..].iter().find(is_in_series).map(|it| it.label) {
            let help = String::from(
                "only a `neg` of one arrow reaches into tasks; for an order, draw the right one in `group strict`",
            );
            self.report(Diagnostic::unchecked(span, "this is not looked for in tasks").with_help(help));
        }
        if let Some(second) = self.second_in_a_row(first) {
            let help = String::from("to forbid each, give each a `group neg` of its own, or put `else` between them");
            self.report(Diagnostic::note(second, "a `neg` forbids only all of its messages in a row").with_help(help));
        }
        self.specs.nodes[node].next = self.push(Kind::NegEnd, span) + 1;
    }

    /// The second of two wildcard calls in a row, which reads like a list of rules.
    fn second_in_a_row(&self, first: usize) -> Option<Span> {
        let mut pairs = self.specs.messages[first..].windows(2);
        let is_row = |pair: &&[super::graph::Message]| {
            pair[0].node + 1 == pair[1].node && pair.iter().all(|message| message.signature.name().is_none())
        };
        pairs.find(is_row).map(|pair| pair[1].label)
    }

    fn finally(&mut self, fragment: &'a Fragment, label: &Text) {
        let (start, first, bound) = (self.here(), self.specs.messages.len(), self.flow.bound);
        let scope = self.around.last().map_or(self.part, |around| around.operand);
        self.enclose(Nature::Closed, |body| body.choice(fragment, label, false));
        let nodes = self.specs.nodes[start..].iter();
        let senders = nodes.map(|node| node.senders).find(|&senders| senders != Lifelines::NONE).unwrap_or_default();
        let mut needs =
            self.specs.messages[first..].iter().fold(Lifelines::NONE, |needs, message| needs | message.ends());
        for node in &self.specs.nodes[start..] {
            if let Kind::Ref(reference) = &node.kind {
                needs |= reference.positions.iter().copied().collect();
            }
        }
        let typed = (0..self.heads.len()).filter(|&id| self.heads[id].ty.is_some()).collect();
        let needs = needs.common(typed).without(senders).without(self.flow.bound.without(bound));
        let end = self.push(Kind::FinallyEnd(self.specs.finallys.len()), fragment.operands[0].span);
        self.specs.finallys.push(Finally {
            scope,
            nodes: start..end + 1,
            senders,
            needs,
            introduces: needs.without(bound),
        });
    }
}
