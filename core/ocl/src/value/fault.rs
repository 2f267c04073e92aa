//! Why an expression has no value.

use std::sync::Arc;

use base::diagnostic::Help;
use base::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FaultKind {
    /// OCL's `invalid`.
    Invalid,
    /// Something that the expression needs is not known, so the check is inconclusive.
    NotRecorded,
    /// Evaluation was cut off. No operation recovers from that.
    Limit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault(Arc<Cause>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Cause {
    kind: FaultKind,
    span: Span,
    message: String,
    help: Option<String>,
    is_mistake: bool,
    is_withheld: bool,
    is_hosts: bool,
}

impl Fault {
    #[cold]
    pub fn new(kind: FaultKind, span: Span, message: impl Into<String>) -> Self {
        Self(Arc::new(Cause {
            kind,
            span,
            message: message.into(),
            help: None,
            is_mistake: false,
            is_withheld: false,
            is_hosts: false,
        }))
    }

    pub fn invalid(span: Span, message: impl Into<String>) -> Self {
        Self::new(FaultKind::Invalid, span, message)
    }

    /// An `invalid` that is the spec's own doing. `oclIsUndefined` does not take it in, or a typo would pass.
    pub fn mistake(span: Span, message: impl Into<String>) -> Self {
        let mut fault = Self::invalid(span, message);
        Arc::make_mut(&mut fault.0).is_mistake = true;
        fault
    }

    /// The host could have found the value, but not without harm to the program.
    pub fn withheld(span: Span, message: impl Into<String>) -> Self {
        let mut fault = Self::new(FaultKind::NotRecorded, span, message);
        Arc::make_mut(&mut fault.0).is_withheld = true;
        fault
    }

    /// An `invalid` in the host's own words.
    pub fn of_host(span: Span, message: impl Into<String>) -> Self {
        let mut fault = Self::invalid(span, message);
        Arc::make_mut(&mut fault.0).is_hosts = true;
        fault
    }

    /// The message, unless it may quote the program's values, as "index 7 is past the end" does. A host that redacts
    /// keeps them out of its own words.
    pub fn redacted_message(&self) -> &str {
        let is_plain = self.0.kind != FaultKind::Invalid || self.0.is_mistake || self.0.is_hosts;
        if is_plain { &self.0.message } else { "the expression is invalid" }
    }

    pub fn is_withheld(&self) -> bool {
        self.0.is_withheld
    }

    pub fn is_mistake(&self) -> bool {
        self.0.is_mistake
    }

    /// Takes a `String` or an `Option<String>`.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<Help>) -> Self {
        Arc::make_mut(&mut self.0).help = help.into().text;
        self
    }

    pub fn kind(&self) -> FaultKind {
        self.0.kind
    }

    pub fn span(&self) -> Span {
        self.0.span
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}
