//! Writes a trace while a monitor checks the run.
//!
//! One lock orders the trace. An event takes it when the monitor turns to what threads share, or else once it has
//! been checked, and keeps it until it is written. A slow sink therefore slows the program, and nothing piles up.

mod censor;
mod host;
mod redact;
mod scalars;
mod secrets;
mod writer;

use std::sync::Arc;

use base::event::{Datum, Event, Object, Sender};
use base::host::{Host, Question};
use base::types::MethodKind;
use engine::{Linkage, Monitor, ThreadMonitor, inspect};
use parking_lot::Mutex;
use report::{Cause, Code, Diagnostic, Notice, Report, Severity};

use self::host::RecordingHost;
use self::scalars::Scalars;
use self::writer::Writer;
use super::{Encoding, Moment, Record, Scope};

/// Where the bytes of a trace go.
pub trait Sink: Send {
    /// Stores all of `bytes`, or says why not. After a failure it is not called again.
    fn write(&mut self, bytes: &[u8]) -> Result<(), String>;
}

/// Stands between a host and a monitor, and records what passes. Threads share it.
///
/// It takes declarations from the linkage as they appear there, so the host declares as it always does.
pub struct Recorder {
    linkage: Arc<Linkage>,
    writer: Mutex<Writer>,
    scalars: Scalars,
    redacts: bool,
}

impl Recorder {
    /// Starts the trace. The values of the members that fit a pattern in `redact` are left out of it.
    pub fn new(linkage: Arc<Linkage>, encoding: Encoding, redact: &[String], sink: Box<dyn Sink>) -> Self {
        let program = inspect::compiled(&linkage);
        let names = program.names.iter().filter(|(_, name)| !name.uses.is_empty());
        let scope = Scope {
            names: names.map(|(_, name)| name.text.clone()).collect(),
            watch: program.recorded.iter().map(|&name| program.names.get(name).text.clone()).collect(),
            redact: redact.into(),
        };
        let mut writer = Writer::new(linkage.clone(), encoding, redact, sink);
        writer.put(&Record::Scope(scope));
        if !program.survey.is_empty() {
            writer.put(&Record::Survey(program.survey.clone()));
        }
        writer.flush();
        Self { linkage, writer: Mutex::new(writer), scalars: Scalars::default(), redacts: !redact.is_empty() }
    }

    /// Does [`Monitor::feed_thread`], and records the event with the host's answers.
    pub fn feed_thread(&self, monitor: &Monitor, thread: &mut ThreadMonitor, event: &Event<'_>, host: &mut dyn Host) {
        let mut host = RecordingHost::new(Moment::new(inspect::thread_id(thread), event), host, &self.writer);
        host.redacts = self.redacts;
        let watched = self.ask_ahead(thread, event, &mut host);
        monitor.feed_thread(thread, event, &mut host);
        if let Some(object) = watched {
            let fields = self.scalars.of(object.ty, &self.linkage);
            // Only now can no other thread's whole call slip in between these values and their place in the trace.
            host.enter_shared();
            fields.iter().for_each(|&field| _ = host.ask(&Question::Field { object: watched, field }));
        }
        // A host may end the process over a violation.
        host.is_urgent = inspect::has_new_violation(thread);
    }

    /// Takes out of a notice what could give a redacted value away. Call it after the notice's event.
    pub fn redact_notice(&self, notice: &mut Notice) {
        if self.redacts {
            self.writer.lock().censor.notice(notice);
        }
    }

    /// Takes out of a report what could give a redacted value away.
    pub fn redact_report(&self, report: &mut Report) {
        if self.redacts {
            self.writer.lock().censor.report(report);
        }
    }

    /// Hands the sink everything so far. A host calls it now and then, to bound what a killed process loses.
    pub fn flush(&self) {
        self.writer.lock().flush();
    }

    /// Ends the trace, after which events are checked and no longer recorded. It gives what the report should add.
    pub fn finish(&self) -> Vec<Diagnostic> {
        let mut writer = self.writer.lock();
        let failure = writer.close().map(|why| format!("the recording is incomplete: {why}"));
        let program = inspect::compiled(&self.linkage);
        let unmet = program.recorded.iter().filter(|&&name| inspect::types(&self.linkage).bound(name).is_none());
        let unmet = unmet.map(|&name| format!("the run met no type that `{}` watches", program.names.get(name).text));
        let idle = writer.idle_patterns().map(|pattern| format!("the run met no member that `{pattern}` redacts"));
        let warnings = unmet
            .chain(idle)
            .map(|message| Diagnostic::new(Severity::Warning, Cause::Check, message).with_code(Code::UnusedPattern));
        warnings
            .chain(
                failure
                    .map(|message| Diagnostic::new(Severity::Error, Cause::Check, message).with_code(Code::Incomplete)),
            )
            .collect()
    }

    /// Names the thread and, for a type whose every call is recorded, the caller. It gives the receiver of such a call.
    fn ask_ahead(&self, thread: &ThreadMonitor, event: &Event<'_>, host: &mut RecordingHost<'_>) -> Option<Object> {
        let (method, mut receiver) = match (event, inspect::open_call(thread)) {
            (Event::Call(call), _) => (call.method, call.receiver),
            (Event::Return(_) | Event::Throw(_) | Event::Waiting | Event::Woke, Some(open)) => open,
            _ => return None,
        };
        if let (Event::Return(Datum::Object(made)), MethodKind::Constructor) =
            (event, inspect::types(&self.linkage).method(method).kind)
        {
            receiver = Some(*made);
        }
        host.names_thread = true;
        if !inspect::is_recorded(&self.linkage, receiver.map_or(method.owner, |object| object.ty), method) {
            return None;
        }
        if matches!(event, Event::Call(call) if call.sender == Sender::Unknown) {
            host.ask(&Question::Caller);
        }
        receiver
    }
}
