//! Lets an expression see that a query gives something new each time, as `iterator()` does.
//!
//! An event keeps up to two answers to a query, and an expression that repeats the query gets them in turn. Every
//! expression starts with the first, so a replay agrees with its run whatever else either of them evaluates.

use smallvec::SmallVec;

use super::Answers;
use crate::host::{Answer, Question};
use crate::link::Linkage;

/// A set of positions among an event's answers.
#[derive(Default)]
pub(super) struct Positions(SmallVec<[u64; 1]>);

impl Positions {
    pub fn has(&self, at: usize) -> bool {
        self.0.get(at / 64).is_some_and(|word| word >> (at % 64) & 1 == 1)
    }

    pub fn flip(&mut self, at: usize) {
        self.0.resize(self.0.len().max(at / 64 + 1), 0);
        self.0[at / 64] ^= 1 << (at % 64);
    }
}

/// The queries that the current expression has asked an odd number of times.
#[derive(Default)]
pub(super) struct Readings(Positions);

impl Readings {
    /// Counts a reading of the question whose first answer is `at`, and says whether it is the second answer's turn.
    pub fn is_second(&mut self, question: &Question<'_>, at: usize) -> bool {
        matches!(question, Question::Query { .. }) && {
            self.0.flip(at);
            !self.0.has(at)
        }
    }

    pub fn next<'a>(&mut self, answers: &'a Answers, question: &Question<'_>, linkage: &Linkage) -> Option<&'a Answer> {
        let first = answers.position(question, linkage)?;
        let second = self.is_second(question, first).then(|| answers.other_reading(first)).flatten();
        Some(answers.at(second.unwrap_or(first)))
    }
}
