//! The JVMTI functions that give a method's code, its lines and its constants, and who holds a monitor.

use std::ptr::null_mut;

use jni::objects::{JClass, JObject};
use jni::sys::{jclass, jint, jlong, jmethodID, jobject};

use super::Jvmti;
use crate::jvm::Result;

/// A `jvmtiLineNumberEntry`.
#[repr(C)]
pub struct Line {
    pub start: jlong,
    pub number: jint,
}

/// A `jvmtiMonitorUsage`.
#[repr(C)]
struct Usage {
    owner: jobject,
    entry_count: jint,
    waiter_count: jint,
    waiters: *mut jobject,
    notify_waiter_count: jint,
    notify_waiters: *mut jobject,
}

impl Jvmti {
    /// The number of the method's locals, and its bytecode with any probes.
    pub fn bytecode(self, method: jmethodID) -> Result<(u16, Vec<u8>)> {
        let (mut locals, mut length, mut bytes) = (0, 0, null_mut());
        call!(self, 68, method => jmethodID, &mut locals => &mut jint)?;
        call!(self, 75, method => jmethodID, &mut length => &mut jint, &mut bytes => &mut *mut u8)?;
        Ok((locals as u16, self.take_list(bytes, length)))
    }

    pub fn lines(self, method: jmethodID) -> Result<Vec<Line>> {
        let (mut count, mut lines) = (0, null_mut());
        call!(self, 70, method => jmethodID, &mut count => &mut jint, &mut lines => &mut *mut Line)?;
        Ok(self.take_list(lines, count))
    }

    /// The count and the entries of the pool that [`bytecode`](Self::bytecode) refers to.
    pub fn constant_pool(self, class: &JClass<'_>) -> Result<(u16, Vec<u8>)> {
        let (mut count, mut length, mut bytes) = (0, 0, null_mut());
        call!(self, 146, class.as_raw() => jclass, &mut count => &mut jint, &mut length => &mut jint,
            &mut bytes => &mut *mut u8)?;
        Ok((count as u16, self.take_list(bytes, length)))
    }

    /// Whether a platform thread is inside the object's monitor. It makes a local reference for each thread concerned.
    pub fn is_owned(self, object: &JObject<'_>) -> Result<bool> {
        // SAFETY: null and 0 are valid for all the fields.
        let mut usage: Usage = unsafe { std::mem::zeroed() };
        call!(self, 59, object.as_raw() => jobject, &mut usage => &mut Usage)?;
        self.free(usage.waiters.cast());
        self.free(usage.notify_waiters.cast());
        Ok(!usage.owner.is_null())
    }
}
