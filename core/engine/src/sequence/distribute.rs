//! The scenarios of one diagram on one thread: which of them a call is for, and when it starts another.

use compile::sequence::graph::{DiagramId, Kind, Literal, MessageId, Start};
use smallvec::SmallVec;

use super::explain::{Occasion, report};
use super::fit::Seen;
use super::history::Happened;
use super::matcher::{Failure, Limit};
use super::scenario::{Boxed, Conclusion, Key, Scenario, Source, sieve_bit};
use super::{Local, example};
use crate::frame::{CallNumber, Frame, Step};
use crate::link::sequence::Concern;

/// How many ended scenarios a thread keeps for their storage.
const RETIRED_KEPT: usize = 64;

/// How many scenarios of an example may be open on a thread. Most never get further, and each costs time at every
/// drawn call.
const ATTEMPTS_KEPT: usize = 64;

impl Local {
    pub(super) fn distribute(&mut self, concern: &Concern, seen: &Seen<'_>, step: &mut Step<'_>) {
        let (id, occasion) = (concern.diagram, Occasion::Call(seen.call, seen.number()));
        let diagram = &step.linkage.compiled().sequences.diagrams[id];
        let mut concerned = SmallVec::<[Key; 4]>::new();
        let (mut was_due, mut is_taken, mut opens_one, mut recurs) = (false, false, false, false);
        let owner = self.has_overlap.then(|| self.owner(id, seen));
        for scenario in &mut self.open[id] {
            if owner.is_some_and(|owner| !scenario.is_shared && !scenario.sees(seen, owner, diagram.is_example)) {
                continue;
            }
            if scenario
                .sieve
                .zip(seen.call.receiver)
                .is_some_and(|(sieve, receiver)| sieve & sieve_bit(receiver.id) == 0)
            {
                continue;
            }
            let (mut matcher, alternatives) = scenario.matcher(&mut self.spare, step);
            let is_concerned = if matcher.round.is_foreign {
                matcher.offer_foreign(alternatives, seen)
            } else {
                matcher.offer(alternatives, seen, false)
            };
            if !is_concerned {
                let may_be_untimely = |&message: &usize| matcher.specs.messages[message].may_be_untimely;
                let is_passed_over = diagram.is_example || seen.dispatch.messages.iter().any(may_be_untimely);
                // Once only readings that ignore tasks are left, a task's call is not passed over for its sender.
                let is_ignored = matcher.round.is_foreign
                    && alternatives.iter().all(|alt| alt.status.ignores_tasks || alt.is_forbidden());
                if !diagram.is_example && !is_ignored {
                    matcher.warn_of_other_receiver(alternatives, seen);
                    if let Some(message) = matcher.missed_by_sender(alternatives, seen) {
                        let reused = scenario.indirect.take().map(|(_, call)| call.into_storage()).unwrap_or_default();
                        scenario.indirect = Some((message, Happened::new(seen.call, seen.number(), reused)));
                    }
                }
                if is_passed_over && !concern.may_be_first && scenario.innermost.is_some() {
                    let reused = scenario.out_of_turn.take().map(Happened::into_storage).unwrap_or_default();
                    scenario.out_of_turn = Some(Happened::new(seen.call, seen.number(), reused));
                }
                scenario.round.clear(&mut self.spare);
                continue;
            }
            concerned.push(scenario.key);
            if scenario.round.is_foreign && !scenario.round.was_due {
                scenario.out_of_turn = Some(Happened::new(seen.call, seen.number(), Vec::new()));
            }
            // A call that one scenario of an example takes may still be the start of a better one.
            if scenario.source == Source::Call && scenario.round.was_due && !diagram.is_example {
                was_due = true;
                is_taken |= scenario.survives();
                opens_one |= scenario.survives() && scenario.innermost.is_none();
                recurs |=
                    scenario.survives() && scenario.round.matched.is_some_and(|it| is_recursion(id, it.0, seen, step));
            }
        }
        let mut fresh = None;
        let is_passed_on = || diagram.start == Start::Itself && is_opening(id, seen, step);
        if concern.may_be_first && (recurs || !was_due) && diagram.start != Start::OnDemand && !is_passed_on() {
            let mut scenario = self.new_scenario(id, step);
            scenario.begin((id, diagram.nodes.start), std::iter::empty(), &mut self.spare, step);
            let opens = self.opens(&mut scenario, seen, step);
            if opens {
                let is_rule = diagram.start == Start::Itself && !diagram.is_example;
                (is_taken, opens_one) = (is_rule, is_rule);
            }
            if opens && scenario.meets_when(&mut self.spare, step) {
                scenario.attempt.is_exact = scenario.round.matched.is_some_and(|(first, _)| {
                    let literals = &step.linkage.compiled().sequences.messages[first].literals;
                    let is_given =
                        |(at, drawn): &(usize, Literal)| seen.call.arguments.get(*at).is_some_and(|it| drawn.is(it));
                    !literals.is_empty() && literals.iter().all(is_given)
                });
                fresh = Some(scenario);
            } else {
                self.retire(scenario, Conclusion::Dropped, step);
            }
        }
        if !concerned.is_empty() {
            let mut concerned = concerned.into_iter().peekable();
            self.sweep(id, step, |scenario, local, step| {
                concerned.next_if_eq(&scenario.key)?;
                // A call that one scenario explains is not held against another.
                let is_spared = is_taken && scenario.source == Source::Call && !scenario.survives();
                if is_spared {
                    scenario.round.clear(&mut local.spare);
                    return None;
                }
                local.commit(scenario, occasion, step)
            });
        }
        if opens_one {
            self.openers.push((seen.number(), id));
        }
        if opens_one && !self.has_overlap {
            let is_outer = |scenario: &mut Boxed| {
                scenario.source == Source::Call
                    && !scenario.is_shared
                    && scenario.innermost.is_some_and(|number| recurs || number < seen.number())
            };
            self.suspended.extend(self.open[id].extract_if(.., is_outer).map(|scenario| (seen.number(), scenario)));
        }
        if let Some(mut scenario) = fresh {
            if diagram.start == Start::Standing {
                scenario.ends_with = sending_call(&scenario, seen.outer, step);
            }
            self.start(scenario, occasion, step);
        }
    }

    pub(super) fn new_scenario(&mut self, diagram: DiagramId, step: &Step<'_>) -> Boxed {
        let mut scenario = self.retired.pop().unwrap_or_default();
        self.spare.scenarios += 1;
        (scenario.diagram, scenario.key) = (diagram, (step.home(), self.spare.scenarios));
        scenario
    }

    /// Whether the call is the first message of a scenario that has just begun, or it could not even begin.
    pub(super) fn opens(&mut self, scenario: &mut Scenario, seen: &Seen<'_>, step: &mut Step<'_>) -> bool {
        let start = step.linkage.compiled().sequences.diagrams[scenario.diagram].start;
        let (mut matcher, alternatives) = scenario.matcher(&mut self.spare, step);
        alternatives.is_empty()
            || (matcher.offer(alternatives, seen, true)
                && (matcher.round.was_due || start == Start::Standing)
                && matcher.round.matched.is_none_or(|(first, _)| matcher.may_open(first, start, seen)))
    }

    /// Commits a scenario's first call, and keeps it if it goes on.
    pub(super) fn start(&mut self, mut scenario: Boxed, occasion: Occasion<'_>, step: &mut Step<'_>) {
        if let Some(ending) = self.commit(&mut scenario, occasion, step) {
            return self.retire(scenario, ending, step);
        }
        let (id, limit) = (scenario.diagram, step.linkage.compiled().limits.scenarios);
        let is_standing = step.linkage.compiled().sequences.diagrams[id].start == Start::Standing;
        if is_standing && self.open[id].iter().any(|known| follows_the_same(known, &scenario)) {
            return self.retire(scenario, Conclusion::Dropped, step);
        }
        // A thread seldom has a second one, and a trace may have many threads.
        if self.open[id].capacity() == 0 {
            self.open[id].reserve_exact(1);
        }
        self.open[id].push(scenario);
        if step.linkage.compiled().sequences.diagrams[id].is_example && self.open[id].len() > ATTEMPTS_KEPT {
            let progress = |scenario: &Scenario| scenario.alternatives.iter().map(example::position).max();
            let idle = self.open[id].iter().enumerate().filter(|(_, scenario)| scenario.innermost.is_none());
            if let Some((least, _)) = idle.min_by_key(|(_, scenario)| progress(scenario)) {
                let mut scenario = self.open[id].remove(least);
                let ending = scenario.end_example(step);
                return self.retire(scenario, ending, step);
            }
        }
        let suspended = || self.suspended.iter().filter(|(_, scenario)| scenario.diagram == id).count();
        if self.open[id].len() + self.suspended.len() > limit && self.open[id].len() + suspended() > limit {
            // The one that has been between calls for longest goes, or else the new one.
            let idle = self.open[id].iter().position(|scenario| scenario.innermost.is_none());
            let last = self.open[id].len() - 1;
            let scenario = self.open[id].remove(idle.unwrap_or(last));
            let ending = report(&scenario, &Failure::Limit(Limit::Scenarios), None, Occasion::Other, step);
            self.note_progress(&scenario, Some(ending), step);
            self.retire(scenario, ending, step);
        }
    }

    pub(super) fn commit(
        &mut self,
        scenario: &mut Scenario,
        occasion: Occasion<'_>,
        step: &mut Step<'_>,
    ) -> Option<Conclusion> {
        let ending = scenario.commit(occasion, &mut self.spare, step);
        self.note_progress(scenario, ending, step);
        if matches!(ending, Some(Conclusion::Violated | Conclusion::Unchecked))
            && let Some((.., has_held)) = self.checks.iter_mut().rfind(|(_, diagram, _)| *diagram == scenario.diagram)
        {
            *has_held = false;
        }
        ending
    }

    /// Lets `visit` end some of a diagram's scenarios. The others keep their order.
    pub(super) fn sweep<'s>(
        &mut self,
        diagram: DiagramId,
        step: &mut Step<'s>,
        mut visit: impl FnMut(&mut Scenario, &mut Self, &mut Step<'s>) -> Option<Conclusion>,
    ) {
        let mut open = std::mem::take(&mut self.open[diagram]);
        let mut at = 0;
        while let Some(scenario) = open.get_mut(at) {
            match visit(scenario, self, step) {
                Some(ending) => self.retire(open.remove(at), ending, step),
                None => at += 1,
            }
        }
        self.open[diagram] = open;
    }

    pub(super) fn retire(&mut self, mut scenario: Boxed, ending: Conclusion, step: &mut Step<'_>) {
        scenario.release(ending, &mut self.spare, step);
        if self.retired.len() < RETIRED_KEPT {
            self.retired.push(scenario);
        }
    }
}

/// Whether the arrow is a call of an open method on the same object, with nothing drawn beneath it. The diagram itself
/// then says what that call does.
fn is_recursion(diagram: DiagramId, message: MessageId, seen: &Seen<'_>, step: &Step<'_>) -> bool {
    let specs = &step.linkage.compiled().sequences;
    let message = &specs.messages[message];
    let is_call = |node: usize| matches!(specs.nodes[node].kind, Kind::Call(_) | Kind::Ref(_));
    message.may_recur
        && message.diagram == diagram
        && !(message.node + 1..message.until).any(is_call)
        && seen.outer.iter().any(|frame| (frame.method, frame.receiver) == (seen.call.method, seen.call.receiver))
}

/// Whether the call is only the diagram's first message on its way from one overload to another.
fn is_opening(diagram: DiagramId, seen: &Seen<'_>, step: &Step<'_>) -> bool {
    let may_be_first = |frame: &Frame| {
        let mut concerns = step.linkage.dispatch(frame.dispatch).sequence.concerns.iter();
        concerns.any(|concern| concern.diagram == diagram && concern.may_be_first)
    };
    seen.is_passed_on(step.linkage) && seen.outer.last().is_some_and(may_be_first)
}

/// The number of the outermost open call on the sender of a standing prohibition's first message.
fn sending_call(scenario: &Scenario, outer: &[Frame], step: &Step<'_>) -> Option<CallNumber> {
    let is_check = |frame: &&Frame| {
        let mut concerns = step.linkage.dispatch(frame.dispatch).sequence.concerns.iter();
        concerns.any(|concern| concern.diagram == scenario.diagram && concern.is_check)
    };
    let (message, _) = scenario.round.matched?;
    step.linkage.compiled().sequences.messages[message].sender()?;
    outer.iter().find(is_check).map(|frame| frame.number)
}

/// Whether two scenarios of a standing prohibition have seen the same part of it.
fn follows_the_same(one: &Scenario, other: &Scenario) -> bool {
    let mut pairs = one.alternatives.iter().zip(&other.alternatives);
    (one.ends_with, one.alternatives.len()) == (other.ends_with, other.alternatives.len())
        && pairs.all(|(one, other)| (&one.strands, &one.values) == (&other.strands, &other.values))
}
