//! Generates tests from a state machine, after Kim, Wildman and Duke: "A UML approach to the generation of test
//! sequences for Java-based concurrent systems".
//!
//! `moves` says what one call does to the machine, and `monitor` puts a Java monitor around that. `flaws` explores the
//! two with the threads running freely. A test lets one call start in each `tick`: `graph` maps where ticks lead,
//! `search` finds sequences that reach the `conditions` whatever the JVM chooses, `traces` lists their outcomes, and
//! `suite` picks the ones to keep. `walk` follows a real object through the machine.

#![forbid(unsafe_code)]

mod calls;
mod conditions;
mod endings;
mod flaws;
mod graph;
mod interner;
mod model;
mod monitor;
mod moves;
mod objects;
mod script;
mod search;
mod sequence;
mod suite;
#[cfg(test)]
mod tests;
mod tick;
mod traces;
mod walk;

pub use flaws::Survey;
pub use model::{Model, Subject};
pub use sequence::{Act, Argument, End, Literal, Outcome, Sequence, Step};
pub use suite::{Suite, Unreached};
pub use walk::{Leave, Observed, Walk};

/// Why a model cannot be used.
pub type Refusal = Box<report::Diagnostic>;

type Result<T> = std::result::Result<T, base::diagnostic::Diagnostic>;
