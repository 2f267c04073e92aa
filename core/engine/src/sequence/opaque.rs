//! Calls that a mock answers, or an excluded class: each is a message, but what is drawn beneath it does not happen.
//!
//! A mock that is not drawn may stand in the way of an indirect call. So when one has answered, each alternative that
//! waits for such a call gets a copy that does without it. That copy must still make the calls that follow, and if it
//! alone gets to the end, the scenario is inconclusive.

use compile::sequence::graph::{Kind, Message, MessageId, NodeId, Origin, Start};
use compile::term::{Outcome, Term};
use ocl::Value;
use smallvec::SmallVec;

use super::alternative::{Alternative, Reading, StrandId, Task};
use super::fit::Seen;
use super::matcher::{Matcher, add_once};
use crate::link::senders::is_within_platform;

/// How many alternatives of a scenario may do without indirect calls. A loop could make any number.
const MOST_ASSUMED: usize = 32;

impl Matcher<'_, '_> {
    /// Before an event, allows for the calls that mocks have answered since the last.
    #[inline]
    pub fn pass_mocks(&mut self, alternatives: &mut Vec<Alternative>) {
        let answered = self.step.mocked_calls();
        // Each thread has a count of its own, so after another's event any mock at all may have answered.
        let thread = self.step.thread();
        let is_elsewhere = std::mem::replace(&mut self.round.mocks.thread, thread) != thread;
        let has_grown = |before| if is_elsewhere { before + answered > 0 } else { before != answered };
        if self.round.mocks.answered.replace(answered).is_some_and(has_grown) {
            self.round.mocks.came_after_post = true;
            self.assume_hidden_calls(alternatives);
        }
    }

    #[cold]
    fn assume_hidden_calls(&mut self, alternatives: &mut Vec<Alternative>) {
        let (losses, mut at) = (self.round.losses.len(), 0);
        while let Some(alt) = alternatives.get(at) {
            let strands: SmallVec<[StrandId; 2]> = alt.callable().filter(|&it| self.awaits_indirect(alt, it)).collect();
            let assumed = alternatives.iter().filter(|alt| alt.status.is_assumed).count();
            if !strands.is_empty() && (self.is_example(alt) || assumed >= MOST_ASSUMED) {
                self.round.mocks.may_hide = true;
                break;
            }
            for strand in strands {
                let mut copy = self.spare.copy(&alternatives[at]);
                self.forget(&mut copy, strand, alternatives[at].strands[strand].node);
                if !std::mem::replace(&mut copy.status.is_assumed, true) {
                    copy.status.first_skipped = alternatives[at].strands[strand].node;
                }
                copy.duties.retain(|duty| duty.strand != strand || !matches!(duty.task, Task::Guard(_)));
                self.step_over(&mut copy, strand);
                for next in self.settled(copy) {
                    add_once(alternatives, next, &mut self.spare.alternatives);
                }
            }
            at += 1;
        }
        self.spare.alternatives.extend(self.round.losses.drain(losses..).map(|(_, alt)| alt));
    }

    fn awaits_indirect(&self, alt: &Alternative, strand: StrandId) -> bool {
        let node = &self.specs.nodes[alt.strands[strand].node];
        matches!(node.kind, Kind::Call(message) if matches!(self.specs.messages[message].origin, Origin::Indirect(_)))
            && !alt.is_forbidden()
            && !alt.open.is_empty()
            && !self.must_wait(alt, strand, node.senders)
    }

    /// Whether a call that can be the first message says anything about the classes that are checked.
    pub fn may_open(&mut self, first: MessageId, start: Start, seen: &Seen<'_>) -> bool {
        let (linkage, is_from_lifeline) = (self.step.linkage, self.specs.messages[first].sender().is_some());
        if !is_from_lifeline && start != Start::Standing {
            return !seen.dispatch.is_opaque && !is_within_platform(linkage, seen.call, self.step.host);
        }
        !linkage.types.excludes_any() || self.sender(seen).ty().is_none_or(|sender| !linkage.types.is_excluded(sender))
    }

    /// Whether the node is drawn beneath an opaque call that the strand is in.
    #[inline]
    pub fn is_hidden(&self, alt: &Alternative, strand: StrandId, node: NodeId) -> bool {
        alt.is_in_opaque_call() && !alt.is_forbidden() && self.lies_beneath(alt, strand, node)
    }

    #[cold]
    fn lies_beneath(&self, alt: &Alternative, strand: StrandId, node: NodeId) -> bool {
        let instance = alt.strands[strand].instance;
        let Some(call) = alt.visible(strand).next().filter(|call| call.is_opaque) else { return false };
        let opaque = &self.specs.messages[call.message];
        // The call itself, and those that are drawn as its receiver's own so far.
        let since = self.specs.messages[call.message..self.specs.diagrams[opaque.diagram].messages.end].iter();
        let mut calls = since.filter(|message| {
            call.instance == instance
                && message.node < node
                && (message.node == opaque.node || message.from == Some(opaque.to))
        });
        match &self.specs.nodes[node].kind {
            Kind::Call(_) | Kind::Post(_) | Kind::Ref(_) | Kind::Bind(..) | Kind::Continuation(..) => {
                calls.any(|message| node <= message.until) || !self.may_return(alt, strand, instance, node)
            }
            Kind::Return(reply) => self.answered(alt, strand, reply) != Some(call) && calls.nth(1).is_some(),
            Kind::Block(..) => calls.nth(1).is_some() && alt.status.has_skipped,
            Kind::Invariant(invariant) => calls.any(|message| invariant.over.has(message.to)),
            _ => false,
        }
    }

    /// Makes unknown whatever a node that is passed over would have set, so that later checks of it are left open.
    #[cold]
    pub fn forget(&self, alt: &mut Alternative, strand: StrandId, node: NodeId) {
        if !std::mem::replace(&mut alt.status.has_skipped, true) {
            alt.status.first_skipped = node;
        }
        let slots = alt.slots_mut(alt.strands[strand].instance);
        let stored = |check: &Term| if let Term::Store(slot, _) = check { Some(*slot) } else { None };
        let returned = |expected: &Outcome| if let Outcome::Returns(check) = expected { stored(check) } else { None };
        let unbound = |message: &Message, slots: &[Value]| {
            Some(message.to).filter(|&to| message.creates || slots[to] == Value::Null)
        };
        let set: SmallVec<[usize; 4]> = match &self.specs.nodes[node].kind {
            Kind::Call(message) => {
                let message = &self.specs.messages[*message];
                let arguments = message.arguments.iter().filter_map(stored);
                arguments.chain(message.outcome.as_ref().and_then(returned)).chain(unbound(message, slots)).collect()
            }
            Kind::Return(reply) => returned(&reply.expected).into_iter().collect(),
            Kind::Ref(reference) => stored(&reference.result).into_iter().collect(),
            Kind::Bind(lifeline, _) | Kind::Continuation(_, lifeline) => [*lifeline].into_iter().collect(),
            Kind::Block(block, _) => block.writes().into(),
            _ => Default::default(),
        };
        set.into_iter().for_each(|slot| slots[slot] = Value::Unknown);
    }
}

impl Reading {
    #[inline]
    pub fn is_in_opaque_call(&self) -> bool {
        self.open.last().is_some_and(|call| call.is_opaque)
    }
}
