//! The open instances, which any thread may advance.
//!
//! A guard may run the program's code, so it runs with no lock held, on a copy of the instance. The copy replaces the
//! instance only if no other thread got there first.

use std::collections::BTreeMap;

use base::event::{TaskId, ThreadId};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::instance::Instance;
use crate::frame::shards::Shards;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct InstanceId {
    pub diagram: usize,
    /// The thread that called the context method.
    pub thread: ThreadId,
    pub serial: u64,
}

/// How many times an instance has been replaced.
pub(super) type Version = u64;

#[derive(Clone, Default)]
pub(crate) struct Shared {
    /// By the thread that began them.
    instances: Shards<BTreeMap<InstanceId, (Version, Instance)>>,
    /// The instances that each task belongs to, at most one of a diagram.
    pub(super) tasks: Shards<HashMap<TaskId, Vec<InstanceId>>>,
}

impl Shared {
    pub(super) fn add(&self, id: InstanceId, instance: Instance) {
        self.instances.of(id.thread.0).insert(id, (0, instance));
    }

    pub(super) fn get(&self, id: InstanceId) -> Option<(Version, Instance)> {
        self.instances.of(id.thread.0).get(&id).cloned()
    }

    /// Replaces or removes an instance, if it is still at the version that was read.
    pub(super) fn commit(&self, id: InstanceId, read: Version, instance: Option<Instance>) -> bool {
        let mut shard = self.instances.of(id.thread.0);
        let Some(entry) = shard.get_mut(&id).filter(|(version, _)| *version == read) else { return false };
        match instance {
            Some(instance) => *entry = (read + 1, instance),
            None => drop(shard.remove(&id)),
        }
        true
    }

    /// The open instances of a diagram, sorted.
    pub(super) fn open(&self, diagram: usize) -> SmallVec<[InstanceId; 8]> {
        let mut open = SmallVec::<[InstanceId; 8]>::new();
        for shard in self.instances.each() {
            open.extend(shard.keys().copied().filter(|id| id.diagram == diagram));
        }
        open.sort_unstable();
        open
    }

    /// If more than `limit` instances from the same diagram and thread have outlived their calls, the oldest.
    pub(super) fn surplus(&self, id: InstanceId, limit: usize) -> Option<InstanceId> {
        let shard = self.instances.of(id.thread.0);
        let own = shard.range(InstanceId { serial: 0, ..id }..=id).filter(|(_, (_, instance))| instance.outlives);
        let mut own = own.map(|(&id, _)| id).take_while(|_| shard.len() > limit);
        own.next().filter(|_| own.count() >= limit)
    }
}
