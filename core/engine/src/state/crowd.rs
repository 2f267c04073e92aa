//! Lets one instance stand in for many that a call would treat alike.
//!
//! A loop that takes only the first element of a map leaves an iterator behind each time, and every `put` would have to
//! ask for each of them whether the map has changed. These instances differ only in their iterator, which `put` does
//! not mention. So they are set aside, and a *leader* with a made-up iterator takes the map's calls for all of them.
//! When a follower's own object is called or collected, it first catches up with its leader.

use std::sync::atomic::Ordering;

use base::event::{Object, ObjectId};
use compile::state::Machine;
use hashbrown::HashMap;
use ocl::Value;

use super::Shared;
use super::doubt::Why;
use super::instance::Instance;
use super::table::Handle;
use crate::stepper::Configuration;

/// The length past which a list is searched for instances that are alike.
pub(super) const THRONG: usize = 8;

/// Where the ids of made-up objects begin. No host counts that high.
const MADE_UP: u64 = 1 << 62;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Rank {
    #[default]
    Alone,
    /// With the leader's version when the two were last alike.
    Follows(Handle, u32),
    /// With the number of its followers.
    Leads(u32),
}

impl Instance {
    /// Its configuration without the object of `role`, if it is at rest and may be part of a crowd.
    fn likeness(&self, machine: &Machine, role: usize) -> Option<Configuration> {
        let is_whole = self.now.is_whole(machine) && self.gone == 0 && !self.is_lent;
        let is_certain = !self.is_lost && self.doubt.is_none() && !self.overlap.is_busy();
        (is_whole && is_certain && !matches!(self.rank, Rank::Follows(..))).then(|| {
            let mut likeness = self.now.clone();
            likeness.values[role] = Value::Null;
            likeness
        })
    }
}

impl Shared {
    /// Puts those of the instances that are alike but for the object of `role` behind one leader.
    ///
    /// One whose object `is_called` around this call stays apart, since the calls beneath that do not count for it.
    #[cold]
    pub(super) fn gather(
        &self,
        machine: &Machine,
        role: usize,
        handles: &[Handle],
        is_called: impl Fn(Object) -> bool,
    ) {
        let (mut places, mut crowds) = (HashMap::new(), Vec::<(Configuration, Option<Handle>, Vec<Handle>)>::new());
        for &handle in handles {
            let mut shard = self.table.lock(handle);
            let Some(instance) = shard.get(handle).filter(|it| !it.now.object(role).is_some_and(&is_called)) else {
                continue;
            };
            let Some(likeness) = instance.likeness(machine, role) else { continue };
            let at = *places.entry(likeness.clone()).or_insert(crowds.len());
            crowds.extend((at == crowds.len()).then(|| (likeness, None, Vec::new())));
            match instance.rank {
                Rank::Leads(_) => crowds[at].1 = Some(handle),
                _ => crowds[at].2.push(handle),
            }
        }
        for (likeness, leader, members) in crowds {
            let appoint = || self.appoint(machine, role, *members.get(1)?);
            if let Some(leader) = leader.or_else(appoint) {
                members.iter().for_each(|&member| _ = self.enlist(machine, role, &likeness, leader, member));
                self.dismiss(machine, leader, 0);
            }
        }
    }

    fn appoint(&self, machine: &Machine, role: usize, model: Handle) -> Option<Handle> {
        let mut leader = self.table.lock(model).get(model).filter(|it| it.likeness(machine, role).is_some())?.clone();
        let id = ObjectId(MADE_UP + self.clock.fetch_add(1, Ordering::Relaxed));
        leader.now.values[role] = Value::Object(Object { id, ..leader.now.object(role)? });
        (leader.rank, leader.parked) = (Rank::Leads(0), 0);
        leader.history.clear();
        self.table.insert(machine, leader, &mut Vec::new()).map(|(handle, _)| handle)
    }

    /// Two shards are never locked together, so each of the two is checked for having stayed as it was.
    fn enlist(
        &self,
        machine: &Machine,
        role: usize,
        like: &Configuration,
        leader: Handle,
        member: Handle,
    ) -> Option<()> {
        let is_alike = |instance: &&mut Instance| instance.likeness(machine, role).as_ref() == Some(like);
        let version = self.table.lock(leader).get(leader).filter(is_alike).map(|leader| {
            if let Rank::Leads(followers) = &mut leader.rank {
                *followers += 1;
            }
            leader.version
        })?;
        let has_joined = self.table.lock(member).get(member).filter(is_alike).map(|instance| {
            instance.rank = Rank::Follows(leader, version);
            self.table.park_without(machine, instance, member, role);
        });
        has_joined.or_else(|| self.dismiss(machine, leader, 1).map(drop))
    }

    /// Takes some followers from a leader, which goes with the last. Gives its [news](super::overlap::OverlapState::news).
    fn dismiss(&self, machine: &Machine, leader: Handle, count: u32) -> Option<u32> {
        let mut shard = self.table.lock(leader);
        let instance = shard.get(leader)?;
        let (Rank::Leads(followers), news) = (instance.rank, instance.overlap.news()) else { return None };
        instance.rank = Rank::Leads(followers - count);
        if followers == count {
            self.table.remove(&mut shard, machine, leader);
        }
        Some(news)
    }

    /// Makes a follower an instance like any other, in the state that its leader has come to. No lock may be held.
    #[cold]
    pub(super) fn catch_up(&self, machine: &Machine, handle: Handle) -> Option<()> {
        let (role, rank) = (machine.prospects.crowd_role?, self.table.lock(handle).get(handle)?.rank);
        let Rank::Follows(leader, version) = rank else { return None };
        let ahead = self.table.lock(leader).get(leader)?.clone();
        let mut shard = self.table.lock(handle);
        let instance = shard.get(handle).filter(|instance| instance.rank == rank)?;
        if ahead.version != version {
            let own = instance.now.values[role].clone();
            instance.now.clone_from(&ahead.now);
            instance.now.values[role] = own;
            (instance.version, instance.changed_at) = (instance.version.wrapping_add(1), ahead.changed_at);
            instance.remember_all(&ahead.history);
        }
        (instance.rank, instance.is_lost) = (Rank::Alone, ahead.is_lost);
        if ahead.doubt.is_some() || ahead.overlap.is_busy() {
            instance.doubt_everything(Why::Overlap);
        }
        self.table.unpark(machine, instance, handle);
        drop(shard);
        if self.dismiss(machine, leader, 1) != Some(ahead.overlap.news()) {
            self.table.lock(handle).get(handle)?.doubt_everything(Why::Overlap);
        }
        Some(())
    }
}
