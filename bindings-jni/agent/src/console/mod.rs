//! The agent's side of `seqwatch debug`.
//!
//! It has no thread of its own. The thread that meets a breakpoint or a watched event takes the session, runs the
//! rules' blocks and, if it is to stop, serves commands. Other threads wait for the session at their own next one.

mod breakpoints;
mod channel;
mod commands;
mod frame;
mod hooks;
mod loading;
mod values;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use jni::objects::JValue;
use parking_lot::Mutex;
use seqwatch_core::{Datum, Event};
use seqwatch_host::console::Rule;

use crate::agent::Agent;
use crate::checker::Checked;
use crate::host::LiveHost;
use crate::jvm::{Jvmti, Result};
use breakpoints::Breakpoints;
use channel::Channel;

pub use hooks::{begin, feed, on_retransformed, open};

static CONSOLE: OnceLock<Console> = OnceLock::new();

/// The console, in a JVM that `seqwatch debug` started.
#[inline]
pub fn get() -> Option<&'static Console> {
    CONSOLE.get()
}

pub struct Console {
    tool: Jvmti,
    socket: PathBuf,
    /// Not held while Java code runs, since any class that is prepared needs it.
    breakpoints: Mutex<Breakpoints>,
    session: Mutex<Session>,
    has_quit: AtomicBool,
}

#[derive(Default)]
struct Session {
    channel: Channel,
    rules: BTreeMap<usize, Rule>,
    last_rule: usize,
    variables: BTreeMap<String, Variable>,
    /// The names of the specs, once they differ from those in the options.
    specs: Option<Vec<String>>,
    is_stepping: bool,
    /// The program has left the start of `main`.
    has_run: bool,
}

enum Variable {
    /// An object here is pinned.
    Value(Datum),
    /// The handle of an armed diagram.
    Monitor(u64),
}

/// A thread that has the session.
struct Visit<'a, 'host, 'local> {
    agent: &'a Agent,
    console: &'a Console,
    session: &'a mut Session,
    checked: &'a mut Checked,
    host: &'a mut LiveHost<'host, 'local>,
    is_quitting: bool,
}

impl Console {
    /// Waits for the session, and does some work with it.
    fn visit(
        &self,
        agent: &Agent,
        checked: &mut Checked,
        host: &mut LiveHost<'_, '_>,
        work: impl FnOnce(&mut Visit<'_, '_, '_>),
    ) -> Result<()> {
        let mut session = self.session.lock();
        if self.has_quit.load(Ordering::Acquire) {
            return Ok(());
        }
        let mut visit = Visit { agent, console: self, session: &mut session, checked, host, is_quitting: false };
        work(&mut visit);
        if !visit.is_quitting {
            return Ok(());
        }
        drop(session);
        agent.checker.feed(checked, &Event::ThreadEnd, host);
        // Shutdown hooks could wait for this thread. The JVM still tells us of its end.
        let env = &mut host.jvm().env;
        let runtime = env.call_static_method("java/lang/Runtime", "getRuntime", "()Ljava/lang/Runtime;", &[])?.l()?;
        Ok(env.call_method(runtime, "halt", "(I)V", &[JValue::Int(0)]).map(drop)?)
    }
}
