//! Makes a thread of its own out of the calls of a coroutine that suspends.
//!
//! A coroutine is a thread that moves between carriers. Until it first suspends, its calls simply nest on the thread that
//! began it. They then leave with all that the monitors keep for them, and wait here until the host asks for their new thread.

use std::sync::atomic::Ordering;

use base::event::ThreadId;
use base::host::Host;

use super::{Monitor, ThreadMonitor};
use crate::frame::{CallNumber, Frame, Kind, Step};

/// The numbers that a thread has to itself for the calls of one task or coroutine.
const BLOCK: CallNumber = 1 << 24;

impl Monitor {
    /// Moves a thread's count of calls past all others, since a scenario that threads share tells its calls by their numbers.
    pub(super) fn renumber(&self, calls: &mut CallNumber) {
        self.last_block.fetch_max(*calls, Ordering::Relaxed);
        *calls = self.last_block.fetch_add(BLOCK, Ordering::Relaxed) + BLOCK;
    }

    #[cold]
    pub(super) fn suspend(&self, from: &mut ThreadMonitor, calls: usize, id: ThreadId, host: &mut dyn Host) {
        let staying = from.frames.len().saturating_sub(calls).max(from.inherited);
        let Some(first) = from.frames.get(staying).map(|frame| frame.number) else { return };
        let mut to = self.new_thread(id);
        to.frames.extend_from_slice(&from.frames[staying.saturating_sub(Frame::INHERITED)..]);
        (to.inherited, to.calls) = (staying.min(Frame::INHERITED), from.calls);
        from.frames.truncate(staying);
        let around = from.frames.iter().skip(from.ledger.foreign_frames);
        to.ledger.once_beneath =
            around.fold(from.ledger.once_beneath, |open, frame| open | self.linkage.dispatch(frame.dispatch).encloses);
        to.ledger.foreign_frames = to.inherited;

        self.renumber(&mut to.calls);
        to.ledger.held = from.ledger.held.split_off(from.ledger.held.partition_point(|held| held.0 < first));
        (to.machines, to.activities) = (from.machines.fork(first - 1), from.activities.fork(first - 1));
        let step = &mut Step::new(&self.linkage, &self.deadlines, host, &mut to.ledger);
        from.contracts.suspend(&mut to.contracts, &self.contracts, first, step);
        from.sequences.suspend(&mut to.sequences, &self.sequences, first, step);
        from.machines.suspend(&mut to.machines, &self.machines, first, step);
        from.activities.suspend(&mut to.activities, &self.activities, first, step);
        self.suspended.lock().insert(id, to);
    }
}
