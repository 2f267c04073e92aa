//! Splits shared state among many locks, so that threads on different objects seldom meet.

use parking_lot::{Mutex, MutexGuard};

pub(crate) const SHARDS: usize = 64;

/// On cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Shard<T>(Mutex<T>);

/// One `T` for each of a fixed number of locks, none of which is held while the host runs.
pub struct Shards<T>(Box<[Shard<T>]>);

/// Spreads ids that count up over all 64 bits. It keeps 0, and is the same in every run, as replays need.
pub(crate) fn mix(id: u64) -> u64 {
    let spread = id.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    spread ^ (spread >> 32)
}

impl<T: Default> Default for Shards<T> {
    fn default() -> Self {
        Self((0..SHARDS).map(|_| Shard::default()).collect())
    }
}

impl<T: Clone> Clone for Shards<T> {
    fn clone(&self) -> Self {
        Self(self.0.iter().map(|shard| Shard(Mutex::new(shard.0.lock().clone()))).collect())
    }
}

impl<T> Shards<T> {
    /// The one that an object's or a thread's id leads to.
    #[inline]
    pub fn of(&self, id: u64) -> MutexGuard<'_, T> {
        self.lock(shard_of(id))
    }

    #[inline]
    pub fn get_mut(&mut self, shard: usize) -> &mut T {
        self.0[shard].0.get_mut()
    }

    /// Locks each in turn.
    pub fn each(&self) -> impl Iterator<Item = MutexGuard<'_, T>> {
        self.0.iter().map(|shard| shard.0.lock())
    }

    #[inline]
    pub fn lock(&self, shard: usize) -> MutexGuard<'_, T> {
        self.0[shard].0.lock()
    }
}

/// Objects that got their ids at about the same time, as those of threads that start together do, share no lock.
#[inline]
pub(crate) fn shard_of(key: u64) -> usize {
    key.wrapping_add(key / SHARDS as u64) as usize % SHARDS
}
