//! What is there only for speed changes no report.

use std::sync::atomic::{AtomicU64, Ordering};

use base::event::{Datum, Event, ThreadId};
use base::host::NoHost;
use base::types::{MethodId, TypeId};
use compile::{Compiled, Program};
use proptest::collection::vec;
use proptest::prelude::*;
use report::Report;

use super::{Run, call, object, seeded, source};

const LABELS: [&str; 12] = [
    "b.q(_)",
    "b.q(_) returns =true",
    "b.q(_) returns =false",
    "b.q(_) returns",
    "b.q(_) throws",
    "b.q(=true)",
    "b.r(_)",
    "b.r(_) [else]",
    "b.r(_) returns =null / print 'r'",
    "a.r(_)",
    "a.s(=b)",
    "a.t(_) returns =b",
];

fn machines() -> impl Strategy<Value = String> {
    let arrow = |(from, to, label): (usize, usize, usize)| {
        format!("S{from} --> {} : {}\n", if to == 3 { "[*]".into() } else { format!("S{to}") }, LABELS[label])
    };
    vec((0..3usize, 0..4usize, 0..LABELS.len()), 4..16).prop_map(move |arrows| {
        let arrows: String = arrows.into_iter().map(arrow).collect();
        format!("' seqwatch: context a: A, b: B\n[*] --> S0 : a.p(_) returns ?b\n{arrows}")
    })
}

/// The thread, the receiver's type and number, the method, and the argument or outcome.
type Pick = (u64, usize, usize, usize, usize);

fn picks() -> impl Strategy<Value = Vec<Pick>> {
    vec((0..2u64, 0..2usize, 0..2usize, 0..5usize, 0..7usize), 1..150)
}

fn value(pick: usize) -> Datum {
    let others = [Datum::Bool(true), Datum::Bool(false), Datum::Null, Datum::Unknown];
    others.get(pick).cloned().unwrap_or(Datum::Object(object(1, pick % 2)))
}

fn end(pick: usize) -> Event<'static> {
    if pick == 6 { Event::Throw(Datum::Object(object(2, 0))) } else { Event::Return(value(pick)) }
}

fn report(mut run: Run) -> Report {
    run.0.finish(&mut NoHost);
    run.0.report()
}

/// Each pick starts a call of its thread or ends the open one, so calls overlap.
fn interleave(program: Program, picks: &[Pick]) -> Report {
    let (mut run, mut is_open) = (Run::of(program), [false; 2]);
    for &(thread, ty, number, method, pick) in picks {
        let argument = [value(pick)];
        let event = if is_open[thread as usize] { end(pick) } else { call(object(ty, number), method, &argument) };
        run.0.feed(ThreadId(thread), &event, &mut NoHost);
        is_open[thread as usize] ^= true;
    }
    report(run)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_shortcut_does_what_the_stepper_would(text in machines(), picks in picks()) {
        let (quick, mut slow) = (Program::compile(&source(&text)), Compiled::from(Program::compile(&source(&text))));
        prop_assume!(!quick.has_errors() && slow.machines.0[0].triggers.iter().any(|trigger| trigger.is_bare));
        slow.machines.0[0].triggers.iter_mut().for_each(|trigger| trigger.is_bare = false);
        prop_assert_eq!(interleave(quick, &picks), interleave(slow.into(), &picks), "{}", text);
    }

    #[test]
    fn a_call_that_the_counts_show_to_be_idle_can_be_left_out(text in machines(), picks in picks()) {
        prop_assume!(!Program::compile(&source(&text)).has_errors());
        let (mut all, mut some) = (Run::new(&text), Run::new(&text));
        let counters: &[AtomicU64; 16] = Box::leak(Box::default());
        some.0.count_instances_in(counters);
        let mut open = [None; 2];
        for &(thread, ty, number, method, pick) in &picks {
            let (receiver, argument) = (object(ty, number), [value(pick)]);
            let audience = some.0.linkage().audience(receiver.ty, MethodId { owner: receiver.ty, index: method as u32 });
            let is_vacant = counters[receiver.id.0 as usize].load(Ordering::Relaxed) == 0;
            let (event, is_idle) = match open[thread as usize].take() {
                Some(was_idle) => (end(pick), was_idle),
                None => {
                    let is_idle = is_vacant && audience.is_some_and(|it| !it.starts);
                    (call(receiver, method, &argument), *open[thread as usize].insert(is_idle))
                }
            };
            for run in [&mut all].into_iter().chain((!is_idle).then_some(&mut some)) {
                run.0.feed(ThreadId(thread), &event, &mut NoHost);
            }
        }
        for thread in [0, 1].map(ThreadId) {
            [&mut all, &mut some].into_iter().for_each(|run| run.0.feed(thread, &Event::ThreadEnd, &mut NoHost));
        }
        for id in [object(0, 0), object(0, 1), object(1, 0), object(1, 1)].map(|object| object.id) {
            [&mut all, &mut some].into_iter().for_each(|run| run.feed(&Event::Collected(id)));
        }
        prop_assert!(counters.iter().all(|counter| counter.load(Ordering::Relaxed) == 0));
        prop_assert_eq!(report(all), report(some), "{}", text);
    }
}

#[test]
fn a_type_that_no_guard_lets_in_is_not_watched() {
    let is_watched = |guard: &str, more: &str| {
        let run = Run::new(&format!(
            "' seqwatch: context a: A, b: B\n[*] --> S : a.p(_) returns ?b [{guard}]\nS --> S : a.r(_){more}"
        ));
        !run.0.linkage().plan(TypeId(0)).methods.is_empty()
    };
    assert!(!is_watched("a.oclIsTypeOf(C) or not a.oclIsKindOf(A)", ""));
    assert!(is_watched("a.oclIsTypeOf(C) or a.oclIsTypeOf(A)", ""));
    assert!(is_watched("a.oclIsTypeOf(C) or a.level > 0", ""));
    assert!(is_watched("b.oclIsTypeOf(C)", ""));
    assert!(is_watched("a.oclIsTypeOf(C)", "\n[*] --> S : a.q(_) returns ?b"));
}
