//! Finds the declarations that a spec's names stand for.

use std::sync::Arc;

use base::names::NameId;
use base::types::{MethodId, TypeDecl, TypeId};
use compile::Signature;

use super::Target;
use crate::Analysis;

impl Analysis {
    /// The field of this name, or else its getter.
    pub(super) fn property(&self, ty: TypeId, name: &str) -> Option<Target> {
        let is_getter = |method: &str| {
            ["", "get", "is"]
                .iter()
                .any(|verb| method.strip_prefix(verb).is_some_and(|rest| rest.eq_ignore_ascii_case(name)))
        };
        let field = self.types().fields(ty).find(|(_, field)| field.name == name);
        let getter =
            || self.types().methods(ty).find(|(_, method)| method.parameters.is_empty() && is_getter(&method.name));
        field
            .map(|(id, _)| Target::Field(self.declaration(id.owner), id.index as usize))
            .or_else(|| Some(self.method(getter()?.0)))
    }

    /// The methods that a call stands for.
    pub(super) fn methods(&self, owner: NameId, signature: &Signature) -> Vec<Target> {
        let types = self.types();
        let selected = |ty| {
            let all =
                types.methods(ty).filter(|(id, method)| method.is_nameable() && signature.selects(types, ty, *id));
            all.map(|(id, _)| id).collect()
        };
        self.nearest(owner, selected)
    }

    /// The chosen methods of each type that the name means, without those that others of them override.
    pub(super) fn nearest(&self, name: NameId, chosen: impl Fn(TypeId) -> Vec<MethodId>) -> Vec<Target> {
        let (types, mut kept) = (self.types(), Vec::new());
        for ty in types.ids().filter(|&ty| types.ty(ty).named.contains(&name)) {
            let first = kept.len();
            for id in chosen(ty) {
                if !kept.contains(&id) && !kept[first..].iter().any(|&nearer| types.overrides(ty, nearer, id)) {
                    kept.push(id);
                }
            }
        }
        kept.into_iter().map(|id| self.method(id)).collect()
    }

    pub(super) fn method(&self, id: MethodId) -> Target {
        Target::Method(self.declaration(id.owner), id.index as usize)
    }

    pub(super) fn declaration(&self, ty: TypeId) -> Arc<TypeDecl> {
        self.types().ty(ty).decl.clone()
    }
}
