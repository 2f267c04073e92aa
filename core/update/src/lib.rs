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
mod patient;
mod rewrite;
mod run;
mod sequence;

use std::collections::BTreeMap;
use std::sync::Arc;

use compile::Program;
use report::{Fix, Location, Report, SpecKind, SpecReport};

use self::patient::{Patient, Standing};

pub use patient::is_mendable;
pub use rewrite::{overlap, rewrite, text_of};
pub use run::{Run, RunReader};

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

/// What an update makes of one diagram.
pub struct Mending {
    /// The diagram as it stands.
    pub before: SpecReport,
    /// All its edits.
    pub fix: Option<Fix>,
    /// Sets of edits that fit equally, of which none is made. Each has the edits of `fix` too.
    pub ties: Vec<Vec<Fix>>,
    /// What is stale or false and was left, each with the reason.
    pub left: Vec<(Location, String)>,
    /// The report of the diagram alone, with the edits.
    pub after: Report,
}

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

impl Mending {
    /// Gives the findings that the edits do away with their `fixes`.
    pub fn attach_to(&self, report: &mut Report) {
        let is_own = |spec: Option<&String>| spec == Some(&self.before.name);
        let stays = |code, at: &Location| {
            let violations = self.after.violations.iter().map(|it| (it.code, &it.location));
            let mut all = violations.chain(self.after.diagnostics.iter().map(|it| (it.code, &it.location)));
            all.any(|(other, there)| other == code && there.excerpt == at.excerpt)
        };
        let fixes = |code, at: &Location| -> Vec<Fix> {
            match patient::is_mendable(code) {
                true if stays(code, at) => self.ties.first().cloned().unwrap_or_default(),
                true => self.fix.iter().cloned().collect(),
                false => Vec::new(),
            }
        };
        let Standing(own) = Standing::of(report, &self.before);
        let places = Vec::from_iter(
            own.violations.into_iter().map(|it| it.location).chain(own.diagnostics.into_iter().map(|it| it.location)),
        );
        for found in report.violations.iter_mut().filter(|it| is_own(Some(&it.spec)) && places.contains(&it.location)) {
            found.fixes = fixes(found.code, &found.location);
        }
        for found in
            report.diagnostics.iter_mut().filter(|it| is_own(it.spec.as_ref()) && places.contains(&it.location))
        {
            found.fixes =
                Some(fixes(found.code, &found.location)).filter(|it| !it.is_empty()).unwrap_or(found.fixes.clone());
        }
    }
}
