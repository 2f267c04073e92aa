//! Turns failures and panics into a status and a message.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::pointer::c_string;

/// How a call went. Later releases may add failures.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "these are the names in C")]
pub enum Status {
    SEQWATCH_OK = 0,
    SEQWATCH_NULL_POINTER = 1,
    SEQWATCH_BAD_UTF8 = 2,
    /// A type, member or place that this monitor has not declared, or an object that has been collected.
    SEQWATCH_STALE_ID = 3,
    /// Any other argument that makes no sense, or a call that is out of turn.
    SEQWATCH_BAD_ARGUMENT = 4,
    /// A spec file cannot be read, or the specs have errors.
    SEQWATCH_BAD_SPEC = 5,
    /// A trace is corrupt, or of a newer version.
    SEQWATCH_BAD_TRACE = 6,
    /// A fault in seqwatch, in this call or an earlier one on the handle. Free the handle. Others are unharmed.
    SEQWATCH_PANIC = 7,
}

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub status: Status,
    pub message: String,
}

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl Status {
    pub(crate) fn because(self, message: impl ToString) -> Failure {
        Failure { status: self, message: message.to_string() }
    }
}

pub(crate) fn bad_argument(message: impl ToString) -> Failure {
    Status::SEQWATCH_BAD_ARGUMENT.because(message)
}

pub(crate) fn stale_id(message: impl ToString) -> Failure {
    Status::SEQWATCH_STALE_ID.because(message)
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The body of every exported function that can fail.
pub(crate) fn run(work: impl FnOnce() -> Outcome) -> Status {
    let Err(failure) = catch(work) else { return Status::SEQWATCH_OK };
    // A thread that is ending has lost its message, and still gets the status.
    let _ = LAST_ERROR.try_with(|last| last.replace(c_string(&failure.message)));
    failure.status
}

pub(crate) fn catch<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Status::SEQWATCH_PANIC.because(format!("seqwatch failed: {}", text.unwrap_or("no reason was given"))))
    })
}

/// Why the last call that failed on this thread did so. The library owns the text, which lasts until the next failure.
#[unsafe(no_mangle)]
pub extern "C" fn seqwatch_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}
