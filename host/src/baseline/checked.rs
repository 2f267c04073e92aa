//! What a run of all the tests has checked, so that a check cannot quietly turn into prose.
//!
//! Say that `shop -> ledger : book` is a call, and then `book` is renamed. The arrow now reads as prose, and nothing is
//! violated. But the diagram has one checked arrow fewer than this records, and the next run of all the tests fails.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use seqwatch_core::Report;
use seqwatch_core::report::{Cause, Code, Diagnostic, Element, ElementKind, Location, Mode, Severity};
use serde::{Deserialize, Serialize};

use crate::files::path_from;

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
    files: Files,
}

/// By the path from the baseline's folder. A file is judged as a whole, since unnamed diagrams go by their order in it.
type Files = BTreeMap<String, Vec<Diagram>>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Diagram {
    name: String,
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

fn key(file: &str, baseline: &Path) -> String {
    path_from(baseline.parent().unwrap_or(baseline), file.as_ref())
}

/// The diagrams for which some check has come to a verdict.
fn files(report: &Report, baseline: &Path) -> Files {
    let is_arrow =
        |it: &&Element| matches!(it.kind, ElementKind::Message | ElementKind::Transition | ElementKind::Action);
    let mut all = Files::new();
    for spec in report.specs.iter().filter(|spec| spec.is_decided() && !spec.is_bundled()) {
        let Some(drawn) = spec.drawn else { continue };
        all.entry(key(&spec.file, baseline)).or_default().push(Diagram {
            name: spec.name.clone(),
            example: spec.mode == Some(Mode::Example),
            arrows: spec.coverage.iter().filter(is_arrow).map(|it| it.label.clone()).collect(),
            unchecked: drawn.saturating_sub(spec.checked.unwrap_or(0)),
        });
    }
    all.values_mut().for_each(|diagrams| diagrams.sort_by(|one, other| one.name.cmp(&other.name)));
    all
}

/// Takes one that is equal out of the list, and says whether there was one.
fn take(list: &mut Vec<&String>, arrow: &String) -> bool {
    list.iter().position(|it| *it == arrow).map(|at| list.swap_remove(at)).is_some()
}

impl Checked {
    pub fn of(report: &Report, run: Extent, baseline: &Path) -> Self {
        Self { run, files: files(report, baseline) }
    }

    /// Whether a run had all the tests: it has the same command, or as many tests.
    pub fn is_met_by(&self, run: &Extent) -> bool {
        run.command == self.run.command || (self.run.tests > 0 && run.tests >= self.run.tests)
    }

    pub fn has(&self, arrow: &str) -> bool {
        self.files.values().flatten().any(|diagram| diagram.arrows.iter().any(|it| it == arrow))
    }

    /// Takes in the arrows that the report has checked, and lets go of those that an edit has replaced.
    pub fn renew(&mut self, report: &Report, baseline: &Path, is_replaced: impl Fn(&str) -> bool) {
        for (file, now) in files(report, baseline)
            .into_iter()
            .flat_map(|(file, all)| all.into_iter().map(move |it| (file.clone(), it)))
        {
            let recorded = self.files.entry(file).or_default();
            let Some(was) = recorded.iter_mut().find(|it| it.name == now.name) else {
                recorded.push(now);
                continue;
            };
            let mut left = Vec::from_iter(&now.arrows);
            let lost = Vec::from_iter(was.arrows.iter().filter(|it| !take(&mut left, it) && !is_replaced(it)).cloned());
            *was = Diagram {
                arrows: [&now.arrows[..], &lost].concat(),
                unchecked: now.unchecked.saturating_sub(lost.len()),
                ..now
            };
        }
    }

    /// An error for each diagram that is checked less than it was, unless it fails the run as it is.
    pub fn losses(&self, report: &Report, baseline: &Path) -> Vec<Diagnostic> {
        let (checked, mut losses) = (files(report, baseline), Vec::new());
        let errors = report.diagnostics.iter().filter(|found| found.severity == Severity::Error && !found.known);
        let violated = report.violations.iter().filter(|found| !found.known).map(|found| &found.spec);
        let failing = Vec::from_iter(errors.filter_map(|found| found.spec.as_ref()).chain(violated));
        let specs = report.specs.iter().map(|spec| (Some(&spec.name), &spec.file, spec.line));
        let skipped = report.diagnostics.iter().filter(|found| found.code == Code::Skipped);
        let mut places = BTreeMap::<String, Vec<_>>::new();
        for place in specs.chain(skipped.map(|found| (None, &found.location.file, 0))) {
            places.entry(key(place.1, baseline)).or_default().push(place);
        }
        // A file that is not among the specs was taken out on purpose.
        for (file, was, places) in self.files.iter().filter_map(|(file, was)| Some((file, was, places.get(file)?))) {
            let now = checked.get(file).map_or(&[][..], Vec::as_slice);
            let mut left = Vec::from_iter(now.iter().flat_map(|it| &it.arrows));
            let sum = |all: &[Diagram], count: fn(&Diagram) -> usize| all.iter().map(count).sum::<usize>();
            // An arrow that has only been reworded is not lost.
            if left.len() >= sum(was, |it| it.arrows.len())
                && sum(now, |it| it.unchecked) <= sum(was, |it| it.unchecked)
            {
                continue;
            }
            for diagram in was {
                let lost = Vec::from_iter(diagram.arrows.iter().filter(|arrow| !take(&mut left, arrow)));
                if lost.is_empty() || failing.contains(&&diagram.name) {
                    continue;
                }
                let own = places.iter().find(|place| place.0 == Some(&diagram.name));
                let is_idle = own.is_some() && now.iter().all(|it| it.name != diagram.name);
                let mut loss = Diagnostic::new(Severity::Error, Cause::Check, diagram.loss(&lost, is_idle))
                    .with_code(Code::LostCheck);
                loss.location = Location::new(places[0].1, own.map_or(0, |place| place.2), 1..1, "");
                loss.spec = Some(diagram.name.clone());
                loss.help =
                    Some("`seqwatch update` may mend it; if this is meant, accept it with --update-baseline".into());
                losses.push(loss);
            }
        }
        losses
    }
}

impl Diagram {
    fn loss(&self, lost: &[&String], is_idle: bool) -> String {
        let named = Vec::from_iter(lost.iter().take(NAMED).map(|arrow| format!("`{arrow}`"))).join(", ");
        match is_idle {
            true if self.example => "a test confirmed this example, and now none does".into(),
            true => "the tests exercised this diagram, and now none does".into(),
            false if lost.len() > NAMED => format!("no longer checked: {named} and {} more", lost.len() - NAMED),
            false => format!("no longer checked: {named}"),
        }
    }
}
