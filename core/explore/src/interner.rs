//! Numbers values in the order that they are first seen, and keeps each once.

use std::hash::{BuildHasher, Hash};
use std::ops::Index;

use hashbrown::{DefaultHashBuilder, HashTable};

pub(crate) struct Interner<T> {
    pub items: Vec<T>,
    table: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { items: Vec::new(), table: HashTable::new(), hasher: DefaultHashBuilder::default() }
    }
}

impl<T: Hash + Eq> Interner<T> {
    pub fn find(&self, item: &T) -> Option<u32> {
        self.table.find(self.hasher.hash_one(item), |&id| self[id] == *item).copied()
    }

    pub fn intern(&mut self, item: T) -> u32 {
        let Self { items, table, hasher } = self;
        let rehash = |&id: &u32| hasher.hash_one(&items[id as usize]);
        let entry = table.entry(hasher.hash_one(&item), |&id| items[id as usize] == item, rehash);
        let id = *entry.or_insert(items.len() as u32).get();
        if id as usize == items.len() {
            items.push(item);
        }
        id
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }
}

impl<T> Index<u32> for Interner<T> {
    type Output = T;

    fn index(&self, id: u32) -> &T {
        &self.items[id as usize]
    }
}
