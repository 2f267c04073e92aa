//! What a report says of how diagrams were read: rules and examples, and what was left out or is stale.

use serde::{Deserialize, Serialize};

use crate::{Cause, Code, Diagnostic, Location, SpecReport};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    /// Every scenario must follow the diagram.
    Rule,
    /// Some scenario must.
    Example,
}

/// The scenario that came closest to confirming an example.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Closest {
    /// How many of the diagram's calls are drawn above the arrow that was due.
    pub reached: usize,
    /// How many calls the diagram has.
    pub calls: usize,
    pub due: Location,
    /// What came in place of that arrow.
    pub instead: String,
    /// The drawn calls that the scenario made, and the last one that came out of turn.
    pub so_far: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
}

impl Closest {
    pub fn new(reached: usize, calls: usize, due: Location, instead: String) -> Self {
        Self { reached, calls, due, instead, so_far: Vec::new(), test: None }
    }
}

impl Diagnostic {
    /// Whether it waits for the summary. How a diagram reads depends on the classes at hand, so that is settled only
    /// when every JVM of a run has reported.
    pub fn is_in_summary(&self) -> bool {
        self.cause == Cause::Inconclusive
            || matches!(self.code, Code::Stale | Code::Unchecked | Code::Reading | Code::LostCheck)
            || self.leaves_out()
    }
}

impl SpecReport {
    /// Whether some check of it has passed or failed.
    pub fn is_decided(&self) -> bool {
        self.checks > self.inconclusive
    }

    /// Lists an arrow as stale, and no longer as checked.
    pub fn mark_stale(&mut self, at: &Location, was_checked: bool) {
        self.stale_at.push(at.clone());
        if was_checked {
            self.checked = self.checked.map(|checked| checked.saturating_sub(1));
            let holds =
                |arrow: &Location| (&arrow.file, arrow.line) == (&at.file, at.line) && arrow.column <= at.column;
            if let Some(checked) = &mut self.checked_at
                && let Some(position) = checked.iter().rposition(holds)
            {
                checked.remove(position);
            }
        }
    }
}
