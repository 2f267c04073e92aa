//! Learns the constants of watched enums from their constructors, since a recording has no static fields that no spec
//! asked for. On the JVM, the first argument of such a constructor is the constant's name.

use std::collections::BTreeMap;

use base::event::{Datum, Event, Object, ThreadId};
use base::types::{FieldId, MethodId, MethodKind, TypeKind};
use engine::{Linkage, inspect};

use crate::Moment;

#[derive(Clone, Default)]
pub(super) struct Constants {
    known: BTreeMap<FieldId, Object>,
    /// The one that a thread is making.
    coming: BTreeMap<ThreadId, FieldId>,
}

impl Constants {
    pub fn get(&self, field: FieldId) -> Option<Object> {
        self.known.get(&field).copied()
    }

    /// Takes a call that has no receiver.
    #[inline(never)]
    pub fn note_call(&mut self, method: MethodId, moment: &Moment, linkage: &Linkage) {
        let types = inspect::types(linkage);
        if types.decl(method.owner).kind == TypeKind::Enum
            && types.method(method).kind == MethodKind::Constructor
            && let Some(Datum::Str(name)) = moment.arguments.first()
            && let Some((field, _)) = types.fields(method.owner).find(|(_, it)| it.is_static && it.name == **name)
        {
            self.coming.insert(moment.thread, field);
        }
    }

    pub fn note(&mut self, moment: &Moment, linkage: &Linkage) {
        if let Event::Constructing(made) = moment.bare
            && self.coming.get(&moment.thread).is_some_and(|field| linkage.is_subtype(made.ty, field.owner))
        {
            self.known.extend(self.coming.remove(&moment.thread).map(|field| (field, made)));
        }
    }
}
