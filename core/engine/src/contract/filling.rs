//! Which objects a framework has constructed and may still be filling.
//!
//! Jackson calls `new Range()`, `setLow(3)` and `setHigh(9)`, and `low <= high` is false in between. So until the program
//! first calls such an object, an invariant that is false is held only against a call that is no setter and broke it.

use std::sync::atomic::{AtomicUsize, Ordering};

use base::event::{Object, ObjectId, ThreadId};
use base::types::{MethodId, TypeId, ValueKind};
use hashbrown::HashMap;

use crate::frame::Step;
use crate::frame::shards::Shards;
use crate::link::Linkage;

/// By object, the framework's class that constructed it, and on which thread.
#[derive(Default)]
pub(super) struct Filling {
    objects: Shards<HashMap<ObjectId, (TypeId, ThreadId)>>,
    count: AtomicUsize,
}

impl Clone for Filling {
    fn clone(&self) -> Self {
        Self { objects: self.objects.clone(), count: self.count.load(Ordering::Relaxed).into() }
    }
}

impl Filling {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.count.load(Ordering::Relaxed) == 0
    }

    pub fn begin(&self, object: ObjectId, builder: TypeId, thread: ThreadId) {
        if self.objects.of(object.0).insert(object, (builder, thread)).is_none() {
            self.count.fetch_add(1, Ordering::Relaxed);
        }
    }

    pub fn end(&self, object: ObjectId) {
        if !self.is_empty() && self.objects.of(object.0).remove(&object).is_some() {
            self.count.fetch_sub(1, Ordering::Relaxed);
        }
    }

    /// Whether the current call is the framework's. Any other ends the filling.
    #[inline]
    pub fn goes_on(&self, object: Object, step: &mut Step<'_>) -> bool {
        if self.is_empty() {
            return false;
        }
        let Some((builder, thread)) = self.objects.of(object.id.0).get(&object.id).copied() else { return false };
        let goes_on = thread == step.lane() && step.is_called_by(builder, object.ty);
        if !goes_on {
            self.end(object.id);
        }
        goes_on
    }
}

/// Whether the method takes a value, or a name and a value, and gives back nothing but perhaps its object.
pub(super) fn is_setter(linkage: &Linkage, method: MethodId) -> bool {
    let decl = linkage.types.method(method);
    (1..=2).contains(&decl.parameters.len())
        && (decl.result.kind == ValueKind::Void || decl.result.name == linkage.types.decl(method.owner).name)
}
