//! The host that a monitor sees during one recorded event.

use parking_lot::{Mutex, MutexGuard};

use super::writer::Writer;
use crate::event::{Event, ObjectId};
use crate::host::{Answer, Host, Question};
use crate::trace::{Asked, Moment};

/// Writes its event when it is dropped, so that not even a panic in the monitor loses one.
pub(super) struct RecordingHost<'a> {
    moment: Moment,
    live: &'a mut dyn Host,
    writer: &'a Mutex<Writer>,
    /// Held from the start of the event's shared phase.
    turn: Option<MutexGuard<'a, Writer>>,
    /// If this is the thread's first call, its name goes with it.
    pub names_thread: bool,
    /// The event goes to the sink at once.
    pub is_urgent: bool,
    /// The trace has it only where it changes.
    test: Option<Answer>,
}

impl<'a> RecordingHost<'a> {
    pub fn new(moment: Moment, live: &'a mut dyn Host, writer: &'a Mutex<Writer>) -> Self {
        Self { moment, live, writer, turn: None, names_thread: false, is_urgent: false, test: None }
    }
}

/// Whether the answer may run the program's code, which could wait for a thread that waits for its turn in the trace.
fn runs_code(question: &Question<'_>) -> bool {
    use Question::{Caller, Field, Stack, ThreadName};
    !matches!(question, Field { object: Some(_), .. } | Caller | Stack | ThreadName)
}

impl Host for RecordingHost<'_> {
    /// A question has one answer in an event, however the program moves meanwhile, since a replay has only one.
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        if *question == Question::Test {
            return self.test.get_or_insert_with(|| self.live.ask(question)).clone();
        }
        if let Some(answer) = self.moment.answers.find(question, PartialEq::eq) {
            return answer.clone();
        }
        let answer =
            if self.turn.is_some() && runs_code(question) { Answer::NotRecorded } else { self.live.ask(question) };
        self.moment.answers.push(Asked::new(question), answer.clone());
        answer
    }

    fn pin(&mut self, object: ObjectId) {
        self.live.pin(object);
    }

    fn unpin(&mut self, object: ObjectId) {
        self.live.unpin(object);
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
        writer.put_event(core::mem::replace(&mut self.moment, Moment::new(thread, &Event::ThreadEnd)));
        if self.is_urgent {
            writer.flush();
        }
    }
}
