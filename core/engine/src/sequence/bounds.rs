//! Holds a loop to its bounds, also where the rest of the diagram is no longer checked.

use compile::sequence::graph::{Kind, Loop, MessageId, NodeId, Specs};
use ocl::Value;

use super::alternative::{Alternative, Counter, Mode};
use super::fit::Seen;
use super::matcher::{Failure, Matcher};
use crate::link::senders::is_within_platform;

impl Matcher<'_, '_> {
    /// After an exception that is not drawn, counts the call as a round if its sender has caught that and tries again.
    /// Any call that is drawn outside a loop starts its count afresh. Says whether a count has changed.
    pub fn count_round(&mut self, alt: &Alternative, seen: &Seen<'_>) -> bool {
        let (specs, instance) = (self.specs, &alt.instances[0]);
        let diagram = &specs.diagrams[instance.diagram];
        if diagram.loops == 0 || diagram.is_example || !matches!(alt.status.mode, Mode::Thrown(_)) {
            return false;
        }
        let drawn = seen.dispatch.messages.iter().filter(|&&id| diagram.uses.contains(&specs.messages[id].diagram));
        let mut next = self.spare.copy(alt);
        for head in diagram.nodes.clone() {
            let Some((repeat, most)) = looping(specs, head).and_then(|it| Some((it, it.most?))) else { continue };
            let counter = &mut next.counters[instance.counters + repeat.counter];
            if drawn.clone().any(|&id| !(head..repeat.end).contains(&specs.messages[id].node)) {
                *counter = Counter::default();
            } else if let (Some(&id), 1) = (drawn.clone().next(), drawn.clone().count())
                && specs.messages[id].opens == Some(head)
                && specs.messages[id].marks_round
                && !self.is_ignored(alt, seen)
                && self.fits(alt, 0, id, seen, true).is_some()
            {
                *counter = Counter { rounds: counter.rounds + u32::from(!counter.is_empty), is_empty: false };
                if counter.rounds > most {
                    next.status.spent = Some(head);
                    self.lose(Failure::Unexpected(id), next);
                    return true;
                }
                self.round.counted = Some((id, usize::from(specs.messages[id].is_nested)));
            }
        }
        let has_counted = next.counters != alt.counters;
        if has_counted {
            self.keep(next)
        } else {
            self.discard(next)
        };
        has_counted
    }

    /// A call on another object than its lifeline's fits no arrow, and so is no round. But a loop that has made its first
    /// call on more objects than its bound allows has had too many rounds, however they are read. Says whether that is
    /// so now, and then no alternative is left.
    pub fn has_too_many_receivers(&mut self, alternatives: &[Alternative], seen: &Seen<'_>) -> bool {
        let (specs, Some(own)) = (self.specs, alternatives.first().map(|alt| alt.instances[0].diagram)) else {
            return false;
        };
        let diagram = &specs.diagrams[own];
        if diagram.loops == 0 || diagram.is_example {
            return false;
        }
        let mut drawn = seen.dispatch.messages.iter().filter(|&&id| diagram.uses.contains(&specs.messages[id].diagram));
        for (&head, receivers) in &mut self.round.receivers {
            let end = looping(specs, head).map_or(head, |repeat| repeat.end);
            if drawn.clone().any(|&id| !(head..end).contains(&specs.messages[id].node)) {
                receivers.clear();
            }
        }
        let (Some(&id), None, Some(receiver)) = (drawn.next(), drawn.next(), seen.call.receiver) else { return false };
        let message = &specs.messages[id];
        let head = message.opens.filter(|_| message.marks_round && message.diagram == own && !message.rebinds);
        let Some((head, most)) = head.and_then(|head| Some((head, looping(specs, head)?.most?))) else { return false };
        if message.sender().is_none_or(|from| from == message.to)
            || !message.binds.has(message.to)
            || seen.dispatch.ignored.iter().any(|&(diagram, _)| diagram == own)
            || self.round.receivers.get(&head).is_some_and(|known| known.contains(&receiver.id))
            || is_within_platform(self.step.linkage, seen.call, self.step.host)
        {
            return false;
        }
        let is_at_loop = |alt: &&Alternative| {
            let is_due = alt.callable().any(|strand| alt.strands[strand].node == message.node);
            !alt.is_forbidden()
                && (is_due || alt.status.spent == Some(head) || matches!(alt.status.mode, Mode::Thrown(_)))
        };
        let Some(alt) = alternatives.iter().find(is_at_loop) else { return false };
        let mut trial = self.spare.copy(alt);
        let bound = std::mem::replace(&mut trial.slots_mut(0)[message.to], Value::Null);
        if self.fits(&trial, 0, id, seen, false).is_some() {
            let receivers = self.round.receivers.entry(head).or_default();
            receivers.insert(receiver.id);
            if receivers.len() > most as usize {
                (trial.slots_mut(0)[message.to], trial.status.spent) = (bound, Some(head));
                self.lose(Failure::Unexpected(id), trial);
                return true;
            }
        }
        self.discard(trial);
        false
    }
}

fn looping(specs: &Specs, head: NodeId) -> Option<&Loop> {
    if let Kind::Loop(repeat) = &specs.nodes[head].kind { Some(repeat) } else { None }
}

/// The upper bound that the message would break, by beginning another round of a loop that has had its last.
pub(super) fn exceeded(specs: &Specs, alt: &Alternative, message: MessageId) -> Option<u32> {
    let (head, message) = (alt.status.spent?, &specs.messages[message]);
    let repeat = looping(specs, head)?;
    repeat.most.filter(|_| message.opens.is_some() && (head..repeat.end).contains(&message.node))
}

/// What to add to `… was due`, if that would have begun a round which the lower bound demands.
pub(super) fn shortfall(specs: &Specs, alt: &Alternative, due: NodeId) -> Option<String> {
    let Kind::Call(message) = specs.nodes[due].kind else { return None };
    let repeat = looping(specs, specs.messages[message].opens?)?;
    let strand = alt.strands.iter().find(|strand| strand.node == due)?;
    let Counter { rounds, is_empty } = alt.counters[alt.instances[strand.instance].counters + repeat.counter];
    (is_empty && repeat.least > 1 && rounds <= repeat.least)
        .then(|| format!(": the loop's lower bound is {}, and it has run {}", repeat.least, rounds - 1))
}
