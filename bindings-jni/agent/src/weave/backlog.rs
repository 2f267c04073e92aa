//! The probes that each class should have, and the retransforming of those that were defined without some.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use parking_lot::Mutex;
use seqwatch_core::{CallSites, MethodId, Plan, TypeDecl, TypeId, TypeKind};

use super::changes::Changed;
use super::gaps::Gaps;
use crate::agent::Agent;
use crate::classes::Class;
use crate::console;
use crate::jvm::{Jvm, Result};

/// What the runtime itself stands on, and what runs while a virtual thread has no identity. Calls of these classes
/// are seen at call sites only.
const NEVER_SPLICED: [&str; 6] = [
    "java/lang/Object",
    "java/lang/Class",
    "java/lang/System",
    "java/lang/Thread",
    "java/lang/VirtualThread",
    "java/lang/Double",
];
const NEVER_SPLICED_PREFIXES: [&str; 5] =
    ["[", "java/lang/ref/", "java/lang/invoke/", "java/lang/Seqwatch", "jdk/internal/"];

pub(super) fn may_be_spliced(class: &str) -> bool {
    !NEVER_SPLICED.contains(&class) && !NEVER_SPLICED_PREFIXES.iter().any(|prefix| class.starts_with(prefix))
}

thread_local! {
    /// Retransforming loads and prepares classes, which must not start it again.
    static CLEARING: Cell<bool> = const { Cell::new(false) };
}

/// What the plans of a class and its subtypes ask of its code.
#[derive(Clone, Default, PartialEq)]
pub struct Probes {
    pub methods: BTreeSet<MethodId>,
    pub sends: CallSites,
    pub waits: bool,
}

impl Probes {
    pub(super) fn add_sends(&mut self, sends: &CallSites) {
        if !self.sends.all {
            self.sends.names.extend(sends.names.iter().cloned());
            self.sends.all = sends.all;
        }
    }
}

#[derive(Default)]
pub struct Weaving {
    /// The interface whose code this is, for a class that only holds the bodies of its methods.
    pub author: Option<Arc<Class>>,
    /// The JVM has the class, or may have, so more probes need a retransformation.
    pub is_defined: bool,
    /// It has every probe that any spec could need, for the console.
    pub is_full: bool,
    /// Set if its methods' changes may be why a clause fails.
    pub(super) changed: Option<Changed>,
    pub(super) wanted: Probes,
    applied: Probes,
    /// The methods that hold a probe.
    probed: BTreeSet<MethodId>,
}

impl Weaving {
    pub fn has_probe(&self, method: MethodId) -> bool {
        self.probed.contains(&method)
    }

    pub(super) fn record(&mut self, applied: Probes, probed: BTreeSet<MethodId>) {
        (self.is_defined, self.applied, self.probed) = (true, applied, probed);
    }
}

#[derive(Default)]
pub struct Backlog {
    pub gaps: Gaps,
    /// Each with a number of its own, since a class may be listed again while it is being retransformed.
    entries: Mutex<Vec<(u64, Arc<Class>)>>,
    next_number: AtomicU64,
    has_any: AtomicBool,
}

impl Backlog {
    /// Adds what a plan asks of one class: the plan's own or a supertype.
    pub fn want(&self, class: &Arc<Class>, (ty, decl): (TypeId, &TypeDecl), plan: &Plan) {
        if class.kind == TypeKind::Lambda || !may_be_spliced(&class.name) {
            return;
        }
        let mut weaving = class.weaving.lock();
        let wanted = &mut weaving.wanted;
        wanted.methods.extend(plan.methods.iter().filter(|method| method.owner == ty));
        // The JDK's calls have no sender that a spec could name, and its waits matter only where it is checked.
        if !class.is_platform() {
            wanted.add_sends(&plan.sends);
        }
        wanted.waits |= plan.waits && (!class.is_platform() || !wanted.methods.is_empty());
        let has_code = decl.methods.iter().any(|method| !method.is_abstract);
        if has_code && weaving.is_defined && weaving.wanted != weaving.applied {
            self.push(class);
        }
    }

    pub(super) fn push(&self, class: &Arc<Class>) {
        let mut entries = self.entries.lock();
        entries.push((self.next_number.fetch_add(1, Ordering::Relaxed), class.clone()));
        self.has_any.store(true, Ordering::Release);
    }

    pub fn is_empty(&self) -> bool {
        !self.has_any.load(Ordering::Acquire)
    }

    /// Gives the classes their probes. A class stays listed until that is done, so that a second thread which needs
    /// it does the same rather than run ahead.
    pub fn clear(&self, agent: &Agent, jvm: &mut Jvm<'_>) -> Result<()> {
        if self.is_empty() || CLEARING.replace(true) {
            return Ok(());
        }
        let cleared = self.clear_all(agent, jvm);
        CLEARING.set(false);
        agent.checker.show_link_problems();
        cleared
    }

    fn clear_all(&self, agent: &Agent, jvm: &mut Jvm<'_>) -> Result<()> {
        // A class that is not linked yet waits for its own turn: linking it now could fail, or need a class that this
        // thread is still defining.
        let mut waiting = Vec::new();
        loop {
            let mut batch = self.entries.lock().clone();
            batch.retain(|(number, _)| !waiting.contains(number));
            if batch.is_empty() {
                return Ok(());
            }
            jvm.scoped(3 * batch.len(), |jvm| retransform(agent, jvm, &batch, &mut waiting))?;
            let mut entries = self.entries.lock();
            entries.retain(|(number, _)| waiting.contains(number) || batch.iter().all(|(done, _)| done != number));
            self.has_any.store(!entries.is_empty(), Ordering::Release);
        }
    }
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
        return console::on_retransformed(jvm, &mirrors);
    }
    for (class, mirror) in classes.into_iter().zip(mirrors.chunks(1)) {
        if let Err(failure) = jvm.tool().retransform(mirror) {
            class.weaving.lock().probed.clear();
            agent.classes.linkage.cannot_watch(agent.classes.declare(class), &failure.to_string());
        }
    }
    console::on_retransformed(jvm, &mirrors)
}
