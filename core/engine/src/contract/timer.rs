//! Times a call whose postconditions bound `duration`, and keeps their deadlines.

use ocl::Value;
use report::{Blame, Note};

use super::Open;
use crate::frame::{Deadline, Details, Stamp, Step, method_label};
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
            let context = &linkage.compiled().spec(clause.spec).name;
            let method = (context.contains(['*', '@']) || context.ends_with("::_")).then_some(frame.method);
            let named = method.map(|method| bounds.naming(&context.replace("::", "."), &method_label(linkage, method)));
            let bounds = named.as_ref().unwrap_or(bounds);
            let deadline = step.set_deadline((clause.spec, bounds), start, (method, frame.place), details);
            deadlines.extend(deadline.map(|deadline| (check.clause, deadline)));
        }
        Some(Box::new(Self { start, deadlines }))
    }

    /// Puts the call's duration among its values, and [settles](Self::settle) its deadlines.
    #[cold]
    pub fn stop(&self, checks: &Checks, values: &mut [Value], step: &mut Step<'_>) -> Vec<usize> {
        if let Some(times) = step.now().map(|end| self.start.times_until(end)) {
            let value = |nanoseconds| Value::from(i64::try_from(nanoseconds).unwrap_or(i64::MAX));
            for (slot, source) in values.iter_mut().zip(&checks.layout) {
                if let Source::Duration(nth) = *source {
                    *slot = value(times[nth]);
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

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use base::event::{Call, Datum, Event, ThreadId, Time};
    use base::host::NoHost;
    use base::limits::Limits;
    use base::source::Source;
    use base::types::MethodId;
    use compile::Compiler;
    use report::Verdict;

    use crate::{Linkage, Monitor};

    /// Whether a call keeps the clause under `time-scale=10`, if it runs and is held up for so many milliseconds.
    fn keeps(clause: &str, running: u64, paused: u64) -> bool {
        let mut limits = Limits::default();
        limits.set("time-scale=10").expect("a scale");
        let spec = Source::new("a.ocl", format!("context Api::quote()\n  post: {clause}"));
        let linkage = Arc::new(Linkage::new(Arc::new(Compiler::default().limits(limits).compile(&[spec]))));
        let owner = crate::fixtures::declare(&linkage, r#"{"type":"Api","methods":["static quote()"]}"#);
        let monitor = Monitor::new(linkage);
        let mut thread = monitor.new_thread(ThreadId(1));
        thread.set_time(Some(Time(0)));
        monitor.feed_thread(&mut thread, &Event::Call(Call::new(MethodId { owner, index: 0 }, None, &[])), &mut NoHost);
        thread.set_time(Some(Time(running * 1_000_000)));
        thread.set_paused(paused * 1_000_000, 0);
        monitor.feed_thread(&mut thread, &Event::Return(Datum::Null), &mut NoHost);
        assert_eq!(monitor.next_deadline(), None);
        let verdict = monitor.report_with(&thread).specs[0].verdict;
        assert!(matches!(verdict, Some(Verdict::Held | Verdict::Violated)), "{clause}: {verdict:?}");
        verdict == Some(Verdict::Held)
    }

    #[test]
    fn an_upper_bound_is_stretched_and_pauses_do_not_count_however_it_is_written() {
        for clause in
            ["duration <= 10 ms", "10ms >= duration", "not (duration > 10 ms)", "duration > 0.01 s implies false"]
        {
            assert!(keeps(clause, 100, 500), "{clause}");
            assert!(!keeps(clause, 101, 0), "{clause}");
        }
        assert!(!keeps("duration < 10 ms", 100, 0));
    }

    #[test]
    fn a_lower_bound_is_not_stretched_and_pauses_count() {
        for clause in ["duration >= 10 ms", "duration < 10 ms implies false"] {
            assert!(keeps(clause, 4, 6), "{clause}");
            assert!(!keeps(clause, 9, 0), "{clause}");
        }
    }
}
