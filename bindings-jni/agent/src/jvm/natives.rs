//! Puts a function of the agent in the place of one of the JDK's native methods.

use std::ffi::c_void;
use std::mem::transmute_copy;
use std::sync::OnceLock;

use jni::sys::jmethodID;

use super::Member;

/// `F` is the type of a pointer to the method's function.
pub struct Replacement<F> {
    name: &'static str,
    descriptor: &'static str,
    own: F,
    original: OnceLock<F>,
}

impl<F: Copy> Replacement<F> {
    /// # Safety
    /// `F` must point to a JNI function for the one native method of this name and descriptor.
    pub const unsafe fn new(name: &'static str, descriptor: &'static str, own: F) -> Self {
        Self { name, descriptor, own, original: OnceLock::new() }
    }

    /// The JDK's function, once the method is bound.
    pub fn original(&self) -> Option<F> {
        self.original.get().copied()
    }
}

pub trait Bind: Sync {
    /// The function to bind the method to in place of `address`, if it is the one that is replaced.
    ///
    /// # Safety
    /// The JVM must be about to bind the method to that address.
    unsafe fn bind(&self, method: &Member<jmethodID>, address: *mut c_void) -> Option<*mut c_void>;
}

impl<F: Copy + Send + Sync> Bind for Replacement<F> {
    unsafe fn bind(&self, method: &Member<jmethodID>, address: *mut c_void) -> Option<*mut c_void> {
        (method.name == self.name && method.descriptor == self.descriptor).then(|| {
            // SAFETY: both are pointers to functions for this method.
            unsafe {
                self.original.get_or_init(|| transmute_copy(&address));
                transmute_copy(&self.own)
            }
        })
    }
}
