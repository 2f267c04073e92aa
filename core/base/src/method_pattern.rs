//! Chooses methods by a name with `*` in it, and by their annotations as Spring reads them.

use crate::names::fits_name;
use crate::names::glob;
use crate::platform::Builtin;
use crate::table::TypeTable;
use crate::types::{MethodDecl, MethodId, MethodKind, Origin, TypeDecl, TypeId, TypeKind};

/// What stands before the brackets in `save(..)`, `delete*(..)` or `@GetMapping _(..)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MethodPattern {
    /// `None` is any method but a constructor.
    pub name: Option<String>,
    /// A method must have each of these. They are without their `@`.
    pub annotations: Vec<String>,
}

impl MethodPattern {
    /// The name, if it has a `*`.
    pub fn glob(&self) -> Option<&str> {
        self.name.as_deref().filter(|name| name.contains('*'))
    }

    /// Whether the method's name fits, whatever its annotations.
    pub fn names(&self, method: &MethodDecl) -> bool {
        match (&self.name, self.glob()) {
            (Some(name), None) => *name == method.name,
            (_, pattern) => {
                method.kind != MethodKind::Constructor && pattern.is_none_or(|pattern| glob(pattern, &method.name))
            }
        }
    }

    /// Whether a method whose name fits is meant, on a receiver of type `ty`. `get*` is not about `getClass`.
    pub fn admits(&self, types: &TypeTable, ty: TypeId, method: MethodId) -> bool {
        (self.glob().is_none() || !types.is(method.owner, Builtin::Object))
            && self.annotations.iter().all(|annotation| is_annotated(types, ty, method, annotation))
    }

    /// Whether a type outside the platform gives reason to look for such methods in it and its subtypes. It reads
    /// only annotations and the names of methods.
    pub fn may_fit_in(&self, decl: &TypeDecl) -> bool {
        let mut named = decl.methods.iter().filter(|method| self.names(method));
        decl.origin != Origin::Platform
            && match self.annotations.first() {
                Some(wanted) => has(&decl.annotations, wanted) || named.any(|it| has(&it.annotations, wanted)),
                None => named.next().is_some(),
            }
    }
}

impl std::fmt::Display for MethodPattern {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.annotations.iter().try_for_each(|annotation| write!(out, "@{annotation} "))?;
        out.write_str(self.name.as_deref().unwrap_or("_"))
    }
}

/// Whether the method, or one that it overrides, has the annotation or gets it from its class.
fn is_annotated(types: &TypeTable, ty: TypeId, method: MethodId, wanted: &str) -> bool {
    let name = &types.method(method).name;
    // A proxy declares every method again, also those that the annotated class only inherits.
    let is_written_in_annotated = |owner| {
        types.decl(owner).kind != TypeKind::Proxy
            && types.ty(owner).ancestors.iter().any(|&class| has(&types.decl(class).annotations, wanted))
    };
    types.methods(ty).filter(|(_, other)| other.name == *name).any(|(id, other)| {
        let takes_from_class = other.kind == MethodKind::Instance && !other.is_private;
        (has(&other.annotations, wanted) || (takes_from_class && is_written_in_annotated(id.owner)))
            && types.overrides(ty, method, id)
    })
}

fn has(annotations: &[String], wanted: &str) -> bool {
    annotations.iter().any(|name| fits_name(wanted, name))
}
