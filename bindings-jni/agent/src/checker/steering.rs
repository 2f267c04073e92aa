//! What the console and the Java API do to a run that is under way: arm diagrams, open scopes, and replace the specs.
//!
//! New specs get a new monitor. Each thread moves over to it by itself, and the reports of all are joined.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use seqwatch_core::{Datum, Event, Host, Linkage, Monitor, Notice, Report, ScopeId, TaskId, ThreadMonitor};

use super::{Checked, Checker};

static NEXT_HANDLE: AtomicU64 = AtomicU64::new(1);

impl Checked {
    /// For the events that follow.
    #[inline]
    pub fn set_task(&mut self, task: Option<TaskId>) {
        self.thread.iter_mut().for_each(|thread| thread.set_task(task));
    }

    pub fn thread_mut(&mut self) -> Option<&mut ThreadMonitor> {
        self.thread.as_mut()
    }

    pub fn thread(&self) -> Option<&ThreadMonitor> {
        self.thread.as_ref()
    }
}

impl Checker {
    pub fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    /// Gives the handle of the scenario.
    pub fn arm(
        &self,
        checked: &mut Checked,
        diagram: &str,
        arguments: &[Datum],
        host: &mut dyn Host,
    ) -> Result<u64, String> {
        self.linkage().can_arm(diagram, arguments)?;
        let handle = NEXT_HANDLE.fetch_add(1, Ordering::Relaxed);
        self.feed(checked, &Event::Arm { handle, diagram: diagram.into(), arguments }, host);
        Ok(handle)
    }

    pub fn open_scope(&self, checked: &mut Checked, name: &str, host: &mut dyn Host) -> ScopeId {
        let scope = ScopeId(NEXT_HANDLE.fetch_add(1, Ordering::Relaxed));
        self.feed(checked, &Event::OpenScope { scope, name: name.into() }, host);
        scope
    }

    pub fn close_scope(&self, checked: &mut Checked, scope: ScopeId, host: &mut dyn Host) -> Option<Arc<Report>> {
        self.feed(checked, &Event::CloseScope(scope), host).into_iter().find_map(|notice| match notice {
            Notice::Scope { report, .. } => Some(report),
            _ => None,
        })
    }

    pub fn replace(&self, linkage: Arc<Linkage>) {
        self.output.start_again(|| self.monitor.replace(Monitor::new(linkage)));
        self.show_link_problems();
    }

    /// Moves the thread over to the newest specs, if it is not there.
    pub fn renew(&self, checked: &mut Checked, host: &mut dyn Host) {
        if checked.generation != self.monitor.generation() && checked.thread.is_some() {
            self.feed(checked, &Event::ThreadEnd, host);
            *checked = self.new_thread(checked.id);
        }
    }
}
