//! Says which of the machines' calls a host may follow by itself, given tables from the [`Tier`](crate::tier::Tier).

use base::names::simple_name;
use base::types::{MethodId, TypeId};
use compile::Compiled;
use compile::state::{Machine, Source, Trigger, bits};
use compile::term::Term;

use super::Part;
use crate::link::{Linkage, Lowering, Obstacle};

/// For a call that only machines watch.
pub(crate) fn lowering(linkage: &Linkage, ty: TypeId, method: MethodId) -> Result<Lowering, Obstacle> {
    let machines = &linkage.compiled().machines.0;
    let parts = || linkage.dispatch_of(ty, method).state.parts.iter().map(|part| (part, &machines[part.machine]));
    for (part, machine) in parts() {
        may_lend(part.machine, machine)?;
        let looks = |trigger: &Trigger| {
            trigger.stores()
                || trigger.arguments.iter().any(|term| !matches!(term, Term::Any))
                || trigger.patterns().any(|term| matches!(term, Term::Equals(_)))
        };
        if part.triggers.iter().chain(&part.creators).any(|&id| looks(&machine.triggers[id])) {
            return Err("a trigger looks at an argument, or keeps or compares the result");
        }
    }
    if parts().all(|(part, machine)| is_step(part, machine)) {
        Ok(Lowering::Step)
    } else if !parts().all(|(part, machine)| is_birth(part, machine)) {
        Err("it may reach the instances of other objects than its receiver")
    } else if parts().any(|(_, machine)| machine.must_end.is_some()) {
        Err("`must-end-in` needs to know where each object was made")
    } else {
        Ok(Lowering::Birth)
    }
}

pub(crate) fn has_machine_for_each(program: &Compiled, class: &str) -> bool {
    let own = program.machines.0.iter().enumerate().filter(|(_, it)| it.is_for_every_object && !it.is_bundled);
    let mut lowered = own.filter(|&(index, machine)| may_lend(index, machine).is_ok());
    lowered.any(|(_, machine)| simple_name(&program.names.get(machine.roles[0].ty).text) == simple_name(class))
}

/// Whether a host may have instances of the machine at this index.
pub(crate) fn may_lend(index: usize, machine: &Machine) -> Result<(), Obstacle> {
    // Such a call asks when an instance last changed, which a host does not keep.
    let is_late = |trigger: &Trigger| match (trigger.creates, &machine.mentions[trigger.mention]) {
        (true, mention) => trigger.outcome.is_some() && !mention.needs_result(),
        (false, mention) => mention.awaits() || mention.roles == 0,
    };
    Err(match machine {
        _ if index >= Lowering::MOST_MACHINES => "there are too many machines",
        Machine { field: Some(_), .. } => "the machine has `state-is`",
        Machine { is_timed: true, .. } => "the machine has a duration",
        _ if machine.roles.iter().any(|role| role.identity.is_some()) => "the machine has `identify`",
        _ if machine.triggers.iter().any(is_late) => "a trigger of the machine finds its instance only by its outcome",
        _ => return Ok(()),
    })
}

/// Whether the call reaches only the instances that have its receiver in their last role.
pub(super) fn is_step(part: &Part, machine: &Machine) -> bool {
    let is_own = |mention: usize| machine.mentions[mention].parts == [(machine.roles.len() - 1, Source::Receiver)];
    part.creating == 0 && !part.constructs && bits(part.mentions).all(is_own)
}

/// Whether it concerns only instances that have its result in their last role.
fn is_birth(part: &Part, machine: &Machine) -> bool {
    bits(part.mentions | part.creating)
        .map(|mention| &machine.mentions[mention].parts)
        .all(|parts| parts.contains(&(machine.roles.len() - 1, Source::Result)))
}
