//! Subtyping, inheritance and overriding among declared types.

use super::TypeTable;
use crate::types::{FieldDecl, FieldId, MethodDecl, MethodId, MethodKind, TypeDecl, TypeId, TypeKind};

impl TypeTable {
    pub(super) fn linearize(&self, id: TypeId, decl: &TypeDecl) -> Box<[TypeId]> {
        let mut ancestors: Vec<TypeId> =
            decl.supertypes.iter().flat_map(|&parent| self.ty(parent).ancestors.iter().copied()).collect();
        // A supertype is declared before its subtypes, so falling ids put every type before its own supertypes.
        ancestors.sort_by_key(|&ty| (self.decl(ty).kind == TypeKind::Interface, std::cmp::Reverse(ty)));
        ancestors.dedup();
        std::iter::once(id).chain(ancestors).collect()
    }

    /// Whether `ty` is `supertype` or inherits from it.
    pub fn is_subtype(&self, ty: TypeId, supertype: TypeId) -> bool {
        self.ty(ty).ancestors.contains(&supertype)
    }

    /// Whether all that it inherits is known, so that a member which is not found is not there.
    pub fn is_whole(&self, ty: TypeId) -> bool {
        self.ty(ty).ancestors.iter().all(|&ancestor| !self.decl(ancestor).lacks_supertype)
    }

    /// The method that runs when `method` is called on a receiver of type `ty`, bridges followed. It is abstract if
    /// no declared type implements it.
    pub fn resolve(&self, ty: TypeId, method: MethodId) -> MethodId {
        let wanted = self.method(method);
        if wanted.kind != MethodKind::Instance || wanted.is_private {
            return method;
        }
        let mut found = self.nearest_method(ty, &wanted.name, wanted.parameter_names()).unwrap_or(method);
        // Each step moves to another bridge, so only a cycle of them could take more steps than there are methods.
        for _ in self.methods(ty) {
            let Some(target) = &self.method(found).forwards_to else { break };
            found = self.nearest_method(ty, &wanted.name, target.iter().map(String::as_str)).unwrap_or(found);
        }
        found
    }

    fn nearest_method<'a>(
        &'a self,
        ty: TypeId,
        name: &str,
        parameters: impl Iterator<Item = &'a str> + Clone,
    ) -> Option<MethodId> {
        let same = self.methods(ty).filter(|(_, method)| {
            method.name == name && !method.is_private && method.parameter_names().eq(parameters.clone())
        });
        same.min_by_key(|(_, method)| method.is_abstract).map(|(id, _)| id)
    }

    /// Whether `method` is `other` or takes its place, in a receiver of type `ty`.
    pub fn overrides(&self, ty: TypeId, method: MethodId, other: MethodId) -> bool {
        let (own, theirs) = (self.method(method), self.method(other));
        let overridable = |method: &MethodDecl| method.kind == MethodKind::Instance && !method.is_private;
        method == other
            || (own.name == theirs.name
                && overridable(own)
                && overridable(theirs)
                && (own.has_signature_of(theirs) || self.resolve(ty, other) == self.resolve(ty, method)))
    }

    /// The methods of a type and of its supertypes, nearest first, overridden ones included. Constructors are not
    /// inherited.
    pub fn methods(&self, ty: TypeId) -> impl Iterator<Item = (MethodId, &MethodDecl)> {
        let all = self.ty(ty).ancestors.iter().flat_map(move |&owner| {
            (0..).zip(&self.decl(owner).methods).map(move |(index, method)| (MethodId { owner, index }, method))
        });
        all.filter(move |(id, method)| id.owner == ty || method.kind != MethodKind::Constructor)
    }

    /// The fields of a type and of its supertypes, nearest first.
    pub fn fields(&self, ty: TypeId) -> impl Iterator<Item = (FieldId, &FieldDecl)> {
        self.ty(ty).ancestors.iter().flat_map(move |&owner| {
            (0..).zip(&self.decl(owner).fields).map(move |(index, field)| (FieldId { owner, index }, field))
        })
    }
}
