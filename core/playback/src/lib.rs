//! What the replay page needs beyond a report: pictures, the run as rows, and the monitor's position at any event.
//!
//! It speaks JSON, which only `bindings-wasm/page` reads, so any release may change it. A [`Playback`] scans its traces
//! once, a slice at a time, and leaves checkpoints on the way. A seek goes on from the nearest. Events are numbered from
//! 0, through all the traces.

#![forbid(unsafe_code)]

mod checkpoints;
mod cursor;
mod log;
mod picture;
mod position;
mod scan;
mod scenarios;
mod selection;
#[cfg(test)]
mod tests;
mod violations;

use std::sync::Arc;

use base::source::Source;
use compile::{Compiled, Compiler, Program};
use serde::Deserialize;
use serde_json::{Value, json};
use trace::{ClassesAtHand, Decoder};

use self::cursor::{Cursor, Trace};
use self::log::Log;
use self::scan::Scan;
use self::selection::{Filter, Selection};
use crate::picture::Picture;

/// The most bytes in the traces of one page.
pub const TRACE_LIMIT: usize = 256 << 20;

/// Specs, and the traces to check them against.
pub struct Playback {
    /// The specs as they were compiled, and as they read with the classes of the traces.
    compiled: Arc<Program>,
    program: Arc<Program>,
    pictures: Vec<Picture>,
    traces: Vec<Trace>,
    /// It does not depend on the specs, so it outlasts them.
    log: Log,
    scan: Scan,
    /// Where the last seek ended.
    cursor: Option<Cursor>,
    selection: Selection,
}

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "lowercase")]
enum Request {
    Pictures,
    /// Checks so many more events, and says whether any are left.
    Scan {
        events: usize,
    },
    Outcome,
    Position {
        event: usize,
        filter: Filter,
    },
    /// The rows from the `first` of those that the filter leaves.
    Rows {
        filter: Filter,
        first: usize,
        count: usize,
    },
    /// The event so many rows from this one.
    Step {
        filter: Filter,
        event: usize,
        by: isize,
    },
    Search {
        filter: Filter,
        event: usize,
        forwards: bool,
        text: String,
    },
    /// The nearest event past this one that violates something.
    Violation {
        event: usize,
        forwards: bool,
    },
}

impl Default for Playback {
    fn default() -> Self {
        let program = Arc::new(Program::compile(&[]));
        let (pictures, traces, log, cursor, selection) = Default::default();
        Self { scan: Scan::new(&program), compiled: program.clone(), program, pictures, traces, log, cursor, selection }
    }
}

impl Playback {
    /// Replaces the specs. Without a trace, a diagram that has nothing to check is only a warning.
    pub fn compile(&mut self, compiler: Compiler<'_>, sources: &[Source]) {
        let compiler = if self.traces.is_empty() { compiler.lenient() } else { compiler };
        self.compiled = Arc::new(compiler.compile(sources));
        self.restart();
    }

    /// Replaces the traces, unless one of these does not even start as a trace.
    pub fn open(&mut self, traces: Vec<(String, Vec<u8>)>) -> Result<(), String> {
        for (name, bytes) in &traces {
            let mut decoder = Decoder::default();
            decoder.push(&bytes[..bytes.len().min(1 << 20)]);
            decoder.next_record().map_err(|error| format!("{name}: {error}"))?;
        }
        self.traces = traces.into_iter().map(|(name, bytes)| Trace { name, bytes }).collect();
        self.log = Log::default();
        self.restart();
        Ok(())
    }

    fn restart(&mut self) {
        let mut classes = ClassesAtHand::default();
        for trace in &self.traces {
            trace.gather(&mut classes, &self.compiled);
        }
        self.program = classes.read(&self.compiled);
        let program = Compiled::of(&self.program);
        let models = program.drawings.as_ref().map(|drawings| &drawings.models);
        self.pictures = models.map(|models| picture::draw(models, program)).unwrap_or_default();
        (self.scan, self.cursor, self.selection) = (Scan::new(&self.program), None, Selection::default());
    }

    pub fn ask(&mut self, request: &str) -> Result<String, String> {
        let answer = match serde_json::from_str(request).map_err(|error| error.to_string())? {
            Request::Pictures => json!(self.pictures),
            Request::Scan { events } => json!(self.scan.advance(events, &self.traces, &mut self.log)),
            Request::Outcome => self.outcome(),
            Request::Position { event, filter } => {
                let row = self.select(filter).rank(event);
                self.position(event, row)
            }
            Request::Rows { filter, first, count } => {
                let selection = self.select(filter);
                let (total, events) =
                    (selection.len(), Vec::from_iter((first..).map_while(|row| selection.get(row)).take(count)));
                let violations = &self.scan.violations;
                let row = |&event: &usize| self.log.row(event, violations.at(event).next().is_some());
                json!({"total": total, "first": first, "rows": Vec::from_iter(events.iter().map(row))})
            }
            Request::Step { filter, event, by } => json!(self.select(filter).step(event, by)),
            Request::Search { filter, event, forwards, text } => {
                self.select(filter);
                json!(self.selection.search(event, forwards, &text, &self.log))
            }
            Request::Violation { event, forwards } => json!(self.scan.violations.nearest(event, forwards)),
        };
        Ok(answer.to_string())
    }

    fn select(&mut self, filter: Filter) -> &Selection {
        let spec = filter.picture.and_then(|picture| self.pictures.get(picture)?.spec);
        self.selection.update(filter, spec, &self.log, &self.scan);
        &self.selection
    }

    fn outcome(&mut self) -> Value {
        let report = self.scan.report();
        self.scan.violations.keep(&report);
        json!({
            "report": report,
            "sites": self.scan.violations.sites(&self.pictures, Compiled::of(&self.program)),
            "marks": self.scan.violations.marks(self.log.len()),
            "events": self.log.len(),
            "scanned": self.scan.events(),
            "progress": self.scan.progress(&self.traces),
            "isDone": self.scan.is_done(&self.traces),
            "refusal": self.scan.refusal,
            "threads": self.log.threads(&self.traces),
        })
    }
}
