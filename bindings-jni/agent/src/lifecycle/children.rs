//! Passes the agent on to the JVMs that the program starts, under `seqwatch run`.
//!
//! On Unix every process that Java starts passes through one native method of `ProcessImpl`, which JVMTI lets an agent
//! bind to a function of its own. The program's own environment stays as it is.

use std::sync::OnceLock;

use jni::JNIEnv;
use jni::objects::JByteArray;
use jni::sys::{self, jboolean, jbyteArray, jint, jobject};
use seqwatch_host::reports;

use super::heritage::{Heritage, Launch, Words, environment};
use crate::jvm::Replacement;

type Spawn = unsafe extern "system" fn(
    *mut sys::JNIEnv,
    jobject,
    jint,
    jbyteArray,
    jbyteArray,
    jbyteArray,
    jint,
    jbyteArray,
    jint,
    jbyteArray,
    jobject,
    jboolean,
) -> jint;

// SAFETY: `Spawn` spells out the descriptor, for an instance method.
pub static SPAWN: Replacement<Spawn> = unsafe { Replacement::new("forkAndExec", "(I[B[B[BI[BI[B[IZ)I", spawn) };
static HERITAGE: OnceLock<Heritage> = OnceLock::new();

pub fn pass_on(heritage: Heritage) {
    HERITAGE.get_or_init(|| heritage);
}

unsafe extern "system" fn spawn(
    env: *mut sys::JNIEnv,
    process: jobject,
    mode: jint,
    helper: jbyteArray,
    program: jbyteArray,
    arguments: jbyteArray,
    argument_count: jint,
    variables: jbyteArray,
    variable_count: jint,
    folder: jbyteArray,
    streams: jobject,
    joins_errors: jboolean,
) -> jint {
    let Some(original) = SPAWN.original() else { return -1 };
    let changed = || {
        let heritage = HERITAGE.get()?;
        // SAFETY: the JVM passes its environment.
        let env = unsafe { JNIEnv::from_raw(env) }.ok()?;
        let read = |block: jbyteArray, count: jint| {
            // SAFETY: the JVM passes arrays of bytes, or null.
            let bytes = env.convert_byte_array(unsafe { JByteArray::from_raw(block) }).ok()?;
            Some(Words::from_iter(bytes.split(|&byte| byte == 0).take(count as usize).map(Vec::from)))
        };
        let write = |words: &[Vec<u8>]| {
            let block = Vec::from_iter(words.iter().flat_map(|word| word.iter().copied().chain([0])));
            Some((env.byte_array_from_slice(&block).ok()?.into_raw(), words.len() as jint))
        };
        let text = |block| Some(String::from_utf8_lossy(&read(block, 1)?.concat()).into_owned());
        let given = if variables.is_null() { environment() } else { read(variables, variable_count)? };
        let mut launch = Launch {
            program: text(program)?,
            arguments: read(arguments, argument_count)?,
            variables: given.clone(),
            folder: if folder.is_null() { String::new() } else { text(folder)? }.into(),
        };
        let has_agent = heritage.bequeath(&mut launch);
        let variables = if launch.variables == given { (variables, variable_count) } else { write(&launch.variables)? };
        Some((write(&launch.arguments)?, variables, has_agent))
    };
    let changed = std::panic::catch_unwind(std::panic::AssertUnwindSafe(changed)).ok().flatten();
    let ((arguments, count), (variables, size), has_agent) =
        changed.unwrap_or(((arguments, argument_count), (variables, variable_count), false));
    // SAFETY: these are the JVM's own arguments, but for two blocks of strings and their counts.
    let pid = unsafe {
        original(env, process, mode, helper, program, arguments, count, variables, size, folder, streams, joins_errors)
    };
    if let Some(heritage) = HERITAGE.get().filter(|_| has_agent) {
        // If the folder is gone, so is the command that would have read it.
        let _ = reports::note_child(heritage.reports(), pid);
    }
    pid
}
