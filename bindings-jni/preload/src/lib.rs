//! Lets the agent amend the command line of a JVM that a script starts, on Linux.
//!
//! The `main` of `java` and of every other tool of the JDK passes its arguments to `JLI_Launch`, in a shared library.
//! With this library in `LD_PRELOAD` the call comes here first.
//!
//! Every process beneath the script loads it, so it does as little as it can: it has no initialiser, needs no other
//! library, and looks up nothing until a JVM starts. `cli/build.rs` has the compiler's options that this takes.

#![cfg_attr(panic = "abort", no_std)]
#![cfg(target_os = "linux")]
#![allow(unsafe_code, reason = "it stands in for a C function")]

use core::ffi::{CStr, c_char, c_int, c_void};
use core::mem::transmute;

/// It holds `"-agentpath:LIBRARY=OPTIONS"`. See `seqwatch_host::handover`.
const OPTION: &CStr = c"SEQWATCH_TOOL_OPTION";
const RTLD_LAZY: c_int = 1;
const RTLD_NEXT: isize = -1;

type Words = *mut *mut c_char;
type Text = *const c_char;
type Amend = unsafe extern "C" fn(&mut c_int, &mut Words);
type Launch =
    unsafe extern "C" fn(c_int, Words, c_int, Words, c_int, Words, Text, Text, Text, Text, u8, u8, u8, c_int) -> c_int;

unsafe extern "C" {
    fn getenv(name: Text) -> Text;
    fn strchr(text: Text, character: c_int) -> Text;
    fn strcspn(text: Text, stops: Text) -> usize;
    fn strndup(text: Text, length: usize) -> Text;
    fn dlopen(file: Text, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: Text) -> *mut c_void;
}

/// # Safety
/// Only a launcher of the JDK may call it. The parameters are those of `java.h`, which are the same from Java 8 to 25.
#[unsafe(no_mangle)]
unsafe extern "C" fn JLI_Launch(
    mut argc: c_int,
    mut argv: Words,
    jargc: c_int,
    jargv: Words,
    appclassc: c_int,
    appclassv: Words,
    fullversion: Text,
    dotversion: Text,
    pname: Text,
    lname: Text,
    javaargs: u8,
    cpwildcard: u8,
    javaw: u8,
    ergo: c_int,
) -> c_int {
    // SAFETY: both functions have the types that they are given here, and get the launcher's own arguments.
    unsafe {
        if let Some(amend) = find_agent() {
            amend(&mut argc, &mut argv);
        }
        let next = dlsym(RTLD_NEXT as *mut c_void, c"JLI_Launch".as_ptr());
        let Some(launch) = transmute::<*mut c_void, Option<Launch>>(next) else { return 1 };
        launch(
            argc,
            argv,
            jargc,
            jargv,
            appclassc,
            appclassv,
            fullversion,
            dotversion,
            pname,
            lname,
            javaargs,
            cpwildcard,
            javaw,
            ergo,
        )
    }
}

fn find_agent() -> Option<Amend> {
    let present = |text: Text| (!text.is_null()).then_some(text);
    // SAFETY: each function gets strings that end in a zero, and the agent exports an `Amend` under that name.
    unsafe {
        let path = present(strchr(present(getenv(OPTION.as_ptr()))?, b':'.into()))?.add(1);
        let agent = dlopen(present(strndup(path, strcspn(path, c"=".as_ptr())))?, RTLD_LAZY);
        if agent.is_null() {
            return None;
        }
        transmute::<*mut c_void, Option<Amend>>(dlsym(agent, c"seqwatch_amend_launch".as_ptr()))
    }
}

/// AddressSanitizer ends a program unless its own library is the first, lest another take over `malloc`.
#[unsafe(no_mangle)]
extern "C" fn __asan_default_options() -> Text {
    c"verify_asan_link_order=0".as_ptr()
}

#[cfg(panic = "abort")]
#[panic_handler]
fn on_panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}
