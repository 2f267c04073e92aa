//! What is known of a value before the program runs.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::compile::NameId;
use crate::link::Linkage;
use crate::ocl::value::Number;
use crate::ocl::{CollectionKind, Type, Value};
use crate::types::{Shape, TypeId, TypeKind, TypeRef, ValueKind};

/// A sort with more parts than this is not kept. A chain of `let`s could double one at each step.
const PARTS: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Sort {
    /// Nothing is known.
    Any,
    Boolean,
    Integer,
    Real,
    String,
    /// With its generic arguments, if they are known.
    Class(TypeId, Vec<Sort>),
    /// A class that has not been declared, by its name.
    Pending(String),
    /// With its element, or a map's key and value.
    Collection(CollectionKind, Vec<Sort>),
    Array(Vec<Sort>),
    Tuple(Vec<(String, Sort)>),
}

impl Sort {
    pub fn of(value: &Value) -> Self {
        match (value, Number::of(value)) {
            (_, Some(number)) if number.is_integer() => Self::Integer,
            (_, Some(_)) => Self::Real,
            (Value::Bool(_), _) => Self::Boolean,
            (Value::Str(_), _) => Self::String,
            _ => Self::Any,
        }
    }

    pub fn many(kind: CollectionKind, element: Sort) -> Self {
        Self::Collection(kind, [element].into())
    }

    pub fn class(linkage: &Linkage, ty: TypeId, arguments: Vec<Sort>) -> Self {
        match linkage.decl(ty).name.strip_prefix("java.lang.") {
            Some("Object") => Self::Any,
            Some("String" | "Character") => Self::String,
            Some("Boolean") => Self::Boolean,
            Some("Byte" | "Short" | "Integer" | "Long") => Self::Integer,
            Some("Float" | "Double") => Self::Real,
            _ => Self::Class(ty, arguments),
        }
    }

    pub fn unbound(linkage: &Linkage, name: NameId) -> Self {
        Self::Pending(linkage.program().names.get(name).text.clone())
    }

    /// The sort of a type that a spec writes.
    pub fn written(linkage: &Linkage, ty: Option<&Type>) -> Self {
        let inner = |ty| Self::written(linkage, Some(ty));
        match ty {
            Some(Type::Boolean) => Self::Boolean,
            Some(Type::Integer) => Self::Integer,
            Some(Type::Real) => Self::Real,
            Some(Type::String) => Self::String,
            Some(Type::Collection(kind, types)) => Self::Collection(*kind, types.iter().map(inner).collect()),
            Some(Type::Tuple(parts)) => Self::Tuple(parts.iter().map(|(name, ty)| (name.clone(), inner(ty))).collect()),
            Some(Type::Array(element, dimensions)) => {
                Self::Array([if *dimensions == 1 { inner(element) } else { Self::Any }].into())
            }
            // A pattern stands for many classes, each with members of its own.
            Some(Type::Class(name)) if !linkage.program().names.get(*name).is_pattern() => linkage
                .bound(*name)
                .map_or_else(|| Self::unbound(linkage, *name), |ty| Self::class(linkage, ty, Vec::new())),
            _ => Self::Any,
        }
    }

    /// The sort of a type in the program's signatures. `variable` says what a generic parameter stands for.
    pub fn declared(linkage: &Linkage, ty: &TypeRef, variable: &dyn Fn(&str) -> Sort) -> Self {
        let arguments = || ty.arguments.iter().map(|argument| Self::declared(linkage, argument, variable)).collect();
        match (&ty.variable, ty.kind) {
            (Some(name), _) => variable(name),
            (_, ValueKind::Void) => Self::Any,
            (_, ValueKind::Boolean) => Self::Boolean,
            (_, ValueKind::Integer) => Self::Integer,
            (_, ValueKind::Real) => Self::Real,
            (_, ValueKind::String) => Self::String,
            _ if ty.name == "java.lang.Object" => Self::Any,
            _ if ty.name.ends_with("[]") => Self::Array(arguments()),
            _ => linkage
                .find(&ty.name)
                .map_or_else(|| Self::Pending(ty.name.clone()), |it| Self::class(linkage, it, arguments())),
        }
    }

    /// The generic arguments of a supertype, given those of the type.
    pub fn arguments_of(linkage: &Linkage, supertype: TypeId, mut ty: TypeId, arguments: &[Sort]) -> Vec<Sort> {
        let mut arguments = arguments.to_vec();
        while ty != supertype {
            let decl = linkage.decl(ty);
            let Some(&parent) = decl.supertypes.iter().find(|&&it| linkage.is_subtype(it, supertype)) else { break };
            let generic = decl.generic_supertypes.iter().find(|it| it.name == linkage.decl(parent).name);
            let written = generic.iter().flat_map(|generic| &generic.arguments);
            arguments = written.map(|it| Self::in_class(linkage, it, ty, &arguments)).collect();
            ty = parent;
        }
        arguments
    }

    /// The sort of a type that is written inside `owner`, given the arguments of `owner`.
    pub fn in_class(linkage: &Linkage, ty: &TypeRef, owner: TypeId, arguments: &[Sort]) -> Self {
        let parameters = &linkage.decl(owner).type_parameters;
        let variable = |name: &str| {
            parameters.iter().zip(arguments).find(|(it, _)| *it == name).map_or(Self::Any, |it| it.1.clone())
        };
        Self::declared(linkage, ty, &variable).bounded()
    }

    /// The collection that `->` would see, if it is certainly one.
    pub fn as_collection(&self, linkage: &Linkage) -> Option<Sort> {
        match self {
            Self::Collection(..) => Some(self.clone()),
            Self::Array(element) => Some(Self::Collection(CollectionKind::Sequence, element.clone())),
            Self::Class(ty, arguments) => {
                let kind = CollectionKind::of(linkage.ty(*ty).shape?)?;
                let shaped = linkage.ty(*ty).ancestors.iter().find(|&&it| linkage.decl(it).shape.is_some())?;
                let parts = Self::arguments_of(linkage, *shaped, *ty, arguments);
                // The object may be of a subclass with another shape, as a `Set` may be sorted.
                Some(Self::Collection(if kind == CollectionKind::Map { kind } else { CollectionKind::Any }, parts))
            }
            _ => None,
        }
    }

    /// A collection's element, or at 1 a map's value.
    pub fn part(&self, index: usize) -> Sort {
        if let Self::Collection(_, parts) = self { parts.get(index).cloned().unwrap_or(Self::Any) } else { Self::Any }
    }

    pub fn join(self, other: Sort) -> Sort {
        match (self, other) {
            (a, b) if a == b => a,
            (Self::Integer | Self::Real, Self::Integer | Self::Real) => Self::Real,
            _ => Self::Any,
        }
    }

    pub fn bounded(self) -> Sort {
        if self.parts() > PARTS { Self::Any } else { self }
    }

    fn parts(&self) -> usize {
        1 + match self {
            Self::Class(_, parts) | Self::Collection(_, parts) | Self::Array(parts) => {
                parts.iter().map(Self::parts).sum()
            }
            Self::Tuple(parts) => parts.iter().map(|(_, part)| part.parts()).sum(),
            _ => 0,
        }
    }

    /// Whether a value keeps this sort when a spec declares it as the other, which lacks the generic arguments.
    pub fn refines(&self, written: &Sort) -> bool {
        matches!((self, written), (Self::Class(a, _), Self::Class(b, _)) if a == b)
    }

    pub fn could_be_number(&self, linkage: &Linkage) -> bool {
        !self.excludes(&Self::Real, linkage)
    }

    /// Whether a scalar is certainly being taken for something else.
    pub fn excludes(&self, other: &Sort, linkage: &Linkage) -> bool {
        let is_scalar = |sort: &Sort| matches!(sort, Self::Boolean | Self::Integer | Self::Real | Self::String);
        match (self, other) {
            (Self::Any | Self::Pending(_), _) | (_, Self::Any | Self::Pending(_)) => false,
            (Self::Integer | Self::Real, Self::Integer | Self::Real) => false,
            (Self::Class(ty, _), scalar) | (scalar, Self::Class(ty, _)) if is_scalar(scalar) => {
                let (decl, shape) = (linkage.decl(*ty), linkage.ty(*ty).shape);
                let is_number = shape == Some(Shape::Number) || decl.name == "java.lang.Number";
                let is_open = decl.kind == TypeKind::Interface && decl.name.starts_with("java.") && shape.is_none();
                !(is_open || (is_number && matches!(scalar, Self::Integer | Self::Real)))
            }
            _ => (is_scalar(self) || is_scalar(other)) && self != other,
        }
    }

    pub fn describe(&self, linkage: &Linkage) -> String {
        match self {
            Self::Any | Self::Pending(_) => "a value".into(),
            Self::Boolean => "a boolean".into(),
            Self::Integer => "an integer".into(),
            Self::Real => "a real".into(),
            Self::String => "a string".into(),
            Self::Class(ty, _) => format!("an object of type {}", linkage.type_label(*ty)),
            Self::Collection(..) => "a collection".into(),
            Self::Array(_) => "an array".into(),
            Self::Tuple(_) => "a tuple".into(),
        }
    }
}
