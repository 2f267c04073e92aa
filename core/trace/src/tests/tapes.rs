//! Entries that are written on a tape as a host would, against the same events when they are fed.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use base::event::{Call, Datum, Event, Object, ObjectId, Sender, TaskId, ThreadId, Width};
use base::host::{Answer, Host, NoHost, Question};
use base::types::{MethodId, TypeId};
use compile::Compiler;
use engine::{Linkage, Monitor, inspect};

use super::recorder::Disk;
use super::*;
use crate::{Board, JsonCodec, Recorder, Route, Tape, frame};

const TYPES: [&str; 2] = [
    r#"{"type":"Main"}"#,
    r#"{"type":"Box","fields":["label: String","size: int"],"methods":["put(Object, Object): Object","static make(): Object"]}"#,
];
const MAIN: TypeId = TypeId(0);
const BOX: TypeId = TypeId(1);
const MAKE: Route =
    Route { method: MethodId { owner: BOX, index: 1 }, receiver: None, caller: MAIN, declared: None, place: None };

struct Run {
    monitor: Monitor,
    recorder: Recorder,
    disk: Disk,
}

impl Run {
    fn new(encoding: Encoding) -> Self {
        let linkage = Arc::new(Linkage::new(Arc::new(Compiler::default().watch(&["Box".into()]).compile(&[]))));
        let disk = Disk { bytes: Arc::default(), room: usize::MAX };
        let recorder = Recorder::new(linkage.clone(), encoding, &[], Box::new(disk.clone()));
        let codec = JsonCodec::new(linkage.clone());
        TYPES.iter().for_each(|line| _ = codec.declare(line).unwrap());
        linkage.declare_place("Main.main(Main.java:1)".into());
        Self { monitor: Monitor::new(linkage), recorder, disk }
    }

    fn take_place(&self) -> u64 {
        self.recorder.board().words()[Board::NEXT_PLACE].fetch_add(1, SeqCst)
    }

    /// A return from `make` with this result, at a place that has been taken.
    fn write_return(&self, tape: &Tape, place: u64, result: u64) {
        let form = self.recorder.form_for(MAKE).unwrap() as u64;
        self.append(tape, &[place, 2 * form + 1, 0, 0, Tape::INT_32.into(), result]);
    }

    fn append(&self, tape: &Tape, entry: &[u64]) {
        let end = tape.words()[Tape::END].load(SeqCst) as usize;
        tape.words()[end..].iter().zip(entry).for_each(|(word, &value)| word.store(value, SeqCst));
        tape.words()[Tape::END].store((end + entry.len()) as u64, SeqCst);
    }

    fn finish(self) -> Vec<u8> {
        assert_eq!(self.recorder.finish(), []);
        self.disk.bytes.lock().clone()
    }
}

/// The two fields of every box.
struct Fields([Datum; 2]);

impl Host for Fields {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        match question {
            Question::Field { field, .. } => Answer::Value(self.0[field.index as usize].clone()),
            Question::Caller => Answer::Type(MAIN),
            _ => Answer::NotRecorded,
        }
    }
}

fn number(random: &mut fastrand::Rng) -> u64 {
    random.u64(..) >> random.u32(0..64)
}

/// A value, which is also added to the entry.
fn value(random: &mut fastrand::Rng, entry: &mut Vec<u64>) -> Datum {
    let (kind, bits) =
        (random.u8(Tape::NULL..=Tape::OBJECT), if random.bool() { number(random) } else { !number(random) });
    let units = Vec::from_iter((0..random.usize(0..90)).map(|_| random.u16(..) >> (bits % 2 * 9)));
    let type_bits = if kind == Tape::OBJECT { u64::from(BOX.0) << 8 } else { 0 };
    entry.extend([u64::from(kind) | type_bits, if kind == Tape::TEXT { units.len() as u64 } else { bits }]);
    match kind {
        Tape::NULL => Datum::Null,
        Tape::BOOL => Datum::Bool(bits != 0),
        Tape::INT_8 => Datum::Int(bits as i64, Width::Bits8),
        Tape::INT_16 => Datum::Int(bits as i64, Width::Bits16),
        Tape::INT_32 => Datum::Int(bits as i64, Width::Bits32),
        Tape::INT_64 => Datum::Int(bits as i64, Width::Bits64),
        Tape::REAL_32 => Datum::Real(f64::from_bits(bits), Width::Bits32),
        Tape::REAL_64 => Datum::Real(f64::from_bits(bits), Width::Bits64),
        Tape::CHAR => Datum::Char(bits as u32),
        Tape::TEXT => {
            entry.extend(units.chunks(4).map(|four| four.iter().rfold(0, |word, &unit| word << 16 | u64::from(unit))));
            Datum::from_utf16(&units)
        }
        _ => Datum::Object(Object { id: ObjectId(bits), ty: BOX }),
    }
}

/// The same seeded calls, of which those that `is_taped` picks go on a tape.
fn record(seed: u64, encoding: Encoding, mut is_taped: impl FnMut() -> bool) -> Vec<u8> {
    let (run, mut random) = (Run::new(encoding), fastrand::Rng::with_seed(seed));
    let id = ThreadId(number(&mut random));
    let (mut thread, tape) = (run.monitor.new_thread(id), run.recorder.new_tape(id).unwrap());
    let (depth, mut open) = (&tape.words()[Tape::OPEN], Vec::<(Route, u64)>::new());
    for step in 0..1000 {
        let put = Route {
            method: MethodId { owner: BOX, index: 0 },
            receiver: Some(BOX),
            declared: Some(BOX),
            place: Some(base::event::PlaceId(0)),
            ..MAKE
        };
        let ending = open.pop_if(|_| random.bool());
        let (route, receiver) = ending.unwrap_or(if random.bool() { (put, number(&mut random)) } else { (MAKE, 0) });
        let (form, task) = (run.recorder.form_for(route).unwrap() as u64, random.u64(0..2) * number(&mut random));
        let mut entry = vec![0, 2 * form + u64::from(ending.is_some()), task, receiver];
        let arguments;
        let event = if ending.is_some() {
            Event::Return(value(&mut random, &mut entry))
        } else {
            let (sender, words) = match random.bool() {
                true => (Sender::Object(Object { id: ObjectId(300), ty: MAIN }), [Tape::OBJECT.into(), 300]),
                false => (Sender::Type(MAIN), [if random.bool() { Tape::TYPE } else { Tape::NULL }.into(), 0]),
            };
            entry.extend(words);
            arguments = Vec::from_iter((0..route.receiver.map_or(0, |_| 2)).map(|_| value(&mut random, &mut entry)));
            let object = route.receiver.map(|ty| Object { id: ObjectId(receiver), ty });
            let mut call = Call::new(route.method, object, &arguments);
            (call.sender, call.declared, call.place) = (sender, route.declared, route.place);
            open.push((route, receiver));
            Event::Call(call)
        };
        let fields = [(); 2].map(|()| route.receiver.map_or(Datum::Null, |_| value(&mut random, &mut entry)));
        let at = depth.load(SeqCst) as usize;
        let is_due = tape.words()[Tape::EPOCH].load(SeqCst) != run.recorder.board().words()[Board::EPOCH].load(SeqCst);
        let must_be_fed = is_due || if ending.is_some() { at == 0 } else { run.recorder.wants_fed(route) };
        if step == 0 || must_be_fed || !is_taped() {
            thread.set_task((task != 0).then_some(TaskId(task)));
            run.recorder.feed_beside(&tape, &run.monitor, &mut thread, &event, &mut Fields(fields));
            assert_eq!(inspect::open_call(&thread).map(|call| call.0), open.last().map(|call| call.0.method));
            continue;
        }
        if step % 50 == 0 || tape.words()[Tape::END].load(SeqCst) > 4000 {
            run.recorder.rewind(&tape);
        }
        entry[0] = run.take_place();
        run.append(&tape, &entry);
        let noted = tape.words()[Tape::OPEN_CALLS + 3 * at..].iter().zip([form, task, receiver]);
        noted.for_each(|(word, value)| word.store(value, SeqCst));
        depth.store(if ending.is_some() { at - 1 } else { at + 1 } as u64, SeqCst);
    }
    run.finish()
}

/// Frames end wherever the writer happened to be.
fn unframed(trace: &[u8]) -> Vec<u8> {
    let (mut rest, mut records) = (&trace[frame::HEADER_SIZE..], Vec::new());
    while let Some((more, size)) = frame::read(rest).unwrap() {
        records.extend(more);
        rest = &rest[size..];
    }
    records
}

#[test]
fn a_tape_gives_the_bytes_that_feeding_does() {
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut offers = 0;
        let mut mostly = || {
            offers += 1;
            random.u8(0..10) > 0
        };
        let taped = unframed(&record(seed, Encoding::Binary, &mut mostly));
        assert!(taped == unframed(&record(seed, Encoding::Binary, || false)), "seed {seed}");
        let taped = record(seed, Encoding::JsonLines, &mut mostly);
        assert!(taped == record(seed, Encoding::JsonLines, || false), "seed {seed}");
        assert!(offers > 400, "seed {seed}: only {offers} events could go on the tape");
    }
}

fn results(trace: &[u8]) -> Vec<i64> {
    let result = |record| match record {
        Record::Event(crate::Moment { bare: Event::Return(Datum::Int(result, _)), .. }) => Some(result),
        _ => None,
    };
    records(trace).into_iter().filter_map(result).collect()
}

#[test]
fn the_writer_waits_for_an_entry_whose_place_is_taken() {
    let run = Run::new(Encoding::Binary);
    let [slow, quick] = [1, 2].map(|id| run.recorder.new_tape(ThreadId(id)).unwrap());
    let place = run.take_place();
    run.write_return(&quick, run.take_place(), 2);
    std::thread::scope(|scope| {
        scope.spawn(|| run.recorder.flush());
        std::thread::sleep(std::time::Duration::from_millis(20));
        run.write_return(&slow, place, 1);
    });
    assert_eq!(results(&run.finish()), [1, 2]);
}

#[test]
fn it_gives_up_on_a_stopped_thread_and_says_so_but_loses_nothing() {
    let run = Run::new(Encoding::Binary);
    let [stopped, other] = [1, 2].map(|id| run.recorder.new_tape(ThreadId(id)).unwrap());
    let place = run.take_place();
    run.write_return(&other, run.take_place(), 2);
    run.recorder.flush();
    run.write_return(&stopped, place, 1);
    assert_eq!(run.recorder.finish()[0].code, report::Code::Unordered);
    assert_eq!(results(&run.disk.bytes.lock()), [2, 1]);
}

#[test]
fn a_tape_is_written_up_to_its_threads_end_and_then_makes_room_for_another() {
    let run = Run::new(Encoding::Binary);
    let mut tapes = Vec::from_iter((1..).map_while(|id| run.recorder.new_tape(ThreadId(id))));
    let (tape, mut thread) = (tapes.remove(0), run.monitor.new_thread(ThreadId(1)));
    run.write_return(&tape, run.take_place(), 1);
    run.recorder.feed_beside(&tape, &run.monitor, &mut thread, &Event::ThreadEnd, &mut NoHost);
    run.write_return(&tape, run.take_place(), 2);
    drop(tape);
    run.recorder.flush();
    assert!(run.recorder.new_tape(ThreadId(0)).is_some());
    assert_eq!(results(&run.finish()), [1]);
}
