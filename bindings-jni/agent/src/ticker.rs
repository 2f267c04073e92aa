//! Reports a deadline when it passes, although no thread of the program has an event.

use std::ptr::null_mut;
use std::sync::Once;
use std::thread;
use std::time::Duration;

use jni::objects::JValue;
use jni::sys::{JNI_OK, JNI_VERSION_1_8, JavaVMAttachArgs};
use jni::{JNIEnv, JavaVM};

use crate::agent::{AGENT, Agent, guarded};
use crate::clock;

/// About how late a deadline is reported.
const INTERVAL: Duration = Duration::from_millis(10);

/// Starts the clock and its thread, if the specs need them and that is not done.
pub fn start(agent: &Agent, env: &JNIEnv<'_>) -> Result<(), String> {
    static STARTED: Once = Once::new();
    let mut started = Ok(());
    if agent.checker.linkage().program().needs_time() {
        let vm = env.get_java_vm().map_err(|error| error.to_string())?;
        STARTED.call_once(|| {
            clock::start();
            started = thread::Builder::new().name("seqwatch-deadlines".into()).spawn(move || run(&vm)).map(drop);
        });
    }
    started.map_err(|error| format!("cannot start the thread that watches deadlines: {error}"))
}

/// The JVM knows this thread only while it reports, so a program that is on time cannot see it.
fn run(vm: &JavaVM) {
    while let Some(agent) = AGENT.get() {
        thread::sleep(INTERVAL);
        let passed = agent.checker.next_deadline().filter(|next| clock::read().is_some_and(|(now, _)| next.time < now));
        if let Some(late) = passed
            && let Some(env) = attach(vm)
        {
            let late = JValue::Long(late.thread.0 as i64);
            guarded(env, "reporting a deadline", |_, jvm| jvm.call(&jvm.runtime.tick, &[late]).map(drop));
            // SAFETY: the environment was used up above, and this thread holds no reference.
            unsafe { detach(vm) };
        }
    }
}

/// A thread that is attached without a name would use up a number of the program's `Thread-0`, `Thread-1` and so on.
fn attach(vm: &JavaVM) -> Option<JNIEnv<'_>> {
    let (raw, mut env) = (vm.get_java_vm_pointer(), null_mut());
    let name = c"seqwatch-deadlines".as_ptr().cast_mut();
    let mut arguments = JavaVMAttachArgs { version: JNI_VERSION_1_8, name, group: null_mut() };
    // SAFETY: the pointer is the running JVM's, which only reads the arguments.
    let status = unsafe { (**raw).AttachCurrentThreadAsDaemon?(raw, &mut env, (&raw mut arguments).cast()) };
    (status == JNI_OK).then(|| vm.get_env().ok())?
}

/// The thread must have no environment or reference in use.
unsafe fn detach(vm: &JavaVM) {
    let raw = vm.get_java_vm_pointer();
    // SAFETY: the pointer is the running JVM's, and the caller vouches for the rest.
    unsafe { (**raw).DetachCurrentThread.map(|detach| detach(raw)) };
}
