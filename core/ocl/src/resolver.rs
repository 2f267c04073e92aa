//! Joins expressions to the types of a run.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use base::diagnostic::Diagnostic;
use base::limits::Limits;
use base::memo::Memo;
use base::names::{NameId, Positions};
use base::platform::Builtin;
use base::problems::{Problem, Problems};
use base::source::Span;
use base::table::TypeTable;
use base::types::TypeId;
use hashbrown::HashMap;
use once_cell::race::OnceBox;
use parking_lot::Mutex;

use crate::deferred::Deferred;
use crate::lookup::Lookup;
use crate::member::Resolved;
use crate::{Defined, Library, MemberSite};

/// A type table, with what has been worked out about the members that expressions name.
pub struct Resolver {
    types: Arc<TypeTable>,
    pub(crate) library: Arc<Library>,
    pub(crate) limits: Limits,
    /// The `def`s, by their contexts.
    pub(crate) by_context: Positions,
    /// The first `def` of each context, name and number of parameters.
    signatures: HashMap<(NameId, String, Option<usize>), usize>,
    sites: Box<[Site]>,
    pub(crate) scalar_classes: [OnceBox<TypeId>; Builtin::SCALARS.len()],
    pub(crate) deferred: Deferred,
    /// Two types have one name, as under two class loaders.
    pub(crate) has_namesakes: AtomicBool,
    /// About queries whose class only an evaluation could tell. Each is given once, so this is off the event path.
    warnings: Mutex<Problems>,
    /// By place, and by whether it is a variable, since a bare member and its implicit `self` have one place.
    lookups: OnceBox<Mutex<HashMap<(Span, bool), Lookup>>>,
}

#[derive(Default)]
pub(crate) struct Site {
    pub by_receiver: Memo<Resolved>,
    /// For an `oclIsNew`, its operand's static class.
    pub class: OnceBox<TypeId>,
}

impl Resolver {
    pub fn new(types: Arc<TypeTable>, library: Arc<Library>, limits: Limits) -> Self {
        let signature = |it: &Defined| (it.owner, it.name.clone(), it.parameters.as_ref().map(Vec::len));
        Self {
            types,
            limits,
            by_context: Positions::new(&library.definitions, |it| [it.owner]),
            signatures: library.definitions.iter().enumerate().rev().map(|(at, it)| (signature(it), at)).collect(),
            sites: (0..library.member_sites).map(|_| Site::default()).collect(),
            library,
            scalar_classes: Default::default(),
            deferred: Deferred::default(),
            has_namesakes: false.into(),
            warnings: Mutex::default(),
            lookups: OnceBox::new(),
        }
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Takes the warnings that evaluations have given since the last call.
    pub fn take_warnings(&self) -> Problems {
        std::mem::take(&mut self.warnings.lock())
    }

    /// Has the checks from now on keep what they make of each name.
    pub fn keep_lookups(&self) {
        self.lookups.get_or_init(Box::default);
    }

    /// What the latest check made of the member or else the variable whose name is exactly here.
    pub fn lookup(&self, span: Span) -> Option<Lookup> {
        let lookups = self.lookups.get()?.lock();
        lookups.get(&(span, false)).or(lookups.get(&(span, true))).cloned()
    }

    pub(crate) fn note(&self, lookup: impl FnOnce() -> Lookup) {
        if let Some(lookups) = self.lookups.get() {
            let lookup = lookup();
            lookups.lock().insert((lookup.span, lookup.is_variable), lookup);
        }
    }

    /// Whether an expression asks for the type's instances. A host need only know of those that it has seen made.
    pub fn is_counted(&self, ty: TypeId) -> bool {
        self.library.counted.iter().any(|&name| self.covers(name, ty))
    }

    pub(crate) fn warn(&self, warning: Diagnostic) {
        self.warnings.lock().push(Problem::Advice(warning));
    }

    #[inline]
    pub(crate) fn site(&self, site: MemberSite) -> &Site {
        &self.sites[site.0 as usize]
    }

    /// An attribute has no count of parameters.
    pub(crate) fn definition(&self, owner: NameId, name: &str, parameters: Option<usize>) -> Option<usize> {
        self.signatures.get(&(owner, String::from(name), parameters)).copied()
    }
}

impl Deref for Resolver {
    type Target = TypeTable;

    #[inline]
    fn deref(&self) -> &TypeTable {
        &self.types
    }
}

impl AsRef<Resolver> for Resolver {
    fn as_ref(&self) -> &Resolver {
        self
    }
}
