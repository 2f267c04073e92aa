//! Feeds events to the core's monitor, shows what it finds, and concludes the run.

mod instance_counts;
mod steering;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use seqwatch_core::filter::Passed;
use seqwatch_core::report::{Code, Verdict};
use seqwatch_core::trace::{Recorder, Tape};
use seqwatch_core::{
    Event, Host, Linkage, MethodId, Monitor, NextDeadline, Notice, Program, Report, ThreadId, ThreadMonitor, TypeId,
};
use seqwatch_host::outcome::{Outcome, UNCHECKED};

use self::instance_counts::INSTANCE_COUNTS;
use crate::latest::Latest;
use crate::options::Options;
use crate::output::Output;
use crate::terminal::{self, panic_message};

pub struct Checker {
    monitor: Latest<Monitor>,
    recorder: Option<Arc<Recorder>>,
    output: Output,
    options: Options,
    /// Daemon threads run on after the report, in a JVM that refuses more and more of what the agent asks.
    is_over: AtomicBool,
}

/// The core's state for one thread.
pub struct Checked {
    id: ThreadId,
    /// It is gone once the thread has ended, and later events are dropped.
    thread: Option<ThreadMonitor>,
    /// Of the monitor that it belongs to.
    generation: usize,
    /// Its specs came in while the program ran, and no call of the thread has been checked against them yet.
    pub may_be_in_unseen_call: bool,
    /// Its next event is the start of a call that is over already, so it has no time.
    pub is_late: bool,
    /// The nanoseconds for which it has stopped the clock itself.
    paused: u64,
    /// Where the Java runtime writes the calls that are only recorded.
    tape: Option<Arc<Tape>>,
}

impl Checker {
    /// The error says why the program must not start.
    pub fn new(options: Options) -> Result<Self, String> {
        let output = Output::open(&options)?;
        let program = options.specs.compile_with(|compiler| compiler.watch(&options.recording.watch))?;
        if program.has_errors() {
            let report = program.report();
            report.diagnostics.iter().for_each(|diagnostic| output.diagnostic(diagnostic));
            output.write_report(&report)?;
            let fault = "the specs do not compile, so the program was not started";
            options.exports.refuse(&report, fault).map_err(|why| format!("{why:#}"))?;
            return Err(fault.into());
        }
        if program.report().specs.is_empty() && !options.specs.names.is_empty() {
            return Err(format!("there is nothing to check in {}", options.specs.names.join(", ")));
        }
        Ok(Self {
            monitor: monitor(Arc::new(program), &output),
            recorder: None,
            output,
            options,
            is_over: AtomicBool::new(false),
        })
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn linkage(&self) -> &Arc<Linkage> {
        self.monitor.linkage()
    }

    /// Takes the program as it reads with the JVM's classes. Shows the compiler's warnings, unless the command has,
    /// and starts the recording.
    pub fn begin(&mut self, program: Arc<Program>) -> Result<(), String> {
        if !self.options.launched {
            let diagnostics = program.report().diagnostics;
            diagnostics.iter().filter(|found| !found.is_in_summary()).for_each(|found| self.output.diagnostic(found));
        }
        if !Arc::ptr_eq(&program, self.linkage().program()) {
            self.monitor = monitor(program, &self.output);
        }
        self.recorder = self.options.recording.start(self.linkage())?;
        Ok(())
    }

    pub fn new_thread(&self, id: ThreadId) -> Checked {
        let generation = self.monitor.generation();
        let thread = Some(self.monitor.at(generation).new_tracked_thread(id));
        Checked { id, thread, generation, may_be_in_unseen_call: generation > 0, is_late: false, paused: 0, tape: None }
    }

    /// The recorder, if threads may have tapes. Those have no times, and the console may give any call a spec.
    pub fn taping(&self) -> Option<&Recorder> {
        let is_plain = self.options.console.is_none() && crate::clock::read().is_none();
        self.recorder.as_deref().filter(|_| !self.options.recording.watch.is_empty() && is_plain)
    }

    /// The thread's tape, which is made if need be.
    pub fn tape(&self, checked: &mut Checked) -> Option<Arc<Tape>> {
        if checked.tape.is_none() && checked.thread.is_some() {
            checked.tape = self.taping()?.new_tape(checked.id);
        }
        checked.tape.clone()
    }

    /// Every event of the run passes through here. It gives what has come up, which has been shown.
    #[inline]
    pub fn feed(&self, checked: &mut Checked, event: &Event<'_>, host: &mut dyn Host) -> Vec<Notice> {
        let thread = checked.thread.as_mut().filter(|_| !self.is_over.load(Ordering::Relaxed));
        let Some(thread) = thread else { return Vec::new() };
        let monitor = self.monitor.at(checked.generation);
        if let Some((time, paused)) = crate::clock::read() {
            thread.set_time(Some(time).filter(|_| !std::mem::take(&mut checked.is_late)));
            checked.paused += crate::clock::take_own();
            thread.set_paused(paused, paused.saturating_sub(checked.paused));
        }
        let feed = || match (&self.recorder, &checked.tape) {
            (Some(recorder), Some(tape)) => recorder.feed_beside(tape, monitor, thread, event, host),
            (Some(recorder), None) => recorder.feed_thread(monitor, thread, event, host),
            (None, _) => monitor.feed_thread(thread, event, host),
        };
        if let Err(panic) = catch_unwind(AssertUnwindSafe(feed)) {
            monitor.fault(thread, panic_message(&*panic));
            self.show_link_problems();
        }
        let mut notices = Vec::new();
        if thread.has_notices() {
            notices.extend(thread.notices().map(|notice| self.show(notice)));
            if matches!(event, Event::RunEnd) {
                self.output.last_scope(&notices);
            }
        }
        if matches!(event, Event::ThreadEnd) {
            checked.thread = None;
        }
        notices
    }

    /// Gives the notice as it was shown, without what is redacted.
    fn show(&self, mut notice: Notice) -> Notice {
        self.recorder.iter().for_each(|recorder| recorder.redact_notice(&mut notice));
        if let Notice::Scope { report, .. } = &mut notice {
            self.output.mark_known(Arc::make_mut(report));
        }
        self.output.notice(&notice);
        notice
    }

    pub fn next_deadline(&self) -> Option<NextDeadline> {
        self.monitor.next_deadline().filter(|_| !self.is_over.load(Ordering::Relaxed))
    }

    pub fn count_passed(&self, checked: &mut Checked, ty: TypeId, method: MethodId, passed: Passed) {
        if let Some(thread) = &mut checked.thread {
            self.monitor.at(checked.generation).count_passed(thread, ty, method, passed);
        }
    }

    pub fn clock_of_visits(&self) -> Arc<AtomicU64> {
        self.monitor.clock_of_visits()
    }

    /// Stops every spec, because the agent has failed in a way that may lose any event.
    pub fn fault(&self, message: &str) {
        self.monitor.fault(&mut self.monitor.new_thread(ThreadId::default()), message);
        self.show_link_problems();
    }

    pub fn show_link_problems(&self) {
        if !self.is_over.load(Ordering::Relaxed) {
            self.output.catch_up(self.linkage());
        }
    }

    /// The verdicts so far, with the passed checks of ended threads and of this one.
    pub fn report(&self, thread: Option<&ThreadMonitor>) -> Report {
        let mut report = thread.map_or_else(|| self.monitor.report(), |thread| self.monitor.report_with(thread));
        for replaced in self.monitor.all().take(self.monitor.generation()) {
            let mut earlier = replaced.report();
            earlier.specs.retain(|spec| spec.verdict != Some(Verdict::Unexercised));
            report.merge(earlier);
        }
        self.recorder.iter().for_each(|recorder| recorder.redact_report(&mut report));
        self.output.mark_known(&mut report);
        report
    }

    /// Writes the report, and gives the exit status that is to replace the program's, if any.
    pub fn conclude(&self) -> Option<u8> {
        self.show_link_problems();
        self.is_over.store(true, Ordering::Relaxed);
        self.monitor.file_for_stuck_threads().into_iter().for_each(|notice| _ = self.show(notice));
        let mut report = self.report(None);

        for diagnostic in self.recorder.iter().flat_map(|recorder| recorder.finish()) {
            // The command shows that a pattern is unused, since another of its JVMs may have met what this one did not.
            if diagnostic.code != Code::UnusedPattern || !self.options.launched {
                self.output.diagnostic(&diagnostic);
            }
            report.diagnostics.push(diagnostic);
        }
        self.output.absences(self.linkage());
        self.output.tests();
        let outcome = Outcome::new(&report, &self.options.policy, 0);
        let exported = self.options.exports.write(&report, &outcome).map_err(|why| format!("{why:#}"));
        let written = self.output.write_report(&report).and(exported).inspect_err(|why| terminal::show_error(why));
        if self.options.launched || (self.options.is_attached && !crate::failures::has_tests(&report)) {
            return None;
        }
        self.output.summary(&report, &outcome);
        let is_told = self.options.is_attached && !crate::failures::has_untold(&report);
        Some(outcome.status()).filter(|&status| status != 0 && !is_told).or(written.err().map(|_| UNCHECKED))
    }
}

fn monitor(program: Arc<Program>, output: &Output) -> Latest<Monitor> {
    let mut monitor = Monitor::new(Arc::new(Linkage::new(program)));
    monitor.count_instances_in(&INSTANCE_COUNTS);
    monitor.track_threads(output.journal_of_passes());
    Latest::new(monitor)
}
