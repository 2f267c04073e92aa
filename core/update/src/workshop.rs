//! What an update needs of its host.

use std::collections::BTreeMap;
use std::sync::Arc;

use compile::Program;
use report::Report;

/// By the name of a file, the text that stands in for it.
pub type Texts = BTreeMap<String, String>;

/// What a host does for an update, since it has the files and the traces.
pub trait Workshop {
    /// The specs with these texts, as they read with the run's classes. With `only`, the other files may be left out.
    fn read(&self, texts: &Texts, only: Option<&str>) -> Arc<Program>;

    /// Replays the run.
    fn check(&self, program: &Arc<Program>) -> Report;

    /// Whether the project may have a class of this simple name.
    fn may_have(&self, class: &str) -> bool;

    /// Whether an earlier run has checked an arrow with these words.
    fn was_checked(&self, arrow: &str) -> bool;

    /// The names that the source gives to a method's parameters, which have these simple types.
    fn parameter_names(&self, class: &str, method: &str, types: &[String]) -> Option<Vec<String>>;
}
