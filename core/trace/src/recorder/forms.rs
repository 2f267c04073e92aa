//! Numbers the forms of a recording.

use std::sync::atomic::{AtomicUsize, Ordering};

use base::types::{TypeId, TypeKind};
use engine::{Linkage, inspect};
use hashbrown::HashMap;
use parking_lot::Mutex;

use super::form::Form;
use super::stencil::Stencil;

#[derive(Default)]
pub(super) struct Forms {
    stencils: boxcar::Vec<Stencil>,
    numbers: Mutex<HashMap<Form, usize>>,
    /// How many types [`may_be_stale`](Self::may_be_stale) has looked at.
    types: AtomicUsize,
}

impl Forms {
    pub fn number(&self, form: Form) -> usize {
        *self.numbers.lock().entry(form).or_insert_with_key(|form| self.stencils.push(Stencil::new(form.clone())))
    }

    /// By number.
    pub fn stencils(&self) -> &boxcar::Vec<Stencil> {
        &self.stencils
    }

    /// Whether an enum has been declared since this was last asked, which a form may lack a field for.
    pub fn may_be_stale(&self, linkage: &Linkage) -> bool {
        let types = inspect::types(linkage);
        let count = types.ids().len();
        self.types.load(Ordering::Relaxed) < count
            && (self.types.fetch_max(count, Ordering::Relaxed)..count)
                .any(|ty| types.get(TypeId(ty as u32)).is_some_and(|ty| ty.decl.kind == TypeKind::Enum))
    }
}
