//! Gives warm links their filters, and answers for the calls that those defer. See `SeqwatchDeferrals.java`.

use jni::JNIEnv;
use jni::objects::{GlobalRef, JClass, JObject, JValue};
use jni::sys::{jboolean, jint};
use seqwatch_classfile::{Layout, compile_filter};
use seqwatch_core::filter::{Filter, Input, Op, Sort};
use seqwatch_core::{Answer, Caution, Datum, FieldId, Host, ObjectId, Question, TypeRef};

use crate::agent::{Agent, guarded};
use crate::jvm::{Jvm, Result, Tag, headroom};
use crate::links::Filters;
use crate::options::TierUse;

const BASE: &str = "java/lang/SeqwatchFilter";

/// A recording needs every event, and so does a console, which can step to any.
pub(super) fn is_allowed(agent: &Agent) -> bool {
    agent.checker.options().tier != TierUse::Off
        && agent.checker.options().recording.file.is_none()
        && !agent.classes.has_console
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchDeferrals_equip(
    env: JNIEnv<'_>,
    _: JClass<'_>,
    link: JObject<'_>,
    id: jint,
) -> jboolean {
    if headroom::is_lacking() {
        return false.into();
    }
    let is_settled =
        guarded(env, "compiling a filter", |agent, jvm| match jvm.scoped(0, |jvm| equip(agent, jvm, &link, id)) {
            Err(_) if jvm.is_exhausted() => {
                jvm.forget_exception();
                Ok(false)
            }
            done => done.map(|()| true),
        });
    is_settled.unwrap_or(true).into()
}

fn equip(agent: &Agent, jvm: &mut Jvm<'_>, link: &JObject<'_>, id: i32) -> Result<()> {
    let Some((target, method)) = agent.links.target(id).and_then(|target| Some((target, target.method?))) else {
        return Ok(());
    };
    let linkage = &agent.classes.linkage;
    let filter = linkage.filter(target.receiver, method, sort_of);
    let Some(filter) = filter.filter(|_| !linkage.may_sample(target.receiver, method)) else { return Ok(()) };
    let fields = fields_of(&filter).map(|field| locate(agent, jvm, field)).collect::<Result<Vec<_>>>()?;
    let layout = Layout { arity: target.arity, fields: &fields };
    let Some(class) = class_for(&agent.links.filters, jvm, &filter, &layout)? else { return Ok(()) };
    let instance = jvm.env.new_object(<&JClass<'_>>::from(class.as_obj()), "()V", &[])?;

    let snapshot: Vec<FieldId> = filter.snapshot.iter().map(|&(field, _)| field).collect();
    let tags: Vec<u8> = snapshot.iter().map(|&field| Tag::of(&agent.classes.field(field).ty.name)).collect();
    let number = agent.links.filters.number(target, method, snapshot);
    let tags = jvm.env.byte_array_from_slice(&tags)?;
    let arguments = [link.into(), JValue::Int(number as i32), (&tags).into()];
    jvm.env.call_method(instance, "attach", "(Ljava/lang/SeqwatchLink;I[B)V", &arguments)?;
    Ok(())
}

fn sort_of(ty: &TypeRef) -> Option<Sort> {
    match Tag::of(&ty.name) {
        b'Z' => Some(Sort::Truth),
        b'B' | b'S' | b'I' | b'J' => Some(Sort::Whole),
        b'F' => Some(Sort::Single),
        b'D' => Some(Sort::Double),
        Tag::REFERENCE => Some(Sort::Reference),
        _ => None,
    }
}

fn fields_of(filter: &Filter) -> impl Iterator<Item = FieldId> {
    let read = |op: &Op| if let Op::Read(Input::Field(field), _) = *op { Some(field) } else { None };
    filter.snapshot.iter().map(|&(field, _)| field).chain(filter.exit.iter().filter_map(read))
}

fn locate(agent: &Agent, jvm: &mut Jvm<'_>, field: FieldId) -> Result<(FieldId, i64, char)> {
    let decl = agent.classes.field(field);
    let offset = jvm.scoped(0, |jvm| {
        let (owner, name) = (agent.classes.ty(field.owner).class.mirror(jvm)?, jvm.string(&decl.name)?);
        let arguments = [(&owner).into(), (&name).into()];
        Ok(jvm.env.call_static_method(BASE, "offset", "(Ljava/lang/Class;Ljava/lang/String;)J", &arguments)?.j()?)
    })?;
    Ok((field, offset, Tag::of(&decl.ty.name).into()))
}

/// `None` if the filter is too large for a class.
fn class_for(filters: &Filters, jvm: &mut Jvm<'_>, filter: &Filter, layout: &Layout<'_>) -> Result<Option<GlobalRef>> {
    let Ok(code) = compile_filter(BASE, BASE, filter, layout) else { return Ok(None) };
    // Defining the class runs no Java code, since its superclass is loaded and the boot loader is native.
    let mut classes = filters.classes.lock();
    if let Some(known) = classes.get(&code) {
        return Ok(Some(known.clone()));
    }
    let Ok(bytes) = compile_filter(&format!("{BASE}{}", classes.len()), BASE, filter, layout) else { return Ok(None) };
    let class = jvm.env.define_unnamed_class(&JObject::null(), &bytes)?;
    Ok(Some(classes.entry(code).or_insert(jvm.env.new_global_ref(class)?).clone()))
}

/// The host of a call that is reported late. The receiver's fields are as they were when the call began.
pub(super) struct AtEntry<'a> {
    pub host: &'a mut dyn Host,
    pub snapshot: Vec<(FieldId, Datum)>,
}

impl Host for AtEntry<'_> {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        let is_asked = |kept: FieldId| matches!(*question, Question::Field { field, .. } if field == kept);
        match self.snapshot.iter().find(|(kept, _)| is_asked(*kept)) {
            Some((_, value)) => Answer::Value(value.clone()),
            None => self.host.ask(question),
        }
    }

    fn has_stack_left(&self) -> Option<bool> {
        self.host.has_stack_left()
    }

    fn set_caution(&mut self, caution: Caution) {
        self.host.set_caution(caution);
    }

    fn pin(&mut self, object: ObjectId) {
        self.host.pin(object);
    }

    fn unpin(&mut self, object: ObjectId) {
        self.host.unpin(object);
    }
}
