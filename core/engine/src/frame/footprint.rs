//! Which of the state that threads share an event may touch.

use std::ops::BitOr;

use base::event::ObjectId;
use base::names::SpecId;

/// The cells that stand for objects. The others stand for specs.
const OBJECT_CELLS: u64 = 48;

/// A set of 64 cells, each of which stands for many objects or specs.
///
/// Two events whose footprints have no cell in common give the same result in either order. A cell too many only makes a
/// recording thread wait for nothing. One too few lets a replay differ from its run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Footprint(u64);

impl Footprint {
    pub const CELLS: usize = u64::BITS as usize;
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);
    /// What any spec keeps as a whole.
    pub(crate) const SPECS: Self = Self(u64::MAX << OBJECT_CELLS);

    /// What specs keep for this object alone.
    pub fn object(object: ObjectId) -> Self {
        Self(1 << (object.0 % OBJECT_CELLS))
    }

    /// What the spec keeps as a whole.
    pub(crate) fn spec(spec: SpecId) -> Self {
        Self(1 << (OBJECT_CELLS + u64::from(spec.0) % (Self::CELLS as u64 - OBJECT_CELLS)))
    }

    /// In rising order.
    pub fn cells(self) -> impl Iterator<Item = usize> {
        compile::state::bits(self.0)
    }
}

impl BitOr for Footprint {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<Self> for Footprint {
    fn from_iter<I: IntoIterator<Item = Self>>(all: I) -> Self {
        all.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}
