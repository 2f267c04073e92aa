//! What a recording needs of the linkage: the order of its declarations, and a plan that covers whole types.

use alloc::string::String;

use super::{Linkage, Plan};
use crate::types::{MethodId, Origin, TypeId};

/// Something that the host said. The order matters, since an earlier type may take a name from a later one.
#[derive(Clone, Debug)]
pub(crate) enum Declared {
    Type(TypeId),
    Expected(String, Origin),
    Unwatchable(TypeId, String),
    Fault(String),
}

impl Linkage {
    pub(crate) fn declared(&self, index: usize) -> Option<&Declared> {
        self.journal.get(index)
    }

    /// Whether a pattern of [`Compiler::watch`](crate::Compiler::watch) covers the type.
    pub(super) fn records(&self, ty: TypeId) -> bool {
        self.program.recorded.iter().any(|&name| self.covers(name, ty))
    }

    /// Whether the call is watched even if no spec asks for it. What a type inherits from the platform is not.
    pub(crate) fn is_recorded(&self, ty: TypeId, method: MethodId) -> bool {
        self.records(ty)
            && self.method(method).is_nameable()
            && (self.decl(method.owner).origin != Origin::Platform || self.records(method.owner))
    }

    /// The plan with the abstract methods that are watched too. They stand for the subtypes that were never declared.
    pub(crate) fn plan_with_abstract(&self, ty: TypeId) -> Plan {
        let mut plan = self.plan(ty);
        let is_watched = |id| self.watch(ty, id).is_some() && self.resolve(ty, id) == id;
        let more =
            self.methods(ty).filter(|&(id, method)| method.is_abstract && method.is_nameable() && is_watched(id));
        plan.methods.extend(more.map(|(id, _)| id));
        plan
    }
}
