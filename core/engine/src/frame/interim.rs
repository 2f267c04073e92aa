//! What threads have found and not yet handed in, for a host whose threads may never get to.
//!
//! A thread files its findings at the end of an event, and its passed checks when it ends. One that is stuck in a
//! query when the process exits does neither, and nor does any thread of a process that is killed.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use base::event::ThreadId;
use base::names::SpecId;
use compile::Compiled;
use parking_lot::Mutex;
use report::SpecReport;

use super::{Details, FindingKey, Ledger};

pub(crate) struct Interim {
    /// By spec, whether a check has passed on any thread.
    has_passed: Box<[AtomicBool]>,
    on_first_pass: Box<dyn Fn(&SpecReport) + Send + Sync>,
    unfiled: Mutex<BTreeMap<ThreadId, Vec<(FindingKey, Details)>>>,
}

impl Interim {
    pub fn new(program: &Compiled, on_first_pass: Box<dyn Fn(&SpecReport) + Send + Sync>) -> Self {
        Self {
            has_passed: program.specs.iter().map(|_| AtomicBool::new(false)).collect(),
            on_first_pass,
            unfiled: Mutex::default(),
        }
    }

    /// Takes what no thread has handed in.
    pub fn take_unfiled(&self) -> Ledger {
        let (mut ledger, unfiled) = (Ledger::default(), std::mem::take(&mut *self.unfiled.lock()));
        ledger.pending.extend(unfiled.into_values().flatten().map(|(key, details)| (key, Some(details))));
        ledger
    }

    /// The positions of the specs of which a check has passed.
    pub fn passed(&self) -> impl Iterator<Item = usize> {
        (0..self.has_passed.len()).filter(|&spec| self.has_passed[spec].load(Ordering::Relaxed))
    }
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
            let own = unfiled.entry(self.lane).or_default();
            own.retain(|(earlier, _)| *earlier != key);
            own.push((key, details()));
        }
    }

    /// Takes back one finding of the thread, or all.
    pub(crate) fn withdraw(&self, key: Option<&FindingKey>) {
        let Some(mut unfiled) = self.interim.as_ref().map(|interim| interim.unfiled.lock()) else { return };
        match key {
            Some(key) => unfiled.entry(self.lane).or_default().retain(|(own, _)| own != key),
            None => _ = unfiled.remove(&self.lane),
        }
    }
}
