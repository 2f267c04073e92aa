//! Compiles arrows: calls, returns, bindings and asynchronous messages.

use base::diagnostic::Diagnostic;
use base::source::{Span, Text};
use base::types::{self, TypeKind};
use report::ElementKind;
use syntax::call::{
    self, CallLabel, Outcome as WrittenOutcome, Wanted, is_name_part, missed_outcome, near_miss, unchecked_literal,
};
use syntax::model::sequence::Arrow;

use super::body::{Above, Body, Nature};
use super::detached::Detached;
use super::example::literals;
use super::flow::{Flow, Open};
use super::graph::{self, Kind, LifelineId, Lifelines, Order, Origin, Polarity, Post, Reply, Sites, Start};
use super::header::expression;
use super::reading::{Call, Creation, Item, Meaning, Message};
use crate::term::{Outcome, Term};
use crate::{Signature, lookalike};

impl<'a> Body<'a, '_> {
    /// `beneath` takes the items that lie beneath the message, should it be asynchronous.
    pub fn message(&mut self, message: &'a Message, later: &[&Item], beneath: impl FnOnce() -> Vec<&'a Item>) {
        let (from, to) = (message.from, message.to);
        let label = if message.label.text.is_empty() { message.span } else { message.label.span };
        self.focus(from.or(to), from, to);
        self.above = Some(Above { from, to, unfinished: None });
        match (&message.meaning, to) {
            (Meaning::Call(call), Some(to)) => {
                self.mark(message, Vec::new());
                if message.arrow == Arrow::Asynchronous && !self.is_forbidden() && !self.opens_the_scenario() {
                    self.post(message, call, beneath());
                } else {
                    self.call(message, to, call, self.origin(message, call), None);
                    self.return_at_once(message, later);
                }
                self.warn_of_remark(&call.remark);
            }
            (Meaning::Bind(value), Some(to)) => {
                if let Some(value) = expression(value, &self.scope, self.builder) {
                    let node = self.push(Kind::Bind(to, value), message.span);
                    self.send(node, from, false);
                }
                self.flow.bound |= Lifelines::of(to);
            }
            (Meaning::Continuation, Some(to)) => {
                let node = self.push(Kind::Continuation(from.unwrap_or(to), to), message.span);
                self.send(node, from, false);
                self.open_prose(message);
            }
            (Meaning::Stale(missing), _) => {
                // Without its first call, the diagram would start at calls that it was never about.
                self.builder.spec(self.scope.spec).is_stopped |= self.opens_the_scenario();
                self.builder.spec(self.scope.spec).drawn += 1;
                self.specs.diagrams[self.id].stale.push(missing.clone());
                self.open_prose(message);
                return self.flow.mark_stale();
            }
            (Meaning::Cancelled, _) => return self.builder.spec(self.scope.spec).leave(label),
            _ => return self.reply_or_prose(message, label),
        }
        self.builder.spec(self.scope.spec).check(label);
    }

    fn origin(&self, message: &Message, call: &Call) -> Origin {
        let is_asynchronous = message.arrow == Arrow::Asynchronous;
        let is_indirect = call.is_indirect
            || matches!(call.creation, Creation::Any)
            || (self.specs.diagrams[self.id].is_example && !is_asynchronous && !self.is_forbidden());
        match message.from.filter(|&from| self.heads[from].ty.is_some()) {
            Some(from) if is_indirect || (is_asynchronous && self.is_forbidden()) => Origin::Indirect(from),
            Some(from) if !is_asynchronous => Origin::Direct(from),
            _ => Origin::Anyone,
        }
    }

    /// What follows a call is a remark, however much it looks like a check.
    fn warn_of_remark(&mut self, remark: &Text) {
        let is_outcome = remark.text.starts_with("return") && remark.text.contains(['=', '?']);
        if let Some(warning) = lookalike::duration(remark) {
            self.report(warning);
        } else if is_outcome
            && WrittenOutcome::parse(&remark.slice(0..remark.text.find('\n').unwrap_or(remark.text.len()))).is_none()
        {
            let help = String::from("write `returns =value` or `returns ?x`");
            self.report(Diagnostic::unchecked(remark.span, "this is a remark, so it is not checked").with_help(help));
        } else {
            self.warn_of_stray_condition(
                remark,
                "put it in a note over the lifeline, or make it the guard of an `opt`",
            );
        }
    }

    pub fn end_bar(&mut self, lifeline: LifelineId, is_answered_next: bool) {
        if let Some(open) = self.flow.end_bar(lifeline, is_answered_next) {
            let span = self.specs.nodes[self.specs.messages[open.messages[0]].node].span;
            self.reply(&open, Outcome::Returns(Term::Any), span, false);
        }
    }

    /// Builds the part of the graph that starts with the call of an asynchronous message.
    pub fn detach(&mut self, Detached { message, call, beneath, post, bound, order }: Detached<'a>) {
        let (Some(to), part) = (message.to, self.here()) else { return };
        let Kind::Post(post) = &mut self.specs.nodes[post].kind else { return };
        post.call = part;
        let awaited = post.awaited.iter().map(|(slot, value)| Term::Awaited(*slot, value.span)).collect();
        (self.part, self.flow) = (part, Flow::default());
        self.flow.bound = bound;
        self.focus(message.from.or(message.to), message.from, message.to);
        self.above = Some(Above { from: message.from, to: message.to, unfinished: None });
        self.call(message, to, call, Origin::Anyone, Some(awaited));
        self.order = order.clone().map(|order| Order { sender: part, ..order });
        self.specs.messages.last_mut().into_iter().for_each(|received| received.order.clone_from(&order));
        self.enclose(Nature::Plain, |body| body.items(&beneath));
        self.push(Kind::End, message.span);
    }

    pub fn term(&mut self, slot: &Wanted) -> Term {
        match slot {
            Wanted::Any => Term::Any,
            Wanted::Equals(text) => expression(text, &self.scope, self.builder).map_or(Term::Any, Term::Equals),
            Wanted::Store(name) => {
                let slot = self.scope.slot(name.as_str()).unwrap_or_else(|| self.scope.declare(name.as_str(), None));
                self.flow.bound |= Some(slot).into_iter().filter(|&slot| slot < self.heads.len()).collect();
                Term::Store(slot, name.span)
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

    fn call(&mut self, drawn: &Message, to: LifelineId, read: &Call, origin: Origin, awaited: Option<Vec<Term>>) {
        let (id, call, is_first) = (self.specs.messages.len(), &read.label, self.opens_the_scenario());
        let is_example = self.specs.diagrams[self.id].is_example;
        let node = self.push(Kind::Call(id), drawn.span);
        self.send(node, drawn.from.filter(|_| awaited.is_none()), true);
        let is_nested = drawn.from.is_some_and(|from| self.flow.is_called(from));
        let binds = drawn.from.into_iter().chain([to]).collect::<Lifelines>().without(self.flow.bound);
        let creates = call.name.text == "new";
        let is_in_loop = self.around.iter().any(|around| around.nature == Nature::Loop);
        let is_new = !creates && !(self.flow.met | self.flow.bound).has(to);
        self.flow.met |= drawn.from.into_iter().chain([to]).collect();
        if creates {
            self.flow.bound |= Lifelines::of(to);
        }
        let when = self.when.filter(|_| is_first).map_or("", Text::as_str);
        let is_in_when = |name: &&Text| when.split(|c| !is_name_part(c)).any(|word| word == name.text);
        if !is_example {
            let names = call.arguments.iter().flat_map(|argument| &argument.bare);
            // In a picture, an argument with a role's name is just that object.
            let is_picture = self.is_plain && self.is_optional;
            names.filter(|name| !is_in_when(name) && !is_picture).for_each(|name| self.warn_if_meant(name));
            self.builder.diagnostics.extend(call.literals.iter().map(unchecked_literal));
        }
        let mut awaited = awaited.map(Vec::into_iter);
        let check = |argument: &call::Argument| match (&argument.slot, &mut awaited) {
            (Wanted::Equals(_), Some(awaited)) => awaited.next().unwrap_or(Term::Any),
            (slot, _) => match argument.bare.as_ref().filter(is_in_when) {
                Some(name) => self.term(&Wanted::Store(name.clone())),
                None => self.term(slot),
            },
        };
        let arguments = call.arguments.iter().map(check).collect();
        let outcome = call.outcome.as_ref().map(|outcome| self.expected(outcome));
        let element = self.element(ElementKind::Message, drawn.span, "");
        let made = if let Creation::Of(ty, class) = &read.creation {
            let imports = class.as_ref().map_or(self.scope.imports.clone(), |class| self.scope.imports.with(class));
            Some(self.builder.names.intern(ty.as_str(), &imports, self.scope.spec, ty.span))
        } else {
            None
        };
        let sites = match (origin, read.receiver) {
            // A direct call is seen in its sender's code.
            (Origin::Direct(_), _) => Sites::None,
            _ if call.name.text == "_" => Sites::ThroughInterfaces,
            (Origin::Anyone, _) | (_, None | Some((types::Origin::Platform, _))) => Sites::Everywhere,
            _ if read.is_indirect => Sites::Everywhere,
            (_, Some((_, TypeKind::Interface))) if !creates => Sites::ThroughInterfaces,
            _ => Sites::None,
        };
        let may_be_untimely = matches!(read.creation, Creation::Any);
        self.specs.messages.push(graph::Message {
            diagram: self.id,
            node,
            part: self.part,
            from: drawn.from,
            to,
            origin,
            is_nested,
            binds,
            is_in_loop,
            rebinds: is_in_loop && is_nested && is_new && !self.is_forbidden(),
            may_move_on: false,
            opens: None,
            marks_round: false,
            may_recur: drawn.from == Some(to) && self.level().fragments > 1,
            creates,
            made,
            may_be_untimely: may_be_untimely || (read.is_query && self.is_plain),
            is_choice: read.is_choice && self.is_plain && self.is_optional,
            is_verified: read.is_verified || may_be_untimely || made.is_some(),
            is_template: read.is_template,
            sites,
            literals: if is_example { literals(&read.written) } else { Vec::new() },
            signature: Signature::drawn(call),
            arguments,
            wants_result: outcome.as_ref().is_some_and(reads_result),
            until: node,
            polarity: element.map_or(Polarity::PartOfForbidden, Polarity::Expected),
            follows_tasks: drawn.arrow == Arrow::Asynchronous && self.is_forbidden(),
            order: None,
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
            let warning = Diagnostic::unchecked(name.span, format!("`{word}` here stands for any value"));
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

    fn post(&mut self, message: &'a Message, call: &'a Call, beneath: Vec<&'a Item>) {
        let mut awaited = Vec::new();
        for argument in &call.label.arguments {
            if let Wanted::Equals(text) = &argument.slot {
                let value = expression(text, &self.scope, self.builder);
                awaited.extend(value.map(|value| (self.scope.declare("[", None), value)));
            }
        }
        let post = self.push(Kind::Post(Post { call: 0, awaited }), message.span);
        self.send(post, message.from, false);
        self.detached.push_back(Detached {
            message,
            call,
            beneath,
            post,
            bound: self.flow.bound,
            order: self.order.clone(),
        });
    }

    fn expected(&mut self, outcome: &WrittenOutcome) -> Outcome {
        match outcome {
            WrittenOutcome::Returns(slot) => Outcome::Returns(self.term(slot)),
            WrittenOutcome::Throws(ty) => Outcome::Throws(
                ty.as_ref()
                    .map(|ty| self.builder.names.intern(ty.as_str(), &self.scope.imports, self.scope.spec, ty.span)),
            ),
        }
    }

    fn open_prose(&mut self, message: &Message) {
        if let Some(to) = self.end(message.to) {
            self.flow.resume(self.end(message.from), false);
            self.flow.call(self.end(message.from), to, None, self.level());
        }
    }

    fn reply_or_prose(&mut self, message: &Message, label: Span) {
        let (spec, outcome) = (self.scope.spec, WrittenOutcome::parse(&message.label));
        let (from, to) = (self.end(message.from), self.end(message.to));
        if message.arrow == Arrow::Dashed {
            let open = from.and_then(|from| self.flow.answer(from, to, self.level()));
            if open.as_ref().is_some_and(|open| open.is_stale) {
                // The call's own error says all that is wrong.
                return self.builder.spec(spec).leave(label);
            }
            if let Some(open) = open.filter(|open| !open.messages.is_empty()) {
                let expected = outcome.map_or(Outcome::Returns(Term::Any), |outcome| self.expected(&outcome));
                match expected {
                    Outcome::Returns(Term::Any) => self.builder.spec(spec).check_return(),
                    _ => self.builder.spec(spec).check(label),
                }
                if !self.specs.diagrams[self.id].is_example {
                    self.builder.diagnostics.extend(missed_outcome(&message.label));
                }
                self.builder.diagnostics.extend(lookalike::duration(&message.label));
                self.mark(message, open.messages.iter().map(|&id| self.specs.messages[id].node).collect());
                return self.reply(&open, expected, message.span, true);
            }
        } else {
            let is_return =
                matches!(message.meaning, Meaning::WayBack) && from.is_some_and(|from| self.flow.is_called(from));
            self.open_prose(message);
            if is_return {
                return self.builder.spec(spec).check_return();
            }
        }
        self.builder.spec(spec).leave(label);
        let (why, help) = match (outcome, CallLabel::parse(&message.label)) {
            (None, _) if self.ambiguous.contains(&label) => return,
            (Some(WrittenOutcome::Returns(Wanted::Any)), _) => return,
            (Some(_), _) => ("this outcome answers no call", "a return is a dashed arrow back along an open call"),
            _ if near_miss(&message.label).is_none() => return,
            (_, Some(_)) if message.arrow == Arrow::Dashed => ("this call is dashed", "a call is a solid arrow"),
            (_, Some(_)) if to.is_none_or(|to| self.heads[to].ty.is_none()) => {
                ("this call's receiver has no type", "a lifeline's head is `role: Type`, `:Type` or `Type`")
            }
            _ => return self.builder.diagnostics.extend(near_miss(&message.label)),
        };
        let warning = Diagnostic::unchecked(message.label.span, format!("{why}, so it is not checked"));
        self.report(warning.with_help(String::from(help)));
    }

    fn reply(&mut self, open: &Open, expected: Outcome, span: Span, is_drawn: bool) {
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

fn reads_result(expected: &Outcome) -> bool {
    matches!(expected, Outcome::Returns(check) if !matches!(check, Term::Any))
}
