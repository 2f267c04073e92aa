//! Joins the clauses of a call into a filter.

use base::types::{FieldId, MethodDecl, MethodId, MethodKind, TypeId, TypeRef};
use compile::contract::{Test, When};
use ocl::filter::{Filter, Formula, Function, Input, Op, Sort};
use ocl::{Inputs, Slot, Translator};
use report::SpecKind;

use super::binding::bindings;
use super::dispatch::{Check, Checks, Source};
use crate::link::Linkage;

/// What a host makes of a declared type, or `None` if its filters cannot read one.
pub(crate) type SortOf = fn(&TypeRef) -> Option<Sort>;

pub(crate) fn checks(linkage: &Linkage, ty: TypeId, method: MethodId) -> Option<&Checks> {
    linkage.dispatch_of(ty, method).contract.0.as_deref()
}

impl Checks {
    pub fn all_preconditions(&self) -> impl Iterator<Item = &Check> {
        self.preconditions.iter().flat_map(|alternative| &alternative.checks)
    }
}

pub(crate) fn visits(linkage: &Linkage, ty: TypeId, method: MethodId) -> bool {
    checks(linkage, ty, method).is_some_and(|checks| checks.is_visit)
}

pub(crate) fn checks_state_of(linkage: &Linkage, ty: TypeId) -> bool {
    let clauses = bindings(linkage, ty).flat_map(|(contract, _)| linkage.compiled().contracts.clauses_of(contract));
    clauses.into_iter().any(|clause| clause.reads_state && !clause.is_bundled)
}

pub(crate) fn may_sample(linkage: &Linkage, ty: TypeId, method: MethodId) -> bool {
    let program = linkage.compiled();
    let is_bundled = |check: &Check| program.contracts.clauses[check.clause].is_bundled;
    let specs = &linkage.dispatch_of(ty, method).specs;
    specs.iter().all(|&spec| program.spec(spec).kind == SpecKind::Contract)
        && linkage.dispatch_of(ty, method).encloses == 0
        && linkage.types.method(method).result.name != "void"
        && checks(linkage, ty, method).is_some_and(|checks| {
            let is_idle_at_entry =
                checks.captures == 0 && checks.invariants.is_empty() && checks.preconditions.is_empty();
            is_idle_at_entry && !checks.postconditions.is_empty() && checks.postconditions.iter().all(is_bundled)
        })
}

pub(crate) fn filter(linkage: &Linkage, ty: TypeId, method: MethodId, sort_of: SortOf) -> Option<Filter> {
    let (checks, decl, program) = (checks(linkage, ty, method)?, linkage.types.method(method), linkage.compiled());
    let specs = &linkage.dispatch_of(ty, method).specs;
    let is_plain = decl.kind == MethodKind::Instance || (decl.kind == MethodKind::Static && !checks.is_visit);
    let is_always_needed = checks.is_timed || linkage.dispatch_of(ty, method).encloses != 0;
    if !is_plain || is_always_needed || specs.iter().any(|&spec| program.spec(spec).kind != SpecKind::Contract) {
        return None;
    }
    let clause = |check: &Check| &program.contracts.clauses[check.clause];
    let (returns, throws): (Vec<_>, Vec<_>) =
        checks.postconditions.iter().partition(|check| clause(check).when == When::Return);
    if throws.iter().any(|check| clause(check).expr().has_pre()) {
        return None;
    }
    let mut call = Call { linkage, decl, sort_of, slots: &[], at_entry: true, snapshot: Vec::new() };
    // Every alternative must hold, so that there is no reliance on a weaker one to warn of.
    let entry = call.all(ty, checks, checks.invariants.iter().chain(checks.all_preconditions()))?;
    call.at_entry = false;
    let exit = call.all(ty, checks, returns.into_iter().chain(&checks.invariants))?;
    Some(Filter { snapshot: call.snapshot, entry, exit })
}

struct Call<'a> {
    linkage: &'a Linkage,
    decl: &'a MethodDecl,
    sort_of: SortOf,
    /// Those of the clause that is being translated.
    slots: &'a [Source],
    at_entry: bool,
    snapshot: Vec<(FieldId, Sort)>,
}

impl<'a> Call<'a> {
    fn all(&mut self, ty: TypeId, checks: &'a Checks, due: impl Iterator<Item = &'a Check>) -> Option<Formula> {
        let (linkage, mut formula) = (self.linkage, vec![Op::Constant(1)]);
        for check in due {
            self.slots = &checks.layout[check.slots.clone()];
            let mut translator = Translator::new(&linkage.resolver, ty, self);
            formula.extend(match &linkage.compiled().contracts.clauses[check.clause].test {
                Test::Holds(condition) => translator.holds(condition)?,
                Test::Equals { actual, expected } => translator.equals(actual, expected)?,
            });
            if check.outermost_only {
                formula.extend([Op::IsNested, Op::Apply(Function::Or)]);
            }
            formula.push(Op::Apply(Function::And));
        }
        Some(formula)
    }
}

impl Inputs for Call<'_> {
    fn is_self(&self, slot: Slot) -> bool {
        self.decl.kind == MethodKind::Instance && self.slots.get(slot) == Some(&Source::Receiver)
    }

    fn slot(&self, slot: Slot) -> Option<(Input, Sort)> {
        let (input, ty) = match *self.slots.get(slot)? {
            Source::Argument(index) => (Input::Argument(index), self.decl.parameters.get(index)?),
            Source::Outcome => (Input::Result, &self.decl.result),
            Source::Receiver | Source::Unused | Source::Duration(_) => return None,
        };
        Some((input, (self.sort_of)(ty)?))
    }

    fn field(&mut self, field: FieldId, at_pre: bool) -> Option<(Input, Sort)> {
        let sort = (self.sort_of)(&self.linkage.types.field(field).ty)?;
        if !self.at_entry && !at_pre {
            return Some((Input::Field(field), sort));
        }
        let index = self.snapshot.iter().position(|&(kept, _)| kept == field).unwrap_or_else(|| {
            self.snapshot.push((field, sort));
            self.snapshot.len() - 1
        });
        Some((Input::Kept(index), sort))
    }
}
