//! What threads have found and not yet handed in, for a host whose threads may never get to.
//!
//! A thread files its findings at the end of an event, and its passed checks when it ends. One that is stuck in a
//! query when the process exits does neither, and nor does any thread of a process that is killed.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use base::event::ThreadId;
use base::names::SpecId;
use compile::Compiled;
use parking_lot::Mutex;
use report::{Notice, SpecReport};

use super::{Details, FindingKey, Ledger};
use crate::monitor::{Monitor, ThreadMonitor};

pub(in crate::monitor) struct Interim {
    /// By spec, whether a check has passed on any thread.
    has_passed: Box<[AtomicBool]>,
    on_first_pass: Box<dyn Fn(&SpecReport) + Send + Sync>,
    unfiled: Mutex<BTreeMap<ThreadId, Vec<(FindingKey, Details)>>>,
}

impl Ledger {
    #[cold]
    pub fn note_pass(&self, spec: SpecId, program: &Compiled) {
        if let Some(interim) = &self.interim
            && !interim.has_passed[spec.0 as usize].swap(true, Ordering::Relaxed)
        {
            (interim.on_first_pass)(&program.spec_report(program.spec(spec)));
        }
    }

    /// Later details of a finding replace earlier ones.
    pub fn note_unfiled(&self, key: FindingKey, details: impl FnOnce() -> Details) {
        if let Some(interim) = &self.interim {
            let mut unfiled = interim.unfiled.lock();
            let own = unfiled.entry(self.thread).or_default();
            own.retain(|(earlier, _)| *earlier != key);
            own.push((key, details()));
        }
    }

    /// Takes back one finding of the thread, or all.
    pub(super) fn withdraw(&self, key: Option<&FindingKey>) {
        let Some(mut unfiled) = self.interim.as_ref().map(|interim| interim.unfiled.lock()) else { return };
        match key {
            Some(key) => unfiled.entry(self.thread).or_default().retain(|(own, _)| own != key),
            None => _ = unfiled.remove(&self.thread),
        }
    }
}

impl Monitor {
    /// Keeps track of the threads from [`new_tracked_thread`](Self::new_tracked_thread). `on_first_pass` is told of
    /// each spec as its first check passes.
    pub fn track_threads(&mut self, on_first_pass: impl Fn(&SpecReport) + Send + Sync + 'static) {
        let has_passed = self.linkage.compiled().specs.iter().map(|_| AtomicBool::new(false)).collect();
        let interim = Interim { has_passed, on_first_pass: Box::new(on_first_pass), unfiled: Mutex::default() };
        self.findings.get_mut().interim = Some(Arc::new(interim));
    }

    pub fn new_tracked_thread(&self, id: ThreadId) -> ThreadMonitor {
        let mut thread = self.new_thread(id);
        thread.ledger.interim = self.findings.lock().interim.clone();
        thread
    }

    /// At the end of a run, files what the threads that could not be ended have found. It gives what has come up.
    pub fn file_for_stuck_threads(&self) -> Vec<Notice> {
        let mut findings = self.findings.lock();
        let Some(interim) = findings.interim.clone() else { return Vec::new() };
        let mut ledger = Ledger::new(ThreadId::default());
        let unfiled = std::mem::take(&mut *interim.unfiled.lock());
        ledger.pending.extend(unfiled.into_values().flatten().map(|(key, details)| (key, Some(details))));
        findings.file(&mut ledger, &self.linkage, false);
        for (tally, has_passed) in findings.tallies.iter_mut().zip(interim.has_passed.iter()) {
            tally.passed = tally.passed.max(has_passed.load(Ordering::Relaxed).into());
        }
        ledger.notices
    }
}
