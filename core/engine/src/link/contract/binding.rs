//! Which contracts bind the objects of a type.

use base::names::{dotted, glob, simple_name};
use base::platform::Builtin;
use base::types::{MethodKind, Origin, TypeId, TypeKind};
use compile::contract::Contract;
use once_cell::race::OnceBox;

use crate::link::Linkage;

/// Worked out once for a type, since each of its methods asks.
#[derive(Default)]
pub(crate) struct Bindings(OnceBox<Box<[Binding]>>);

pub(crate) struct Binding {
    index: usize,
    /// The most general type that the contract's context means.
    pub context: TypeId,
    /// The contract speaks of an object's state, and gives reason to think that it changes.
    pub follows_state: bool,
}

/// In the order written.
pub(crate) fn bindings(linkage: &Linkage, ty: TypeId) -> impl Iterator<Item = (&Contract, &Binding)> {
    let specs = &linkage.compiled().contracts;
    let bind = |(index, contract): (usize, &Contract)| {
        let is_pattern = linkage.compiled().names.get(contract.context).is_pattern();
        let operation = contract.operation.as_ref().filter(|_| is_pattern);
        let is_context = |&one: &TypeId| {
            linkage.types.ty(one).named.contains(&contract.context)
                && operation.is_none_or(|operation| operation.methods_on(&linkage.types, one, ty).next().is_some())
        };
        let context = linkage.types.ty(ty).ancestors.iter().copied().filter(is_context).min()?;
        let follows_state = !linkage.types.decl(ty).has_no_target && follows_state(linkage, contract, context);
        binds(linkage, contract, ty).then_some(Binding { index, context, follows_state })
    };
    let find = || Box::new(specs.on(&linkage.types.ty(ty).covered_by).filter_map(bind).collect());
    linkage
        .dispatches
        .contracts(ty)
        .0
        .get_or_init(find)
        .iter()
        .map(|binding| (&specs.contracts[binding.index], binding))
}

/// Whether a contract whose context covers the type applies to it.
pub(crate) fn binds(linkage: &Linkage, contract: &Contract, ty: TypeId) -> bool {
    let decl = linkage.types.decl(ty);
    let is_named_outright =
        || linkage.types.ty(ty).named.contains(&contract.context) && !linkage.types.is(ty, Builtin::Object);
    let is_left_out = |&one: &TypeId| {
        let name = dotted(&linkage.types.decl(one).name);
        let fits = |pattern: &String| glob(pattern, if pattern.contains('.') { &name } else { simple_name(&name) });
        contract.except_like.iter().any(fits)
    };
    (decl.kind != TypeKind::Proxy || (decl.has_no_target && super::proxies::binds_without_target(linkage, contract)))
        && !linkage.types.is_excluded(ty)
        && (decl.origin != Origin::Platform || is_named_outright())
        && !contract.except.iter().any(|&name| linkage.types.covers(name, ty))
        && (contract.except_like.is_empty() || !linkage.types.ty(ty).ancestors.iter().any(is_left_out))
}

/// Whether the contract that a clause belongs to binds objects of a type.
pub(crate) fn binds_clause(linkage: &Linkage, clause: usize, ty: TypeId) -> bool {
    bindings(linkage, ty).any(|(contract, _)| contract.clauses.contains(&clause))
}

/// A contract on a platform type binds so many classes that only `@pre` is reason enough.
fn follows_state(linkage: &Linkage, contract: &Contract, context: TypeId) -> bool {
    let mut stateful = linkage.compiled().contracts.clauses_of(contract).iter().filter(|clause| clause.reads_state);
    let Some(operation) = &contract.operation else { return stateful.next().is_some() };
    let is_own = linkage.types.decl(context).origin != Origin::Platform;
    stateful.any(|clause| is_own || clause.expr().has_pre())
        && operation
            .methods(&linkage.types, context)
            .any(|(id, _)| linkage.types.method(id).kind == MethodKind::Instance)
}
