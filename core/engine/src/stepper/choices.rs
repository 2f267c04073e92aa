//! Steps a configuration that is only one of several that an object may be in.
//!
//! Its variables may be unknown, and its guards may make no sense for the object. So where a test cannot be decided, the
//! step is taken once for each answer: whoever steps repeats it until [`Choices::advance`] has no more.

use compile::state::TransitionId;
use smallvec::SmallVec;

use super::{Stepper, Stop};

#[derive(Debug, Default)]
pub struct Choices {
    made: SmallVec<[bool; 8]>,
    next: usize,
    /// A block of statements could not be run.
    pub(super) has_skipped: bool,
}

impl Choices {
    fn choose(&mut self) -> bool {
        if self.next == self.made.len() {
            self.made.push(true);
        }
        self.next += 1;
        self.made[self.next - 1]
    }

    /// Whether the last step needed nothing that is unknown.
    pub fn is_sure(&self) -> bool {
        self.next == 0 && !self.has_skipped
    }

    /// Goes on to the next combination of answers, if there is one.
    pub fn advance(&mut self) -> bool {
        self.made.truncate(std::mem::take(&mut self.next));
        self.has_skipped = false;
        while let Some(last) = self.made.pop() {
            if last {
                self.made.push(false);
                return true;
            }
        }
        false
    }
}

impl<'a> Stepper<'a> {
    #[must_use]
    pub fn choosing(self, choices: &'a mut Choices) -> Self {
        Self { choices: Some(choices), ..self }
    }

    pub(super) fn decide(&mut self, test: Result<bool, Stop>) -> Result<bool, Stop> {
        test.or_else(|stop| self.choices.as_mut().map(|choices| choices.choose()).ok_or(stop))
    }

    /// Takes a transition of an active state, whatever its trigger and guard.
    pub fn force(&mut self, id: TransitionId) -> Result<(), Stop> {
        self.fire(id)?;
        self.settle()
    }
}
