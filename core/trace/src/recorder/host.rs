//! The host that a monitor sees during one recorded event.

use base::event::{Event, Object, ObjectId};
use base::host::{Answer, Caution, Host, Question};
use parking_lot::{Mutex, MutexGuard};
use report::REDACTED;

use super::writer::Writer;
use crate::readings::{Positions, Readings, own_answer};
use crate::{Asked, Moment};

/// Writes its event when it is dropped, so that not even a panic in the monitor loses one.
pub(super) struct RecordingHost<'a> {
    moment: Moment,
    live: &'a mut dyn Host,
    writer: &'a Mutex<Writer>,
    /// Held from the start of the event's shared phase.
    turn: Option<MutexGuard<'a, Writer>>,
    /// If this is the thread's first call, its name goes with it.
    pub names_thread: bool,
    /// Failures lose their messages.
    pub redacts: bool,
    /// The event goes to the sink at once.
    pub is_urgent: bool,
    /// The trace has it only where it changes.
    test: Option<Answer>,
    readings: Readings,
    /// The queries that have been run a second time.
    repeated: Positions,
}

impl<'a> RecordingHost<'a> {
    pub fn new(moment: Moment, live: &'a mut dyn Host, writer: &'a Mutex<Writer>) -> Self {
        let (readings, repeated) = Default::default();
        Self {
            moment,
            live,
            writer,
            turn: None,
            names_thread: false,
            redacts: false,
            is_urgent: false,
            test: None,
            readings,
            repeated,
        }
    }

    /// A failure such as `it threw Refused: bad key k3y` keeps only its class, as it may quote a member that no spec has read.
    fn ask_live(&mut self, question: &Question<'_>) -> Answer {
        match self.live.ask(question) {
            Answer::Failed(ref why)
                if self.redacts
                    && let Some((class, _)) = why.split_once(": ") =>
            {
                Answer::Failed(format!("{class}: {REDACTED}"))
            }
            answer => answer,
        }
    }

    /// The position of a query's second answer. The trace has one only if it differs from the first.
    fn second_reading(&mut self, question: &Question<'_>, first: usize) -> usize {
        if self.turn.is_none() && !self.repeated.has(first) {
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

/// Whether the answer may run the program's code, which could wait for a thread that waits for its turn in the trace.
fn runs_code(question: &Question<'_>) -> bool {
    use Question::{Caller, Copied, Expected, Field, Kept, Stack, ThreadName};
    !matches!(question, Field { object: Some(_), .. } | Caller | Copied(_) | Expected | Kept(_) | Stack | ThreadName)
}

impl Host for RecordingHost<'_> {
    /// Gives only what a replay will find, however the program moves during the event.
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        if *question == Question::Test {
            return self.test.get_or_insert_with(|| self.live.ask(question)).clone();
        }
        if *question == Question::Mocked && self.moment.answers.find(question, PartialEq::eq).is_none() {
            // Most runs have no mock, and their traces need not say so at every event.
            let answer = self.live.ask(question);
            if answer == Answer::NotRecorded {
                return answer;
            }
            self.moment.answers.push(Asked::Mocked, answer);
        }
        let first = self.moment.answers.find(question, PartialEq::eq).unwrap_or_else(|| {
            let answer =
                if self.turn.is_some() && runs_code(question) { Answer::NotRecorded } else { self.ask_live(question) };
            self.moment.answers.push(Asked::new(question), answer)
        });
        if let Some((place, is_new)) = self.readings.twin(question, first) {
            if is_new && self.turn.is_none() {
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

    fn keeps_order(&self) -> bool {
        true
    }

    fn enter_shared(&mut self) {
        self.turn.get_or_insert_with(|| self.writer.lock());
    }

    fn overlapped(&mut self, object: ObjectId, saw: bool) -> bool {
        let saw = self.live.overlapped(object, saw);
        self.moment.overlapped.push((object, saw));
        saw
    }
}

impl Drop for RecordingHost<'_> {
    fn drop(&mut self) {
        let mut writer = self.turn.take().unwrap_or_else(|| self.writer.lock());
        let thread = self.moment.thread;
        if self.names_thread && !writer.knows(thread) {
            self.ask(&Question::ThreadName);
        }
        if let Answer::Value(test) = self.ask(&Question::Test)
            && writer.changes_test(thread, &test)
        {
            self.moment.answers.push(Asked::Test, Answer::Value(test));
        }
        writer.put_event(std::mem::replace(&mut self.moment, Moment::new(thread, &Event::ThreadEnd)));
        if self.is_urgent {
            writer.flush();
        }
    }
}
