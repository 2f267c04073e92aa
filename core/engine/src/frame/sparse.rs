//! A thread's table with an entry for each spec, or each part of one.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

/// How many entries are found without a search. Most programs have no more.
const DENSE: usize = 32;

/// Every entry starts as the default, and takes room once it is written. A plain vector would make memory grow with
/// threads times specs, although a thread meets few of them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sparse<T> {
    first: Vec<T>,
    further: BTreeMap<usize, T>,
    blank: T,
}

impl<T> Sparse<T> {
    /// The entries that may have been written, in order.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        self.first.iter().enumerate().chain(self.further.iter().map(|(&index, entry)| (index, entry)))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.iter().map(|(_, entry)| entry)
    }

    pub fn indices(&self) -> Vec<usize> {
        self.iter().map(|(index, _)| index).collect()
    }
}

impl<T: Default> Sparse<T> {
    fn find_or_add(&mut self, index: usize) -> &mut T {
        if index >= DENSE {
            return self.further.entry(index).or_default();
        }
        self.first.reserve_exact(index + 1 - self.first.len());
        self.first.resize_with(index + 1, T::default);
        &mut self.first[index]
    }
}

impl<T> Index<usize> for Sparse<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        self.first.get(index).or_else(|| self.further.get(&index)).unwrap_or(&self.blank)
    }
}

impl<T: Default> IndexMut<usize> for Sparse<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        if index < self.first.len() { &mut self.first[index] } else { self.find_or_add(index) }
    }
}
