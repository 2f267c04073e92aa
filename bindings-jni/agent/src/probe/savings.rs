//! The flags of a link that keep its calls from the monitors: those that the compiled tier takes, those that would find
//! nothing, and those that the bundled specs can do without.

use jni::JNIEnv;
use jni::objects::JClass;
use jni::sys::jint;
use seqwatch_classfile::LoopCall;
use seqwatch_core::filter::{Audience, Postponement};
use seqwatch_core::tier::{Concerns, Lowering};
use seqwatch_core::{MethodId, TypeId};

use super::{explain, filter};
use crate::agent::{Agent, guarded};
use crate::jvm::constants::link::{
    BARRIER, BIRTH, HIGH_COUNT, LOW_COUNT, MAY_BE_IDLE, MAY_START, MESSAGE, ONLY_MACHINES, OPENS_LOOP, OPTIONAL,
    SAMPLED, STEP, TESTS_LOOP,
};
use crate::links::Link;

/// How the names begin of the JDK's collections whose `iterator()` always makes a new object, and keeps no hold of it.
/// Others share one, as `Collections.emptyList()` does, or pass on that of a collection that they wrap.
const FRESH_ITERATORS: [&str; 14] = [
    "java/util/ArrayDeque",
    "java/util/ArrayList",
    "java/util/Arrays$ArrayList",
    "java/util/Collections$Unmodifiable",
    "java/util/HashMap$",
    "java/util/HashSet",
    "java/util/ImmutableCollections$List",
    "java/util/LinkedHashMap$",
    "java/util/LinkedHashSet",
    "java/util/LinkedList",
    "java/util/TreeMap$",
    "java/util/TreeSet",
    "java/util/concurrent/ConcurrentHashMap$",
    "java/util/concurrent/CopyOnWriteArrayList",
];

pub(super) fn for_call(agent: &Agent, ty: TypeId, method: MethodId) -> (i32, Concerns) {
    let linkage = &agent.classes.linkage;
    if !filter::is_allowed(agent) {
        return Default::default();
    }
    let postponement = match linkage.postponement(ty, method) {
        Some(Postponement::Birth) => BIRTH,
        Some(Postponement::Optional) => OPTIONAL,
        Some(Postponement::Barrier) => BARRIER,
        None => 0,
    };
    let (concerns, lowering) = (linkage.concerns(ty, method), linkage.lowering(ty, method));
    if concerns.machines | concerns.diagrams != 0 {
        explain::method(agent, ty, method, lowering.map(drop));
    }
    let Audience { reads: [low, high], starts } = linkage.audience(ty, method).unwrap_or_default();
    let flags = [
        (lowering == Ok(Lowering::Step), STEP),
        (lowering == Ok(Lowering::Birth), MAY_START),
        (lowering == Ok(Lowering::Message), MESSAGE),
        (linkage.only_moves_machines(ty, method), ONLY_MACHINES),
        (linkage.may_sample(ty, method), SAMPLED),
        (low, LOW_COUNT),
        (high, HIGH_COUNT),
        ((low || high) && !starts, MAY_BE_IDLE),
    ];
    (flags.into_iter().filter(|&(is_set, _)| is_set).fold(postponement, |all, (_, flag)| all | flag), concerns)
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchFilters_counterFor(env: JNIEnv<'_>, _: JClass<'_>, link: jint) -> jint {
    let number = guarded(env, "counting calls", |agent, _| {
        Ok(agent.links.callee(link).map(|(target, method)| agent.links.filters.number(target, method)))
    });
    number.flatten().map_or(-1, |number| 2 * number as jint)
}

pub(super) fn for_loop(agent: &Agent, call: LoopCall, link: &Link) -> i32 {
    let ty = TypeId(link.ty as u32);
    let is_like = |start: &&str| agent.classes.ty(ty).class.name.starts_with(start);
    match call {
        _ if link.flags & ONLY_MACHINES == 0 => 0,
        LoopCall::Opens if FRESH_ITERATORS.iter().any(is_like) => OPENS_LOOP,
        LoopCall::Tests if !agent.classes.linkage.machines_look_into(ty) => TESTS_LOOP,
        _ => 0,
    }
}
