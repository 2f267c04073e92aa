//! The fields of an object that a recording takes at each of its calls, for specs that are written later.

use std::sync::Arc;

use base::memo::Memo;
use base::types::{FieldDecl, FieldId, Origin, TypeId, TypeKind, ValueKind};
use engine::{Linkage, inspect};
use parking_lot::Mutex;

/// By type. Each list is kept with the number of types declared then, since a later one may be a field's enum.
#[derive(Default)]
pub(super) struct Scalars(Memo<Mutex<(usize, Arc<[FieldId]>)>>);

impl Scalars {
    pub fn of(&self, ty: TypeId, linkage: &Linkage) -> Arc<[FieldId]> {
        let (declared, mut known) =
            (inspect::types(linkage).ids().len(), self.0.get_or(ty.0.into(), Mutex::default).lock());
        if known.0 != declared {
            let scalars = inspect::types(linkage).fields(ty).filter(|&(field, decl)| is_scalar(field, decl, linkage));
            *known = (declared, scalars.map(|(field, _)| field).collect());
        }
        known.1.clone()
    }
}

fn is_scalar(field: FieldId, decl: &FieldDecl, linkage: &Linkage) -> bool {
    let is_enum =
        || linkage.find(&decl.ty.name).is_some_and(|ty| inspect::types(linkage).decl(ty).kind == TypeKind::Enum);
    inspect::types(linkage).decl(field.owner).origin != Origin::Platform
        && !decl.is_static
        && (decl.ty.kind != ValueKind::Object || is_enum())
}
