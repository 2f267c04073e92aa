//! Says how a host may spare the bundled protocols the iterators that a hot place makes by the million.
//!
//! Take `list.equals(other)`, which makes two iterators and drops them at the first difference. An instance for each
//! would find nothing unless the list changes while the iterator is in use. So the host keeps the call that made the
//! iterator aside, and feeds it late if such a change does come. A call that it never feeds can hide a misuse and
//! cannot invent one, and all are counted as left out. A user's own machine is told of every call.

use base::names::SpecId;
use base::types::{MethodId, TypeId};
use compile::state::{Machine, Source, bits};
use report::SpecKind;

use super::Part;
use super::audience::needs_receiver;
use super::lowering::is_step;
use crate::link::Linkage;

/// What a call has to do with that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Postponement {
    /// It only gives a new object its instances, so it can be fed later.
    Birth,
    /// For an object that the monitor has not heard of, it need only be fed ahead of an event beneath it.
    Optional,
    /// It may move an instance, so the births that were kept aside must be fed first.
    Barrier,
}

pub(crate) fn postponement(linkage: &Linkage, ty: TypeId, method: MethodId) -> Option<Postponement> {
    let dispatch = linkage.dispatch_of(ty, method);
    let parts = || dispatch.state.parts.iter().map(|part| (part, &linkage.compiled().machines.0[part.machine]));
    let all = |test: fn(&Part, &Machine) -> bool| parts().all(|(part, it)| is_lenient(it) && test(part, it));
    let is_known = |&spec: &SpecId| match linkage.compiled().spec(spec).kind {
        SpecKind::Contract => dispatch.contract.is_bundled_visit(),
        kind => kind == SpecKind::State,
    };
    let is_barrier =
        |(part, machine): (&Part, _)| is_lenient(machine) && part.mentions != 0 && !is_birth(part, machine);
    if dispatch.specs.is_empty() {
        None
    } else if linkage.only_moves_machines(ty, method)
        && all(is_birth)
        && linkage.types.method(method).parameters.is_empty()
    {
        Some(Postponement::Birth)
    } else if dispatch.encloses == 0 && dispatch.specs.iter().all(is_known) && all(is_optional) {
        Some(Postponement::Optional)
    } else {
        parts().any(is_barrier).then_some(Postponement::Barrier)
    }
}

/// A bundled machine that does not mind how its objects end.
fn is_lenient(machine: &Machine) -> bool {
    machine.is_bundled && machine.must_end.is_none()
}

fn is_birth(part: &Part, machine: &Machine) -> bool {
    let last = (machine.roles.len() - 1, Source::Result);
    !machine.is_for_every_object
        && bits(part.mentions | part.creating).all(|mention| machine.mentions[mention].parts.contains(&last))
}

/// With no instance, a call on the last role matters only to a machine that would start one, in a state that may refuse it.
fn is_optional(part: &Part, machine: &Machine) -> bool {
    let triggers = || part.triggers.iter().map(|&id| &machine.triggers[id]);
    let is_allowed_in = |state| triggers().any(|it| it.source == state && it.outcome.is_none());
    let mut states = (0..machine.chart.vertices.len()).filter(|&state| machine.chart.vertices[state].rests);
    (part.constructs && part.mentions == 0)
        || (part.creating == 0 && is_birth(part, machine) && needs_receiver(part, machine))
        || (is_step(part, machine) && (!machine.is_for_every_object || states.all(is_allowed_in)))
}
