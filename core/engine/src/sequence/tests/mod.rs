//! A small world of three types to feed the monitor with. The conformance cases cover the notation.

mod arming;
mod compiling;
mod cost;
mod generate;
mod opaque;
mod paths;
mod reference;
mod rounds;

use std::collections::BTreeMap;
use std::sync::Arc;

use base::event::{Call, Datum, Event, Object, ObjectId, Sender, ThreadId, Width};
use base::host::{Answer, Host, Question};
use base::limits::Limits;
use base::source::Source;
use base::types::{MethodDecl, MethodId, TypeDecl, TypeId, TypeRef, ValueKind};
use compile::Compiler;
use report::{Report, Verdict};

use crate::link::Linkage;
use crate::{Monitor, ThreadMonitor};

const A: Object = object(0, 1);
const B: Object = object(1, 2);
const C: Object = object(2, 3);
/// Every type has these. Each takes one value and returns one.
const METHODS: [&str; 7] = ["run", "x", "y", "z", "p", "q", "f"];
const HEADS: &str = "participant \"a: A\" as a\nparticipant \"b: B\" as b\nparticipant \"c: C\" as c\n";

const fn object(ty: u32, id: u64) -> Object {
    Object { id: ObjectId(id), ty: TypeId(ty) }
}

fn int(number: i64) -> Datum {
    Datum::Int(number, Width::Bits32)
}

fn diagram(name: &str, body: &str) -> String {
    format!("@startuml {name}\n{HEADS}{body}\n@enduml\n")
}

/// Counts pins, and knows nothing but how many calls mocks have answered.
#[derive(Default)]
struct Pins(BTreeMap<ObjectId, i64>, i64);

impl Host for Pins {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        match question {
            Question::Equals(..) => Answer::Value(Datum::Bool(false)),
            Question::Mocked => Answer::Value(int(self.1)),
            _ => Answer::NotRecorded,
        }
    }

    fn pin(&mut self, object: ObjectId) {
        *self.0.entry(object).or_default() += 1;
    }

    fn unpin(&mut self, object: ObjectId) {
        *self.0.entry(object).or_default() -= 1;
    }
}

impl Pins {
    fn held(&self) -> Vec<u64> {
        self.0.iter().filter(|(_, count)| **count != 0).map(|(object, _)| object.0).collect()
    }
}

struct World {
    monitor: Monitor,
    thread: ThreadMonitor,
    host: Pins,
    open: Vec<Object>,
}

impl World {
    #[track_caller]
    fn link(text: &str, settings: &[&str]) -> Arc<Linkage> {
        let mut limits = Limits::default();
        settings.iter().for_each(|setting| limits.set(setting).expect("a limit"));
        let program = Compiler::default().limits(limits).compile(&[Source::new("test.puml", text)]);
        assert!(!program.has_errors(), "{text}\n{:#?}", program.report().diagnostics);
        let linkage = Linkage::new(Arc::new(program));
        let value = TypeRef::new("Object", ValueKind::Object);
        let method = |name: &str| {
            MethodDecl::new(name, base::types::MethodKind::Instance, [value.clone()].into(), value.clone())
        };
        for name in ["A", "B", "C"] {
            let mut decl = TypeDecl::new(name, base::types::TypeKind::Class);
            decl.methods = METHODS.map(method).into();
            linkage.declare(decl);
        }
        Arc::new(linkage)
    }

    fn on(linkage: Arc<Linkage>) -> Self {
        let monitor = Monitor::new(linkage);
        Self { thread: monitor.new_thread(ThreadId(1)), monitor, host: Pins::default(), open: Vec::new() }
    }

    #[track_caller]
    fn new(body: &str) -> Self {
        Self::on(Self::link(&diagram("Test", body), &[]))
    }

    fn feed(&mut self, event: &Event<'_>) {
        self.monitor.feed_thread(&mut self.thread, event, &mut self.host);
    }

    /// The innermost open call makes this one.
    fn enter(&mut self, receiver: Object, name: &str, argument: Datum) {
        let index = METHODS.iter().position(|known| *known == name).expect("a method") as u32;
        let arguments = [argument];
        let mut call = Call::new(MethodId { owner: receiver.ty, index }, Some(receiver), &arguments);
        call.sender = self.open.last().map_or(Sender::Unknown, |&sender| Sender::Object(sender));
        self.open.push(receiver);
        self.feed(&Event::Call(call));
    }

    fn leave(&mut self, result: Datum) {
        self.open.pop();
        self.feed(&Event::Return(result));
    }

    fn call(&mut self, receiver: Object, name: &str, argument: i64) {
        self.enter(receiver, name, int(argument));
        self.leave(int(argument));
    }

    fn finish(&mut self) -> Report {
        self.feed(&Event::ThreadEnd);
        self.feed(&Event::RunEnd);
        self.monitor.report()
    }

    fn verdict(&mut self) -> Verdict {
        self.finish().specs[0].verdict.expect("a verdict")
    }
}
