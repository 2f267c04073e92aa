//! Answers the core's questions from the live JVM, on the thread of the event.

mod arguments;
mod caller;
mod handles;
mod members;

use jni::objects::{JObject, JObjectArray, JValue};
use jni::signature::ReturnType;
use seqwatch_core::{Answer, Datum, Host, Object, ObjectId, Question, TypeId, Width};

pub use self::handles::{Handles, method_id};
use crate::agent::Agent;
use crate::classes::spellings;
use crate::jvm::{Failure, Jvm, Result, Slot, Tag};
use crate::probe::Target;

/// How many of the objects that the thread holds are searched before the identity map is asked.
const NEAR: usize = 16;

/// What one thread keeps from event to event.
#[derive(Default)]
pub struct Holdings {
    /// The objects that `SeqwatchSlots` holds, with their indices there, which rise.
    held: Vec<(ObjectId, i32)>,
    /// The ids to pin, negated for those to unpin. The runtime does that after the event, which saves calls into Java.
    pins: Vec<i64>,
}

impl Holdings {
    /// The address of the pins, ended by a zero, or 0 if there are none.
    pub fn pins_address(&mut self) -> i64 {
        if self.pins.is_empty() {
            return 0;
        }
        self.pins.push(0);
        self.pins.as_ptr() as i64
    }
}

/// What is known of the current event.
pub struct Situation<'a, 'local> {
    pub receiver: Option<(ObjectId, &'a JObject<'local>)>,
    /// The name of the thread that the event ends, which is not the current one.
    pub ended_thread: Option<&'a JObject<'local>>,
    /// The link of the probe that reported the call.
    pub target: Option<&'a Target>,
    /// Known if the call was seen where it was made.
    pub caller: Option<TypeId>,
    pub through_proxy: bool,
}

pub struct LiveHost<'a, 'local> {
    agent: &'a Agent,
    jvm: &'a mut Jvm<'local>,
    slots: &'a JObject<'local>,
    situation: Situation<'a, 'local>,
    holdings: &'a mut Holdings,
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
        holdings.pins.clear();
        holdings.held.truncate(holdings.held.partition_point(|&(_, index)| index < held));
        Self { agent, jvm, slots, situation, holdings }
    }

    /// It runs no Java code, so other slots stay as they are.
    pub fn datum(&mut self, slot: Slot) -> Result<Datum> {
        let held = &mut self.holdings.held;
        while slot.held >= 0 && held.pop_if(|&mut (_, index)| index >= slot.held).is_some() {}
        if let Some(object) = slot.object() {
            held.push((object.id, slot.held));
            return Ok(Datum::Object(object));
        }
        if slot.tag() != Tag::STRING {
            return Ok(Tag::datum(slot.tag(), slot.bits));
        }
        let string = self.held(slot.held)?;
        let text = self.jvm.text(&string)?;
        self.jvm.env.delete_local_ref(string)?;
        Ok(Datum::Str(text.into()))
    }

    fn held(&mut self, index: i32) -> Result<JObject<'local>> {
        let env = &mut self.jvm.env;
        let all =
            JObjectArray::from(env.get_field_unchecked(self.slots, self.jvm.runtime.held, ReturnType::Array)?.l()?);
        let object = env.get_object_array_element(&all, index)?;
        env.delete_local_ref(all)?;
        Ok(object)
    }

    /// A reference that lasts for the current question.
    fn object(&mut self, object: Object) -> Result<JObject<'local>> {
        if let Some((_, receiver)) = self.situation.receiver.filter(|&(id, _)| id == object.id) {
            // SAFETY: the JVM keeps the native method's argument valid for the whole event, and nobody deletes this copy.
            return Ok(unsafe { JObject::from_raw(receiver.as_raw()) });
        }
        if let Some(&(_, index)) = self.holdings.held.iter().rev().take(NEAR).find(|&&(id, _)| id == object.id) {
            return self.held(index);
        }
        let found = self.jvm.call(&self.jvm.runtime.object, &[JValue::Long(object.id.0 as i64)])?.l()?;
        if found.is_null() { Err(Failure::Collected) } else { Ok(found) }
    }

    /// Gives the object an id, if it is not a value, and holds it until the end of the event.
    fn value(&mut self, object: &JObject<'_>) -> Result<Datum> {
        if object.is_null() {
            return Ok(Datum::Null);
        }
        let address = self.jvm.call(&self.jvm.runtime.value, &[self.slots.into(), object.into()])?.j()?;
        // SAFETY: the runtime has just written the slot.
        self.datum(unsafe { Slot::read(address, 0) })
    }

    /// `address` must be what one of the runtime's methods that give a list has just returned.
    fn list(&mut self, address: i64) -> Result<Answer> {
        // SAFETY: the first slot has the number of those that follow, and `datum` runs no Java code.
        let slot = |index| unsafe { Slot::read(address, index) };
        (1..=slot(0).bits as usize).map(|index| self.datum(slot(index))).collect::<Result<_>>().map(Answer::Values)
    }

    fn answer(&mut self, question: &Question<'_>) -> Result<Answer> {
        let (runtime, slots) = (self.jvm.runtime, JValue::from(self.slots));
        let at_most = |limit: usize| JValue::Int(limit.try_into().unwrap_or(i32::MAX));
        Ok(match *question {
            Question::Field { object, field } => Answer::Value(self.field(object, field)?),
            Question::Query { receiver, method, arguments } => Answer::Value(self.query(receiver, method, arguments)?),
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
            Question::Stack if self.situation.target.is_none() => Answer::Values(Vec::new()),
            Question::Stack => {
                let address = self.jvm.call(&runtime.stack, &[slots])?.j()?;
                self.list(address)?
            }
            Question::ThreadName => Answer::Value(Datum::Str(self.thread_name()?.into())),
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

    /// Loads the class as the watched method's own code would, and failing that as the application does.
    fn type_named(&mut self, name: &str) -> Result<TypeId> {
        let classes = &self.agent.classes;
        if let Some(known) = classes.linkage.find(name) {
            return Ok(known);
        }
        let owner = self.situation.target.and_then(|target| target.method).map(|method| method.owner);
        let mut loaders = Vec::new();
        for ty in owner.into_iter().chain(self.situation.caller) {
            loaders.push(classes.ty(ty).class.loader(self.jvm)?);
        }
        loaders.push(self.jvm.call(&self.jvm.runtime.system_loader, &[])?.l()?);
        for (loader, spelling) in loaders.iter().flat_map(|loader| spellings(name).map(move |name| (loader, name))) {
            if let Some(class) = classes.named(self.jvm, &spelling, loader)? {
                return Ok(classes.declare(&class));
            }
        }
        Err(format!("there is no class {name}").into())
    }
}

impl Host for LiveHost<'_, '_> {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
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
                Answer::Failed(format!("it threw {}", self.jvm.explain(failure)))
            }
            Err(failure) => Answer::Failed(self.jvm.explain(failure)),
        }
    }

    fn pin(&mut self, object: ObjectId) {
        self.holdings.pins.push(object.0 as i64);
    }

    fn unpin(&mut self, object: ObjectId) {
        self.holdings.pins.push(-(object.0 as i64));
    }
}
