//! What a monitor says of a check that did not pass, and how that becomes a finding of the report.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use base::event::{PlaceId, Time};
use base::names::SpecId;
use base::source::Span;
use base::types::MethodId;
use ocl::{Explanation, Fault, FaultKind};
use report::{Blame, Cause, Code, Data, Diagnostic, Note, Severity, Violation};

use crate::link::Linkage;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FindingKind {
    Violation,
    /// A check that could not be made, as when a clause is `invalid`.
    Error,
    Inconclusive,
    /// Advice that is not a check.
    Warning,
}

/// Findings with equal keys are repeats of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FindingKey {
    pub kind: FindingKind,
    pub spec: SpecId,
    /// The arrow, clause or check that the finding points at.
    pub span: Span,
    pub code: Code,
    /// For an inconclusive check, the violation that it would have been.
    pub excused: Option<Code>,
    pub method: Option<MethodId>,
    pub place: Option<PlaceId>,
    /// Stands in for the place of a call that was not seen where it was made: a digest of the caller's frame.
    pub caller: Option<u32>,
    pub blames_caller: bool,
    /// A digest of the state or value that a wrong change has led to.
    pub target: Option<u64>,
}

impl FindingKey {
    pub fn new(kind: FindingKind, spec: SpecId, span: Span, code: Code) -> Self {
        let (excused, method, place, caller, blames_caller, target) = Default::default();
        Self { kind, spec, span, code, excused, method, place, caller, blames_caller, target }
    }

    /// Keeps changes to different states or values apart.
    #[must_use]
    pub fn leading_to(self, target: &str) -> Self {
        Self { target: Some(BuildHasherDefault::<DefaultHasher>::default().hash_one(target)), ..self }
    }

    /// Makes a violation inconclusive, for the reason that the code gives.
    #[must_use]
    pub fn excused_by(self, code: Code) -> Self {
        Self { kind: FindingKind::Inconclusive, code, excused: Some(self.code), ..self }
    }

    /// Keeps findings in different methods, or from different call sites, apart.
    #[must_use]
    pub fn at(self, method: MethodId, place: Option<PlaceId>) -> Self {
        Self { method: Some(method), place, ..self }
    }
}

/// The facts of a finding, and its words.
#[derive(Clone, Debug, Default)]
pub(crate) struct Details {
    /// One lowercase line, without the spec's name.
    pub message: String,
    /// The message without the program's values, if it has any.
    pub redacted_message: Option<String>,
    pub data: Data,
    /// Goes under the span: `expected 'ada', got 'hunter2'`.
    pub label: Option<String>,
    pub notes: Vec<Note>,
    pub blame: Option<Blame>,
    /// The current thread's name, if left out.
    pub thread: Option<String>,
    /// The current test, if `thread` is left out.
    pub test: Option<Arc<str>>,
    /// The current stack, if left out.
    pub stack: Option<Vec<String>>,
    /// The method in whose course it was found, which tells the program's frames from a library's. The key's, if left out.
    pub within: Option<MethodId>,
}

impl Details {
    /// Of a check that a fault has stopped. `word` makes the message from the fault's.
    pub fn of_fault(fault: &Fault, word: impl Fn(&str) -> String) -> Self {
        Self {
            message: word(fault.message()),
            redacted_message: Some(word(fault.redacted_message())),
            ..Self::default()
        }
    }
}

impl FindingKind {
    /// What a check counts as that a fault has stopped.
    pub fn of_fault(fault: &Fault) -> (Self, Code) {
        match fault.kind() {
            FaultKind::NotRecorded => (Self::Inconclusive, Code::NotRecorded),
            FaultKind::Invalid | FaultKind::Limit => (Self::Error, Code::Invalid),
        }
    }
}

/// `Account.withdraw`.
pub(crate) fn method_label(linkage: &Linkage, method: MethodId) -> String {
    format!("{}.{}", linkage.types.type_label(method.owner), linkage.types.method(method).name)
}

/// The facts of a condition that was false.
pub(crate) fn falsehood(condition: Span, explanation: &Explanation, linkage: &Linkage) -> Data {
    let mut data = Data::comparing([linkage.compiled().files.words(condition)], &explanation.label);
    data.values = explanation.values.iter().cloned().map(Into::into).collect();
    data
}

#[derive(Clone)]
pub(crate) enum Finding {
    Violation(Arc<Violation>),
    Diagnostic(Arc<Diagnostic>),
}

/// `scope` and `time` are those of the event that it was found at.
pub(super) fn word(
    key: &FindingKey,
    details: Details,
    (scope, time): (Option<&str>, Option<Time>),
    linkage: &Linkage,
) -> Finding {
    let program = linkage.compiled();
    let spec = program.spec(key.spec).name.clone();
    let location = program.files.locate(key.span);
    let Details { message, redacted_message, data, label, notes, blame, thread, test, stack, within: _ } = details;
    let (stack, scope, time) = (stack.unwrap_or_default(), scope.map(String::from), time.map(|time| time.0));
    let method = key.method.map(|id| method_label(linkage, id));
    let place = key.place.and_then(|place| linkage.place(place)).map(String::from);
    let place = place.or_else(|| key.caller.and(stack.get(1).cloned()));
    let (severity, cause) = match key.kind {
        FindingKind::Violation => {
            let thread = thread.unwrap_or_default();
            let mut violation = Violation::new(key.code, spec, location, message);
            (violation.redacted_message, violation.data) = (redacted_message, data);
            (violation.label, violation.notes, violation.blame) = (label, notes, blame);
            (violation.method, violation.place, violation.thread, violation.stack) = (method, place, thread, stack);
            (violation.test, violation.scope, violation.time) = (test.as_deref().map(String::from), scope, time);
            return Finding::Violation(Arc::new(violation));
        }
        FindingKind::Error => (Severity::Error, Cause::Check),
        FindingKind::Inconclusive => (Severity::Note, Cause::Inconclusive),
        FindingKind::Warning => (Severity::Warning, Cause::Check),
    };
    let mut diagnostic = Diagnostic::new(severity, cause, message).with_code(key.code);
    (diagnostic.redacted_message, diagnostic.data) = (redacted_message, data);
    (diagnostic.excused, diagnostic.method, diagnostic.place) = (key.excused, method, place);
    (diagnostic.spec, diagnostic.location, diagnostic.label) = (Some(spec), location, label);
    (diagnostic.scope, diagnostic.time) = (scope, time);
    (diagnostic.notes, diagnostic.thread, diagnostic.stack) = (notes, thread, stack);
    Finding::Diagnostic(Arc::new(diagnostic))
}
