//! The types that a host has declared, with the names in specs that mean each.

mod annotations;
mod claims;
mod hierarchy;
mod selection;
mod survey;

pub use selection::Selection;
pub use survey::{Outline, Survey};

use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::HashMap;
use once_cell::race::OnceBox;
use parking_lot::Mutex;

use self::claims::Claims;
use crate::names::{NameId, TypeNames, dotted, fits_name, simple_name};
use crate::platform::{Builtin, Platform};
use crate::problems::Problems;
use crate::types::{
    FieldDecl, FieldId, MethodDecl, MethodId, MethodKind, Object, Origin, Shape, TypeDecl, TypeId, TypeKind,
};

/// A declared type, and what it means to the specs.
pub struct Type {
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
    /// The user holds it to no spec. Its calls stay events wherever another class's check rests on them.
    pub is_excluded: bool,
}

/// What declarations change, all under one lock that the event path does not take.
#[derive(Default)]
struct Directory {
    by_name: HashMap<String, TypeId>,
    claims: Claims,
    /// While [`TypeTable::missed_by`] runs, the names that were looked for in vain.
    missed: Option<BTreeSet<String>>,
}

/// A type's supertypes are declared before it, so what it means to the specs is settled at its declaration and never
/// changes. That is why the table only grows, and is read without a lock.
///
/// An id that the table did not give out is a bug in the host, and panics.
pub struct TypeTable {
    pub names: Arc<TypeNames>,
    selection: Selection,
    types: boxcar::Vec<Type>,
    directory: Mutex<Directory>,
    /// By name, the first type that it meant.
    bound: Box<[OnceBox<TypeId>]>,
}

impl TypeTable {
    pub fn new(names: Arc<TypeNames>, selection: Selection) -> Self {
        let bound = names.iter().map(|_| OnceBox::new()).collect();
        Self { names, selection, types: boxcar::Vec::new(), directory: Mutex::default(), bound }
    }

    pub fn platform(&self) -> &'static dyn Platform {
        self.names.platform
    }

    pub fn declare(&self, decl: Arc<TypeDecl>, problems: &mut Problems) -> TypeId {
        let mut directory = self.directory.lock();
        let id = TypeId(self.types.count() as u32);
        let named = directory.claims.bind(self, &decl, problems);
        let inherited = decl.supertypes.iter().flat_map(|&parent| self.ty(parent).covered_by.iter());
        let mut covered_by: Vec<NameId> = named.iter().chain(inherited).copied().collect();
        covered_by.sort_unstable();
        covered_by.dedup();
        let ancestors = self.linearize(id, &decl);
        let shape = decl.shape.or_else(|| ancestors[1..].iter().find_map(|&parent| self.decl(parent).shape));
        directory.by_name.entry(dotted(&decl.name)).or_insert(id);
        let outer = decl.name.rmatch_indices('$').map(|(at, _)| dotted(&decl.name[..at]));
        let outer = outer.filter(|_| decl.origin != Origin::Platform);
        let enclosing = outer.filter_map(|name| directory.by_name.get(&name).copied()).collect();
        let (named, covered_by, is_excluded) = (named.into(), covered_by.into(), self.selection.excludes(&decl));
        self.types.push(Type { decl, ancestors, enclosing, named, covered_by, shape, is_excluded });
        for name in &self.ty(id).named {
            self.bound[name.0 as usize].get_or_init(|| Box::new(id));
        }
        id
    }

    /// Lets a type make its claim to a name before it is declared.
    pub fn expect(&self, name: &str, origin: Origin) {
        self.directory.lock().claims.expect(&self.names, name, origin);
    }

    /// In the order of declaration.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = TypeId> + use<> {
        (0..self.types.count() as u32).map(TypeId)
    }

    pub fn get(&self, ty: TypeId) -> Option<&Type> {
        self.types.get(ty.0 as usize)
    }

    /// The names that `work` looks for with [`find`](Self::find), and that no declared type has.
    pub fn missed_by(&self, work: impl FnOnce()) -> BTreeSet<String> {
        self.directory.lock().missed = Some(BTreeSet::new());
        work();
        self.directory.lock().missed.take().unwrap_or_default()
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
    pub fn ty(&self, ty: TypeId) -> &Type {
        &self.types[ty.0 as usize]
    }

    #[inline]
    pub fn decl(&self, ty: TypeId) -> &TypeDecl {
        &self.ty(ty).decl
    }

    #[inline]
    pub fn method(&self, method: MethodId) -> &MethodDecl {
        &self.decl(method.owner).methods[method.index as usize]
    }

    pub fn field(&self, field: FieldId) -> &FieldDecl {
        &self.decl(field.owner).fields[field.index as usize]
    }

    /// The first type that a name has meant so far.
    pub fn bound(&self, name: NameId) -> Option<TypeId> {
        self.bound[name.0 as usize].get().copied()
    }

    /// Whether the name means the type or one of its supertypes.
    #[inline]
    pub fn covers(&self, name: NameId, ty: TypeId) -> bool {
        self.ty(ty).covered_by.binary_search(&name).is_ok()
    }

    /// Whether the name covers the type or one around it. A nested class may run although its outer class never loads,
    /// and that is then known by its name alone.
    pub fn covers_code_of(&self, name: NameId, ty: TypeId) -> bool {
        let (decl, written) = (self.decl(ty), self.names.get(name));
        let means = |outer: &str| match written.is_pattern() {
            true => fits_name(&written.text, outer),
            false => {
                simple_name(outer) == simple_name(&written.text)
                    && written.rank(outer, decl.origin).is_some()
                    && self.best_claimant(name).is_none_or(|best| best == dotted(outer))
            }
        };
        self.covers(name, ty)
            || self.ty(ty).enclosing.iter().any(|&outer| self.covers(name, outer))
            || (decl.origin != Origin::Platform && decl.name.match_indices('$').any(|(at, _)| means(&decl.name[..at])))
    }

    /// What reports call a type. A generated type's own name differs from run to run, so it goes by what it implements.
    pub fn type_label(&self, ty: TypeId) -> &str {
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
    pub fn object_label(&self, object: Object) -> String {
        format!("{}#{}", self.type_label(object.ty), object.id.0)
    }

    /// Whether nothing that the host has declared or expects answers to the name. It is probably misspelt.
    pub fn is_unknown(&self, name: NameId) -> bool {
        self.bound(name).is_none() && self.best_claimant(name).is_none()
    }

    /// The qualified name of the type with the best claim to a plain name, declared or not.
    pub fn best_claimant(&self, name: NameId) -> Option<String> {
        self.directory.lock().claims.best(name).map(String::from)
    }

    /// Whether the type is the platform's class for this part.
    pub fn is(&self, ty: TypeId, builtin: Builtin) -> bool {
        self.platform().is(&self.decl(ty).name, builtin)
    }

    /// The same for the type or one of its supertypes.
    pub fn is_a(&self, ty: TypeId, builtin: Builtin) -> bool {
        self.ty(ty).ancestors.iter().any(|&ancestor| self.is(ancestor, builtin))
    }

    pub fn excludes_any(&self) -> bool {
        !self.selection.is_empty()
    }

    #[inline]
    pub fn is_excluded(&self, ty: TypeId) -> bool {
        self.ty(ty).is_excluded
    }

    /// Whether a call runs no code that a diagram speaks for: the class is excluded, or a mock answers it.
    ///
    /// A proxy's own method is reported only if it had no target. A generated subclass that runs an inherited
    /// method is no mock.
    pub fn is_opaque(&self, ty: TypeId, method: MethodId) -> bool {
        let is_proxy = |ty| self.decl(ty).kind == TypeKind::Proxy;
        let is_generated = is_proxy(method.owner) || (is_proxy(ty) && self.method(method).is_abstract);
        is_generated || self.is_mock(ty) || self.is_excluded(ty)
    }

    /// A proxy type without instance methods of its own stands for the mocks of its supertype.
    pub fn is_mock(&self, ty: TypeId) -> bool {
        let decl = self.decl(ty);
        decl.kind == TypeKind::Proxy
            && !decl.has_no_target
            && decl.methods.iter().all(|method| method.kind != MethodKind::Instance)
    }

    /// Whether `code` is, or inherits from, the class that has the body of a lambda.
    pub fn has_body_of(&self, code: TypeId, lambda: TypeId) -> bool {
        let lambda = self.decl(lambda);
        lambda.kind == TypeKind::Lambda
            && self.platform().class_around(&lambda.name).is_some_and(|writer| {
                self.ty(code).ancestors.iter().any(|&ancestor| self.decl(ancestor).name == writer)
            })
    }
}
