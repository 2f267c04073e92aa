//! The classes at hand: what a host has found on its class path, loaded or not, for reading diagrams.

use std::collections::{BTreeMap, BTreeSet};

use crate::names::glob;
use crate::names::simple_name;
use crate::types::{MethodDecl, MethodKind, TypeDecl, TypeKind};

/// The classes that the heads of lifelines may mean, with their supertypes. See `Program::read_with`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Survey {
    /// The simple names that were looked for everywhere. One that no outline has is no class.
    pub names: BTreeSet<String>,
    pub outlines: BTreeMap<String, Outline>,
}

/// A class that need not be loaded. It gets no id, and no event refers to it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outline {
    /// Its `supertypes` are left empty.
    pub decl: TypeDecl,
    /// The qualified names of its direct supertypes, the superclass first.
    pub supertypes: Vec<String>,
    /// The names of the methods that its code calls, if the host can tell. Constructors are left out.
    pub calls: Option<BTreeSet<String>>,
    /// The names of its methods that pass their call on to the method that they override.
    pub calls_super: BTreeSet<String>,
    /// The names of its methods whose code only reads: it stores nothing and calls nothing.
    pub only_reads: BTreeSet<String>,
    /// The qualified names of the classes that it chooses among, as a factory does: one of its methods makes objects
    /// of several classes with a supertype in common.
    pub chooses: BTreeSet<String>,
}

impl Survey {
    /// A survey that is going to hold every class with one of these simple names.
    pub fn of(names: BTreeSet<String>) -> Self {
        Self { names, outlines: BTreeMap::new() }
    }

    /// Adds a class, unless one of its name is there.
    pub fn add(&mut self, outline: Outline) {
        self.outlines.entry(outline.decl.name.clone()).or_insert(outline);
    }

    /// The class of this qualified name, spelt as in [`TypeDecl::name`].
    pub fn get(&self, name: &str) -> Option<&Outline> {
        self.outlines.get(name)
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.outlines.is_empty()
    }

    /// Adds what another has found.
    pub fn join(&mut self, other: &Survey) {
        self.names.extend(other.names.iter().cloned());
        other.outlines.values().for_each(|outline| self.add(outline.clone()));
    }

    /// The classes that were looked for by name, without those that are only their relatives.
    pub fn named(&self) -> impl Iterator<Item = &TypeDecl> {
        self.outlines.values().map(|outline| &outline.decl).filter(|decl| self.names.contains(simple_name(&decl.name)))
    }

    pub fn by_simple_name(&self) -> BTreeMap<&str, Vec<&Outline>> {
        let mut index = BTreeMap::<_, Vec<_>>::new();
        for outline in self.outlines.values() {
            index.entry(simple_name(&outline.decl.name)).or_default().push(outline);
        }
        index
    }

    /// The class and then its supertypes, nearest first and superclasses before interfaces. The flag says that
    /// none is missing from the survey.
    pub fn lineage<'a>(&'a self, class: &'a Outline) -> (Vec<&'a Outline>, bool) {
        let (mut all, mut is_whole, mut next) = (vec![class], true, 0);
        let mut seen = BTreeSet::from([class.decl.name.as_str()]);
        while let Some(&outline) = all.get(next) {
            for name in outline.supertypes.iter().filter(|name| seen.insert(name.as_str())) {
                is_whole &= self.outlines.contains_key(name);
                all.extend(self.get(name));
            }
            next += 1;
        }
        all[1..].sort_by_key(|outline| outline.decl.kind == TypeKind::Interface);
        (all, is_whole)
    }
}

impl Outline {
    /// A class of which only the declaration is known.
    pub fn new(mut decl: TypeDecl, supertypes: Vec<String>) -> Self {
        decl.supertypes.clear();
        Self { decl, supertypes, ..Self::default() }
    }

    /// Whether its objects must belong to a subtype.
    pub fn is_abstract(&self) -> bool {
        self.decl.kind == TypeKind::Interface || self.decl.methods.iter().any(|method| method.is_abstract)
    }

    /// Its own methods of this name or pattern, which a spec can name.
    pub fn methods<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a MethodDecl> {
        self.decl.methods.iter().filter(move |method| glob(name, &method.name) && method.is_nameable())
    }

    /// Whether it has code of its own for an instance method of this name.
    pub fn implements(&self, name: &str) -> bool {
        self.methods(name).any(|method| !method.is_abstract && method.kind == MethodKind::Instance)
    }
}
