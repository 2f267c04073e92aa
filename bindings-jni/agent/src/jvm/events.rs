//! The JVMTI events that the agent listens to, and the prototypes of their callbacks.

use std::ffi::{c_char, c_void};

use jni::JNIEnv;
use jni::objects::{JClass, JObject};
use jni::sys::{self, jint, jmethodID, jobject};

use super::Jvmti;

#[derive(Clone, Copy)]
pub enum VmEvent {
    Init = 50,
    Death = 51,
    ClassFile = 54,
    ClassPrepare = 56,
    FramePop = 61,
    Breakpoint = 62,
    NativeBind = 67,
}

type OnInit = extern "system" fn(Jvmti, JNIEnv<'_>, jobject);
type OnDeath = extern "system" fn(Jvmti, JNIEnv<'_>);
type OnClassFile = unsafe extern "system" fn(
    Jvmti,
    JNIEnv<'_>,
    JClass<'_>,
    JObject<'_>,
    *const c_char,
    JObject<'_>,
    jint,
    *const u8,
    &mut jint,
    &mut *mut u8,
);
pub(super) type OnClassPrepare = extern "system" fn(Jvmti, JNIEnv<'_>, jobject, JClass<'_>);
type OnNativeBind = extern "system" fn(Jvmti, *mut sys::JNIEnv, jobject, jmethodID, *mut c_void, &mut *mut c_void);

/// The start of `jvmtiEventCallbacks`.
#[repr(C)]
pub struct Callbacks(OnInit, OnDeath, [usize; 2], OnClassFile, usize, OnClassPrepare, [usize; 10], OnNativeBind);

impl Callbacks {
    pub fn new(init: OnInit, death: OnDeath, file: OnClassFile, prepare: OnClassPrepare, bind: OnNativeBind) -> Self {
        Self(init, death, [0; 2], file, 0, prepare, [0; 10], bind)
    }
}
