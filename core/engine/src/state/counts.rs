//! Tells a host which objects are in no instance, so that it can keep the calls that would find none to itself.

use std::sync::atomic::{AtomicU64, Ordering};

use compile::state::Machine;

use crate::stepper::Configuration;

/// The host's counters. An object has the one at its id modulo their number, and shares it with others.
///
/// The low half counts the instances that hold the object and have one for every role. The high half counts those that
/// lack one, and that a call may copy.
#[derive(Default)]
pub(super) struct InstanceCounts(pub Option<&'static [AtomicU64]>);

/// The counters are those of the original's instances.
impl Clone for InstanceCounts {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl InstanceCounts {
    /// Notes that an instance has come, or with a `change` of -1 that it has gone.
    pub fn count(&self, machine: &Machine, now: &Configuration, change: i64) {
        let Some(counters) = self.0 else { return };
        let change = (change << if now.is_whole(machine) { 0 } else { 32 }) as u64;
        for object in (0..machine.roles.len()).filter_map(|role| now.object(role)) {
            counters[object.id.0 as usize % counters.len()].fetch_add(change, Ordering::Relaxed);
        }
    }
}
