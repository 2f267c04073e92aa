//! Turns what `SeqwatchChannel.java` sends into the core's events.

use std::time::Duration;

use jni::JNIEnv;
use jni::objects::{JClass, JObject};
use jni::sys::{jint, jlong};
use seqwatch_core::filter::Passed;
use seqwatch_core::{Call, Event, ObjectId, Sender, TaskId, ThreadId, TypeId};

use super::filter::feed_late;
use crate::agent::guarded;
use crate::current_thread::Peer;
use crate::host::{LiveHost, Situation};
use crate::jvm::constants::channel::{
    CALL, CHAINED, COLLECTED, CONSTRUCTING, DEFERRED, DROP_TASK, HAND_ON, LATE, NEEDS_ROOM, NO_ROOM, PASSED, RETURN,
    RUN_END, SUSPEND, THREAD_END, THROUGH_PROXY, THROW, TICK, WAITING, WOKE,
};
use crate::jvm::{Result, Slot, Tag, headroom};
use crate::{console, reaction};

/// How long the end of the run waits for a thread that is in the middle of an event, where a query may block for ever.
pub(super) const PATIENCE: Duration = Duration::from_millis(500);

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchChannel_open(env: JNIEnv<'_>, _: JClass<'_>, thread: jlong) -> jlong {
    let checked = guarded(env, "meeting a thread", |agent, _| Ok(agent.checker.new_thread(ThreadId(thread as u64))));
    checked.map_or(0, |checked| {
        Box::into_raw(Box::new(Peer { checked: checked.into(), own: Default::default() })) as jlong
    })
}

/// # Safety
/// The peer must come from `open`, and not be used again.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_java_lang_SeqwatchChannel_close(_: JNIEnv<'_>, _: JClass<'_>, peer: jlong) {
    // SAFETY: by the contract above.
    drop(unsafe { Box::from_raw(peer as *mut Peer) });
}

/// For the end of a thread, `receiver` is that thread's name.
///
/// # Safety
/// Both peers must be open or 0, the first must be the current thread's, and the event's slots must be at `address`.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_java_lang_SeqwatchChannel_feed<'local>(
    env: JNIEnv<'local>,
    _: JClass<'_>,
    peer: jlong,
    subject: jlong,
    event: jint,
    link: jint,
    origin: jint,
    task: jlong,
    address: jlong,
    held: jint,
    slots: JObject<'local>,
    receiver: JObject<'local>,
) -> jlong {
    if (event & 0xff == CALL || event & NEEDS_ROOM != 0) && headroom::is_lacking() {
        return NO_ROOM;
    }
    // SAFETY: by the contract above.
    let (Some(peer), Some(subject)) = (unsafe { ((peer as *const Peer).as_ref(), (subject as *const Peer).as_ref()) })
    else {
        return 0;
    };
    // SAFETY: this is the peer's own thread, and it is busy, so it cannot come here again before it returns.
    let (holdings, arguments) = unsafe { &mut *peer.own.get() };
    // SAFETY: every slot is read before the host runs any Java code, and only those that the event has.
    let slot = |index| unsafe { Slot::read(address, index) };
    guarded(env, "reading an event", |agent, jvm| {
        let (target, kind) = (agent.links.target(link), event & 0xff);
        let call_site = agent.links.call_site(origin);
        let situation = Situation {
            receiver: slot(0).object().map(|object| (object.id, &receiver)),
            receiver_type: slot(0).object().map(|object| object.ty),
            ended_thread: (kind == THREAD_END).then_some(&receiver),
            target,
            caller: call_site.map(|site| site.caller),
            through_proxy: event & THROUGH_PROXY != 0,
            is_tick: kind == TICK,
            thrown: (kind == THROW).then(|| slot(1).object()).flatten().map(|exception| exception.ty),
        };
        let mut host = LiveHost::new(agent, jvm, &slots, situation, holdings, held);
        if kind == PASSED {
            let (number, outermost, nested) = (slot(1).bits as usize, slot(2).bits as u64, slot(3).bits as u64);
            if let Some((it, mut checked)) = agent.links.filters.get(number).zip(subject.checked.try_lock_for(PATIENCE))
            {
                agent.checker.count_passed(&mut checked, it.ty, it.method, Passed { outermost, nested });
            }
            return Ok(0);
        }
        let (is_deferred, is_late) = (event & DEFERRED != 0, event & LATE != 0);
        let event = match (kind, target.and_then(|target| Some((target.method?, target.arity)))) {
            (CALL, Some((method, arity))) => {
                arguments.clear();
                (0..arity).try_for_each(|index| host.datum(slot(2 + index)).map(|datum| arguments.push(datum)))?;
                let mut call = Call::new(method, slot(0).object(), arguments);
                call.chained = event & CHAINED != 0;
                if let Some(site) = call_site {
                    (call.sender, call.declared, call.place) =
                        (sender(slot(1), site.caller), site.declared, site.place);
                }
                Event::Call(call)
            }
            _ => other_event(kind, slot, &mut host)?,
        };
        let checked =
            if kind == THREAD_END { subject.checked.try_lock_for(PATIENCE) } else { Some(subject.checked.lock()) };
        if let Some(mut checked) = checked {
            checked.set_task((task != 0).then_some(TaskId(task as u64)));
            checked.is_late = is_late;
            let notices = match console::get() {
                None if is_deferred => feed_late(agent, target, slot, (&mut checked, &event), &mut host)?,
                None => agent.checker.feed(&mut checked, &event, &mut host),
                Some(console) => console::feed((agent, console), &mut checked, &event, &mut host)?,
            };
            if !notices.is_empty() {
                reaction::react(agent, &event, &notices, &mut host)?;
            }
        }
        // From here on, a text that is still shared is one that the core has kept.
        drop(event);
        arguments.clear();
        host.end_event(held, kind == RETURN || kind == THROW)?;
        Ok(holdings.pins_address())
    })
    .unwrap_or(0)
}

fn sender(slot: Slot, caller: TypeId) -> Sender {
    match slot.object() {
        Some(object) => Sender::Object(object),
        None if slot.tag() == Tag::TYPE => Sender::Type(TypeId(slot.bits as u32)),
        None => Sender::Type(caller),
    }
}

fn other_event(kind: jint, slot: impl Fn(usize) -> Slot, host: &mut LiveHost<'_, '_>) -> Result<Event<'static>> {
    Ok(match kind {
        RETURN => Event::Return(host.datum(slot(1))?),
        THROW => Event::Throw(host.datum(slot(1))?),
        CONSTRUCTING => Event::Constructing(slot(0).object().ok_or("a constructor has no object".to_owned())?),
        WAITING => Event::Waiting,
        WOKE => Event::Woke,
        COLLECTED => Event::Collected(ObjectId(slot(1).bits as u64)),
        THREAD_END => Event::ThreadEnd,
        RUN_END => Event::RunEnd,
        TICK => Event::Tick,
        HAND_ON => Event::HandOn(TaskId(slot(1).bits as u64)),
        DROP_TASK => Event::DropTask(TaskId(slot(1).bits as u64)),
        SUSPEND => Event::Suspend { thread: ThreadId(slot(1).bits as u64), calls: slot(2).bits as usize },
        _ => return Err(format!("the event {kind} is unknown, or lacks its link").into()),
    })
}
