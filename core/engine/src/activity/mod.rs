//! Passes tokens through the instances of activity diagrams.
//!
//! Each call of the context method starts an instance. Its tokens lie on edges, and stay there until a call needs one.
//! The start of an action then searches for a route that brings it a token, and its return puts the token on the edge
//! after it.
//!
//! ```text
//! ' seqwatch: context Shop.fulfil()
//! start
//! fork
//!   :charge();
//! fork again
//!   :pack();
//! end fork
//! :ship();
//! stop
//!
//! event             tokens                              running
//! call fulfil       before the fork
//! call pack         before `charge`                     pack
//! return of pack    before `charge`, and after `pack`
//! call ship         none can get to it, since the join lacks the token of `charge`: a violation
//! ```
//!
//! Where several routes fit a call, as after a decision in prose, the instance keeps an alternative for each. It has
//! held if one of them can get to an end when the context returns.
//!
//! Any thread may advance an instance, so all the work is done in an event's second phase.

mod advance;
mod table;

mod snapshot;

mod delivery;
mod instance;
#[cfg(test)]
mod tests;
mod verdict;

use base::event::{Call, Event, TaskId, ThreadId};

use self::delivery::Delivery;
use self::table::InstanceId;
use crate::frame::{CallNumber, Exit, Footprint, Frame, Kind, Step};
use crate::link::{Dispatch, Linkage};

pub(crate) use table::Shared;

/// An open call that matters to an instance.
#[derive(Clone, Copy)]
struct Open {
    instance: InstanceId,
    frame: Frame,
    /// The lane on which the call began.
    lane: ThreadId,
    is_context: bool,
    /// The call is around this lane's first, and ends on another.
    is_inherited: bool,
}

/// One thread's state.
#[derive(Clone, Default)]
pub(crate) struct Local {
    /// Outermost first.
    open: Vec<Open>,
    /// The tasks that it is in, each until the call with its number ends. Innermost last.
    tasks: Vec<(TaskId, CallNumber)>,
    started: u64,
    /// The call that the current event starts or ends, if a diagram names it.
    frame: Option<Frame>,
}

impl Kind for Local {
    type Shared = Shared;

    #[inline]
    fn is_concerned(dispatch: &Dispatch) -> bool {
        !dispatch.activity.0.is_empty()
    }

    fn call(&mut self, _: &Shared, frames: &[Frame], _: &Call<'_>, step: &mut Step<'_>) {
        self.frame = frames.last().copied();
        let task = step.task().filter(|&task| self.tasks.last().is_none_or(|last| last.0 != task));
        self.tasks.extend(task.zip(self.frame.map(|frame| frame.number)));
    }

    fn exit(&mut self, _: &Shared, frame: &Frame, _: Exit<'_>, _: &mut Step<'_>) {
        self.frame = Some(*frame);
        self.tasks.pop_if(|(_, number)| *number == frame.number);
    }

    /// A call may belong to any open instance of its diagram.
    fn footprint(&self, _: &Shared, _: &[Frame], event: &Event<'_>, linkage: &Linkage) -> Footprint {
        let Some(frame) = self.frame else {
            return if self.has_work(event, linkage) { Footprint::SPECS } else { Footprint::NONE };
        };
        let concerns = linkage.dispatch(frame.dispatch).activity.0.iter();
        concerns.map(|concern| Footprint::spec(linkage.compiled().activities.0[concern.diagram].spec)).collect()
    }

    #[inline]
    fn share(&mut self, shared: &Shared, _: &[Frame], event: &Event<'_>, step: &mut Step<'_>) {
        if self.has_work(event, step.linkage) {
            Delivery { local: self, shared, step }.take(event);
        }
    }

    /// The lane's calls belong to the instances that their cause is in.
    fn fork(&self, parent: CallNumber) -> Self {
        let mut open: Vec<Open> = Vec::new();
        for context in self.open.iter().rev().filter(|open| open.is_context && open.frame.number <= parent) {
            if open.iter().all(|inner| inner.instance.diagram != context.instance.diagram) {
                open.insert(0, Open { is_inherited: true, ..*context });
            }
        }
        Self {
            open,
            tasks: self.tasks.iter().copied().filter(|&(_, number)| number <= parent).collect(),
            ..Self::default()
        }
    }

    fn hand_over(&mut self, lane: &mut Self, _: &Shared, first: CallNumber, _: &mut Step<'_>) {
        let moved = self.open.partition_point(|open| open.frame.number < first);
        lane.open.extend(self.open.drain(moved..));
        lane.tasks.extend(self.tasks.extract_if(.., |(_, number)| *number >= first));
    }
}

impl Local {
    #[inline]
    fn has_work(&self, event: &Event<'_>, linkage: &Linkage) -> bool {
        match event {
            Event::ThreadEnd => !self.open.is_empty(),
            Event::RunEnd | Event::HandOn(_) | Event::DropTask(_) => !linkage.compiled().activities.0.is_empty(),
            _ => self.frame.is_some(),
        }
    }
}

impl Delivery<'_, '_> {
    fn take(&mut self, event: &Event<'_>) {
        match (event, self.local.frame.take()) {
            (Event::Call(call), Some(frame)) => self.call(&frame, call),
            (Event::Return(result), Some(frame)) => self.exit(&frame, Exit::Return(result)),
            (Event::Throw(thrown), Some(frame)) => self.exit(&frame, Exit::Throw(thrown)),
            (Event::ThreadEnd, _) => self.end_thread(),
            (Event::RunEnd, _) => self.end_run(),
            (&Event::HandOn(task), _) => self.hand_on(task),
            (Event::DropTask(task), _) => _ = self.shared.tasks.of(task.0).remove(task),
            _ => {}
        }
    }
}
