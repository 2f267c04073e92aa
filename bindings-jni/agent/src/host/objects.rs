//! Goes from the core's ids to the JVM's objects, and back.

use jni::objects::{JObject, JObjectArray, JValue};
use jni::signature::ReturnType;
use seqwatch_core::{Answer, Datum, Object, ObjectId, TypeId, TypeKind};

use super::LiveHost;
use super::originals::Originals;
use crate::jvm::{Failure, Result, Slot, Tag};

/// How many of the objects that the thread holds are searched before the identity map is asked.
const NEAR: usize = 16;

/// What one thread keeps from event to event.
#[derive(Default)]
pub struct Holdings {
    /// The objects that `SeqwatchSlots` holds, with their indices there, which rise.
    held: Vec<(ObjectId, i32)>,
    /// The ids to pin, negated for those to unpin. The runtime does that after the event, which saves calls into Java.
    pub(super) pins: Vec<i64>,
    pub(super) originals: Originals,
}

impl Holdings {
    pub(super) fn begin_event(&mut self, held: i32) {
        self.pins.clear();
        self.originals.release(held);
        self.held.truncate(self.held.partition_point(|&(_, index)| index < held));
    }

    /// The address of the pins, ended by a zero, or 0 if there are none.
    pub fn pins_address(&mut self) -> i64 {
        if self.pins.is_empty() {
            return 0;
        }
        self.pins.push(0);
        self.pins.as_ptr() as i64
    }
}

impl<'local> LiveHost<'_, 'local> {
    /// It runs no Java code, so other slots stay as they are.
    pub fn datum(&mut self, slot: Slot) -> Result<Datum> {
        let held = &mut self.holdings.held;
        while slot.held >= 0 && held.pop_if(|&mut (_, index)| index >= slot.held).is_some() {}
        if slot.held >= 0 {
            self.holdings.originals.release(slot.held);
        }
        if let Some(object) = slot.object() {
            held.push((object.id, slot.held));
            return Ok(Datum::Object(object));
        }
        let datum = if slot.tag() == Tag::STRING {
            let string = self.held(slot.held)?;
            let units = self.jvm.units(&string)?;
            self.jvm.env.delete_local_ref(string)?;
            Datum::from_utf16(&units)
        } else {
            Tag::datum(slot.tag(), slot.bits)
        };
        if slot.held >= 0 {
            self.holdings.originals.add(&datum, slot.held);
        }
        Ok(datum)
    }

    pub(super) fn held(&mut self, index: i32) -> Result<JObject<'local>> {
        let env = &mut self.jvm.env;
        let all =
            JObjectArray::from(env.get_field_unchecked(self.slots, self.jvm.runtime.held, ReturnType::Array)?.l()?);
        let object = env.get_object_array_element(&all, index)?;
        env.delete_local_ref(all)?;
        Ok(object)
    }

    /// A reference that lasts for the current question.
    pub(super) fn object(&mut self, object: Object) -> Result<JObject<'local>> {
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

    /// A machine may have known the object since its construction, before it turned out to be a real one.
    pub(super) fn is_proxy(&mut self, object: Object) -> Result<bool> {
        Ok(self.agent.classes.ty(self.type_now(object)?).decl.kind == TypeKind::Proxy)
    }

    /// A lifeline may know a mock by the generated class that took its call.
    pub(super) fn is_mock(&mut self, object: Object) -> Result<bool> {
        Ok(self.agent.classes.ty(object.ty).is_mock || self.agent.classes.ty(self.type_now(object)?).is_mock)
    }

    fn type_now(&mut self, object: Object) -> Result<TypeId> {
        if self.agent.classes.ty(object.ty).decl.kind != TypeKind::Proxy {
            return Ok(object.ty);
        }
        self.jvm.open_scope(0)?;
        let now = self.object(object).and_then(|found| self.value(&found));
        self.jvm.close_scope()?;
        Ok(if let Datum::Object(now) = now? { now.ty } else { object.ty })
    }

    /// Gives the object an id, if it is not a value, and holds it until the end of the event.
    pub(super) fn value(&mut self, object: &JObject<'_>) -> Result<Datum> {
        if object.is_null() {
            return Ok(Datum::Null);
        }
        let address = self.jvm.call(&self.jvm.runtime.value, &[self.slots.into(), object.into()])?.j()?;
        // SAFETY: the runtime has just written the slot.
        self.datum(unsafe { Slot::read(address, 0) })
    }

    /// `address` must be what one of the runtime's methods that give a list has just returned.
    pub(super) fn list(&mut self, address: i64) -> Result<Answer> {
        // SAFETY: the first slot has the number of those that follow, and `datum` runs no Java code.
        let slot = |index| unsafe { Slot::read(address, index) };
        (1..=slot(0).bits as usize).map(|index| self.datum(slot(index))).collect::<Result<_>>().map(Answer::Values)
    }
}
