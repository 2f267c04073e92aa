//! What a run of all the tests has checked, so that a check cannot quietly turn into prose.
//!
//! Say that `shop -> ledger : book` is a call, and then `book` is renamed. The arrow now reads as prose, and nothing is
//! violated. But the diagram has one checked arrow fewer than this records, and the next run of all the tests fails.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use seqwatch_core::Report;
use seqwatch_core::report::{Cause, Code, Diagnostic, Element, ElementKind, Location, Mode, Severity, SpecReport};
use serde::{Deserialize, Serialize};

/// How many lost arrows a finding names.
const NAMED: usize = 5;

/// What tells a run of all the tests from a run of some.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Extent {
    /// A digest, since a command may hold a password.
    command: String,
    /// How many tests and classes of tests began.
    tests: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checked {
    run: Extent,
    /// By name. Diagrams that share one count as one.
    diagrams: BTreeMap<String, Diagram>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Diagram {
    /// Without its folders, which depend on where the command is run.
    file: String,
    /// It is an example, and a test has confirmed it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    example: bool,
    arrows: Vec<String>,
    /// How many more it has, which are prose or stale.
    unchecked: usize,
}

impl Extent {
    pub fn new(command: &[OsString], tests: u64) -> Self {
        let words = Vec::from_iter(command.iter().map(|word| word.to_string_lossy())).join("\0");
        Self { command: format!("{:08x}", crc32fast::hash(words.as_bytes())), tests }
    }
}

fn file_name(path: &str) -> String {
    Path::new(path).file_name().unwrap_or_default().to_string_lossy().into()
}

/// The diagrams for which some check has come to a verdict.
fn diagrams(report: &Report) -> BTreeMap<String, Diagram> {
    let is_arrow =
        |it: &&Element| matches!(it.kind, ElementKind::Message | ElementKind::Transition | ElementKind::Action);
    let mut all = BTreeMap::<String, Diagram>::new();
    for spec in report.specs.iter().filter(|spec| spec.checks > spec.inconclusive && !spec.is_bundled()) {
        let Some(drawn) = spec.drawn else { continue };
        let diagram = all.entry(spec.name.clone()).or_default();
        (diagram.file, diagram.example) = (file_name(&spec.file), spec.mode == Some(Mode::Example));
        diagram.arrows.extend(spec.coverage.iter().filter(is_arrow).map(|it| it.label.clone()));
        diagram.unchecked += drawn.saturating_sub(spec.checked.unwrap_or(0));
    }
    all
}

impl Checked {
    pub fn of(report: &Report, run: Extent) -> Self {
        Self { run, diagrams: diagrams(report) }
    }

    /// Whether a run had all the tests: it has the same command, or as many tests.
    pub(super) fn is_met_by(&self, run: &Extent) -> bool {
        run.command == self.run.command || (self.run.tests > 0 && run.tests >= self.run.tests)
    }

    /// Takes in the diagrams that the report has checked, as they are now.
    pub fn renew(&mut self, report: &Report) {
        self.diagrams.extend(diagrams(report));
    }

    /// An error for each diagram that is checked less than it was, unless it fails the run as it is.
    pub(super) fn losses(&self, report: &Report) -> Vec<Diagnostic> {
        let (now, mut losses) = (diagrams(report), Vec::new());
        let errors = report.diagnostics.iter().filter(|found| found.severity == Severity::Error && !found.known);
        let violated = report.violations.iter().filter(|found| !found.known).map(|found| &found.spec);
        let failing = Vec::from_iter(errors.filter_map(|found| found.spec.as_ref()).chain(violated));
        for (name, was) in self.diagrams.iter().filter(|(name, _)| !failing.contains(name)) {
            let spec = report.specs.iter().find(|spec| spec.name == *name);
            let place = |spec: &SpecReport| Location::new(&spec.file, spec.line, 1..1, "");
            let skipped = report.diagnostics.iter().filter(|found| found.code == Code::Skipped);
            let skipped = skipped.map(|found| &found.location).find(|at| file_name(&at.file) == was.file);
            // A diagram whose file is not among the specs was taken out on purpose.
            let Some(at) = spec.map(place).or(skipped.cloned()) else { continue };
            let Some(message) = was.loss(now.get(name), spec) else { continue };
            let mut loss = Diagnostic::new(Severity::Error, Cause::Check, message).with_code(Code::LostCheck);
            (loss.spec, loss.location) = (Some(name.clone()), at);
            loss.help =
                Some("`seqwatch update` may mend it; if this is meant, accept it with --update-baseline".into());
            losses.push(loss);
        }
        losses
    }
}

impl Diagram {
    /// An arrow that has only been reworded is not lost.
    fn loss(&self, now: Option<&Diagram>, spec: Option<&SpecReport>) -> Option<String> {
        let Some(now) = now else {
            return Some(match spec {
                None => "this diagram was checked, and now it is skipped".into(),
                Some(_) if self.example => "a test confirmed this example, and now none does".into(),
                Some(_) => "the tests exercised this diagram, and now none does".into(),
            });
        };
        let mut left = Vec::from_iter(&now.arrows);
        let mut stays =
            |arrow: &String| left.iter().position(|it| *it == arrow).map(|at| left.swap_remove(at)).is_some();
        let lost = Vec::from_iter(self.arrows.iter().filter(|arrow| !stays(arrow)).map(|arrow| format!("`{arrow}`")));
        let is_less = now.arrows.len() < self.arrows.len() || now.unchecked > self.unchecked;
        let rest = if lost.len() > NAMED { format!(" and {} more", lost.len() - NAMED) } else { String::new() };
        (is_less && !lost.is_empty())
            .then(|| format!("no longer checked: {}{rest}", lost[..lost.len().min(NAMED)].join(", ")))
    }
}
