//! Follows an example, which one scenario has to confirm and any other may depart from.
//!
//! The matcher is that of a rule, with one difference: every call may also be one of the "other" calls. So where a
//! reading takes a call for its arrow, a copy that passes the call over lives on. With `drop()` drawn above `save()`:
//!
//! ```text
//! the run        readings afterwards
//! apply()        drop() is due
//!   save()       drop() is due                  a rule would be violated here
//!   drop()       save() is due | drop() is due
//! returns        none                           the furthest was lost at save()
//! ```
//!
//! The scenario confirms the example as soon as one reading is complete. When none is left it has departed, which is
//! a violation only if its first call had the drawn literals.

use compile::sequence::graph::{DiagramId, Kind, NodeId, Polarity, Specs};
use ocl::Env;
use report::Closest;

use super::alternative::{Alternative, Mode};
use super::explain::{self, Occasion};
use super::matcher::{Failure, Spare};
use super::scenario::{Conclusion, Scenario};
use crate::frame::{Details, FindingKey, Step};

/// How many readings may wait at one arrow, each with other objects on its lifelines. A loop over a thousand objects
/// would make a thousand. The first and the last are the likeliest to be meant.
const RIVALS: usize = 16;

/// How a scenario of an example is doing.
#[derive(Clone, Default)]
pub(super) struct Attempt {
    /// Its first call has the very literals that are drawn.
    pub is_exact: bool,
    /// A reading was lost without being wrong, so a departure proves nothing.
    is_uncertain: bool,
    /// For one that is exact, the violation of the reading that got furthest, worded when it happened.
    departure: Option<(NodeId, FindingKey, Details)>,
}

impl Scenario {
    /// Takes the round's losses, and gives the scenario's end if it has departed. One that has an error, or is
    /// complete, is left to end as that of a rule does.
    pub fn judge_example(
        &mut self,
        occasion: Occasion<'_>,
        spare: &mut Spare,
        step: &mut Step<'_>,
    ) -> Option<Conclusion> {
        if self.round.fatal.is_some() {
            return None;
        }
        let is_complete = |alt: &Alternative| {
            alt.is_finished() && alt.status.mode == Mode::Normal && !alt.status.has_skipped && !alt.is_forbidden()
        };
        if self.round.survivors.iter().any(is_complete) {
            spare.alternatives.extend(self.round.survivors.extract_if(.., |alt| !is_complete(alt)));
            return None;
        }
        if self.round.losses.iter().any(|(failure, _)| failure.is_error()) {
            spare.alternatives.append(&mut self.round.survivors);
            return None;
        }
        let mut losses = std::mem::take(&mut self.round.losses);
        for alt in self.round.survivors.extract_if(.., |alt| alt.is_finished() && !alt.is_forbidden()) {
            let failure =
                if let Mode::Thrown(node) = alt.status.mode { Failure::Thrown(node) } else { Failure::Mocked };
            losses.push((failure, alt));
        }
        self.attempt.is_uncertain |= self.round.mocks.may_hide;
        self.attempt.is_uncertain |= losses.iter().any(|(failure, _)| !failure.is_violation());
        let furthest = losses.iter().max_by_key(|(failure, alt)| (failure.is_violation(), position(alt)));
        let ending = furthest.and_then(|(failure, alt)| self.note_departure(failure, alt, occasion, step));
        spare.alternatives.extend(losses.drain(..).map(|(_, alt)| alt));
        self.round.losses = losses;
        if ending.is_some() || !self.survives() {
            return ending.or_else(|| Some(self.depart(0, step)));
        }
        self.thin_out(spare);
        // Nothing more may come before the thread ends, and by then its test is over.
        if let (Occasion::Exit(..), true) = (occasion, self.round.survivors.iter().all(|alt| alt.open.is_empty()))
            && let Some(alt) = self.round.survivors.iter().max_by_key(|alt| position(alt))
        {
            self.note_closest(position(alt), step, |_| "no further call of the diagram came".into());
        }
        None
    }

    /// Ends a scenario whose thread has. It has not departed if it was still waiting where it got furthest.
    pub fn end_example(&mut self, step: &mut Step<'_>) -> Conclusion {
        self.depart(self.alternatives.iter().map(position).max().unwrap_or_default(), step)
    }

    fn depart(&mut self, waiting_at: NodeId, step: &mut Step<'_>) -> Conclusion {
        match self.attempt.departure.take().filter(|(at, ..)| *at > waiting_at && !self.attempt.is_uncertain) {
            Some((_, key, details)) => {
                step.find(key, |_| details);
                Conclusion::Violated
            }
            None => Conclusion::Dropped,
        }
    }

    fn note_departure(
        &mut self,
        failure: &Failure,
        alt: &Alternative,
        occasion: Occasion<'_>,
        step: &mut Step<'_>,
    ) -> Option<Conclusion> {
        let specs = &step.linkage.compiled().sequences;
        if explain::is_of_another_class(failure, alt, step.linkage) {
            self.attempt.is_uncertain = true;
        } else if let Failure::Missing(due) = failure
            && let Kind::Call(message) = specs.nodes[*due].kind
            && explain::blames_type(message, specs.diagrams[self.diagram].spec, step)
        {
            return Some(Conclusion::Unchecked);
        }
        let at = match failure {
            Failure::Thrown(node) => specs.nodes[*node].next.max(position(alt)),
            Failure::Mocked => alt.status.first_skipped,
            _ => position(alt),
        };
        self.note_closest(at, step, |step| explain::what_came(self, failure, alt, occasion, step));
        let is_further = self.attempt.departure.as_ref().is_none_or(|(earlier, ..)| at > *earlier);
        if self.attempt.is_exact && failure.is_violation() && is_further {
            let (key, mut details) = explain::word_violation(self, failure, alt, occasion, step);
            (details.test, details.thread, details.stack) = (step.test(), Some(step.thread_name()), Some(step.stack()));
            self.attempt.departure = Some((at, key, details));
        }
        None
    }

    fn note_closest(&self, due: NodeId, step: &mut Step<'_>, instead: impl FnOnce(&mut Step<'_>) -> String) {
        note_closest(self.diagram, due, step, |step| {
            let (linkage, instead) = (step.linkage, instead(step));
            let env = &mut Env::new(linkage, step.host);
            let mut so_far = self.history.lines(linkage, env);
            so_far.extend(self.out_of_turn.iter().map(|call| format!("{} came out of turn", call.show(linkage, env))));
            (instead, so_far, step.test().as_deref().map(String::from))
        });
    }

    fn thin_out(&mut self, spare: &mut Spare) {
        let survivors = &mut self.round.survivors;
        let mut at = 0;
        while survivors.len() > RIVALS && at < survivors.len() {
            let rivals = || (0..survivors.len()).filter(|&other| survivors[other].strands == survivors[at].strands);
            match rivals().nth(RIVALS / 2).filter(|_| rivals().count() > RIVALS) {
                Some(middle) => {
                    spare.alternatives.push(survivors.remove(middle));
                    self.attempt.is_uncertain = true;
                }
                None => at += 1,
            }
        }
    }
}

/// Keeps a scenario that was left at `due`, if it got further than any before it on this thread. `describe` gives
/// what came instead, the calls so far, and the test.
pub(super) fn note_closest(
    diagram: DiagramId,
    due: NodeId,
    step: &mut Step<'_>,
    describe: impl FnOnce(&mut Step<'_>) -> (String, Vec<String>, Option<String>),
) {
    let program = step.linkage.compiled();
    let (specs, drawn) = (&program.sequences, &program.sequences.diagrams[diagram]);
    let due = next_arrow(specs, diagram, due);
    let calls =
        specs.messages[drawn.messages.clone()].iter().filter(|call| matches!(call.polarity, Polarity::Expected(_)));
    let reached = calls.clone().filter(|call| call.node < due).count();
    if step.is_closer(drawn.spec, reached) {
        let (instead, so_far, test) = describe(step);
        let due = program.files.locate(specs.nodes[due].span);
        let mut closest = Closest::new(reached, calls.count(), due, instead);
        (closest.so_far, closest.test) = (so_far, test);
        step.keep_closest(drawn.spec, closest);
    }
}

/// Where a reading stands in the scenario's own diagram.
pub(super) fn position(alt: &Alternative) -> NodeId {
    let outermost = |strand| alt.positions(strand).last().map(|(_, node)| node);
    alt.leaves().filter_map(outermost).max().or_else(|| outermost(0)).unwrap_or_default()
}

/// The first arrow from a node on, or the last of all.
fn next_arrow(specs: &Specs, diagram: DiagramId, from: NodeId) -> NodeId {
    let nodes = specs.diagrams[diagram].nodes.clone();
    let is_arrow = |&node: &NodeId| {
        matches!(specs.nodes[node].kind, Kind::Call(_) | Kind::Return(_) | Kind::Post(_) | Kind::Ref(_))
    };
    (from.max(nodes.start)..nodes.end).find(is_arrow).or_else(|| nodes.clone().rfind(is_arrow)).unwrap_or(nodes.start)
}
