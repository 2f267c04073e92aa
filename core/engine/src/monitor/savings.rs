//! Counts the checks of calls that a host has kept from the monitor.

use base::host::NoHost;
use base::types::{MethodId, TypeId};
use compile::contract::{Clause, When};
use ocl::filter::Passed;

use super::{Monitor, ThreadMonitor};
use crate::frame::Step;
use crate::link::contract::checks;
use crate::link::state::Part;

impl Monitor {
    /// Counts the calls of a method on a type that its [`Filter`](ocl::filter::Filter) has passed on a thread, or
    /// that the host has left out.
    pub fn count_passed(&self, thread: &mut ThreadMonitor, ty: TypeId, method: MethodId, passed: Passed) {
        let mut host = NoHost;
        let mut step = Step::new(&self.linkage, &self.deadlines, &mut host, &mut thread.ledger);
        count_filtered(ty, method, passed, &mut step);
        count_postponed(ty, method, passed.outermost, &mut step);
    }
}

/// Counts what the monitor would have counted for those calls.
fn count_filtered(ty: TypeId, method: MethodId, passed: Passed, step: &mut Step<'_>) {
    let linkage = step.linkage;
    let Some(checks) = checks(linkage, ty, method) else { return };
    let is_sampled = linkage.may_sample(ty, method);
    let at_both_ends = checks.invariants.iter().chain(&checks.invariants);
    for check in at_both_ends.chain(checks.all_preconditions()).chain(&checks.postconditions) {
        let Clause { spec, element, when, .. } = linkage.compiled().contracts.clauses[check.clause];
        if !matches!(when, When::Throw(_)) && step.work_on(spec) {
            let times = passed.outermost + if check.outermost_only { 0 } else { passed.nested };
            if is_sampled {
                step.leave_out(spec, times);
            } else {
                step.pass_filtered(spec, times);
                step.reach_times(element, times);
            }
        }
    }
}

/// Counts calls that were kept aside, for the machines in which they would have started an instance.
fn count_postponed(ty: TypeId, method: MethodId, times: u64, step: &mut Step<'_>) {
    let linkage = step.linkage;
    let parts = &linkage.dispatch_of(ty, method).state.parts;
    let starts = |part: &Part| part.creating != 0 || part.constructs;
    for part in parts.iter().filter(|part| starts(part) || !parts.iter().any(starts)) {
        let spec = linkage.compiled().machines.0[part.machine].spec;
        if step.work_on(spec) {
            step.leave_out(spec, times);
        }
    }
}
