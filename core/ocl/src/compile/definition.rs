//! Compiles a `def`. Its uses find it later, by the receiver's type, so the order of definitions does not matter.

use base::source::Text;

use super::pre::Source;
use super::{Compiler, Local};
use crate::tree::Defined;
use crate::{Scope, Syntax, Type, TypeSyntax, Unit, compile_type};

pub struct Definition<'a> {
    pub name: &'a Text,
    /// An attribute has none, not even an empty list.
    pub parameters: Option<&'a [(Text, Option<TypeSyntax>)]>,
    pub result: Option<&'a TypeSyntax>,
    pub body: &'a Syntax,
}

/// Adds an attribute or an operation to the scope's context. The scope's variables play no part.
/// It says whether the body has a `beneath`.
pub fn define(definition: &Definition<'_>, scope: &Scope, unit: Unit<'_>) -> bool {
    let mut inner = Scope::new(scope.spec, scope.imports.clone());
    (inner.context, inner.trusts_queries) = (scope.context, scope.trusts_queries);
    let mut compiler = Compiler::new(&inner, unit);
    let Some(owner) = scope.context else {
        compiler.refuse(definition.name.span, "a `def` needs a context", None);
        return false;
    };
    let local = |name: &str, ty| Local { name: Some(name.into()), ty, source: Source::unknowable("a parameter") };
    compiler.in_definition = true;
    compiler.locals.push(local("self", Some(Type::Class(owner))));
    for (name, ty) in definition.parameters.unwrap_or_default() {
        let ty = ty.as_ref().map(|ty| compile_type(ty, &inner, compiler.unit.reborrow()));
        compiler.locals.push(local(&name.text, ty));
    }
    let parameters = definition.parameters.map(|_| compiler.locals[1..].iter().map(|it| it.ty.clone()).collect());
    let result = definition.result.map(|ty| compile_type(ty, &inner, compiler.unit.reborrow()));
    let body = compiler.node(definition.body);
    let name = definition.name.text.clone();
    compiler.unit.library.definitions.push(Defined { spec: scope.spec, owner, name, parameters, result, body });
    compiler.asks_beneath
}
