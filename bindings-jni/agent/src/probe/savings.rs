//! The flags of a link that spare state machines work which would find nothing.

use jni::JNIEnv;
use jni::objects::JClass;
use jni::sys::jint;
use seqwatch_classfile::LoopCall;
use seqwatch_core::filter::Audience;
use seqwatch_core::{MethodId, TypeId};

use super::filter;
use super::link::{HIGH_CENSUS, LOW_CENSUS, Link, MAY_BE_IDLE, ONLY_MACHINES, OPENS_LOOP, TESTS_LOOP};
use crate::agent::{Agent, guarded};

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

pub(super) fn for_machines(agent: &Agent, ty: TypeId, method: MethodId) -> i32 {
    let linkage = &agent.classes.linkage;
    if !filter::is_allowed(agent) || !linkage.only_moves_machines(ty, method) {
        return 0;
    }
    let Audience { reads: [low, high], starts, .. } = linkage.audience(ty, method).unwrap_or_default();
    let flags = [(low, LOW_CENSUS), (high, HIGH_CENSUS), (low && !starts, MAY_BE_IDLE)];
    flags.into_iter().filter(|&(is_set, _)| is_set).fold(ONLY_MACHINES, |all, (_, flag)| all | flag)
}

/// Gives one of the constants of `SeqwatchRoutines.java`.
#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchRoutines_classify(env: JNIEnv<'_>, _: JClass<'_>, link: jint) -> jint {
    let audience = guarded(env, "classifying a call", |agent, _| {
        Ok(agent.links.target(link).and_then(|it| agent.classes.linkage.audience(it.receiver, it.method?)))
    });
    match audience.flatten() {
        Some(Audience { is_routine: true, needs_true: true, .. }) => -3,
        Some(Audience { is_routine: true, .. }) => -2,
        _ => -1,
    }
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
