//! Puts events in a trace, each after the declarations that the linkage has gained since the last.

use std::collections::BTreeMap;
use std::sync::Arc;

use base::event::{Datum, Event, ThreadId};
use base::host::Answer;
use base::names::SpecId;
use base::plan::Plan;
use base::types::TypeId;
use engine::{Declared, Linkage, inspect};

use super::Sink;
use super::buffers::Entry;
use super::censor::Censor;
use super::redact::Redactor;
use crate::{Answers, Asked, Encoder, Encoding, Moment, Record};

pub(super) struct Writer {
    linkage: Arc<Linkage>,
    encoder: Encoder,
    redactor: Redactor,
    pub censor: Censor,
    /// Gone once the trace has ended or failed.
    sink: Option<Box<dyn Sink>>,
    failure: Option<String>,
    /// How many entries of the linkage's journal have been written.
    declared: usize,
    /// The test that the trace last named, for each thread that is in one.
    tests: BTreeMap<ThreadId, Datum>,
}

impl Writer {
    pub fn new(linkage: Arc<Linkage>, encoding: Encoding, redact: &[String], sink: Box<dyn Sink>) -> Self {
        let (encoder, redactor) = (Encoder::new(encoding), Redactor::new(redact));
        let (censor, tests) = Default::default();
        Self { linkage, encoder, redactor, censor, sink: Some(sink), failure: None, declared: 0, tests }
    }

    /// Notes the thread's test, and says whether the trace has to.
    fn changes_test(&mut self, thread: ThreadId, test: &Datum) -> bool {
        let changes = self.tests.get(&thread).unwrap_or(&Datum::Null) != test;
        if changes {
            self.tests.insert(thread, test.clone());
        }
        changes
    }

    pub fn idle_patterns(&self) -> impl Iterator<Item = &str> {
        self.redactor.idle_patterns()
    }

    pub fn put_event(&mut self, Entry { mut moment, test, declared }: Entry) {
        self.catch_up(declared);
        if let Some(test) = test.filter(|test| self.changes_test(moment.thread, test)) {
            moment.answers.push(Asked::Test, Answer::Value(test));
        }
        if moment.bare == Event::ThreadEnd {
            self.tests.remove(&moment.thread);
        }
        if self.sink.is_none() {
            // Secrets are followed through the trace's open calls, so without a trace any spec may meet one.
            return self.censor_all();
        }
        if self.redactor.apply(&mut moment, self.encoder.catalog()) {
            self.censor_specs_of(&moment);
        }
        let mut record = Record::Event(moment);
        if self.encoder.push(&record).is_ok() {
            return self.store();
        }
        // An event that is too large goes in without its bulk, and a replay says what it then lacks.
        if let Record::Event(moment) = &mut record {
            moment.answers = Answers::default();
            let texts = moment.values_mut().iter_mut().filter(|value| matches!(value, Datum::Str(_)));
            texts.for_each(|value| *value = Datum::Unknown);
        }
        self.put(&record);
    }

    /// An event from a tape, which has the test of the thread's last one.
    pub fn put_taped(&mut self, moment: Moment) {
        let sender = if let Event::Call(call) = &moment.bare { [call.sender.ty(), call.declared] } else { [None; 2] };
        let answers = moment.answers.iter().map(|(_, answer)| match *answer {
            Answer::Type(ty) => Some(ty),
            Answer::Value(ref value) => type_of(value),
            _ => None,
        });
        let target = if let Event::Call(call) = &moment.bare { Some(call.target()) } else { None };
        let types = moment.values().iter().map(type_of).chain(answers).chain(sender).chain([target]);
        types.flatten().max().into_iter().for_each(|ty| self.declare_up_to(ty));
        self.put_event(Entry { moment, test: None, declared: 0 });
    }

    /// Whether events can go in as the bytes of binary records, without anything looking into them.
    pub fn takes_bytes(&self) -> bool {
        self.encoder.is_binary() && !self.redactor.is_on()
    }

    /// Adds such records, which mention no type after `last_type`. `balance` has the effect on open calls that they have.
    pub fn put_bytes(&mut self, records: &[u8], last_type: u32, balance: impl Iterator<Item = Moment>) {
        self.declare_up_to(TypeId(last_type));
        if self.sink.is_some() {
            self.encoder.push_encoded(records, balance);
            self.store();
        }
    }

    /// A tape does not say how long the journal was, but it had all that came before the types of the entry.
    fn declare_up_to(&mut self, ty: TypeId) {
        let entries = inspect::declaration_count(&self.linkage);
        while self.sink.is_some() && self.encoder.catalog().next_type() <= ty && self.declared < entries {
            self.catch_up(self.declared + 1);
        }
        self.catch_up(0);
    }

    fn censor_specs_of(&mut self, moment: &Moment) {
        let open = self.encoder.catalog().calls.of(moment.thread).last();
        let (receiver, method) = match (&moment.bare, open) {
            (Event::Call(call), _) => (call.receiver, call.method),
            (Event::Return(_) | Event::Throw(_), Some(open)) => (open.receiver, open.method),
            _ => return self.censor_all(),
        };
        let linkage = &self.linkage;
        let (_, specs) = inspect::concerned(linkage, receiver.map_or(method.owner, |it| it.ty), method);
        self.censor.add(specs.iter().copied(), inspect::compiled(linkage));
    }

    fn censor_all(&mut self) {
        if self.redactor.is_on() {
            let program = inspect::compiled(&self.linkage);
            self.censor.add((0..program.specs.len() as u32).map(SpecId), program);
        }
    }

    pub fn put(&mut self, record: &Record) {
        if self.sink.is_none() {
            return;
        }
        match self.encoder.push(record) {
            Ok(()) => self.store(),
            Err(why) => {
                self.flush();
                self.fail(why);
            }
        }
    }

    pub fn flush(&mut self) {
        self.encoder.flush();
        self.store();
    }

    /// Ends the trace, and says why if it is not whole.
    pub fn close(&mut self) -> Option<String> {
        self.catch_up(inspect::declaration_count(&self.linkage));
        self.put(&Record::End);
        self.flush();
        self.sink = None;
        self.failure.clone()
    }

    /// Writes the journal's entries up to this count, and all the places.
    fn catch_up(&mut self, entries: usize) {
        while self.declared < entries
            && let Some(entry) = inspect::declared(&self.linkage, self.declared).cloned()
        {
            self.declared += 1;
            match entry {
                Declared::Type(ty) => {
                    self.put(&Record::Type(inspect::types(&self.linkage).ty(ty).decl.clone()));
                    self.redactor.declare(ty, &self.linkage);
                    let plan = inspect::plan_with_abstract(&self.linkage, ty);
                    if plan != Plan::default() {
                        self.put(&Record::Watched(ty, plan));
                    }
                }
                Declared::Fault(message) => {
                    self.failure
                        .get_or_insert_with(|| format!("seqwatch failed, and may have missed events: {message}"));
                    self.put(&Record::Fault(message));
                }
                Declared::Expected(name, origin) => self.put(&Record::Expect(name, origin)),
                Declared::Unwatchable(ty, reason) => self.put(&Record::CannotWatch(ty, reason)),
            }
        }
        while let Some(place) = self.sink.as_ref().and(self.linkage.place(self.encoder.catalog().next_place())) {
            self.put(&Record::Place(place.into()));
        }
    }

    fn store(&mut self) {
        let bytes = self.encoder.take();
        if let Some(Err(why)) = self.sink.as_mut().filter(|_| !bytes.is_empty()).map(|sink| sink.write(&bytes)) {
            self.fail(why);
        }
    }

    fn fail(&mut self, why: String) {
        self.sink = None;
        self.failure.get_or_insert(why);
    }
}

fn type_of(value: &Datum) -> Option<TypeId> {
    if let Datum::Object(object) = value { Some(object.ty) } else { None }
}
