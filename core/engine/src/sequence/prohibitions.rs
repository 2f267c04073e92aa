//! Holds a scenario's tasks to the asynchronous arrows in its `neg`s, however long ago the scenario has ended.
//!
//! A call that may be an asynchronous message is judged only once it has turned out to be none. So this says "exactly once":
//!
//! ```text
//! Orders ->> Billing : charge(..)
//! group neg
//!   Orders ->> Billing : charge(..)
//! end
//! ```

use compile::sequence::graph::{DiagramId, Polarity, Specs};

use super::Local;
use super::explain::{Occasion, report};
use super::fit::Seen;
use super::matcher::Failure;
use super::scenario::{Boxed, Conclusion, Scenario};
use crate::frame::Step;

impl Scenario {
    /// A copy to judge its tasks by, if it forbids them anything.
    pub fn prohibition(&self, specs: &Specs) -> Option<Self> {
        specs.messages[specs.diagrams[self.diagram].messages.clone()].iter().any(|it| it.follows_tasks).then(|| {
            let mut copy = self.clone();
            copy.alternatives.retain(|alt| !alt.is_forbidden());
            copy.round.is_foreign = false;
            copy
        })
    }
}

impl Local {
    /// For a call in a task.
    pub(super) fn check_prohibitions(&mut self, seen: &Seen<'_>, step: &mut Step<'_>) {
        let Some(task) = self.entered.last().cloned() else { return };
        for original in &task.cause.prohibitions {
            // Beneath the scenario's own call, the scenario itself judges this one.
            if self.bonds.iter().all(|bond| bond.key != original.key) {
                self.judge_by(original, seen, step);
            }
        }
    }

    /// For a call that could have been an asynchronous message of the diagram, in a task or on a scenario's own thread.
    pub(super) fn check_surplus(&mut self, diagram: DiagramId, seen: &Seen<'_>, step: &mut Step<'_>) {
        let (specs, cause) = (&step.linkage.compiled().sequences, self.entered.last().map(|task| task.cause.clone()));
        let is_around = |it: &&Boxed| !it.round.is_foreign && it.root().is_some_and(|root| seen.is_beneath(root));
        let own = self.open[diagram].iter().rfind(is_around).and_then(|scenario| scenario.prohibition(specs));
        let handed = cause.iter().flat_map(|cause| &cause.prohibitions).find(|it| it.diagram == diagram);
        if let Some(original) = own.as_ref().or(handed) {
            self.judge_by(original, seen, step);
        }
    }

    fn judge_by(&mut self, original: &Scenario, seen: &Seen<'_>, step: &mut Step<'_>) {
        let specs = &step.linkage.compiled().sequences;
        let is_broken = self.entered.last().is_some_and(|task| task.broken.contains(&original.key));
        let is_forbidden = |&&id: &&usize| {
            let message = &specs.messages[id];
            message.follows_tasks && message.polarity == Polarity::Forbidden && message.diagram == original.diagram
        };
        for &id in seen.dispatch.messages.iter().filter(is_forbidden).filter(|_| !is_broken) {
            let mut scenario = original.clone();
            let (mut matcher, alternatives) = scenario.matcher(&mut self.spare, step);
            let breaks = |alt: &&_| {
                matcher.fits(alt, 0, id, seen, false).is_some_and(|fit| matcher.meets_checks(alt, 0, id, fit, seen))
            };
            let Some(alt) = alternatives.iter().find(breaks).cloned() else { continue };
            let (failure, occasion) = (Failure::Unexpected(id), Occasion::Call(seen.call, seen.number()));
            if report(&scenario, &failure, Some(&alt), occasion, step) == Conclusion::Violated {
                self.entered.last_mut().into_iter().for_each(|task| task.broken.push(original.key));
                // If the scenario is still open, this is its verdict, and it must not hold as well.
                return self.sweep(original.diagram, step, |open, local, step| {
                    let ending = Some(Conclusion::Violated).filter(|_| open.key == original.key)?;
                    local.note_progress(open, Some(ending), step);
                    Some(ending)
                });
            }
        }
    }
}
