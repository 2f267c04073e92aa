//! A thread's native state, and how a breakpoint or a call of the Java API gets at it between events.

use std::cell::UnsafeCell;

use jni::JNIEnv;
use jni::objects::{JClass, JObject, JValue};
use jni::sys::{jint, jlong};
use parking_lot::Mutex;
use seqwatch_core::Datum;

use crate::agent::guarded;
use crate::checker::Checked;
use crate::host::{Holdings, LiveHost, Situation};
use crate::jvm::{Jvm, Result};

/// The native state of one Java thread, which holds its address.
pub struct Peer {
    /// Another thread takes the lock only to end this one.
    pub checked: Mutex<Checked>,
    /// Only the thread itself touches this.
    pub own: UnsafeCell<(Holdings, Vec<Datum>)>,
}

type Work<'a> = &'a mut dyn FnMut(&mut Checked, &mut LiveHost<'_, '_>);

/// Gives `None`, and does nothing, on a thread that is running a spec's query or that the end of the run has passed.
pub fn with_current_thread<T>(
    jvm: &mut Jvm<'_>,
    work: impl FnOnce(&mut Checked, &mut LiveHost<'_, '_>) -> T,
) -> Result<Option<T>> {
    let (mut work, mut result) = (Some(work), None);
    let mut once: Work<'_> = &mut |checked, host| result = work.take().map(|work| work(checked, host));
    jvm.call(&jvm.runtime.with_current_thread, &[JValue::Long(&raw mut once as jlong)])?;
    Ok(result)
}

/// It gives the address of the pins, as an event does.
///
/// # Safety
/// The peer must be the current thread's and in no event, and `work` must be what [`with_current_thread`] has just passed to Java.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_java_lang_SeqwatchChannel_serve<'local>(
    env: JNIEnv<'local>,
    _: JClass<'_>,
    peer: jlong,
    work: jlong,
    held: jint,
    slots: JObject<'local>,
) -> jlong {
    // SAFETY: by the contract above.
    let (Some(peer), work) = (unsafe { ((peer as *const Peer).as_ref(), &mut *(work as *mut Work<'_>)) }) else {
        return 0;
    };
    // SAFETY: this is the peer's own thread, and it is busy, so it cannot come here again before it returns.
    let (holdings, _) = unsafe { &mut *peer.own.get() };
    guarded(env, "serving the console or the API", |agent, jvm| {
        let situation = Situation {
            receiver: None,
            receiver_type: None,
            ended_thread: None,
            target: None,
            caller: None,
            through_proxy: false,
            thrown: None,
            is_tick: false,
        };
        let mut host = LiveHost::new(agent, jvm, &slots, situation, holdings, held);
        let mut checked = peer.checked.lock();
        agent.checker.renew(&mut checked, &mut host);
        work(&mut checked, &mut host);
        Ok(holdings.pins_address())
    })
    .unwrap_or(0)
}
