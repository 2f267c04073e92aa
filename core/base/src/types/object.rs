//! How a host names an object.

use super::TypeId;

/// Chosen by the host, and never used for a second object. Reports show it, so small numbers read best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(pub u64);

/// An object with its run-time type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Object {
    pub id: ObjectId,
    pub ty: TypeId,
}
