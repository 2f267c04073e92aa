//! Says when two findings are the same. Merging, baselines, SARIF and the replay page all go by this.
//!
//! Say that `Cart.checkout` calls `pop()` on an empty stack, at line 12 and at line 20. Both violations have one
//! [`Identity`]: the spec, the words of the clause, `Stack.pop` and `Cart.checkout`. That holds no line, object number,
//! value or wording of ours, so it outlasts edits and releases, and a baseline stores it. A fingerprint is a digest of
//! the identity and the code. Within one build the lines are fixed, so a report does tell the two apart, and lists a
//! finding once for each place, however many JVMs meet it there.

use std::fmt;

use base::code::Code;
use base::source::Location;
use serde::{Deserialize, Serialize};

use crate::{Blame, Data, Diagnostic, Severity, Violation};

/// What stays the same about a finding when files are edited elsewhere. It is an entry of a baseline of version 1.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Identity {
    pub spec: String,
    /// The text of the spec's line.
    line: String,
    /// The part of it that failed. For a change that is not drawn, also where that led: `New -> Shipped`.
    part: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    method: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    caller: Option<String>,
}

/// Equal for the findings that a report lists as one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Occurrence {
    fingerprint: String,
    file: String,
    line: usize,
    column: usize,
    /// The caller's file and line.
    place: Option<String>,
    is_error: bool,
}

impl Identity {
    fn new(spec: &str, at: &Location, method: Option<&str>, caller: Option<&str>) -> Self {
        let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
        let (line, part) = (words(&at.excerpt), words(&at.part()));
        Self { spec: spec.into(), line, part, method: method.map(steady), caller: caller.map(steady) }
    }

    /// The spec has no words for a change that it does not draw, so its target is taken from the finding.
    fn with_target(mut self, code: Code, data: &Data) -> Self {
        if let (Code::UndrawnTransition | Code::UndrawnState, Some(target)) = (code, &data.actual) {
            self.part = format!("{} -> {target}", self.part);
        }
        self
    }

    fn digest(&self, code: Code, message: &str) -> String {
        let [method, caller] = [&self.method, &self.caller].map(|name| name.as_deref().unwrap_or_default());
        digest(&[code.name(), &self.spec, &self.line, &self.part, method, caller, message].join("\n"))
    }
}

/// FNV-1a, which is fixed for good. The standard library's hashers may change with any release.
pub fn digest(text: &str) -> String {
    let mix = |digest: u64, byte| (digest ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", text.bytes().fold(0xcbf2_9ce4_8422_2325, mix))
}

impl fmt::Display for Identity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.spec, self.line)?;
        self.method.iter().try_for_each(|method| write!(out, ", in {method}"))?;
        self.caller.iter().try_for_each(|caller| write!(out, ", called by {caller}"))
    }
}

/// A frame without its line, and without the numbers that compilers give to lambdas and anonymous classes.
fn steady(frame: &str) -> String {
    let name = frame.rsplit_once('(').map_or(frame, |(name, _)| name);
    let mut parts = name.split('$');
    let first = String::from(parts.next().unwrap_or_default());
    parts.fold(first, |name, part| name + "$" + part.trim_start_matches(|c: char| c.is_ascii_digit()))
}

impl Occurrence {
    fn new(fingerprint: String, at: &Location, place: Option<&String>) -> Self {
        Self {
            fingerprint,
            file: at.file.clone(),
            line: at.line,
            column: at.column,
            place: place.cloned(),
            is_error: false,
        }
    }
}

impl Violation {
    pub fn identity(&self) -> Identity {
        // A fault in the callee is the same fault whoever calls it.
        let caller = self.place.as_deref().filter(|_| self.blame != Some(Blame::Callee));
        Identity::new(&self.spec, &self.location, self.method.as_deref(), caller).with_target(self.code, &self.data)
    }

    /// Sixteen hexadecimal digits that are the same in every JVM and every run, and after edits elsewhere.
    pub fn fingerprint(&self) -> String {
        let mut identity = self.identity();
        // Its line is the first to mention the state, and which that is depends on the order of the arrows.
        let is_at_state = matches!(self.code, Code::UndrawnTransition | Code::UndrawnState) && self.blame.is_none();
        if self.code == Code::RefusedCall || is_at_state {
            identity.line.clear();
        }
        identity.digest(self.code, "")
    }

    pub fn occurrence(&self) -> Occurrence {
        Occurrence::new(self.fingerprint(), &self.location, self.place.as_ref())
    }
}

impl Diagnostic {
    pub fn identity(&self) -> Identity {
        let spec = self.spec.as_deref().unwrap_or_default();
        Identity::new(spec, &self.location, self.method.as_deref(), self.place.as_deref())
            .with_target(self.excused.unwrap_or(self.code), &self.data)
    }

    /// As that of a [`Violation`], but for the codes that cover many things, where the message is part of it.
    pub fn fingerprint(&self) -> String {
        use Code::{
            Advice, FaultySpec, Incomplete, InternalError, Other, Reading, Unchecked, UnusedPattern, Unwatched,
        };
        match self.code {
            FaultySpec | Advice | Reading | Unchecked | Unwatched | Incomplete | InternalError | UnusedPattern
            | Other => self.identity().digest(self.code, &self.message),
            code => self.identity().digest(code, self.excused.map_or("", Code::name)),
        }
    }

    pub fn occurrence(&self) -> Occurrence {
        // Which of these a diagram gets depends on the classes that a JVM has.
        let fingerprint =
            if self.leaves_out() { self.identity().digest(Code::Skipped, "") } else { self.fingerprint() };
        // One that stands for many findings may be an error, a warning or a note.
        let is_error = self.severity == Severity::Error && !self.leaves_out();
        Occurrence { is_error, ..Occurrence::new(fingerprint, &self.location, self.place.as_ref()) }
    }

    pub(crate) fn leaves_out(&self) -> bool {
        matches!(self.code, Code::Skipped | Code::NothingToCheck)
    }
}
