//! Where a strand has more than one way to go: choices, loops, `par` and `neg`.

use compile::sequence::graph::{Branch, Lifelines, Loop, NodeId};
use ocl::{FaultKind, Value};

use super::alternative::{Alternative, Counter, Forbidden, Mode, State, Strand, StrandId, Task};
use super::matcher::Matcher;
use super::settle::Advance;

/// Past this lower bound, one round of a loop without an event stands for all that the bound needs.
const EMPTY_ROUNDS: u32 = 16;

impl Matcher<'_, '_> {
    pub fn choose(&mut self, alt: &mut Alternative, strand: StrandId, branches: &[Branch]) -> Advance {
        let Some((last, others)) = branches.split_last() else { return Advance::Redundant };
        for branch in others {
            let mut other = self.spare.copy(alt);
            self.take(&mut other, strand, branch);
            self.queue(other);
        }
        self.take(alt, strand, last);
        if others.is_empty() { Advance::Handled } else { Advance::Split }
    }

    pub fn take(&mut self, alt: &mut Alternative, strand: StrandId, branch: &Branch) {
        alt.strands[strand].node = branch.to;
        let is_left_out = |matcher: &Self, alt: &Alternative, node| {
            matcher.is_hidden(alt, strand, node) || (alt.status.has_skipped && matcher.is_bypassed(alt, strand, node))
        };
        if !is_left_out(self, alt, branch.to) {
            alt.reach(branch.element);
        }
        branch.guard.into_iter().for_each(|guard| alt.add_duty(strand, Task::Guard(guard)));
        for guard in branch.passes.clone() {
            if is_left_out(self, alt, self.specs.guards[guard].operand) {
                continue;
            }
            let condition = &self.specs.guards[guard].condition;
            match self.env().test(condition, alt.slots(alt.strands[strand].instance)) {
                Ok(true) => alt.add_duty(strand, Task::Passed(guard, true)),
                Err(fault) if fault.kind() == FaultKind::NotRecorded => {
                    alt.add_duty(strand, Task::Passed(guard, false))
                }
                _ => {}
            }
        }
    }

    pub fn repeat(&mut self, alt: &mut Alternative, strand: StrandId, repeat: &Loop) -> Advance {
        let Strand { node: head, instance, .. } = alt.strands[strand];
        let at = alt.instances[instance].counters + repeat.counter;
        let Counter { rounds, is_empty } = alt.counters[at];
        let mut may_end = rounds >= repeat.least;
        let mut may_go_on = repeat.most.is_none_or(|most| rounds < most);
        if is_empty {
            if rounds > repeat.least {
                return Advance::Redundant;
            }
            may_go_on = !may_end && (repeat.has_effects || repeat.least <= EMPTY_ROUNDS);
            may_end = !may_go_on;
        }
        if !may_go_on {
            alt.status.spent = Some(head).filter(|_| !is_empty).or(alt.status.spent);
            return Advance::To(repeat.end);
        }
        if may_end {
            let mut done = self.spare.copy(alt);
            done.strands[strand].node = repeat.end;
            self.queue(done);
        }
        let highest = repeat.most.unwrap_or(repeat.least.saturating_add(1).max(2));
        alt.counters[at] = Counter { rounds: highest.min(rounds.saturating_add(1)), is_empty: true };
        if repeat.locals != Lifelines::NONE {
            let lifelines = self.specs.diagrams[alt.instances[instance].diagram].lifelines.len();
            (0..lifelines)
                .filter(|&id| repeat.locals.has(id))
                .for_each(|id| self.store(alt, instance, id, Value::Null));
        }
        alt.duties.retain(|duty| match duty.task {
            Task::Cleaned(finally) | Task::Skipped(finally) if duty.instance == instance => {
                !(head..repeat.end).contains(&self.specs.finallys[finally].nodes.start)
            }
            _ => true,
        });
        self.take(alt, strand, &repeat.body);
        Advance::Split
    }

    /// Starts an alternative that follows what must not happen, and ties this one to it.
    pub fn forbid(&mut self, alt: &mut Alternative, strand: StrandId) {
        if alt.is_forbidden() || alt.status.mode != Mode::Normal {
            return;
        }
        let (tag, mut follower) = (self.round.next_serial(), self.spare.copy(alt));
        alt.add_duty(strand, Task::Forbid(tag));
        for other in (0..alt.strands.len()).filter(|&other| !alt.descends(strand, other)) {
            follower.strands[other].state = State::Done;
        }
        follower.duties.retain(|duty| matches!(duty.task, Task::Guard(_)));
        follower.strands[strand].node += 1;
        follower.status.forbidden = Some(Forbidden { tag, has_begun: false });
        self.queue(follower);
    }
}

/// Ends an operand of a `par`, and the `par` with the last of them.
pub(super) fn join(alt: &mut Alternative, strand: StrandId, after: NodeId) -> Advance {
    let parent = alt.strands[strand].parent.unwrap_or_default();
    if alt.status.detour == Some(strand) {
        alt.remove_strand(strand);
        return Advance::Handled;
    }
    alt.strands[strand].state = State::Done;
    if alt.strands.iter().all(|other| other.parent != Some(parent) || other.state == State::Done) {
        while let Some(operand) = alt.strands.iter().position(|other| other.parent == Some(parent)) {
            alt.remove_strand(operand);
        }
        (alt.strands[parent].node, alt.strands[parent].state) = (after, State::Moving);
    }
    Advance::Handled
}
