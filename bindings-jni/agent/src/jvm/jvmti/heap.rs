//! Finds out which objects the program can still get to, with one walk of the heap.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use jni::JNIEnv;
use jni::objects::JObject;
use jni::sys::{jclass, jint, jlong, jobject};

use super::Jvmti;
use crate::jvm::{Result, is_runtime_class};

const CAN_TAG_OBJECTS: usize = 0;
const VISIT_OBJECTS: jint = 0x100;

// Kinds of reference.
const FIELD: jint = 2;
const ARRAY_ELEMENT: jint = 3;
const STATIC_FIELD: jint = 8;
const STACK_LOCAL: jint = 24;

// Tags.
const SOUGHT: jlong = 1;
const FOUND: jlong = 2;
/// On `Class`, whose objects are where the walk starts.
const CLASSES: jlong = 3;
/// On the classes whose objects are not looked into.
const OPAQUE: jlong = 4;
const OWN_THREAD: jlong = 5;
/// On the subclasses of `Reference`, whose own fields are strong, as the value of a `ThreadLocal`'s entry is.
const WEAK: jlong = 6;

struct Walk {
    with_threads: bool,
    /// How many fields `Reference` declares. They have the first indexes, unless an interface declares constants.
    weak_fields: jint,
}

impl Jvmti {
    /// For each object, whether strong references lead to it from a static field or, `with_threads`, from another
    /// running thread. It stops the JVM for as long as a full collection would.
    pub fn reachable(env: &mut JNIEnv<'_>, objects: &[JObject<'_>], with_threads: bool) -> Result<Vec<bool>> {
        // Tags belong to an environment, and go with it.
        let tool = Self::with_capabilities(&env.get_java_vm()?, &[CAN_TAG_OBJECTS])?;
        let found = env.with_local_frame(16, |env| tool.walk(env, objects, with_threads));
        call!(tool, 127)?;
        found
    }

    fn walk(self, env: &mut JNIEnv<'_>, objects: &[JObject<'_>], with_threads: bool) -> Result<Vec<bool>> {
        let tag = |object: &JObject<'_>, tag| call!(self, 107, object.as_raw() => jobject, tag => jlong);
        let (reference, thread) = (env.find_class("java/lang/ref/Reference")?, env.find_class("java/lang/Thread")?);
        let walk = Walk { with_threads, weak_fields: self.fields(&reference)?.len() as jint };
        let classes = self.loaded_classes()?;
        env.ensure_local_capacity(classes.len() as i32 + 32)?;
        for class in &classes {
            if env.is_assignable_from(class, &reference)? {
                tag(class, if is_runtime_class(&self.class_name(class)?) { OPAQUE } else { WEAK })?;
            } else if !with_threads && env.is_assignable_from(class, &thread)? {
                tag(class, OPAQUE)?;
            }
        }
        tag(&env.find_class("java/lang/Class")?.into(), CLASSES)?;
        let thread = env.call_static_method("java/lang/Thread", "currentThread", "()Ljava/lang/Thread;", &[])?.l()?;
        tag(&thread, OWN_THREAD)?;
        objects.iter().filter(|object| !object.is_null()).try_for_each(|object| tag(object, SOUGHT))?;

        // A `jvmtiHeapCallbacks`, of which the second is for references.
        let mut callbacks = [null::<c_void>(); 16];
        callbacks[1] = on_reference as *const c_void;
        call!(self, 115, 0 => jint, null_mut() => jclass, null_mut() => jobject,
            callbacks.as_ptr() => *const *const c_void, &walk => &Walk)?;
        let is_found = |object: &JObject<'_>| {
            let mut tag = 0;
            if !object.is_null() {
                call!(self, 106, object.as_raw() => jobject, &mut tag => &mut jlong)?;
            }
            Ok(tag == FOUND)
        };
        objects.iter().map(is_found).collect()
    }
}

/// A `jvmtiHeapReferenceCallback`. For a local variable, the details begin with the tag of its thread.
extern "system" fn on_reference(
    kind: jint,
    details: *const jlong,
    class_tag: jlong,
    referrer_class_tag: jlong,
    _size: jlong,
    tag: *mut jlong,
    _referrer_tag: *mut jlong,
    _length: jint,
    walk: &Walk,
) -> jint {
    let counts = match kind {
        // SAFETY: for this kind the JVM passes a `jvmtiHeapReferenceInfoField`, which is the field's index.
        FIELD if referrer_class_tag == WEAK => walk.weak_fields <= unsafe { *details.cast::<jint>() },
        FIELD | ARRAY_ELEMENT | STATIC_FIELD => true,
        // SAFETY: for this kind the JVM passes a `jvmtiHeapReferenceInfoStackLocal`.
        STACK_LOCAL => walk.with_threads && unsafe { *details } != OWN_THREAD,
        _ => class_tag == CLASSES,
    };
    // SAFETY: the JVM passes the address of the object's tag, which the callback may change.
    unsafe {
        if counts && *tag == SOUGHT {
            *tag = FOUND;
        }
    }
    if counts && class_tag != OPAQUE { VISIT_OBJECTS } else { 0 }
}
