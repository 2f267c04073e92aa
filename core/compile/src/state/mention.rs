//! Which objects a trigger mentions, and the indexes that find the instances of those objects.

use super::machine::{Mentions, Roles, bits};

/// Where in a call an object is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Receiver,
    Argument(usize),
    /// Also the object of a constructor.
    Result,
}

/// The roles that a trigger mentions. Triggers that mention roles alike share one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mention {
    pub parts: Vec<(usize, Source)>,
    pub roles: Roles,
    /// The roles that it may give to an instance that lacks them: all but those written `=role`.
    pub binds: Roles,
    pub lookups: Vec<Lookup>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lookup {
    /// An index into [`Machine::indexes`](super::Machine::indexes).
    pub index: usize,
    /// The instances there lack a role that the call brings. Each stays as it is, and a copy takes the transition.
    pub extends: bool,
}

/// The instances that have exactly the roles `bound`, by the objects of the roles `key`.
#[derive(Debug)]
pub struct Index {
    pub bound: Roles,
    pub key: Roles,
    /// The mentions that look here, or all if one extends what it finds.
    pub readers: Mentions,
}

impl Mention {
    pub(super) fn add(&mut self, role: usize, source: Source, binds: bool) {
        self.parts.push((role, source));
        self.roles |= 1 << role;
        self.binds |= Roles::from(binds) << role;
    }

    #[inline]
    pub fn needs_result(&self) -> bool {
        self.parts.iter().any(|&(_, source)| source == Source::Result)
    }

    /// Whether its result finds an instance. A `take()` may wait until another thread has made that very one.
    pub fn awaits(&self) -> bool {
        self.needs_result() && !self.lookups.iter().any(|lookup| lookup.extends)
    }

    fn reaches(&self, bound: Roles) -> bool {
        self.roles == 0 || (self.roles & bound != 0 && self.roles & !bound & !self.binds == 0)
    }
}

/// Fills in the lookups of the `ordinary` mentions, for instances that start with the roles of one of `created`.
pub(super) fn plan_indexes(
    mentions: &mut [Mention],
    ordinary: Mentions,
    created: impl Iterator<Item = Roles>,
) -> Vec<Index> {
    let mut indexes: Vec<Index> = Vec::new();
    let mut due: Vec<Roles> = created.collect();
    while let Some(bound) = due.pop() {
        if indexes.iter().any(|index| index.bound == bound) {
            continue;
        }
        // All the objects together tell whether an instance exists, and each alone finds it when it is collected.
        for key in [bound].into_iter().chain(bits(bound).map(|role| 1 << role)) {
            find_or_add(&mut indexes, bound, key);
        }
        for id in bits(ordinary) {
            let mention = &mut mentions[id];
            if mention.reaches(bound) {
                let index = find_or_add(&mut indexes, bound, mention.roles & bound);
                let extends = mention.roles & !bound != 0;
                indexes[index].readers |= if extends { Mentions::MAX } else { 1 << id };
                mention.lookups.push(Lookup { index, extends });
                due.push(bound | mention.roles);
            }
        }
    }
    indexes
}

fn find_or_add(indexes: &mut Vec<Index>, bound: Roles, key: Roles) -> usize {
    indexes.iter().position(|index| (index.bound, index.key) == (bound, key)).unwrap_or_else(|| {
        indexes.push(Index { bound, key, readers: 0 });
        indexes.len() - 1
    })
}
