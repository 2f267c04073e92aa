//! The tests that are running, as `SeqwatchHooks.java` tells of them.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use jni::JNIEnv;
use jni::objects::{JClass, JObject};
use jni::sys::jlong;
use parking_lot::RwLock;
use seqwatch_core::Datum;

use super::LiveHost;
use crate::agent::{AGENT, guarded};
use crate::jvm::Result;
use crate::output::TESTS_BEGUN;

/// Each test or class of tests with the id of its thread, outermost first.
static RUNNING: RwLock<Vec<(jlong, Arc<str>)>> = RwLock::new(Vec::new());

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchHooks_begin(
    env: JNIEnv<'_>,
    _: JClass<'_>,
    thread: jlong,
    test: JObject<'_>,
) {
    if let Some(test) = guarded(env, "naming a test", |_, jvm| jvm.text(&test)) {
        TESTS_BEGUN.fetch_add(1, Ordering::Relaxed);
        RUNNING.write().push((thread, test.into()));
        tell_tapes();
    }
}

/// Whatever began inside the test ends with it. A runner may end a test on another thread than it began on.
#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchHooks_end(env: JNIEnv<'_>, _: JClass<'_>, thread: jlong, test: JObject<'_>) {
    let Some(test) = guarded(env, "naming a test", |_, jvm| jvm.text(&test)) else { return };
    let mut running = RUNNING.write();
    let named = running.iter().enumerate().filter(|(_, (_, name))| **name == *test);
    if let Some((at, &(thread, _))) = named.max_by_key(|(_, (owner, _))| *owner == thread) {
        running.extract_if(at.., |(owner, _)| *owner == thread).for_each(drop);
        tell_tapes();
    }
}

/// How many of the running tests have this name, or with `None` any name.
pub fn count_running(name: Option<&str>) -> usize {
    RUNNING.read().iter().filter(|(_, own)| name.is_none_or(|name| **own == *name)).count()
}

/// An entry on a tape cannot name its test, so each thread must feed its next event.
fn tell_tapes() {
    AGENT.get().and_then(|agent| agent.checker.taping()).iter().for_each(|recorder| recorder.board().advance_epoch());
}

impl LiveHost<'_, '_> {
    /// The thread's own test. A thread without one works for the test that is running, if that is the only one.
    pub(super) fn test(&mut self) -> Result<Datum> {
        // This spares a program without tests the lock.
        if TESTS_BEGUN.load(Ordering::Relaxed) == 0 || self.situation.ended_thread.is_some() {
            return Ok(Datum::Null);
        }
        let named = |entry: Option<&(_, Arc<str>)>| entry.map_or(Datum::Null, |(_, name)| Datum::Str(name.clone()));
        let running = RUNNING.read();
        if running.iter().all(|(thread, _)| *thread == running[0].0) {
            return Ok(named(running.last()));
        }
        drop(running);
        let own = self.jvm.call(&self.jvm.runtime.thread_id, &[])?.j()?;
        let running = RUNNING.read();
        let only = running.last().filter(|(_, last)| running.iter().all(|(_, other)| lies_in(last, other)));
        Ok(named(running.iter().rfind(|(thread, _)| *thread == own).or(only)))
    }
}

/// Whether one name is the other, or that of a method, a nested class or an invocation in it.
fn lies_in(inner: &str, outer: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '$', '[']))
}
