//! Tests of state machines. `conformance/` has a case for each construct.

mod crowds;
mod doubt;
mod fields;
mod hierarchy;
mod lint;
mod objects;
mod prose;
mod savings;
mod stays;
mod threads;

use std::sync::Arc;

use base::event::{Call, Datum, Event, Object, ObjectId, ThreadId};
use base::host::NoHost;
use base::source::Source;
use base::types::{MethodId, TypeId};
use compile::Program;
use proptest::test_runner::{Config, RngSeed};
use report::Notice;

use crate::Monitor;
use crate::link::Linkage;

/// The methods of each of the types `A`, `B` and `C`, by index.
const METHODS: [&str; 6] = ["p", "q", "r", "s", "t", "u"];

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() }
}

fn source(body: &str) -> [Source; 1] {
    [Source::new("m.puml", format!("@startuml\n{body}\n@enduml"))]
}

/// An object of the type `A`, `B` or `C`. Ids do not repeat between types.
fn object(ty: usize, number: usize) -> Object {
    Object { id: ObjectId((3 * number + ty + 1) as u64), ty: TypeId(ty as u32) }
}

fn call(receiver: Object, method: usize, arguments: &[Datum]) -> Event<'_> {
    Event::Call(Call::new(MethodId { owner: receiver.ty, index: method as u32 }, Some(receiver), arguments))
}

struct Run(Monitor);

impl Run {
    fn new(body: &str) -> Self {
        Self::of(Program::compile(&source(body)))
    }

    fn of(program: Program) -> Self {
        assert!(!program.has_errors(), "{:#?}", program.report().diagnostics);
        let linkage = Arc::new(Linkage::new(Arc::new(program)));
        let methods: Vec<_> =
            METHODS.iter().map(|name| format!("{name}(java.lang.Object): java.lang.Object")).collect();
        for name in ["A", "B", "C"] {
            let line = format!(r#"{{"type":"{name}","fields":["level: int"],"methods":{methods:?}}}"#);
            crate::fixtures::declare(&linkage, &line);
        }
        Self(Monitor::new(linkage))
    }

    fn feed(&mut self, event: &Event<'_>) {
        self.0.feed(ThreadId(1), event, &mut NoHost);
    }

    /// Makes a whole call, and gives what it printed, with `!` for each violation.
    fn call(&mut self, receiver: Object, method: usize, argument: Datum, result: Datum) -> Vec<String> {
        self.feed(&call(receiver, method, &[argument]));
        self.feed(&Event::Return(result));
        self.notices()
    }

    fn notices(&mut self) -> Vec<String> {
        let text = |notice| match notice {
            Notice::Print(text) => text,
            Notice::Violation(_) | Notice::Repeat(_) => "!".into(),
            other => panic!("{other:?}"),
        };
        self.0.notices().map(text).collect()
    }

    /// Ends the run, and counts its violations and its inconclusive checks.
    fn finish(mut self) -> (usize, u64) {
        self.0.finish(&mut NoHost);
        let report = self.0.report();
        (report.violations.len(), report.specs[0].inconclusive.unwrap_or(0))
    }

    fn instances(&self) -> usize {
        self.0.machines.table.select(|_| Some(0)).len()
    }
}
