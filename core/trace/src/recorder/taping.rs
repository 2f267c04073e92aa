//! What a host asks of a recorder in order to write [tapes](super::tape).

use std::sync::Arc;

use base::event::{Event, TaskId, ThreadId};
use base::host::{Host, NoHost};
use engine::{Monitor, ThreadMonitor, inspect};

use super::Recorder;
use super::form::{Form, Route};
use super::tape::{Board, Tape};

impl Recorder {
    pub fn board(&self) -> &Board {
        &self.buffers.board
    }

    /// The number of the form for these calls, unless they must be fed. It holds for the board's present epoch.
    pub fn form_for(&self, route: Route) -> Option<usize> {
        let (linkage, ty) = (&*self.linkage, route.receiver.unwrap_or(route.method.owner));
        inspect::is_only_recorded(linkage, ty, route.method).then(|| {
            self.forms.number(Form {
                route,
                arity: inspect::types(linkage).method(route.method).parameters.len(),
                tells_caller: !linkage.records(route.caller),
                fields: route.receiver.map(|ty| self.scalars.of(ty, linkage)).unwrap_or_default(),
            })
        })
    }

    /// Whether the next of these calls should still be fed, so that the fields of its arguments and result are recorded.
    pub fn wants_fed(&self, route: Route) -> bool {
        self.company.as_ref().is_some_and(|company| company.admits(route.method, route.place, &self.linkage))
    }

    pub fn form(&self, number: usize) -> Option<&Form> {
        self.forms.stencils().get(number).map(|stencil| &stencil.form)
    }

    /// A tape for a thread that has made a call, unless too many have one. Its entries have no time. From here on the
    /// thread's other events go through [`feed_beside`](Self::feed_beside).
    pub fn new_tape(&self, thread: ThreadId) -> Option<Arc<Tape>> {
        self.merge.lock().add(|| Tape::new(thread))
    }

    /// Writes the tape out and empties it. Only its own thread may call this.
    pub fn rewind(&self, tape: &Tape) {
        drop(self.write());
        self.merge.lock().rewind(tape);
    }

    /// Does [`feed_thread`](Self::feed_thread) for a thread with a tape. Only the thread's end may come from another.
    pub fn feed_beside(
        &self,
        tape: &Tape,
        monitor: &Monitor,
        thread: &mut ThreadMonitor,
        event: &Event<'_>,
        host: &mut dyn Host,
    ) {
        let epoch = if matches!(event, Event::ThreadEnd) {
            0
        } else {
            self.tell_open_calls(tape, monitor, thread);
            self.board().epoch()
        };
        tape.set(Tape::EPOCH, epoch);
        self.feed_thread(monitor, thread, event, host);
        if self.company.as_ref().is_some_and(|company| company.awaits(thread)) {
            tape.set(Tape::EPOCH, 0);
        }
    }

    /// No spec has work at those calls, but a diagram may look for its sender among the calls around a message. The
    /// ones that have ended left no mark.
    fn tell_open_calls(&self, tape: &Tape, monitor: &Monitor, thread: &mut ThreadMonitor) {
        let own_task = inspect::context(thread).task;
        for depth in 0..tape.get(Tape::OPEN) as usize {
            let [form, task, receiver] = [0, 1, 2].map(|word| tape.get(Tape::OPEN_CALLS + 3 * depth + word));
            let call = self.forms.stencils()[form as usize].form.call(receiver);
            thread.set_task((task != 0).then_some(TaskId(task)));
            monitor.feed_thread(thread, &Event::Call(call), &mut NoHost);
        }
        thread.set_task(own_task);
        tape.set(Tape::OPEN, 0);
    }
}
