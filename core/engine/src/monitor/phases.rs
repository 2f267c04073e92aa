//! Takes one event of one thread through the four kinds of monitor.

use std::sync::atomic::Ordering;

use base::event::{Event, ScopeId};
use base::host::Host;
use report::Notice;

use super::beneath::{Enclosed, Open, open_around};
use super::{Monitor, ThreadMonitor, verdicts};
use crate::frame::{Exit, Footprint, Frame, Kind, Ledger, Register, Step};
use crate::link::Dispatch;

/// Runs the body for each kind that the call concerns, or with no call for all. The kinds' types differ, so a loop would
/// have to go through `dyn`, which costs at every event.
macro_rules! each_kind {
    ($monitor:expr, $thread:expr, $dispatch:expr, |$local:ident, $shared:ident| $body:expr) => {
        each_kind!(@one $monitor.contracts, $thread.contracts, $dispatch, $local, $shared, $body);
        each_kind!(@one $monitor.sequences, $thread.sequences, $dispatch, $local, $shared, $body);
        each_kind!(@one $monitor.machines, $thread.machines, $dispatch, $local, $shared, $body);
        each_kind!(@one $monitor.activities, $thread.activities, $dispatch, $local, $shared, $body);
    };
    (@one $of_monitor:expr, $of_thread:expr, $dispatch:expr, $local:ident, $shared:ident, $body:expr) => {
        let ($local, $shared) = (&mut $of_thread, &$of_monitor);
        if has_work($local, $dispatch) {
            $body;
        }
    };
}

#[inline(always)]
fn has_work<K: Kind>(_: &K, dispatch: Option<&Dispatch>) -> bool {
    dispatch.is_none_or(K::is_concerned)
}

/// An event that has had its first phase.
pub struct Begun<'a> {
    monitor: &'a Monitor,
    thread: &'a mut ThreadMonitor,
    event: &'a Event<'a>,
    /// The call that it starts or ends.
    frame: Option<Frame>,
    dispatch: Option<&'a Dispatch>,
    /// See [`open_around`].
    beneath: Option<Open>,
}

impl<'a> Begun<'a> {
    /// The first phase, on the thread's own state. It gives `None` for an event that needs an open call, and has none.
    #[inline(always)]
    pub fn new(
        monitor: &'a Monitor,
        thread: &'a mut ThreadMonitor,
        event: &'a Event<'a>,
        host: &mut dyn Host,
    ) -> Option<Self> {
        match *event {
            Event::Suspend { calls, thread: to } => monitor.suspend(thread, calls, to, host),
            Event::HandOn(_) => _ = monitor.last_block.fetch_max(thread.calls, Ordering::Relaxed),
            Event::Call(_) if thread.ledger.context.task.is_some() && thread.ledger.context.task != thread.task => {
                thread.task = thread.ledger.context.task;
                monitor.renumber(&mut thread.calls);
            }
            _ => {}
        }
        let (beneath, mut room) = (open_around(&monitor.linkage, thread, event), None);
        let host = Enclosed::wrap(host, beneath, &mut room);
        let (linkage, frames) = (&*monitor.linkage, &mut thread.frames);
        let step = &mut Step::new(linkage, &monitor.deadlines, host, &mut thread.ledger);
        let (mut frame, mut dispatch) = (None, None);
        match event {
            Event::Call(call) => {
                thread.calls += 1;
                let new =
                    *frame.insert(Frame::new(call, linkage.dispatch_id(call.target(), call.method), thread.calls));
                dispatch = Some(linkage.dispatch(new.dispatch));
                frames.push(new);
                each_kind!(monitor, thread, dispatch, |local, shared| local.call(shared, frames, call, step));
            }
            Event::Return(value) | Event::Throw(value) => {
                let ended = &*frame.insert(frames.pop()?);
                dispatch = Some(linkage.dispatch(ended.dispatch));
                let exit = if matches!(event, Event::Return(_)) { Exit::Return(value) } else { Exit::Throw(value) };
                each_kind!(monitor, thread, dispatch, |local, shared| local.exit(shared, ended, exit, step));
            }
            &Event::Constructing(object) => {
                frames.last_mut()?.receiver = Some(object);
                each_kind!(monitor, thread, None, |local, shared| local.constructing(shared, frames, object, step));
            }
            _ => {
                if matches!(event, Event::Tick | Event::RunEnd) {
                    step.expire(event);
                }
                if matches!(event, Event::ThreadEnd) {
                    frames.clear();
                }
                each_kind!(monitor, thread, None, |local, shared| local.other(shared, event, step));
            }
        }
        Some(Self { monitor, thread, event, frame, dispatch, beneath })
    }

    /// What the second phase may touch.
    pub fn footprint(&mut self) -> Footprint {
        let (Self { monitor, thread, event, dispatch, .. }, mut all) = (self, Footprint::NONE);
        let (frames, linkage) = (&thread.frames, &*monitor.linkage);
        each_kind!(monitor, thread, *dispatch, |local, shared| all =
            all | local.footprint(shared, frames, event, linkage));
        all
    }

    /// The second phase, on what threads share.
    #[inline(always)]
    pub fn share(&mut self, host: &mut dyn Host) {
        let (Self { monitor, thread, event, frame, dispatch, beneath }, mut room) = (self, None);
        let host = Enclosed::wrap(host, *beneath, &mut room);
        let (frames, step) =
            (&thread.frames, &mut Step::new(&monitor.linkage, &monitor.deadlines, host, &mut thread.ledger));
        each_kind!(monitor, thread, *dispatch, |local, shared| local.share(shared, frames, event, step));
        if step.has_findings() || !step.ledger.held.is_empty() {
            step.set_expected_apart(event, *frame);
        }
    }

    /// Whether [`file`](Self::file) has anything to do. It asks the host nothing.
    #[inline(always)]
    pub fn has_news(&self) -> bool {
        !self.thread.ledger.pending.is_empty() || !self.thread.ledger.overdue.is_empty() || self.is_turning_point()
    }

    /// Whether the thread's counts are handed in at this event.
    #[inline(always)]
    fn is_turning_point(&self) -> bool {
        matches!(self.event, Event::ThreadEnd | Event::RunEnd | Event::OpenScope { .. } | Event::CloseScope(_))
    }

    /// Hands in what the event has found.
    #[inline(never)]
    pub fn file(&mut self) {
        let (is_turning_point, linkage) = (self.is_turning_point(), &self.monitor.linkage);
        let (ledger, register) = (&mut self.thread.ledger, &mut *self.monitor.register.lock());
        register.file(ledger, linkage);
        if is_turning_point {
            register.collect(ledger);
        }
        match *self.event {
            Event::OpenScope { scope, ref name } => {
                register.scopes.open(scope, name.clone(), ledger.context.thread, linkage.problem_count());
            }
            Event::CloseScope(scope) => self.monitor.close(scope, register, ledger),
            Event::RunEnd => {
                register.open_scopes().into_iter().for_each(|scope| self.monitor.close(scope, register, ledger))
            }
            _ => {}
        }
    }
}

impl Monitor {
    fn close(&self, scope: ScopeId, register: &mut Register, ledger: &mut Ledger) {
        if let Some(closed) = register.scopes.close(scope) {
            let report = verdicts::of_scope(&self.linkage, &closed.findings, closed.earlier_problems).into();
            ledger.notices.push(Notice::Scope { scope, name: closed.name.to_string(), report });
        }
    }
}
