//! Relates the calls that are open to the node where a strand stands: what may start, and what may end.

use compile::sequence::graph::{Kind, Lifelines, NodeId, Reply};
use ocl::Value;

use super::alternative::{Activation, Alternative, InstanceId, StrandId};
use super::matcher::Matcher;

impl Matcher<'_, '_> {
    /// Whether an open call is on one of an instance's lifelines. One that another instance drew goes by its receiver.
    pub fn is_on(&self, alt: &Alternative, call: &Activation, instance: InstanceId, lifelines: Lifelines) -> bool {
        if call.instance == instance {
            return lifelines.has(self.specs.messages[call.message].to);
        }
        let all = self.specs.diagrams[alt.instances[instance].diagram].lifelines.iter().zip(alt.slots(instance));
        all.enumerate().filter(|&(id, _)| lifelines.has(id)).any(|(_, (lifeline, value))| {
            match (call.receiver, value) {
                (Some(receiver), Value::Object(bound)) => receiver.id == bound.id,
                (None, Value::Null) => lifeline.ty.is_some_and(|name| self.step.linkage.types.covers(name, call.ty)),
                _ => false,
            }
        })
    }

    /// Whether the strand is in a call on one of the lifelines.
    pub fn is_beneath(&self, alt: &Alternative, strand: StrandId, lifelines: Lifelines) -> bool {
        alt.visible(strand).any(|call| self.is_on(alt, call, alt.strands[strand].instance, lifelines))
    }

    /// Whether a call has to return before any message from these senders can start.
    pub fn must_wait(&self, alt: &Alternative, strand: StrandId, senders: Lifelines) -> bool {
        let instance = alt.strands[strand].instance;
        alt.visible(strand).next().is_some_and(|innermost| {
            !self.is_on(alt, innermost, instance, senders)
                && ((senders.meets(Lifelines::OUTSIDE) && innermost.instance == instance)
                    || self.is_beneath(alt, strand, senders))
        })
    }

    /// The open call that a drawn return answers.
    pub fn answered<'v>(&self, alt: &'v Alternative, strand: StrandId, reply: &Reply) -> Option<&'v Activation> {
        let (like, lifelines) = (&self.specs.messages[reply.answers], &self.specs.diagrams);
        let typed = |from: Option<usize>| from.filter(|&from| lifelines[like.diagram].lifelines[from].ty.is_some());
        alt.visible(strand).find(|call| {
            let message = &self.specs.messages[call.message];
            call.instance == alt.strands[strand].instance
                && (message.to, typed(message.from)) == (like.to, typed(like.from))
        })
    }

    /// Whether the strand's innermost call can end, undrawn, with `node` still to come in `instance`.
    pub fn may_return(&self, alt: &Alternative, strand: StrandId, instance: InstanceId, node: NodeId) -> bool {
        let mut calls = alt.visible(strand);
        let Some(call) = calls.next() else { return true };
        let (message, senders) = (&self.specs.messages[call.message], self.specs.nodes[node].senders);
        let mut around = std::iter::successors(Some((instance, node)), |&(inner, _)| alt.instances[inner].caller);
        let is_drawn_around =
            around.any(|(at, node)| at == call.instance && message.node < node && node <= message.until);
        let is_sender = |call: &Activation| {
            self.is_on(alt, call, instance, senders) || self.may_become_sender(alt, call, instance, node)
        };
        match &self.specs.nodes[node].kind {
            Kind::Return(reply) => self.answered(alt, strand, reply) != Some(call),
            // A used diagram's outside message lies in the call around the `ref`, unless it is for that very object.
            &Kind::Call(due) if senders == Lifelines::OUTSIDE && call.instance != instance => {
                let is_for_it = self.is_on(alt, call, instance, Lifelines::of(self.specs.messages[due].to));
                !is_drawn_around && (is_for_it || calls.any(|outer| outer.instance == call.instance))
            }
            _ if is_sender(call) => !is_drawn_around && calls.any(is_sender),
            _ => true,
        }
    }

    /// Whether a call around a `ref` is on an object that the used diagram's next message would take for its sender.
    fn may_become_sender(&self, alt: &Alternative, call: &Activation, instance: InstanceId, node: NodeId) -> bool {
        let (&Kind::Call(due), true) = (&self.specs.nodes[node].kind, call.instance != instance) else { return false };
        let due = &self.specs.messages[due];
        let unbound = due.sender().filter(|&from| alt.slots(instance)[from] == Value::Null);
        let ty = unbound.and_then(|from| self.specs.diagrams[due.diagram].lifelines[from].ty);
        ty.is_some_and(|name| self.step.linkage.types.covers(name, call.ty))
    }
}
