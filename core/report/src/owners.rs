//! Tells which spec a finding belongs to. A finding gives only a name and a place, and specs may share a name.

use std::collections::BTreeMap;

use crate::{Cause, Code, Diagnostic, Location, Report, SpecReport, Verdict, Violation};

/// An index of a report's specs, which are known by their positions.
pub struct Owners<'a> {
    specs: &'a [SpecReport],
    by_name: BTreeMap<&'a str, Vec<usize>>,
    /// By name, file and line.
    by_place: BTreeMap<(&'a str, &'a str, usize), Vec<usize>>,
    /// The last one at each file and line.
    by_line: BTreeMap<(&'a str, usize), usize>,
}

/// The findings of one spec.
#[derive(Clone, Default)]
pub struct Owned<'a> {
    pub violations: Vec<&'a Violation>,
    pub diagnostics: Vec<&'a Diagnostic>,
}

impl<'a> Owners<'a> {
    pub fn new(specs: &'a [SpecReport]) -> Self {
        let mut owners = Self { specs, by_name: BTreeMap::new(), by_place: BTreeMap::new(), by_line: BTreeMap::new() };
        for (position, spec) in specs.iter().enumerate() {
            owners.by_name.entry(&spec.name).or_default().push(position);
            owners.by_place.entry((&spec.name, &spec.file, spec.line)).or_default().push(position);
            owners.by_line.insert((&spec.file, spec.line), position);
        }
        owners
    }

    /// Those that have this very name and start at this very line.
    pub fn at(&self, name: &str, file: &str, line: usize) -> Vec<usize> {
        self.by_place.get(&(name, file, line)).cloned().unwrap_or_default()
    }

    /// The last spec of the name above the place, or else those that include its file, or else all of the name.
    fn of(&self, name: &str, at: &Location) -> Vec<usize> {
        if let Some((_, above)) = self.by_place.range((name, &*at.file, 0)..=(name, &*at.file, at.line)).next_back() {
            return above.clone();
        }
        let namesakes = self.by_name.get(name).cloned().unwrap_or_default();
        let includes = |&spec: &usize| self.specs[spec].coverage.iter().any(|it| it.file.as_ref() == Some(&at.file));
        let includers = Vec::from_iter(namesakes.iter().copied().filter(includes));
        if includers.is_empty() { namesakes } else { includers }
    }

    /// The spec whose reading the diagnostic is about: the last one above it in its file.
    pub(crate) fn diagram(&self, found: &Diagnostic) -> Option<&'a SpecReport> {
        let Location { file, line, .. } = &found.location;
        matches!(found.code, Code::Stale | Code::Unchecked | Code::Reading).then_some(())?;
        let (_, &position) = self.by_line.range((&**file, 0)..=(&**file, *line)).next_back()?;
        Some(&self.specs[position])
    }

    /// Whether the diagnostic is of inconclusive checks that fail a strict run.
    pub fn is_doubt(&self, found: &Diagnostic) -> bool {
        let mut owners = found.spec.iter().flat_map(|name| self.of(name, &found.location));
        found.cause == Cause::Inconclusive && !owners.any(|spec| found.is_error_path_of(&self.specs[spec]))
    }
}

impl Diagnostic {
    /// A diagram draws the good path, and a test of an error path is nothing against it once the good one is checked.
    pub(crate) fn is_error_path_of(&self, owner: &SpecReport) -> bool {
        self.code == Code::UndrawnException && owner.verdict != Some(Verdict::Inconclusive)
    }
}

impl Report {
    /// The findings of each spec, in the order of the specs.
    pub fn findings_by_spec(&self) -> Vec<Owned<'_>> {
        let (owners, mut all) = (Owners::new(&self.specs), vec![Owned::default(); self.specs.len()]);
        for found in &self.violations {
            owners.of(&found.spec, &found.location).into_iter().for_each(|spec| all[spec].violations.push(found));
        }
        for found in &self.diagnostics {
            let specs = found.spec.iter().flat_map(|name| owners.of(name, &found.location));
            specs.for_each(|spec| all[spec].diagnostics.push(found));
        }
        all
    }
}
