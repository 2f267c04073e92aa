//! Feeds events to a monitor, and takes what it finds.

use std::collections::VecDeque;
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::Arc;

use seqwatch_core::trace::JsonCodec;
use seqwatch_core::{self as engine, Datum, Linkage, Notice};

use crate::collected::Collected;
use crate::event::Event;
use crate::handle::Guarded;
use crate::host::{Callbacks, Host};
use crate::pointer::{c_string, check_size, free, give, give_handle, given};
use crate::program::Program;
use crate::report::Report;
use crate::status::{Outcome, Status, bad_argument, run};
use crate::value::Ids;

/// How many notices wait for a host that does not poll.
const NOTICES_KEPT: usize = 10_000;

/// Checks one run. Any thread may use it, and calls that overlap take turns.
///
/// While a callback runs, the calls that its monitor takes are declare_type, declare_place, plan and cannot_watch.
pub struct Monitor {
    pub(crate) linkage: Arc<Linkage>,
    pub(crate) codec: JsonCodec,
    pub(crate) run: Guarded<Run>,
}

pub(crate) struct Run {
    monitor: engine::Monitor,
    host: Host,
    collected: Collected,
    arguments: Vec<Datum>,
    notices: VecDeque<Notice>,
    /// How many of the linkage's diagnostics have become notices.
    noticed: usize,
    has_finished: bool,
}

impl Run {
    /// The event must have this size, and its pointers must be valid.
    unsafe fn feed(&mut self, linkage: &Linkage, event: *const Event, size: usize) -> Outcome {
        let ids = Ids { linkage, collected: &self.collected };
        // SAFETY: the caller vouches for the pointers.
        let own = unsafe { Event::copy(event, size) }?;
        // SAFETY: as above.
        let (read, context) = (unsafe { own.read(ids, &mut self.arguments) }?, own.context());
        self.monitor.can_feed(&context, &read).map_err(bad_argument)?;
        self.monitor.feed(context, &read, &mut Callbacks { host: &self.host, ids, event });
        if let engine::Event::Collected(object) = read {
            self.collected.add(object.0);
        }
        self.notices.extend(self.monitor.notices());
        self.notices.drain(..self.notices.len().saturating_sub(NOTICES_KEPT));
        Ok(())
    }

    fn poll(&mut self) -> Option<Notice> {
        let Some(found) = self.monitor.linkage().diagnostics_from(self.noticed).into_iter().next() else {
            return self.notices.pop_front();
        };
        self.noticed += 1;
        Some(Notice::Diagnostic(found.into()))
    }
}

/// Starts a run. `host` is null if the events are all that is known. Specs with errors give SEQWATCH_BAD_SPEC.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqwatch_monitor_new(
    program: Option<&Program>,
    host: *const Host,
    result: Option<&mut MaybeUninit<*mut Monitor>>,
) -> Status {
    give_handle(result, || {
        let program = given(program, "program")?.runnable()?;
        // SAFETY: the header asks for valid pointers.
        let host = if host.is_null() { Host::default() } else { unsafe { check_size(host, "host").map(|()| *host) }? };
        let notices = program.report().diagnostics.into_iter().map(|found| Notice::Diagnostic(found.into())).collect();
        let linkage = Arc::new(Linkage::new(program));
        let monitor = engine::Monitor::new(linkage.clone());
        let (collected, arguments, noticed, has_finished) = Default::default();
        let run = Run { monitor, host, collected, arguments, notices, noticed, has_finished };
        Ok(Monitor { codec: JsonCodec::new(linkage.clone()), linkage, run: Guarded::new(run) })
    })
}

/// Checks events, in order. It stops at one that it refuses, which has no effect. A violation is not a failure.
///
/// `fed` may be null. It is set to the number of events that were taken, after a failure too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqwatch_monitor_feed(
    monitor: Option<&Monitor>,
    events: *const Event,
    count: usize,
    fed: Option<&mut MaybeUninit<usize>>,
) -> Status {
    let mut unwanted = MaybeUninit::uninit();
    let fed = fed.unwrap_or(&mut unwanted).write(0);
    run(|| {
        let monitor = given(monitor, "monitor")?;
        monitor.run.with(|run| {
            if run.has_finished {
                return Err(bad_argument("the run has finished; another run needs a new monitor"));
            }
            // SAFETY: the header asks for valid pointers. The first size vouches for the array's stride.
            unsafe {
                let size = if count > 0 { Event::size_of(events)? } else { 0 };
                (0..count)
                    .try_for_each(|at| run.feed(&monitor.linkage, events.byte_add(at * size), size).map(|()| *fed += 1))
            }
        })
    })
}

/// Takes the oldest notice, as JSON, or gives null if there is none. The last 10,000 wait; the report loses nothing.
#[unsafe(no_mangle)]
pub extern "C" fn seqwatch_monitor_poll(
    monitor: Option<&Monitor>,
    result: Option<&mut MaybeUninit<*mut c_char>>,
) -> Status {
    give(result, || {
        let notice = given(monitor, "monitor")?.run.with(|run| Ok(run.poll()))?;
        Ok(notice.map_or(ptr::null_mut(), |notice| c_string(&notice.to_json()).into_raw()))
    })
}

/// Gives the deadline that passes first, or 0 if there is none. A tick with a later time reports it. Any event may change it.
///
/// `thread` may be null. It is set to the thread that would be late, whose stack that tick asks for.
#[unsafe(no_mangle)]
pub extern "C" fn seqwatch_monitor_next_deadline(
    monitor: Option<&Monitor>,
    result: Option<&mut MaybeUninit<u64>>,
    thread: Option<&mut MaybeUninit<u64>>,
) -> Status {
    give(result, || {
        let next = given(monitor, "monitor")?.run.with(|run| Ok(run.monitor.next_deadline()))?;
        if let Some(thread) = thread {
            thread.write(next.map_or(0, |next| next.thread.0));
        }
        Ok(next.map_or(0, |next| next.time.0))
    })
}

/// Ends every thread and then the run, which settles what was still open. A second call does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn seqwatch_monitor_finish(monitor: Option<&Monitor>) -> Status {
    run(|| {
        let monitor = given(monitor, "monitor")?;
        monitor.run.with(|run| {
            if !std::mem::replace(&mut run.has_finished, true) {
                let ids = Ids { linkage: &monitor.linkage, collected: &run.collected };
                run.monitor.finish(&mut Callbacks { host: &run.host, ids, event: ptr::null() });
                run.notices.extend(run.monitor.notices());
            }
            Ok(())
        })
    })
}

/// The verdicts so far.
#[unsafe(no_mangle)]
pub extern "C" fn seqwatch_monitor_report(
    monitor: Option<&Monitor>,
    result: Option<&mut MaybeUninit<*mut Report>>,
) -> Status {
    give_handle(result, || given(monitor, "monitor")?.run.with(|run| Ok(Report(run.monitor.report()))))
}

/// No callback runs, so objects that are still pinned get no `unpin`.
#[unsafe(no_mangle)]
pub extern "C" fn seqwatch_monitor_free(monitor: Option<Box<Monitor>>) {
    free(monitor);
}
