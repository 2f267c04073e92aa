//! Sets apart the violations that a test commits on purpose, to see the exception.
//!
//! A misuse is often found as its call starts, and only the call's end tells whether it was meant. So where a test may
//! expect an exception, the violation is held back until then.

use base::event::{Datum, Event};
use base::host::{Answer, Question};
use compile::Compiled;
use report::{Code, SpecKind};

use super::{FindingKey, FindingKind, Frame, Ledger, Step};
use crate::frame::CallNumber;

impl Step<'_> {
    /// Counts a finding at a call that throws, if a test expects that. Describing it would take a stack, and a tester of
    /// iterators commits them by the hundred thousand.
    pub(crate) fn counts_as_expected(&mut self, key: &FindingKey) -> bool {
        let is_expected = is_misuse(key, self.linkage.compiled())
            && self.host.ask(&Question::Expected) == Answer::Value(Datum::Bool(true));
        self.ledger.tallies[key.spec.0 as usize].expected += u64::from(is_expected);
        is_expected
    }

    /// Goes through what the event has found. `frame` is the call that it starts or ends.
    #[cold]
    pub(crate) fn set_expected_apart(&mut self, event: &Event<'_>, frame: Option<Frame>) {
        let (program, ledger) = (self.linkage.compiled(), &mut *self.ledger);
        let Some(frame) = frame else {
            if matches!(event, Event::ThreadEnd | Event::RunEnd) {
                ledger.release(0);
            }
            return;
        };
        if !matches!(event, Event::Call(_)) {
            ledger.release(frame.number);
        }
        let is_misuse = |key: &FindingKey| key.method == Some(frame.method) && is_misuse(key, program);
        if matches!(event, Event::Return(_))
            || !ledger.pending.iter().any(|(key, _)| is_misuse(key))
            || self.host.ask(&Question::Expected) != Answer::Value(Datum::Bool(true))
        {
            return;
        }
        for (key, details) in std::mem::take(&mut ledger.pending) {
            if !is_misuse(&key) {
                ledger.pending.push((key, details));
                continue;
            }
            if details.is_some() {
                ledger.forget(&key);
            }
            match event {
                Event::Call(_) => ledger.held.push((frame.number, key, details)),
                _ => ledger.tallies[key.spec.0 as usize].expected += 1,
            }
        }
    }
}

impl Ledger {
    /// Takes up again what was held back for the calls with this number and beneath it.
    pub(crate) fn release(&mut self, number: CallNumber) {
        let first = self.held.partition_point(|(held, ..)| *held < number);
        self.pending.splice(0..0, self.held.drain(first..).map(|(_, key, details)| (key, details)));
    }
}

/// Whether it is a violation by the caller: of a precondition or a bundled protocol, or a call that a machine refuses.
fn is_misuse(key: &FindingKey, program: &Compiled) -> bool {
    let spec = program.spec(key.spec);
    let is_of_protocol =
        || key.code == Code::RefusedCall || base::source::is_bundled(program.files.name(spec.span.file));
    key.kind == FindingKind::Violation && (key.blames_caller || (spec.kind == SpecKind::State && is_of_protocol()))
}
