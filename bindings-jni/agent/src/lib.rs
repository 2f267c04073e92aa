//! The JVM agent: `-agentpath:libseqwatch_agent.so=spec=…`.
//!
//! Each layer uses only those before it.
//!
//! 1. `jvm` wraps JNI and JVMTI. `clock`, `terminal`, `recording`, `options` and `output` need no JVM.
//! 2. The state: `checker` has the core's monitor, `classes` tells the core of each class and asks for its plan,
//!    `sites` remembers each probe, and `links` what it does for a class of receiver. `agent` holds one of each.
//! 3. `weave` splices in the probes that the plans need.
//! 4. `host` answers the core's questions from the live JVM.
//! 5. `current_thread`, `reaction`, `api`, `code` and `console` let a person or the program itself take part, and `ticker` the passing of time.
//! 6. `probe` takes events. Probes call the Java runtime (in `java/`), which joins what they see into calls and hands
//!    those to `probe/event.rs`, which feeds `checker`.
//! 7. `lifecycle` starts it all, and ends the run.

#![allow(unsafe_code, reason = "JNI and JVMTI are C interfaces")]

mod agent;
mod api;
mod build_tool;
mod checker;
mod classes;
mod clock;
mod code;
#[cfg(feature = "conformance")]
mod conformance;
mod console;
mod current_thread;
mod failures;
mod host;
mod jvm;
mod latest;
mod lifecycle;
mod links;
mod options;
mod output;
mod probe;
mod reaction;
mod recording;
mod sites;
mod terminal;
mod ticker;
mod weave;
