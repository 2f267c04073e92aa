//! Which classes are held to the specs: not those that the user excludes, and not mocks.
//!
//! Their calls stay events wherever another class's check rests on them, so that leaving one out hides nothing else.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;

use super::Linkage;
use crate::compile::{dotted, glob, simple_name};
use crate::program::SpecId;
use crate::types::{MethodId, MethodKind, Origin, TypeDecl, TypeId, TypeKind};

/// The patterns of [`Compiler::classes`](crate::Compiler::classes).
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    include: Vec<String>,
    exclude: Vec<String>,
}

impl Selection {
    pub fn new(include: &[String], exclude: &[String]) -> Self {
        let spell = |patterns: &[String]| patterns.iter().map(|pattern| dotted(pattern)).collect();
        Self { include: spell(include), exclude: spell(exclude) }
    }

    fn is_empty(&self) -> bool {
        self.include.is_empty() && self.exclude.is_empty()
    }

    /// A nested class or a lambda goes with the class around it.
    pub(super) fn excludes(&self, decl: &TypeDecl) -> bool {
        if self.is_empty() || decl.origin == Origin::Platform {
            return false;
        }
        let ends = decl.name.match_indices('$').map(|(at, _)| at).chain([decl.name.len()]);
        let names: Vec<String> = ends.map(|end| dotted(&decl.name[..end])).collect();
        let fits = |pattern: &String| {
            names.iter().any(|name| glob(pattern, if pattern.contains('.') { name } else { simple_name(name) }))
        };
        self.exclude.iter().any(fits) || !(self.include.is_empty() || self.include.iter().any(fits))
    }
}

impl Linkage {
    pub(crate) fn excludes_any(&self) -> bool {
        !self.program.selection.is_empty()
    }

    #[inline]
    pub(crate) fn is_excluded(&self, ty: TypeId) -> bool {
        self.ty(ty).is_excluded
    }

    /// Whether a call runs no code that a diagram speaks for: the class is excluded, or a mock answers it.
    ///
    /// A proxy's own method is reported only if it had no target. A generated subclass that runs an inherited
    /// method is no mock.
    #[doc(hidden)]
    pub fn is_opaque(&self, ty: TypeId, method: MethodId) -> bool {
        let is_proxy = |ty| self.decl(ty).kind == TypeKind::Proxy;
        let is_generated = is_proxy(method.owner) || (is_proxy(ty) && self.method(method).is_abstract);
        is_generated || self.is_mock(ty) || self.is_excluded(ty)
    }

    /// A proxy type without instance methods of its own stands for the mocks of its supertype.
    pub(crate) fn is_mock(&self, ty: TypeId) -> bool {
        let decl = self.decl(ty);
        decl.kind == TypeKind::Proxy && decl.methods.iter().all(|method| method.kind != MethodKind::Instance)
    }

    /// The names of the excluded classes that a spec covers. Generated ones have no name that lasts.
    pub(crate) fn excluded_from(&self, spec: SpecId) -> Vec<String> {
        if !self.excludes_any() {
            return Vec::new();
        }
        let is_used = |&name| self.program.names.get(name).uses.iter().any(|&(user, _)| user == spec);
        let types = self.types.iter().map(|(_, ty)| ty).filter(|ty| ty.is_excluded);
        let classes = types.filter(|ty| matches!(ty.decl.kind, TypeKind::Class | TypeKind::Enum));
        let names = classes.filter(|ty| ty.covered_by.iter().any(is_used)).map(|ty| ty.decl.name.clone());
        BTreeSet::from_iter(names).into_iter().collect()
    }
}
