//! The watched program's types, as a host describes them.

mod decl;
mod object;

pub use decl::{FieldDecl, MethodDecl, MethodKind, Origin, Shape, TypeDecl, TypeKind, TypeRef, ValueKind};

use serde::{Deserialize, Serialize};

pub use object::{Object, ObjectId};

/// A declared type. Ids count up from 0 in the order of declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TypeId(pub u32);

/// An entry of a declared type's [`TypeDecl::methods`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MethodId {
    pub owner: TypeId,
    pub index: u32,
}

/// An entry of a declared type's [`TypeDecl::fields`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FieldId {
    pub owner: TypeId,
    pub index: u32,
}
