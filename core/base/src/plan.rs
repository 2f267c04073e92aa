//! The watch plan: which calls a host must report.

use std::collections::BTreeSet;

use crate::names::glob;
use crate::types::MethodId;

/// Calls that must be watched where they are made. They go by name, since the receiver's type may be unknown there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallSites {
    /// Method names, `new` for constructors.
    pub names: BTreeSet<String>,
    /// Every call, whatever its name.
    pub all: bool,
    /// Patterns of method names, in which `*` stands for any characters. No constructor fits one.
    pub patterns: BTreeSet<String>,
}

impl CallSites {
    /// Whether the calls of this name are among them.
    pub fn has(&self, name: &str) -> bool {
        self.all || self.names.contains(name) || self.patterns.iter().any(|it| name != "new" && glob(it, name))
    }

    pub fn add(&mut self, other: &CallSites) {
        self.all |= other.all;
        self.names.extend(other.names.iter().cloned());
        self.patterns.extend(other.patterns.iter().cloned());
    }

    /// Whether every call of the other is certainly among these.
    pub fn includes(&self, other: &CallSites) -> bool {
        self.all
            || (!other.all && other.names.iter().all(|it| self.has(it)) && other.patterns.is_subset(&self.patterns))
    }
}

/// Where in the program's and its libraries' code calls must be watched at the call site, whatever the calling type.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reach {
    /// Calls whose receiver may be one that cannot be probed, or whose sender or static type matters.
    pub everywhere: CallSites,
    /// Calls through an interface, whose receiver may be a lambda.
    pub through_interfaces: CallSites,
    /// The names of the fields and getters that may hold a machine's state. A host that can see stores into them declares
    /// an [assignment](crate::types::MethodDecl::assignment) for each.
    pub state_members: BTreeSet<String>,
}

/// Methods that a spec names on a type. A call site that can reach no callee needs no probe, whatever its name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Callee {
    /// The type's simple name, or `None` for a pattern. Its subtypes are meant too.
    pub ty: Option<String>,
    pub methods: CallSites,
    /// How many parameters are written.
    pub parameters: usize,
    /// Further parameters may follow those.
    pub has_more: bool,
    /// On a type that has no overload with that many, it stands for all.
    pub may_widen: bool,
}

/// What a newly declared type adds to the watch plan.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// The methods whose calls are watched when this type receives them. Inherited ones are among them, so a
    /// supertype that needed no probe may need one now.
    pub methods: Vec<MethodId>,
    /// The calls whose sender matters when this type's own or inherited code makes them.
    pub sends: CallSites,
    /// Waits in this type's own or inherited code must be reported.
    pub waits: bool,
    /// A spec names this platform class outright, so the platform's own calls of it count too.
    pub inside_platform: bool,
}
