//! The watch plan: which calls a host must report, and with which values.

use base::plan::{Plan, Reach};
use base::types::{MethodId, MethodKind, Origin, TypeId};

use super::{Dispatch, Linkage};
use crate::link::{activity, contract, sequence, state};

/// The values that the events of a watched call must carry. The others may be [`Datum::Unknown`](base::event::Datum).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Watch {
    /// A bit for each argument. The last bit stands for all from there on.
    arguments: u64,
    result: bool,
}

impl Watch {
    pub fn argument(self, index: usize) -> bool {
        self.arguments >> index.min(63) & 1 == 1
    }

    /// A constructor's object and an exception are always wanted.
    pub fn result(self) -> bool {
        self.result
    }

    pub(crate) fn want_argument(&mut self, index: usize) {
        self.arguments |= 1 << index.min(63);
    }

    pub(crate) fn want_result(&mut self) {
        self.result = true;
    }
}

pub(crate) fn reach(linkage: &Linkage) -> Reach {
    let mut reach = Reach::default();
    contract::reach(linkage.compiled(), &mut reach);
    sequence::reach(linkage.compiled(), &mut reach);
    state::reach(linkage.compiled(), &mut reach);
    activity::reach(linkage.compiled(), &mut reach);
    super::beneath::reach(linkage.compiled(), &mut reach);
    reach
}

pub(crate) fn plan(linkage: &Linkage, ty: TypeId) -> Plan {
    let mut plan = Plan::default();
    if linkage.types.ty(ty).covered_by.is_empty() {
        return plan;
    }
    for (id, method) in linkage.types.methods(ty) {
        let target = if method.kind == MethodKind::Instance { ty } else { id.owner };
        let runs = method.is_nameable() && !method.is_abstract && linkage.resolve(ty, id) == id;
        if runs && watch(linkage, target, id).is_some() {
            plan.methods.push(id);
        }
    }
    (plan.sends.all, plan.waits) = (records(linkage, ty), records(linkage, ty));
    contract::plan(linkage, ty, &mut plan);
    sequence::plan(linkage, ty, &mut plan);
    state::plan(linkage, ty, &mut plan);
    plan
}

pub(crate) fn watch(linkage: &Linkage, ty: TypeId, method: MethodId) -> Option<Watch> {
    if linkage.types.ty(ty).covered_by.is_empty() {
        return None;
    }
    if is_recorded(linkage, ty, method) {
        return Some(Watch { arguments: u64::MAX, result: true });
    }
    let dispatch = linkage.dispatch_of(ty, method);
    let is_counted = || linkage.types.method(method).kind == MethodKind::Constructor && linkage.resolver.is_counted(ty);
    (!dispatch.specs.is_empty() || is_counted()).then_some(dispatch.watch)
}

pub(crate) fn minds_copies(linkage: &Linkage) -> bool {
    let mut machines = linkage.compiled().machines.0.iter().filter(|it| it.is_for_every_object && !it.is_bundled);
    let is_platform = |ty| linkage.types.decl(ty).origin == Origin::Platform;
    !linkage.compiled().library.counted.is_empty()
        || machines.any(|machine| linkage.types.bound(machine.roles[0].ty).is_some_and(is_platform))
}

/// Whether a pattern of [`Compiler::watch`](compile::Compiler::watch) covers the type.
pub(super) fn records(linkage: &Linkage, ty: TypeId) -> bool {
    linkage.compiled().recorded.iter().any(|&name| linkage.types.covers(name, ty))
}

/// Whether the call is watched even if no spec asks for it. What a type inherits from the platform is not.
pub fn is_recorded(linkage: &Linkage, ty: TypeId, method: MethodId) -> bool {
    records(linkage, ty)
        && linkage.types.method(method).is_nameable()
        && (linkage.types.decl(method.owner).origin != Origin::Platform || records(linkage, method.owner))
}

/// Whether the call is recorded, and no monitor does anything at its start or its end.
pub fn is_only_recorded(linkage: &Linkage, ty: TypeId, method: MethodId) -> bool {
    let is_idle = |it: &Dispatch| {
        let has_no_work = it.contract.is_empty() && it.sequence.is_empty() && it.state.is_empty();
        has_no_work && it.activity.0.is_empty() && it.specs.is_empty() && it.encloses == 0
    };
    is_recorded(linkage, ty, method)
        && linkage.types.method(method).kind != MethodKind::Constructor
        && is_idle(linkage.dispatch_of(ty, method))
}

/// The plan with the abstract methods that are watched too. They stand for the subtypes that were never declared.
pub fn plan_with_abstract(linkage: &Linkage, ty: TypeId) -> Plan {
    let mut plan = plan(linkage, ty);
    let is_watched = |id| watch(linkage, ty, id).is_some() && linkage.resolve(ty, id) == id;
    let more =
        linkage.types.methods(ty).filter(|&(id, method)| method.is_abstract && method.is_nameable() && is_watched(id));
    plan.methods.extend(more.map(|(id, _)| id));
    plan
}
