//! Finds the specs that a type concerns without trying each, so that linking does not cost types times specs.

use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashMap;

use crate::compile::NameId;
use crate::ocl::Defined;
use crate::program::Program;

/// Positions in one of the program's lists, by the type names that the items there have.
pub(crate) struct Positions(HashMap<NameId, Vec<usize>>);

impl Positions {
    fn new<'a, T, Names: IntoIterator<Item = NameId>>(items: &'a [T], names: impl Fn(&'a T) -> Names) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (position, item) in items.iter().enumerate() {
            names(item).into_iter().for_each(|name| by_name.entry(name).or_default().push(position));
        }
        by_name.values_mut().for_each(Vec::dedup);
        Self(by_name)
    }

    /// Of the items that have any of the names, in order.
    pub fn of(&self, names: &[NameId]) -> Vec<usize> {
        let mut found = Vec::from_iter(names.iter().filter_map(|name| self.0.get(name)).flatten().copied());
        found.sort_unstable();
        found.dedup();
        found
    }
}

pub(crate) struct ByName {
    /// The `def`s, by their contexts.
    pub definitions: Positions,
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
    /// The first `def` of each context, name and number of parameters.
    signatures: HashMap<(NameId, String, Option<usize>), usize>,
}

impl ByName {
    pub(super) fn new(program: &Program) -> Self {
        let diagrams = &program.sequences.diagrams;
        let mut in_spec = alloc::vec![Vec::new(); program.specs.len()];
        for (id, name) in program.names.iter() {
            name.uses.iter().for_each(|(spec, _)| in_spec[spec.0 as usize].push(id));
        }
        let signature = |it: &Defined| (it.owner, it.name.clone(), it.parameters.as_ref().map(Vec::len));
        Self {
            definitions: Positions::new(&program.definitions, |it| [it.owner]),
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
            signatures: program.definitions.iter().enumerate().rev().map(|(at, it)| (signature(it), at)).collect(),
        }
    }

    /// An attribute has no count of parameters.
    pub fn definition(&self, owner: NameId, name: &str, parameters: Option<usize>) -> Option<usize> {
        self.signatures.get(&(owner, String::from(name), parameters)).copied()
    }
}
