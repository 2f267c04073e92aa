//! The numbers that the Java runtime and the native code share. `build.rs` takes them from the Java source, which
//! explains each.

/// The kinds of event and their flags, from `SeqwatchChannel.java`.
pub mod channel {
    include!(concat!(env!("OUT_DIR"), "/SeqwatchChannel.rs"));
}

/// The sites of the probes that follow tasks, from `SeqwatchTasks.java`.
pub mod tasks {
    include!(concat!(env!("OUT_DIR"), "/SeqwatchTasks.rs"));
}

/// The modes of a link and its flags, from `SeqwatchLink.java`.
pub mod link {
    include!(concat!(env!("OUT_DIR"), "/SeqwatchLink.rs"));
}
