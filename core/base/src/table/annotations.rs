//! Which methods a pattern means on a type, with annotations read as Spring reads them.

use super::TypeTable;
use crate::names::{MethodPattern, has_annotation};
use crate::platform::Builtin;
use crate::types::{MethodId, MethodKind, TypeId, TypeKind};

impl MethodPattern {
    /// Whether a method whose name fits is meant, on a receiver of type `ty`. `get*` is not about `getClass`.
    pub fn admits(&self, types: &TypeTable, ty: TypeId, method: MethodId) -> bool {
        (self.glob().is_none() || !types.is(method.owner, Builtin::Object))
            && self.annotations.iter().all(|annotation| is_annotated(types, ty, method, annotation))
    }
}

/// Whether the method, or one that it overrides, has the annotation or gets it from its class.
fn is_annotated(types: &TypeTable, ty: TypeId, method: MethodId, wanted: &str) -> bool {
    let name = &types.method(method).name;
    // A proxy declares every method again, also those that the annotated class only inherits.
    let is_written_in_annotated = |owner| {
        types.decl(owner).kind != TypeKind::Proxy
            && types.ty(owner).ancestors.iter().any(|&class| has_annotation(&types.decl(class).annotations, wanted))
    };
    types.methods(ty).filter(|(_, other)| other.name == *name).any(|(id, other)| {
        let takes_from_class = other.kind == MethodKind::Instance && !other.is_private;
        (has_annotation(&other.annotations, wanted) || (takes_from_class && is_written_in_annotated(id.owner)))
            && types.overrides(ty, method, id)
    })
}
