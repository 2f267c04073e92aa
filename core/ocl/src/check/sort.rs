//! What is known of a value before the program runs.

use base::names::{NameId, simple_name};
use base::platform::Builtin;
use base::types::{Shape, TypeId, TypeKind, TypeRef, ValueKind};

use crate::value::Number;
use crate::{CollectionKind, Resolver, Type, Value};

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

    pub fn class(resolver: &Resolver, ty: TypeId, arguments: Vec<Sort>) -> Self {
        match resolver.platform().scalar(&resolver.decl(ty).name) {
            None if resolver.is(ty, Builtin::Object) => Self::Any,
            Some(Builtin::String | Builtin::Character) => Self::String,
            Some(Builtin::Boolean) => Self::Boolean,
            Some(Builtin::Byte | Builtin::Short | Builtin::Integer | Builtin::Long) => Self::Integer,
            Some(Builtin::Float | Builtin::Double) => Self::Real,
            _ => Self::Class(ty, arguments),
        }
    }

    pub fn unbound(resolver: &Resolver, name: NameId) -> Self {
        Self::Pending(resolver.names.get(name).text.clone())
    }

    /// The sort of a type that a spec writes.
    pub fn written(resolver: &Resolver, ty: Option<&Type>) -> Self {
        let inner = |ty| Self::written(resolver, Some(ty));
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
            Some(Type::Class(name)) if !resolver.names.get(*name).is_pattern() => resolver
                .bound(*name)
                .map_or_else(|| Self::unbound(resolver, *name), |ty| Self::class(resolver, ty, Vec::new())),
            _ => Self::Any,
        }
    }

    /// The sort of a type in the program's signatures. `variable` says what a generic parameter stands for.
    pub fn declared(resolver: &Resolver, ty: &TypeRef, variable: &dyn Fn(&str) -> Sort) -> Self {
        let arguments = || ty.arguments.iter().map(|argument| Self::declared(resolver, argument, variable)).collect();
        match (&ty.variable, ty.kind) {
            (Some(name), _) => variable(name),
            (_, ValueKind::Void) => Self::Any,
            (_, ValueKind::Boolean) => Self::Boolean,
            (_, ValueKind::Integer) => Self::Integer,
            (_, ValueKind::Real) => Self::Real,
            (_, ValueKind::String) => Self::String,
            _ if resolver.platform().is(&ty.name, Builtin::Object) => Self::Any,
            _ if ty.name.ends_with("[]") => Self::Array(arguments()),
            _ => resolver
                .find(&ty.name)
                .map_or_else(|| Self::Pending(ty.name.clone()), |it| Self::class(resolver, it, arguments())),
        }
    }

    /// The generic arguments of a supertype, given those of the type.
    pub fn arguments_of(resolver: &Resolver, supertype: TypeId, mut ty: TypeId, arguments: &[Sort]) -> Vec<Sort> {
        let mut arguments = arguments.to_vec();
        while ty != supertype {
            let decl = resolver.decl(ty);
            let Some(&parent) = decl.supertypes.iter().find(|&&it| resolver.is_subtype(it, supertype)) else { break };
            let generic = decl.generic_supertypes.iter().find(|it| it.name == resolver.decl(parent).name);
            let written = generic.iter().flat_map(|generic| &generic.arguments);
            arguments = written.map(|it| Self::in_class(resolver, it, ty, &arguments)).collect();
            ty = parent;
        }
        arguments
    }

    /// The sort of a type that is written inside `owner`, given the arguments of `owner`.
    pub fn in_class(resolver: &Resolver, ty: &TypeRef, owner: TypeId, arguments: &[Sort]) -> Self {
        let parameters = &resolver.decl(owner).type_parameters;
        let variable = |name: &str| {
            parameters.iter().zip(arguments).find(|(it, _)| *it == name).map_or(Self::Any, |it| it.1.clone())
        };
        Self::declared(resolver, ty, &variable).bounded()
    }

    /// The collection that `->` would see, if it is certainly one.
    pub fn as_collection(&self, resolver: &Resolver) -> Option<Sort> {
        match self {
            Self::Collection(..) => Some(self.clone()),
            Self::Array(element) => Some(Self::Collection(CollectionKind::Sequence, element.clone())),
            Self::Class(ty, arguments) => {
                let kind = CollectionKind::of(resolver.ty(*ty).shape?)?;
                let shaped = resolver.ty(*ty).ancestors.iter().find(|&&it| resolver.decl(it).shape.is_some())?;
                let parts = Self::arguments_of(resolver, *shaped, *ty, arguments);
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

    pub fn could_be_number(&self, resolver: &Resolver) -> bool {
        !self.excludes(&Self::Real, resolver)
    }

    /// Whether a scalar is certainly being taken for something else.
    pub fn excludes(&self, other: &Sort, resolver: &Resolver) -> bool {
        let is_scalar = |sort: &Sort| matches!(sort, Self::Boolean | Self::Integer | Self::Real | Self::String);
        match (self, other) {
            (Self::Any | Self::Pending(_), _) | (_, Self::Any | Self::Pending(_)) => false,
            (Self::Integer | Self::Real, Self::Integer | Self::Real) => false,
            (Self::Class(ty, _), scalar) | (scalar, Self::Class(ty, _)) if is_scalar(scalar) => {
                let (decl, shape) = (resolver.decl(*ty), resolver.ty(*ty).shape);
                let is_number = shape == Some(Shape::Number) || resolver.is(*ty, Builtin::Number);
                let is_open = decl.kind == TypeKind::Interface
                    && resolver.platform().may_scalars_implement(&decl.name)
                    && shape.is_none();
                !(is_open || (is_number && matches!(scalar, Self::Integer | Self::Real)))
            }
            _ => (is_scalar(self) || is_scalar(other)) && self != other,
        }
    }

    /// As a spec would write the type.
    pub fn spell(&self, resolver: &Resolver) -> String {
        let list = |parts: &[Sort]| Vec::from_iter(parts.iter().map(|part| part.spell(resolver))).join(", ");
        match self {
            Self::Any => "OclAny".into(),
            Self::Boolean => "Boolean".into(),
            Self::Integer => "Integer".into(),
            Self::Real => "Real".into(),
            Self::String => "String".into(),
            Self::Pending(name) => simple_name(name).into(),
            Self::Class(ty, arguments) if arguments.is_empty() => resolver.type_label(*ty).into(),
            Self::Class(ty, arguments) => format!("{}<{}>", resolver.type_label(*ty), list(arguments)),
            Self::Collection(CollectionKind::Map, parts) => format!("Map({})", list(parts)),
            Self::Collection(kind, _) => format!("{}({})", kind.name(), self.part(0).spell(resolver)),
            Self::Array(element) => format!("{}[]", list(element)),
            Self::Tuple(parts) => {
                let parts = parts.iter().map(|(name, part)| format!("{name} : {}", part.spell(resolver)));
                format!("Tuple({})", Vec::from_iter(parts).join(", "))
            }
        }
    }

    pub fn describe(&self, resolver: &Resolver) -> String {
        match self {
            Self::Any | Self::Pending(_) => "a value".into(),
            Self::Boolean => "a boolean".into(),
            Self::Integer => "an integer".into(),
            Self::Real => "a real".into(),
            Self::String => "a string".into(),
            Self::Class(ty, _) => format!("an object of type {}", resolver.type_label(*ty)),
            Self::Collection(..) => "a collection".into(),
            Self::Array(_) => "an array".into(),
            Self::Tuple(_) => "a tuple".into(),
        }
    }
}
