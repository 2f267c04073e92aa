//! Keeps what the check made of each name in an expression, for an editor.

use base::source::Span;
use base::types::{MethodKind, Origin, TypeId, ValueKind};

use super::members::on_scalar;
use super::{Checker, Sort};
use crate::Resolver;
use crate::lookup::{Lookup, Named, Searched};
use crate::member::{self, Member, View};
use crate::operation::Scalar;
use crate::tree::Access;

impl Checker<'_> {
    pub(super) fn note_variable(&self, span: Span, value: Sort) -> Sort {
        self.resolver.note(|| Lookup { is_variable: true, ..self.lookup(span, &value) });
        value
    }

    fn lookup(&self, span: Span, value: &Sort) -> Lookup {
        let value_type = (*value != Sort::Any).then(|| value.spell(self.resolver));
        let class = if let Sort::Class(ty, _) = value { Some(*ty) } else { None };
        Lookup { span, is_variable: false, found: Vec::new(), value_type, class, searched: Vec::new() }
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
            let searched = |(sort, types, is_static): (Sort, Vec<TypeId>, bool)| Searched {
                built_in: built_in(&sort),
                class: types.first().copied(),
                is_static,
            };
            Lookup {
                found,
                searched: receivers.into_iter().map(searched).collect(),
                ..self.lookup(access.name_span, value)
            }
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

fn built_in(sort: &Sort) -> Vec<Named> {
    match sort {
        Sort::Tuple(parts) => parts.iter().map(|(name, _)| Named::Part(name.clone())).collect(),
        Sort::Array(_) => vec![Named::Part("length".into())],
        _ => operations(sort).map(Named::Operation).collect(),
    }
}

impl Lookup {
    /// All that could stand in its place, nearest first. What the platform's classes keep to themselves is left out.
    pub fn choices(&self, resolver: &Resolver) -> Vec<Named> {
        let mut all = Vec::new();
        for Searched { built_in, class, is_static } in &self.searched {
            all.extend(built_in.iter().cloned());
            let Some(ty) = *class else { continue };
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
