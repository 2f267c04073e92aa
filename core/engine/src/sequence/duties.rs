//! Checks guards and state invariants when the event that they wait for comes.

use compile::sequence::graph::{Invariant, Kind, Lifelines};
use ocl::{FaultKind, Value};

use super::alternative::{Alternative, Duty, InstanceId, StrandId, Task};
use super::matcher::{Failure, Matcher};

impl Matcher<'_, '_> {
    /// Checks and drops the strand's invariants that `is_due` picks.
    pub fn check_invariants(
        &mut self,
        alt: &mut Alternative,
        strand: StrandId,
        is_due: impl Fn(&Self, &Alternative, &Duty, &Invariant) -> bool,
    ) -> Result<(), Failure> {
        let mut at = 0;
        while let Some(&duty) = alt.duties.get(at) {
            if let Task::Invariant(node) = duty.task
                && let Kind::Invariant(invariant) = &self.specs.nodes[node].kind
                && owes(alt, strand, &duty)
                && is_due(self, alt, &duty, invariant)
            {
                alt.duties.remove(at);
                if !self.is_absent(alt, duty.instance, invariant)
                    && !self.env().test(&invariant.condition, alt.slots(duty.instance))?
                {
                    return Err(Failure::Invariant(node, duty.instance));
                }
            } else {
                at += 1;
            }
        }
        Ok(())
    }

    /// Checks the invariants on the lifelines at the ends of an arrow.
    pub fn touch(&mut self, alt: &mut Alternative, strand: StrandId, ends: Lifelines) -> Result<(), Failure> {
        let instance = alt.strands[strand].instance;
        self.check_invariants(alt, strand, |matcher, alt, duty, invariant| {
            if duty.instance == instance {
                return invariant.over.meets(ends);
            }
            let objects = alt.slots(instance).iter().enumerate().take(Lifelines::MOST).filter(|&(id, _)| ends.has(id));
            let mut objects = objects.filter_map(|(_, value)| value.as_object());
            objects.any(|object| matcher.holders(alt, duty.instance, object.id).any(|id| invariant.over.has(id)))
        })
    }

    /// Checks and drops the strand's guards that `is_due` picks.
    pub fn check_guards(
        &mut self,
        alt: &mut Alternative,
        strand: StrandId,
        is_due: impl Fn(&Self, &Alternative, &Duty) -> bool,
    ) -> Result<(), Failure> {
        let mut at = 0;
        while let Some(&duty) = alt.duties.get(at) {
            if matches!(duty.task, Task::Guard(_) | Task::Passed(..))
                && owes(alt, strand, &duty)
                && is_due(self, alt, &duty)
            {
                alt.duties.remove(at);
                self.check_guard(alt, &duty)?;
            } else {
                at += 1;
            }
        }
        Ok(())
    }

    /// Whether the guards that a lost alternative had still to check speak against it.
    pub fn is_implausible(&mut self, alt: &Alternative) -> bool {
        alt.duties.iter().any(|duty| self.check_guard(alt, duty).is_err_and(|failure| failure.is_violation()))
    }

    fn check_guard(&mut self, alt: &Alternative, duty: &Duty) -> Result<(), Failure> {
        let (Task::Guard(guard) | Task::Passed(guard, _)) = duty.task else { return Ok(()) };
        let condition = &self.specs.guards[guard].condition;
        match (duty.task, self.env().test(condition, alt.slots(duty.instance))) {
            (Task::Guard(_), Ok(false)) => Err(Failure::Guard(guard, duty.instance)),
            (Task::Passed(_, true), Ok(true)) => Err(Failure::Passed(guard, duty.instance)),
            (Task::Passed(_, false), Ok(true)) => Err(Failure::Unsure(guard)),
            (Task::Passed(..), Err(fault)) if fault.kind() == FaultKind::Invalid => Ok(()),
            (_, result) => result.map(drop).map_err(Failure::Fault),
        }
    }

    /// Whether the invariant is about an object that the scenario never met, a mock, or one of an excluded class.
    fn is_absent(&self, alt: &Alternative, instance: InstanceId, invariant: &Invariant) -> bool {
        let linkage = self.step.linkage;
        let is_unbound = |&slot: &usize| {
            slot < Lifelines::MOST
                && invariant.over.has(slot)
                && match &alt.slots(instance)[slot] {
                    Value::Object(object) => linkage.types.is_excluded(object.ty) || linkage.types.is_mock(object.ty),
                    value => *value == Value::Null || (*value == Value::Unknown && alt.status.has_skipped),
                }
        };
        invariant.condition.reads().iter().any(is_unbound)
    }
}

/// A `finally` out of its place does not settle what the rest of the diagram has left open.
fn owes(alt: &Alternative, strand: StrandId, duty: &Duty) -> bool {
    alt.descends(strand, duty.strand) && alt.status.detour.is_none_or(|detour| alt.descends(duty.strand, detour))
}
