//! What a member's name means on a type. The static check and the evaluator both go by this.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, AtomicU32};

use once_cell::race::{OnceBool, OnceBox};

use super::check::Deferred;
use super::operation::Scalar;
use super::tree::Access;
use crate::compile::{MemberSite, NameId};
use crate::diagnostic::Diagnostic;
use crate::link::{Linkage, Memo};
use crate::nearest::suggest;
use crate::program::Program;
use crate::types::{
    FieldDecl, FieldId, MethodDecl, MethodId, MethodKind, Origin, Shape, TypeId, ValueKind, is_known_mutator,
};

/// The classes whose methods scalars have, besides OCL's operations.
pub(super) const SCALAR_CLASSES: [&str; 9] = [
    "java.lang.String",
    "java.lang.Character",
    "java.lang.Boolean",
    "java.lang.Byte",
    "java.lang.Short",
    "java.lang.Integer",
    "java.lang.Long",
    "java.lang.Float",
    "java.lang.Double",
];

/// What a linkage remembers for expressions.
pub(crate) struct Members {
    sites: Box<[Site]>,
    pub(super) scalar_classes: [OnceBox<TypeId>; SCALAR_CLASSES.len()],
    pub(super) deferred: Deferred,
    /// Two types have one name, as under two class loaders.
    pub(super) has_namesakes: AtomicBool,
}

#[derive(Default)]
struct Site {
    by_receiver: Memo<Resolved>,
    /// For an `oclIsNew`, its operand's static class.
    class: OnceBox<TypeId>,
}

impl Members {
    pub fn new(program: &Program) -> Self {
        let sites = (0..program.member_sites).map(|_| Site::default()).collect();
        Self { sites, scalar_classes: Default::default(), deferred: Deferred::default(), has_namesakes: false.into() }
    }

    pub(super) fn class_at(&self, site: MemberSite) -> &OnceBox<TypeId> {
        &self.sites[site.0 as usize].class
    }
}

#[derive(Debug)]
pub(super) enum Member {
    Missing,
    /// It exists, and using it would change the program. The text says how.
    Refused(String),
    Field(FieldId),
    /// The overloads with the right number of parameters.
    Queries(Vec<MethodId>),
    Definition(usize),
    /// An array's.
    Length,
}

pub(super) struct Resolved {
    pub member: Member,
    /// Whether it is declared to be a collection. That is only asked once it has been null.
    pub is_collection: OnceBool,
    /// A bit for each overload that has been looked at for a warning.
    pub vetted: AtomicU32,
}

/// How a receiver's type is searched.
#[derive(Clone, Copy)]
pub(super) enum View {
    Object,
    /// A string, number or boolean. Its class's fields are its own business.
    Scalar,
    /// `self`, as the context's code would see it: a subclass's fields and overloads do not hide the context's.
    Within(NameId),
    Class,
}

#[inline]
pub(super) fn resolved<'a>(linkage: &'a Linkage, access: &Access, ty: TypeId, view: View) -> &'a Resolved {
    let variant = match view {
        View::Object | View::Scalar => 0,
        View::Within(_) => 1,
        View::Class => 2,
    };
    linkage.members.sites[access.site.0 as usize].by_receiver.get_or(u64::from(ty.0) | variant << 32, || Resolved {
        member: resolve(linkage, access, ty, view),
        is_collection: OnceBool::new(),
        vetted: AtomicU32::new(0),
    })
}

pub(super) fn resolve(linkage: &Linkage, access: &Access, ty: TypeId, view: View) -> Member {
    let context = match view {
        View::Within(name) => linkage.ty(ty).ancestors.iter().find(|&&it| linkage.ty(it).named.contains(&name)),
        _ => None,
    };
    if access.qualified && matches!(view, View::Within(_)) {
        return context.map_or(Member::Missing, |&context| as_supertype(linkage, access, ty, context));
    } else if let Some(index) = definition(linkage, access, ty) {
        return Member::Definition(index);
    }
    match context.map_or(Member::Missing, |&context| declared(linkage, access, context, view)) {
        Member::Missing => declared(linkage, access, ty, view),
        found => found,
    }
}

/// A host calls only the method that the object's class has, so one that is overridden is out of reach.
fn as_supertype(linkage: &Linkage, access: &Access, ty: TypeId, supertype: TypeId) -> Member {
    match resolve(linkage, access, supertype, View::Object) {
        Member::Queries(overloads) if overloads.iter().any(|&it| linkage.resolve(ty, it) != it) => {
            let (name, class) = (&access.name, linkage.type_label(ty));
            Member::Refused(format!("{class} overrides `{name}`, so that of its supertype cannot be called"))
        }
        found => found,
    }
}

/// The `def` of the nearest type that has one.
fn definition(linkage: &Linkage, access: &Access, ty: TypeId) -> Option<usize> {
    let count = access.arguments.as_ref().map(Vec::len);
    let mut owners = linkage.ty(ty).ancestors.iter().flat_map(|&ancestor| &linkage.ty(ancestor).named);
    owners.find_map(|&owner| linkage.by_name.definition(owner, &access.name, count))
}

fn declared(linkage: &Linkage, access: &Access, ty: TypeId, view: View) -> Member {
    let name = access.name.as_str();
    if let Some(arguments) = &access.arguments {
        return queries(linkage, ty, view, name, arguments.len());
    }
    let mut fields = linkage.fields(ty).filter(|(_, field)| match view {
        View::Scalar => false,
        View::Class => field.is_static,
        _ => true,
    });
    if let Some((id, _)) = fields.find(|(_, field)| field.name == name) {
        return Member::Field(id);
    }
    if name == "length" && is_array(linkage, ty) {
        return Member::Length;
    }
    let mut letters = name.chars();
    let capitalised: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    let getters = [format!("get{capitalised}"), format!("is{capitalised}"), name.into()];
    let mut found = getters.iter().map(|getter| queries(linkage, ty, view, getter, 0));
    found.find(|member| !matches!(member, Member::Missing)).unwrap_or(Member::Missing)
}

fn queries(linkage: &Linkage, ty: TypeId, view: View, name: &str, count: usize) -> Member {
    let mut overloads: Vec<MethodId> = Vec::new();
    for (id, method) in linkage.methods(ty) {
        let is_reachable = method.kind == MethodKind::Static || !matches!(view, View::Class);
        let fits = method.name == name && method.parameters.len() == count && is_callable(method) && is_reachable;
        if fits && !overloads.iter().any(|&nearer| linkage.method(nearer).has_signature_of(method)) {
            overloads.push(id);
        }
    }
    if overloads.is_empty() {
        return Member::Missing;
    }
    overloads.retain(|&id| linkage.method(id).result.kind != ValueKind::Void);
    if overloads.is_empty() {
        return Member::Refused(format!("`{name}` returns nothing, so it is not a query"));
    }
    if consumes(linkage, ty, name) {
        return Member::Refused(format!("`{name}` would use up the program's {}", linkage.type_label(ty)));
    }
    Member::Queries(overloads)
}

fn is_callable(method: &MethodDecl) -> bool {
    method.is_nameable() && method.kind != MethodKind::Constructor
}

/// Whether the method advances an iterator or ends a stream: it is one of the platform's, and not known to be harmless.
fn consumes(linkage: &Linkage, ty: TypeId, name: &str) -> bool {
    const HARMLESS: [&str; 7] =
        ["equals", "toString", "getClass", "nextIndex", "previousIndex", "estimateSize", "characteristics"];
    let declares = |(id, method): (MethodId, &MethodDecl)| {
        method.name == name && method.kind == MethodKind::Instance && linkage.decl(id.owner).origin == Origin::Platform
    };
    linkage.ty(ty).shape == Some(Shape::OneShot)
        && !(name.starts_with("has") || name.starts_with("is") || HARMLESS.contains(&name))
        && linkage.methods(ty).any(declares)
}

/// The warning for a query that could change the program or its timing.
pub(super) fn doubt(linkage: &Linkage, access: &Access, method: MethodId) -> Option<Diagnostic> {
    /// The platform's classes keep these results in a field, and nothing can tell.
    const CACHED: [&str; 5] = ["hashCode", "toString", "keySet", "values", "entrySet"];
    let decl = linkage.method(method);
    let is_cache = linkage.decl(method.owner).origin == Origin::Platform && CACHED.contains(&decl.name.as_str());
    let (what, risk) = match (decl.writes_fields && !is_cache, decl.is_synchronized) {
        _ if access.trusted => return None,
        (false, _) if is_known_mutator(&linkage.decl(method.owner).name, &decl.name) => {
            ("changes its object", "change what the program does")
        }
        (true, _) => ("writes a field", "change what the program does"),
        (_, true) => ("is synchronized", "block, or change the order in which threads take the lock"),
        _ => return None,
    };
    let message = format!("the query `{}.{}` {what}", linkage.type_label(method.owner), decl.name);
    Some(Diagnostic::warning(access.name_span, message).with_help(format!("calling it for a check may {risk}")))
}

/// The message and the help for a member that none of the types has. The first is the one that is named.
pub(super) fn missing(linkage: &Linkage, access: &Access, types: &[TypeId], view: View) -> (String, Option<String>) {
    let (name, owner) = (&access.name, types.first().map_or("it", |&ty| linkage.type_label(ty)));
    let mut known: Vec<&str> = Vec::new();
    for &ty in types {
        if SCALAR_CLASSES.contains(&linkage.decl(ty).name.as_str()) {
            known.extend(Scalar::NAMES);
        }
        let definitions = linkage.program().definitions.iter().filter(|it| linkage.covers(it.owner, ty));
        known.extend(definitions.map(|it| it.name.as_str()));
        known.extend(linkage.fields(ty).map(|(_, field)| field.name.as_str()));
        known.extend(linkage.methods(ty).filter(|(_, it)| is_callable(it)).map(|(_, it)| it.name.as_str()));
    }
    let is_static = matches!(view, View::Class);
    let what = match (&access.arguments, is_static) {
        (Some(_), true) => "static method",
        (Some(_), false) => "method",
        (None, true) => "static field",
        (None, false) => "field or getter",
    };
    let message = format!("{owner} has no {what} `{name}`");
    if !known.contains(&name.as_str()) {
        return (message, suggest(name, known));
    }
    match &access.arguments {
        _ if is_static && !matches!(resolve(linkage, access, types[0], View::Object), Member::Missing) => {
            (message, Some(format!("`{name}` needs an object, and there is none here")))
        }
        Some(arguments) if arguments.len() == 1 => (format!("{message} that takes 1 argument"), None),
        Some(arguments) => (format!("{message} that takes {} arguments", arguments.len()), None),
        None => (message, Some(format!("`{name}` needs its arguments"))),
    }
}

/// An enum's static fields of its own type.
pub(super) fn constants(linkage: &Linkage, ty: TypeId) -> impl Iterator<Item = FieldId> {
    let is_constant = move |field: &FieldDecl| field.is_static && field.ty.name == linkage.decl(ty).name;
    linkage.fields(ty).filter(move |(_, field)| is_constant(field)).map(|(id, _)| id)
}

pub(super) fn is_array(linkage: &Linkage, ty: TypeId) -> bool {
    linkage.decl(ty).name.ends_with("[]")
}

/// Whether holding elements is what the type is for. Any other iterable may be endless, or costly, or yield its own
/// like for ever as a `Path` does, so it is only read where a spec writes `->`.
pub(super) fn is_container(linkage: &Linkage, ty: TypeId) -> bool {
    let is_a = |name: &str| linkage.ty(ty).ancestors.iter().any(|&ancestor| linkage.decl(ancestor).name == name);
    match linkage.ty(ty).shape {
        None | Some(Shape::OneShot | Shape::Number) => false,
        Some(Shape::Sequence) => is_a("java.util.Collection") || is_a("java.util.List") || !is_a("java.lang.Iterable"),
        Some(_) => true,
    }
}
