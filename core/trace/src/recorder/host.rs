//! The host that a monitor sees during one recorded event.

use base::event::{Object, ObjectId};
use base::host::{Answer, Caution, Host, Question};
use base::types::FieldId;
use report::REDACTED;

use super::claims::Claim;
use crate::readings::{Positions, Readings, own_answer};
use crate::{Asked, Moment};

pub(super) struct RecordingHost<'a> {
    pub moment: Moment,
    live: &'a mut dyn Host,
    /// Held from the start of the event's second phase.
    pub claim: Claim<'a>,
    /// Failures lose their messages.
    redacts: bool,
    /// The trace has it only where it changes.
    pub test: Option<Answer>,
    readings: Readings,
    /// The queries that have been run a second time.
    repeated: Positions,
}

impl<'a> RecordingHost<'a> {
    pub fn new(moment: Moment, live: &'a mut dyn Host, redacts: bool) -> Self {
        let (claim, test, readings, repeated) = Default::default();
        Self { moment, live, claim, redacts, test, readings, repeated }
    }

    /// A failure such as `it threw Refused: bad key k3y` keeps only its class, as it may quote a member that no spec has read.
    fn ask_live(&mut self, question: &Question<'_>) -> Answer {
        self.claim.set_asking(true);
        let answer = self.live.ask(question);
        self.claim.set_asking(false);
        match answer {
            Answer::Failed(ref why)
                if self.redacts
                    && let Some((class, _)) = why.split_once(": ") =>
            {
                Answer::Failed(format!("{class}: {REDACTED}"))
            }
            answer => answer,
        }
    }

    /// Records a field that no spec has asked for, unless its object is gone. A spec would have kept that alive.
    pub fn offer_field(&mut self, object: Object, field: FieldId) {
        let question = Question::Field { object: Some(object), field };
        if self.moment.answers.find(&question, PartialEq::eq).is_none()
            && let answer @ Answer::Value(_) = self.ask_live(&question)
        {
            self.moment.answers.push(Asked::new(&question), answer);
        }
    }

    /// The position of a query's second answer. The trace has one only if it differs from the first.
    fn second_reading(&mut self, question: &Question<'_>, first: usize) -> usize {
        if !self.repeated.has(first) {
            self.repeated.flip(first);
            let again = self.ask_live(question);
            if again != *self.moment.answers.at(first) {
                self.moment.answers.push(Asked::new(question), again);
            }
        }
        self.moment.answers.other_reading(first).unwrap_or(first)
    }

    /// Puts a twin's answer at its place among the query's, if it differs from the first.
    fn ask_twin(&mut self, question: &Question<'_>, first: usize, place: usize) {
        let answer = self.ask_live(question);
        if answer == *self.moment.answers.at(first) {
            return;
        }
        let original = self.moment.answers.asked_at(first).clone();
        self.second_reading(&original.question(), first);
        for _ in self.moment.answers.readings(first).len()..place {
            self.moment.answers.push(original.clone(), self.moment.answers.at(first).clone());
        }
        self.moment.answers.push(original, answer);
    }
}

impl Host for RecordingHost<'_> {
    /// Gives only what a replay will find, however the program moves during the event.
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        if *question == Question::Test {
            let test = self.test.take().unwrap_or_else(|| self.ask_live(question));
            return self.test.insert(test).clone();
        }
        if *question == Question::Mocked && self.moment.answers.find(question, PartialEq::eq).is_none() {
            // Most runs have no mock, and their traces need not say so at every event.
            let answer = self.ask_live(question);
            if answer == Answer::NotRecorded {
                return answer;
            }
            self.moment.answers.push(Asked::Mocked, answer);
        }
        let first = self.moment.answers.find(question, PartialEq::eq).unwrap_or_else(|| {
            let answer = self.ask_live(question);
            self.moment.answers.push(Asked::new(question), answer)
        });
        if let Some((place, is_new)) = self.readings.twin(question, first) {
            if is_new {
                self.ask_twin(question, first, place);
            }
            if let Some(own) = own_answer(&self.moment.answers, first, place) {
                return own.clone();
            }
        }
        let at = if self.readings.is_second(question, first) { self.second_reading(question, first) } else { first };
        self.moment.answers.at(at).clone()
    }

    fn begin_expression(&mut self) {
        self.readings.begin_expression();
    }

    fn follow(&mut self, object: Object) {
        self.live.follow(object);
    }

    fn set_caution(&mut self, caution: Caution) {
        self.live.set_caution(caution);
    }

    fn pin(&mut self, object: ObjectId) {
        self.live.pin(object);
    }

    fn unpin(&mut self, object: ObjectId) {
        self.live.unpin(object);
    }

    fn has_stack_left(&self) -> Option<bool> {
        self.live.has_stack_left()
    }

    fn overlapped(&mut self, object: ObjectId, saw: bool) -> bool {
        let saw = self.live.overlapped(object, saw);
        self.moment.overlapped.push((object, saw));
        saw
    }
}
