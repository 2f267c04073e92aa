//! What the conformance cases cannot show: allocation, pins, and threads that really race.

mod lowered;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use base::event::{Call, Datum, Event, Object, ObjectId, ThreadId, Width};
use base::host::{Answer, Host, Question};
use base::source::Source;
use base::types::MethodId;
use compile::Program;
use report::Verdict;

use crate::link::Linkage;
use crate::{Monitor, ThreadMonitor};

const SPEC: &str = "context Counter inv: count >= 0
    context Counter::add(amount) pre: amount > 0 post: count = count@pre + amount and result = count
    context Counter::addLocked(amount) post: count = count@pre + amount
    context Counter::link(other) post: other.count >= 0 or not other.oclIsSame(next@pre)";
const COUNTER: &str = r#"{"type":"Counter","fields":["count: int","next: Counter"],
    "methods":["add(int): int","synchronized addLocked(int): int","link(Counter)"]}"#;
const ADD: u32 = 0;
const ADD_LOCKED: u32 = 1;
const LINK: u32 = 2;

struct Watched {
    monitor: Monitor,
    counter: Object,
    count: AtomicI64,
}

struct Live<'a> {
    watched: &'a Watched,
    thread: ThreadMonitor,
    pins: Pins<'a>,
}

struct Pins<'a>(&'a Watched, Option<BTreeMap<u64, i32>>);

impl Host for Pins<'_> {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        let count = self.0.count.load(Ordering::SeqCst);
        match question {
            Question::Field { field, .. } if field.index == 0 => Answer::Value(Datum::Int(count, Width::Bits32)),
            Question::Field { .. } => {
                Answer::Value(Datum::Object(Object { id: ObjectId(100 + count as u64), ..self.0.counter }))
            }
            _ => Answer::NotRecorded,
        }
    }

    fn pin(&mut self, object: ObjectId) {
        self.1.iter_mut().for_each(|pins| *pins.entry(object.0).or_default() += 1);
    }

    fn unpin(&mut self, object: ObjectId) {
        for pins in &mut self.1.iter_mut() {
            *pins.get_mut(&object.0).expect("a pinned object") -= 1;
            pins.retain(|_, count| *count > 0);
        }
    }
}

impl Watched {
    fn new() -> Self {
        let linkage = Arc::new(Linkage::new(Arc::new(Program::compile(&[Source::new("a.ocl", SPEC)]))));
        let ty = crate::fixtures::declare(&linkage, COUNTER);
        Self { monitor: Monitor::new(linkage), counter: Object { id: ObjectId(1), ty }, count: AtomicI64::new(0) }
    }

    fn thread(&self, id: u64) -> Live<'_> {
        Live { watched: self, thread: self.monitor.new_thread(ThreadId(id)), pins: Pins(self, None) }
    }
}

impl Live<'_> {
    fn feed(&mut self, event: &Event<'_>) {
        self.watched.monitor.feed_thread(&mut self.thread, event, &mut self.pins);
    }

    fn call(&mut self, index: u32, argument: Datum) {
        let counter = self.watched.counter;
        self.feed(&Event::Call(Call::new(MethodId { owner: counter.ty, index }, Some(counter), &[argument])));
    }

    /// Says that it adds 1.
    fn add(&mut self, method: u32, really: i64) {
        self.call(method, Datum::Int(1, Width::Bits32));
        let count = self.watched.count.fetch_add(really, Ordering::SeqCst) + really;
        thread::yield_now();
        self.feed(&Event::Return(Datum::Int(count, Width::Bits32)));
    }
}

#[test]
fn scalar_clauses_allocate_nothing_in_the_steady_state() {
    let watched = Watched::new();
    let mut live = watched.thread(1);
    assert!(allocation_counter::measure(|| live.add(ADD, 1)).count_total > 0);
    assert_eq!(allocation_counter::measure(|| (0..100).for_each(|_| live.add(ADD, 1))).count_total, 0);
    live.feed(&Event::ThreadEnd);
    assert_eq!(watched.monitor.report().specs[1].checks, Some(202));
}

#[test]
fn objects_are_pinned_from_entry_to_exit() {
    let watched = Watched::new();
    for end in [Event::Return(Datum::Null), Event::Throw(Datum::Unknown), Event::ThreadEnd] {
        let mut live = watched.thread(1);
        live.pins.1 = Some(BTreeMap::new());
        let pinned = |live: &Live<'_>| live.pins.1.iter().flatten().map(|(&id, _)| id).collect::<Vec<_>>();
        watched.count.store(0, Ordering::SeqCst);
        live.call(LINK, Datum::Object(Object { id: ObjectId(2), ..watched.counter }));
        assert_eq!(pinned(&live), [1, 2, 100]);
        live.feed(&Event::Waiting);
        watched.count.store(5, Ordering::SeqCst);
        live.feed(&Event::Woke);
        assert_eq!(pinned(&live), [1, 2, 105]);
        live.feed(&end);
        assert_eq!(pinned(&live), [0; 0]);
    }
}

#[test]
fn a_race_is_never_a_violation_and_a_lock_never_hides_one() {
    let (racing, locked, lock) = (Watched::new(), Watched::new(), Mutex::new(()));
    thread::scope(|scope| {
        for id in 0..4 {
            let (mut racer, mut holder, lock) = (racing.thread(id), locked.thread(id), &lock);
            scope.spawn(move || {
                for _ in 0..200 {
                    racer.add(ADD, 1);
                    let _held = lock.lock();
                    holder.add(ADD_LOCKED, 2);
                }
                racer.feed(&Event::ThreadEnd);
                holder.feed(&Event::ThreadEnd);
            });
        }
    });
    let report = racing.monitor.report();
    assert_eq!((report.specs[1].verdict, report.specs[1].checks), (Some(Verdict::Held), Some(1600)));
    let report = locked.monitor.report();
    assert_eq!((report.violations[0].count, report.specs[2].inconclusive), (800, Some(0)));
}
