//! Remembers what a walk of the stack has found out about each method.

use std::collections::BTreeMap;

use jni::sys::jmethodID;
use parking_lot::RwLock;

use crate::jvm::Result;

/// By method id, which HotSpot never gives out twice.
pub(super) struct ByMethod<T>(RwLock<BTreeMap<usize, T>>);

impl<T: Clone> ByMethod<T> {
    pub const fn new() -> Self {
        Self(RwLock::new(BTreeMap::new()))
    }

    /// No lock is held while `find` runs, since it may load classes.
    pub fn get_or(&self, method: jmethodID, find: impl FnOnce() -> Result<T>) -> Result<T> {
        if let Some(known) = self.0.read().get(&(method as usize)) {
            return Ok(known.clone());
        }
        let found = find()?;
        self.0.write().insert(method as usize, found.clone());
        Ok(found)
    }
}
