//! Lists the clauses of a call for the short way through the monitor, if they all are lowered and read only fields.

use std::ops::Range;
use std::sync::Arc;

use base::names::SpecId;
use base::types::{FieldId, MethodId, TypeId};
use compile::ElementId;
use compile::contract::When;
use ocl::Lowered;
use report::SpecKind;

use super::dispatch::{Check, Checks, Source};
use crate::link::{Dispatch, Linkage};

/// What is due at an outermost call that returns.
#[derive(Debug)]
pub(crate) struct Plain {
    /// These five are those of its [`Checks`], so that a call need not look those up.
    pub layout: Vec<Source>,
    pub is_visit: bool,
    pub pins: bool,
    pub looks_back: bool,
    pub has_neighbours: bool,

    pub entry: Vec<Due>,
    /// The field of each cell of `@pre`, with the spec that takes it.
    pub captures: Vec<(SpecId, FieldId)>,
    pub exit: Vec<Due>,
    /// The places of `result` among the call's values.
    pub outcomes: Vec<usize>,
}

#[derive(Debug)]
pub(crate) struct Due {
    pub spec: SpecId,
    pub element: ElementId,
    pub slots: Range<usize>,
    pub captured: Range<usize>,
    pub test: Lowered,
}

impl Dispatch {
    pub(crate) fn plain(&self, linkage: &Linkage, called: (TypeId, MethodId)) -> Option<Arc<Plain>> {
        let checks = self.contract.0.as_deref()?;
        checks.plain.get_or_init(|| plain(linkage, self, checks, called).map(Arc::new)).clone()
    }
}

#[cold]
fn plain(linkage: &Linkage, dispatch: &Dispatch, checks: &Checks, called: (TypeId, MethodId)) -> Option<Plain> {
    let program = linkage.compiled();
    let is_for_contracts_alone = dispatch.specs.iter().all(|&spec| program.spec(spec).kind == SpecKind::Contract)
        && dispatch.sequence.is_empty()
        && dispatch.state.is_empty()
        && dispatch.activity.0.is_empty();
    if !is_for_contracts_alone || checks.is_constructor || checks.is_timed || !checks.skipped.is_empty() {
        return None;
    }
    let clause = |check: &Check| &program.contracts.clauses[check.clause];
    let due = |check: &Check| {
        let test = check.direct(linkage, called).test.clone().filter(|test| !test.asks_queries())?;
        let (slots, captured) = (check.slots.clone(), check.captured.clone());
        Some(Due { spec: clause(check).spec, element: clause(check).element, slots, captured, test })
    };
    let mut captures = Vec::new();
    for check in checks.postconditions.iter().filter(|check| !check.captured.is_empty()) {
        captures
            .extend(check.direct(linkage, called).captures.as_ref()?.iter().map(|&field| (clause(check).spec, field)));
    }
    let returns = checks.postconditions.iter().filter(|check| clause(check).when == When::Return);
    let is_read = |slot: &usize| checks.layout[*slot] == Source::Outcome;
    let Checks { is_visit, pins, looks_back, has_neighbours, .. } = *checks;
    Some(Plain {
        layout: checks.layout.clone(),
        is_visit,
        pins,
        looks_back,
        has_neighbours,
        // Every alternative must hold, so that there is no reliance on a weaker one to warn of.
        entry: checks.invariants.iter().chain(checks.all_preconditions()).map(due).collect::<Option<_>>()?,
        captures,
        exit: returns.chain(&checks.invariants).map(due).collect::<Option<_>>()?,
        outcomes: (0..checks.layout.len()).filter(is_read).collect(),
    })
}
