//! Compares the monitor with a naive reference, which rewrites the diagram's own structure and knows no tokens.

use std::sync::Arc;

use Flow::{Action, Fork, If, Prose, Repeat, Running, Stop, Then, While};
use base::source::Source;
use compile::Program;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use report::Verdict;
use trace::Replay;

const METHODS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Flow {
    Prose,
    Action(usize),
    /// An action that this thread has started.
    Running(usize),
    Stop,
    Then(Box<Flow>, Box<Flow>),
    /// The guard is one of the context's two arguments, or prose.
    If(Option<usize>, Box<Flow>, Box<Flow>),
    While(Box<Flow>),
    Repeat(Box<Flow>),
    Fork(Box<Flow>, Box<Flow>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Move {
    Start { method: usize, thread: usize },
    End { thread: usize },
}

impl Flow {
    fn text(&self) -> String {
        match self {
            Action(method) => format!(":m{method}(=id);\n"),
            Prose | Running(_) => ":think;\n".into(),
            Stop => "if (give up) then\nstop\nendif\n".into(),
            Then(first, second) => first.text() + &second.text(),
            If(guard, yes, no) => {
                let guard = guard.map_or("why".into(), |guard| format!("{{g{guard}}}"));
                format!("if ({guard}) then\n{}else\n{}endif\n", yes.text(), no.text())
            }
            While(body) => format!("while (more)\n{}endwhile\n", body.text()),
            Repeat(body) => format!("repeat\n{}repeat while (again)\n", body.text()),
            Fork(left, right) => format!("fork\n{}fork again\n{}end fork\n", left.text(), right.text()),
        }
    }

    fn branches<'a>(guard: Option<usize>, yes: &'a Flow, no: &'a Flow, guards: [bool; 2]) -> Vec<&'a Flow> {
        guard.map_or(vec![yes, no], |guard| vec![if guards[guard] { yes } else { no }])
    }

    /// Whether the flow can get to its own end with no further call.
    fn passes(&self, guards: [bool; 2]) -> bool {
        match self {
            Action(_) | Running(_) => false,
            Prose | Stop | While(_) => true,
            Repeat(body) => body.passes(guards),
            Then(first, second) | Fork(first, second) => first.passes(guards) && second.passes(guards),
            If(guard, yes, no) => Flow::branches(*guard, yes, no, guards).iter().any(|flow| flow.passes(guards)),
        }
    }

    /// Whether it can get to a `stop` with no further call.
    fn stops(&self, guards: [bool; 2]) -> bool {
        match self {
            Action(_) | Running(_) | Prose => false,
            Stop => true,
            While(body) | Repeat(body) => body.stops(guards),
            Then(first, second) => first.stops(guards) || (first.passes(guards) && second.stops(guards)),
            Fork(left, right) => left.stops(guards) || right.stops(guards),
            If(guard, yes, no) => Flow::branches(*guard, yes, no, guards).iter().any(|flow| flow.stops(guards)),
        }
    }

    /// Everything that can be left of the flow after a move.
    fn after(&self, next: Move, guards: [bool; 2]) -> Vec<Flow> {
        let followed = |first: &Flow, rest: Flow| -> Vec<Flow> {
            first.after(next, guards).into_iter().map(|left| Then(left.into(), rest.clone().into())).collect()
        };
        match (self, next) {
            (Action(own), Move::Start { method, thread }) if *own == method => vec![Running(thread)],
            (Running(own), Move::End { thread }) if *own == thread => vec![Prose],
            (Action(_) | Running(_) | Prose | Stop, _) => Vec::new(),
            (Then(first, second), _) => {
                let beyond = if first.passes(guards) { second.after(next, guards) } else { Vec::new() };
                [followed(first, (**second).clone()), beyond].concat()
            }
            (While(body) | Repeat(body), _) => followed(body, While(body.clone())),
            (If(guard, yes, no), _) => {
                Flow::branches(*guard, yes, no, guards).iter().flat_map(|flow| flow.after(next, guards)).collect()
            }
            (Fork(left, right), _) => {
                let lefts = left.after(next, guards).into_iter().map(|left| Fork(left.into(), right.clone()));
                lefts
                    .chain(right.after(next, guards).into_iter().map(|right| Fork(left.clone(), right.into())))
                    .collect()
            }
        }
    }
}

fn flows() -> impl Strategy<Value = Flow> {
    let leaf = prop_oneof![8 => (0..METHODS).prop_map(Action), 1 => Just(Prose), 1 => Just(Stop)];
    let flow = leaf.prop_recursive(4, 14, 2, |inner| {
        let part = || inner.clone().prop_map(Box::new);
        prop_oneof![
            3 => (part(), part()).prop_map(|(first, second)| Then(first, second)),
            2 => (proptest::option::of(0..2usize), part(), part()).prop_map(|(guard, yes, no)| If(guard, yes, no)),
            1 => part().prop_map(While),
            1 => part().prop_map(Repeat),
            2 => (part(), part()).prop_map(|(left, right)| Fork(left, right)),
        ]
    });
    flow.prop_filter("a diagram needs an action", |flow| flow.text().contains("(=id)"))
}

fn line(next: Move) -> String {
    match next {
        Move::Start { method, thread } => {
            format!(r#"{{"call":"m{method}","on":"Job#1","args":[7],"thread":{thread}}}"#)
        }
        Move::End { thread } => format!(r#"{{"return":null,"thread":{thread}}}"#),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    #[test]
    fn agrees_with_the_reference(
        flow in flows(),
        guards in any::<[bool; 2]>(),
        picks in proptest::collection::vec((any::<Index>(), proptest::bool::weighted(0.93)), 0..16),
    ) {
        let text = format!("@startuml\n' seqwatch: context Job.run(?id, ?g0, ?g1)\nstart\n{}stop\n@enduml", flow.text());
        let program = Program::compile(&[Source::new("job.puml", text.clone())]);
        prop_assert!(!program.has_errors(), "{:?}", program.report().diagnostics);
        let mut replay = Replay::new(Arc::new(program));
        let mut feed = |line: &str| {
            replay.feed(format!("{line}\n").as_bytes()).expect("a valid line");
            replay.report().specs[0].verdict
        };
        feed(r#"{"seqwatch":1}"#);
        feed(r#"{"type":"Job","methods":["run(int, boolean, boolean)","m0(int)","m1(int)","m2(int)","m3(int)"]}"#);
        feed(&format!(r#"{{"call":"run","on":"Job#1","args":[7,{},{}]}}"#, guards[0], guards[1]));

        let (mut left, mut open) = (vec![flow], Vec::new());
        for (thread, (pick, is_legal)) in (2..).zip(picks) {
            let drawn = (0..METHODS).filter(|method| text.contains(&format!("m{method}(")));
            let mut moves: Vec<Move> = drawn.map(|method| Move::Start { method, thread }).chain(open.clone()).collect();
            moves.retain(|&next| !is_legal || left.iter().any(|flow| !flow.after(next, guards).is_empty()));
            if moves.is_empty() {
                break;
            }
            let next = *pick.get(&moves);
            open.retain(|&end| end != next);
            open.extend(matches!(next, Move::Start { .. }).then_some(Move::End { thread }));
            left = left.iter().flat_map(|flow| flow.after(next, guards)).collect();
            left.sort();
            left.dedup();
            let verdict = feed(&line(next));
            prop_assume!(verdict != Some(Verdict::Inconclusive));
            prop_assert_eq!(verdict == Some(Verdict::Violated), left.is_empty(), "at {:?} in\n{}", next, text);
            if left.is_empty() {
                return Ok(());
            }
        }
        let can_end = left.iter().any(|flow| flow.passes(guards) || flow.stops(guards));
        let expected = if can_end { Verdict::Held } else { Verdict::Violated };
        prop_assert_eq!(feed(r#"{"return":null}"#), Some(expected), "at the end of\n{}", text);
    }
}
