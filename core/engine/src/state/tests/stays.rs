//! States with a duration constraint.

use base::event::{Context, Datum, Event, ThreadId, Time};
use base::host::NoHost;
use compile::Program;

use super::{Run, call, object, source};

const BODY: &str = "' seqwatch: context A
state Busy {
  [*] --> X
  X --> Y : q(..)
}
Busy : {<= 10 ns}
Busy : r(..)
[*] --> Idle
Idle --> Busy : p(..)
Busy --> Busy : s(..)
Busy --> Idle : t(..)";

/// Counts the violations and the inconclusive checks of calls that come five nanoseconds apart.
fn outcome(methods: &str, ticks: bool) -> (usize, u64) {
    let mut run = Run::new(BODY);
    let mut feed = |time, event: &Event<'_>| {
        let mut context = Context::from(ThreadId(1));
        context.time = Some(Time(time));
        run.0.feed(context, event, &mut NoHost);
    };
    for (time, method) in (5..).step_by(5).zip(methods.bytes()) {
        if ticks {
            feed(time, &Event::Tick);
        }
        feed(time, &call(object(0, 0), usize::from(method - b'p'), &[Datum::Null]));
        feed(time, &Event::Return(Datum::Null));
    }
    run.finish()
}

#[test]
fn only_entering_a_state_starts_its_clock_and_ticks_change_no_verdict() {
    for ticks in [false, true] {
        assert_eq!(outcome("pqt", ticks), (0, 0));
        assert_eq!(outcome("pqsqt", ticks), (0, 0));
        assert_eq!(outcome("pqrt", ticks), (1, 0));
        assert_eq!(outcome("pq", ticks), (0, 1));
    }
}

#[test]
fn a_bound_that_cannot_be_checked_says_why() {
    for (line, cause) in [
        ("X : {<= 200}", "has no unit"),
        ("X : <= 2 s", "this duration is not checked"),
        ("X : >= 2 s", "this duration is not checked"),
        ("X : {<= 2 weeks}", "is no unit"),
        ("X : {<= 2 s}\nX --> Z : times out", "this duration is not checked"),
    ] {
        let body = format!("' seqwatch: context A\n[*] --> X\nX --> Y : p()\n{line}");
        let diagnostics = Program::compile(&source(&body)).report().diagnostics;
        assert!(diagnostics.iter().any(|it| it.message.contains(cause)), "{cause}: {diagnostics:#?}");
    }
}
