//! Rules out the types whose objects a machine's guards never let into an instance, so that they need no watching.

use base::types::TypeId;
use compile::state::{Guard, Machine, Source, Trigger};

use crate::link::Linkage;

/// Whether no call on an object of the type can mean anything to the machine.
pub(super) fn is_bystander(machine: &Machine, linkage: &Linkage, ty: TypeId) -> bool {
    let is_on_role = |trigger: &Trigger| machine.mentions[trigger.mention].parts.iter().any(is_receiver);
    let mut roles = (0..machine.roles.len()).filter(|&role| linkage.types.covers(machine.roles[role].ty, ty));
    !machine.is_for_every_object
        && machine.triggers.iter().filter(|trigger| linkage.types.covers(trigger.owner, ty)).all(is_on_role)
        && !roles.any(|role| may_play(machine, role, linkage, ty))
}

fn is_receiver(&(_, source): &(usize, Source)) -> bool {
    source == Source::Receiver
}

fn may_play(machine: &Machine, role: usize, linkage: &Linkage, ty: TypeId) -> bool {
    let brings = |trigger: &Trigger| {
        let mention = &machine.mentions[trigger.mention];
        let lacks = |index: usize| machine.indexes[index].bound >> role & 1 == 0;
        mention.roles >> role & 1 == 1
            && match &machine.chart.transitions[trigger.transition].guard {
                _ if !trigger.creates => mention.lookups.iter().any(|lookup| lacks(lookup.index)),
                Guard::Test(guard) => guard.by_class(role, ty, &linkage.resolver) != Some(false),
                _ => true,
            }
    };
    machine.roles[role].identity.is_some() || machine.triggers.iter().any(brings)
}
