//! Works out, once for each method and type of receiver, which clauses a call is checked against.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use base::names::SpecId;
use base::plan::Plan;
use base::types::{MethodDecl, MethodId, MethodKind, Origin, TypeId, TypeKind, ValueKind};
use compile::contract::{Clause, Contract, FIRST_PARAMETER, OUTCOME, SELF, When};

use super::binding::{Binding, bindings};
use super::direct::Direct;
use super::plain::Plain;
use super::proxies;
use crate::link::{Linkage, Watch};

/// What to do at a call of one method on one type of receiver. Most have nothing to do.
#[derive(Debug)]
pub(crate) struct Dispatch(pub(crate) Option<Box<Checks>>);

impl Dispatch {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Checks {
    /// Where each of the call's values comes from. A clause's variables are a stretch of them.
    pub layout: Vec<Source>,
    pub is_constructor: bool,
    /// The call must be known to other calls on the object, on this thread or another.
    pub is_visit: bool,
    /// Some contract that watches it is not bundled.
    pub is_users: bool,
    /// Checked around an outermost call, or after an outermost constructor.
    pub invariants: Vec<Check>,
    /// One of those that are no rules must hold, and every rule. The rules come last.
    pub preconditions: Vec<Alternative>,
    pub postconditions: Vec<Check>,
    /// How many `@pre` values the postconditions take.
    pub captures: usize,
    /// Clauses ask about the call's objects after its entry.
    pub pins: bool,
    /// A postcondition looks into objects, which other threads may call meanwhile.
    pub looks_back: bool,
    /// One of those is not bundled, so the call also visits the objects that it looks into.
    pub has_neighbours: bool,
    /// A constructor of a class whose invariants must wait if a framework calls it.
    pub may_be_filled: bool,
    /// The receiver is a proxy, and these specs have clauses that are not checked on it.
    pub skipped: Vec<SpecId>,
    /// It has no target, and takes the other clauses.
    is_stateless: bool,
    /// A postcondition bounds `duration`.
    pub is_timed: bool,
    /// The postconditions that have a deadline, as indexes.
    pub deadlines: Vec<usize>,
    /// It is worked out at the first call.
    pub plain: OnceLock<Option<Arc<Plain>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Unused,
    Receiver,
    Outcome,
    Argument(usize),
    /// The call's nanoseconds, counted in one of the three ways of `Stamp::times_until`.
    Duration(usize),
}

#[derive(Debug)]
pub(crate) struct Check {
    /// An index into the program's clauses.
    pub clause: usize,
    pub slots: Range<usize>,
    pub captured: Range<usize>,
    pub outermost_only: bool,
    /// It has yet to be evaluated, and the host to be told which objects it looks into.
    pub is_new: AtomicBool,
    pub direct: OnceLock<Direct>,
}

/// The preconditions that one type has for the method, or the rules of one contract.
#[derive(Debug)]
pub(crate) struct Alternative {
    /// For rules, the index of their contract's first clause.
    pub rule: Option<usize>,
    pub ty: TypeId,
    pub checks: Vec<Check>,
}

/// Adds the values that it needs to `watch`, and the specs that have work at the call to `specs`.
pub(crate) fn dispatch(
    linkage: &Linkage,
    ty: TypeId,
    method: MethodId,
    watch: &mut Watch,
    specs: &mut Vec<SpecId>,
) -> Dispatch {
    let (mut checks, before) = (Checks::default(), specs.len());
    let decl = linkage.types.method(method);
    checks.is_constructor = decl.kind == MethodKind::Constructor;
    (checks.skipped, checks.is_stateless) =
        (proxies::skipped_specs(linkage, ty, method), linkage.types.decl(ty).has_no_target);
    for (contract, binding @ &Binding { context, .. }) in bindings(linkage, ty) {
        // Every class inherits from the platform's core, and a probe there would be run by the whole program.
        let is_basic =
            method.owner != ty && linkage.types.platform().is_ubiquitous(&linkage.types.decl(method.owner).name);
        let selected =
            contract.operation.as_ref().and_then(|operation| operation.selects(&linkage.types, context, ty, method));
        let hidden = selected.filter(|_| !is_basic || linkage.types.decl(context).origin != Origin::Platform);
        let is_visit = !is_basic && must_see(linkage, contract, binding, ty, method);
        if let Some(hidden) = hidden {
            checks.add_operation(linkage, contract, context, hidden, watch);
        } else if !is_visit {
            continue;
        } else if contract.operation.is_none() && (!is_internal(linkage, decl) || decl.kind == MethodKind::Constructor)
        {
            checks.add_invariants(linkage, contract, decl.kind);
        }
        checks.is_visit |= is_visit;
        checks.is_users |= clauses(linkage, contract).iter().any(|clause| !clause.is_bundled);
        if !specs.contains(&contract.spec) {
            specs.push(contract.spec);
        }
    }
    // What it does to its object could explain why a postcondition of some other call fails.
    let is_change = specs.len() > before && decl.kind == MethodKind::Instance && decl.writes_fields;
    checks.is_visit |= is_change && !checks.is_visit && linkage.compiled().contracts.clauses.iter().any(looks_back);
    checks.preconditions.sort_by_key(|alternative| (alternative.rule, alternative.ty));
    // Counting a mock's call is no reason to watch it.
    Dispatch((specs.len() > before || !checks.skipped.is_empty()).then(|| Box::new(checks)))
}

/// Adds to a type's plan what the dispatches do not say.
pub(crate) fn plan(linkage: &Linkage, ty: TypeId, plan: &mut Plan) {
    let decl = linkage.types.decl(ty);
    for (contract, binding) in bindings(linkage, ty) {
        let takes_pre = clauses(linkage, contract).iter().any(|clause| clause.expr().has_pre());
        plan.waits |= takes_pre || binding.follows_state;
        plan.inside_platform |= decl.origin == Origin::Platform && decl.kind != TypeKind::Interface;
    }
}

impl Dispatch {
    /// Whether the bundled contracts alone watch the call, and only for the sake of the calls beneath and beside it.
    pub fn is_bundled_visit(&self) -> bool {
        let is_visit =
            |it: &Checks| it.invariants.is_empty() && it.preconditions.is_empty() && it.postconditions.is_empty();
        self.0.as_deref().is_some_and(|checks| !checks.is_users && is_visit(checks))
    }
}

impl Checks {
    fn add_invariants(&mut self, linkage: &Linkage, contract: &Contract, kind: MethodKind) {
        let slot = self.layout.iter().position(|&source| source == Source::Receiver).unwrap_or_else(|| {
            self.layout.push(Source::Receiver);
            self.layout.len() - 1
        });
        for (index, clause) in contract.clauses.clone().zip(clauses(linkage, contract)) {
            if clause.when == When::Always || kind == MethodKind::Constructor {
                self.invariants.push(Check {
                    clause: index,
                    slots: slot..slot + 1,
                    captured: 0..0,
                    outermost_only: true,
                    is_new: (!clause.is_bundled).into(),
                    direct: OnceLock::new(),
                });
                self.pins = true;
                self.may_be_filled |= kind == MethodKind::Constructor && !clause.is_bundled;
            }
        }
    }

    fn add_operation(&mut self, linkage: &Linkage, contract: &Contract, ty: TypeId, hidden: usize, watch: &mut Watch) {
        let all = clauses(linkage, contract);
        let start = self.layout.len();
        let arity = contract.operation.as_ref().map_or(0, |operation| operation.arity);
        for slot in 0..FIRST_PARAMETER + arity {
            self.layout.push(match slot {
                _ if !all.iter().any(|clause| clause.reads(slot)) => Source::Unused,
                SELF => Source::Receiver,
                OUTCOME => Source::Outcome,
                _ => {
                    watch.want_argument(hidden + slot - FIRST_PARAMETER);
                    Source::Argument(hidden + slot - FIRST_PARAMETER)
                }
            });
        }
        if all.iter().any(|clause| clause.is_timed) {
            self.layout.extend((0..3).map(Source::Duration));
            self.is_timed = true;
        }
        // Only at its end does a constructor show whether its object is one that the contract leaves out.
        let may_be_left_out = contract.operation.as_ref().is_some_and(|operation| operation.is_constructor)
            && !(contract.except.is_empty() && contract.except_like.is_empty());
        for (index, clause) in contract.clauses.clone().zip(all) {
            if self.is_stateless && !proxies::is_stateless(clause) {
                continue;
            }
            let count = clause.expr().captures();
            let captured = if count == 0 { 0..0 } else { self.captures..self.captures + count };
            self.captures += count;
            self.is_visit |= clause.reads_state;
            let (slots, outermost_only) = (start..self.layout.len(), contract.outermost_only);
            let (is_new, direct) = ((!clause.is_bundled).into(), OnceLock::new());
            let check = Check { clause: index, slots, captured, outermost_only, is_new, direct };
            if clause.when == When::Return && clause.reads(OUTCOME) {
                watch.want_result();
            }
            if clause.when != When::Entry {
                self.pins = true;
                self.looks_back |= clause.expr().asks_host();
                self.has_neighbours |= looks_back(clause);
                if clause.deadline.is_some() && !may_be_left_out {
                    self.deadlines.push(self.postconditions.len());
                }
                self.postconditions.push(check);
            } else {
                self.add_precondition(check, ty, clause.is_rule.then_some(contract.clauses.start));
            }
        }
    }

    fn add_precondition(&mut self, check: Check, ty: TypeId, rule: Option<usize>) {
        match self.preconditions.iter_mut().find(|known| known.rule == rule && (rule.is_some() || known.ty == ty)) {
            // A pattern may fit several of the receiver's types.
            Some(known) if rule.is_some() && known.checks.iter().any(|it| it.clause == check.clause) => {}
            Some(known) => known.checks.push(check),
            None => self.preconditions.push(Alternative { rule, ty, checks: vec![check] }),
        }
    }
}

fn looks_back(clause: &Clause) -> bool {
    matches!(clause.when, When::Return | When::Throw(_)) && !clause.is_bundled && clause.expr().asks_host()
}

fn clauses<'a>(linkage: &'a Linkage, contract: &Contract) -> &'a [Clause] {
    linkage.compiled().contracts.clauses_of(contract)
}

/// Whether the method may meet its object broken.
fn is_internal(linkage: &Linkage, method: &MethodDecl) -> bool {
    method.is_private || (linkage.types.platform().finishes_object(&method.name) && method.parameters.is_empty())
}

/// Whether the contract must know of a call even if it says nothing about that method.
fn must_see(linkage: &Linkage, contract: &Contract, binding: &Binding, ty: TypeId, method: MethodId) -> bool {
    let decl = linkage.types.method(method);
    let is_inherited_from_platform = method.owner != ty && linkage.types.decl(method.owner).origin == Origin::Platform;
    if decl.kind == MethodKind::Static || !decl.is_nameable() || (is_inherited_from_platform && decl.is_private) {
        return false;
    }
    if contract.operation.is_none() || contract.outermost_only {
        // Private methods too: what they call on their object is not an outermost call.
        return !contract.clauses.is_empty();
    }
    // Another thread's call could explain a failure, unless it cannot change anything.
    let holds_objects =
        || linkage.types.fields(ty).any(|(_, field)| !field.is_static && field.ty.kind == ValueKind::Object);
    decl.kind == MethodKind::Instance
        && !decl.is_private
        && !is_inherited_from_platform
        && binding.follows_state
        && (decl.writes_fields || holds_objects())
}
