//! The state behind a handle that changes: threads take turns at it, and a panic puts it out of use.

use std::cell::RefCell;
use std::sync::OnceLock;

use parking_lot::ReentrantMutex;

use crate::status::{Failure, Outcome, Status, bad_argument, catch};

pub(crate) struct Guarded<T> {
    /// Reentrant, so that a callback that comes back is refused rather than left waiting for itself.
    state: ReentrantMutex<RefCell<T>>,
    poison: OnceLock<Failure>,
}

impl<T> Guarded<T> {
    pub fn new(state: T) -> Self {
        Self { state: ReentrantMutex::new(RefCell::new(state)), poison: OnceLock::new() }
    }

    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> Outcome<R>) -> Outcome<R> {
        let turn = self.state.lock();
        self.beside(|| {
            let busy = |_| bad_argument("a callback may only declare things to its monitor, and read its plan");
            work(&mut *turn.try_borrow_mut().map_err(busy)?)
        })
    }

    /// For work on the handle that needs no turn at its state.
    pub fn beside<R>(&self, work: impl FnOnce() -> Outcome<R>) -> Outcome<R> {
        self.poison.get().cloned().map_or(Ok(()), Err)?;
        catch(work).inspect_err(|failure| {
            if failure.status == Status::SEQWATCH_PANIC {
                self.poison.get_or_init(|| failure.clone());
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;
    use crate::status::{run, seqwatch_last_error};

    #[test]
    fn a_panic_poisons_only_its_handle() {
        let (broken, other) = (Guarded::new(0), Guarded::new(0));
        assert_eq!(run(|| broken.with(|_| panic!("lost count"))), Status::SEQWATCH_PANIC);
        assert_eq!(run(|| other.with(|_| Err(bad_argument("no")))), Status::SEQWATCH_BAD_ARGUMENT);
        assert_eq!(run(|| other.with(|_| Ok(()))), Status::SEQWATCH_OK);
        assert_eq!(run(|| broken.beside(|| Ok(()))), Status::SEQWATCH_PANIC);
        assert_eq!(run(|| broken.with(|_| Ok(()))), Status::SEQWATCH_PANIC);
        // SAFETY: the text lasts until the next failure.
        assert_eq!(unsafe { CStr::from_ptr(seqwatch_last_error()) }, c"seqwatch failed: lost count");
    }
}
