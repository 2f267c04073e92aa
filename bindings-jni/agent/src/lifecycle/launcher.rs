//! Amends this process's own command line before its JVM exists, when `bindings-jni/preload` asks.

use std::env;
use std::ffi::{CStr, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use seqwatch_host::handover::{OPTION, TOOL_OPTIONS};
use seqwatch_host::reports;

use super::heritage::{Heritage, Launch, Words, environment};
use crate::options::Options;

/// # Safety
/// The arguments must be as those of `main`, and the process must have no other thread.
#[unsafe(no_mangle)]
unsafe extern "C" fn seqwatch_amend_launch(count: &mut c_int, words: &mut *mut *mut c_char) {
    // SAFETY: there are that many strings.
    let given =
        Words::from_iter((0..*count as usize).map(|at| unsafe { CStr::from_ptr(*words.add(at)) }.to_bytes().into()));
    let Some((own_name, arguments)) = given.split_first() else { return };
    let Ok(Some(launch)) = catch_unwind(AssertUnwindSafe(|| amended(arguments.to_vec()))) else { return };
    // SAFETY: no other thread reads the environment.
    unsafe {
        match launch.value(TOOL_OPTIONS) {
            Some(value) => env::set_var(TOOL_OPTIONS, OsStr::from_bytes(value)),
            None => env::remove_var(TOOL_OPTIONS),
        }
    }
    // The launcher keeps them for as long as the JVM runs.
    let to_c = |word: &Vec<u8>| [&word[..], b"\0"].concat().leak().as_mut_ptr().cast();
    let all = Vec::from_iter([own_name].into_iter().chain(&launch.arguments).map(to_c).chain([null_mut()]));
    (*count, *words) = (all.len() as c_int - 1, all.leak().as_mut_ptr());
}

fn amended(arguments: Words) -> Option<Launch> {
    let quoted = env::var(OPTION).ok()?;
    let (_, text) = quoted.trim_end_matches(['"', '\'']).split_once('=')?;
    // The command removes its folder when it is over. A daemon may have kept its environment.
    let heritage = Heritage::new(&Options::parse(text).ok()?, text).filter(|it| it.reports().exists())?;
    let program = env::current_exe().ok()?.display().to_string();
    let mut launch = Launch { program, arguments, variables: environment(), folder: ".".into() };
    // The first JVM takes the variable away from all that run beneath it.
    let is_child = !launch.has(TOOL_OPTIONS, &quoted);
    if heritage.bequeath_to_jvm(&mut launch) && is_child {
        // Without the note, a JVM that the program kills only makes the run incomplete.
        let _ = reports::note_child(heritage.reports(), std::process::id() as i32);
    }
    Some(launch)
}
