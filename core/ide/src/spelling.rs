//! Writes declarations as Java does.

use base::names::{dotted, simple_name};
use base::types::{FieldDecl, MethodDecl, MethodKind, TypeDecl, TypeKind, TypeRef};

pub(crate) fn class(decl: &TypeDecl) -> String {
    let kind = match decl.kind {
        TypeKind::Interface => "interface",
        TypeKind::Enum => "enum",
        _ => "class",
    };
    format!("{kind} {}{}", dotted(&decl.name), generic(decl.type_parameters.iter().cloned()))
}

/// `int Ledger.book(Item item)`, with the parameters' names if they are known.
pub(crate) fn method(owner: &TypeDecl, method: &MethodDecl, names: Option<&[String]>) -> String {
    let (class, parameters) = (simple_name(&owner.name), parameters(method, names));
    match method.kind {
        MethodKind::Constructor => format!("{class}{parameters}"),
        kind => {
            let modifier = if kind == MethodKind::Static { "static " } else { "" };
            format!("{modifier}{} {class}.{}{parameters}", ty(&method.result), method.name)
        }
    }
}

pub(crate) fn parameters(method: &MethodDecl, names: Option<&[String]>) -> String {
    let parameter = |(at, parameter)| match names.and_then(|names| names.get(at)) {
        Some(name) => format!("{} {name}", ty(parameter)),
        None => ty(parameter),
    };
    format!("({})", Vec::from_iter(method.parameters.iter().enumerate().map(parameter)).join(", "))
}

pub(crate) fn field(owner: &TypeDecl, field: &FieldDecl) -> String {
    let modifier = if field.is_static { "static " } else { "" };
    format!("{modifier}{} {}.{}", ty(&field.ty), simple_name(&owner.name), field.name)
}

pub(crate) fn ty(written: &TypeRef) -> String {
    match (&written.variable, &written.arguments[..]) {
        (Some(variable), _) => variable.clone(),
        (_, [element]) if written.name.ends_with("[]") => ty(element) + "[]",
        (_, arguments) => format!("{}{}", simple_name(&written.name), generic(arguments.iter().map(ty))),
    }
}

fn generic(arguments: impl Iterator<Item = String>) -> String {
    arguments.reduce(|all, next| format!("{all}, {next}")).map(|all| format!("<{all}>")).unwrap_or_default()
}
