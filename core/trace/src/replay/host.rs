//! Answers the monitor's questions from one recorded event.

use std::collections::BTreeMap;
use std::sync::Arc;

use base::event::{Datum, ObjectId, ThreadId};
use base::host::{Answer, Dissection, Host, NoHost, Question};
use engine::Linkage;

use super::constants::Constants;
use crate::open_calls::OpenCalls;
use crate::readings::Readings;
use crate::{Answers, Moment};

/// The objects whose overlaps an event has asked about so far.
#[derive(Default)]
pub(super) struct Overlaps(Vec<ObjectId>);

impl Overlaps {
    /// An object's entries are handed out in turn, and the last one stands for any further question.
    fn next(&mut self, moment: &Moment, object: ObjectId) -> Option<bool> {
        self.0.push(object);
        let asked = self.0.iter().filter(|&&earlier| earlier == object).count();
        moment.overlapped.iter().filter(|entry| entry.0 == object).take(asked).last().map(|entry| entry.1)
    }
}

impl Moment {
    /// A host that gives this event's own answers, and leaves any other question to `live`.
    pub fn host<'a>(&'a self, linkage: &'a Linkage, live: &'a mut dyn Host) -> impl Host + 'a {
        Prepared { moment: self, linkage, live, overlaps: Overlaps::default(), readings: Readings::default() }
    }
}

struct Prepared<'a> {
    moment: &'a Moment,
    linkage: &'a Linkage,
    live: &'a mut dyn Host,
    overlaps: Overlaps,
    readings: Readings,
}

impl Host for Prepared<'_> {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        let own = self.readings.next(&self.moment.answers, question, self.linkage);
        own.cloned().unwrap_or_else(|| self.live.ask(question))
    }

    fn begin_expression(&mut self) {
        self.readings.begin_expression();
    }

    fn pin(&mut self, object: ObjectId) {
        self.live.pin(object);
    }

    fn unpin(&mut self, object: ObjectId) {
        self.live.unpin(object);
    }

    fn overlapped(&mut self, object: ObjectId, saw: bool) -> bool {
        self.overlaps.next(self.moment, object).unwrap_or(saw)
    }
}

/// Answers only about fields, for the monitor's short way.
pub(super) struct Fields<'a>(pub &'a Answers);

impl Host for Fields<'_> {
    #[inline(always)]
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        let Question::Field { object, field } = *question else { return Answer::NotRecorded };
        match self.0.of_field(object, field) {
            Some(&Answer::Value(Datum::Int(whole, width))) => Answer::Value(Datum::Int(whole, width)),
            other => other.cloned().unwrap_or(Answer::NotRecorded),
        }
    }
}

/// The last that the trace gave for each thread.
#[derive(Clone, Default)]
pub(super) struct Threads {
    pub names: BTreeMap<ThreadId, Arc<str>>,
    pub tests: BTreeMap<ThreadId, Datum>,
}

pub(super) struct TraceHost<'a> {
    pub moment: &'a Moment,
    pub linkage: &'a Linkage,
    pub threads: &'a Threads,
    pub constants: &'a Constants,
    /// Their places stand in for a stack that was not recorded.
    pub open_calls: Option<&'a OpenCalls>,
    /// A question went unanswered that a check may need.
    pub lacked: bool,
    pub overlaps: Overlaps,
    pub readings: Readings,
    pub dissections: Option<&'a mut Vec<Dissection>>,
}

impl TraceHost<'_> {
    #[inline(never)]
    fn look_up(&mut self, question: &Question<'_>) -> Answer {
        let thread = self.moment.thread;
        if let Some(answer) = self.readings.next(&self.moment.answers, question, self.linkage) {
            return answer.clone();
        }
        let derived = match *question {
            Question::ThreadName => {
                return self
                    .threads
                    .names
                    .get(&thread)
                    .map_or(Answer::NotRecorded, |name| Answer::Value(Datum::Str(name.clone())));
            }
            Question::Test => Some(Answer::Value(self.threads.tests.get(&thread).cloned().unwrap_or(Datum::Null))),
            Question::Expected | Question::Mocked | Question::Copied(_) | Question::Kept(_) => {
                Some(Answer::NotRecorded)
            }
            Question::Stack => {
                let places = self
                    .open_calls
                    .map_or(&[][..], |calls| calls.of(thread))
                    .iter()
                    .rev()
                    .filter(|call| !call.has_ended)
                    .filter_map(|call| self.linkage.place(call.place?));
                Some(Answer::Values(places.map(|place| Datum::Str(place.into())).collect()))
            }
            Question::Field { object: None, field } => {
                self.constants.get(field).map(|it| Answer::Value(Datum::Object(it)))
            }
            Question::Type(name) => self.linkage.find(name).map(Answer::Type),
            _ => None,
        };
        self.lacked |= derived.is_none();
        derived.unwrap_or(Answer::NotRecorded)
    }
}

impl Host for TraceHost<'_> {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        if let Question::Field { object, field } = *question
            && let Some(&Answer::Value(Datum::Int(whole, width))) = self.moment.answers.of_field(object, field)
        {
            return Answer::Value(Datum::Int(whole, width));
        }
        self.look_up(question)
    }

    fn begin_expression(&mut self) {
        self.readings.begin_expression();
    }

    /// Through a host of its own, since a value that is only shown is not one that a check lacked.
    fn offer_parts(&mut self, dissect: &mut dyn FnMut(&mut dyn Host) -> Dissection) {
        if let Some(dissections) = &mut self.dissections {
            dissections.push(dissect(&mut self.moment.host(self.linkage, &mut NoHost)));
        }
    }

    fn overlapped(&mut self, object: ObjectId, saw: bool) -> bool {
        self.overlaps.next(self.moment, object).unwrap_or(saw)
    }
}
