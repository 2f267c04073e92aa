//! Turns a spec's values into the arguments of a Java method.

use jni::objects::{JClass, JObject, JValue};
use jni::sys::jvalue;
use seqwatch_core::{Datum, MethodId, Width};

use super::LiveHost;
use crate::classes::handles::{MethodHandle, descriptor};
use crate::jvm::{Failure, Result, Tag};

impl<'local> LiveHost<'_, 'local> {
    pub(super) fn argument(
        &mut self,
        method: MethodId,
        handle: &MethodHandle,
        index: usize,
        datum: &Datum,
    ) -> Result<jvalue> {
        let decl = self.agent.classes.method(method);
        let ty = decl.parameters[index].name.as_str();
        let misfit = || Failure::from(format!("argument {} of `{}` is not a valid {ty}", index + 1, decl.name));
        let tag = Tag::of(ty);
        if tag != Tag::REFERENCE {
            return bits(tag, datum).map(|bits| primitive(tag, bits)).ok_or_else(misfit);
        }
        let object = self.reference(datum, ty)?;
        if !object.is_null() && ty != "java.lang.Object" {
            let class = self.parameter_class(method, handle, index)?.ok_or_else(misfit)?;
            if !self.jvm.env.is_instance_of(&object, &class)? {
                return Err(misfit());
            }
        }
        Ok(jvalue { l: object.into_raw() })
    }

    /// The value as an object. A scalar gets the box that `wanted` names if it fits that, and otherwise its own.
    pub(super) fn reference(&mut self, datum: &Datum, wanted: &str) -> Result<JObject<'local>> {
        let asked = box_tag(wanted).and_then(|tag| Some((tag, bits(tag, datum)?)));
        let (tag, bits) = match (asked, datum) {
            (Some(asked), _) => asked,
            (_, Datum::Null) => return Ok(JObject::null()),
            (_, Datum::Object(object)) => return self.object(*object),
            (_, Datum::Str(text)) => {
                let original = self.original_string(text)?;
                return original.map_or_else(|| self.jvm.string_of(&Vec::from_iter(Datum::utf16_of(text))), Ok);
            }
            (_, &Datum::Char(unit))
                if unit > 0xffff || ["java.lang.String", "java.lang.CharSequence"].contains(&wanted) =>
            {
                let lone = [unit as u16];
                let mut pair = [0; 2];
                return self.jvm.string_of(char::from_u32(unit).map_or(&lone[..], |it| it.encode_utf16(&mut pair)));
            }
            _ => own_box(datum).ok_or(Failure::Collected)?,
        };
        let is_literal = matches!(datum, Datum::Int(_, Width::Any) | Datum::Real(_, Width::Any));
        if !is_literal && let Some(original) = self.original_box(tag, bits)? {
            return Ok(original);
        }
        Ok(self.jvm.call(&self.jvm.runtime.boxed, &[JValue::Char(tag.into()), JValue::Long(bits)])?.l()?)
    }

    fn parameter_class(
        &mut self,
        method: MethodId,
        handle: &MethodHandle,
        index: usize,
    ) -> Result<Option<JClass<'local>>> {
        if let Some(known) = handle.parameters[index].get() {
            return Ok(known.upgrade_local(&self.jvm.env)?.map(JClass::from));
        }
        let name = &self.agent.classes.method(method).parameters[index].name;
        let loader = self.agent.classes.ty(method.owner).class.loader(self.jvm)?;
        let class =
            self.jvm.load_class(&if name.ends_with("[]") { descriptor(name) } else { name.clone() }, &loader)?;
        if let Some(weak) = class.as_ref().map(|class| self.jvm.env.new_weak_ref(class)).transpose()?.flatten() {
            handle.parameters[index].get_or_init(|| weak);
        }
        Ok(class)
    }
}

fn box_tag(class: &str) -> Option<u8> {
    Some(match class.strip_prefix("java.lang.")? {
        "Boolean" => b'Z',
        "Byte" => b'B',
        "Character" => b'C',
        "Short" => b'S',
        "Integer" => b'I',
        "Long" => b'J',
        "Float" => b'F',
        "Double" => b'D',
        _ => return None,
    })
}

/// The box that the value had in the program, or for a spec's own number the one that Java's literal would get.
pub(super) fn own_box(datum: &Datum) -> Option<(u8, i64)> {
    let tags: &[u8] = match datum {
        Datum::Int(_, Width::Bits8) => b"BJ",
        Datum::Int(_, Width::Bits16) => b"SJ",
        Datum::Int(_, Width::Bits64) => b"J",
        Datum::Real(_, Width::Bits32) => b"F",
        Datum::Char(_) => b"C",
        _ => b"ZIJD",
    };
    tags.iter().find_map(|&tag| Some((tag, bits(tag, datum)?)))
}

/// The value as a slot would hold it, if a primitive of that kind can.
fn bits(tag: u8, datum: &Datum) -> Option<i64> {
    match (tag, datum) {
        (b'Z', &Datum::Bool(value)) => Some(value.into()),
        (b'B', &Datum::Int(value, _)) => i8::try_from(value).ok().map(i64::from),
        (b'S', &Datum::Int(value, _)) => i16::try_from(value).ok().map(i64::from),
        (b'I', &Datum::Int(value, _)) => i32::try_from(value).ok().map(i64::from),
        (b'J', &Datum::Int(value, _)) => Some(value),
        (b'I' | b'J', &Datum::Char(unit)) => Some(unit.into()),
        (b'C', &Datum::Char(unit)) => u16::try_from(unit).ok().map(i64::from),
        (b'C', Datum::Str(text)) => {
            let mut units = Datum::utf16_of(text);
            units.next().filter(|_| units.next().is_none()).map(i64::from)
        }
        (b'F' | b'D', &Datum::Real(value, _)) => Some(value.to_bits() as i64),
        (b'F' | b'D', &Datum::Int(value, _)) => Some((value as f64).to_bits() as i64),
        _ => None,
    }
}

fn primitive(tag: u8, bits: i64) -> jvalue {
    match tag {
        b'Z' => jvalue { z: bits as u8 },
        b'B' => jvalue { b: bits as i8 },
        b'C' => jvalue { c: bits as u16 },
        b'S' => jvalue { s: bits as i16 },
        b'I' => jvalue { i: bits as i32 },
        b'F' => jvalue { f: f64::from_bits(bits as u64) as f32 },
        b'D' => jvalue { d: f64::from_bits(bits as u64) },
        _ => jvalue { j: bits },
    }
}
