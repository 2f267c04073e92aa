//! Holds the instances of all machines.
//!
//! An instance lives on the shard that its objects hash to, and is changed under that shard's lock. The lists that
//! index it are changed under that lock too, each with its own taken briefly inside, and never the other way round.

use compile::state::{Machine, bits};
use parking_lot::MutexGuard;

use super::counts::InstanceCounts;
use super::index::{Key, Lists};
use super::instance::Instance;
use crate::frame::shards::{SHARDS, Shards, shard_of};
use crate::stepper::Configuration;

/// An instance, for as long as it lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Handle {
    /// The slot on its shard, times the number of shards, plus the shard.
    place: u32,
    generation: u32,
}

#[derive(Clone, Default)]
struct Slot {
    generation: u32,
    instance: Option<Instance>,
}

#[derive(Clone, Default)]
pub(super) struct TableShard {
    slots: Vec<Slot>,
    free: Vec<usize>,
}

impl TableShard {
    #[inline]
    pub fn get(&mut self, handle: Handle) -> Option<&mut Instance> {
        let slot = self.slots.get_mut(handle.place as usize / SHARDS)?;
        slot.instance.as_mut().filter(|_| slot.generation == handle.generation)
    }
}

#[derive(Clone, Default)]
pub(super) struct InstanceTable {
    shards: Shards<TableShard>,
    pub lists: Lists,
    pub counts: InstanceCounts,
}

/// The lists that the instance is in. The first is keyed by all its objects.
fn keys<'a>(machine: &'a Machine, id: usize, now: &'a Configuration, parked: u64) -> impl Iterator<Item = Key> + 'a {
    let bound = now.bound(machine);
    machine.indexes.iter().enumerate().filter(move |(_, index)| index.bound == bound).map(move |(at, index)| {
        let is_parked = at < u64::BITS as usize && parked >> at & 1 == 1;
        Key { is_parked, ..Key::new(id, at, index.key, |role| now.object(role)) }
    })
}

impl InstanceTable {
    #[inline]
    pub fn lock(&self, handle: Handle) -> MutexGuard<'_, TableShard> {
        self.shards.lock(handle.place as usize % SHARDS)
    }

    /// Adds the instance, unless its objects have one, and gives it with its shard still locked. An instance that has
    /// reached its final state makes way.
    pub fn insert(
        &self,
        machine: &Machine,
        instance: Instance,
        found: &mut Vec<Handle>,
    ) -> Option<(Handle, MutexGuard<'_, TableShard>)> {
        let whole = keys(machine, instance.machine, &instance.now, 0).next()?;
        let number = shard_of(whole.objects);
        let mut shard = self.shards.lock(number);
        if let Some((handle, is_over)) = self.twin(&mut shard, machine, whole, &instance.now, found) {
            is_over.then(|| self.remove(&mut shard, machine, handle))?;
        }
        let at = shard.free.pop().unwrap_or(shard.slots.len());
        if at == shard.slots.len() {
            shard.slots.push(Slot::default());
        }
        let handle = Handle { place: (at * SHARDS + number) as u32, generation: shard.slots[at].generation };
        keys(machine, instance.machine, &instance.now, 0).for_each(|key| self.lists.add(key, handle));
        self.counts.count(machine, &instance.now, 1);
        shard.slots[at].instance = Some(instance);
        Some((handle, shard))
    }

    /// The instance that the objects of `now` have, if it is still running.
    pub fn find(&self, machine: &Machine, id: usize, now: &Configuration, found: &mut Vec<Handle>) -> Option<Handle> {
        let whole = keys(machine, id, now, 0).next()?;
        let mut shard = self.shards.of(whole.objects);
        self.twin(&mut shard, machine, whole, now, found).filter(|(_, is_over)| !is_over).map(|(handle, _)| handle)
    }

    /// The instance with the same objects, and whether it makes way for a new one.
    fn twin(
        &self,
        shard: &mut TableShard,
        machine: &Machine,
        whole: Key,
        now: &Configuration,
        found: &mut Vec<Handle>,
    ) -> Option<(Handle, bool)> {
        found.clear();
        self.lists.read(whole, found);
        let roles = ..machine.roles.len();
        found.iter().find_map(|&handle| {
            let twin = shard.get(handle).filter(|twin| twin.now.values[roles] == now.values[roles])?;
            Some((handle, !machine.is_for_every_object && twin.now.has_completed(&machine.chart, &machine.chart.top)))
        })
    }

    pub fn remove(&self, shard: &mut TableShard, machine: &Machine, handle: Handle) -> Option<Instance> {
        let at = handle.place as usize / SHARDS;
        let slot = &mut shard.slots[at];
        let instance = slot.instance.take_if(|_| slot.generation == handle.generation)?;
        slot.generation = slot.generation.wrapping_add(1);
        shard.free.push(at);
        keys(machine, instance.machine, &instance.now, instance.parked).for_each(|key| self.lists.remove(key, handle));
        self.counts.count(machine, &instance.now, -1);
        Some(instance)
    }

    /// Sets the instance aside in an index whose calls mean nothing to it, so that they need not visit it.
    pub fn park(&self, machine: &Machine, instance: &mut Instance, handle: Handle, at: usize) {
        let index = &machine.indexes[at];
        let can_park = at < u64::BITS as usize && index.key != index.bound && instance.parked >> at & 1 == 0;
        if can_park && (instance.is_lost || instance.is_idle(machine, index)) {
            self.shift(machine, instance, handle, at);
        }
    }

    /// Sets the instance aside in every index that goes by other roles than this one.
    pub fn park_without(&self, machine: &Machine, instance: &mut Instance, handle: Handle, role: usize) {
        let bound = instance.now.bound(machine);
        for (at, index) in machine.indexes.iter().enumerate() {
            if index.bound == bound && index.key >> role & 1 == 0 && instance.parked >> at & 1 == 0 {
                self.shift(machine, instance, handle, at);
            }
        }
    }

    /// Undoes the parking, for an instance that has changed.
    pub fn unpark(&self, machine: &Machine, instance: &mut Instance, handle: Handle) {
        bits(instance.parked).for_each(|at| self.shift(machine, instance, handle, at));
    }

    fn shift(&self, machine: &Machine, instance: &mut Instance, handle: Handle, at: usize) {
        let key = Key::new(instance.machine, at, machine.indexes[at].key, |role| instance.now.object(role));
        let is_parked = instance.parked >> at & 1 == 1;
        // Added first, so that the death of its object cannot miss it in between.
        self.lists.add(Key { is_parked: !is_parked, ..key }, handle);
        self.lists.remove(Key { is_parked, ..key }, handle);
        instance.parked ^= 1 << at;
    }

    /// The instances to which `test` gives a rank, each with that rank.
    pub fn select(&self, mut test: impl FnMut(&Instance) -> Option<u64>) -> Vec<(u64, Handle)> {
        let mut selected = Vec::new();
        for shard in 0..SHARDS {
            for (at, slot) in self.shards.lock(shard).slots.iter().enumerate() {
                let handle = Handle { place: (at * SHARDS + shard) as u32, generation: slot.generation };
                selected.extend(slot.instance.as_ref().and_then(&mut test).map(|rank| (rank, handle)));
            }
        }
        selected
    }
}
