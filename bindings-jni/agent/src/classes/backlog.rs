//! The probes that each class should have, and the list of those that were defined without some.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use parking_lot::Mutex;
use seqwatch_core::{CallSites, MethodId, Plan, TypeDecl, TypeId, TypeKind};

use super::gaps::Gaps;
use crate::classes::Class;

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

pub fn may_be_spliced(class: &str) -> bool {
    !NEVER_SPLICED.contains(&class) && !NEVER_SPLICED_PREFIXES.iter().any(|prefix| class.starts_with(prefix))
}

/// What the plans of a class and its subtypes ask of its code.
#[derive(Clone, Default, PartialEq)]
pub struct Probes {
    pub methods: BTreeSet<MethodId>,
    pub sends: CallSites,
    pub waits: bool,
}

impl Probes {
    pub fn add_sends(&mut self, sends: &CallSites) {
        if !self.sends.all {
            self.sends.add(sends);
        }
    }
}

/// The probes by which one class tells of changes that a clause may read.
#[derive(Clone)]
pub struct Changed {
    pub site: u32,
    /// Names and descriptors.
    pub methods: Vec<(String, String)>,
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
    pub changed: Option<Changed>,
    pub wanted: Probes,
    applied: Probes,
    /// The methods that hold a probe.
    pub probed: BTreeSet<MethodId>,
}

impl Weaving {
    pub fn has_probe(&self, method: MethodId) -> bool {
        self.probed.contains(&method)
    }

    pub fn record(&mut self, applied: Probes, probed: BTreeSet<MethodId>) {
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

    pub fn push(&self, class: &Arc<Class>) {
        let mut entries = self.entries.lock();
        entries.push((self.next_number.fetch_add(1, Ordering::Relaxed), class.clone()));
        self.has_any.store(true, Ordering::Release);
    }

    pub fn is_empty(&self) -> bool {
        !self.has_any.load(Ordering::Acquire)
    }

    /// Each class with the number of its entry.
    pub fn entries(&self) -> Vec<(u64, Arc<Class>)> {
        self.entries.lock().clone()
    }

    pub fn remove(&self, is_done: impl Fn(u64) -> bool) {
        let mut entries = self.entries.lock();
        entries.retain(|&(number, _)| !is_done(number));
        self.has_any.store(!entries.is_empty(), Ordering::Release);
    }
}
