//! Gives warm links their filters, and answers for the calls that those defer. See `SeqwatchFilters.java`.

mod inliner;
mod late;

use std::sync::Arc;

use jni::JNIEnv;
use jni::objects::{GlobalRef, JClass, JObject, JValue};
use jni::sys::{jboolean, jint};
use seqwatch_classfile::{Layout, Queries, compile_filter};
use seqwatch_core::TypeRef;
use seqwatch_core::filter::{Filter, Getter, Input, Reading, Sort, Way};

use self::inliner::Inliner;
pub(super) use self::late::feed_late;
use super::explain;
use crate::agent::{Agent, guarded};
use crate::jvm::{Jvm, Result, Tag, headroom};
use crate::links::{Filtered, Filters};
use crate::options::TierUse;

const BASE: &str = "java/lang/SeqwatchFilter";
const READS: &str = "java/lang/SeqwatchReads";

/// A recording needs every event, and so does a console, which can step to any.
pub(super) fn is_allowed(agent: &Agent) -> bool {
    agent.checker.options().tier != TierUse::Off
        && agent.checker.options().recording.file.is_none()
        && !agent.classes.has_console
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchFilters_equip(
    env: JNIEnv<'_>,
    _: JClass<'_>,
    link: JObject<'_>,
    id: jint,
) -> jboolean {
    try_to_equip(env, &link, id).into()
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchFilter_renew(env: JNIEnv<'_>, _: JClass<'_>, link: JObject<'_>, id: jint) {
    try_to_equip(env, &link, id);
}

/// False if there is no stack or heap for it now.
fn try_to_equip(env: JNIEnv<'_>, link: &JObject<'_>, id: jint) -> bool {
    if headroom::is_lacking() {
        return false;
    }
    let is_settled =
        guarded(env, "compiling a filter", |agent, jvm| match jvm.scoped(0, |jvm| equip(agent, jvm, link, id)) {
            Err(_) if jvm.is_exhausted() => {
                jvm.forget_exception();
                Ok(false)
            }
            done => done.map(|()| true),
        });
    is_settled.unwrap_or(true)
}

fn equip(agent: &Agent, jvm: &mut Jvm<'_>, link: &JObject<'_>, id: i32) -> Result<()> {
    let Some((target, method)) = agent.links.callee(id) else {
        return Ok(());
    };
    let (linkage, filters) = (&agent.classes.linkage, &agent.links.filters);
    let filter = linkage.filter(target.receiver, method, sort_of);
    let tell = |lowered| {
        explain::method(agent, target.receiver, method, lowered);
        Ok(())
    };
    let Some(filter) = filter else { return tell(linkage.lowering(target.receiver, method).map(drop)) };
    if linkage.may_sample(target.receiver, method) {
        return tell(Err("only a sample of its calls is checked"));
    }

    let (mut inliner, mut queries, mut members) = (Inliner::new(&agent.classes, jvm)?, Queries::default(), Vec::new());
    for reading in filter.snapshot.iter().chain(&filter.at_exit) {
        let Some(found) = inliner.members(&reading.way, target.receiver, &mut queries)? else {
            return tell(Err("a query of its clauses cannot be copied"));
        };
        members.push(found);
    }
    let inliner = inliner.peer;
    let layout = Layout { base: BASE, reads: READS, arity: target.arity, members: &members, queries: &queries };
    let Some(class) = class_for(filters, jvm, &filter, &layout)? else { return tell(Err("its clauses are too long")) };
    let instance = jvm.env.new_object(<&JClass<'_>>::from(class.as_obj()), "()V", &[])?;

    let (number, filter) = (filters.number(target, method), Arc::new(filter));
    let Some(filtered) = filters.get(number).filter(|filtered| add_version(agent, filtered, &filter)) else {
        return Ok(());
    };
    let clock = filter.looks_back.then(|| filtered.clock.get_or_init(|| agent.checker.clock_of_visits()).as_ptr());
    let place = |input: &Input| match *input {
        Input::Argument(index) => Some(index as jint),
        Input::Kept(index) => Some((target.arity + index) as jint),
        _ => None,
    };
    let places: Vec<jint> = filter.neighbours.iter().filter_map(place).collect();
    let (tags, neighbours) =
        (jvm.env.byte_array_from_slice(&tags(agent, &filter))?, jvm.env.new_int_array(places.len() as jint)?);
    jvm.env.set_int_array_region(&neighbours, 0, &places)?;
    let (number, clock) = (JValue::Int(number as jint), JValue::Long(clock.map_or(0, |clock| clock as i64)));
    let arguments = [link.into(), number, (&tags).into(), (&inliner).into(), clock, (&neighbours).into()];
    jvm.env.call_method(
        instance,
        "attach",
        "(Ljava/lang/SeqwatchLink;I[BLjava/lang/SeqwatchInliner;J[I)V",
        &arguments,
    )?;
    tell(Ok(()))
}

/// Calls that an earlier filter of the link began may still be open, so a new one must keep the same values in the same
/// places. Only the cases of its readings may differ.
fn add_version(agent: &Agent, filtered: &Filtered, filter: &Arc<Filter>) -> bool {
    let mut versions = filtered.versions.lock();
    let is_alike = |(one, other): (&Reading, &Reading)| match (&one.way, &other.way) {
        (Way::ByClass { of, .. }, Way::ByClass { of: same, .. }) => of == same,
        _ => one == other,
    };
    let fits = versions.first().is_none_or(|first| {
        (&first.entry, &first.exit, &first.neighbours) == (&filter.entry, &filter.exit, &filter.neighbours)
            && tags(agent, first) == tags(agent, filter)
            && first.snapshot.iter().zip(&filter.snapshot).all(is_alike)
    });
    if fits && !versions.contains(filter) {
        versions.push(filter.clone());
    }
    fits
}

/// For the snapshot, the clock and the neighbours' logs.
fn tags(agent: &Agent, filter: &Filter) -> Vec<u8> {
    let of_getter = |getter: &Getter| match *getter {
        Getter::Field(field) => Tag::of(&agent.classes.field(field).ty.name),
        Getter::Query(method) => Tag::of(&agent.classes.method(method).result.name),
    };
    let snapshot = filter.snapshot.iter().map(|reading| match &reading.way {
        Way::Own(getter) | Way::Static(getter) => of_getter(getter),
        Way::ByClass { cases, .. } => cases.first().map_or(Tag::UNKNOWN, |(_, getter)| of_getter(getter)),
        Way::Size { .. } => b'J',
        Way::Characters { .. } | Way::Uncopied(_) => Tag::UNKNOWN,
    });
    let logs = filter.neighbours.iter().map(|_| Tag::UNKNOWN);
    snapshot.chain(filter.looks_back.then_some(b'J')).chain(logs).collect()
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

/// `None` if the filter is too large for a class.
fn class_for(filters: &Filters, jvm: &mut Jvm<'_>, filter: &Filter, layout: &Layout<'_>) -> Result<Option<GlobalRef>> {
    let Ok(code) = compile_filter(BASE, filter, layout) else { return Ok(None) };
    // Defining the class runs no Java code, since its superclass is loaded and the boot loader is native.
    let mut classes = filters.classes.lock();
    if let Some(known) = classes.get(&code) {
        return Ok(Some(known.clone()));
    }
    let Ok(bytes) = compile_filter(&format!("{BASE}{}", classes.len()), filter, layout) else { return Ok(None) };
    let class = jvm.env.define_unnamed_class(&JObject::null(), &bytes)?;
    Ok(Some(classes.entry(code).or_insert(jvm.env.new_global_ref(class)?).clone()))
}
