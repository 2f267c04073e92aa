//! Says which calls a host can tell to be idle from the counts of instances, and so keep to itself.

use base::types::{MethodId, TypeId};
use compile::state::{Machine, Source, Trigger, bits};
use compile::term::Term;
use ocl::Value;

use super::Part;
use crate::link::Linkage;
use crate::stepper::{CallOutcome, Configuration, Offer, Shortcut, shortcut};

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
    /// It changes nothing if none of the receiver's instances is away, and those for every object exist.
    pub is_routine: bool,
    /// That holds only if it returns true.
    pub needs_true: bool,
}

pub(crate) fn audience(linkage: &Linkage, ty: TypeId, method: MethodId) -> Option<Audience> {
    let mut audience = Audience { is_routine: true, ..Audience::default() };
    for part in &linkage.dispatch_of(ty, method).state.parts {
        let machine = &linkage.compiled().machines.0[part.machine];
        if part.field.is_some() || !needs_receiver(part, machine) {
            return None;
        }
        audience.reads[usize::from(machine.is_for_every_object)] |= part.mentions != 0;
        // A bundled protocol only copies an instance that held the receiver when the call began.
        let copies = part.is_late && !machine.is_bundled;
        audience.starts |= part.creating != 0 || copies || machine.is_for_every_object;
        let needs_true = routine(part, machine);
        audience.is_routine &= needs_true.is_some();
        audience.needs_true |= needs_true == Some(true);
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

/// If the call leaves an instance that is at home as it was, whether it must return true for that.
pub(super) fn routine(part: &Part, machine: &Machine) -> Option<bool> {
    let mention = part.only_receiver.filter(|&it| machine.mentions[it].roles == 1 << (machine.roles.len() - 1))?;
    let mut now = Configuration::new(machine);
    now.set(0, Some(machine.home?));
    let (triggers, mentions) = (&part.triggers[..], 1 << mention);
    let entry = Offer { triggers, mentions, arguments: &[], ending: None, is_untried: true, taken: &[] };
    let Shortcut { trigger, waits } = shortcut(machine, &now, &entry)?;
    let end = Offer { ending: Some(&CallOutcome::Returned(Value::Bool(true))), is_untried: false, ..entry };
    let taken = trigger.or_else(|| shortcut(machine, &now, &end)?.trigger)?;
    machine.is_inert(&machine.triggers[taken]).then_some(waits)
}

pub(super) fn needs_receiver(part: &Part, machine: &Machine) -> bool {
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
