//! Answers the core's questions from the live JVM, on the thread of the event.

mod arguments;
mod by_method;
mod caller;
mod direct;
mod dry_run;
mod expectation;
mod kept;
mod members;
mod mocked;
mod names;
mod objects;
mod originals;
mod running;

use jni::objects::{JObject, JValue};
use seqwatch_core::{Answer, Caution, Datum, Host, Object, ObjectId, Question, TypeId, Width};

use crate::agent::Agent;
use crate::jvm::{Failure, Jvm, Result};
use crate::links::Target;
use crate::weave;

pub use self::objects::Holdings;
pub use running::count_running;

/// The frames that a query can expect to have room for.
const ROOM: i32 = 1000;
/// What ends a query that gets to a mock.
const REFUSAL: &str = "java.lang.SeqwatchHooks$Refusal";

/// What is known of the current event.
pub struct Situation<'a, 'local> {
    pub receiver: Option<(ObjectId, &'a JObject<'local>)>,
    pub receiver_type: Option<TypeId>,
    /// The name of the thread that the event ends, which is not the current one.
    pub ended_thread: Option<&'a JObject<'local>>,
    /// The link of the probe that reported the call.
    pub target: Option<&'a Target>,
    /// Known if the call was seen where it was made.
    pub caller: Option<TypeId>,
    pub through_proxy: bool,
    /// The type of the exception that ends the call.
    pub thrown: Option<TypeId>,
    /// The runtime knows which thread is late, and gives that one's stack.
    pub is_tick: bool,
}

pub struct LiveHost<'a, 'local> {
    agent: &'a Agent,
    jvm: &'a mut Jvm<'local>,
    slots: &'a JObject<'local>,
    situation: Situation<'a, 'local>,
    holdings: &'a mut Holdings,
    caution: Caution,
}

impl<'a, 'local> LiveHost<'a, 'local> {
    /// The thread holds `held` objects.
    pub fn new(
        agent: &'a Agent,
        jvm: &'a mut Jvm<'local>,
        slots: &'a JObject<'local>,
        situation: Situation<'a, 'local>,
        holdings: &'a mut Holdings,
        held: i32,
    ) -> Self {
        holdings.begin_event(held);
        Self { agent, jvm, slots, situation, holdings, caution: Caution::NoWaiting }
    }

    fn answer(&mut self, question: &Question<'_>) -> Result<Answer> {
        let (runtime, slots) = (self.jvm.runtime, JValue::from(self.slots));
        let at_most = |limit: usize| JValue::Int(limit.try_into().unwrap_or(i32::MAX));
        Ok(match *question {
            // A proxy's fields mean nothing, and a query would use up a mock's answers and count as a call on it.
            Question::Field { object: Some(object), .. } if self.is_proxy(object)? => Answer::NotRecorded,
            Question::Query { receiver: &Datum::Object(object), .. } | Question::Contents { object, .. }
                if self.is_mock(object)? =>
            {
                Answer::NotRecorded
            }
            Question::Mocked => match self.jvm.call(&runtime.mocked, &[])?.j()? {
                0 => Answer::NotRecorded,
                count => Answer::Value(Datum::Int(count, Width::Bits64)),
            },
            Question::Copied(object) => {
                Answer::Value(Datum::Bool(self.jvm.call(&runtime.is_copy, &[JValue::Long(object.id.0 as i64)])?.z()?))
            }
            Question::Recall(object) => {
                self.jvm.call(&runtime.recall, &[JValue::Long(object.id.0 as i64)])?;
                Answer::Value(Datum::Bool(true))
            }
            Question::Kept(objects) => self.kept(objects)?,
            Question::Field { object, field } => return self.field(object, field).map(Answer::Value),
            Question::Query { receiver, method, arguments } => {
                return self.query_originals(receiver, method, arguments);
            }
            _ if let Some(answer) = self.dry_run(question)? => answer,
            Question::Equals(one, other) => {
                let (one, other) = (self.object(one)?, self.object(other)?);
                Answer::Value(Datum::Bool(self.jvm.call(&runtime.equals, &[(&one).into(), (&other).into()])?.z()?))
            }
            Question::Hash(object) => {
                let object = self.object(object)?;
                Answer::Value(Datum::Int(
                    self.jvm.call(&runtime.hash_code, &[(&object).into()])?.i()?.into(),
                    Width::Bits32,
                ))
            }
            Question::Contents { object, limit } => {
                let object = self.object(object)?;
                match self.jvm.call(&runtime.contents, &[slots, (&object).into(), at_most(limit)])?.j()? {
                    0 => Answer::Failed("it may be iterable only once, and reading it would use it up".into()),
                    address => self.list(address)?,
                }
            }
            Question::Instances { ty, limit } => {
                let class = self.agent.classes.ty(ty).class.mirror(self.jvm)?;
                let address = self.jvm.call(&runtime.instances, &[slots, (&class).into(), at_most(limit)])?.j()?;
                self.list(address)?
            }
            Question::Type(name) => Answer::Type(self.type_named(name)?),
            Question::Caller => self.caller()?.map_or(Answer::NotRecorded, Answer::Type),
            Question::Stack if self.situation.target.is_none() && !self.situation.is_tick => Answer::Values(Vec::new()),
            Question::Stack => {
                let address = self.jvm.call(&runtime.stack, &[slots])?.j()?;
                self.list(address)?
            }
            Question::ThreadName => Answer::Value(Datum::Str(self.thread_name()?.into())),
            Question::Test => Answer::Value(self.test()?),
            Question::Expected => Answer::Value(Datum::Bool(self.is_expected()?)),
            _ => Answer::NotRecorded,
        })
    }

    fn thread_name(&mut self) -> Result<String> {
        if let Some(name) = self.situation.ended_thread {
            return self.jvm.text(name);
        }
        let name = self.jvm.call(&self.jvm.runtime.thread_name, &[])?.l()?;
        self.jvm.text(&name)
    }
}

impl Host for LiveHost<'_, '_> {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        if matches!(question, Question::Mocked) && !weave::has_mocks() {
            return Answer::NotRecorded;
        }
        let answer = if self.needs_no_references(question) {
            self.answer(question)
        } else {
            let capacity = if let Question::Query { arguments, .. } = question { 2 * arguments.len() } else { 0 };
            self.jvm.open_scope(capacity).and_then(|()| {
                let answer = self.answer(question);
                self.jvm.close_scope().and(answer)
            })
        };
        match answer {
            Ok(answer) => answer,
            Err(Failure::Collected) => Answer::NotRecorded,
            Err(failure @ Failure::Jni(jni::errors::Error::JavaException)) => {
                let (is_exhausted, thrown) = (self.jvm.is_exhausted(), self.jvm.explain(failure));
                // A program that is about to overflow its stack leaves no room for a query, which is no fault of the spec.
                if is_exhausted && self.jvm.call(&self.jvm.runtime.descend, &[JValue::Int(ROOM)]).is_err() {
                    self.jvm.forget_exception();
                    return Answer::NotRecorded;
                }
                if thrown == REFUSAL {
                    return Answer::Withheld("would call a mock".into());
                }
                Answer::Failed(format!("it threw {thrown}"))
            }
            Err(failure) => Answer::Failed(self.jvm.explain(failure)),
        }
    }

    fn set_caution(&mut self, caution: Caution) {
        self.caution = caution;
    }

    fn follow(&mut self, object: Object) {
        // The clause is checked all the same, as one about an object of the JDK is.
        if weave::follow(self.agent, self.jvm, object.ty).is_err() {
            self.jvm.forget_exception();
        }
    }

    fn overlapped(&mut self, object: ObjectId, saw: bool) -> bool {
        if saw || (self.agent.links.filters.is_empty() && !weave::notes_changes()) {
            return saw;
        }
        let answer = self.jvm.call(&self.jvm.runtime.overlapped, &[JValue::Long(object.0 as i64)]);
        let answer = answer.and_then(|answer| Ok(answer.z()?));
        answer.inspect_err(|_| self.jvm.forget_exception()).unwrap_or(true)
    }

    fn has_stack_left(&self) -> Option<bool> {
        crate::jvm::headroom::has_stack_left()
    }

    fn pin(&mut self, object: ObjectId) {
        self.holdings.pins.push(object.0 as i64);
    }

    fn unpin(&mut self, object: ObjectId) {
        self.holdings.pins.push(-(object.0 as i64));
    }
}
