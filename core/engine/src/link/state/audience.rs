//! Says which calls a host can tell to be idle from the counts of instances, and so keep to itself.

use base::types::{MethodId, TypeId};
use compile::state::{Machine, Source, Trigger, bits};
use compile::term::Term;

use super::Part;
use crate::link::Linkage;

/// About a call that only machines watch, and that reaches no instance but those that hold its receiver at entry.
///
/// If the halves of the receiver's counter that it `reads` are 0 and it does not `start` an instance, it finds nothing.
/// It still hides the calls on the same object beneath it, so the host must feed it before any event beneath it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Audience {
    /// The low half, and the high one.
    pub reads: [bool; 2],
    /// It may start or copy an instance, unless the platform's own code makes it.
    pub starts: bool,
}

pub(crate) fn audience(linkage: &Linkage, ty: TypeId, method: MethodId) -> Option<Audience> {
    let mut audience = Audience::default();
    for part in &linkage.dispatch_of(ty, method).state.parts {
        let machine = &linkage.compiled().machines.0[part.machine];
        if part.field.is_some() || !needs_receiver(part, machine) {
            return None;
        }
        for mention in bits(part.mentions).map(|mention| &machine.mentions[mention]) {
            for lookup in &mention.lookups {
                let is_whole = bits(machine.indexes[lookup.index].bound).count() == machine.roles.len();
                // A bundled protocol's call gives a new object, which no instance has yet.
                let is_vain = is_whole && mention.needs_result() && machine.is_bundled;
                audience.reads[usize::from(!is_whole)] |= !is_vain;
            }
        }
        // A bundled protocol only copies an instance that held the receiver when the call began.
        let copies = part.is_late && !machine.is_bundled;
        audience.starts |= part.creating != 0 || copies || machine.is_for_every_object;
    }
    linkage.only_moves_machines(ty, method).then_some(audience)
}

pub(crate) fn machines_look_into(linkage: &Linkage, ty: TypeId) -> bool {
    linkage.compiled().machines.0.iter().any(|machine| {
        let is_stored = |slot| {
            let mut patterns = machine.triggers.iter().flat_map(Trigger::patterns);
            patterns.any(|pattern| matches!(*pattern, Term::Store(stored, _) if stored == slot))
        };
        let may_hold = |&slot: &usize| {
            machine.roles.get(slot).map_or_else(|| is_stored(slot), |role| linkage.types.covers(role.ty, ty))
        };
        machine.code().any(|(code, _)| code.reads().iter().any(may_hold))
    })
}

pub(super) fn needs_receiver(part: &Part, machine: &Machine) -> bool {
    bits(part.mentions).map(|mention| &machine.mentions[mention]).all(|mention| {
        !mention.awaits()
            && mention.parts.iter().any(|&(role, source)| {
                source == Source::Receiver
                    && machine.roles[role].identity.is_none()
                    && mention.lookups.iter().all(|lookup| machine.indexes[lookup.index].key >> role & 1 == 1)
            })
    })
}
