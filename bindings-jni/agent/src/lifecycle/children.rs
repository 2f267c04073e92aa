//! Passes the agent on to the JVMs that the program starts, under `seqwatch run`.
//!
//! On Unix every process that Java starts passes through one native method of `ProcessImpl`, which JVMTI lets an agent
//! bind to a function of its own. A child that is `java` gets the agent as an argument. No other is given
//! `JAVA_TOOL_OPTIONS`, which would add a line to what the program reads from it. One that writes a CDS archive would not start with an agent, so it
//! gets none and loses the one that it would inherit. The program's own environment stays as it is.

use std::ffi::c_void;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use jni::JNIEnv;
use jni::objects::JByteArray;
use jni::sys::{self, jboolean, jbyteArray, jint, jmethodID, jobject};
use seqwatch_load::{cds, reports};

use crate::jvm::Jvmti;

const NAME: &str = "forkAndExec";
const DESCRIPTOR: &str = "(I[B[B[BI[BI[B[IZ)I";
const TOOL_OPTIONS: &[u8] = b"JAVA_TOOL_OPTIONS=";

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

static ORIGINAL: OnceLock<Spawn> = OnceLock::new();
static HERITAGE: OnceLock<Heritage> = OnceLock::new();

struct Heritage {
    /// The whole `-agentpath` option.
    option: String,
    reports: PathBuf,
}

/// Strings as C has them, in no known encoding.
type Words = Vec<Vec<u8>>;

pub fn pass_on(option: String, reports: &Path) {
    HERITAGE.get_or_init(|| Heritage { option, reports: reports.into() });
}

pub fn on_native_bind(tool: Jvmti, method: jmethodID, address: *mut c_void, new_address: &mut *mut c_void) {
    if HERITAGE.get().is_some() && tool.method(method).is_ok_and(|it| it.name == NAME && it.descriptor == DESCRIPTOR) {
        // SAFETY: the function implements an instance method with the descriptor that `Spawn` spells out.
        ORIGINAL.get_or_init(|| unsafe { std::mem::transmute::<*mut c_void, Spawn>(address) });
        *new_address = spawn as Spawn as *mut c_void;
    }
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
    let Some(original) = ORIGINAL.get() else { return -1 };
    let changed = || {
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
        let mut command = [read(program, 1)?, read(arguments, argument_count)?].concat();
        let mut all = if variables.is_null() { inherited() } else { read(variables, variable_count)? };
        let place = if folder.is_null() { Vec::new() } else { read(folder, 1)?.concat() };
        let has_changed_variables = HERITAGE.get()?.adapt(&mut command, &mut all, &String::from_utf8_lossy(&place));
        Some((write(&command[1..])?, if has_changed_variables { write(&all)? } else { (variables, variable_count) }))
    };
    let changed = std::panic::catch_unwind(std::panic::AssertUnwindSafe(changed)).ok().flatten();
    let ((arguments, count), (variables, size)) =
        changed.unwrap_or(((arguments, argument_count), (variables, variable_count)));
    // SAFETY: these are the JVM's own arguments, but for two blocks of strings and their counts.
    let pid = unsafe {
        original(env, process, mode, helper, program, arguments, count, variables, size, folder, streams, joins_errors)
    };
    if let Some(heritage) = HERITAGE.get().filter(|_| count > argument_count) {
        // If the folder is gone, so is the command that would have read it.
        let _ = reports::note_child(&heritage.reports, pid);
    }
    pid
}

fn inherited() -> Words {
    std::env::vars_os()
        .map(|(name, value)| [name.as_encoded_bytes(), b"=", value.as_encoded_bytes()].concat())
        .collect()
}

impl Heritage {
    /// Says whether it has changed the variables.
    fn adapt(&self, command: &mut Words, variables: &mut Words, folder: &str) -> bool {
        let text = |word: &Vec<u8>| String::from_utf8_lossy(word).into_owned();
        let words = Vec::from_iter(command.iter().map(text));
        let value = |variable: String| {
            let (name, value) = variable.split_once('=')?;
            cds::VARIABLES.contains(&name).then(|| value.to_owned())
        };
        let options = Vec::from_iter(variables.iter().map(text).filter_map(value));
        let own = variables.iter().position(|variable| variable.starts_with(TOOL_OPTIONS));
        let quote = if self.option.contains('"') { '\'' } else { '"' };
        let quoted = format!("{quote}{}{quote}", self.option);
        if cds::writes_archive(&words, &options, folder.as_ref()) {
            // If the folder is gone, so is the command that would have told of it.
            let _ = reports::note_unwatched(&self.reports, &words[0], cds::WHY_UNWATCHED);
            let Some(own) = own.filter(|&own| text(&variables[own]).contains(&quoted)) else { return false };
            let rest = text(&variables.remove(own)).replace(&quoted, "");
            variables.extend((rest.trim_end().len() > TOOL_OPTIONS.len()).then(|| rest.into_bytes()));
            return true;
        }
        if cds::is_java(&words[0]) && !words.iter().chain(&options).any(|word| word.contains(&self.option)) {
            command.insert(1, self.option.clone().into_bytes());
        }
        false
    }
}
