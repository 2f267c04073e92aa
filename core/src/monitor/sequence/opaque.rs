//! Calls that a mock answers, or an excluded class: each is a message, but what is drawn beneath it does not happen.

use smallvec::SmallVec;

use super::alternative::{Alternative, Reading, StrandId};
use super::fit::Seen;
use super::matcher::Matcher;
use crate::compile::sequence::graph::{Check, Expected, Kind, Message, MessageId, NodeId, Start};
use crate::event::Sender;
use crate::ocl::Value;

impl Matcher<'_, '_> {
    /// Whether a call that can be the first message says anything about the classes that are checked.
    pub fn may_open(&mut self, first: MessageId, start: Start, seen: &Seen<'_>) -> bool {
        let (linkage, is_from_lifeline) = (self.step.linkage, self.specs.messages[first].sender().is_some());
        if !is_from_lifeline && start != Start::Standing {
            return !seen.dispatch.is_opaque && !linkage.is_within_platform(seen.call, self.step.host);
        }
        !linkage.excludes_any()
            || match self.sender(seen) {
                Sender::Object(sender) => !linkage.is_excluded(sender.ty),
                Sender::Type(sender) => !linkage.is_excluded(sender),
                Sender::Unknown => true,
            }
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
        if !core::mem::replace(&mut alt.status.has_skipped, true) {
            alt.status.first_skipped = node;
        }
        let slots = alt.slots_mut(alt.strands[strand].instance);
        let stored = |check: &Check| if let Check::Store(slot, _) = check { Some(*slot) } else { None };
        let returned = |expected: &Expected| if let Expected::Returns(check) = expected { stored(check) } else { None };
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
