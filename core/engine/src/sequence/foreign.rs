//! Offers a scenario the calls that its tasks make on other threads.
//!
//! Whether the scenario waits for a task is not seen. One that it joins does what the solid arrows draw, and one in the
//! background may make the very same calls at any time. So at the first such call the readings double: one half heeds
//! the tasks, and the other ignores them. A task's call that is out of turn leaves the second half. So does one
//! with a wrong value or a false guard, but then the scenario holds only if its own thread makes that call rightly. A round
//! too many is a violation whoever made the call.

use compile::sequence::graph::Kind;

use super::alternative::{Alternative, Doubt};
use super::bounds::exceeded;
use super::explain::{Occasion, word_violation};
use super::fit::Seen;
use super::matcher::{Failure, Matcher};
use super::scenario::Scenario;
use crate::frame::{Details, Step};

impl Matcher<'_, '_> {
    /// Like [`offer`](Self::offer).
    pub fn offer_foreign(&mut self, alternatives: &mut Vec<Alternative>, seen: &Seen<'_>) -> bool {
        // What must not happen is looked for on the scenario's own thread.
        let mut aside =
            Vec::from_iter(alternatives.extract_if(.., |alt| alt.status.ignores_tasks || alt.is_forbidden()));
        if !self.offer(alternatives, seen, false) {
            alternatives.append(&mut aside);
            return false;
        }
        if !std::mem::replace(&mut self.round.has_doubled, true) {
            for alt in alternatives.iter() {
                aside.push_mut(self.spare.copy(alt)).status.ignores_tasks = true;
            }
        }
        let (specs, losses) = (self.specs, &self.round.losses);
        let is_untimely = |(failure, alt): &(Failure, Alternative)| matches!(*failure, Failure::Unexpected(id) if exceeded(specs, alt, id).is_none());
        if self.round.survivors.is_empty() && !losses.iter().all(|loss| is_untimely(loss) || is_unfit(loss)) {
            self.spare.alternatives.append(&mut aside);
            return true;
        }
        if let Some((message, _)) =
            self.round.matched.filter(|_| self.round.survivors.is_empty() && losses.iter().any(is_unfit))
        {
            let is_owed = |alt: &&mut Alternative| alt.status.ignores_tasks && alt.status.doubt.is_none();
            aside.iter_mut().filter(is_owed).for_each(|alt| alt.status.doubt = Some(Doubt::Ignored(message)));
        }
        for (failure, alt) in &mut self.round.losses {
            // It is the very call that is next, and has only been quicker than the return of the one that started it.
            if let Failure::Unexpected(id) = *failure
                && alt
                    .leaves()
                    .any(|strand| matches!(specs.nodes[alt.strands[strand].node].kind, Kind::Call(due) if due == id))
            {
                *failure = Failure::Raced(id);
            }
        }
        aside.into_iter().for_each(|alt| self.keep(alt));
        true
    }
}

impl Scenario {
    /// Words the failure of a task's call while that call is at hand, and forgets it once no reading is in doubt.
    #[cold]
    pub fn note_suspect(&mut self, occasion: Occasion<'_>, step: &mut Step<'_>) {
        if !self.round.survivors.iter().any(|alt| matches!(alt.status.doubt, Some(Doubt::Ignored(_)))) {
            self.suspect = None;
        } else if self.suspect.is_none()
            && let Some((failure, alt)) = self.round.losses.iter().find(|loss| is_unfit(loss))
        {
            let (key, details) = word_violation(self, failure, alt, occasion, step);
            let details = Details { stack: Some(step.stack()), thread: Some(step.thread_name()), ..details };
            self.suspect = Some(Box::new((key, details)));
        }
    }
}

fn is_unfit((failure, _): &(Failure, Alternative)) -> bool {
    matches!(failure, Failure::Value { .. } | Failure::Guard(..) | Failure::Passed(..))
}
