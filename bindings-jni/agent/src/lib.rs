//! The JVM agent: `-agentpath:libseqwatch_agent.so=spec=…`.
//!
//! In the order that a run goes: `options` and `lifecycle` start it, `classes` tells the core of each class and asks
//! for its plan, and `weave` splices in the probes that the plan needs. Probes call the Java runtime (in `java/`),
//! which joins what they see into calls and hands those to `probe`. `checker` feeds them to the core, and `host`
//! answers its questions. `jvm` wraps JNI and JVMTI for all of them.

#![allow(unsafe_code, reason = "JNI and JVMTI are C interfaces")]

mod agent;
mod build_tool;
mod checker;
mod classes;
#[cfg(feature = "conformance")]
mod conformance;
mod host;
mod jvm;
mod lifecycle;
mod options;
mod output;
mod probe;
mod recording;
mod weave;
