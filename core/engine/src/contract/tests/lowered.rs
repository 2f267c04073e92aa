//! Holds lowered clauses to the evaluator, on random contracts and awkward values.

use std::fmt::Write;
use std::sync::Arc;

use base::event::{Call, Datum, Event, Object, ObjectId, ThreadId, Width};
use base::host::{Answer, Host, Question};
use base::source::Source;
use base::types::MethodId;
use compile::Program;
use report::Report;

use crate::Monitor;
use crate::frame::shards::mix;
use crate::link::Linkage;
use crate::link::contract::checks;

const METHODS: u32 = 12;
const KINDS: [&str; 5] = ["long", "float", "double", "boolean", "Thing"];

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 += 1;
        (mix(mix(self.0)) >> 8) as usize % limit
    }

    fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())].clone()
    }

    /// A field, a query, a parameter or the result, of one of the [`KINDS`].
    fn name(&mut self, kind: usize, forms: &[&str]) -> String {
        self.pick(forms).replace('#', &kind.to_string())
    }

    fn number(&mut self, depth: usize, forms: &[&str]) -> String {
        match self.below(if depth == 0 { 6 } else { 12 }) {
            0 => self.pick(&["0", "1", "(-2)", "0.1", "9223372036854775807"]).into(),
            kind @ (1 | 2) => self.name(kind, forms),
            3..6 => self.name(0, forms),
            6 => {
                format!("{}.{}({})", self.name(0, forms), self.pick(&["div", "mod", "min", "max"]), self.name(0, forms))
            }
            7 => format!("(-{}.abs())", self.name(0, forms)),
            8 => format!("(if {} then {} else 1 endif)", self.truth(depth - 1, forms), self.name(0, forms)),
            _ => format!(
                "({} {} {})",
                self.number(depth - 1, forms),
                self.pick(&["+", "-", "*", "/"]),
                self.number(0, forms)
            ),
        }
    }

    fn truth(&mut self, depth: usize, forms: &[&str]) -> String {
        match self.below(if depth == 0 { 4 } else { 8 }) {
            0 => self.name(3, forms),
            1 => format!("({} <> null)", self.name(4, forms)),
            2..5 => {
                let comparison = self.pick(&["=", "<>", "<", "<=", ">", ">="]);
                format!("({} {comparison} {})", self.number(depth, forms), self.number(0, forms))
            }
            _ => {
                let logic = self.pick(&["and", "or", "xor", "implies", "or not"]);
                format!("({} {logic} {})", self.truth(depth - 1, forms), self.truth(depth - 1, forms))
            }
        }
    }

    /// A contract without queries, whose calls may go the short way.
    fn by_fields(&mut self, method: u32) -> String {
        let mut linear = |names: &[&str]| {
            let [a, b, c] = [(); 3].map(|()| self.pick(names));
            format!("{a} {} {b} {} {c}", self.pick(&["<>", "<=", ">=", ">"]), self.pick(&["+", "-"]))
        };
        let (pre, posts) = (linear(&["f0", "a0", "2"]), [(); 2].map(|()| linear(&["f0", "f0@pre", "a0", "(-1)"])));
        let other = self.truth(1, &["f#", "a#"]);
        format!(
            "context Thing::m{method}(a0, a1, a2, a3, a4) pre: {pre} post: {} post: result or {other}",
            posts.join(" and ")
        )
    }

    /// Now and then it is not of the kind that was declared.
    fn value(&mut self, kind: usize, thing: Object) -> Datum {
        let real = self.pick(&[0.0, -0.0, 1.0, -1.0, 0.1, 0.5, 3.0, 1e38, 1e308, f64::NAN, f64::INFINITY]);
        match if self.below(40) == 0 { self.below(6) } else { kind } {
            0 => {
                Datum::Int(self.pick(&[0, 1, -1, 2, 3, -7, (1 << 53) + 1, 1 << 62, i64::MAX, i64::MIN]), Width::Bits64)
            }
            1 => Datum::Real((real as f32).into(), Width::Bits32),
            2 => Datum::Real(real, Width::Bits64),
            3 => Datum::Bool(self.below(2) == 0),
            4 => self.pick(&[Datum::Null, Datum::Object(thing)]),
            _ => Datum::Unknown,
        }
    }
}

/// Each query gives something new, so one that is asked twice or out of turn changes all that follows.
struct Fickle {
    thing: Object,
    fields: Vec<Datum>,
    random: Random,
    queries: Vec<u32>,
}

impl Host for Fickle {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        match *question {
            Question::Field { field, .. } => Answer::Value(self.fields[field.index as usize].clone()),
            Question::Query { method, .. } => {
                self.queries.push(method.index);
                match self.random.below(40) {
                    0 => Answer::Failed("it threw".into()),
                    1 => Answer::Withheld("would wait".into()),
                    _ => Answer::Value(self.random.value((method.index - METHODS) as usize, self.thing)),
                }
            }
            _ => Answer::NotRecorded,
        }
    }
}

/// The report, the queries that were asked, and how many clauses were lowered.
fn run(seed: u64, lowers: bool) -> (Report, Vec<u32>, usize) {
    let mut random = Random(seed << 32);
    let mut spec = format!("context Thing inv: {} or f3\n", random.truth(1, &["f#", "q#()"][..1 + seed as usize % 2]));
    for method in 0..METHODS {
        if seed.is_multiple_of(2) && method.is_multiple_of(2) {
            _ = writeln!(spec, "{}", random.by_fields(method));
            continue;
        }
        _ = writeln!(spec, "context Thing::m{method}(a0, a1, a2, a3, a4)");
        for _ in 0..method % 3 {
            _ = writeln!(spec, "pre: {} or a3", random.truth(1, &["f#", "q#()", "a#"]));
        }
        _ = writeln!(spec, "post: {}", random.truth(2, &["f#", "q#()", "a#", "a#", "f#@pre", "q#()@pre"]));
        _ = writeln!(spec, "{}: {}", random.pick(&["post", "body"]), random.truth(1, &["f#", "f#@pre", "q#()"]));
    }
    let linkage = Arc::new(Linkage::new(Arc::new(Program::compile(&[Source::new("a.ocl", spec)]))));
    let fields: Vec<_> = KINDS.iter().zip(0..).map(|(kind, at)| format!("f{at}: {kind}")).collect();
    let methods = (0..METHODS).map(|at| format!("m{at}({}): boolean", KINDS.join(", ")));
    let methods: Vec<_> = methods.chain(KINDS.iter().zip(0..).map(|(kind, at)| format!("q{at}(): {kind}"))).collect();
    let ty =
        crate::fixtures::declare(&linkage, &format!(r#"{{"type":"Thing","fields":{fields:?},"methods":{methods:?}}}"#));
    let all = (0..METHODS).filter_map(|index| checks(&linkage, ty, MethodId { owner: ty, index }));
    let all: Vec<_> =
        all.flat_map(|it| it.invariants.iter().chain(it.all_preconditions()).chain(&it.postconditions)).collect();
    all.iter().filter(|_| !lowers).for_each(|check| _ = check.direct.get_or_init(Default::default));

    for checks in
        (0..METHODS).filter(|_| !lowers).filter_map(|index| checks(&linkage, ty, MethodId { owner: ty, index }))
    {
        checks.plain.get_or_init(|| None);
    }

    let (mut monitor, thing) = (Monitor::new(linkage.clone()), Object { id: ObjectId(1), ty });
    let values = |random: &mut Random| Vec::from_iter((0..KINDS.len()).map(|kind| random.value(kind, thing)));
    let mut host = Fickle { thing, fields: Vec::new(), random: Random(!seed << 32), queries: Vec::new() };
    // Two threads take turns, and their calls nest and overlap.
    let mut depths = [0; 2];
    for index in (0..METHODS).cycle().take(150 * METHODS as usize) {
        let (arguments, thread) = (values(&mut random), usize::from(random.below(12) == 0));
        let event = match random.below(20) {
            chance if depths[thread] == 0 && (thread == 0 || chance < 2) || chance == 0 => {
                let receiver = Object { id: ObjectId(1 + random.below(3) as u64), ty };
                Event::Call(Call::new(
                    MethodId { owner: ty, index: (index + random.below(2) as u32) % METHODS },
                    Some(receiver),
                    &arguments,
                ))
            }
            _ if depths[thread] == 0 => continue,
            1 => Event::Throw(Datum::Object(thing)),
            _ => Event::Return(random.value(3, thing)),
        };
        depths[thread] += if matches!(event, Event::Call(_)) { 1 } else { -1 };
        host.fields = values(&mut random);
        monitor.feed(ThreadId(thread as u64), &event, &mut host);
    }
    monitor.finish(&mut host);
    let lowered = all.iter().filter(|check| check.direct.get().is_some_and(|direct| direct.test.is_some())).count();
    (monitor.report(), host.queries, lowered)
}

#[test]
fn a_lowered_clause_gives_the_same_report_and_asks_the_same_queries() {
    for seed in 1..=12 {
        let (lowered, interpreted) = (run(seed, true), run(seed, false));
        assert!(lowered.2 > 2 * METHODS as usize && interpreted.2 == 0, "seed {seed}: {} lowered", lowered.2);
        assert!(!lowered.0.violations.is_empty() && lowered.0.specs.iter().all(|spec| spec.checks > Some(0)));
        assert!(lowered.1 == interpreted.1, "seed {seed}: the queries differ");
        assert_eq!(lowered.0, interpreted.0, "seed {seed}");
    }
}
