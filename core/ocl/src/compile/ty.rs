//! Compiles a type as it is written.

use crate::{CollectionKind, Scope, Type, TypeSyntax, Unit};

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
