//! The types that a spec can write.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use super::{CollectionKind, Scope, TypeSyntax};
use crate::compile::{Builder, NameId};
use crate::types::TypeId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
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
    pub(super) fn basic(name: &str) -> Option<Self> {
        Some(match name.strip_prefix("java.lang.").unwrap_or(name) {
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

/// `Set`, `Map`, `Bag` and `Collection` are OCL's when they have arguments, and the program's classes otherwise.
pub(crate) fn compile_type(syntax: &TypeSyntax, scope: &Scope, builder: &mut Builder) -> Type {
    let mut arguments = || syntax.arguments.iter().map(|argument| compile_type(argument, scope, builder)).collect();
    let kind = CollectionKind::named(&syntax.name).filter(|kind| kind.is_ordered() || !syntax.arguments.is_empty());
    let ty = if let Some(kind) = kind {
        Type::Collection(kind, arguments())
    } else if !syntax.parts.is_empty() {
        let types: Vec<Type> = arguments();
        let mut parts: Vec<_> = syntax.parts.iter().map(|name| name.text.clone()).zip(types).collect();
        parts.sort_by(|(a, _), (b, _)| a.cmp(b));
        Type::Tuple(parts)
    } else {
        Type::basic(&syntax.name)
            .unwrap_or_else(|| Type::Class(builder.names.intern(&syntax.name, &scope.imports, scope.spec, syntax.span)))
    };
    if syntax.dimensions == 0 { ty } else { Type::Array(Box::new(ty), syntax.dimensions) }
}
