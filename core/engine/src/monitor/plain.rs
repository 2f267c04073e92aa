//! A short way through [`Monitor::feed`] for the calls that only lowered contracts watch, and that keep them.
//!
//! The functions give false, having changed nothing, if the event must go the general way. They are generic in the host so
//! that a replay, which calls them itself, has its answers inlined.

use std::sync::Arc;

use base::event::{Call, Context, Datum, Event, ThreadId};
use base::host::Host;
use base::types::{MethodId, TypeId};

use super::{Monitor, ThreadMonitor};
use crate::contract::plain::End;
pub use crate::contract::plain::push;
use crate::frame::Frame;
use crate::link::contract::Plain;
use crate::link::{DispatchId, Linkage};

/// Whether the event says no more of itself than its thread.
#[inline(always)]
pub fn is_bare(context: &Context) -> bool {
    let Context { time, paused, elsewhere, task, call, parent, scope, .. } = context;
    time.is_none() && paused | elsewhere == 0 && task.is_none() && call.is_none() && parent.is_none() && scope.is_none()
}

/// How many pairs of a type and a method are remembered.
const RECENT: usize = 64;

/// What the last calls meant. The linkage knows too, but at the end of a chain of eight pointers.
#[derive(Default)]
pub(super) struct Recent(Vec<Option<Meaning>>);

#[derive(Clone)]
struct Meaning {
    called: (TypeId, MethodId),
    dispatch: DispatchId,
    plain: Option<Arc<Plain>>,
}

#[inline(always)]
fn place(ty: TypeId, method: MethodId) -> usize {
    (ty.0 as usize).wrapping_mul(23).wrapping_add(method.index as usize) % RECENT
}

impl Recent {
    #[inline(always)]
    fn get(&mut self, linkage: &Linkage, ty: TypeId, method: MethodId) -> Option<(DispatchId, &Plain)> {
        let at = place(ty, method);
        if !matches!(self.0.get(at), Some(Some(known)) if known.called == (ty, method)) {
            self.look_up(linkage, (ty, method), at);
        }
        let known = self.0.get(at)?.as_ref()?;
        Some((known.dispatch, known.plain.as_deref()?))
    }

    /// For the end of a call, unless another has taken its place meanwhile.
    #[inline(always)]
    fn of(&self, frame: &Frame) -> Option<&Plain> {
        let known = self.0.get(place(frame.receiver?.ty, frame.method))?.as_ref()?;
        known.plain.as_deref().filter(|_| known.dispatch == frame.dispatch)
    }

    #[inline(never)]
    fn look_up(&mut self, linkage: &Linkage, called: (TypeId, MethodId), at: usize) {
        let dispatch = linkage.dispatch_id(called.0, called.1);
        self.0.resize(RECENT, None);
        self.0[at] = Some(Meaning { called, dispatch, plain: linkage.dispatch(dispatch).plain(linkage, called) });
    }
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
    let Monitor { linkage, threads, lanes, contracts, calls, recent, .. } = monitor;
    let Some(receiver) = call.receiver.filter(|_| !lanes.has_part_in(&thread.into())) else { return false };
    let Some((dispatch, plain)) = recent.get(linkage, receiver.ty, call.method) else { return false };
    let Some(own) = threads.get_mut(&thread).filter(|own| own.has_nothing_to_file()) else { return false };
    let frame =
        || Frame { method: call.method, receiver: Some(receiver), place: call.place, dispatch, number: *calls + 1 };
    let end = End { linkage, plain, receiver, ledger: &mut own.ledger, host };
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
    let Monitor { linkage, threads, lanes, contracts, calls, recent, .. } = monitor;
    let own = threads.get_mut(&thread).filter(|own| own.has_nothing_to_file() && !lanes.has_part_in(&thread.into()));
    let Some(own) = own else { return false };
    let Some(frame @ &Frame { receiver: Some(receiver), .. }) = own.frames.last() else { return false };
    let Some(plain) = recent.of(frame) else { return false };
    let end = End { linkage, plain, receiver, ledger: &mut own.ledger, host };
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
