//! Answers OCL's `beneath` from a thread's open calls.
//!
//! Every monitor hands its expressions the host, so the answer travels with that. A program without a `beneath` gets
//! the host as it is.

use base::event::Event;
use base::host::{Answer, Caution, Dissection, Host, Question};
use base::types::{Object, ObjectId};

use super::ThreadMonitor;
use crate::Linkage;

/// A bit for each `beneath` that is true, and one for each that may be.
#[derive(Clone, Copy)]
pub(super) struct Open {
    surely: u64,
    perhaps: u64,
}

/// At an event which the thread is about to be fed, if the program has any `beneath`.
#[inline(always)]
pub(super) fn open_around(linkage: &Linkage, thread: &ThreadMonitor, event: &Event<'_>) -> Option<Open> {
    if linkage.compiled().library.beneath.is_empty() {
        return None;
    }
    let is_of_innermost =
        matches!(event, Event::Return(_) | Event::Throw(_) | Event::Constructing(_) | Event::Waiting | Event::Woke);
    let own = thread.frames.iter().skip(thread.ledger.foreign_frames);
    let around = own.rev().skip(usize::from(is_of_innermost));
    let surely = around.fold(0, |open, frame| open | linkage.dispatch(frame.dispatch).encloses);
    Some(Open { surely, perhaps: thread.ledger.once_beneath })
}

/// Passes all else on to the host.
pub(super) struct Enclosed<'a> {
    host: &'a mut dyn Host,
    open: Open,
}

impl<'a> Enclosed<'a> {
    /// The host to hand to the monitors. `room` holds it, if it is a new one.
    #[inline(always)]
    pub fn wrap<'r>(host: &'a mut dyn Host, open: Option<Open>, room: &'r mut Option<Self>) -> &'r mut dyn Host {
        match open {
            Some(open) => room.insert(Self { host, open }),
            None => host,
        }
    }
}

impl Host for Enclosed<'_> {
    fn is_beneath(&self, pattern: usize) -> Option<bool> {
        let [surely, perhaps] = [self.open.surely, self.open.perhaps].map(|bits| bits >> pattern & 1 == 1);
        (surely || !perhaps).then_some(surely)
    }

    fn ask(&mut self, question: &Question<'_>) -> Answer {
        self.host.ask(question)
    }

    fn pin(&mut self, object: ObjectId) {
        self.host.pin(object);
    }

    fn unpin(&mut self, object: ObjectId) {
        self.host.unpin(object);
    }

    fn begin_expression(&mut self) {
        self.host.begin_expression();
    }

    fn has_stack_left(&self) -> Option<bool> {
        self.host.has_stack_left()
    }

    fn set_caution(&mut self, caution: Caution) {
        self.host.set_caution(caution);
    }

    fn overlapped(&mut self, object: ObjectId, saw: bool) -> bool {
        self.host.overlapped(object, saw)
    }

    fn began(&self) -> Option<u64> {
        self.host.began()
    }

    fn follow(&mut self, object: Object) {
        self.host.follow(object);
    }

    fn offer_parts(&mut self, dissect: &mut dyn FnMut(&mut dyn Host) -> Dissection) {
        let open = self.open;
        self.host.offer_parts(&mut |host| dissect(&mut Enclosed { host, open }));
    }
}
