//! Feeds events to each kind of spec, and gathers what they find.
//!
//! An event has two phases. In the first, each kind works on the thread's own state and may ask the host anything. In
//! the second, entered only if needed, it works on what threads share, and findings are filed. A recording orders
//! events by their second phase, which is what makes a replay of racing threads find the same.

pub(crate) mod activity;
pub(crate) mod contract;
mod expected;
mod findings;
mod frameworks;
pub mod glance;
mod reached;
pub(crate) mod sequence;
mod sparse;
pub(crate) mod state;
mod step;
mod verdicts;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use base::event::{Event, ThreadId};
use base::host::{Host, NoHost};
use base::names::SpecId;
use base::types::{MethodId, TypeId};
use ocl::filter::Passed;
use parking_lot::Mutex;
use report::{Notice, Report};

use self::findings::{Findings, Ledger};
use crate::link::Linkage;

pub(crate) use findings::{Details, FindingKey, FindingKind, falsehood};
pub(crate) use step::{Exit, Frame, Step, blame_unknown};
pub use verdicts::drop_unchecked;

/// The state that belongs to one thread.
#[derive(Clone)]
pub struct ThreadMonitor {
    frames: Vec<Frame>,
    ledger: Ledger,
    contracts: contract::Local,
    sequences: sequence::Local,
    machines: state::Local,
    activities: activity::Local,
}

impl ThreadMonitor {
    /// Takes what has come up on this thread since the last call.
    pub fn notices(&mut self) -> impl Iterator<Item = Notice> + '_ {
        self.ledger.notices.drain(..)
    }

    pub fn has_notices(&self) -> bool {
        !self.ledger.notices.is_empty()
    }

    pub(crate) fn has_new_violation(&self) -> bool {
        self.ledger.notices.iter().any(|notice| matches!(notice, Notice::Violation(_)))
    }

    pub(crate) fn id(&self) -> ThreadId {
        self.ledger.thread
    }

    pub(crate) fn open_call(&self) -> Option<&Frame> {
        self.frames.last()
    }
}

/// Checks one run against a linked program.
///
/// A host with one thread of its own calls [`feed`](Self::feed) and [`finish`](Self::finish). One that watches from
/// inside the program's threads keeps a [`ThreadMonitor`] for each, and calls [`feed_thread`](Self::feed_thread) from
/// all of them at once. A clone goes on from the same point, independently, and shares only the linkage.
pub struct Monitor {
    linkage: Arc<Linkage>,
    /// Boxed, since half of a tree's room is spare.
    threads: BTreeMap<ThreadId, Box<ThreadMonitor>>,
    notices: Vec<Notice>,
    findings: Mutex<Findings>,
    contracts: contract::Shared,
    sequences: sequence::Shared,
    machines: state::Shared,
    activities: activity::Shared,
}

impl Clone for Monitor {
    fn clone(&self) -> Self {
        Self {
            linkage: self.linkage.clone(),
            threads: self.threads.clone(),
            notices: self.notices.clone(),
            findings: Mutex::new(self.findings.lock().clone()),
            contracts: self.contracts.clone(),
            sequences: self.sequences.clone(),
            machines: self.machines.clone(),
            activities: self.activities.clone(),
        }
    }
}

impl Monitor {
    pub fn new(linkage: Arc<Linkage>) -> Self {
        Self {
            threads: BTreeMap::new(),
            notices: Vec::new(),
            findings: Mutex::new(Findings::new(linkage.compiled())),
            contracts: contract::Shared::default(),
            sequences: sequence::Shared::new(linkage.compiled()),
            machines: state::Shared::default(),
            activities: activity::Shared::default(),
            linkage,
        }
    }

    pub fn linkage(&self) -> &Arc<Linkage> {
        &self.linkage
    }

    pub fn feed(&mut self, thread: ThreadId, event: &Event<'_>, host: &mut dyn Host) {
        let mut threads = std::mem::take(&mut self.threads);
        let state = threads.entry(thread).or_insert_with(|| Box::new(self.new_thread(thread)));
        self.feed_thread(state, event, host);
        if state.has_notices() {
            self.notices.extend(state.notices());
        }
        if matches!(event, Event::ThreadEnd | Event::RunEnd) {
            threads.remove(&thread);
        }
        self.threads = threads;
    }

    /// Ends every thread that was fed through [`feed`](Self::feed), and then the run.
    pub fn finish(&mut self, host: &mut dyn Host) {
        self.end_threads(host);
        self.feed(ThreadId::default(), &Event::RunEnd, host);
    }

    pub(crate) fn end_threads(&mut self, host: &mut dyn Host) {
        while let Some(&thread) = self.threads.keys().next() {
            self.feed(thread, &Event::ThreadEnd, host);
        }
    }

    /// Takes what has come up in [`feed`](Self::feed) since the last call. A host that feeds many events must.
    pub fn notices(&mut self) -> impl Iterator<Item = Notice> + '_ {
        self.notices.drain(..)
    }

    pub fn new_thread(&self, thread: ThreadId) -> ThreadMonitor {
        ThreadMonitor {
            frames: Vec::new(),
            ledger: Ledger::new(thread),
            contracts: contract::Local::default(),
            sequences: sequence::Local::default(),
            machines: state::Local::default(),
            activities: activity::Local::default(),
        }
    }

    /// A thread's checks are counted in the report once it has had its [`Event::ThreadEnd`].
    pub fn feed_thread(&self, thread: &mut ThreadMonitor, event: &Event<'_>, host: &mut dyn Host) {
        let ThreadMonitor { frames, ledger, contracts, sequences, machines, activities } = thread;
        let step = &mut Step::new(&self.linkage, host, ledger);
        let (mut has_sequences, mut current) = (true, None);
        match event {
            Event::Call(call) => {
                let frame = Frame::new(call, self.linkage.dispatch_id(call.target(), call.method), frames.len());
                let dispatch = self.linkage.dispatch(frame.dispatch);
                frames.push(frame);
                current = Some(frame);
                has_sequences = !dispatch.sequence.is_empty();
                if !dispatch.contract.is_empty() {
                    contracts.call(&self.contracts, &frame, call, step);
                }
                if has_sequences {
                    sequences.call(&self.sequences, frames, call, step);
                }
                if !dispatch.state.is_empty() {
                    machines.call(&frame, call, step);
                }
                activities.meet(&frame, &dispatch.activity);
            }
            Event::Return(value) | Event::Throw(value) => {
                let Some(frame) = frames.pop() else { return };
                current = Some(frame);
                let exit = if matches!(event, Event::Return(_)) { Exit::Return(value) } else { Exit::Throw(value) };
                let dispatch = self.linkage.dispatch(frame.dispatch);
                has_sequences = !dispatch.sequence.is_empty();
                if !dispatch.contract.is_empty() {
                    contracts.exit(&self.contracts, &frame, exit, step);
                }
                if has_sequences {
                    sequences.exit(&self.sequences, &frame, exit, step);
                }
                machines.exit(&frame, exit);
                activities.meet(&frame, &dispatch.activity);
            }
            Event::Constructing(object) => {
                let Some(frame) = frames.last_mut() else { return };
                frame.receiver = Some(*object);
                contracts.constructing(&self.contracts, frame, *object, step);
                machines.constructing(frame, *object);
                sequences.constructing(frames, *object, &self.linkage);
            }
            Event::Waiting => contracts.waiting(&self.contracts, step),
            Event::Woke => contracts.woke(&self.contracts, step),
            Event::ThreadEnd => {
                frames.clear();
                contracts.end_thread(&self.contracts, step);
                sequences.end_thread(&self.sequences, step);
            }
            Event::Collected(object) => self.contracts.collected(*object),
            _ => {}
        }
        if step.host.keeps_order() {
            sequences.rehearse(&self.sequences, frames, event, step);
            machines.rehearse(&self.machines, step);
            activities.rehearse(&self.activities, event, step);
        }
        if has_sequences {
            sequences.share(&self.sequences, frames, event, step);
        }
        machines.share(&self.machines, event, step);
        activities.share(&self.activities, event, step);
        if step.has_findings() || !step.ledger.held.is_empty() {
            step.set_expected_apart(event, current);
        }
        let ends = matches!(event, Event::ThreadEnd | Event::RunEnd);
        if ends || step.has_findings() {
            step.enter_shared();
            self.findings.lock().file(ledger, &self.linkage, ends);
        }
    }

    /// Counts the calls of a method on a type that its [`Filter`](ocl::filter::Filter) has passed on a thread, or
    /// that the host has left out.
    pub fn count_passed(&self, thread: &mut ThreadMonitor, ty: TypeId, method: MethodId, passed: Passed) {
        let mut host = NoHost;
        let mut step = Step::new(&self.linkage, &mut host, &mut thread.ledger);
        contract::count_passed(ty, method, passed, &mut step);
        state::count_postponed(ty, method, passed.outermost, &mut step);
    }

    /// Has the machines count their instances by object. See [`Audience`](ocl::filter::Audience).
    pub fn keep_census(&mut self, counters: &'static [AtomicU64]) {
        self.machines.keep_census(counters);
    }

    /// Says that feeding an event to this thread panicked. The specs that the event concerned stop, with the verdict
    /// `error`, and the thread starts afresh.
    pub fn fault(&self, thread: &mut ThreadMonitor, message: &str) {
        // The thread's other specs lose their open calls with it, and would then raise false alarms.
        let open = thread.frames.iter().flat_map(|frame| &self.linkage.dispatch(frame.dispatch).specs);
        self.linkage.fault(open.copied().chain(thread.ledger.working_on).collect(), message);
        thread.ledger.release(0);
        self.findings.lock().file(&mut thread.ledger, &self.linkage, true);
        *thread = self.new_thread(thread.ledger.thread);
    }

    /// Draws the diagram of an [`Event::Arm`] as text, with the position reached and the bindings. One that has ended
    /// can be drawn until it is disarmed.
    pub fn display(&self, handle: u64, host: &mut dyn Host) -> Option<String> {
        self.sequences.display(handle, &self.linkage, host)
    }

    /// Draws each scenario that is open on a thread.
    pub fn display_thread(&self, thread: &ThreadMonitor, host: &mut dyn Host) -> Vec<String> {
        thread.sequences.display(&self.linkage, host)
    }

    /// The verdicts so far.
    pub fn report(&self) -> Report {
        verdicts::report(&self.linkage, &self.findings_so_far())
    }

    /// The verdicts so far, with the checks that have passed on a thread that has not ended.
    pub fn report_with(&self, thread: &ThreadMonitor) -> Report {
        let mut findings = self.findings.lock().clone();
        findings.add_tallies(&thread.ledger);
        verdicts::report(&self.linkage, &findings)
    }

    /// The verdicts, as if the specs that are `withdrawn` had made no check. Each spec is at the index of its id.
    pub(crate) fn report_without(&self, withdrawn: impl Fn(SpecId) -> bool) -> Report {
        verdicts::report_by_id(&self.linkage, &self.findings_so_far().without(withdrawn))
    }

    fn findings_so_far(&self) -> Findings {
        let mut findings = self.findings.lock().clone();
        for thread in self.threads.values() {
            findings.add_tallies(&thread.ledger);
        }
        findings
    }
}
