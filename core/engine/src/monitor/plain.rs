//! A short way through [`Monitor::feed`] for the calls that only lowered contracts watch, and that keep them.
//!
//! The functions give false, having changed nothing, if the event must go the general way. They are generic in the host so
//! that a replay, which calls them itself, has its answers inlined.

use base::event::{Call, Context, Datum, Event, ThreadId};
use base::host::Host;

use super::{Monitor, ThreadMonitor};
use crate::contract::plain::End;
pub use crate::contract::plain::push;
use crate::frame::Frame;

/// Whether the event says no more of itself than its thread.
#[inline(always)]
pub fn is_bare(context: &Context) -> bool {
    let Context { time, paused, elsewhere, task, call, parent, scope, .. } = context;
    time.is_none() && paused | elsewhere == 0 && task.is_none() && call.is_none() && parent.is_none() && scope.is_none()
}

impl ThreadMonitor {
    #[inline(always)]
    fn has_nothing_to_file(&self) -> bool {
        self.ledger.held.is_empty() && self.ledger.pending.is_empty() && self.ledger.overdue.is_empty()
    }
}

/// The arguments are given apart from the call, as a trace keeps them.
#[inline]
pub fn call<H: Host + ?Sized>(
    monitor: &mut Monitor,
    thread: ThreadId,
    (call, arguments): (&Call<'_>, &[Datum]),
    host: &mut H,
) -> bool {
    let Monitor { linkage, threads, lanes, contracts, calls, .. } = monitor;
    let Some(receiver) = call.receiver.filter(|_| !lanes.has_part_in(&thread.into())) else { return false };
    let dispatch = linkage.dispatch_id(receiver.ty, call.method);
    let Some((checks, plain)) = linkage.dispatch(dispatch).plain(linkage, (receiver.ty, call.method)) else {
        return false;
    };
    let Some(own) = threads.get_mut(&thread).filter(|own| own.has_nothing_to_file()) else { return false };
    let frame =
        || Frame { method: call.method, receiver: Some(receiver), place: call.place, dispatch, number: *calls + 1 };
    let end = End { linkage, checks, plain, receiver, ledger: &mut own.ledger, host };
    if !own.contracts.enter_plain(contracts, (call, arguments), frame, end) {
        return false;
    }
    push(&mut own.frames, frame);
    *calls += 1;
    (own.calls, own.ledger.context) = (*calls, thread.into());
    true
}

#[inline]
pub fn returned<H: Host + ?Sized>(monitor: &mut Monitor, thread: ThreadId, result: &Datum, host: &mut H) -> bool {
    let Monitor { linkage, threads, lanes, contracts, calls, .. } = monitor;
    let own = threads.get_mut(&thread).filter(|own| own.has_nothing_to_file() && !lanes.has_part_in(&thread.into()));
    let Some(own) = own else { return false };
    let Some(&Frame { receiver: Some(receiver), method, dispatch, .. }) = own.frames.last() else { return false };
    let Some((checks, plain)) = linkage.dispatch(dispatch).plain(linkage, (receiver.ty, method)) else { return false };
    let end = End { linkage, checks, plain, receiver, ledger: &mut own.ledger, host };
    if !own.contracts.leave_plain(contracts, result, end) {
        return false;
    }
    own.frames.pop();
    (own.calls, own.ledger.context) = (*calls, thread.into());
    true
}

/// Feeds an event for which the short way has been tried.
#[inline]
pub fn otherwise(monitor: &mut Monitor, context: Context, event: &Event<'_>, host: &mut dyn Host) {
    monitor.feed_any(context, event, host);
}
