//! Reads and writes through the caller's pointers. Each `name` is the parameter's, for messages.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::slice;

use crate::status::{Failure, Outcome, Status, bad_argument, run};

fn null(name: &str) -> Failure {
    Status::SEQWATCH_NULL_POINTER.because(format!("`{name}` is null"))
}

pub(crate) fn given<T>(pointer: Option<T>, name: &str) -> Outcome<T> {
    pointer.ok_or_else(|| null(name))
}

/// `start` must be null, or point to `count` elements that outlive `'a`.
pub(crate) unsafe fn array<'a, T>(start: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => Err(null(name)),
        _ if count > isize::MAX as usize / size_of::<T>() => Err(bad_argument(format!("`{name}` cannot be so long"))),
        // SAFETY: the caller vouches for the elements.
        _ => Ok(unsafe { slice::from_raw_parts(start, count) }),
    }
}

/// `start` must be null, or point to a C string that outlives `'a`.
pub(crate) unsafe fn text<'a>(start: *const c_char, name: &str) -> Outcome<&'a str> {
    if start.is_null() {
        return Err(null(name));
    }
    // SAFETY: the caller vouches for the string.
    utf8(unsafe { CStr::from_ptr(start) }.to_bytes(), name)
}

pub(crate) fn utf8<'a>(bytes: &'a [u8], name: &str) -> Outcome<&'a str> {
    str::from_utf8(bytes).map_err(|error| {
        Status::SEQWATCH_BAD_UTF8.because(format!("`{name}` is not UTF-8 at byte {}", error.valid_up_to()))
    })
}

/// Checks the `size` at the start of a struct that later releases may lengthen, before the rest is read.
pub(crate) unsafe fn check_size<T>(start: *const T, name: &str) -> Outcome {
    // SAFETY: the caller vouches for a struct of some version, and each starts with its size.
    let size = *given(unsafe { start.cast::<usize>().as_ref() }, name)?;
    let own = size_of::<T>();
    if size == own { Ok(()) } else { Err(bad_argument(format!("`size` in `{name}` is {size}, and must be {own}"))) }
}

/// Runs a function that has a result, which is left empty if it fails.
pub(crate) fn give<T: Default>(result: Option<&mut MaybeUninit<T>>, work: impl FnOnce() -> Outcome<T>) -> Status {
    run(|| {
        let result = given(result, "result")?.write(T::default());
        *result = work()?;
        Ok(())
    })
}

/// Runs a function whose result is a new handle.
pub(crate) fn give_handle<T>(result: Option<&mut MaybeUninit<*mut T>>, work: impl FnOnce() -> Outcome<T>) -> Status {
    give(result, || Ok(Box::into_raw(Box::new(work()?))))
}

pub(crate) fn free<T>(handle: Option<Box<T>>) {
    run(|| {
        drop(handle);
        Ok(())
    });
}

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// Frees a string that the library gave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqwatch_string_free(string: *mut c_char) {
    if !string.is_null() {
        // SAFETY: the header asks for a string of ours, and each came from `CString::into_raw`.
        drop(unsafe { CString::from_raw(string) });
    }
}
