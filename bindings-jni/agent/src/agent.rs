//! The one agent of a JVM, and the guard that every call from the JVM passes through.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use jni::JNIEnv;
use seqwatch_core::tier::Tier;

use crate::checker::Checker;
use crate::classes::Classes;
use crate::jvm::{Jvm, Result, Runtime};
use crate::links::Links;
use crate::sites::Weaver;
use crate::terminal::panic_message;

/// It is set when the JVM has started, before any class is spliced.
pub static AGENT: OnceLock<Agent> = OnceLock::new();

pub struct Agent {
    pub runtime: Runtime,
    pub checker: Checker,
    pub classes: Classes,
    pub weaver: Weaver,
    pub links: Links,
    pub tier: Tier,
}

/// Does the work of a callback. If it fails or panics, events may have been missed, so the specs stop with `error`.
pub fn guarded<'local, T>(
    env: JNIEnv<'local>,
    doing: &str,
    work: impl FnOnce(&'static Agent, &mut Jvm<'local>) -> Result<T>,
) -> Option<T> {
    let agent = AGENT.get()?;
    let _pause = crate::clock::pause();
    let mut jvm = Jvm::new(env, &agent.runtime);
    let cause = match catch_unwind(AssertUnwindSafe(|| work(agent, &mut jvm))) {
        Ok(Ok(value)) => return Some(value),
        Ok(Err(failure)) => jvm.explain(failure),
        Err(panic) => {
            jvm.forget_exception();
            panic_message(&*panic).into()
        }
    };
    // Should even this panic, there is nothing left to do but keep the JVM alive.
    let _ = catch_unwind(AssertUnwindSafe(|| agent.checker.fault(&format!("{doing}: {cause}"))));
    None
}
