//! The frame in which the four kinds of monitor work: what each is handed, what it must do, and where its findings go.

mod deadlines;
mod expected;
mod findings;
mod footprint;
mod frameworks;
mod interim;
mod ledger;
mod own_code;
mod reached;
mod register;
mod scopes;
pub mod shards;
pub mod snapshot;
pub mod sparse;
mod step;

use base::event::{Call, Event, Object};

use crate::link::{Dispatch, Linkage};

pub use deadlines::NextDeadline;
pub(crate) use deadlines::{Deadline, Deadlines, Occupant, Stamp, Timing};
pub(crate) use findings::{Details, Finding, FindingKey, FindingKind, falsehood, method_label};
pub use footprint::Footprint;
pub(crate) use frameworks::are_related;
pub(crate) use interim::Interim;
pub(crate) use ledger::{Ledger, Tally};
pub(crate) use reached::Reached;
pub(crate) use register::{Findings, Register};
pub(crate) use step::{CallNumber, Exit, Frame, Step, blame_unknown};

/// The monitor of one kind of spec, as one thread has it.
///
/// An event has two phases. In the first, a kind works on the thread's own state. In the second, [`share`](Self::share),
/// it works on the state whose order matters to other threads. It may ask the host in both, with none of its locks held.
/// `frames` are the open calls, outermost first, and at the start of a call that one is the last.
pub(crate) trait Kind: Clone + Default {
    /// What all threads have in common.
    type Shared: Clone;

    /// Whether it has work at the start and the end of such a call. It hears of no other.
    fn is_concerned(dispatch: &Dispatch) -> bool;

    fn call(&mut self, shared: &Self::Shared, frames: &[Frame], call: &Call<'_>, step: &mut Step<'_>);

    fn exit(&mut self, shared: &Self::Shared, frame: &Frame, exit: Exit<'_>, step: &mut Step<'_>);

    /// The innermost open call is a constructor, and its object exists from here on.
    fn constructing(&mut self, _shared: &Self::Shared, _frames: &[Frame], _object: Object, _step: &mut Step<'_>) {}

    /// The first phase of any other event.
    fn other(&mut self, _shared: &Self::Shared, _event: &Event<'_>, _step: &mut Step<'_>) {}

    /// What the second phase may touch, given the first.
    fn footprint(
        &self,
        _shared: &Self::Shared,
        _frames: &[Frame],
        _event: &Event<'_>,
        _linkage: &Linkage,
    ) -> Footprint {
        Footprint::NONE
    }

    fn share(&mut self, _shared: &Self::Shared, _frames: &[Frame], _event: &Event<'_>, _step: &mut Step<'_>) {}

    /// The state of a new lane, whose calls are beneath the open call with this number.
    fn fork(&self, _parent: CallNumber) -> Self {
        Self::default()
    }

    /// Moves the open calls from this number on to a lane that was forked for them, since a call around them is about to end
    /// or they suspend. The step is the lane's.
    fn hand_over(&mut self, _lane: &mut Self, _shared: &Self::Shared, _first: CallNumber, _step: &mut Step<'_>) {}

    /// The same for a coroutine's new thread, which borrows nothing from this one as a lane does.
    fn suspend(&mut self, to: &mut Self, shared: &Self::Shared, first: CallNumber, step: &mut Step<'_>) {
        self.hand_over(to, shared, first, step);
    }
}
