//! Finds instances by their objects, in a time that does not depend on how many there are.

use base::event::Object;
use compile::state::{Roles, bits};
use hashbrown::hash_table::Entry;
use hashbrown::{HashMap, HashTable};
use smallvec::SmallVec;

use super::table::Handle;
use crate::frame::shards::{Shards, mix};

/// The length past which a list keeps the position of each handle, rather than being searched.
const SHORT: usize = 16;

/// Names one list of instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Key {
    /// The id of the one object, or a digest of several. Digests may collide, so what is found must be compared.
    pub objects: u64,
    pub machine: u32,
    pub index: u16,
    /// The list holds the instances that calls need not visit.
    pub is_parked: bool,
}

impl Key {
    pub fn new(machine: usize, index: usize, roles: Roles, object: impl Fn(usize) -> Option<Object>) -> Self {
        let objects = bits(roles).filter_map(object).fold(0, |digest, object| mix(digest) ^ object.id.0);
        Self { objects, machine: machine as u32, index: index as u16, is_parked: false }
    }
}

#[derive(Clone)]
struct List {
    key: Key,
    handles: SmallVec<[Handle; 2]>,
    positions: Option<Box<HashMap<Handle, usize>>>,
}

/// All lists of one object hash alike, so they are found together when it is collected.
#[derive(Clone, Default)]
pub(super) struct Lists(Shards<HashTable<List>>);

impl Lists {
    /// Appends the handles in a list.
    #[inline]
    pub fn read(&self, key: Key, into: &mut Vec<Handle>) {
        let lists = self.0.of(key.objects);
        if let Some(list) = lists.find(mix(key.objects), |list| list.key == key) {
            list.handles.iter().for_each(|&handle| into.push(handle));
        }
    }

    /// Appends the handles in every list of one object.
    pub fn read_all(&self, object: u64, into: &mut Vec<Handle>) {
        let lists = self.0.of(object);
        into.extend(
            lists.iter_hash(mix(object)).filter(|list| list.key.objects == object).flat_map(|list| &list.handles),
        );
    }

    pub fn add(&self, key: Key, handle: Handle) {
        let mut lists = self.0.of(key.objects);
        let entry = lists.entry(mix(key.objects), |list| list.key == key, |list| mix(list.key.objects));
        let list = entry.or_insert_with(|| List { key, handles: SmallVec::new(), positions: None }).into_mut();
        list.handles.push(handle);
        if let Some(positions) = &mut list.positions {
            positions.insert(handle, list.handles.len() - 1);
        } else if list.handles.len() > SHORT {
            list.positions = Some(Box::new(list.handles.iter().copied().zip(0..).collect()));
        }
    }

    pub fn remove(&self, key: Key, handle: Handle) {
        let mut lists = self.0.of(key.objects);
        let entry = lists.entry(mix(key.objects), |list| list.key == key, |list| mix(list.key.objects));
        let Entry::Occupied(mut entry) = entry else { return };
        let List { handles, positions, .. } = entry.get_mut();
        let position = match positions {
            Some(positions) => positions.remove(&handle),
            None => handles.iter().position(|&other| other == handle),
        };
        let Some(position) = position else { return };
        handles.swap_remove(position);
        if let (Some(positions), Some(&moved)) = (positions, handles.get(position)) {
            positions.insert(moved, position);
        }
        if handles.is_empty() {
            entry.remove();
        }
    }
}
