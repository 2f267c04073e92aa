//! Lets an expression see that a query gives something new each time, as `iterator()` does.
//!
//! An event keeps up to two answers to a query, and an expression that repeats the query gets them in turn. Every
//! expression starts with the first, so a replay agrees with its run whatever else either of them evaluates.
//!
//! A query may also tell equal strings apart, as an `IdentityHashMap` does. The monitor shares a string's text and never
//! copies it, so the text's address stands for the string, in a run and in its replay alike. A *twin* is a query that
//! repeats an earlier one of its event with such other strings. If the first twin's answer differs it is the query's
//! third, that of the second twin is its fourth, and so on.

use std::sync::Arc;

use base::event::Datum;
use base::host::{Answer, Question};
use engine::Linkage;
use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::Answers;

/// A set of positions among an event's answers.
#[derive(Default)]
pub(crate) struct Positions(SmallVec<[u64; 1]>);

impl Positions {
    pub fn has(&self, at: usize) -> bool {
        self.0.get(at / 64).is_some_and(|word| word >> (at % 64) & 1 == 1)
    }

    pub fn flip(&mut self, at: usize) {
        self.0.resize(self.0.len().max(at / 64 + 1), 0);
        self.0[at / 64] ^= 1 << (at % 64);
    }
}

/// What one event has asked so far.
#[derive(Default)]
pub(crate) struct Readings {
    /// The queries that the current expression has asked an odd number of times.
    odd: Positions,
    /// Few events have any, and every event has one of these.
    twins: Option<Box<Twins>>,
}

#[derive(Default)]
struct Twins {
    /// By a query's first answer and the addresses of its strings, which twin it is. The query itself has 0.
    numbers: HashMap<(usize, SmallVec<[usize; 2]>), usize>,
    /// By a query's first answer, the number of its next twin.
    counts: HashMap<usize, usize>,
    /// They keep their addresses from being given to other texts.
    texts: Vec<Arc<str>>,
}

impl Readings {
    pub fn begin_expression(&mut self) {
        self.odd = Positions::default();
    }

    /// If the question is a twin of the one answered at `first`, its place among their answers, and whether it is new.
    pub fn twin(&mut self, question: &Question<'_>, first: usize) -> Option<(usize, bool)> {
        let Question::Query { receiver, arguments, .. } = *question else { return None };
        let operands = arguments.iter().chain([receiver]);
        let texts = operands.filter_map(|value| if let Datum::Str(text) = value { Some(text) } else { None });
        texts.clone().next()?;
        let (addresses, mut is_new) = (texts.clone().map(|text| Arc::as_ptr(text).addr()).collect(), false);
        let twins = &mut **self.twins.get_or_insert_default();
        let number = *twins.numbers.entry((first, addresses)).or_insert_with(|| {
            is_new = true;
            twins.texts.extend(texts.cloned());
            let count = twins.counts.entry(first).or_default();
            std::mem::replace(count, *count + 1)
        });
        (number > 0).then_some((number + 1, is_new))
    }

    /// Counts a reading of the question whose first answer is `at`, and says whether it is the second answer's turn.
    pub fn is_second(&mut self, question: &Question<'_>, at: usize) -> bool {
        matches!(question, Question::Query { .. }) && {
            self.odd.flip(at);
            !self.odd.has(at)
        }
    }

    pub fn next<'a>(&mut self, answers: &'a Answers, question: &Question<'_>, linkage: &Linkage) -> Option<&'a Answer> {
        let first = answers.position(question, linkage)?;
        if let Some(own) = self.twin(question, first).and_then(|(place, _)| own_answer(answers, first, place)) {
            return Some(own);
        }
        let second = self.is_second(question, first).then(|| answers.other_reading(first)).flatten();
        Some(answers.at(second.unwrap_or(first)))
    }
}

/// The answer at a twin's place, unless it is that of the query itself.
pub(crate) fn own_answer(answers: &Answers, first: usize, place: usize) -> Option<&Answer> {
    answers.readings(first).get(place).map(|&at| answers.at(at)).filter(|&own| own != answers.at(first))
}
