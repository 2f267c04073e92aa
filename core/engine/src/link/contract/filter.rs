//! Joins the clauses of a call into a filter.

use base::types::{MethodDecl, MethodId, MethodKind, TypeId, TypeRef};
use compile::contract::{Test, When};
use ocl::filter::{Filter, Formula, Function, Getter, Input, Op, Reading, Sort, Way};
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
    let (snapshot, at_exit, neighbours) = Default::default();
    let mut call =
        Call { linkage, decl, sort_of, slots: &[], is_bundled: false, at_entry: true, snapshot, at_exit, neighbours };
    // Every alternative must hold, so that there is no reliance on a weaker one to warn of.
    let entry = call.all(ty, checks, checks.invariants.iter().chain(checks.all_preconditions()))?;
    call.at_entry = false;
    let exit = call.all(ty, checks, returns.into_iter().chain(&checks.invariants))?;
    for source in checks.layout.iter().filter(|_| checks.has_neighbours) {
        if let Source::Argument(index) = *source
            && sort_of(decl.parameters.get(index)?) == Some(Sort::Reference)
        {
            position(&mut call.neighbours, Input::Argument(index));
        }
    }
    let Call { snapshot, at_exit, neighbours, .. } = call;
    Some(Filter { snapshot, entry, at_exit, exit, neighbours, looks_back: checks.has_neighbours })
}

struct Call<'a> {
    linkage: &'a Linkage,
    decl: &'a MethodDecl,
    sort_of: SortOf,
    /// These two are of the clause that is being translated.
    slots: &'a [Source],
    is_bundled: bool,
    at_entry: bool,
    snapshot: Vec<Reading>,
    at_exit: Vec<Reading>,
    neighbours: Vec<Input>,
}

impl<'a> Call<'a> {
    fn all(&mut self, ty: TypeId, checks: &'a Checks, due: impl Iterator<Item = &'a Check>) -> Option<Formula> {
        let (linkage, mut formula) = (self.linkage, vec![Op::Constant(1)]);
        for check in due {
            let clause = &linkage.compiled().contracts.clauses[check.clause];
            (self.slots, self.is_bundled) = (&checks.layout[check.slots.clone()], clause.is_bundled);
            formula.extend(translate(&clause.test, Translator::new(&linkage.resolver, ty, self))?);
            if check.outermost_only {
                formula.extend([Op::IsNested, Op::Apply(Function::Or)]);
            }
            formula.push(Op::Apply(Function::And));
        }
        Some(formula)
    }
}

pub(super) fn translate(test: &Test, mut translator: Translator<'_, impl Inputs>) -> Option<Formula> {
    match test {
        Test::Holds(condition) => translator.holds(condition),
        Test::Equals { actual, expected } => translator.equals(actual, expected),
    }
}

/// Where a value of the call comes from, with its declared type.
pub(super) fn input(source: Source, decl: &MethodDecl) -> Option<(Input, Option<&TypeRef>)> {
    match source {
        Source::Receiver if decl.kind == MethodKind::Instance => Some((Input::Receiver, None)),
        Source::Argument(index) => Some((Input::Argument(index), Some(decl.parameters.get(index)?))),
        Source::Outcome => Some((Input::Result, Some(&decl.result))),
        Source::Receiver | Source::Unused | Source::Duration(_) => None,
    }
}

/// It is added if need be.
pub(super) fn position<T: PartialEq>(all: &mut Vec<T>, item: T) -> usize {
    all.iter().position(|known| *known == item).unwrap_or_else(|| {
        all.push(item);
        all.len() - 1
    })
}

impl Inputs for Call<'_> {
    fn sort(&self, ty: &TypeRef) -> Option<Sort> {
        (self.sort_of)(ty)
    }

    fn slot(&self, slot: Slot) -> Option<(Input, Option<&TypeRef>)> {
        input(*self.slots.get(slot)?, self.decl)
    }

    fn reading(&mut self, reading: Reading, at_pre: bool) -> Option<Input> {
        // A host may withhold the answers to a bundled clause, which then counts as left out and not as passed.
        if self.is_bundled && !matches!(reading.way, Way::Own(Getter::Field(_))) {
            return None;
        }
        if let Some(subject) = reading.way.subject().filter(|_| at_pre) {
            position(&mut self.neighbours, subject);
        }
        Some(match self.at_entry || at_pre {
            true => Input::Kept(position(&mut self.snapshot, reading)),
            false => Input::Fresh(position(&mut self.at_exit, reading)),
        })
    }
}
