//! Reads fields and calls queries. JNI checks no types, and a wrong one would crash the JVM, so all are checked here.

use jni::objects::{JObject, JStaticMethodID, JValueGen, JValueOwned};
use jni::signature::{JavaType, Primitive, ReturnType};
use jni::sys::jvalue;
use seqwatch_core::{Datum, FieldId, MethodId, MethodKind, Object, Question, TypeId};

use super::LiveHost;
use crate::classes::handles::{self, FieldKey};
use crate::jvm::{Result, Tag};

impl<'local> LiveHost<'_, 'local> {
    /// Whether the answer needs no JNI scope. A primitive of the event's receiver is the common case.
    pub(super) fn needs_no_references(&self, question: &Question<'_>) -> bool {
        let handles = |owner| &self.agent.classes.ty(owner).handles;
        let (object, tag) = match *question {
            Question::Field { object: Some(object), field } => {
                let known = handles(field.owner).known_field(field.index);
                (object, known.filter(|known| matches!(known.id, FieldKey::Instance(_))).map(|known| known.tag))
            }
            Question::Query { receiver: &Datum::Object(object), method, arguments: [] } => {
                let is_instance = self.agent.classes.method(method).kind == MethodKind::Instance;
                (
                    object,
                    handles(method.owner).known_method(method.index).filter(|_| is_instance).map(|known| known.result),
                )
            }
            _ => return matches!(question, Question::Test | Question::Mocked),
        };
        self.situation.receiver.is_some_and(|(id, _)| id == object.id) && tag.is_some_and(|tag| tag != Tag::REFERENCE)
    }

    pub(super) fn field(&mut self, object: Option<Object>, field: FieldId) -> Result<Datum> {
        let handle = handles::field(&self.agent.classes, self.jvm, field)?;
        let value = match (handle.id, object) {
            (FieldKey::Instance(id), Some(object)) => {
                let object = self.instance_of(field.owner, object)?;
                self.jvm.env.get_field_unchecked(object, id, return_type(handle.tag))?
            }
            (FieldKey::Instance(_), None) => return Err("the field is not static".to_owned().into()),
            (FieldKey::Static(id), _) => {
                let class = self.agent.classes.ty(field.owner).class.mirror(self.jvm)?;
                let ty = match return_type(handle.tag) {
                    ReturnType::Primitive(primitive) => JavaType::Primitive(primitive),
                    _ => JavaType::Object(String::new()),
                };
                self.jvm.env.get_static_field_unchecked(&class, id, ty)?
            }
        };
        self.result(value)
    }

    pub(super) fn query(&mut self, receiver: &Datum, method: MethodId, arguments: &[Datum]) -> Result<Datum> {
        let (classes, handle) = (&self.agent.classes, handles::method(&self.agent.classes, self.jvm, method)?);
        let decl = classes.method(method);
        if decl.kind == MethodKind::Constructor || decl.parameters.len() != arguments.len() {
            return Err(format!("`{}` cannot be called with {} arguments", decl.name, arguments.len()).into());
        }
        let arguments = arguments.iter().enumerate().map(|(index, datum)| self.argument(method, handle, index, datum));
        let arguments: Vec<jvalue> = arguments.collect::<Result<_>>()?;
        let result = return_type(handle.result);
        let value = if decl.kind == MethodKind::Static {
            let class = classes.ty(method.owner).class.mirror(self.jvm)?;
            // SAFETY: the id is this class's static method, and each argument fits its parameter.
            unsafe {
                let id = JStaticMethodID::from_raw(handle.id.into_raw());
                self.jvm.env.call_static_method_unchecked(&class, id, result, &arguments)?
            }
        } else {
            let receiver = self.receiver(method.owner, receiver)?;
            // SAFETY: the receiver has the method, and each argument fits its parameter.
            unsafe { self.jvm.env.call_method_unchecked(receiver, handle.id, result, &arguments)? }
        };
        self.result(value)
    }

    fn instance_of(&mut self, owner: TypeId, object: Object) -> Result<JObject<'local>> {
        if object.ty != owner && !self.agent.classes.linkage.is_subtype(object.ty, owner) {
            return Err(self.is_no(owner).into());
        }
        self.object(object)
    }

    pub(super) fn receiver(&mut self, owner: TypeId, receiver: &Datum) -> Result<JObject<'local>> {
        if let Datum::Object(object) = receiver {
            return self.instance_of(owner, *object);
        }
        let ty = self.agent.classes.ty(owner);
        let (boxed, class) = (self.reference(receiver, &ty.decl.name)?, ty.class.mirror(self.jvm)?);
        if boxed.is_null() || !self.jvm.env.is_instance_of(&boxed, &class)? {
            return Err(self.is_no(owner).into());
        }
        Ok(boxed)
    }

    fn is_no(&self, ty: TypeId) -> String {
        format!("the object is not a {}", self.agent.classes.ty(ty).decl.name)
    }

    fn result(&mut self, value: JValueOwned<'_>) -> Result<Datum> {
        Ok(match value {
            JValueGen::Object(object) => self.value(&object)?,
            JValueGen::Int(value) => Tag::datum(b'I', value.into()),
            JValueGen::Long(value) => Tag::datum(b'J', value),
            JValueGen::Short(value) => Tag::datum(b'S', value.into()),
            JValueGen::Byte(value) => Tag::datum(b'B', value.into()),
            JValueGen::Char(value) => Tag::datum(b'C', value.into()),
            JValueGen::Bool(value) => Tag::datum(b'Z', value.into()),
            JValueGen::Float(value) => Tag::datum(b'F', f64::from(value).to_bits() as i64),
            JValueGen::Double(value) => Tag::datum(b'D', value.to_bits() as i64),
            JValueGen::Void => Datum::Null,
        })
    }
}

fn return_type(tag: u8) -> ReturnType {
    ReturnType::Primitive(match tag {
        b'I' => Primitive::Int,
        b'J' => Primitive::Long,
        b'S' => Primitive::Short,
        b'B' => Primitive::Byte,
        b'C' => Primitive::Char,
        b'Z' => Primitive::Boolean,
        b'F' => Primitive::Float,
        b'D' => Primitive::Double,
        Tag::NULL => Primitive::Void,
        _ => return ReturnType::Object,
    })
}
