//! Offers a scenario the calls that its tasks make on other threads.
//!
//! Whether the scenario waits for a task is not seen. One that it joins does what the solid arrows draw, and one in the
//! background may make the very same calls at any time. So at the first such call the readings double: one half heeds
//! the tasks, and the other ignores them. A task's call that is only out of turn leaves the second half, while a wrong
//! value, a false guard or a round too many is a violation whoever made the call.

use compile::sequence::graph::Kind;

use super::alternative::Alternative;
use super::bounds::exceeded;
use super::fit::Seen;
use super::matcher::{Failure, Matcher};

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
        let specs = self.specs;
        let is_untimely = |(failure, alt): &(Failure, Alternative)| matches!(*failure, Failure::Unexpected(id) if exceeded(specs, alt, id).is_none());
        if self.round.survivors.is_empty() && !self.round.losses.iter().all(is_untimely) {
            self.spare.alternatives.append(&mut aside);
            return true;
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
