//! Tries a question in `SeqwatchDryRun.java` before any of the program's code is called for it.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use jni::objects::{GlobalRef, JClass, JObject, JStaticMethodID, JValue};
use jni::signature::{Primitive, ReturnType};
use jni::sys::{jlong, jvalue};
use seqwatch_core::{Answer, Caution, Datum, MethodId, MethodKind, Question};

use super::LiveHost;
use crate::classes::handles;
use crate::jvm::{Jvm, Result, Tag};

const CALL: i64 = 0;
const ALWAYS_CALL: i64 = 1;

/// The entry points, each of which begins with the slots and the caution.
struct Entries {
    class: GlobalRef,
    query: JStaticMethodID,
    compare: JStaticMethodID,
    contents: JStaticMethodID,
}

fn entries(jvm: &mut Jvm<'_>) -> Result<&'static Entries> {
    static ENTRIES: OnceLock<Entries> = OnceLock::new();
    if let Some(known) = ENTRIES.get() {
        return Ok(known);
    }
    let class = jvm.env.find_class("java/lang/SeqwatchDryRun")?;
    let mut find =
        |name, rest| jvm.env.get_static_method_id(&class, name, format!("(Ljava/lang/SeqwatchSlots;I{rest})J"));
    let query = find("query", "Ljava/lang/Class;JLjava/lang/Object;[Ljava/lang/Object;[J")?;
    let compare = find("compare", "Ljava/lang/Object;Ljava/lang/Object;")?;
    let contents = find("contents", "Ljava/lang/Object;I")?;
    let class = jvm.env.new_global_ref(class)?;
    Ok(ENTRIES.get_or_init(|| Entries { class, query, compare, contents }))
}

impl LiveHost<'_, '_> {
    pub(super) fn careful_query(&mut self, receiver: &Datum, method: MethodId, arguments: &[Datum]) -> Result<Answer> {
        if !self.is_known_leaf(receiver, method)
            && let Some(answer) = self.dry_run(&Question::Query { receiver, method, arguments })?
        {
            return Ok(answer);
        }
        self.query(receiver, method, arguments).map(Answer::Value)
    }

    /// `None` if the question is to be put to the program itself.
    pub(super) fn dry_run(&mut self, question: &Question<'_>) -> Result<Option<Answer>> {
        if !matches!(
            question,
            Question::Query { .. } | Question::Equals(..) | Question::Hash(_) | Question::Contents { .. }
        ) {
            return Ok(None);
        }
        self.jvm.open_scope(if let Question::Query { arguments, .. } = question { 2 * arguments.len() } else { 0 })?;
        let outcome = self.interpret(question);
        let why = match self.jvm.close_scope().and(outcome)? {
            CALL | ALWAYS_CALL => return Ok(None),
            // The codes of `SeqwatchDryStop.java`.
            2 => "would have to wait for a lock",
            3 => "would change the program's objects",
            4 => "reads what may change at any time",
            5 => "would take too much work",
            6 => "runs code that cannot be followed",
            address => {
                return Ok(Some(match self.list(address)? {
                    Answer::Values(mut only) if !matches!(question, Question::Contents { .. }) => {
                        Answer::Value(only.pop().unwrap_or(Datum::Unknown))
                    }
                    contents => contents,
                }));
            }
        };
        Ok(Some(Answer::Withheld(why.into())))
    }

    fn is_known_leaf(&self, receiver: &Datum, method: MethodId) -> bool {
        let handle = self.agent.classes.ty(method.owner).handles.known_method(method.index);
        self.caution == Caution::NoWaiting
            && handle.zip(leaf_key(receiver)).is_some_and(|(handle, key)| handle.leaf_for.load(Relaxed) == key)
    }

    fn interpret(&mut self, question: &Question<'_>) -> Result<i64> {
        let entries = entries(self.jvm)?;
        match *question {
            Question::Query { receiver, method, arguments } => self.interpret_query(receiver, method, arguments),
            Question::Equals(one, other) => {
                let (one, other) = (self.object(one)?, self.object(other)?);
                self.enter(entries.compare, &[(&one).into(), (&other).into()])
            }
            Question::Hash(object) => {
                let object = self.object(object)?;
                self.enter(entries.compare, &[(&object).into(), (&JObject::null()).into()])
            }
            Question::Contents { object, limit } => {
                let object = self.object(object)?;
                self.enter(entries.contents, &[(&object).into(), JValue::Int(limit.try_into().unwrap_or(i32::MAX))])
            }
            _ => Ok(CALL),
        }
    }

    fn interpret_query(&mut self, receiver: &Datum, method: MethodId, arguments: &[Datum]) -> Result<i64> {
        let (classes, handle) = (&self.agent.classes, handles::method(&self.agent.classes, self.jvm, method)?);
        let decl = classes.method(method);
        // The call itself refuses these.
        if decl.kind == MethodKind::Constructor || decl.parameters.len() != arguments.len() {
            return Ok(CALL);
        }
        let (mut references, mut numbers) = (None, Vec::new());
        for (index, (datum, parameter)) in arguments.iter().zip(&decl.parameters).enumerate() {
            let (value, tag) = (self.argument(method, handle, index, datum)?, Tag::of(&parameter.name));
            if tag != Tag::REFERENCE {
                numbers.resize(arguments.len(), 0);
                numbers[index] = bits(value, tag);
                continue;
            }
            let env = &mut self.jvm.env;
            let make = || env.new_object_array(arguments.len() as i32, "java/lang/Object", JObject::null());
            let array = references.take().map_or_else(make, Ok)?;
            // SAFETY: the argument is a reference, which lasts as long as the scope.
            env.set_object_array_element(&array, index as i32, unsafe { JObject::from_raw(value.l) })?;
            references = Some(array);
        }
        let mut primitives = JObject::null();
        if !numbers.is_empty() {
            let array = self.jvm.env.new_long_array(numbers.len() as i32)?;
            self.jvm.env.set_long_array_region(&array, 0, &numbers)?;
            primitives = array.into();
        }
        let this =
            if decl.kind == MethodKind::Static { JObject::null() } else { self.receiver(method.owner, receiver)? };
        let (owner, references) = (classes.ty(method.owner).class.mirror(self.jvm)?, references.unwrap_or_default());
        let (entry, id) = (entries(self.jvm)?.query, JValue::Long(handle.id.into_raw() as jlong));
        let outcome =
            self.enter(entry, &[(&owner).into(), id, (&this).into(), (&references).into(), (&primitives).into()])?;
        if let (ALWAYS_CALL, Some(key)) = (outcome, leaf_key(receiver)) {
            handle.leaf_for.store(key, Relaxed);
        }
        Ok(outcome)
    }

    fn enter(&mut self, entry: JStaticMethodID, rest: &[JValue<'_, '_>]) -> Result<i64> {
        let caution = match self.caution {
            Caution::NoWaiting => 0,
            Caution::Unnoticed => 1,
            Caution::Steady => 2,
        };
        let mut raw = [jvalue { j: 0 }; 7];
        (raw[0].l, raw[1].i) = (self.slots.as_raw(), caution);
        raw[2..].iter_mut().zip(rest).for_each(|(raw, argument)| *raw = argument.as_jni());
        let class = <&JClass<'_>>::from(entries(self.jvm)?.class.as_obj());
        let result = ReturnType::Primitive(Primitive::Long);
        // SAFETY: the entry is this class's, and callers keep to its descriptor.
        Ok(unsafe { self.jvm.env.call_static_method_unchecked(class, entry, result, &raw) }?.j()?)
    }
}

/// What tells apart the receivers of one method that may run different code. It is never 0.
fn leaf_key(receiver: &Datum) -> Option<u32> {
    match receiver {
        Datum::Object(object) => Some(object.ty.0 + 1),
        Datum::Null => Some(u32::MAX),
        _ => None,
    }
}

/// A primitive as the interpreter's stack holds it.
fn bits(value: jvalue, tag: u8) -> i64 {
    // SAFETY: the tag says which member is set. A float or a double is read as its bits.
    unsafe {
        match tag {
            b'Z' | b'B' => value.b.into(),
            b'C' => value.c.into(),
            b'S' => value.s.into(),
            b'I' | b'F' => value.i.into(),
            _ => value.j,
        }
    }
}
