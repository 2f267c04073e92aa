//! Chooses the probes of one class.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::{Arc, OnceLock};

use seqwatch_classfile::{
    CallSite, Chooser, ClassFile, Flags, Invoke, Method, Obstacle, Spliced, describe_method, splice,
};
use seqwatch_core::{MethodId, Origin, TypeKind};

use super::assignments::Assignments;
use super::hooks;
use crate::agent::Agent;
use crate::classes::Class;
use crate::classes::backlog::{Probes, may_be_spliced};
use crate::classes::gaps::Missed;
use crate::jvm::PROBE_CLASS;
use crate::sites::{Callee, Site, SiteKind, is_hop};

#[derive(Default)]
pub(super) struct Woven {
    /// The new class file, if it has any probe.
    pub bytes: Option<Vec<u8>>,
    /// The methods that hold a probe.
    pub probed: BTreeSet<MethodId>,
    /// What will be missed, and why.
    pub faults: Vec<(Missed, String)>,
}

pub(super) struct Choices<'a> {
    agent: &'a Agent,
    /// For a method reference, the class that wrote it.
    class: &'a Arc<Class>,
    file: &'a ClassFile<'a>,
    wanted: &'a Probes,
    /// Whether the class makes any call that may need a probe.
    has_calls: bool,
    assignments: Assignments,
    source_file: OnceLock<Option<String>>,
    /// The methods that were given a probe, by site.
    entries: Vec<(u32, MethodId)>,
    /// The sites that only spare a recording its look at the stack, so that nothing is missed without them.
    dispensable: Vec<u32>,
    /// The site of the method whose calls are being asked about.
    current: Option<u32>,
    /// Set once that method is seen to call a mocking library.
    stubs: Arc<OnceLock<()>>,
}

impl<'a> Choices<'a> {
    pub fn new(agent: &'a Agent, class: &'a Arc<Class>, file: &'a ClassFile<'a>, wanted: &'a Probes) -> Self {
        let (has_calls, source_file, entries, dispensable, current, stubs) = Default::default();
        let assignments = Assignments::of(agent, class, file);
        let mut choices = Self {
            agent,
            class,
            file,
            wanted,
            has_calls,
            assignments,
            source_file,
            entries,
            dispensable,
            current,
            stubs,
        };
        choices.has_calls = !choices.assignments.is_empty()
            || file.refers_to_method(|owner, name| {
                choices.is_wait(owner, name) || choices.is_watched(owner, name, true) || choices.is_helpful(owner, name)
            });
        choices
    }

    pub fn splice(mut self) -> Woven {
        if !self.has_calls && self.wanted.methods.is_empty() {
            return Woven::default();
        }
        let Spliced { bytes, unplaced } = match splice(self.file, PROBE_CLASS, &mut self) {
            Ok(spliced) => spliced,
            Err(malformed) => return Woven { faults: vec![(Missed::Code, malformed.to_string())], ..Woven::default() },
        };
        let placed = self.entries.iter().filter(|(site, _)| unplaced.iter().all(|lost| lost.site != *site));
        // Call sites stand in for a native method where they can, and an empty finalizer is never called.
        let everywhere = &self.agent.weaver.reach.everywhere;
        let missed = unplaced.iter().filter(|lost| match lost.obstacle {
            _ if self.dispensable.contains(&lost.site) => false,
            Obstacle::Native => !self.class.is_platform() && !everywhere.has(&lost.method),
            _ => lost.method != "finalize",
        });
        let mut known = BTreeSet::new();
        let faults = missed.filter_map(|lost| {
            let callee = match &self.agent.weaver.site(lost.site as i32)?.kind {
                SiteKind::Call { callee, .. } => Some((&callee.owner, &callee.name)),
                _ => None,
            };
            let missed =
                callee.map_or(Missed::Code, |(owner, name)| Missed::Calls { owner: owner.clone(), name: name.clone() });
            known.insert((&lost.method, callee)).then(|| (missed, format!("in `{}`, {}", lost.method, lost.obstacle)))
        });
        let faults = faults.collect();
        Woven { bytes, probed: placed.map(|&(_, method)| method).collect(), faults }
    }

    fn is_watched(&self, owner: &str, name: &str, through_interface: bool) -> bool {
        if self.class.is_platform() {
            return self.agent.weaver.platform.has(&self.agent.classes, owner, name)
                && may_be_spliced(&self.class.name);
        }
        let (reach, name) = (&self.agent.weaver.reach, if name == "<init>" { "new" } else { name });
        self.is_own_call(name)
            && (self.wanted.sends.has(name)
                || reach.everywhere.has(name)
                || (through_interface && reach.through_interfaces.has(name)))
    }

    /// A proxy's calls only pass on the one that it was given.
    fn is_own_call(&self, name: &str) -> bool {
        !self.class.is_tool && self.class.kind != TypeKind::Proxy && !name.starts_with("lambda$")
    }

    /// For a call whose name is watched, whether its static type and its arity fit too.
    fn may_reach(&self, call: &CallSite<'_>) -> bool {
        let Some(receivers) = self.agent.weaver.receivers.get().filter(|_| !self.class.is_platform()) else {
            return true;
        };
        let is_sent = self.wanted.sends.has(if call.name == "<init>" { "new" } else { call.name });
        // A trace promises the senders of these calls to specs that are not written yet.
        let is_promised = is_sent && self.agent.checker.options().recording.file.is_some();

        is_promised || self.wanted.sends.all || receivers.may_reach(&self.agent.classes, self.class, call)
    }

    /// Whether a probe that no spec needs would spare a walk of the stack.
    fn is_helpful(&self, owner: &str, name: &str) -> bool {
        self.is_recorded(owner, name) || self.is_birth(owner, name)
    }

    /// A machine asks who constructs its object, since a framework may go on to load it. The program's own code is none.
    fn is_birth(&self, owner: &str, name: &str) -> bool {
        name == "<init>"
            && self.class.origin == Origin::Program
            && self.is_own_call(name)
            && self.agent.classes.linkage.has_machine_for_each(&owner.replace('/', "."))
    }

    /// Whether a probe is likely to tell a recording who makes the call.
    fn is_recorded(&self, owner: &str, name: &str) -> bool {
        let (classes, reads) = (&self.agent.classes, self.class.origin == Origin::Program);
        !self.agent.checker.options().recording.watch.is_empty()
            && !self.class.is_platform()
            && self.is_own_call(name)
            && self.agent.weaver.receivers.get().is_some_and(|it| it.is_likely_recorded(classes, owner, reads))
    }

    fn is_wait(&self, owner: &str, name: &str) -> bool {
        let on_condition = || owner.starts_with("java/util/concurrent/locks/") && owner.contains("Condition");
        self.wanted.waits && (name == "wait" || (name.starts_with("await") && on_condition()))
    }

    /// Whether no receiver of the call can be one that a spec covers. Only the JDK's classes are known this early.
    fn is_irrelevant(&self, call: &CallSite<'_>) -> bool {
        let is_exact = matches!(call.kind, Invoke::Static | Invoke::New) || FINAL_AND_COMMON.contains(&call.owner);
        call.owner.starts_with('[')
            || (is_exact
                && call.owner.starts_with("java/")
                && self.agent.classes.platform(call.owner).is_some_and(|owner| !owner.is_relevant()))
    }

    fn place(&self, call: &CallSite<'_>) -> String {
        let file = self.source_file.get_or_init(|| self.file.source_file().ok().flatten().map(String::from));
        let class = self.class.name.replace('/', ".");
        let mut place = format!("{class}.{}({}", call.caller.name, file.as_deref().unwrap_or("Unknown Source"));
        if let (Some(_), Some(line)) = (file, call.line) {
            let _ = write!(place, ":{line}");
        }
        place + ")"
    }

    fn add(&self, kind: SiteKind) -> u32 {
        self.agent.weaver.add(Site { class: Arc::downgrade(self.class), kind })
    }
}

/// The JIT compiler rewrites chains of calls on these, which probes between them would prevent.
const FINAL_AND_COMMON: [&str; 2] = ["java/lang/String", "java/lang/StringBuilder"];

impl Chooser for Choices<'_> {
    fn method(&mut self, method: &Method<'_>) -> Option<u32> {
        let name = if method.name == "<init>" { "new" } else { method.name };
        let chosen = self.wanted.methods.iter().copied().find(|&id| {
            let decl = self.agent.classes.method(id);
            decl.name == name && decl.descriptor == method.descriptor
        });
        // A native method takes no probe, which is no fault unless a spec asked for it.
        let is_spare = method.flags.has(Flags::NATIVE) && self.class.weaving.lock().is_full;
        let chosen = chosen.filter(|&id| !is_spare || self.agent.classes.linkage.watch(id.owner, id).is_some());
        self.current = chosen.map(|method| self.add(SiteKind::Entry { method, delegate: OnceLock::new() }));
        self.entries.extend(self.current.zip(chosen));
        self.current
    }

    /// A bridge only passes on the call that it was given.
    fn looks_into(&mut self, method: &Method<'_>) -> bool {
        if self.has_calls {
            self.stubs = Arc::default();
        }
        (self.has_calls && !method.flags.has(Flags::BRIDGE)) || (method.name == "<init>" && self.current.is_some())
    }

    fn minds_assignments(&self) -> bool {
        !self.assignments.is_empty()
    }

    fn assignment(&mut self, site: &CallSite<'_>) -> Option<u32> {
        let (callee, text) = (self.assignments.field_at(site)?, Some(self.place(site).into()));
        let (place, stubs) = Default::default();
        Some(self.add(SiteKind::Call { invoke: site.kind, callee, text, place, stubs, in_loop: None, is_hop: false }))
    }

    fn call(&mut self, call: &CallSite<'_>) -> Option<u32> {
        let callee = || Callee { owner: call.owner.into(), name: call.name.into(), descriptor: call.descriptor.into() };
        if hooks::is_mocking(call.owner) {
            self.stubs.get_or_init(|| ());
        }
        if call.kind == Invoke::Delegation {
            if let SiteKind::Entry { delegate, .. } = &self.agent.weaver.site(self.current? as i32)?.kind {
                delegate.get_or_init(callee);
            }
            return None;
        }
        if self.is_wait(call.owner, call.name) && (call.name != "wait" || WAITS.contains(&call.descriptor)) {
            let parameters = describe_method(call.name, call.descriptor, Flags(0)).ok()?.parameters.len();
            return Some(self.add(SiteKind::Wait(parameters)));
        }
        let continues =
            call.kind == Invoke::Super && (call.name, call.descriptor) == (call.caller.name, call.caller.descriptor);
        if continues {
            return None;
        }
        let is_watched = self.is_watched(call.owner, call.name, call.kind == Invoke::Interface);
        let is_needed = is_watched && !self.is_irrelevant(call) && self.may_reach(call);
        if !is_needed && !self.is_helpful(call.owner, call.name) {
            return None;
        }
        let is_method_reference = self.file.name != self.class.name;
        let (text, place) = ((!is_method_reference).then(|| self.place(call).into()), OnceLock::new());
        let (stubs, in_loop) = (self.stubs.clone(), call.in_loop);
        let is_hop = call.kind != Invoke::New && is_hop(call.caller.name, call.caller.flags, call.name);
        let site =
            self.add(SiteKind::Call { invoke: call.kind, callee: callee(), text, place, stubs, in_loop, is_hop });
        self.dispensable.extend((!is_needed).then_some(site));
        Some(site)
    }
}

/// The descriptors of `Object.wait`.
const WAITS: [&str; 3] = ["()V", "(J)V", "(JI)V"];
