//! What the end of a call does to a scenario's alternatives.

use base::event::{Datum, Object};
use base::names::NameId;
use base::source::Span;
use compile::sequence::graph::{Kind, Lifelines, NodeId, Reply};
use compile::term::Outcome;
use ocl::Value;

use super::alternative::{Activation, Alternative, Mode, State, StrandId, Task};
use super::matcher::{Compared, Failure, Matcher};
use crate::frame::{CallNumber, Exit};

impl<'s> Matcher<'_, 's> {
    /// Moves every alternative into the round, as the end of the call with this `number` leaves it.
    pub fn end_call(&mut self, alternatives: &mut Vec<Alternative>, number: CallNumber, exit: Exit<'_>) {
        self.pass_mocks(alternatives);
        let ends = |alt: &Alternative| alt.open.last().is_some_and(|call| call.number == number);
        let is_drawn = alternatives.iter().any(|alt| ends(alt) && !alt.is_forbidden() && self.draws(alt, exit));
        alternatives.sort_unstable_by_key(|alt| !alt.is_forbidden());
        for mut alt in alternatives.drain(..) {
            if !ends(&alt) {
                self.keep(alt);
            } else if let Err(failure) = self.time_exit(&mut alt, number, exit) {
                self.lose(failure, alt);
            } else if matches!(exit, Exit::Throw(_)) && (is_drawn || alt.is_forbidden()) && !self.draws(&alt, exit) {
                self.discard(alt);
            } else if alt.is_forbidden() {
                self.leave(alt, exit);
            } else {
                self.unwind(alt, exit);
            }
        }
    }

    /// Whether the diagram has this exception right here.
    pub fn draws(&self, alt: &Alternative, exit: Exit<'_>) -> bool {
        let (Exit::Throw(exception), Some(call)) = (exit, alt.open.last()) else { return false };
        let is_it = |expected: &Outcome| matches!(expected, Outcome::Throws(ty) if self.is_thrown(*ty, exception));
        let reply = self.reply(alt).map(|(_, reply)| &reply.expected);
        (alt.status.detour.is_some() || !matches!(alt.status.mode, Mode::Thrown(_)))
            && reply.into_iter().chain(&self.specs.messages[call.message].outcome).any(is_it)
            && self.due_beneath(alt).is_none()
    }

    fn is_thrown(&self, ty: Option<NameId>, exception: &Datum) -> bool {
        ty.is_none_or(
            |ty| matches!(exception, Datum::Object(exception) if self.step.linkage.types.covers(ty, exception.ty)),
        )
    }

    /// The strands that are inside the innermost open call.
    fn inside(alt: &Alternative) -> impl Iterator<Item = StrandId> + '_ {
        alt.leaves().filter(|&strand| alt.open.last().is_some_and(|call| alt.descends(strand, call.strand)))
    }

    fn reply_of(&self, alt: &Alternative, strand: StrandId) -> Option<&'s Reply> {
        let Kind::Return(reply) = &self.specs.nodes[alt.strands[strand].node].kind else { return None };
        (self.answered(alt, strand, reply) == alt.open.last()).then_some(reply)
    }

    /// The return of the innermost open call, if one is due.
    pub fn reply(&self, alt: &Alternative) -> Option<(StrandId, &'s Reply)> {
        Self::inside(alt).find_map(|strand| Some((strand, self.reply_of(alt, strand)?)))
    }

    /// A node that has to come before the innermost open call ends.
    pub fn due_beneath(&self, alt: &Alternative) -> Option<NodeId> {
        let mut others = Self::inside(alt).filter(|&strand| self.reply_of(alt, strand).is_none());
        let is_due =
            |&strand: &StrandId| !self.may_return(alt, strand, alt.strands[strand].instance, alt.strands[strand].node);
        others.find(is_due).map(|strand| alt.strands[strand].node)
    }

    /// Ends the innermost call as the diagram has it.
    pub fn leave(&mut self, mut alt: Alternative, exit: Exit<'_>) {
        match self.check_exit(&mut alt, exit) {
            Ok(()) => self.close(alt, exit),
            Err(failure) => self.lose(failure, alt),
        }
    }

    /// Takes the innermost call off, and lets the strands go on that waited for that.
    pub fn close(&mut self, mut alt: Alternative, exit: Exit<'_>) {
        if let Some(call) = alt.open.pop()
            && let (message, Exit::Throw(_)) = (&self.specs.messages[call.message], exit)
            && message.creates
        {
            self.store(&mut alt, call.instance, message.to, Value::Null);
        }
        for strand in 0..alt.strands.len() {
            if alt.is_leaf(strand) && (alt.status.mode == Mode::Normal || alt.status.detour.is_some()) {
                alt.strands[strand].state = State::Moving;
            }
        }
        self.settle(alt);
    }

    /// Lets an exception pass through an undrawn return, where the next thing drawn is that it goes further.
    pub fn propagate(&mut self, alt: &Alternative, exception: &Datum) {
        let is_passed_on = |matcher: &Self, node: NodeId| {
            matches!(&matcher.specs.nodes[node].kind, Kind::Return(Reply { expected: Outcome::Throws(ty), .. })
                if matcher.is_thrown(*ty, exception))
        };
        let is_undrawn = alt.open.last().is_some_and(|call| self.specs.messages[call.message].outcome.is_none());
        if !is_undrawn || alt.open.len() < 2 || self.reply(alt).is_some() || self.due_beneath(alt).is_some() {
            return;
        }
        let mut diagrams = alt.instances.iter().map(|instance| &self.specs.diagrams[instance.diagram]);
        if !diagrams.any(|diagram| diagram.nodes.clone().any(|node| is_passed_on(self, node))) {
            return;
        }
        let (earlier, copy) = (std::mem::take(&mut self.round.survivors), self.spare.copy(alt));
        self.close(copy, Exit::Throw(exception));
        for next in std::mem::replace(&mut self.round.survivors, earlier) {
            let goes_on = next.leaves().any(|strand| is_passed_on(self, next.strands[strand].node));
            if goes_on && !next.is_forbidden() { self.keep(next) } else { self.discard(next) }
        }
    }

    fn check_exit(&mut self, alt: &mut Alternative, exit: Exit<'_>) -> Result<(), Failure> {
        let Some(&call) = alt.open.last() else { return Ok(()) };
        if let Some(due) = self.due_beneath(alt) {
            return Err(Failure::Missing(due));
        }
        let (message, reply) = (&self.specs.messages[call.message], self.reply(alt));
        if let (true, Exit::Return(Datum::Object(made))) = (message.creates, exit) {
            self.round.has_stored |= created(alt, call.number, message.to, *made);
        }
        let mut result = Ok(());
        match reply {
            Some((strand, reply)) if reply.is_drawn => result = self.touch(alt, strand, message.ends()),
            _ => self.pass_undrawn(alt, &call)?,
        }
        if let Some(expected) = &message.outcome {
            result = result.and(self.compare_outcome(alt, &call, expected, exit, message.label));
        }
        let Some((strand, reply)) = reply else { return result };
        let span = self.specs.nodes[alt.strands[strand].node].span;
        let compared = self.compare_outcome(alt, &call, &reply.expected, exit, span);
        if !matches!(compared, Err(Failure::NoException(_))) {
            self.check_guards(alt, strand, |_, _, _| true)?;
        }
        result.and(compared)?;
        let position = (call.instance, alt.strands[strand].node);
        self.time(alt, position, None)?;
        self.round.was_due = true;
        self.round.advanced.extend(alt.status.forbidden.map(|forbidden| forbidden.tag));
        self.round.matched = Some((call.message, alt.open.len() - 1));
        alt.reach(reply.element);
        self.step_over(alt, strand);
        Ok(())
    }

    /// Checks what an undrawn return is the last chance for.
    pub fn pass_undrawn(&mut self, alt: &mut Alternative, call: &Activation) -> Result<(), Failure> {
        for strand in 0..alt.strands.len() {
            if alt.duties.is_empty() || !alt.is_leaf(strand) || !alt.descends(strand, call.strand) {
                continue;
            }
            self.check_invariants(alt, strand, |matcher, alt, duty, invariant| {
                invariant.is_last && matcher.is_on(alt, call, duty.instance, invariant.over)
            })?;
            self.check_guards(alt, strand, |matcher, alt, duty| match duty.task {
                Task::Guard(guard) | Task::Passed(guard, _) => {
                    let operand = matcher.specs.guards[guard].operand;
                    matcher.specs.nodes[operand].senders != Lifelines::OUTSIDE
                        && !matcher.may_return(alt, strand, duty.instance, operand)
                }
                _ => false,
            })?;
        }
        Ok(())
    }

    fn compare_outcome(
        &mut self,
        alt: &mut Alternative,
        call: &Activation,
        expected: &Outcome,
        exit: Exit<'_>,
        span: Span,
    ) -> Result<(), Failure> {
        match (expected, exit) {
            (Outcome::Returns(check), Exit::Return(value)) => {
                self.apply(alt, call.instance, check, Compared::Result(call.message), value)
            }
            (Outcome::Throws(_), Exit::Return(_)) => Err(Failure::NoException(span)),
            (_, Exit::Throw(_)) => Ok(()),
        }
    }
}

/// Binds the lifeline that the open call with this `number` creates, and says whether that is news.
pub(super) fn created(alt: &mut Alternative, number: CallNumber, lifeline: usize, object: Object) -> bool {
    let Some(call) = alt.open.last_mut().filter(|call| call.number == number && call.receiver.is_none()) else {
        return false;
    };
    call.receiver = Some(object);
    let instance = call.instance;
    alt.slots_mut(instance)[lifeline] = object.into();
    true
}
