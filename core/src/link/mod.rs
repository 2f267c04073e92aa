//! Resolves a program's names against the types that a host declares.
//!
//! A type's supertypes are declared before it, so what a type means to the specs is settled at its declaration and
//! never changes. That is why everything here can be appended and then read without a lock.

mod again;
mod ahead;
mod binding;
mod by_name;
mod hierarchy;
mod memo;
mod plan;
mod problems;
mod recording;
mod selection;
mod senders;

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use hashbrown::HashMap;
pub(crate) use memo::Memo;
use parking_lot::Mutex;
pub use plan::{CallSites, Plan, Reach, Watch};
pub(crate) use plan::{Dispatch, DispatchId};
pub(crate) use recording::Declared;
pub(crate) use selection::Selection;
pub use senders::Receivers;

use crate::compile::{NameId, dotted, simple_name};
use crate::event::{Object, PlaceId};
use crate::monitor::{activity, contract, sequence, state};
use crate::ocl;
use crate::program::Program;
use crate::types::{FieldDecl, FieldId, MethodDecl, MethodId, Origin, Shape, TypeDecl, TypeId, TypeKind};

/// A declared type, and what it means to the specs.
pub(crate) struct Type {
    pub decl: Arc<TypeDecl>,
    /// The type itself, then its superclasses, then its interfaces, each before its own supertypes.
    pub ancestors: Box<[TypeId]>,
    /// The types that it is written inside and that were declared before it, innermost first.
    pub enclosing: Box<[TypeId]>,
    /// The names that mean this very type.
    pub named: Box<[NameId]>,
    /// The names that mean it or a supertype, sorted.
    pub covered_by: Box<[NameId]>,
    pub shape: Option<Shape>,
    pub contracts: contract::Bindings,
    is_excluded: bool,
    /// By method, for calls that this type receives.
    dispatch: Box<[Memo<DispatchId>]>,
}

/// What declarations change, all under one lock that the event path does not take.
#[derive(Default)]
struct Directory {
    by_name: HashMap<String, TypeId>,
    claims: binding::Claims,
    /// While linking ahead, the names that were looked for in vain.
    missed: Option<BTreeSet<String>>,
}

/// A [`Program`] joined to the types of one run. It only grows, and threads share it.
///
/// Ids that this linkage did not give out are a bug in the host, and panic.
pub struct Linkage {
    program: Arc<Program>,
    types: boxcar::Vec<Type>,
    places: boxcar::Vec<String>,
    dispatches: boxcar::Vec<Dispatch>,
    journal: boxcar::Vec<Declared>,
    directory: Mutex<Directory>,
    /// By name, the first type that it meant.
    bound: Box<[once_cell::race::OnceBox<TypeId>]>,
    problems: problems::Problems,
    pub(crate) by_name: by_name::ByName,
    pub(crate) members: ocl::Members,
    /// The program ran before these specs came, so an object that was not seen made may be in any state.
    pub(crate) is_late: bool,
}

impl Linkage {
    pub fn new(program: Arc<Program>) -> Self {
        let linkage = Self {
            types: boxcar::Vec::new(),
            places: boxcar::Vec::new(),
            dispatches: boxcar::Vec::new(),
            journal: boxcar::Vec::new(),
            directory: Mutex::default(),
            bound: program.names.iter().map(|_| Default::default()).collect(),
            problems: problems::Problems::new(&program),
            by_name: by_name::ByName::new(&program),
            members: ocl::Members::new(&program),
            is_late: false,
            program,
        };
        for decl in linkage.program.survey.named() {
            linkage.directory.lock().claims.expect(&linkage.program, &decl.name, decl.origin);
        }
        crate::monitor::sequence::report_stale(&linkage);
        linkage.program.faults.iter().for_each(|(spec, fault)| linkage.refuse(*spec, fault.clone()));
        linkage
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// Adds a type, and checks the specs that name it against its members. Then ask for its [`plan`](Self::plan).
    ///
    /// Two types may have one name, as they do under two class loaders.
    pub fn declare(&self, decl: impl Into<Arc<TypeDecl>>) -> TypeId {
        let decl = decl.into();
        let mut directory = self.directory.lock();
        let id = TypeId(self.types.count() as u32);
        let named = directory.claims.bind(self, &decl);
        let inherited = decl.supertypes.iter().flat_map(|&parent| self.ty(parent).covered_by.iter());
        let mut covered_by: Vec<NameId> = named.iter().chain(inherited).copied().collect();
        covered_by.sort_unstable();
        covered_by.dedup();
        let ancestors = self.linearize(id, &decl);
        let shape = decl.shape.or_else(|| ancestors[1..].iter().find_map(|&parent| self.decl(parent).shape));
        directory.by_name.entry(dotted(&decl.name)).or_insert(id);
        let dispatch = decl.methods.iter().map(|_| Memo::default()).collect();
        let (named, covered_by, contracts) = (named.into(), covered_by.into(), contract::Bindings::default());
        let is_excluded = self.program.selection.excludes(&decl);
        let enclosing = directory.enclosing(&decl);
        self.types.push(Type {
            decl,
            ancestors,
            enclosing,
            named,
            covered_by,
            shape,
            contracts,
            is_excluded,
            dispatch,
        });
        self.journal.push(Declared::Type(id));
        for name in &self.ty(id).named {
            self.bound[name.0 as usize].get_or_init(|| Box::new(id));
        }
        drop(directory);
        self.link(id);
        id
    }

    fn link(&self, ty: TypeId) {
        ocl::link(self, ty);
        if !self.ty(ty).named.is_empty() {
            contract::link(self, ty);
            sequence::link(self, ty);
            state::link(self, ty);
            activity::link(self, ty);
        }
    }

    /// Says that a type exists, declared or not, so that a simple name goes to the type with the best claim rather
    /// than to the first one that is declared.
    pub fn expect(&self, name: &str, origin: Origin) {
        if self.mentions(name) {
            let mut directory = self.directory.lock();
            directory.claims.expect(&self.program, name, origin);
            self.journal.push(Declared::Expected(name.into(), origin));
        }
    }

    /// The qualified names, with `.` for every separator, that the specs' names could stand for by their imports. A
    /// host declares or expects those that exist.
    pub fn candidates(&self) -> Vec<String> {
        let plain = self.program.names.iter().filter(|(_, name)| !name.is_pattern());
        let mut candidates: Vec<_> = plain.flat_map(|(_, name)| name.candidates()).map(|(_, name)| name).collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }

    /// Whether a spec mentions a type with the simple name that `name` ends in.
    pub fn mentions(&self, name: &str) -> bool {
        !self.program.names.ending_like(name).is_empty()
    }

    /// Adds a line of the program, written as a stack trace would: `Gateway.admit(Main.java:24)`.
    pub fn declare_place(&self, place: String) -> PlaceId {
        PlaceId(self.places.push(place) as u32)
    }

    pub fn place(&self, place: PlaceId) -> Option<&str> {
        self.places.get(place.0 as usize).map(String::as_str)
    }

    /// The declaration of a type, or `None` for an id that was not given out.
    pub fn declaration(&self, ty: TypeId) -> Option<&Arc<TypeDecl>> {
        self.types.get(ty.0 as usize).map(|ty| &ty.decl)
    }

    pub(crate) fn type_count(&self) -> usize {
        self.types.count()
    }

    /// The first declared type of this qualified name, with any of `.`, `::` and `$` as separators.
    pub fn find(&self, name: &str) -> Option<TypeId> {
        let mut directory = self.directory.lock();
        let found = directory.by_name.get(&dotted(name)).copied();
        if let (None, Some(missed)) = (found, &mut directory.missed) {
            missed.insert(name.into());
        }
        found
    }

    #[inline]
    pub(crate) fn ty(&self, ty: TypeId) -> &Type {
        &self.types[ty.0 as usize]
    }

    #[inline]
    pub(crate) fn decl(&self, ty: TypeId) -> &TypeDecl {
        &self.ty(ty).decl
    }

    #[inline]
    pub(crate) fn method(&self, method: MethodId) -> &MethodDecl {
        &self.decl(method.owner).methods[method.index as usize]
    }

    pub(crate) fn field(&self, field: FieldId) -> &FieldDecl {
        &self.decl(field.owner).fields[field.index as usize]
    }

    /// The first type that a name has meant so far.
    pub(crate) fn bound(&self, name: NameId) -> Option<TypeId> {
        self.bound[name.0 as usize].get().copied()
    }

    /// Whether the name means the type or one of its supertypes.
    #[inline]
    pub(crate) fn covers(&self, name: NameId, ty: TypeId) -> bool {
        self.ty(ty).covered_by.binary_search(&name).is_ok()
    }

    /// What reports call a type. A generated type's own name differs from run to run, so it goes by what it implements.
    pub(crate) fn type_label(&self, ty: TypeId) -> &str {
        let decl = self.decl(ty);
        let name = simple_name(&decl.name);
        let generated = matches!(decl.kind, TypeKind::Lambda | TypeKind::Proxy);
        if !generated && name.starts_with(|first: char| !first.is_ascii_digit()) {
            return name;
        }
        let telling = |parent: &&TypeId| self.decl(**parent).origin != Origin::Platform;
        let parent = decl.supertypes.iter().find(telling).or(decl.supertypes.last());
        parent.map_or(&decl.name, |&parent| self.type_label(parent))
    }

    /// What reports call an object: `TextBox#2`.
    pub(crate) fn object_label(&self, object: Object) -> String {
        format!("{}#{}", self.type_label(object.ty), object.id.0)
    }
}
