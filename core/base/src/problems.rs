//! What linking finds wrong with specs. Whoever links is handed these, and decides what follows from them.

use crate::diagnostic::Diagnostic;
use crate::names::SpecId;

#[derive(Clone, Debug)]
pub enum Problem {
    /// The spec is wrong, as one that names a missing member is, and can check nothing more.
    Refusal(SpecId, Diagnostic),
    /// An arrow was read as stale. The rest of its diagram is still checked, unless it was the first.
    Stale(SpecId, Diagnostic),
    /// A warning or a note.
    Advice(Diagnostic),
}

/// In the order found.
pub type Problems = Vec<Problem>;
