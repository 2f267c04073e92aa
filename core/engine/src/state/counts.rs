//! Tells a host which objects are in no instance, so that it can keep the calls that would find none to itself.

use std::sync::atomic::{AtomicU64, Ordering};

use compile::state::Machine;

use super::crowd::Rank;
use super::instance::Instance;
use crate::stepper::Configuration;

/// The host's counters. An object has the one at its id modulo their number, and shares it with others.
///
/// The low half counts the instances that hold the object and that a trigger created. The high half counts those of the
/// machines that have one for every object. Its top 16 bits count the instances that have the object in their last role
/// and may not be in their machine's [home](Machine::home).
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
        let change = (change << if machine.is_for_every_object { 32 } else { 0 }) as u64;
        for object in (0..machine.roles.len()).filter_map(|role| now.object(role)) {
            counters[object.id.0 as usize % counters.len()].fetch_add(change, Ordering::Relaxed);
        }
    }

    /// Notes whether an instance is at home. One that has `left` the table is not away.
    #[inline]
    pub fn locate(&self, machine: &Machine, instance: &mut Instance, has_left: bool) {
        let (Some(counters), Some(home)) = (self.0, machine.home) else { return };
        let is_home = instance.now.at(0) == Some(home) && instance.doubt.is_none() && instance.rank == Rank::Alone;
        let is_away = !has_left && !is_home;
        if std::mem::replace(&mut instance.is_away, is_away) != is_away
            && let Some(object) = instance.now.object(machine.roles.len() - 1)
        {
            let change = (if is_away { 1_i64 } else { -1 } << 48) as u64;
            counters[object.id.0 as usize % counters.len()].fetch_add(change, Ordering::Relaxed);
        }
    }
}
