//! Probes where work is handed to another thread, where it then runs, and where a Kotlin coroutine goes on. They call
//! `SeqwatchTasks.java`, which explains each site.
//!
//! An executor is whatever has `execute(Runnable)`, and a task runs wherever `run()` is called on it, so a pool that a library
//! has written for itself is followed like the JDK's.

use seqwatch_classfile::{CallSite, Chooser, ClassFile, Flags, Invoke, Method, splice};

use crate::agent::Agent;
use crate::jvm::constants::tasks::{
    BEGIN, CARRIER, COMPLETE, EXECUTE, FIRE, FORK, GIVE, MADE, REJECT, RESUME, RUN, START, SUBMIT, TAKE, TASK,
};

const HOOK_CLASS: &str = "java/lang/SeqwatchTasks";
const CONCURRENT: &str = "java/util/concurrent/";
const COROUTINES: &str = "kotlin/coroutines/";
const CONTINUATION: &str = "kotlin/coroutines/jvm/internal/BaseContinuationImpl";
const BUILDERS: &str = "java/lang/ThreadBuilders";

/// How the names begin of the classes in `java.util.concurrent` that take tasks or run them.
const OF_JDK: [&str; 8] = [
    "CompletableFuture$",
    "DelayScheduler$",
    "Executors$RunnableAdapter",
    "ForkJoinPool",
    "ForkJoinTask",
    "FutureTask",
    "ThreadPerTaskExecutor",
    "ThreadPoolExecutor",
];

/// The descriptors of `run`, `start` and the methods of the JDK's queues.
const OF_OBJECTS: [&str; 8] = [
    "()V",
    "()Ljava/lang/Object;",
    "(JLjava/util/concurrent/TimeUnit;)Ljava/lang/Object;",
    "(Ljava/util/Collection;)I",
    "(Ljava/util/Collection;I)I",
    "(Ljava/lang/Object;)V",
    "(Ljava/lang/Object;)Z",
    "(Ljava/lang/Object;JLjava/util/concurrent/TimeUnit;)Z",
];

/// The console may load a diagram at any time.
fn follows_tasks(agent: &Agent) -> bool {
    agent.classes.has_console || agent.weaver.follows_tasks
}

/// Whether a class of the JDK needs these probes.
pub(super) fn has_part(agent: &Agent, class: &str) -> bool {
    let is_listed = |name: &str| OF_JDK.iter().any(|start| name.starts_with(start));
    follows_tasks(agent) && (class.strip_prefix(CONCURRENT).is_some_and(is_listed) || class.starts_with(BUILDERS))
}

/// The class with these probes, if it needs any. `woven` is the class with its other probes, if it has any of those.
pub(super) fn add(agent: &Agent, file: &ClassFile<'_>, woven: Option<Vec<u8>>, is_platform: bool) -> Option<Vec<u8>> {
    let follows = if is_platform { has_part(agent, &file.name) } else { follows_tasks(agent) };
    let mut sites = Sites { class: &file.name, is_platform, follows, has_calls: file.name == CONTINUATION };
    sites.has_calls |= follows && file.refers_to_method(|owner, name| sites.of_call(owner, name).is_some());
    let is_continuation = || file.interfaces.iter().any(|it| it.starts_with(COROUTINES));
    let may_execute = || is_platform || file.has_text("(Ljava/lang/Runnable;)V");
    if !(sites.has_calls || is_continuation() || (follows && may_execute())) {
        return woven;
    }
    let parsed = woven.as_deref().and_then(|bytes| ClassFile::parse(bytes).ok());
    let hooked = splice(parsed.as_ref().unwrap_or(file), HOOK_CLASS, &mut sites);
    hooked.ok().and_then(|spliced| spliced.bytes).or(woven)
}

struct Sites<'a> {
    class: &'a str,
    is_platform: bool,
    /// If not, only coroutines are followed, which every kind of spec needs.
    follows: bool,
    has_calls: bool,
}

impl Sites<'_> {
    /// A pool starts its workers for all its tasks, and not for the one at hand.
    fn of_call(&self, owner: &str, name: &str) -> Option<i32> {
        let starts_for_one =
            !self.is_platform || self.class.contains("CompletableFuture$") || self.class.starts_with(BUILDERS);
        let is_queue = !self.is_platform && (owner.ends_with("Queue") || owner.ends_with("Deque"));
        match name {
            "run" if owner == "java/lang/Runnable" => Some(RUN),
            "start" if starts_for_one => Some(START),
            "take" | "takeFirst" | "poll" | "pollFirst" | "drainTo" if is_queue => Some(TAKE),
            "put" | "putFirst" | "offer" | "offerFirst" | "offerLast" | "add" | "addFirst" | "addLast" | "push"
                if is_queue =>
            {
                Some(GIVE)
            }
            _ => None,
        }
    }

    fn of_method(&self, name: &str, descriptor: &str) -> Option<i32> {
        let class = self.class.strip_prefix(CONCURRENT).unwrap_or_default();
        let is_stage = class.starts_with("CompletableFuture$");
        match (name, descriptor) {
            ("resumeWith", "(Ljava/lang/Object;)V") if self.class != CONTINUATION => Some(COMPLETE),
            _ if !self.follows => None,
            ("<init>", _) if self.class == CONTINUATION => Some(BEGIN),
            ("<init>", _) if class == "FutureTask" => Some(CARRIER),
            ("<init>", _) if class == "ForkJoinTask" => Some(TASK),
            ("fork", _) if class == "ForkJoinTask" => Some(FORK),
            ("invoke" | "execute" | "submit" | "lazySubmit" | "externalSubmit", _)
                if class == "ForkJoinPool" && descriptor.starts_with("(Ljava/util/concurrent/ForkJoinTask;)") =>
            {
                Some(SUBMIT)
            }
            ("reject", _) if class == "ThreadPoolExecutor" => Some(REJECT),

            ("execute", "(Ljava/lang/Runnable;)V") => Some(EXECUTE),
            ("submit", _) if class == "ForkJoinPool" && descriptor.starts_with("(Ljava/lang/Runnable;") => {
                Some(EXECUTE)
            }
            ("run", "()V") if is_stage || class == "FutureTask" => Some(RUN),
            ("tryFire", _) if is_stage => Some(FIRE),
            ("doExec", _) if class == "ForkJoinTask" => Some(RUN),
            ("newVirtualThread", _) if self.class == BUILDERS => Some(MADE),
            _ => None,
        }
    }
}

impl Chooser for Sites<'_> {
    fn method(&mut self, method: &Method<'_>) -> Option<u32> {
        let has_code = !method.flags.has(Flags::ABSTRACT) && !method.flags.has(Flags::NATIVE);
        self.of_method(method.name, method.descriptor).filter(|_| has_code).map(|site| site as u32)
    }

    fn looks_into(&mut self, _method: &Method<'_>) -> bool {
        self.has_calls
    }

    fn call(&mut self, call: &CallSite<'_>) -> Option<u32> {
        let site = match (call.name, call.descriptor) {
            ("invokeSuspend", _) if self.class == CONTINUATION => Some(RESUME),
            ("run" | "start", descriptor) if descriptor != "()V" => None,
            // A queue of numbers carries no work, and the probes have no overloads for it.
            (_, descriptor) if !OF_OBJECTS.contains(&descriptor) => None,
            _ => self.of_call(call.owner, call.name).filter(|_| self.follows),
        };
        site.filter(|_| matches!(call.kind, Invoke::Virtual | Invoke::Interface)).map(|site| site as u32)
    }
}
