//! The watch plan: which calls a host must report, and with which values.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;

use super::Linkage;
use crate::monitor::{activity, contract, sequence, state};
use crate::program::SpecId;
use crate::types::{MethodId, MethodKind, Origin, TypeId};

/// The values that the events of a watched call must carry. The others may be [`Datum::Unknown`](crate::Datum).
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

/// Calls that must be watched where they are made. They go by name, since the receiver's type may be unknown there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallSites {
    /// Method names, `new` for constructors.
    pub names: BTreeSet<String>,
    /// Every call, whatever its name.
    pub all: bool,
}

/// Where in the program's and its libraries' code calls must be watched at the call site, whatever the calling type.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reach {
    /// Calls whose receiver may be one that cannot be probed, or whose sender or static type matters.
    pub everywhere: CallSites,
    /// Calls through an interface, whose receiver may be a lambda.
    pub through_interfaces: CallSites,
}

/// What a newly declared type adds to the watch plan.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// The methods whose calls are watched when this type receives them. Inherited ones are among them, so a
    /// supertype that needed no probe may need one now.
    pub methods: Vec<MethodId>,
    /// The calls whose sender matters when this type's own or inherited code makes them.
    pub sends: CallSites,
    /// Waits in this type's own or inherited code must be reported.
    pub waits: bool,
    /// A spec names this platform class outright, so the platform's own calls of it count too.
    pub inside_platform: bool,
}

/// What each kind of spec has to do at a call of one method on one type of receiver.
#[derive(Debug)]
pub(crate) struct Dispatch {
    pub watch: Watch,
    /// The specs that have anything to do. The call is not watched if there is none.
    pub specs: Vec<SpecId>,
    pub contract: contract::Dispatch,
    pub sequence: sequence::Dispatch,
    pub state: state::Dispatch,
    pub activity: activity::Dispatch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DispatchId(u32);

impl Linkage {
    /// The part of the watch plan that holds for every type.
    pub fn reach(&self) -> Reach {
        let mut reach = Reach::default();
        contract::reach(&self.program, &mut reach);
        sequence::reach(&self.program, &mut reach);
        state::reach(&self.program, &mut reach);
        activity::reach(&self.program, &mut reach);
        reach
    }

    pub fn plan(&self, ty: TypeId) -> Plan {
        let mut plan = Plan::default();
        if self.ty(ty).covered_by.is_empty() {
            return plan;
        }
        for (id, method) in self.methods(ty) {
            let target = if method.kind == MethodKind::Instance { ty } else { id.owner };
            let runs = method.is_nameable() && !method.is_abstract && self.resolve(ty, id) == id;
            if runs && self.watch(target, id).is_some() {
                plan.methods.push(id);
            }
        }
        (plan.sends.all, plan.waits) = (self.records(ty), self.records(ty));
        contract::plan(self, ty, &mut plan);
        sequence::plan(self, ty, &mut plan);
        state::plan(self, ty, &mut plan);
        plan
    }

    /// Whether calls of `method` on a receiver of type `ty` are watched. For a call without a receiver, `ty` is the
    /// method's owner. The answer never changes, so a host may keep it.
    pub fn watch(&self, ty: TypeId, method: MethodId) -> Option<Watch> {
        if self.ty(ty).covered_by.is_empty() {
            return None;
        }
        if self.is_recorded(ty, method) {
            return Some(Watch { arguments: u64::MAX, result: true });
        }
        let dispatch = self.dispatch(self.dispatch_id(ty, method));
        let is_counted = || self.method(method).kind == MethodKind::Constructor && self.is_counted(ty);
        (!dispatch.specs.is_empty() || is_counted()).then_some(dispatch.watch)
    }

    /// Whether a spec needs to know of the objects that are made without a constructor, such as clones.
    #[doc(hidden)]
    pub fn minds_copies(&self) -> bool {
        let mut machines = self.program.machines.0.iter().filter(|it| it.is_for_every_object && !it.is_bundled);
        let is_platform = |ty| self.decl(ty).origin == Origin::Platform;
        !self.program.counted.is_empty()
            || machines.any(|machine| self.bound(machine.roles[0].ty).is_some_and(is_platform))
    }

    /// Whether a spec asks for the type's instances. A host need only know of those that it has seen made.
    pub(crate) fn is_counted(&self, ty: TypeId) -> bool {
        self.program.counted.iter().any(|&name| self.covers(name, ty))
    }

    #[inline]
    pub(crate) fn dispatch_id(&self, ty: TypeId, method: MethodId) -> DispatchId {
        *self.ty(method.owner).dispatch[method.index as usize].get_or(ty.0.into(), || {
            let (mut watch, mut specs) = (Watch::default(), Vec::new());
            let contract = contract::dispatch(self, ty, method, &mut watch, &mut specs);
            let sequence = sequence::dispatch(self, ty, method, &mut watch, &mut specs);
            let state = state::dispatch(self, ty, method, &mut watch, &mut specs);
            let activity = activity::dispatch(self, ty, method, &mut watch, &mut specs);
            DispatchId(self.dispatches.push(Dispatch { watch, specs, contract, sequence, state, activity }) as u32)
        })
    }

    #[inline]
    pub(crate) fn dispatch(&self, id: DispatchId) -> &Dispatch {
        &self.dispatches[id.0 as usize]
    }
}
