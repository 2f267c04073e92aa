//! Follows scenarios whose calls overlap, as those of an event loop do.
//!
//! Two requests are under way on one thread, each in a scenario of its own:
//!
//! ```text
//! call 1, handle             begins scenario A
//! call 2, handle             begins scenario B
//! call 3, fetch, parent 1    only A is offered it, since call 1 is the nearest call around it that began a scenario
//! return of 1                A ends, although B's call began later
//! ```
//!
//! Where calls nest, the scenarios around a new one are simply set aside until its call ends. Here each call asks whose
//! it is. Within one scenario, the operands of a `par` keep their open calls apart already, so those may end in any order.

use compile::sequence::graph::DiagramId;

use super::Local;
use super::alternative::Alternative;
use super::fit::Seen;
use super::matcher::Failure;
use super::scenario::{Scenario, Source};
use crate::frame::{CallNumber, Step};
use crate::link::sequence::Concern;

impl Local {
    /// From here on, calls need not nest.
    pub fn allow_overlap(&mut self) {
        self.has_overlap = true;
        while let Some((_, scenario)) = self.suspended.pop() {
            self.open[scenario.diagram].push(scenario);
        }
    }

    /// The innermost call around this one that has begun a scenario of the diagram.
    pub(super) fn owner(&self, diagram: DiagramId, seen: &Seen<'_>) -> Option<CallNumber> {
        seen.outer.iter().rev().map(|frame| frame.number).find(|&number| self.openers.contains(&(number, diagram)))
    }

    /// Puts a call that is ending last in every list of open calls, which is where the matcher looks for it.
    pub(super) fn make_innermost(&mut self, number: CallNumber, concerns: &[Concern], step: &mut Step<'_>) {
        self.openers.sort_by_key(|&(own, _)| own == number);
        self.checks.sort_by_key(|&(own, ..)| own == number);
        for concern in concerns {
            let has_it = |alt: &Alternative| alt.open.iter().any(|call| call.number == number);
            for scenario in self.open[concern.diagram].iter_mut().filter(|it| it.alternatives.iter().any(has_it)) {
                scenario.innermost = Some(number);
                let (mut matcher, alternatives) = scenario.matcher(&mut self.spare, step);
                for mut alt in std::mem::take(alternatives) {
                    let beneath = alt.open.iter().find(|call| call.caller == Some(number));
                    match beneath.map(|call| matcher.specs.messages[call.message].node) {
                        // A diagram has no way to draw a call that outlasts its caller, so it cannot say whether that is wrong.
                        Some(node) => matcher.lose(Failure::Outlasted(node), alt),
                        None => {
                            alt.open.sort_by_key(|call| call.number == number);
                            alternatives.push(alt);
                        }
                    }
                }
            }
        }
    }
}

impl Scenario {
    /// Whether a call may be one of its own. `owner` is what [`Local::owner`] gives.
    pub(super) fn sees(&self, seen: &Seen<'_>, owner: Option<CallNumber>, is_example: bool) -> bool {
        match self.ends_with.or(self.root()) {
            None => true,
            Some(root) if self.source == Source::Call && self.ends_with.is_none() && !is_example => {
                owner.is_none_or(|owner| owner == root)
            }
            Some(root) => seen.outer.iter().any(|frame| frame.number == root),
        }
    }
}
