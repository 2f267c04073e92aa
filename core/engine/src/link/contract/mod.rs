//! Checks contracts against the types that they name, and says which call sites they need.

mod at_entry;
mod binding;
mod direct;
mod dispatch;
mod filter;
mod plain;
mod proxies;

pub use at_entry::AtEntry;
pub(crate) use binding::{Bindings, binds_clause};
pub(crate) use dispatch::{Alternative, Check, Checks, Dispatch, Source, dispatch, plan};
pub(crate) use filter::{SortOf, checks, checks_state_of, filter, may_sample, visits};
pub(crate) use plain::{Due, Plain};

use base::diagnostic::Diagnostic;
use base::plan::Reach;
use base::problems::{Problem, Problems};
use base::types::{MethodDecl, TypeId, ValueKind};
use compile::Compiled;
use compile::contract::{Clause, Contract, FIRST_PARAMETER, OUTCOME, Operation, SELF, When};
use hashbrown::HashMap;
use ocl::Known;

use self::binding::binds;
use crate::link::Linkage;

/// Checks the specs that name a newly declared type against its members.
pub(crate) fn link(linkage: &Linkage, ty: TypeId, problems: &mut Problems) {
    let program = linkage.compiled();
    for (_, contract) in program.contracts.on(&linkage.types.ty(ty).named) {
        let clauses = program.contracts.clauses_of(contract);
        let is_pattern = program.names.get(contract.context).is_pattern();
        if is_pattern && !binds(linkage, contract, ty) {
            continue;
        }
        let Some(operation) = &contract.operation else {
            clauses
                .iter()
                .flat_map(Clause::exprs)
                .for_each(|expr| problems.extend(expr.check(&linkage.resolver, &[(SELF, Known::Type(ty))])));
            continue;
        };
        let mut checked = Vec::new();
        for (id, hidden) in operation.methods(&linkage.types, ty) {
            // An overridden method says less about its types than the one that took its place.
            if !checked.iter().any(|&nearer| linkage.types.overrides(ty, nearer, id)) {
                check_operation(linkage, contract, operation, ty, linkage.types.method(id), hidden, problems);
                checked.push(id);
            }
        }
        // A pattern stands for those of its types that have the operation.
        if checked.is_empty() && !is_pattern && linkage.types.is_whole(ty) {
            // The annotation may be on a subtype's methods.
            let missing = match operation.signature().is_annotated() {
                true => operation.signature().missing(&linkage.types, ty),
                false => Some(operation.missing(&linkage.types, ty)),
            };
            problems.extend(missing.map(|missing| Problem::Refusal(contract.spec, missing)));
        }
    }
}

fn check_operation(
    linkage: &Linkage,
    contract: &Contract,
    operation: &Operation,
    ty: TypeId,
    method: &MethodDecl,
    hidden: usize,
    problems: &mut Problems,
) {
    let returns = &method.result;
    let is_void = returns.kind == ValueKind::Void && !operation.is_constructor;
    if let Some((written, span)) = operation.result.filter(|_| !operation.is_constructor) {
        let fits = [written, ValueKind::Object].contains(&returns.kind)
            || (written, returns.kind) == (ValueKind::Real, ValueKind::Integer);
        if !fits {
            let actual = if is_void { "nothing" } else { &returns.name };
            problems.push(Problem::Advice(Diagnostic::warning(span, format!("`{}` returns {actual}", method.name))));
        }
    }
    for clause in linkage.compiled().contracts.clauses_of(contract) {
        let parameters = method.parameters.iter().skip(hidden).take(operation.arity).map(Known::Declared);
        let mut known: Vec<_> = (FIRST_PARAMETER..).zip(parameters).chain([(SELF, Known::Type(ty))]).collect();
        if clause.when == When::Return && clause.reads(OUTCOME) {
            if is_void {
                let message = format!("`{}` returns nothing, so there is no `result`", method.name);
                problems.push(Problem::Refusal(contract.spec, Diagnostic::error(clause.span, message)));
                continue;
            }
            known.push((OUTCOME, if operation.is_constructor { Known::Type(ty) } else { Known::Declared(returns) }));
        }
        clause.exprs().for_each(|expr| problems.extend(expr.check(&linkage.resolver, &known)));
    }
}

pub(crate) fn reach(program: &Compiled, reach: &mut Reach) {
    let specs = &program.contracts;
    let mut demanding = HashMap::new();
    for contract in &specs.contracts {
        let Some(operation) = contract.operation.as_ref().filter(|operation| !operation.is_constructor) else {
            continue;
        };
        let signature = operation.signature();
        if signature.has_only_annotations() {
            continue;
        }
        signature.add_to(&mut reach.through_interfaces);
        let context = &program.names.get(contract.context).text;
        if program.names.platform.has_intrinsics(context) {
            signature.add_to(&mut reach.everywhere);
        }
        // Only where two types have a precondition can a call meet one that its static type does not promise.
        if specs.clauses_of(contract).iter().any(|clause| clause.when == When::Entry) {
            let first = *demanding.entry(signature.methods().name.clone()).or_insert(contract.context);
            if first != contract.context {
                signature.add_to(&mut reach.everywhere);
            }
        }
    }
}
