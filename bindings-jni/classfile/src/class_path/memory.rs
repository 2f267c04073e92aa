//! What a class path keeps if it is searched again and again, as an editor does at each keystroke.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use seqwatch_core::{Origin, Outline};

use super::{ClassPath, Entry, Found, each_class_under, simple_name};

pub(crate) struct Memory {
    /// Sorted by internal name.
    listing: Vec<(String, Origin)>,
    /// Places in `listing`.
    by_simple_name: HashMap<String, Vec<usize>>,
    pub files: Memo<String, Result<Option<Found>, String>>,
    /// By class, and by whether a diagram names it.
    pub outlines: Memo<(String, bool), Option<Outline>>,
    pub subtypes: Memo<BTreeSet<String>, Vec<String>>,
    pub supertypes: Memo<String, Vec<String>>,
}

/// Answers that are worked out once.
pub struct Memo<Key, Value>(Mutex<HashMap<Key, Value>>);

impl<Key, Value> Default for Memo<Key, Value> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Key: Clone + Eq + Hash, Value: Clone> Memo<Key, Value> {
    /// `work` may ask for other keys.
    pub fn get_or(&self, key: &Key, work: impl FnOnce() -> Value) -> Value {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let found = known().get(key).cloned();
        found.unwrap_or_else(|| {
            let value = work();
            known().insert(key.clone(), value.clone());
            value
        })
    }
}

impl ClassPath {
    /// Lists the classes now, and from now on keeps what it reads. Later changes to the files may go unseen.
    pub fn remember(&mut self) {
        let jdk = self.jdk.iter().flat_map(|jdk| jdk.classes(|_| true));
        let mut origins = BTreeMap::from_iter(jdk.map(|class| (class, Origin::Platform)));
        let mut add = |class: &str, origin| _ = origins.entry(class.into()).or_insert(origin);
        for entry in &self.all_entries().opened {
            match entry {
                Entry::Folder(folder) => each_class_under(folder, "", &mut |class| add(class, Origin::Program)),
                Entry::Jar(jar) => jar.each_class(&mut |class| add(class, Origin::Library)),
            }
        }
        let listing = Vec::from_iter(origins.into_iter().filter(|(class, _)| !class.contains('-')));
        let mut by_simple_name = HashMap::<String, Vec<usize>>::new();
        for (at, (class, _)) in listing.iter().enumerate() {
            by_simple_name.entry(simple_name(class).into()).or_default().push(at);
        }
        let (files, outlines, subtypes, supertypes) = Default::default();
        self.memory = Some(Memory { listing, by_simple_name, files, outlines, subtypes, supertypes });
    }

    /// The internal name of every class that [`remember`](Self::remember) found, sorted.
    pub fn listing(&self) -> &[(String, Origin)] {
        self.memory.as_ref().map_or(&[], |memory| &memory.listing)
    }

    /// The internal names, sorted, of the classes, nested ones too, that have one of these simple names.
    pub fn with_simple_names(&self, names: &BTreeSet<String>) -> Vec<String> {
        let Some(memory) = &self.memory else { return self.classes(|name| names.contains(simple_name(name))) };
        let places = BTreeSet::from_iter(names.iter().filter_map(|name| memory.by_simple_name.get(name)).flatten());
        places.into_iter().map(|&at| memory.listing[at].0.clone()).collect()
    }

    /// Works an answer out, or on a path that remembers, takes the earlier one.
    pub(crate) fn recall<Key: Clone + Eq + Hash, Value: Clone>(
        &self,
        memo: fn(&Memory) -> &Memo<Key, Value>,
        key: &Key,
        work: impl FnOnce() -> Value,
    ) -> Value {
        match &self.memory {
            Some(memory) => memo(memory).get_or(key, work),
            None => work(),
        }
    }
}
