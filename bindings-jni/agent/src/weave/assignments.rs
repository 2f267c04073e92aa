//! Chooses the probes that tell a machine with `state-is` of the changes of its field.
//!
//! A store is reported as a call of the field's [assignment](seqwatch_core::MethodDecl::assignment). An atomic holder,
//! or a field that its class has a `VarHandle` or an updater for, changes without one, so its assignment is reported after each call by which the holder's owner may have changed it.

use std::collections::BTreeSet;

use seqwatch_classfile::{CallSite, ClassFile, Invoke, describe_assignments};
use seqwatch_core::{Java, MethodDecl, Platform, TypeKind};

use crate::agent::Agent;
use crate::classes::Class;
use crate::sites::Callee;

const ATOMIC: &str = "java/util/concurrent/atomic/Atomic";

/// What the code of one class may do to the state of an object.
#[derive(Default)]
pub(super) struct Assignments {
    /// The fields that it refers to and that may hold a state, by owner and name.
    fields: BTreeSet<(String, String)>,
    /// One of them that is an atomic holder.
    holder: Option<(String, String)>,
}

impl Assignments {
    /// The field's class may not be loaded yet, so this goes by names. The linker has the last word.
    pub fn of(agent: &Agent, class: &std::sync::Arc<Class>, file: &ClassFile<'_>) -> Self {
        let (members, mut found) = (&agent.weaver.reach.state_members, Self::default());
        if members.is_empty() || class.is_platform() || class.is_tool || class.kind == TypeKind::Proxy {
            return found;
        }
        let own = describe_assignments(file, members).unwrap_or_default();
        let is_holder = |assignment: &&MethodDecl| Java.is_mutable_value(&assignment.parameters[0].name);
        let declared = class.ancestors().into_iter().filter_map(|ancestor| ancestor.declared());
        let inherited = declared.flat_map(|ty| &agent.classes.ty(ty).decl.methods).filter(|it| it.assigned().is_some());
        let known =
            BTreeSet::from_iter(inherited.map(|it| &*it.descriptor).chain(own.iter().map(|it| &*it.descriptor)));
        // The class that has a handle on its field need not refer to the field in any other way.
        if let Some(assignment) = own.iter().find(is_holder) {
            let field = (file.name.to_string(), assignment.descriptor.clone());
            found.holder = Some(field.clone());
            found.fields.insert(field);
        }
        file.for_each_field_reference(|owner, name, descriptor| {
            let is_known = members.contains(name) || known.contains(name);
            let may_be_read = || owner != file.name && agent.classes.linkage.mentions(&owner.replace('/', "."));
            if !owner.starts_with("java/") && (is_known || may_be_read()) {
                found.fields.insert((owner.into(), name.into()));
            }
            let is_own = || class.ancestors().iter().any(|ancestor| ancestor.name == owner);
            if is_known && descriptor.strip_prefix('L').is_some_and(|it| it.starts_with(ATOMIC)) && is_own() {
                found.holder = Some((owner.into(), name.into()));
            }
        });
        found
    }

    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    /// The field whose assignment the instruction is reported as, if it is.
    pub fn field_at(&self, site: &CallSite<'_>) -> Option<Callee> {
        let (owner, name) = if site.kind == Invoke::Store {
            self.fields.iter().find(|(owner, name)| owner == site.owner && name == site.name)?
        } else {
            self.holder.as_ref().filter(|_| changes_holder(site))?
        };
        Some(Callee { owner: owner.as_str().into(), name: name.as_str().into(), descriptor: "".into() })
    }
}

fn changes_holder(call: &CallSite<'_>) -> bool {
    (call.owner.starts_with(ATOMIC) || call.owner == "java/lang/invoke/VarHandle")
        && (["set", "lazySet", "weakCompareAndSet"].iter().any(|start| call.name.starts_with(start))
            || Java.is_mutator("java.util.concurrent.atomic.AtomicReference", call.name))
}
