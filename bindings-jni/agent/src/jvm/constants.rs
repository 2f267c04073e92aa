//! The numbers that the Java runtime and the native code share. `build.rs` takes them from the Java source, which
//! explains each.

/// The kinds of event and their flags, from `SeqwatchChannel.java`.
pub mod channel {
    include!(concat!(env!("OUT_DIR"), "/SeqwatchChannel.rs"));
}

/// The layout of a tape, from `SeqwatchTape.java`.
#[allow(dead_code, reason = "some of its constants concern only the Java side")]
pub mod tape {
    include!(concat!(env!("OUT_DIR"), "/SeqwatchTape.rs"));
}

/// The sites of the probes that follow tasks, from `SeqwatchTasks.java`.
pub mod tasks {
    include!(concat!(env!("OUT_DIR"), "/SeqwatchTasks.rs"));
}

/// The modes of a link and its flags, from `SeqwatchLink.java`.
pub mod link {
    include!(concat!(env!("OUT_DIR"), "/SeqwatchLink.rs"));
}

/// What the compiled tier's classes share, each from the class of its name.
#[allow(dead_code, reason = "most of their constants are their own")]
pub mod tier {
    pub mod history {
        include!(concat!(env!("OUT_DIR"), "/SeqwatchHistory.rs"));
    }

    pub mod loans {
        include!(concat!(env!("OUT_DIR"), "/SeqwatchLoans.rs"));
    }

    pub mod paths {
        include!(concat!(env!("OUT_DIR"), "/SeqwatchPaths.rs"));
    }

    pub mod registers {
        include!(concat!(env!("OUT_DIR"), "/SeqwatchRegisters.rs"));
    }

    pub mod step {
        include!(concat!(env!("OUT_DIR"), "/SeqwatchStep.rs"));
    }

    pub mod track {
        include!(concat!(env!("OUT_DIR"), "/SeqwatchTrack.rs"));
    }
}
