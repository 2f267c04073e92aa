//! What contracts make of a call that a proxy answers itself.
//!
//! A proxy has no state that a clause could read. One with no target, such as a Spring Data repository, is the only
//! implementation there is, so it is held to the clauses about arguments and result. A mock is held to none, and its calls
//! are counted, so that a suite which mocks everything does not look as if it had checked something.

use base::names::SpecId;
use base::types::{MethodId, TypeId, TypeKind};
use compile::contract::{Clause, Contract, SELF, When};

use crate::link::Linkage;

/// Whether the contract applies to a proxy with no target. A postcondition is owed only if the precondition held, so
/// all of that must be checkable.
pub(super) fn binds_without_target(linkage: &Linkage, contract: &Contract) -> bool {
    let clauses = linkage.compiled().contracts.clauses_of(contract);
    contract.operation.is_some()
        && clauses.iter().any(is_stateless)
        && clauses.iter().all(|clause| clause.when != When::Entry || is_stateless(clause))
}

pub(super) fn is_stateless(clause: &Clause) -> bool {
    !clause.is_bundled && !clause.reads(SELF)
}

/// The user's specs that have a clause for this call, which is not checked since a proxy answers it.
pub(crate) fn skipped_specs(linkage: &Linkage, ty: TypeId, method: MethodId) -> Vec<SpecId> {
    let (types, specs) = (&linkage.types, &linkage.compiled().contracts);
    if types.decl(ty).kind != TypeKind::Proxy {
        return Vec::new();
    }
    let is_skipped = |contract: &&Contract| {
        let clauses = specs.clauses_of(contract);
        let mut contexts =
            types.ty(ty).ancestors.iter().filter(|&&one| types.ty(one).named.contains(&contract.context));
        let is_checked = types.decl(ty).has_no_target && clauses.iter().all(is_stateless);
        let is_its = |operation: &compile::contract::Operation| {
            contexts.any(|&context| operation.selects(types, context, ty, method).is_some())
        };
        !is_checked
            && clauses.iter().any(|clause| !clause.is_bundled)
            && contract.operation.as_ref().is_some_and(is_its)
    };
    let mut skipped =
        Vec::from_iter(specs.on(&types.ty(ty).covered_by).map(|it| it.1).filter(is_skipped).map(|it| it.spec));
    skipped.sort_unstable();
    skipped.dedup();
    skipped
}
