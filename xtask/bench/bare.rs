//! The native half of a bare JNI call.

#[unsafe(no_mangle)]
pub extern "system" fn Java_subjects_Bare_cross(_env: usize, _class: usize, _value: i32) {}
