//! Compiles arrows: calls, returns, bindings and asynchronous messages.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::body::{Above, Body, Nature};
use super::detached::Detached;
use super::flow::{Flow, Open};
use super::graph::{self, Check, Expected, Kind, LifelineId, Lifelines, Origin, Polarity, Post, Reply, Start};
use super::header::expression;
use super::label::{Meaning, meaning};
use crate::compile::call::{CallLabel, Outcome, Slot, missed_outcome, near_miss, unchecked_literal};
use crate::diagnostic::Diagnostic;
use crate::model::sequence::{Arrow, Item, Message};
use crate::report::ElementKind;
use crate::source::{Span, Text};

impl<'a> Body<'a, '_> {
    /// `beneath` takes the items that lie beneath the message, should it be asynchronous.
    pub fn message(&mut self, message: &'a Message, later: &[&Item], beneath: impl FnOnce() -> Vec<&'a Item>) {
        let &Message { from, to, .. } = message;
        self.focus(from.or(to), from, to);
        self.above = Some(Above { from, to, unfinished: None });
        let is_checked = match (meaning(message, self.heads), to) {
            (Meaning::Call { call, is_indirect }, Some(to)) => {
                let is_asynchronous = message.arrow == Arrow::Asynchronous;
                let origin = match from.filter(|&from| self.heads[from].ty.is_some()) {
                    Some(from) if is_indirect || (is_asynchronous && self.is_forbidden()) => Origin::Indirect(from),
                    Some(from) if !is_asynchronous => Origin::Direct(from),
                    _ => Origin::Anyone,
                };
                if is_asynchronous && !self.is_forbidden() && !self.opens_the_scenario() {
                    self.post(message, call, beneath());
                } else {
                    self.call(message, to, &call, origin, None);
                    self.return_at_once(message, later);
                }
                true
            }
            (Meaning::Bind(value), Some(to)) => {
                if let Some(value) = expression(&value, &self.scope, self.builder) {
                    let node = self.push(Kind::Bind(to, value), message.span);
                    self.send(node, from, false);
                }
                self.flow.bound |= Lifelines::of(to);
                true
            }
            _ => self.reply_or_prose(message),
        };
        let spec = self.builder.spec(self.scope.spec);
        if is_checked {
            spec.checked += 1;
        } else {
            spec.prose.push(if message.label.text.is_empty() { message.span } else { message.label.span });
        }
    }

    pub fn end_bar(&mut self, lifeline: LifelineId, is_answered_next: bool) {
        if let Some(open) = self.flow.end_bar(lifeline, is_answered_next) {
            let span = self.specs.nodes[self.specs.messages[open.messages[0]].node].span;
            self.reply(&open, Expected::Returns(Check::Any), span, false);
        }
    }

    /// Builds the part of the graph that starts with the call of an asynchronous message.
    pub fn detach(&mut self, Detached { message, call, beneath, post, bound }: Detached<'a>) {
        let (Some(to), part) = (message.to, self.here()) else { return };
        let Kind::Post(post) = &mut self.specs.nodes[post].kind else { return };
        post.call = part;
        let awaited = post.awaited.iter().map(|(slot, value)| Check::Awaited(*slot, value.span)).collect();
        (self.part, self.flow) = (part, Flow::default());
        self.flow.bound = bound;
        self.focus(message.from.or(message.to), message.from, message.to);
        self.above = Some(Above { from: message.from, to: message.to, unfinished: None });
        self.call(message, to, &call, Origin::Anyone, Some(awaited));
        self.enclose(Nature::Plain, |body| body.items(&beneath));
        self.push(Kind::End, message.span);
    }

    pub fn check(&mut self, slot: &Slot) -> Check {
        match slot {
            Slot::Any => Check::Any,
            Slot::Equals(text) => expression(text, &self.scope, self.builder).map_or(Check::Any, Check::Equals),
            Slot::Store(name) => {
                let slot = self.scope.slot(name.as_str()).unwrap_or_else(|| self.scope.declare(name.as_str(), None));
                self.flow.bound |= Some(slot).into_iter().filter(|&slot| slot < self.heads.len()).collect();
                Check::Store(slot, name.span)
            }
        }
    }

    /// With nothing before it to make it due, an asynchronous message is simply a scenario's first call.
    fn opens_the_scenario(&self) -> bool {
        let diagram = &self.specs.diagrams[self.id];
        let mut before = self.specs.nodes[diagram.nodes.start..].iter();
        diagram.start == Start::Itself && !before.any(|node| matches!(node.kind, Kind::Call(_) | Kind::Ref(_)))
    }

    /// `None` for the border and for an actor, which stand for the same callers.
    fn end(&self, lifeline: Option<LifelineId>) -> Option<LifelineId> {
        lifeline.filter(|&lifeline| !self.interaction.lifelines[lifeline].is_actor)
    }

    /// Says which calls a node that `from` sends lies beneath.
    fn send(&mut self, node: graph::NodeId, from: Option<LifelineId>, is_call: bool) {
        let from = self.end(from);
        let anchors = from.map_or(Lifelines::NONE, |from| self.flow.anchors(from));
        let own: Lifelines = from.into_iter().filter(|&from| self.heads[from].ty.is_some()).collect();
        let is_outside = is_call && anchors | own == Lifelines::NONE;
        self.specs.nodes[node].senders = if is_outside { Lifelines::OUTSIDE } else { anchors | own };
        self.specs.nodes[node].within = anchors;
        if is_call {
            self.flow.resume(from.filter(|_| !is_outside), true);
        }
    }

    fn call(&mut self, drawn: &Message, to: LifelineId, call: &CallLabel, origin: Origin, awaited: Option<Vec<Check>>) {
        let id = self.specs.messages.len();
        let node = self.push(Kind::Call(id), drawn.span);
        self.send(node, drawn.from.filter(|_| awaited.is_none()), true);
        let is_nested = drawn.from.is_some_and(|from| self.flow.is_called(from));
        let binds = drawn.from.into_iter().chain([to]).collect::<Lifelines>().without(self.flow.bound);
        let creates = call.name.text == "new";
        if creates {
            self.flow.bound |= Lifelines::of(to);
        }
        call.arguments.iter().flat_map(|argument| &argument.bare).for_each(|name| self.warn_if_meant(name));
        self.builder.diagnostics.extend(call.literals.iter().map(unchecked_literal));
        let mut awaited = awaited.map(Vec::into_iter);
        let check = |argument: &crate::compile::call::Argument| match (&argument.slot, &mut awaited) {
            (Slot::Equals(_), Some(awaited)) => awaited.next().unwrap_or(Check::Any),
            (slot, _) => self.check(slot),
        };
        let arguments = call.arguments.iter().map(check).collect();
        let outcome = call.outcome.as_ref().map(|outcome| self.expected(outcome));
        let element = self.element(ElementKind::Message, drawn.span, "");
        self.specs.messages.push(graph::Message {
            diagram: self.id,
            node,
            part: self.part,
            from: drawn.from,
            to,
            origin,
            is_nested,
            binds,
            is_in_loop: self.around.iter().any(|around| around.nature == Nature::Loop),
            creates,
            signature: call.signature(),
            arguments,
            wants_result: outcome.as_ref().is_some_and(reads_result),
            until: node,
            polarity: element.map_or(Polarity::PartOfForbidden, Polarity::Expected),
            label: call.span,
            outcome,
        });
        let unfinished = (creates || call.outcome.is_some()).then_some(id);
        self.above = Some(Above { from: drawn.from, to: drawn.to, unfinished });
        self.flow.call(self.end(drawn.from), to, Some(id), self.level());
    }

    /// An argument that is the name of a role or a variable looks as if it were checked.
    fn warn_if_meant(&mut self, name: &Text) {
        let is_known = |slot: usize| self.heads.get(slot).is_none_or(|head| head.ty.is_some());
        let word = name.as_str();
        if word != "_" && self.scope.slot(word).is_some_and(is_known) {
            let warning = Diagnostic::warning(name.span, format!("`{word}` here stands for any value"));
            self.report(warning.with_help(format!("write `={word}` to check it, `?{word}` to set it, or else `_`")));
        }
    }

    /// An outcome in the label of a call with nothing beneath it is the same as a return drawn right under it.
    fn return_at_once(&mut self, drawn: &Message, later: &[&Item]) {
        let Some(id) = self.specs.messages.len().checked_sub(1).filter(|&id| self.specs.messages[id].outcome.is_some())
        else {
            return;
        };
        let goes_on = match later.iter().find(|item| !matches!(item, Item::Note { .. })) {
            Some(Item::Message(next)) => {
                next.from == drawn.to
                    && (drawn.from != drawn.to || (next.arrow == Arrow::Dashed && next.to == drawn.to))
            }
            Some(Item::Deactivate(_)) | None => false,
            Some(_) => drawn.from != drawn.to || matches!(later.first(), Some(Item::Activate(_))),
        };
        let (to, from) = (self.specs.messages[id].to, self.end(drawn.from));
        if !goes_on
            && let Some(open) = self.flow.answer(to, from, self.level())
            && let Some(expected) = self.specs.messages[id].outcome.take()
        {
            self.reply(&open, expected, drawn.span, false);
        }
    }

    fn post(&mut self, message: &'a Message, call: CallLabel, beneath: Vec<&'a Item>) {
        let mut awaited = Vec::new();
        for argument in &call.arguments {
            if let Slot::Equals(text) = &argument.slot {
                let value = expression(text, &self.scope, self.builder);
                awaited.extend(value.map(|value| (self.scope.declare("[", None), value)));
            }
        }
        let post = self.push(Kind::Post(Post { call: 0, awaited }), message.span);
        self.send(post, message.from, false);
        self.detached.push_back(Detached { message, call, beneath, post, bound: self.flow.bound });
    }

    fn expected(&mut self, outcome: &Outcome) -> Expected {
        match outcome {
            Outcome::Returns(slot) => Expected::Returns(self.check(slot)),
            Outcome::Throws(ty) => Expected::Throws(
                ty.as_ref()
                    .map(|ty| self.builder.names.intern(ty.as_str(), &self.scope.imports, self.scope.spec, ty.span)),
            ),
        }
    }

    /// Whether the arrow is the return of a checked call.
    fn reply_or_prose(&mut self, message: &Message) -> bool {
        let outcome = Outcome::parse(&message.label);
        let (from, to) = (self.end(message.from), self.end(message.to));
        if message.arrow == Arrow::Dashed {
            let open = from.and_then(|from| self.flow.answer(from, to, self.level()));
            if let Some(open) = open.filter(|open| !open.messages.is_empty()) {
                let expected = outcome.map_or(Expected::Returns(Check::Any), |outcome| self.expected(&outcome));
                self.builder.diagnostics.extend(missed_outcome(&message.label));
                self.reply(&open, expected, message.span, true);
                return true;
            }
        } else if let Some(to) = to {
            self.flow.resume(from, false);
            self.flow.call(from, to, None, self.level());
        }
        let (why, help) = match (outcome, CallLabel::parse(&message.label)) {
            (Some(Outcome::Returns(Slot::Any)), _) => return false,
            (Some(_), _) => ("this outcome answers no call", "a return is a dashed arrow back along an open call"),
            _ if near_miss(&message.label).is_none() => return false,
            (_, Some(_)) if message.arrow == Arrow::Dashed => ("this call is dashed", "a call is a solid arrow"),
            (_, Some(_)) if to.is_none_or(|to| self.heads[to].ty.is_none()) => {
                ("this call's receiver has no type", "a lifeline's head is `role: Type`, `:Type` or `Type`")
            }
            _ => {
                self.builder.diagnostics.extend(near_miss(&message.label));
                return false;
            }
        };
        let warning = Diagnostic::warning(message.label.span, format!("{why}, so it is not checked"));
        self.report(warning.with_help(String::from(help)));
        false
    }

    fn reply(&mut self, open: &Open, expected: Expected, span: Span, is_drawn: bool) {
        let (node, is_certain) = (self.here(), self.level().optional == open.level.optional);
        for &id in &open.messages {
            let message = &mut self.specs.messages[id];
            message.wants_result |= reads_result(&expected);
            message.until = if is_certain { node } else { message.until };
        }
        let element = if is_drawn { self.element(ElementKind::Message, span, "") } else { None };
        self.push(Kind::Return(Reply { answers: open.messages[0], expected, is_drawn, element }), span);
        self.specs.nodes[node].senders = Lifelines::of(open.to);
    }
}

fn reads_result(expected: &Expected) -> bool {
    matches!(expected, Expected::Returns(check) if !matches!(check, Check::Any))
}
