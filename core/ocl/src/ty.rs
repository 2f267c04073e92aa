//! The types that a spec can write.

use base::names::{NameId, simple_name};
use base::platform::Platform;
use base::types::TypeId;
use syntax::expression::CollectionKind;

use crate::{Scope, TypeSyntax, Unit};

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

/// `Set`, `Map`, `Bag` and `Collection` are OCL's when they have arguments, and the program's classes otherwise.
pub fn compile_type(syntax: &TypeSyntax, scope: &Scope, mut unit: Unit<'_>) -> Type {
    let mut arguments =
        || syntax.arguments.iter().map(|argument| compile_type(argument, scope, unit.reborrow())).collect();
    let kind = CollectionKind::named(&syntax.name).filter(|kind| kind.is_ordered() || !syntax.arguments.is_empty());
    let ty = if let Some(kind) = kind {
        Type::Collection(kind, arguments())
    } else if !syntax.parts.is_empty() {
        let types: Vec<Type> = arguments();
        let mut parts: Vec<_> = syntax.parts.iter().map(|name| name.text.clone()).zip(types).collect();
        parts.sort_by(|(a, _), (b, _)| a.cmp(b));
        Type::Tuple(parts)
    } else {
        Type::basic(&syntax.name, unit.names.platform)
            .unwrap_or_else(|| Type::Class(unit.names.intern(&syntax.name, &scope.imports, scope.spec, syntax.span)))
    };
    if syntax.dimensions == 0 { ty } else { Type::Array(Box::new(ty), syntax.dimensions) }
}
