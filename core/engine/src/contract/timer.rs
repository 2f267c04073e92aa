//! Times a call whose postconditions bound `duration`, and keeps their deadlines.

use ocl::Value;
use report::{Blame, Note};

use super::Open;
use crate::frame::{Deadline, Details, Stamp, Step};
use crate::link::contract::{Checks, Source};

#[derive(Clone)]
pub(super) struct Timer {
    start: Stamp,
    /// Each with the index of its clause.
    deadlines: Vec<(usize, Deadline)>,
}

impl Timer {
    /// A call whose caller may not have kept its side gets no deadline, as it may owe nothing.
    #[cold]
    pub fn start(checks: &Checks, open: &Open, step: &mut Step<'_>) -> Option<Box<Self>> {
        let (start, linkage, mut deadlines) = (step.now()?, step.linkage, Vec::new());
        let owed = checks.deadlines.iter().filter(|_| !open.is_excused && open.doubt.is_none());
        for check in owed.map(|&at| &checks.postconditions[at]).filter(|it| open.is_outermost || !it.outermost_only) {
            let clause = &linkage.compiled().contracts.clauses[check.clause];
            let Some(bounds) = clause.deadline.as_ref().filter(|_| step.work_on(clause.spec)) else { continue };
            let (types, frame) = (&linkage.types, &open.frame);
            let receiver = frame.receiver.map(|receiver| types.object_label(receiver));
            let owner = receiver.as_deref().unwrap_or_else(|| types.type_label(frame.method.owner));
            let when = Note::plain("when", [format!("{owner}.{} was called", types.method(frame.method).name)]);
            let mut details = Details { blame: Some(Blame::Callee), notes: vec![when], ..Details::default() };
            details.data.instance.extend(receiver);
            let deadline = step.set_deadline((clause.spec, bounds), start, frame.place, details);
            deadlines.extend(deadline.map(|deadline| (check.clause, deadline)));
        }
        Some(Box::new(Self { start, deadlines }))
    }

    /// Puts the call's duration among its values, and [settles](Self::settle) its deadlines.
    #[cold]
    pub fn stop(&self, checks: &Checks, values: &mut [Value], step: &mut Step<'_>) -> Vec<usize> {
        if let Some((running, elapsed)) = step.now().map(|end| self.start.times_until(end)) {
            let value = |nanoseconds| Value::from(i64::try_from(nanoseconds).unwrap_or(i64::MAX));
            for (slot, source) in values.iter_mut().zip(&checks.layout) {
                match source {
                    Source::Running => *slot = value(running),
                    Source::Elapsed => *slot = value(elapsed),
                    _ => {}
                }
            }
        }
        self.settle(step)
    }

    /// Gives the clauses whose deadline has passed. Each has been counted as a violation.
    #[cold]
    pub fn settle(&self, step: &mut Step<'_>) -> Vec<usize> {
        let mut late = Vec::new();
        for &(index, deadline) in &self.deadlines {
            let clause = &step.linkage.compiled().contracts.clauses[index];
            if !step.work_on(clause.spec) {
                step.cancel(deadline);
            } else if step.settle(deadline) {
                step.reach(clause.element);
                late.push(index);
            }
        }
        late
    }
}
