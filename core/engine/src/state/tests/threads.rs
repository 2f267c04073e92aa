//! Real threads on one instance.

use std::thread;

use base::event::{Datum, Event, ThreadId, Width};
use base::host::{Answer, Host, NoHost, Question};
use report::Verdict;

use super::{Run, call, object};
use crate::Monitor;

const COUNTER: &str = "' seqwatch: context A
' seqwatch: var n : Integer = 0
[*] --> Counting
Counting --> Counting : p(_) / n := n + 1
Counting --> Counting : q(_) [level > 0] / n := n * 10
Counting --> Counting : r(_) / print n";

fn calls(monitor: &Monitor, thread: u64, method: usize, times: usize, host: &mut dyn Host) {
    let mut state = monitor.new_thread(ThreadId(thread));
    for _ in 0..times {
        monitor.feed_thread(&mut state, &call(object(0, 0), method, &[Datum::Null]), host);
        monitor.feed_thread(&mut state, &Event::Return(Datum::Null), host);
    }
    monitor.feed_thread(&mut state, &Event::ThreadEnd, host);
}

#[test]
fn no_transition_is_lost_or_taken_twice() {
    let mut run = Run::new(COUNTER);
    thread::scope(|scope| {
        let monitor = &run.0;
        (2..6).for_each(|thread| drop(scope.spawn(move || calls(monitor, thread, 0, 3000, &mut NoHost))));
    });
    assert_eq!(run.call(object(0, 0), 2, Datum::Null, Datum::Null), ["12000"]);
    let spec = &run.0.report().specs[0];
    assert_eq!((spec.verdict, spec.checks), (Some(Verdict::Held), Some(12001)));
}

/// The first time that it is asked for a field, it waits for another thread to step the same instance.
struct Interrupting<'a>(Option<&'a Monitor>);

impl Host for Interrupting<'_> {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        if let Some(monitor) = self.0.take_if(|_| matches!(question, Question::Field { .. })) {
            thread::scope(|scope| drop(scope.spawn(|| calls(monitor, 3, 0, 1, &mut NoHost))));
        }
        Answer::Value(Datum::Int(1, Width::Bits32))
    }
}

#[test]
fn a_guard_runs_without_a_lock_and_its_step_is_taken_again_if_the_instance_moved() {
    let mut run = Run::new(COUNTER);
    calls(&run.0, 2, 1, 1, &mut Interrupting(Some(&run.0)));
    assert_eq!(run.call(object(0, 0), 2, Datum::Null, Datum::Null), ["10"]);
}

#[test]
fn of_two_alike_calls_the_one_that_ends_first_may_have_come_first() {
    let lock = "' seqwatch: context A\n[*] --> Free\nFree --> Held : p(_)\nHeld --> Free : q(_)";
    for (releases, slow_one_returns, found) in [(1, true, (0, 1)), (0, false, (0, 1)), (0, true, (1, 0))] {
        let mut run = Run::new(lock);
        run.feed(&call(object(0, 0), 0, &[Datum::Null]));
        calls(&run.0, 2, 0, 1, &mut NoHost);
        calls(&run.0, 2, 1, releases, &mut NoHost);
        if slow_one_returns {
            run.feed(&Event::Return(Datum::Null));
        }
        assert_eq!(run.finish(), found, "{releases} {slow_one_returns}");
    }
}

#[test]
fn a_call_that_is_blocked_excuses_none_that_should_have_been() {
    let mut run = Run::new("' seqwatch: context A\n[*] --> Free\nFree --> Held : p(_)\nHeld : p(_) / defer");
    calls(&run.0, 2, 0, 1, &mut NoHost);
    run.feed(&call(object(0, 0), 0, &[Datum::Null]));
    calls(&run.0, 3, 0, 1, &mut NoHost);
    assert_eq!(run.finish(), (1, 0));
}
