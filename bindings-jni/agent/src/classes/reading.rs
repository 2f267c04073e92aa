//! Reads the diagrams against the program's classes. That opens every jar, so it is begun while the JVM starts.

use std::ffi::OsString;
use std::io;
use std::panic::resume_unwind;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::{Builder, JoinHandle};

use seqwatch_classfile::ClassPath;
use seqwatch_core::Program;
use seqwatch_host::stack;

/// Where the program's classes are.
#[derive(Clone, PartialEq, Eq)]
pub struct Places {
    pub(super) entries: Vec<OsString>,
    pub(super) jdk: Option<PathBuf>,
}

pub struct Reading {
    /// The program as it reads with those classes.
    pub program: Arc<Program>,
    /// Its jars are open.
    pub path: ClassPath,
}

/// A [`Reading`] on a thread of its own.
pub struct ReadAhead {
    places: Places,
    thread: JoinHandle<Reading>,
}

impl Places {
    pub fn read(&self, program: &Arc<Program>) -> Reading {
        let mut path = ClassPath::new();
        self.entries.iter().for_each(|entries| path.add(entries));
        if !program.class_names().is_empty() {
            // Without the JDK's image every class lacks a supertype, and then no arrow is stale until its class loads.
            let _ = self.jdk.as_ref().map(|home| path.add_jdk(home));
        }
        path.open();
        Reading { program: path.read(program), path }
    }
}

impl ReadAhead {
    pub fn start(places: Places, program: Arc<Program>) -> io::Result<Self> {
        let (own, builder) = (places.clone(), Builder::new().stack_size(stack::widened(stack::DEFAULT) as usize));
        Ok(Self { places, thread: builder.name("seqwatch-reader".into()).spawn(move || own.read(&program))? })
    }

    /// It reads again if the places have changed, as when another agent has added its jar.
    pub fn finish(self, places: &Places, program: &Arc<Program>) -> Reading {
        let reading = self.thread.join().unwrap_or_else(|panic| resume_unwind(panic));
        if self.places == *places { reading } else { places.read(program) }
    }
}
