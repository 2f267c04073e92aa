//! `record=`, `watch=` and `redact=`: the file that a trace goes to, and the clock that keeps it up to date.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use seqwatch_core::Linkage;
use seqwatch_core::trace::{Encoding, Recorder, Sink};
use seqwatch_host::trace_files;

/// About how much of its end a trace loses when the JVM is killed.
const FLUSH_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, Default)]
pub struct Recording {
    pub file: Option<PathBuf>,
    pub watch: Vec<String>,
    pub redact: Vec<String>,
    /// Other JVMs of the same command record under the same name.
    pub joins: bool,
}

impl Recording {
    pub fn validate(&self) -> Result<(), String> {
        if self.file.is_none() && !self.watch.is_empty() {
            return Err("the agent option `watch=` needs `record=FILE`".into());
        }
        Ok(())
    }

    /// A JVM writes one trace. It goes to the file that was named first, and hides what either would.
    pub fn merge(&mut self, other: Self) {
        if self.file.is_none() {
            (self.file, self.joins) = (other.file, other.joins);
        }
        self.watch.extend(other.watch);
        self.redact.extend(other.redact);
    }

    pub fn start(&self, linkage: &Arc<Linkage>) -> Result<Option<Arc<Recorder>>, String> {
        let Some(first) = &self.file else {
            // It is the recorder that follows redacted values.
            let redactor =
                || Arc::new(Recorder::new(linkage.clone(), Encoding::Binary, &self.redact, Box::new(Nowhere)));
            return Ok((!self.redact.is_empty()).then(redactor));
        };
        let (file, path) = trace_files::claim(first, self.joins)
            .map_err(|error| format!("cannot write {}: {error}", first.display()))?;
        let encoding = Encoding::of_file(&path.to_string_lossy());
        let sink = Box::new(TraceFile { file, path });
        let recorder = Arc::new(Recorder::new(linkage.clone(), encoding, &self.redact, sink));
        let flushed = recorder.clone();
        // The JVM does not know this thread, so the program cannot see it and it keeps nothing from ending.
        let flusher = thread::Builder::new().name("seqwatch-trace".into()).spawn(move || {
            loop {
                thread::sleep(FLUSH_INTERVAL);
                flushed.flush();
            }
        });
        flusher.map_err(|error| format!("cannot start the thread that writes the trace: {error}"))?;
        Ok(Some(recorder))
    }
}

struct Nowhere;

impl Sink for Nowhere {
    fn write(&mut self, _: &[u8]) -> Result<(), String> {
        Ok(())
    }
}

struct TraceFile {
    file: File,
    path: PathBuf,
}

impl Sink for TraceFile {
    fn write(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.file.write_all(bytes).map_err(|error| format!("cannot write {}: {error}", self.path.display()))
    }
}
