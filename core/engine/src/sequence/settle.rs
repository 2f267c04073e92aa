//! Moves an alternative through everything that is no event, splitting it at each choice.

use compile::sequence::graph::{Kind, Lifelines, NodeId, Post};
use ocl::{Block, Effect, Halt};
use report::Notice;

use super::alternative::{Alternative, Entry, Forbidden, InstanceId, State, Strand, StrandId, Task};
use super::board::PendingMessage;
use super::branches::join;
use super::matcher::{Failure, Limit, Matcher, add_once};

/// How many alternatives may be tried at one event, for each that may live.
const TRIES_PER_ALTERNATIVE: usize = 64;

/// Where a node has left a strand.
pub(super) enum Advance {
    To(NodeId),
    /// The strand is no longer moving, or has been put elsewhere.
    Handled,
    /// The alternative has split, and its parts are queued.
    Split,
    /// It leads to nothing that another alternative does not.
    Redundant,
}

impl Matcher<'_, '_> {
    /// Adds to the survivors every way in which the alternative can get to its next events.
    pub fn settle(&mut self, alt: Alternative) {
        self.spare.moving.push(alt);
        let mut tries = self.step.linkage.compiled().limits.alternatives.saturating_mul(TRIES_PER_ALTERNATIVE);
        // The one that is furthest behind goes first, so that ways which meet again are merged before they split again.
        let place = |alt: &Alternative| moving(alt).map(|strand| alt.strands[strand].node);
        while let Some(next) = (0..self.spare.moving.len()).min_by_key(|&at| place(&self.spare.moving[at])) {
            let alt = self.spare.moving.remove(next);
            if tries == 0 || self.round.fatal.is_some() {
                self.round.fatal.get_or_insert(Failure::Limit(Limit::Alternatives));
                self.discard(alt);
            } else {
                tries -= 1;
                self.run(alt);
            }
        }
    }

    /// Like [`settle`](Self::settle), but gives the results instead of keeping them.
    pub fn settled(&mut self, alt: Alternative) -> Vec<Alternative> {
        let earlier = std::mem::take(&mut self.round.survivors);
        self.settle(alt);
        std::mem::replace(&mut self.round.survivors, earlier)
    }

    pub fn queue(&mut self, alt: Alternative) {
        add_once(&mut self.spare.moving, alt, &mut self.spare.alternatives);
    }

    fn run(&mut self, mut alt: Alternative) {
        let mut is_first = true;
        while let Some(strand) = moving(&alt) {
            let kind = &self.specs.nodes[alt.strands[strand].node].kind;
            if !std::mem::take(&mut is_first) && !self.spare.moving.is_empty() && matches!(kind, Kind::Choice(_)) {
                return self.queue(alt);
            }
            match self.pass(&mut alt, strand) {
                Ok(Advance::To(node)) => alt.strands[strand].node = node,
                Ok(Advance::Handled) => {}
                Ok(Advance::Split) => return self.queue(alt),
                Ok(Advance::Redundant) => return self.discard(alt),
                Err(failure) => return self.lose(failure, alt),
            }
        }
        self.keep(alt);
    }

    fn pass(&mut self, alt: &mut Alternative, strand: StrandId) -> Result<Advance, Failure> {
        let Strand { node: id, instance, .. } = alt.strands[strand];
        let node = &self.specs.nodes[id];
        let is_hidden = self.is_hidden(alt, strand, id);
        if is_hidden || self.is_bypassed(alt, strand, id) {
            if is_hidden || alt.status.has_skipped {
                self.forget(alt, strand, id);
            }
            alt.duties.retain(|duty| duty.strand != strand || !matches!(duty.task, Task::Guard(_)));
            return Ok(Advance::To(node.next));
        }
        if self.rests(alt, strand) {
            alt.strands[strand].state = State::Resting;
            return Ok(Advance::Handled);
        }
        match &node.kind {
            Kind::Return(_) if alt.status.is_assumed => self.forget(alt, strand, id),
            Kind::Call(_) | Kind::Return(_) | Kind::Jump => {}
            Kind::Post(post) => self.post(alt, (instance, id), post)?,
            Kind::Bind(lifeline, value) => {
                let value = self.evaluate(alt, instance, value)?;
                self.store(alt, instance, *lifeline, value);
                self.check_binding(alt, instance, *lifeline, node.span)?;
            }
            &Kind::Continuation(from, to) => {
                return Ok(self.continue_call(alt, strand, from, to).unwrap_or(Advance::To(node.next)));
            }
            Kind::Invariant(_) => alt.add_duty(strand, Task::Invariant(id)),
            Kind::Block(block, _) => self.execute(alt, instance, block)?,
            Kind::Ref(reference) => return self.enter(alt, strand, reference),
            Kind::Choice(branches) => return Ok(self.choose(alt, strand, branches)),
            Kind::Loop(repeat) => return Ok(self.repeat(alt, strand, repeat)),
            Kind::LoopEnd(head) => {
                if let Kind::Loop(repeat) = &self.specs.nodes[*head].kind {
                    let counter = std::mem::take(&mut alt.counters[alt.instances[instance].counters + repeat.counter]);
                    alt.reach(repeat.counts[counter.rounds.min(2) as usize]);
                }
            }
            Kind::Break(end) => {
                for finally in self.specs.diagrams[alt.instances[instance].diagram].finallys.clone() {
                    let skipped = &self.specs.finallys[finally];
                    if (skipped.scope..skipped.nodes.start).contains(&id) && skipped.nodes.end <= *end {
                        alt.add_duty(strand, Task::Skipped(finally));
                    }
                }
            }
            Kind::Fork(branches) => {
                alt.strands[strand].state = State::Forked;
                for branch in branches {
                    let operand = alt.add_strand(strand, instance, branch.to);
                    self.take(alt, operand, branch);
                }
                return Ok(Advance::Handled);
            }
            Kind::Join => return Ok(join(alt, strand, node.next)),
            Kind::Critical => alt.strands[strand].critical += 1,
            Kind::CriticalEnd => {
                alt.strands[strand].critical = alt.strands[strand].critical.saturating_sub(1);
                alt.status.exclusive.take_if(|holder| *holder == strand && alt.strands[strand].critical == 0);
            }
            Kind::Neg => self.forbid(alt, strand),
            Kind::NegEnd => {
                if let Some(Forbidden { tag, has_begun: true }) = alt.status.forbidden {
                    let last = self.round.matched.map_or(id, |(message, _)| self.specs.messages[message].node);
                    let completed = self.spare.copy(alt);
                    self.round.completed.push((tag, last, completed));
                }
                return Ok(Advance::Redundant);
            }
            Kind::FinallyEnd(finally) => {
                let is_its_own =
                    alt.duties.iter().any(|duty| duty.strand == strand && duty.task == Task::Cleaned(*finally));
                if alt.status.detour == Some(strand) && is_its_own {
                    self.check_guards(alt, strand, |_, _, _| true)?;
                    alt.remove_strand(strand);
                    return Ok(Advance::Handled);
                }
            }
            Kind::End => return self.end(alt, strand),
        }
        Ok(Advance::To(node.next))
    }

    /// Whether the call that the node is drawn beneath is over, or was never made.
    pub fn is_bypassed(&self, alt: &Alternative, strand: StrandId, node: NodeId) -> bool {
        let within = self.specs.nodes[node].within;
        within != Lifelines::NONE && !self.is_beneath(alt, strand, within)
    }

    /// Whether the strand needs an event to get past its node.
    fn rests(&self, alt: &Alternative, strand: StrandId) -> bool {
        let Strand { node: id, instance, .. } = alt.strands[strand];
        let node = &self.specs.nodes[id];
        match &node.kind {
            Kind::Call(_) => true,
            Kind::Return(reply) => self.answered(alt, strand, reply).is_some(),
            Kind::Block(_, unfinished) => {
                alt.visible(strand).next().is_some_and(|call| Some(call.message) == *unfinished)
                    && !matches!(self.specs.nodes[node.next].kind, Kind::Return(_))
                    && self.may_return(alt, strand, instance, id)
            }
            // It is due as early as can be, in case another thread is quick.
            Kind::Post(post) if !post.awaited.iter().any(|(_, value)| value.asks_host()) => false,
            Kind::Post(_)
            | Kind::Bind(..)
            | Kind::Continuation(..)
            | Kind::Ref(_)
            | Kind::Choice(_)
            | Kind::Loop(_)
            | Kind::Fork(_)
            | Kind::End => self.must_wait(alt, strand, node.senders),
            _ => false,
        }
    }

    fn post(
        &mut self,
        alt: &mut Alternative,
        (instance, node): (InstanceId, NodeId),
        post: &Post,
    ) -> Result<(), Failure> {
        let (Kind::Call(message), false) = (&self.specs.nodes[post.call].kind, alt.is_forbidden()) else {
            return Ok(());
        };
        let mut values = alt.slots(instance).to_vec();
        for (slot, value) in &post.awaited {
            values[*slot] = self.evaluate(alt, instance, value)?;
        }
        self.time(alt, (instance, node), None)?;
        let timers = self.pass_timers_on(alt, instance, node);
        // Alternatives that send the same are told apart by later events, and must not await two calls meanwhile.
        let is_free = |pending: &PendingMessage| !alt.journal.contains(&Entry::Sent(pending.serial));
        let mut posted = self.round.posted.iter();
        let known = posted.find(|pending| {
            pending.message == *message && (&pending.values, &pending.timers) == (&values, &timers) && is_free(pending)
        });
        let serial = known.map(|pending| pending.serial).unwrap_or_else(|| {
            let serial = self.round.next_serial();
            self.round.posted.push(PendingMessage { serial, message: *message, values, timers, deadline: None });
            serial
        });
        alt.journal.push(Entry::Sent(serial));
        Ok(())
    }

    fn execute(&mut self, alt: &mut Alternative, instance: InstanceId, block: &Block) -> Result<(), Failure> {
        let (mut effects, diagram) = (std::mem::take(&mut self.spare.effects), alt.instances[instance].diagram);
        let halt = self.env().execute(block, alt.slots_mut(instance), &mut effects);
        let spec = || self.step.linkage.compiled().spec(self.specs.diagrams[diagram].spec).name.clone();
        let notices = effects.drain(..).filter_map(|effect| match effect {
            Effect::Print(text) => Some(Notice::Print(text)),
            Effect::Signal(name) => Some(Notice::Signal { spec: spec(), name }),
            Effect::Stop => Some(Notice::Stop { spec: spec() }),
            Effect::Held | Effect::Notify { .. } => None,
        });
        alt.journal.extend(notices.map(Entry::Notice));
        self.spare.effects = effects;
        self.round.has_stored |= !block.writes().is_empty();
        match halt {
            Ok(()) => {
                let span = self.step.linkage.compiled().spec(self.specs.diagrams[diagram].spec).span;
                block.writes().iter().try_for_each(|&slot| self.check_binding(alt, instance, slot, span))
            }
            Err(Halt::Assertion(span, explanation)) => Err(Failure::Assertion(span, explanation)),
            Err(Halt::Fault(fault)) => Err(fault.into()),
        }
    }
}

fn moving(alt: &Alternative) -> Option<StrandId> {
    alt.strands.iter().position(|strand| strand.state == State::Moving)
}
