//! A value that the console can replace while other threads read it.

use std::ops::Deref;
use std::sync::OnceLock;

/// Earlier values stay, since a thread may still be using one. Only a typed command ever adds another.
pub struct Latest<T> {
    value: T,
    later: OnceLock<Box<Latest<T>>>,
}

impl<T> Latest<T> {
    pub fn new(value: T) -> Self {
        Self { value, later: OnceLock::new() }
    }

    /// One thread at a time may do this.
    pub fn replace(&self, value: T) {
        self.last().later.get_or_init(|| Box::new(Self::new(value)));
    }

    /// Every value so far, oldest first.
    pub fn all(&self) -> impl Iterator<Item = &T> {
        std::iter::successors(Some(self), |one| one.later.get().map(Box::as_ref)).map(|one| &one.value)
    }

    /// How often the value has been replaced.
    pub fn generation(&self) -> usize {
        self.all().count() - 1
    }

    /// The value of a generation.
    #[inline]
    pub fn at(&self, generation: usize) -> &T {
        if generation == 0 { &self.value } else { self.all().nth(generation).unwrap_or(&self.value) }
    }

    #[inline]
    fn last(&self) -> &Self {
        let mut last = self;
        while let Some(later) = last.later.get() {
            last = later;
        }
        last
    }
}

impl<T> Deref for Latest<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.last().value
    }
}
