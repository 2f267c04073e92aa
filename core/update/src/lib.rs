//! Finds the smallest edit that makes a stale diagram true of a run.
//!
//! Say that a diagram has `shop -> ledger : book(item)`, and `book` has become `post`. The [`Run`] shows which calls `Shop`
//! made on `Ledger` in that place, and `post` is the only one that is not drawn. So the word is replaced in the file's
//! text, and the [`Workshop`] compiles that text and replays the trace against it.
//!
//! Edits are chosen by which calls were made, and never by their values. So a wrong value stays wrong.

#![forbid(unsafe_code)]

mod arguments;
mod document;
mod edits;
mod likeness;
mod machine;
mod mending;
mod patient;
mod rewrite;
mod run;
mod sequence;
mod standing;
mod workshop;

use std::sync::Arc;

use compile::Program;
use report::{Report, SpecKind, SpecReport};

use self::patient::Patient;
use self::standing::Standing;

pub use mending::Mending;
pub use rewrite::{overlap, rewrite, text_of};
pub use run::{Run, RunReader};
pub use standing::is_mendable;
pub use workshop::{Texts, Workshop};

/// What becomes of one diagram, if it has something to mend. `report` is the program's on the run, and `is_whole` says
/// that the run neither failed nor was cut short.
pub fn mend(
    program: &Arc<Program>,
    spec: &SpecReport,
    report: &Report,
    (run, is_whole): (&Run, bool),
    workshop: &dyn Workshop,
) -> Option<Mending> {
    let treat = match spec.kind {
        _ if spec.is_bundled() => return None,
        SpecKind::Sequence => sequence::mend,
        SpecKind::State => machine::mend,
        _ => return None,
    };
    let mut patient =
        Patient::new(workshop, (run, is_whole), program.clone(), spec.clone(), Standing::of(report, spec));
    treat(&mut patient);
    patient.discharge()
}
