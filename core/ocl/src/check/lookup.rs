//! Keeps what the check made of each name in an expression, for an editor.

use base::source::Span;
use base::types::{FieldId, MethodId, MethodKind, Origin, TypeId, ValueKind};

use super::members::on_scalar;
use super::{Checker, Sort};
use crate::Resolver;
use crate::member::{self, Member, View};
use crate::operation::Scalar;
use crate::tree::Access;

/// A member's or a variable's name, with the types that the check had for it.
#[derive(Clone, Debug)]
pub struct Lookup {
    pub span: Span,
    pub is_variable: bool,
    /// What the member is. It is several things if the run has to choose among overloads.
    pub found: Vec<Named>,
    value: Sort,
    /// Where the member was looked for, in turn.
    receivers: Vec<(Sort, Vec<TypeId>, bool)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Named {
    Field(FieldId),
    Method(MethodId),
    /// An index into the library's `def`s.
    Definition(usize),
    /// One of OCL's operations on strings and numbers.
    Operation(&'static str),
    /// A tuple's part, or an array's length.
    Part(String),
}

impl Checker<'_> {
    pub(super) fn note_variable(&self, span: Span, value: Sort) -> Sort {
        let (found, receivers) = Default::default();
        self.resolver.note(|| Lookup { span, is_variable: true, found, value: value.clone(), receivers });
        value
    }

    /// With `collects`, the member may be that of each element.
    pub(super) fn note_member(&self, access: &Access, receivers: &[(Sort, View)], collects: bool, value: &Sort) {
        self.resolver.note(|| {
            let first = receivers.first().filter(|_| collects);
            let element = first.and_then(|(sort, _)| sort.as_collection(self.resolver)).map(|all| all.part(0));
            let receiver = |(sort, view): (Sort, View)| {
                let types = match &sort {
                    Sort::Class(ty, _) => vec![*ty],
                    scalar => self.scalar_classes(scalar).unwrap_or_default(),
                };
                (sort, types, matches!(view, View::Class))
            };
            let all = receivers.iter().cloned().chain(element.map(|element| (element, View::Object)));
            let receivers = Vec::from_iter(all.map(receiver));
            let mut found = receivers.iter().map(|receiver| self.named(access, receiver));
            let found = found.find(|found| !found.is_empty()).unwrap_or_default();
            Lookup { span: access.name_span, is_variable: false, found, value: value.clone(), receivers }
        });
    }

    fn named(&self, access: &Access, (sort, types, is_static): &(Sort, Vec<TypeId>, bool)) -> Vec<Named> {
        if let Some(own) = operations(sort).find(|&name| access.scalar.is_some() && name == access.name) {
            return vec![Named::Operation(own)];
        }
        let view = match sort {
            _ if *is_static => View::Class,
            Sort::Class(..) => View::Object,
            _ => View::Scalar,
        };
        match types.first().map(|&ty| member::resolve(self.resolver, access, ty, view)) {
            Some(Member::Field(field)) => vec![Named::Field(field)],
            Some(Member::Queries(overloads)) => overloads.into_iter().map(Named::Method).collect(),
            Some(Member::Definition(index)) => vec![Named::Definition(index)],
            _ => Vec::new(),
        }
    }
}

fn operations(sort: &Sort) -> impl Iterator<Item = &'static str> {
    let is_scalar = matches!(sort, Sort::Boolean | Sort::Integer | Sort::Real | Sort::String);
    let applies = move |name: &&str| is_scalar && Scalar::named(name).and_then(|it| on_scalar(it, sort)).is_some();
    Scalar::NAMES.iter().copied().filter(applies)
}

impl Lookup {
    /// The type of its value as OCL writes it, if that is known.
    pub fn value_type(&self, resolver: &Resolver) -> Option<String> {
        (self.value != Sort::Any).then(|| self.value.spell(resolver))
    }

    pub fn class(&self) -> Option<TypeId> {
        if let Sort::Class(ty, _) = self.value { Some(ty) } else { None }
    }

    /// Whether it follows the name of a class.
    pub fn is_static(&self) -> bool {
        self.receivers.iter().any(|&(.., is_static)| is_static)
    }

    /// All that could stand in its place, nearest first. What the platform's classes keep to themselves is left out.
    pub fn choices(&self, resolver: &Resolver) -> Vec<Named> {
        let mut all = Vec::new();
        for (sort, types, is_static) in &self.receivers {
            all.extend(operations(sort).map(Named::Operation));
            match sort {
                Sort::Tuple(parts) => all.extend(parts.iter().map(|(name, _)| Named::Part(name.clone()))),
                Sort::Array(_) => all.push(Named::Part("length".into())),
                _ => {}
            }
            let Some(&ty) = types.first() else { continue };
            let is_own = |owner: TypeId| resolver.decl(owner).origin != Origin::Platform;
            let definitions = resolver.library.definitions.iter().enumerate();
            all.extend(
                definitions.filter(|(_, it)| resolver.covers(it.owner, ty)).map(|(at, _)| Named::Definition(at)),
            );
            let fields = resolver.fields(ty).filter(|(id, field)| {
                let is_constant = field.is_static && !field.name.contains(char::is_lowercase);
                if *is_static { field.is_static && (is_own(id.owner) || is_constant) } else { is_own(id.owner) }
            });
            all.extend(fields.map(|(id, _)| Named::Field(id)));
            let queries = resolver.methods(ty).filter(|(id, method)| {
                let is_reached = match method.kind {
                    MethodKind::Static => *is_static || is_own(id.owner),
                    kind => kind == MethodKind::Instance && !is_static,
                };
                is_reached
                    && method.is_nameable()
                    && method.result.kind != ValueKind::Void
                    && (is_own(id.owner) || !method.is_private)
                    && resolver.resolve(ty, *id) == *id
            });
            all.extend(queries.map(|(id, _)| Named::Method(id)));
        }
        all
    }
}
