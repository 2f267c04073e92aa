//! The JVM agent: `-agentpath:libseqwatch_agent.so=spec=…`.
//!
//! In the order that a run goes: `options` and `lifecycle` start it, `classes` tells the core of each class and asks
//! for its plan, and `weave` splices in the probes that the plan needs. Probes call the Java runtime (in `java/`),
//! which joins what they see into calls and hands those to `probe`. `checker` feeds them to the core, and `host`
//! answers its questions. `jvm` wraps JNI and JVMTI for all of them. `console`, `api` and `reaction` let a person
//! or the program itself take part.

#![allow(unsafe_code, reason = "JNI and JVMTI are C interfaces")]

mod agent;
mod api;
mod build_tool;
mod checker;
mod classes;
mod code;
#[cfg(feature = "conformance")]
mod conformance;
mod console;
mod host;
mod jvm;
mod latest;
mod lifecycle;
mod options;
mod output;
mod probe;
mod reaction;
mod recording;
mod weave;
