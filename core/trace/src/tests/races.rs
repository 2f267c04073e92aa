//! Threads that race under a recorder, whose trace must replay to the report of their run.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier, mpsc};
use std::thread;
use std::time::Duration;

use base::event::{Datum, Event, ScopeId, ThreadId};
use base::host::{Answer, Host, NoHost, Question};
use base::source::Source;
use compile::Program;
use engine::{Linkage, Monitor, ThreadMonitor};
use report::{Code, Report};

use super::recorder::Disk;
use crate::{Encoding, JsonCodec, Record, Recorder, Replay};

const TYPES: [&str; 4] = [
    r#"{"type":"Account","fields":["ready: boolean"],"methods":["open()","shut()","pay(int)","book(int)","post(int)"]}"#,
    r#"{"type":"Bank","methods":["move(Account, Account)","audit(Account)","settle(int)"]}"#,
    r#"{"type":"Mail","methods":["send(int)"]}"#,
    r#"{"type":"Client"}"#,
];

const DOOR: &str = "@startuml Door
' seqwatch: context Account
[*] --> Shut
Shut --> Open : open() [ready]
Open --> Shut : shut() [ready]
@enduml";

/// One call steps two instances. Of two opposite calls, the first decides which account lends and which owes.
const DEBTS: &str = "@startuml Debts
' seqwatch: context Account
[*] --> Even
Even --> Lends : Bank.move(=self, _) [ready]
Even --> Owes : Bank.move(_, =self) [ready]
Lends --> Even : Bank.move(_, =self) [ready]
Owes --> Even : Bank.move(=self, _) [ready]
@enduml";

const AUDITS: &str = "@startuml Audits
' seqwatch: context b: Bank, a: Account
[*] --> Fresh : b.audit(?a)
Fresh --> Stale : a.pay(..) [a.ready]
Stale --> Fresh : b.audit(=a)
@enduml";

const RECEIPTS: &str = r#"@startuml Receipts
participant "account: Account" as account
participant "mail: Mail" as mail
[-> account : pay(?amount)
account ->> mail : send(=amount)
@enduml"#;

const BOOKS: &str = "@startuml Books
' seqwatch: context Bank.settle(?n)
start
:Account.book(=n);
:Account.post(=n);
stop
@enduml";

const PAY: &str = "context Account::pay(amount) pre: amount > 0 post: ready";

/// Only a test that is failing waits this long.
const FOR_EVER: Duration = Duration::from_secs(60);

struct Run {
    program: Arc<Program>,
    codec: JsonCodec,
    monitor: Monitor,
    recorder: Recorder,
    disk: Disk,
}

/// One of the program's threads. It answers every question about a field with what `ready` gives.
struct Worker<'a, F> {
    run: &'a Run,
    state: ThreadMonitor,
    ready: Ready<F>,
}

struct Ready<F>(F);

impl<F: FnMut() -> bool> Host for Ready<F> {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        match question {
            Question::Field { .. } => Answer::Value(Datum::Bool(self.0())),
            Question::Stack => Answer::Values(Vec::new()),
            _ => Answer::NotRecorded,
        }
    }
}

impl Run {
    fn new(specs: &[&str]) -> Self {
        let name = |at, text: &str| format!("{at}.{}", if text.starts_with('@') { "puml" } else { "ocl" });
        let sources = Vec::from_iter(specs.iter().enumerate().map(|(at, &text)| Source::new(name(at, text), text)));
        let program = Arc::new(Program::compile(&sources));
        assert_eq!(program.report().diagnostics, []);
        let linkage = Arc::new(Linkage::new(program.clone()));
        let (codec, monitor) = (JsonCodec::new(linkage.clone()), Monitor::new(linkage.clone()));
        let disk = Disk { bytes: Arc::default(), room: usize::MAX };
        let recorder = Recorder::new(linkage, Encoding::Binary, &[], Box::new(disk.clone()));
        TYPES.iter().for_each(|line| _ = codec.declare(line).unwrap());
        Self { program, codec, monitor, recorder, disk }
    }

    fn worker<F: FnMut() -> bool>(&self, id: u64, ready: F) -> Worker<'_, F> {
        Worker { run: self, state: self.monitor.new_thread(ThreadId(id)), ready: Ready(ready) }
    }

    /// The report of the run, and the codes of what the recorder has to add.
    fn finish(&self) -> (Report, Vec<Code>) {
        let mut last = self.monitor.new_thread(ThreadId(0));
        self.recorder.feed_thread(&self.monitor, &mut last, &Event::RunEnd, &mut NoHost);
        (self.monitor.report(), self.recorder.finish().iter().map(|found| found.code).collect())
    }

    /// Ends the run, and gives the report that it and its replay must agree on.
    #[track_caller]
    fn replayed(&self, case: &str) -> Report {
        let ((live, warnings), mut replay) = (self.finish(), Replay::new(self.program.clone()));
        assert_eq!(warnings, [], "{case}");
        replay.feed(&self.disk.bytes.lock()).unwrap();
        let [live_json, replayed] = [&live, &replay.finish().unwrap()].map(Report::to_json);
        let difference = (1..).zip(live_json.lines().zip(replayed.lines())).find(|(_, (own, other))| own != other);
        assert_eq!(difference, None, "{case}: {live_json}");
        live
    }
}

impl<F: FnMut() -> bool> Worker<'_, F> {
    fn feed(&mut self, event: &Event<'_>) {
        self.run.recorder.feed_thread(&self.run.monitor, &mut self.state, event, &mut self.ready);
        self.state.notices().for_each(drop);
    }

    fn enter(&mut self, method: &str, on: &str, arguments: &str) {
        let line = format!(r#"{{"call":"{method}","on":"{on}","from":"Client","args":[{arguments}]}}"#);
        let Record::Event(moment) = self.run.codec.read(&line).unwrap() else { panic!("not an event") };
        self.feed(&moment.event());
    }

    fn call(&mut self, method: &str, on: &str, arguments: &str) {
        self.enter(method, on, arguments);
        self.feed(&Event::Return(Datum::Null));
    }

    fn transfer(&mut self, from: u64, to: u64) {
        self.call("move", "Bank#100", &format!(r#"{{"ref":"Account#{from}"}},{{"ref":"Account#{to}"}}"#));
    }

    fn end(mut self) {
        self.feed(&Event::ThreadEnd);
    }
}

/// The seed fixes what each thread does. Yielding at each question lets others in while an event is half done.
fn work(run: &Run, id: u64, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed << 8 | id);
    let mut answers = random.fork();
    let mut worker = run.worker(id, || {
        thread::yield_now();
        answers.u8(..8) > 0
    });
    for _ in 0..60 {
        let (own, number) = (random.u64(1..=3), random.u8(..3).to_string());
        let account = format!("Account#{own}");
        match random.u8(..11) {
            0 => worker.call("open", &account, ""),
            1 => worker.call("shut", &account, ""),
            2 | 3 => worker.transfer(own, (own + random.u64(..2)) % 3 + 1),
            4 => worker.call("audit", "Bank#100", &format!(r#"{{"ref":"{account}"}}"#)),
            5 => worker.call("pay", &account, &number),
            6 => worker.call("send", "Mail#101", &number),
            7 => worker.call("post", &account, &number),
            8 => worker.feed(&Event::OpenScope { scope: ScopeId(own), name: account.into() }),
            9 => worker.feed(&Event::CloseScope(ScopeId(own))),
            _ => {
                worker.enter("settle", "Bank#100", &number);
                worker.call("book", &account, &number);
                thread::yield_now();
                worker.feed(&Event::Return(Datum::Null));
            }
        }
    }
    worker.end();
}

#[test]
fn racing_threads_replay_to_the_report_of_their_run() {
    // A spec that claims much would hide what another fails to claim, so each also runs alone.
    let all = [DOOR, DEBTS, AUDITS, RECEIPTS, BOOKS, PAY];
    for specs in all.chunks(1).chain([&all[..]]) {
        let mut findings = 0;
        for seed in 0..8 {
            let (run, start) = (&Run::new(specs), &Barrier::new(4));
            thread::scope(|threads| {
                for id in 1..=4 {
                    threads.spawn(move || {
                        start.wait();
                        work(run, id, seed);
                    });
                }
            });
            let report = run.replayed(&format!("seed {seed}"));
            assert!(report.specs.iter().all(|spec| spec.checks > Some(0)), "{}", report.to_json());
            findings += report.violations.len() + report.diagnostics.len();
        }
        assert!(findings > 0, "{specs:?}");
    }
}

#[test]
fn two_calls_that_step_two_instances_in_opposite_orders_replay_alike() {
    let (run, halfway) = (&Run::new(&[DEBTS]), &AtomicUsize::new(0));
    thread::scope(|threads| {
        for (from, to) in [(1, 2), (2, 1)] {
            threads.spawn(move || {
                let mut asked = 0;
                // Between its two instances each waits a while for the other to get as far, which a claim must prevent.
                let mut worker = run.worker(from, || {
                    asked += 1;
                    if asked == 2 {
                        halfway.fetch_add(1, Ordering::Relaxed);
                        for _ in (0..100).take_while(|_| halfway.load(Ordering::Relaxed) < 2) {
                            thread::sleep(Duration::from_millis(1));
                        }
                    }
                    true
                });
                worker.transfer(from, to);
                worker.end();
            });
        }
    });
    assert_eq!(run.replayed("opposite orders").specs[0].checks, Some(4));
}

/// Runs `meanwhile` on one thread while another is held up in a guard of account 1.
fn while_a_query_blocks(run: &Run, meanwhile: impl FnOnce()) {
    let ((blocks, has_blocked), (release, released)) = (mpsc::channel(), mpsc::channel());
    thread::scope(|threads| {
        threads.spawn(move || {
            let mut worker = run.worker(1, || {
                blocks.send(()).unwrap();
                released.recv_timeout(FOR_EVER).expect("the other thread is not held up for good");
                true
            });
            worker.call("open", "Account#1", "");
            worker.end();
        });
        has_blocked.recv_timeout(FOR_EVER).unwrap();
        meanwhile();
        release.send(()).unwrap();
    });
}

#[test]
fn a_query_that_blocks_on_one_object_stops_no_thread_on_another() {
    let run = Run::new(&[DOOR, PAY]);
    while_a_query_blocks(&run, || {
        let mut worker = run.worker(2, || true);
        // Enough to fill the buffer, and a violation, which is written at once.
        for method in ["open", "shut"].repeat(200).into_iter().chain(["shut"]) {
            worker.call(method, "Account#2", "");
        }
        worker.call("pay", "Account#1", "1");
        worker.end();
    });
    // A thread that had given up waiting would have left a warning.
    let report = run.replayed("another object");
    let checks = Vec::from_iter(report.specs.iter().map(|spec| (&*spec.name, spec.checks)));
    assert_eq!((checks, report.violations.len()), (vec![("Account::pay", Some(2)), ("Door", Some(402))], 1));
}

#[test]
fn a_query_that_waits_for_a_call_on_its_own_object_costs_the_order_and_does_not_hang() {
    let run = Run::new(&[DOOR]);
    while_a_query_blocks(&run, || {
        let mut worker = run.worker(2, || true);
        worker.call("open", "Account#1", "");
        worker.call("shut", "Account#1", "");
        worker.end();
    });
    assert_eq!(run.finish().1, [Code::Unordered]);
}
