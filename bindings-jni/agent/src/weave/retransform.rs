//! Gives loaded classes the probes that they were defined without.

use std::cell::Cell;
use std::sync::Arc;

use seqwatch_classfile::ClassFile;

use crate::agent::Agent;
use crate::classes::Class;
use crate::jvm::{Jvm, Result};

thread_local! {
    /// Retransforming loads and prepares classes, which must not start it again.
    static CLEARING: Cell<bool> = const { Cell::new(false) };
}

/// A class stays listed until it has its probes, so that a second thread which needs it does the same rather than run
/// ahead.
pub fn clear_backlog(agent: &Agent, jvm: &mut Jvm<'_>) -> Result<()> {
    if agent.classes.backlog.is_empty() || CLEARING.replace(true) {
        return Ok(());
    }
    let cleared = clear_all(agent, jvm);
    CLEARING.set(false);
    agent.checker.show_link_problems();
    cleared
}

fn clear_all(agent: &Agent, jvm: &mut Jvm<'_>) -> Result<()> {
    // A class that is not linked yet waits for its own turn: linking it now could fail, or need a class that this
    // thread is still defining.
    let mut waiting = Vec::new();
    loop {
        let mut batch = agent.classes.backlog.entries();
        batch.retain(|(number, _)| !waiting.contains(number));
        if batch.is_empty() {
            return Ok(());
        }
        if batch.iter().filter(|(_, class)| class.is_platform() && declare_nest(agent, class)).count() > 0 {
            continue;
        }
        jvm.scoped(3 * batch.len(), |jvm| retransform(agent, jvm, &batch, &mut waiting))?;
        let is_done = |number| !waiting.contains(&number) && batch.iter().any(|&(done, _)| done == number);
        agent.classes.backlog.remove(is_done);
    }
}

/// Declares the classes that are written in or around one of the JDK's, such as a map's views and their iterators, and
/// says whether any is new. They would each need a retransformation of their own later, when that stops the JVM for longer
/// and throws away compiled code.
fn declare_nest(agent: &Agent, class: &Class) -> bool {
    let outermost = |name: &str| name.split('$').next().map(String::from);
    let Some(file) = class.bytes().and_then(|bytes| ClassFile::parse(bytes).ok()) else { return false };
    let names = file.named_classes().filter(|name| outermost(name) == outermost(&class.name));
    let nest = names.filter_map(|name| agent.classes.platform(&name));
    let mut has_declared = false;
    for member in nest.filter(|it| it.is_relevant() && it.declared().is_none()) {
        agent.classes.declare(&member);
        has_declared = true;
    }
    has_declared
}

fn retransform(agent: &Agent, jvm: &mut Jvm<'_>, batch: &[(u64, Arc<Class>)], waiting: &mut Vec<u64>) -> Result<()> {
    let (mut classes, mut mirrors) = (Vec::<&Arc<Class>>::new(), Vec::new());
    for (number, class) in batch {
        // A class that is gone, or is in a module of the JDK that this run leaves out, needs no probes.
        let Ok(mirror) = class.mirror(jvm).inspect_err(|_| jvm.forget_exception()) else { continue };
        if !class.is_platform() && !jvm.tool().is_prepared(&mirror)? {
            waiting.push(*number);
        } else if !classes.iter().any(|known| Arc::ptr_eq(known, class)) {
            classes.push(class);
            mirrors.push(mirror);
        }
    }
    if mirrors.is_empty() || jvm.tool().retransform(&mirrors).is_ok() {
        return (agent.weaver.on_retransformed)(jvm, &mirrors);
    }
    for (class, mirror) in classes.into_iter().zip(mirrors.chunks(1)) {
        if let Err(failure) = jvm.tool().retransform(mirror) {
            class.weaving.lock().probed.clear();
            agent.classes.linkage.cannot_watch(agent.classes.declare(class), &failure.to_string());
        }
    }
    (agent.weaver.on_retransformed)(jvm, &mirrors)
}
