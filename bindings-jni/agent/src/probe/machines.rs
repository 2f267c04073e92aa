//! Gives the runtime the steps of machines, and lends it instances. See `SeqwatchMachines.java` and `SeqwatchLoans.java`.

use jni::JNIEnv;
use jni::objects::{JClass, JLongArray, JObject};
use jni::sys::{jint, jlong};
use seqwatch_core::tier::{Borrower, CountsId, Cue, History, Node, Outcome};
use seqwatch_core::{Call, Datum, MethodKind, Object, ObjectId, Sender, ThreadId, TypeId};

use super::event::PATIENCE;
use super::explain;
use crate::agent::{Agent, guarded};
use crate::current_thread::Peer;
use crate::jvm::constants::tier::history::DESCRIBED;
use crate::jvm::constants::tier::loans::OBJECTS;
use crate::jvm::constants::tier::{step, track};
use crate::jvm::headroom;

const _: () = assert!(track::INSTANCES as usize == Node::INSTANCES && OBJECTS as usize == 1 + Node::OTHERS);

/// As `SeqwatchTrack.java` has it.
fn word(node: Node) -> jint {
    let flag = |is_set, flag| if is_set && node.id != 0 { flag } else { 0 };
    (node.id as jint) << track::ID_SHIFT
        | (node.lent as jint) << track::LENT_SHIFT
        | flag(node.has_parent, track::HAS_PARENT)
        | flag(node.is_disposable, track::DISPOSABLE)
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchStep_lower(
    env: JNIEnv<'_>,
    _: JClass<'_>,
    link: jint,
    origin: jint,
    node: jint,
    outcome: jint,
    parts: JLongArray<'_>,
) -> jint {
    if headroom::is_lacking() {
        return step::UNKNOWN;
    }
    let counts = guarded(env, "lowering a machine", |agent, jvm| {
        let Some((target, method)) = agent.links.callee(link) else {
            return Ok(None);
        };
        let site = agent.links.call_site(origin);
        let outcome = match outcome {
            step::OPEN => Outcome::Open,
            step::UNWANTED => Outcome::Returned(None),
            step::FALSE | step::TRUE => Outcome::Returned(Some(outcome == step::TRUE)),
            ..=step::THREW => Outcome::Threw(TypeId((step::THREW - outcome) as u32)),
            ty => Outcome::Made(TypeId(ty as u32)),
        };
        let receiver = (agent.classes.method(method).kind == MethodKind::Instance).then_some(target.receiver);
        let cue = Cue { method, receiver, caller: site.map(|site| site.caller), outcome };
        let step = agent.tier.step(agent.checker.monitor(), node as u32, cue, site.and_then(|site| site.place));
        let Ok(step) = step.inspect_err(|why| explain::refusal(agent, target.receiver, method, why)) else {
            return Ok(None);
        };
        let moves = step.moves.iter().rev().fold(0, |all, &one| all << u16::BITS | jlong::from(one));
        jvm.env.set_long_array_region(&parts, 0, &[word(step.to).into(), moves, step.retires.into()])?;
        Ok(Some(step.counts.0 as jint))
    });
    counts.flatten().unwrap_or(step::REFUSED)
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchLoans_lend(
    env: JNIEnv<'_>,
    _: JClass<'_>,
    object: jlong,
    others: JLongArray<'_>,
) -> jint {
    let lent = guarded(env, "lending instances", |agent, jvm| {
        let Some((node, ids)) = agent.tier.borrow(agent.checker.monitor(), ObjectId(object as u64)) else {
            return Ok(0);
        };
        jvm.env.set_long_array_region(&others, 0, &Vec::from_iter(ids.iter().map(|id| id.0 as jlong)))?;
        Ok(word(node))
    });
    lent.unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchLoans_giveBack(
    env: JNIEnv<'_>,
    _: JClass<'_>,
    node: jint,
    description: JLongArray<'_>,
    thread: jlong,
    name: JObject<'_>,
    link: jint,
    origin: jint,
) {
    guarded(env, "taking instances back", |agent, jvm| {
        let mut numbers = [0; (OBJECTS + track::INSTANCES * DESCRIBED) as usize];
        jvm.env.get_long_array_region(&description, 0, &mut numbers)?;
        let (objects, histories) = numbers.split_at(OBJECTS as usize);
        let objects = Vec::from_iter(objects.iter().map(|&id| ObjectId(id as u64)));
        let histories = Vec::from_iter(histories.chunks(DESCRIBED as usize).map(history));
        let (name, arity) = (jvm.text(&name)?, agent.links.target(link).map_or(0, |target| target.arity));
        let borrower = Borrower { node: node as u32, objects: &objects, thread: (ThreadId(thread as u64), &name) };
        let arguments = vec![Datum::Unknown; arity];
        let open = open_call(agent, [link, origin], objects[0], &arguments);
        agent.tier.give_back(agent.checker.monitor(), &borrower, &histories, open);
        Ok(())
    });
}

fn history(described: &[jlong]) -> History {
    let moves = described[1..].iter().map(|&entry| ((entry >> u32::BITS) as u16, entry as u32));
    History { moves: moves.filter(|&(number, _)| number != 0).collect(), has_gap: described[0] != 0 }
}

fn open_call<'a>(agent: &Agent, [link, origin]: [jint; 2], id: ObjectId, arguments: &'a [Datum]) -> Option<Call<'a>> {
    let (target, method) = agent.links.callee(link)?;
    let mut call = Call::new(method, Some(Object { id, ty: target.receiver }), arguments);
    if let Some(site) = agent.links.call_site(origin) {
        (call.sender, call.place) = (Sender::Type(site.caller), site.place);
    }
    Some(call)
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchLoans_retire(
    env: JNIEnv<'_>,
    _: JClass<'_>,
    from: jint,
    to: jint,
    object: jlong,
    first: jlong,
    second: jlong,
) {
    guarded(env, "ending an instance", |agent, _| {
        let objects = [object, first, second].map(|id| ObjectId(id as u64));
        agent.tier.retire(agent.checker.monitor(), [from as u32, to as u32], &objects);
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchTrack_pause(_: JNIEnv<'_>, _: JClass<'_>) {
    std::thread::yield_now();
}

/// # Safety
/// The peer must be open or 0.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_java_lang_SeqwatchCounts_count(
    env: JNIEnv<'_>,
    _: JClass<'_>,
    peer: jlong,
    counts: jint,
    times: jlong,
) {
    // SAFETY: by the contract above.
    let Some(peer) = (unsafe { (peer as *const Peer).as_ref() }) else { return };
    guarded(env, "counting steps", |agent, _| {
        if let Some(thread) = peer.checked.try_lock_for(PATIENCE).as_mut().and_then(|checked| checked.thread_mut()) {
            agent.tier.count(agent.checker.monitor(), thread, CountsId(counts as u32), times as u64);
        }
        Ok(())
    });
}
