//! What a host asks a linkage in order to place its probes, and to keep calls to itself that could find nothing.
//!
//! [`plan`](Linkage::plan), [`reach`](Linkage::reach) and [`watch`](Linkage::watch) are all that a host needs. The rest is
//! for one that runs inside the program, where a probe in the platform's own code, or a million events, would cost too
//! much.

use std::collections::BTreeSet;

use base::plan::{CallSites, Callee, Plan, Reach};
use base::types::{MethodId, TypeDecl, TypeId};
use ocl::filter::Filter;

use super::{Linkage, Receivers, Watch, ahead, callees, plan, senders};
use crate::link::contract::{self, SortOf};
use crate::link::state::{self, Audience, Postponement};

impl Linkage {
    /// The part of the watch plan that holds for every type.
    pub fn reach(&self) -> Reach {
        plan::reach(self)
    }

    /// The methods behind the names in the [`Reach`] and in each [`Plan::sends`], with their types.
    pub fn callees(&self) -> Vec<Callee> {
        callees::callees(self.compiled())
    }

    /// Whether all calls of a type of this qualified name would be recorded, as far as its own name tells.
    pub fn may_record(&self, ty: &str) -> bool {
        callees::may_record(self.compiled(), ty)
    }

    /// Whether all calls of the type are recorded, whatever the specs ask for.
    pub fn records(&self, ty: TypeId) -> bool {
        plan::records(self, ty)
    }

    /// The [`Reach::state_members`] alone, which a host needs for each type that it declares.
    pub fn state_members(&self) -> BTreeSet<String> {
        state::state_members(self.compiled())
    }

    /// What a newly declared type adds to the watch plan.
    pub fn plan(&self, ty: TypeId) -> Plan {
        plan::plan(self, ty)
    }

    /// Whether calls of `method` on a receiver of type `ty` are watched. For a call without a receiver, `ty` is the
    /// method's owner. The answer never changes, so a host may keep it.
    pub fn watch(&self, ty: TypeId, method: MethodId) -> Option<Watch> {
        plan::watch(self, ty, method)
    }

    /// Whether a spec needs to know of the objects that are made without a constructor, such as clones.
    pub fn minds_copies(&self) -> bool {
        plan::minds_copies(self)
    }

    /// Whether a name or pattern in a spec may mean a type of this name, origin and annotations. If none does, for the
    /// type or a supertype, a host can put off declaring it.
    pub fn may_name(&self, heading: &TypeDecl) -> bool {
        ahead::may_name(self, heading)
    }

    /// Whether only state machines watch the call.
    pub fn only_moves_machines(&self, ty: TypeId, method: MethodId) -> bool {
        ahead::only_moves_machines(self, ty, method)
    }

    /// Whether the call can matter when the platform's own code makes it. A machine's `read` does not, its `close` does.
    pub fn matters_inside_platform(&self, ty: TypeId, method: MethodId) -> bool {
        ahead::matters_inside_platform(self, ty, method)
    }

    /// Whether a spec has a type pattern or an annotation pattern, which any type might fit.
    pub fn has_patterns(&self) -> bool {
        ahead::has_patterns(self)
    }

    /// Whether the call can be a message or an action whoever makes it, and so also when the platform does.
    pub fn counts_from_platform(&self, ty: TypeId, method: MethodId) -> Option<Receivers> {
        senders::counts_from_platform(self, ty, method)
    }

    /// Whether a lambda of this interface must report the call itself, since its caller may be the platform. Bundled
    /// contracts are no reason: a sort calls its comparator far too often.
    pub fn matters_inside_lambdas(&self, interface: TypeId, method: MethodId) -> bool {
        senders::matters_inside_lambdas(self, interface, method)
    }

    /// The direct calls that a `neg` forbids a type, and so the classes that are written inside it.
    pub fn forbidden_sends(&self, ty: TypeId) -> CallSites {
        senders::forbidden_sends(self, ty)
    }

    /// Whether a task that is handed on during the call can matter. See [`Event::HandOn`](base::event::Event::HandOn).
    pub fn follows_tasks(&self, ty: TypeId, method: MethodId) -> bool {
        let dispatch = self.dispatch_of(ty, method);
        let mut diagrams = dispatch.sequence.concerns.iter().map(|concern| concern.diagram);
        super::plan::records(self, ty)
            || !dispatch.activity.0.is_empty()
            || diagrams.any(|diagram| self.compiled().sequences.follows_tasks(diagram))
    }

    /// Whether contracts count the call as one that a mock or a proxy has kept from them, if they are told of it.
    pub fn counts_as_mocked(&self, ty: TypeId, method: MethodId) -> bool {
        contract::checks(self, ty, method).is_some_and(|checks| !checks.skipped.is_empty())
    }

    /// Whether contracts keep track of which threads are in such a call on which object.
    pub fn visits(&self, ty: TypeId, method: MethodId) -> bool {
        contract::visits(self, ty, method)
    }

    /// Whether a contract that is not bundled speaks of the state of the type's objects.
    pub fn checks_state_of(&self, ty: TypeId) -> bool {
        contract::checks_state_of(self, ty)
    }

    /// Whether a host may keep some of these calls from the monitor, and have them counted as left out. Only bundled
    /// clauses may be due, about a result. Those with nothing to keep from the entry are of methods that only observe,
    /// so no other thread's check needs to know of the call.
    pub fn may_sample(&self, ty: TypeId, method: MethodId) -> bool {
        contract::may_sample(self, ty, method)
    }

    /// The filter for a watched call, if contracts are all that care about it and each clause can be translated. It has
    /// cases for the classes that the clauses have met so far.
    pub fn filter(&self, ty: TypeId, method: MethodId, sort_of: SortOf) -> Option<Filter> {
        contract::filter(self, ty, method, sort_of)
    }

    /// Which of the receiver's counters tell whether the call can find an instance. See [`Monitor::count_instances_in`](crate::Monitor::count_instances_in).
    pub fn audience(&self, ty: TypeId, method: MethodId) -> Option<Audience> {
        state::audience(self, ty, method)
    }

    /// Whether a machine that starts with each object's construction may name the class of this qualified name.
    pub fn has_machine_for_each(&self, class: &str) -> bool {
        state::has_machine_for_each(self.compiled(), class)
    }

    /// Whether a machine's code may look into an object of the type. A host must not forget it early then.
    pub fn machines_look_into(&self, ty: TypeId) -> bool {
        state::machines_look_into(self, ty)
    }

    /// Whether a host may feed the call late, or not at all, where the bundled protocols meet it by the million.
    pub fn postponement(&self, ty: TypeId, method: MethodId) -> Option<Postponement> {
        state::postponement(self, ty, method)
    }
}
