//! Keeps what can be kept when a thread panics in the monitor, or never comes back from it.

use std::sync::Arc;

use base::event::ThreadId;
use report::{Notice, SpecReport};

use super::{Monitor, ThreadMonitor};
use crate::frame::Interim;

impl Monitor {
    /// Says that feeding an event to this thread panicked. The specs that the event concerned stop, with the verdict
    /// `error`, and the thread starts afresh.
    pub fn fault(&self, thread: &mut ThreadMonitor, message: &str) {
        // The thread's other specs lose their open calls with it, and would then raise false alarms.
        let open = thread.frames.iter().flat_map(|frame| &self.linkage.dispatch(frame.dispatch).specs);
        self.linkage.fault(open.copied().chain(thread.ledger.working_on).collect(), message);
        thread.ledger.release(0);
        let mut register = self.register.lock();
        register.file(&mut thread.ledger, &self.linkage);
        register.collect(&mut thread.ledger);
        drop(register);
        *thread = self.new_thread(thread.ledger.lane);
    }

    /// Keeps track of the threads from [`new_tracked_thread`](Self::new_tracked_thread). `on_first_pass` is told of
    /// each spec as its first check passes.
    pub fn track_threads(&mut self, on_first_pass: impl Fn(&SpecReport) + Send + Sync + 'static) {
        self.interim = Some(Arc::new(Interim::new(self.linkage.compiled(), Box::new(on_first_pass))));
    }

    /// Like [`new_thread`](Self::new_thread), for a thread that may get stuck in a query.
    pub fn new_tracked_thread(&self, id: ThreadId) -> ThreadMonitor {
        let mut thread = self.new_thread(id);
        thread.ledger.interim.clone_from(&self.interim);
        thread
    }

    /// At the end of a run, files what the threads that could not be ended have found. It gives what has come up.
    pub fn file_for_stuck_threads(&self) -> Vec<Notice> {
        let Some(interim) = &self.interim else { return Vec::new() };
        let (mut ledger, mut register) = (interim.take_unfiled(), self.register.lock());
        register.file(&mut ledger, &self.linkage);
        for spec in interim.passed() {
            let passed = &mut register.run.tallies[spec].passed;
            *passed = (*passed).max(1);
        }
        ledger.notices
    }
}
