//! Finds the specs that a type concerns without trying each, so that linking does not cost types times specs.

use base::names::Positions;
use compile::Compiled;

pub(crate) struct ByName {
    /// The state machines, by their roles and the receivers of their triggers.
    pub machines: Positions,
    /// The activity diagrams, by the receivers of their calls.
    pub activities: Positions,
    /// The sequence diagrams, by their lifelines and those of the diagrams that they use.
    pub lifelines: Positions,
    /// The sequence diagrams, by every name in their text.
    pub mentions: Positions,
    /// The sequence diagrams, by the classes that were not at hand when they were read.
    pub unread: Positions,
}

impl ByName {
    pub(super) fn new(program: &Compiled) -> Self {
        let diagrams = &program.sequences.diagrams;
        let mut in_spec = vec![Vec::new(); program.specs.len()];
        for (id, name) in program.names.iter() {
            name.uses.iter().for_each(|(spec, _)| in_spec[spec.0 as usize].push(id));
        }

        Self {
            machines: Positions::new(&program.machines.0, |it| {
                it.roles.iter().map(|role| role.ty).chain(it.triggers.iter().map(|trigger| trigger.owner))
            }),
            activities: Positions::new(&program.activities.0, |it| it.patterns().map(|call| call.ty)),
            lifelines: Positions::new(diagrams, |it| {
                let used = it.uses.iter().map(|&used| &diagrams[used]).chain([it]);
                used.flat_map(|diagram| &diagram.lifelines).filter_map(|lifeline| lifeline.ty)
            }),
            mentions: Positions::new(diagrams, |it| in_spec[it.spec.0 as usize].iter().copied()),
            unread: Positions::new(diagrams, |it| it.unread.iter().map(|&(class, _)| class)),
        }
    }
}
