//! Tells a host which objects are in no instance, so that it can keep the calls that would find none to itself.

use core::sync::atomic::{AtomicU64, Ordering};

use super::dispatch::Part;
use super::stepper::Configuration;
use crate::compile::state::{Machine, Pattern, Source, Trigger, bits};
use crate::link::Linkage;
use crate::types::{MethodId, TypeId};

/// The host's counters. An object has the one at its id modulo their number, and shares it with others.
///
/// The low half counts the instances that hold the object and that a trigger created. The high half counts those of the
/// machines that have one for every object.
#[derive(Default)]
pub(super) struct Census(pub Option<&'static [AtomicU64]>);

/// The counters are those of the original's instances.
impl Clone for Census {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl Census {
    /// Notes that an instance has come, or with a `change` of -1 that it has gone.
    pub fn count(&self, machine: &Machine, now: &Configuration, change: i64) {
        let Some(counters) = self.0 else { return };
        let change = (change << if machine.is_for_every_object { 32 } else { 0 }) as u64;
        for object in (0..machine.roles.len()).filter_map(|role| now.object(role)) {
            counters[object.id.0 as usize % counters.len()].fetch_add(change, Ordering::Relaxed);
        }
    }
}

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

impl Linkage {
    #[doc(hidden)]
    pub fn audience(&self, ty: TypeId, method: MethodId) -> Option<Audience> {
        let mut audience = Audience::default();
        for part in &self.dispatch(self.dispatch_id(ty, method)).state.parts {
            let machine = &self.program().machines.0[part.machine];
            if !needs_receiver(part, machine) {
                return None;
            }
            audience.reads[usize::from(machine.is_for_every_object)] |= part.mentions != 0;
            audience.starts |= part.creating != 0 || part.is_late || machine.is_for_every_object;
        }
        self.only_moves_machines(ty, method).then_some(audience)
    }

    /// Whether a machine's code may look into an object of the type. A host must not tell of its death early then.
    #[doc(hidden)]
    pub fn machines_look_into(&self, ty: TypeId) -> bool {
        self.program().machines.0.iter().any(|machine| {
            let is_stored = |slot| {
                let mut patterns = machine.triggers.iter().flat_map(Trigger::patterns);
                patterns.any(|pattern| matches!(*pattern, Pattern::Store(stored) if stored == slot))
            };
            let may_hold = |&slot: &usize| {
                machine.roles.get(slot).map_or_else(|| is_stored(slot), |role| self.covers(role.ty, ty))
            };
            machine.code().any(|(code, _)| code.reads().iter().any(may_hold))
        })
    }
}

fn needs_receiver(part: &Part, machine: &Machine) -> bool {
    bits(part.mentions).map(|mention| &machine.mentions[mention]).all(|mention| {
        // A `take()` may wait until another thread has made the very instance that its result belongs to.
        let awaits = mention.needs_result() && !mention.lookups.iter().any(|lookup| lookup.extends);
        !awaits
            && mention.parts.iter().any(|&(role, source)| {
                source == Source::Receiver
                    && machine.roles[role].identity.is_none()
                    && mention.lookups.iter().all(|lookup| machine.indexes[lookup.index].key >> role & 1 == 1)
            })
    })
}
