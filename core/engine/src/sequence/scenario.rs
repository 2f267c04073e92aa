//! One run through a diagram: its live alternatives, and the verdict when they run out or finish.

use base::event::{ObjectId, ThreadId};
use compile::sequence::graph::{DiagramId, MessageId, NodeId, Start};
use ocl::{Env, Slot, Value};

use super::alternative::{Alternative, Entry, Mode, Reading, State, Strand, Task};
use super::board::{Change, GroupId};
use super::example::Attempt;
use super::explain::{Occasion, report};
use super::history::{Happened, History};
use super::matcher::{Failure, Limit, Matcher, Round, Spare};
use super::timers::abandon;
use crate::frame::{CallNumber, Deadline, Details, FindingKey, Step};

/// The thread that began a scenario, and how many it had begun by then.
pub(super) type Key = (ThreadId, u64);

/// A scenario is large, and moves from list to list.
pub(super) type Boxed = Box<Scenario>;

#[derive(Clone, Default)]
pub(super) struct Scenario {
    /// The diagram that gets its verdict.
    pub diagram: DiagramId,
    pub key: Key,
    /// Several threads work on it. See [`tasks`](super::tasks).
    pub is_shared: bool,
    /// It has handed work on.
    pub has_tasks: bool,
    pub deadline: Option<Deadline>,
    pub source: Source,
    pub alternatives: Vec<Alternative>,
    pub round: Round,
    pub history: History,
    pub attempt: Attempt,
    /// A call that would have been the due arrow, had it been direct.
    pub indirect: Option<(MessageId, Happened)>,
    /// The last drawn call that was passed over because it came out of turn.
    pub out_of_turn: Option<Happened>,
    /// The violation that a task's call was, should the scenario turn out to have needed it. See [`foreign`](super::foreign).
    pub suspect: Option<Box<(FindingKey, Details)>>,
    /// Set once the scenario has parts on other threads.
    pub group: Option<GroupId>,
    /// For a standing prohibition, the number of the call that it is looked for in.
    pub ends_with: Option<CallNumber>,
    /// The number of the innermost call that an alternative has open.
    pub innermost: Option<CallNumber>,
    /// If it is between calls and has bound every lifeline, a bit for each object.
    pub sieve: Option<u64>,
    /// An alternative that was lost without being wrong. A later violation might be its doing.
    doubt: Option<(Failure, Alternative)>,
    /// The asynchronous messages that only some alternatives have sent.
    pub tentative: Vec<u64>,
    pub pinned: Vec<ObjectId>,
    pub unpinned: Vec<ObjectId>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Source {
    /// Its first call started it.
    #[default]
    Call,
    Armed(u64),
    /// It is what lies beneath an asynchronous message of another.
    Awaited,
}

/// How a scenario has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Conclusion {
    Held,
    Violated,
    /// In an error, or inconclusively.
    Unchecked,
    /// Without a verdict, as when it is disarmed.
    Dropped,
}

pub(super) fn sieve_bit(object: ObjectId) -> u64 {
    1 << (object.0 % 64)
}

impl Scenario {
    pub fn matcher<'m, 's>(
        &'m mut self,
        spare: &'m mut Spare,
        step: &'m mut Step<'s>,
    ) -> (Matcher<'m, 's>, &'m mut Vec<Alternative>) {
        let specs = &step.linkage.compiled().sequences;
        (Matcher { specs, step, spare, round: &mut self.round }, &mut self.alternatives)
    }

    /// Puts a scenario without alternatives at the first node of a part of a diagram, with some variables set.
    pub fn begin(
        &mut self,
        (diagram, part): (DiagramId, NodeId),
        values: impl Iterator<Item = (Slot, Value)>,
        spare: &mut Spare,
        step: &mut Step<'_>,
    ) {
        let (mut matcher, alternatives) = self.matcher(spare, step);
        let (specs, mut alt) = (matcher.specs, matcher.spare.copy(&Reading::default()));
        alt.add_instance(specs, diagram, None);
        alt.instances[0].part = part;
        alt.strands.push(Strand { node: part, instance: 0, parent: None, state: State::Moving, critical: 0 });
        values.for_each(|(slot, value)| matcher.store(&mut alt, 0, slot, value));
        let is_whole = part == specs.diagrams[diagram].nodes.start;
        let mut parameters = specs.diagrams[diagram].parameters.iter();
        let bound = parameters.try_for_each(|&slot| matcher.check_binding(&alt, 0, slot, specs.nodes[part].span));
        match bound.and_then(|()| if is_whole { matcher.initialize(&mut alt, 0) } else { Ok(()) }) {
            Ok(()) => matcher.settle(alt),
            Err(failure) => matcher.lose(failure, alt),
        }
        std::mem::swap(alternatives, &mut matcher.round.survivors);
    }

    /// Whether the diagram's `when` is true of the first call, which the round has just taken. If it cannot be
    /// evaluated, the scenario starts and fails with that.
    pub fn meets_when(&mut self, spare: &mut Spare, step: &mut Step<'_>) -> bool {
        let Some(when) = &step.linkage.compiled().sequences.diagrams[self.diagram].when else { return true };
        let (matcher, _) = self.matcher(spare, step);
        let Round { survivors, losses, completed, fatal, .. } = &mut *matcher.round;
        let taken = completed.iter().map(|(.., alt)| alt).chain(survivors.iter().filter(|alt| !alt.open.is_empty()));
        let Some(alt) = taken.chain(losses.iter().map(|(_, alt)| alt)).next() else { return true };
        Env::new(matcher.step.linkage, matcher.step.host).test(when, alt.slots(0)).unwrap_or_else(|fault| {
            *fatal = Some(fault.into());
            true
        })
    }

    /// The number of its outermost open call.
    pub fn root(&self) -> Option<CallNumber> {
        self.alternatives.iter().filter_map(|alt| alt.open.first()).map(|call| call.number).min()
    }

    /// Whether the round leaves some reading of the scenario alive.
    pub fn survives(&self) -> bool {
        self.round.survivors.iter().any(|alt| !alt.is_forbidden())
    }

    /// Makes the round's survivors the scenario's alternatives. Gives how it ends, if it does.
    pub fn commit(&mut self, occasion: Occasion<'_>, spare: &mut Spare, step: &mut Step<'_>) -> Option<Conclusion> {
        if self.is_overdue(step) {
            return Some(Conclusion::Violated);
        }
        let is_standing = step.linkage.compiled().sequences.diagrams[self.diagram].start == Start::Standing;
        self.rule_out(is_standing, spare);
        if step.linkage.compiled().sequences.diagrams[self.diagram].is_example
            && let Some(ending) = self.judge_example(occasion, spare, step)
        {
            return Some(ending);
        }
        if self.has_sent_too_much() {
            self.round.fatal = Some(Failure::Limit(Limit::Undecided));
        }
        if self.round.fatal.is_some() || !self.survives() {
            return Some(self.fail(occasion, spare, step));
        }
        if self.round.was_due {
            self.indirect = None;
            self.doubt.take_if(|(failure, _)| failure.is_error());
        }
        if self.round.has_doubled {
            self.note_suspect(occasion, step);
        }
        while let Some((failure, alt)) = self.round.losses.pop() {
            if self.doubt.is_none() && !failure.is_violation() && !self.matcher(spare, step).0.is_implausible(&alt) {
                self.doubt = Some((failure, alt));
            } else {
                spare.alternatives.push(alt);
            }
        }
        if let (Occasion::Call(call, number), Some(matched)) = (occasion, self.round.matched.or(self.round.counted)) {
            self.history.call(call, number, matched);
        }
        std::mem::swap(&mut self.alternatives, &mut self.round.survivors);
        self.post(spare, step);
        self.round.clear(spare);
        if self.alternatives.iter().all(|alt| alt.is_finished() && !alt.is_forbidden()) {
            return Some(if is_standing { Conclusion::Dropped } else { self.conclude(occasion, spare, step) });
        }
        self.publish(spare, step);
        self.pin(step);
        self.watch_timers(step);
        self.innermost = self.alternatives.iter().filter_map(|alt| Some(alt.open.last()?.number)).max();
        self.sieve = if self.innermost.is_none() { self.sift(step) } else { None };
        None
    }

    /// Ends the scenario where it stands. It holds if some alternative is complete.
    pub fn conclude(&mut self, occasion: Occasion<'_>, spare: &mut Spare, step: &mut Step<'_>) -> Conclusion {
        let is_complete =
            |alt: &Alternative| alt.is_finished() && alt.status.mode == Mode::Normal && !alt.is_forbidden();
        let confirms = |alt: &Alternative| is_complete(alt) && !alt.status.is_assumed && alt.status.doubt.is_none();
        if self.alternatives.iter().any(confirms) {
            // What the tasks did counts for coverage, if it fits.
            let heeds_tasks = self.alternatives.iter().any(|alt| confirms(alt) && !alt.status.ignores_tasks);
            let confirms = |alt: &Alternative| confirms(alt) && alt.status.ignores_tasks != heeds_tasks;
            spare.alternatives.extend(self.alternatives.extract_if(.., |alt| !confirms(alt)));
            while let [first, .., last] = &mut self.alternatives[..] {
                first.absorb(last);
                spare.alternatives.extend(self.alternatives.pop());
            }
            self.publish(spare, step);
            return Conclusion::Held;
        }
        if let Some(alt) = self.alternatives.iter().find(|alt| is_complete(alt)) {
            return report(self, &alt.status.doubt.map_or(Failure::Mocked, Failure::Doubt), Some(alt), occasion, step);
        }
        let Some(alt) = self.alternatives.iter().rfind(|alt| !alt.is_forbidden()) else { return Conclusion::Dropped };
        let failure = match alt.status.mode {
            Mode::Thrown(node) => Failure::Thrown(node),
            _ => Failure::Unfinished(alt.strands[alt.leaves().next().unwrap_or_default()].node),
        };
        report(self, &failure, Some(alt), occasion, step)
    }

    /// Lets go of all that an ended scenario holds, so that it can be used again.
    pub fn release(&mut self, ending: Conclusion, spare: &mut Spare, step: &mut Step<'_>) {
        let diagram = self.diagram;
        abandon(self.deadline.take(), step);
        if let Some(group) = self.group.take() {
            spare
                .changes
                .extend(self.tentative.drain(..).map(|serial| (diagram, group, Change::Withdraw(self.key, serial))));
            self.history.has_met_mock = self.round.mocks.came_after_post;
            let history = (self.source != Source::Awaited).then(|| self.history.clone());
            spare.changes.push((
                diagram,
                group,
                if ending == Conclusion::Held { Change::Held(history) } else { Change::Failed },
            ));
        } else if ending == Conclusion::Held {
            step.pass(step.linkage.compiled().sequences.diagrams[diagram].spec);
        }
        self.pinned.drain(..).for_each(|object| step.host.unpin(object));
        spare.alternatives.append(&mut self.alternatives);
        spare.alternatives.extend(self.doubt.take().map(|(_, alt)| alt));
        self.round.clear(spare);
        self.round.mocks = Default::default();
        self.round.receivers.values_mut().for_each(|receivers| receivers.clear());
        self.history.clear();
        (self.out_of_turn, self.suspect) = (None, None);
        (self.is_shared, self.has_tasks, self.round.is_foreign, self.round.has_doubled) = Default::default();
        (self.source, self.attempt, self.indirect, self.ends_with, self.innermost, self.sieve) = Default::default();
    }

    /// Applies the `neg`s that have come true, and forgets those that no longer can.
    fn rule_out(&mut self, is_standing: bool, spare: &mut Spare) {
        let Round { survivors, losses, completed, .. } = &mut self.round;
        let forbids = |alt: &Alternative, tag| alt.duties.iter().any(|duty| duty.task == Task::Forbid(tag));
        for (tag, node, follower) in completed.drain(..) {
            spare.alternatives.extend(survivors.extract_if(.., |alt| forbids(alt, tag)));
            losses.push((Failure::Forbidden(node), follower));
        }
        let mut at = 0;
        while let Some(alt) = survivors.get(at) {
            // A standing prohibition starts afresh at every call, so it needs only what has begun.
            let is_needed = alt.status.forbidden.is_none_or(|forbidden| {
                (forbidden.has_begun || !is_standing) && survivors.iter().any(|alt| forbids(alt, forbidden.tag))
            });
            if is_needed { at += 1 } else { spare.alternatives.push(survivors.remove(at)) }
        }
    }

    /// Reports the loss that says most.
    fn fail(&mut self, occasion: Occasion<'_>, spare: &mut Spare, step: &mut Step<'_>) -> Conclusion {
        if let Some(failure) = &self.round.fatal {
            return report(self, failure, None, occasion, step);
        }
        let mut losses = std::mem::take(&mut self.round.losses);
        losses.extend(self.doubt.take());
        let (mut matcher, _) = self.matcher(spare, step);
        let mut weight = |(failure, alt): &(Failure, Alternative)| {
            let kind = match failure {
                _ if failure.is_error() => 6,
                _ if !failure.is_violation() => 5,
                Failure::Forbidden(_) => 4,
                Failure::Value { .. } | Failure::Invariant(..) | Failure::Assertion(..) | Failure::Duration(..) => 3,
                Failure::Guard(..) | Failure::Passed(..) => 2,
                Failure::NoException(_) => 0,
                _ => 1,
            };
            // Of several arrows that were due, the last is the one that could not be skipped.
            let outermost = alt.leaves().filter_map(|strand| alt.positions(strand).last()).max();
            (kind > 1 || !matcher.is_implausible(alt), !(kind > 4 && matcher.is_implausible(alt)), kind, outermost)
        };
        let worst = (0..losses.len()).max_by_key(|&at| weight(&losses[at]));
        self.round.losses = losses;
        let Some((failure, alt)) = worst.map(|at| &self.round.losses[at]) else { return Conclusion::Dropped };
        for entry in &alt.journal {
            if let Entry::Notice(notice) = entry {
                self.notify(notice.clone(), step);
            }
        }
        report(self, failure, Some(alt), occasion, step)
    }

    fn sift(&self, step: &Step<'_>) -> Option<u64> {
        let (specs, mut sieve) = (&step.linkage.compiled().sequences, 0);
        for alt in &self.alternatives {
            for (id, instance) in alt.instances.iter().enumerate().filter(|(_, instance)| instance.is_live) {
                let lifelines = specs.diagrams[instance.diagram].lifelines.iter().zip(alt.slots(id));
                for (_, value) in lifelines.filter(|(lifeline, _)| lifeline.ty.is_some()) {
                    sieve |= sieve_bit(value.as_object()?.id);
                }
            }
        }
        Some(sieve)
    }
}
