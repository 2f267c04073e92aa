//! Links other specs to the types of a run that is under way, as a debugger does.

use super::{Declared, Linkage};

impl Linkage {
    /// Says whether the program has run before these specs came.
    #[doc(hidden)]
    #[must_use]
    pub fn late(self, is_late: bool) -> Self {
        Self { is_late, ..self }
    }

    /// Declares all that `other` has, with the same ids, and stops the specs that need a type which the host could not watch.
    #[doc(hidden)]
    pub fn take_over(&self, other: &Linkage) {
        self.follow(other);
        for (_, declared) in &other.journal {
            if let Declared::Unwatchable(ty, reason) = declared {
                self.cannot_watch(*ty, reason);
            }
        }
    }

    /// Declares the types and places that `other` has and this linkage lacks, so that each id means the same in both.
    /// Nothing else may be declared to this one meanwhile, or have been before.
    pub(crate) fn follow(&self, other: &Linkage) {
        while let Some(ty) = other.types.get(self.types.count()) {
            self.declare(ty.decl.clone());
        }
        while let Some(place) = other.places.get(self.places.count()) {
            self.declare_place(place.clone());
        }
    }
}
