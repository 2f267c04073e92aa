//! What the start of a call does to a scenario's alternatives.

use base::event::{Datum, Sender};
use compile::sequence::graph::{Kind, LifelineId, Lifelines, MessageId, Origin, Polarity};
use ocl::Value;
use report::Code;
use smallvec::SmallVec;

use super::alternative::{Activation, Alternative, Doubt, Forbidden, InstanceId, Mode, State, Strand, StrandId, Task};
use super::bounds;
use super::fit::{Fit, Seen};
use super::matcher::{Compared, Failure, Matcher};
use crate::frame::{Details, FindingKey, FindingKind};
use crate::link::senders::is_within_platform;

/// What a call is to one alternative.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Relation {
    Unrelated,
    Due,
    /// It fits this arrow, which is not due.
    Untimely(MessageId),
    /// It would be untimely, but an `ignore`, an exception or an opaque call around it excuses it.
    Excused,
}

impl Matcher<'_, '_> {
    /// Fills the round, unless the call is nothing to the scenario. With `is_first`, only a due call is anything.
    pub fn offer(&mut self, alternatives: &mut Vec<Alternative>, seen: &Seen<'_>, is_first: bool) -> bool {
        self.pass_mocks(alternatives);
        self.has_too_many_receivers(alternatives, seen)
            || self.offer_as_bound(alternatives, seen, is_first)
            || (!is_first && self.move_on(alternatives, seen))
    }

    fn offer_as_bound(&mut self, alternatives: &[Alternative], seen: &Seen<'_>, is_first: bool) -> bool {
        for follower in alternatives.iter().filter(|alt| alt.is_forbidden()) {
            if self.advance(follower, seen) {
                self.round.advanced.extend(follower.status.forbidden.map(|forbidden| forbidden.tag));
            }
        }
        let mut relations = SmallVec::<[Relation; 8]>::new();
        for alt in alternatives {
            let is_live = !alt.is_forbidden() && (alt.status.mode == Mode::Normal || alt.status.detour.is_some());
            let is_due = (is_live && self.advance(alt, seen))
                || (alt.status.mode != Mode::Normal && !alt.is_forbidden() && self.start_cleaning(alt, seen, false))
                || (!is_live && !alt.is_forbidden() && self.count_round(alt, seen));
            relations.push(if is_due { Relation::Due } else { Relation::Unrelated });
        }
        self.round.was_due = relations.contains(&Relation::Due);
        if is_first && !self.round.was_due && self.round.advanced.is_empty() {
            return false;
        }
        let was_due = self.round.was_due;
        // A `finally` that comes in its place, but past a true guard, may be there because of an exception.
        let is_guard = |(failure, _): &(Failure, _)| matches!(failure, Failure::Guard(..) | Failure::Passed(..));
        let may_be_early =
            !self.round.survivors.iter().any(|alt| !alt.is_forbidden()) && self.round.losses.iter().all(is_guard);
        for (alt, relation) in alternatives.iter().zip(&mut relations).filter(|(alt, _)| !alt.is_forbidden()) {
            if *relation == Relation::Unrelated && (was_due || !is_first) {
                *relation = self.relate(alt, seen, was_due, may_be_early);
            }
        }
        self.round.was_due = relations.contains(&Relation::Due);
        let concerns = |relation: &Relation| matches!(relation, Relation::Due | Relation::Untimely(_));
        if !relations.iter().any(concerns) && self.round.advanced.is_empty() && self.round.fatal.is_none() {
            return false;
        }
        for (alt, &relation) in alternatives.iter().zip(&relations) {
            let mut concerned = alternatives.iter().zip(&relations).filter(|(_, relation)| concerns(relation));
            let stays = match relation {
                _ if alt.is_forbidden() => true,
                // In an example the call may as well be one of the others.
                Relation::Due | Relation::Unrelated if self.is_example(alt) => !is_first,
                // The program may yet make the call itself, as when it closes a wrapper and then the stream inside.
                Relation::Due => !is_first && is_within_platform(self.step.linkage, seen.call, self.step.host),
                _ if alt.is_finished() => !self.round.was_due,
                Relation::Untimely(_) => false,
                Relation::Excused => true,
                // One that has only bound less than another shares its fate.
                Relation::Unrelated => concerned.all(|(other, _)| self.disagree(alt, other)),
            };
            let failure = relations.iter().find_map(|relation| match relation {
                Relation::Untimely(message) if !self.round.was_due => Some(Failure::Unexpected(*message)),
                _ => None,
            });
            if stays {
                let copy = self.spare.copy(alt);
                self.keep(copy);
            } else if let Some(failure) = failure {
                let copy = self.spare.copy(alt);
                self.lose(failure, copy);
            }
        }
        true
    }

    /// Takes the call for each arrow that is due and fits it, and says whether there is any.
    pub fn advance(&mut self, alt: &Alternative, seen: &Seen<'_>) -> bool {
        let mut was_due = false;
        for strand in alt.callable() {
            let Strand { node, instance, .. } = alt.strands[strand];
            let node = &self.specs.nodes[node];
            if let Kind::Call(message) = node.kind
                && seen.selects(message)
                && !self.must_wait(alt, strand, node.senders)
                && let Some(fit) = self.fits(alt, instance, message, seen, true)
            {
                was_due = true;
                let mut next = self.spare.copy(alt);
                match self.accept(&mut next, strand, message, fit, seen) {
                    Ok(()) => self.settle(next),
                    Err(failure) => self.lose(failure, next),
                }
            }
        }
        was_due
    }

    /// The direct arrows that are due and that name the call's method, each with its sender.
    fn direct_arrows<'a>(
        &'a self,
        alternatives: &'a [Alternative],
        seen: &'a Seen<'_>,
    ) -> impl Iterator<Item = (&'a Alternative, StrandId, MessageId, LifelineId)> {
        let allowed = alternatives.iter().filter(|alt| !alt.is_forbidden());
        allowed.flat_map(|alt| alt.leaves().map(move |strand| (alt, strand))).filter_map(|(alt, strand)| {
            let Kind::Call(id) = self.specs.nodes[alt.strands[strand].node].kind else { return None };
            let Origin::Direct(sender) = self.specs.messages[id].origin else { return None };
            seen.selects(id).then_some((alt, strand, id, sender))
        })
    }

    /// The direct arrow that is due, and that the call would fit if it were indirect.
    pub fn missed_by_sender(&self, alternatives: &[Alternative], seen: &Seen<'_>) -> Option<MessageId> {
        self.direct_arrows(alternatives, seen).find_map(|(alt, strand, id, sender)| {
            let is_near = self.fits_receiver(alt, alt.strands[strand].instance, &self.specs.messages[id], seen, true);
            (is_near && self.is_beneath(alt, strand, Lifelines::of(sender))).then_some(id)
        })
    }

    /// Takes a call on another object for a loop's next round, where the lifeline is first used in that loop and again
    /// after it, as in a retry. The call may as well fit no arrow, so the alternatives with the first object stay.
    fn move_on(&mut self, alternatives: &[Alternative], seen: &Seen<'_>) -> bool {
        let specs = self.specs;
        if !seen.dispatch.messages.iter().any(|&id| specs.messages[id].may_move_on) {
            return false;
        }
        for alt in alternatives.iter().filter(|alt| alt.status.mode == Mode::Normal && !alt.is_forbidden()) {
            for strand in alt.callable().filter(|_| !specs.diagrams[alt.instances[0].diagram].is_example) {
                let Strand { node, instance, .. } = alt.strands[strand];
                let Kind::Call(id) = specs.nodes[node].kind else { continue };
                if !specs.messages[id].may_move_on
                    || !seen.selects(id)
                    || self.must_wait(alt, strand, specs.nodes[node].senders)
                {
                    continue;
                }
                let mut next = self.spare.copy(alt);
                (next.slots_mut(instance)[specs.messages[id].to], next.status.has_moved_on) = (Value::Null, true);
                let fit = self.fits(&next, instance, id, seen, false);
                if fit.is_some_and(|fit| self.accept(&mut next, strand, id, fit, seen).is_ok()) {
                    self.settle(next);
                } else {
                    self.discard(next);
                }
            }
        }
        let has_moved = !self.round.survivors.is_empty();
        for alt in alternatives.iter().filter(|alt| has_moved && (!alt.status.has_moved_on || alt.is_forbidden())) {
            let copy = self.spare.copy(alt);
            self.keep(copy);
        }
        has_moved
    }

    /// Warns of a call that would be a loop's next round, were its receiver's lifeline not used outside the loop.
    pub fn warn_of_other_receiver(&mut self, alternatives: &[Alternative], seen: &Seen<'_>) {
        let (specs, Some(receiver)) = (self.specs, seen.call.receiver) else { return };
        let missed = self.direct_arrows(alternatives, seen).find_map(|(alt, strand, id, from)| {
            let instance = alt.strands[strand].instance;
            let (message, slots) = (&specs.messages[id], alt.slots(instance));
            let is_missed = message.is_in_loop
                && message.binds.has(message.to)
                && slots[message.to].as_object().is_some()
                && slots[from].as_object().map(Sender::Object) == Some(seen.call.sender)
                && self.holders(alt, instance, receiver.id).next().is_none();
            is_missed.then_some(message)
        });
        let Some(message) = missed else { return };
        let diagram = &specs.diagrams[message.diagram];
        let role = &diagram.lifelines[message.to].role;
        self.step.find(
            FindingKey::new(FindingKind::Warning, diagram.spec, message.label, Code::UnboundLifeline),
            |_| Details {
                message: format!(
                    "this loop also calls other objects than its first `{role}`, and those calls fit no arrow"
                ),
                label: Some(format!("to check each, put the `participant` line of `{role}` inside the loop")),
                ..Details::default()
            },
        );
    }

    fn accept(
        &mut self,
        alt: &mut Alternative,
        strand: StrandId,
        id: MessageId,
        fit: Fit,
        seen: &Seen<'_>,
    ) -> Result<(), Failure> {
        let (message, instance) = (&self.specs.messages[id], alt.strands[strand].instance);
        // Where calls overlap, one that is open need not be around this one.
        let is_around = |open: &&Activation| seen.is_beneath(open.number);
        let caller = alt.open.iter().rfind(is_around).map(|open| open.number);
        self.round.matched = Some((id, alt.open.iter().filter(is_around).count()));
        alt.status.spent = None;
        self.bind_ends(alt, instance, id, fit, seen);
        let touched =
            self.touch(alt, strand, if message.creates { message.from.into_iter().collect() } else { message.ends() });
        let compared = self.compare(alt, instance, id, seen);
        self.check_guards(alt, strand, |_, _, _| true)?;
        touched.and(compared)?;
        alt.status.doubt.take_if(|doubt| *doubt == Doubt::Ignored(id));

        self.time(alt, (instance, message.node), Some(seen.number()))?;
        let (receiver, ty) = (seen.call.receiver, seen.call.target());
        let (number, is_opaque) = (seen.number(), seen.dispatch.is_opaque);
        alt.open.push(Activation { message: id, instance, strand, number, caller, receiver, ty, is_opaque });
        if let Polarity::Expected(element) = message.polarity {
            alt.reach(Some(element));
        }
        self.step_over(alt, strand);
        Ok(())
    }

    /// Moves a strand past the arrow that has just happened.
    pub fn step_over(&self, alt: &mut Alternative, strand: StrandId) {
        let mut duties = std::mem::take(&mut alt.duties);
        duties.retain(|duty| {
            !matches!(duty.task, Task::Forbid(tag) if alt.descends(strand, duty.strand) && !self.round.advanced.contains(&tag))
        });
        alt.duties = duties;
        alt.counters.iter_mut().for_each(|counter| counter.is_empty = false);
        alt.status.forbidden = alt.status.forbidden.map(|forbidden| Forbidden { has_begun: true, ..forbidden });
        let chain = std::iter::successors(Some(strand), |&strand| alt.strands[strand].parent);
        alt.status.exclusive =
            chain.take_while(|&strand| alt.strands[strand].critical > 0).last().or(alt.status.exclusive);
        let strand = &mut alt.strands[strand];
        (strand.node, strand.state) = (self.specs.nodes[strand.node].next, State::Moving);
    }

    fn bind_ends(&mut self, alt: &mut Alternative, instance: InstanceId, id: MessageId, fit: Fit, seen: &Seen<'_>) {
        let message = &self.specs.messages[id];
        let diagram = &self.specs.diagrams[message.diagram];
        let from = message.from.unwrap_or(diagram.border);
        if let Fit(Some(sender)) = fit {
            self.store(alt, instance, from, sender.into());
        } else if diagram.lifelines.get(from).is_none_or(|from| from.ty.is_none()) && diagram.variables[from].is_read {
            let caller = if let Sender::Object(caller) = seen.call.sender { caller.into() } else { Value::Null };
            self.store(alt, instance, from, caller);
        }
        match seen.call.receiver {
            Some(receiver)
                if message.rebinds || matches!(alt.slots(instance)[message.to], Value::Null | Value::Unknown) =>
            {
                self.store(alt, instance, message.to, receiver.into());
            }
            None if message.creates => self.store(alt, instance, message.to, Value::Null),
            _ => {}
        }
    }

    /// Gives the first failure, but stores every argument, for the guards.
    fn compare(
        &mut self,
        alt: &mut Alternative,
        instance: InstanceId,
        id: MessageId,
        seen: &Seen<'_>,
    ) -> Result<(), Failure> {
        let mut result = Ok(());
        for (at, check) in self.specs.messages[id].arguments.iter().enumerate() {
            let argument = seen.call.arguments.get(at).unwrap_or(&Datum::Unknown);
            result = result.and(self.apply(alt, instance, check, Compared::Argument(id), argument));
        }
        result
    }

    /// What a call means to an alternative in which it is not due. `was_due` says whether it is in another.
    fn relate(&mut self, alt: &Alternative, seen: &Seen<'_>, was_due: bool, may_be_early: bool) -> Relation {
        // A proxy with no target runs real code, which is not drawn but may be forbidden.
        let is_in_proxy = alt.open.last().is_some_and(|call| self.step.linkage.types.decl(call.ty).has_no_target);
        if alt.status.mode != Mode::Normal || (alt.is_in_opaque_call() && !is_in_proxy) {
            return Relation::Excused;
        }
        let is_ignored = self.is_ignored(alt, seen);
        if may_be_early && !is_in_proxy && self.start_cleaning(alt, seen, is_ignored) {
            return Relation::Due;
        }
        if was_due {
            return if is_ignored || is_in_proxy { Relation::Excused } else { Relation::Unrelated };
        }
        if is_ignored || seen.is_passed_on(self.step.linkage) {
            return Relation::Excused;
        }
        for (instance, known) in alt.instances.iter().enumerate().filter(|(_, instance)| instance.is_live) {
            for &id in &seen.dispatch.messages {
                let message = &self.specs.messages[id];
                let is_extra_round = bounds::exceeded(self.specs, alt, id).is_some();
                let is_lenient = (message.may_be_untimely && !is_extra_round) || self.is_example(alt) || is_in_proxy;
                let may_be_untimely = is_lenient && message.polarity != Polarity::Forbidden;
                let is_elsewhere = self.round.is_foreign && message.polarity == Polarity::Forbidden;
                if message.part != known.part
                    || is_elsewhere
                    || message.polarity == Polarity::PartOfForbidden
                    || may_be_untimely
                {
                    continue;
                }
                let Some(fit) = self.fits(alt, instance, id, seen, is_extra_round) else { continue };
                let is_expected = message.polarity != Polarity::Forbidden;
                if is_expected && is_within_platform(self.step.linkage, seen.call, self.step.host) {
                    continue;
                }
                if message.polarity != Polarity::Forbidden || self.meets_checks(alt, instance, id, fit, seen) {
                    return Relation::Untimely(id);
                }
            }
        }
        if is_in_proxy { Relation::Excused } else { Relation::Unrelated }
    }

    pub fn meets_checks(
        &mut self,
        alt: &Alternative,
        instance: InstanceId,
        id: MessageId,
        fit: Fit,
        seen: &Seen<'_>,
    ) -> bool {
        let mut trial = self.spare.copy(alt);
        self.bind_ends(&mut trial, instance, id, fit, seen);
        let meets = self.compare(&mut trial, instance, id, seen).is_ok();
        self.discard(trial);
        meets
    }

    pub fn is_ignored(&self, alt: &Alternative, seen: &Seen<'_>) -> bool {
        seen.dispatch.ignored.iter().any(|&(diagram, lifeline)| {
            let mut instances =
                alt.instances.iter().enumerate().filter(|(_, used)| used.is_live && used.diagram == diagram);
            instances.any(|(instance, _)| match (seen.call.receiver, alt.slots(instance)[lifeline].as_object()) {
                (Some(receiver), Some(bound)) => receiver.id == bound.id,
                (Some(receiver), None) => self.holders(alt, instance, receiver.id).next().is_none(),
                (None, _) => true,
            })
        })
    }

    /// Whether two alternatives give one lifeline different objects, or one object different lifelines.
    fn disagree(&self, one: &Alternative, other: &Alternative) -> bool {
        let lifelines = &self.specs.diagrams[one.instances[0].diagram].lifelines;
        (0..lifelines.len()).filter(|&id| lifelines[id].ty.is_some()).any(|id| {
            one.slots(0)[id].as_object().is_some_and(|object| {
                other.slots(0)[id].as_object().is_some_and(|theirs| theirs.id != object.id)
                    || self.holders(other, 0, object.id).any(|holder| holder != id)
            })
        })
    }
}
