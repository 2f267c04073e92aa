//! The result of an update for one diagram.

use report::{Fix, Location, Report, SpecReport};

use crate::standing::{Standing, is_mendable};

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
            match is_mendable(code) {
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
