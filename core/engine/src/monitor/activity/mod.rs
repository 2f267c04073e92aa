//! Passes tokens through the instances of activity diagrams.
//!
//! Any thread may advance an instance, so all the work is done in an event's second phase.

mod advance;
mod board;

mod glance;

mod instance;
mod link;
#[cfg(test)]
mod tests;
mod turn;
mod verdict;

use base::event::Event;

use self::board::InstanceId;
use self::turn::Turn;
use super::{Exit, Frame, Step};

pub(crate) use board::Shared;

pub(crate) use link::{Dispatch, dispatch, link, reach};

/// An open call that matters to an instance.
#[derive(Clone, Copy)]
struct Open {
    instance: InstanceId,
    frame: Frame,
    is_context: bool,
}

/// One thread's state.
#[derive(Clone, Default)]
pub(crate) struct Local {
    /// Outermost first.
    open: Vec<Open>,
    started: u64,
    /// The call that the current event starts or ends, if a diagram names it.
    frame: Option<Frame>,
}

impl Local {
    /// The current event starts or ends this call.
    #[inline]
    pub fn meet(&mut self, frame: &Frame, dispatch: &Dispatch) {
        self.frame = (!dispatch.0.is_empty()).then_some(*frame);
    }

    /// For a host that keeps order: asks now what `share` will want to know, and changes nothing.
    #[inline]
    pub fn rehearse(&mut self, shared: &Shared, event: &Event<'_>, step: &mut Step<'_>) {
        if self.has_work(event, step) {
            Turn { local: &mut self.clone(), shared, step, is_rehearsal: true }.take(event);
        }
    }

    /// The event's second phase.
    #[inline]
    pub fn share(&mut self, shared: &Shared, event: &Event<'_>, step: &mut Step<'_>) {
        if self.has_work(event, step) {
            step.enter_shared();
            Turn { local: self, shared, step, is_rehearsal: false }.take(event);
        }
    }

    #[inline]
    fn has_work(&self, event: &Event<'_>, step: &Step<'_>) -> bool {
        match event {
            Event::ThreadEnd => !self.open.is_empty(),
            Event::RunEnd => step.linkage.compiled().activities.0.iter().any(|diagram| diagram.outlives_call),
            _ => self.frame.is_some(),
        }
    }
}

impl Turn<'_, '_> {
    fn take(&mut self, event: &Event<'_>) {
        match (event, self.local.frame.take()) {
            (Event::Call(call), Some(frame)) => self.call(&frame, call),
            (Event::Return(result), Some(frame)) => self.exit(&frame, Exit::Return(result)),
            (Event::Throw(thrown), Some(frame)) => self.exit(&frame, Exit::Throw(thrown)),
            (Event::ThreadEnd, _) => self.end_thread(),
            (Event::RunEnd, _) => self.end_run(),
            _ => {}
        }
    }
}
