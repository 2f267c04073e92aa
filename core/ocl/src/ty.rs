//! The types that a spec can write.

use base::names::{NameId, simple_name};
use base::platform::Platform;
use base::types::TypeId;
use syntax::expression::CollectionKind;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Any,
    Void,
    Invalid,
    Boolean,
    Integer,
    Real,
    String,
    UnlimitedNatural,
    /// With its element type, or a map's two.
    Collection(CollectionKind, Vec<Type>),
    /// Sorted by name.
    Tuple(Vec<(String, Type)>),
    /// The element type, and the number of dimensions.
    Array(Box<Type>, usize),
    Class(NameId),
    /// What `oclType` gives for an object.
    Declared(TypeId),
}

impl Type {
    /// The type that a name stands for without any class, in OCL or in Java.
    pub(crate) fn basic(name: &str, platform: &'static dyn Platform) -> Option<Self> {
        Some(match if platform.scalar(name).is_some() { simple_name(name) } else { name } {
            "OclAny" => Self::Any,
            "OclVoid" | "void" => Self::Void,
            "OclInvalid" => Self::Invalid,
            "Boolean" | "boolean" => Self::Boolean,
            "Integer" | "int" | "long" | "short" | "byte" => Self::Integer,
            "Real" | "double" | "float" => Self::Real,
            "String" | "char" => Self::String,
            "UnlimitedNatural" => Self::UnlimitedNatural,
            _ => return None,
        })
    }
}
