//! The set of states that an object may be in.

use base::event::{Datum, Event, ThreadId, Width};
use base::host::NoHost;
use proptest::collection::vec;
use proptest::prelude::*;

use super::{Run, call, object, seeded};

const DOOR: &str = "' seqwatch: context A
[*] --> New
New --> Shut : r(_)
Shut --> Open : p(_)
Open --> Shut : q(_)
Open --> Gone : s(_)
Shut --> Gone : s(_)";

fn calls(run: &mut Run, methods: &[usize]) -> String {
    methods
        .iter()
        .map(|&it| if run.call(object(0, 0), it, Datum::Null, Datum::Null).is_empty() { '.' } else { '!' })
        .collect()
}

/// All begin before any ends.
fn overlap(run: &mut Run, methods: &[usize]) {
    for (thread, &method) in (2..).zip(methods) {
        run.0.feed(ThreadId(thread), &call(object(0, 0), method, &[Datum::Null]), &mut NoHost);
    }
    for (thread, _) in (2..).zip(methods) {
        run.0.feed(ThreadId(thread), &Event::Return(Datum::Null), &mut NoHost);
    }
}

#[test]
fn later_calls_narrow_what_an_overlap_left_open() {
    for (together, later, found) in [
        (&[1, 0][..], &[1, 1][..], ".!"),
        (&[1, 0], &[0, 0], ".!"),
        (&[0, 1], &[0, 1, 0, 0], "...!"),
        (&[1, 0], &[2], "!"),
        (&[3, 0], &[1], "!"),
        (&[1, 0, 1, 0, 1, 0, 1], &[2, 1, 1], "!.!"),
    ] {
        let mut run = Run::new(DOOR);
        calls(&mut run, &[2]);
        overlap(&mut run, together);
        assert_eq!((run.notices().len(), calls(&mut run, later).as_str()), (0, found), "{together:?} {later:?}");
    }
}

#[test]
fn a_variable_is_known_again_once_it_is_set() {
    let mut run = Run::new(
        "' seqwatch: context A\n' seqwatch: var n : Integer = 0\n[*] --> S\nS --> S : p(_) / n := n + 1
        S --> S : q(_) [n > 0] / n := n - 1\nS --> S : r(?k) / n := k",
    );
    overlap(&mut run, &[1, 0]);
    assert_eq!(calls(&mut run, &[1, 1]), "..");
    run.call(object(0, 0), 2, Datum::Int(1, Width::Any), Datum::Null);
    assert_eq!(calls(&mut run, &[1, 1]), ".!");
}

#[test]
fn an_object_that_can_be_in_no_good_state_ends_wrongly() {
    for (together, violations) in [([1, 0], 1), ([3, 0], 0)] {
        let mut run = Run::new(&format!("{DOOR}\n' seqwatch: must-end-in Gone"));
        calls(&mut run, &[2]);
        overlap(&mut run, &together);
        assert_eq!(run.finish().0, violations);
    }
}

#[test]
fn a_method_that_only_starts_an_instance_is_refused_once_it_has() {
    for (start, found) in [("p(_)", ".!.!"), ("p(_) returns", ".!.!"), ("p(_)\nOn --> On : p(_)", "...!")] {
        let mut run = Run::new(&format!("' seqwatch: context A\n[*] --> On : {start}\nOn --> Off : q(_)"));
        assert_eq!(calls(&mut run, &[0, 0, 1, 0]), found, "{start}");
    }
    let mut run =
        Run::new("' seqwatch: context a: A, b: B\n[*] --> Viewed : a.p(_) returns ?b\nViewed --> Used : b.q(_)");
    (0..2).for_each(|_| drop(run.call(object(0, 0), 0, Datum::Null, Datum::Object(object(1, 0)))));
    assert_eq!(run.finish(), (0, 0), "to give out an object again is no call on it");
}

#[test]
fn only_a_declared_variable_may_hide_a_field() {
    for (declaration, is_refused) in [("", true), ("' seqwatch: var level", false)] {
        let run = Run::new(&format!("' seqwatch: context A\n{declaration}\n[*] --> S : / level := 0\nS --> S : p(_)"));
        let diagnostics = run.0.report().diagnostics;
        assert_eq!(diagnostics.iter().any(|it| it.message.contains("hides the field `level`")), is_refused);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Each pick takes one of three threads on: into a call, to the moment when that takes effect, or out of it.
    #[test]
    fn calls_that_are_allowed_when_they_take_effect_are_no_violation(
        next in vec(vec(0..6usize, 4), 4),
        picks in vec((0..5u64, 0..4usize), 1..150),
    ) {
        let mut text = String::from("' seqwatch: context A\n[*] --> S0\n");
        for (from, row) in next.iter().enumerate() {
            for (method, to) in row.iter().enumerate().filter(|(_, to)| **to < 4) {
                text += &format!("S{from} --> S{to} : {}(_){}\n", super::METHODS[method], ["", " returns"][method / 3]);
            }
        }
        prop_assume!(text.contains('('));
        let (mut run, mut state, mut events) = (Run::new(&text), 0, Vec::new());
        // The method is chosen when the call takes effect, and written back into its entry.
        let mut open: [Option<(usize, bool)>; 3] = [None; 3];
        for &(thread, method) in &picks {
            let thread = thread.saturating_sub(2) as usize;
            match open[thread] {
                None => {
                    open[thread] = Some((events.len(), false));
                    events.push((thread, None, true));
                }
                Some((at, false)) if next[state][method] < 4 => {
                    (state, events[at].1, open[thread]) = (next[state][method], Some(method), Some((at, true)));
                }
                Some((at, true)) => {
                    events.push((thread, events[at].1, false));
                    open[thread] = None;
                }
                _ => {}
            }
        }
        events.extend((0..3).filter_map(|thread| Some((thread, events[open[thread]?.0].1, false))).collect::<Vec<_>>());
        for (thread, method, is_entry) in events {
            let Some(method) = method else { continue };
            let event = if is_entry { call(object(0, 0), method, &[Datum::Null]) } else { Event::Return(Datum::Null) };
            run.0.feed(ThreadId(thread as u64), &event, &mut NoHost);
        }
        prop_assert_eq!(run.finish().0, 0, "{}", text);
    }
}
