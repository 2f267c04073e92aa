//! The counters in which the core says how many instances of machines hold an object. `SeqwatchInstanceCounts.java` reads them.

use std::sync::atomic::AtomicU64;

use jni::JNIEnv;
use jni::objects::JClass;
use jni::sys::jlong;

/// Objects that share a counter only cost each other time. The system gives the pages memory as they are used.
pub static INSTANCE_COUNTS: [AtomicU64; 1 << 19] = [const { AtomicU64::new(0) }; _];

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchInstanceCounts_address(_: JNIEnv<'_>, _: JClass<'_>) -> jlong {
    INSTANCE_COUNTS.as_ptr() as jlong
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchInstanceCounts_length(_: JNIEnv<'_>, _: JClass<'_>) -> jlong {
    INSTANCE_COUNTS.len() as jlong
}
