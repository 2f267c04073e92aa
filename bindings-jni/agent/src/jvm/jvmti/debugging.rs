//! The JVMTI functions that only the console needs. Their capabilities slow compiled code, so it has an environment of
//! its own.

use std::ffi::c_char;
use std::ptr::null_mut;

use jni::objects::{JClass, JObject};
use jni::sys::{jboolean, jint, jlong, jmethodID, jobject};
use jni::{JNIEnv, JavaVM};

use super::Jvmti;
use crate::jvm::Result;
use crate::jvm::events::OnClassPrepare;

/// The bits for line numbers, local variables, frame pops and breakpoints.
const CAPABILITIES: [usize; 4] = [12, 14, 18, 19];

type OnFramePop = extern "system" fn(Jvmti, JNIEnv<'_>, jobject, jmethodID, jboolean);
type OnBreakpoint = extern "system" fn(Jvmti, JNIEnv<'_>, jobject, jmethodID, jlong);

/// The start of `jvmtiEventCallbacks`.
#[repr(C)]
struct Callbacks([usize; 6], OnClassPrepare, [usize; 4], OnFramePop, OnBreakpoint);

/// A `jvmtiLocalVariableEntry`.
#[repr(C)]
struct Entry {
    start: jlong,
    length: jint,
    name: *mut c_char,
    descriptor: *mut c_char,
    generic: *mut c_char,
    slot: jint,
}

pub struct Local {
    pub name: String,
    /// The first letter of its descriptor.
    pub tag: u8,
    pub slot: jint,
}

/// A frame is given by its depth on the current thread's stack.
impl Jvmti {
    pub fn for_debugging(vm: &JavaVM, prepare: OnClassPrepare, pop: OnFramePop, hit: OnBreakpoint) -> Result<Self> {
        let tool = Self::with_capabilities(vm, &CAPABILITIES)?;
        let callbacks = Callbacks([0; 6], prepare, [0; 4], pop, hit);
        call!(tool, 122, &callbacks => &Callbacks, size_of::<Callbacks>() as jint => jint)?;
        Ok(tool)
    }

    pub fn set_breakpoint(self, method: jmethodID, location: jlong) -> Result<()> {
        call!(self, 38, method => jmethodID, location => jlong)
    }

    pub fn clear_breakpoint(self, method: jmethodID, location: jlong) -> Result<()> {
        call!(self, 39, method => jmethodID, location => jlong)
    }

    pub fn notify_frame_pop(self, depth: jint) -> Result<()> {
        call!(self, 20, null_mut() => jobject, depth => jint)
    }

    /// The frame's method, and how far into its code it is.
    pub fn location(self, depth: jint) -> Result<(jmethodID, jlong)> {
        let (mut method, mut location) = (null_mut(), 0);
        call!(self, 19, null_mut() => jobject, depth => jint, &mut method => &mut jmethodID,
            &mut location => &mut jlong)?;
        Ok((method, location))
    }

    /// The variables in scope. It fails for a class that was compiled without them.
    pub fn locals(self, depth: jint) -> Result<Vec<Local>> {
        let ((method, location), mut count, mut entries) = (self.location(depth)?, 0, null_mut());
        call!(self, 72, method => jmethodID, &mut count => &mut jint, &mut entries => &mut *mut Entry)?;
        let in_scope = |entry: Entry| {
            let (name, descriptor) = (self.take_text(entry.name), self.take_text(entry.descriptor));
            self.free(entry.generic.cast());
            let local = Local { name, tag: descriptor.bytes().next()?, slot: entry.slot };
            (entry.start..entry.start + jlong::from(entry.length)).contains(&location).then_some(local)
        };
        Ok(self.take_list(entries, count).into_iter().filter_map(in_scope).collect())
    }

    /// It fails in a static method.
    pub fn this<'local>(self, depth: jint) -> Result<JObject<'local>> {
        let mut object = JObject::null();
        call!(self, 155, null_mut() => jobject, depth => jint, &mut object => &mut JObject<'local>)?;
        Ok(object)
    }

    pub fn local_object<'local>(self, depth: jint, local: &Local) -> Result<JObject<'local>> {
        let mut object = JObject::null();
        call!(self, 21, null_mut() => jobject, depth => jint, local.slot => jint, &mut object => &mut JObject<'local>)?;
        Ok(object)
    }

    /// A primitive, in the form that `Tag::datum` takes.
    pub fn local_bits(self, depth: jint, local: &Local) -> Result<i64> {
        let (thread, slot) = (null_mut(), local.slot);
        let (mut int, mut long, mut float, mut double) = (0, 0, 0.0, 0.0);
        match local.tag {
            b'J' => {
                call!(self, 23, thread => jobject, depth => jint, slot => jint, &mut long => &mut jlong).map(|()| long)
            }
            b'F' => call!(self, 24, thread => jobject, depth => jint, slot => jint, &mut float => &mut f32)
                .map(|()| f64::from(float).to_bits() as i64),
            b'D' => call!(self, 25, thread => jobject, depth => jint, slot => jint, &mut double => &mut f64)
                .map(|()| f64::to_bits(double) as i64),
            _ => call!(self, 22, thread => jobject, depth => jint, slot => jint, &mut int => &mut jint)
                .map(|()| i64::from(int)),
        }
    }

    /// Whether the boot loader defined the class, as it did the agent's runtime and all that this stands on.
    pub fn is_boot(self, env: &JNIEnv<'_>, class: &JClass<'_>) -> Result<bool> {
        Ok(env.auto_local(self.loader(class)?).is_null())
    }
}
