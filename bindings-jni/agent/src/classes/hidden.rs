//! Hidden classes, which get their probes before the JVM has given them a name.

use std::cell::RefCell;
use std::sync::Arc;

use super::Class;

thread_local! {
    /// The hidden classes that this thread is defining, each until it is found under its name.
    static UNNAMED: RefCell<Vec<Option<Arc<Class>>>> = const { RefCell::new(Vec::new()) };
}

/// While this lives, the first unknown hidden class of its name that the thread meets is this one. Its initialiser may
/// make watched calls before the JVM hands the class back.
pub struct Unnamed(Arc<Class>);

impl Unnamed {
    pub(super) fn new(class: Class) -> Self {
        let class = Arc::new(class);
        UNNAMED.with_borrow_mut(|unnamed| unnamed.push(Some(class.clone())));
        Self(class)
    }

    pub fn class(&self) -> Arc<Class> {
        self.0.clone()
    }
}

impl Drop for Unnamed {
    fn drop(&mut self) {
        UNNAMED.with_borrow_mut(Vec::pop);
    }
}

/// The JVM's name for a hidden class is that in its class file, a dot and a suffix.
pub(super) fn take(name: &str) -> Option<Arc<Class>> {
    let (written, _) = name.split_once('.')?;
    UNNAMED.with_borrow_mut(|unnamed| unnamed.iter_mut().rev().find_map(|it| it.take_if(|class| class.name == written)))
}
