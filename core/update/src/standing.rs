//! How one diagram stands with a run.

use report::{Code, ElementKind, Mode, Report, SpecReport, Verdict};

/// Whether a finding says that the diagram has other calls than the program, and not that the program has broken a rule.
pub fn is_mendable(code: Code) -> bool {
    is_departure(code) || matches!(code, Code::Stale | Code::UnknownType)
}

fn is_departure(code: Code) -> bool {
    matches!(
        code,
        Code::MissingCall | Code::UnexpectedCall | Code::RefusedCall | Code::UndrawnTransition | Code::UndrawnState
    )
}

/// A report of one diagram. It has no spec if the diagram is all prose.
#[derive(Clone)]
pub(crate) struct Standing(pub Report);

impl Standing {
    pub fn of(report: &Report, spec: &SpecReport) -> Self {
        let is_it = |other: &SpecReport| (&other.file, other.line) == (&spec.file, spec.line);
        let Some(at) = report.specs.iter().position(is_it) else { return Self(Report::new(Vec::new(), Vec::new())) };
        let own = report.findings_by_spec().swap_remove(at);
        let mut alone = Report::new(vec![report.specs[at].clone()], own.diagnostics.into_iter().cloned().collect());
        alone.violations.extend(own.violations.into_iter().cloned());
        Self(alone)
    }

    pub fn is_example(&self) -> bool {
        self.0.specs.iter().any(|spec| spec.mode == Some(Mode::Example))
    }

    /// How often the run made other calls than the drawn ones.
    pub fn departures(&self) -> u64 {
        self.0.violations.iter().filter(|it| is_departure(it.code)).map(|it| it.count).sum()
    }

    pub fn count(&self, code: Code) -> u64 {
        self.0.violations.iter().filter(|it| it.code == code).map(|it| it.count).sum()
    }

    /// Whether the run has departed from the diagram, or has begun an example and never finished it.
    pub fn is_false(&self) -> bool {
        self.departures() > 0 || self.0.specs.iter().any(|spec| spec.closest.is_some())
    }

    /// Whether the run has followed the diagram, but for any values.
    pub fn is_true(&self) -> bool {
        let is_decided = |spec: &SpecReport| spec.is_decided() && spec.verdict != Some(Verdict::Inconclusive);
        let lacks_type = self.0.diagnostics.iter().any(|it| it.code == Code::UnknownType);
        !self.is_false() && !lacks_type && self.0.specs.iter().any(is_decided)
    }

    /// Whether scenarios have got past more arrows than in the earlier report, and past each that is new or reworded.
    pub fn bears_out_edits_since(&self, earlier: &Self) -> bool {
        let arrows = |standing: &Self| {
            let all =
                standing.0.specs.iter().flat_map(|spec| &spec.coverage).filter(|it| it.kind == ElementKind::Message);
            Vec::from_iter(all.map(|it| (it.label.clone(), it.count > 0)))
        };
        let (now, before) = (arrows(self), arrows(earlier));
        let reached = |all: &[(String, bool)]| all.iter().filter(|it| it.1).count();
        reached(&now) > reached(&before) && now.iter().all(|it| it.1 || before.iter().any(|old| old.0 == it.0))
    }

    pub fn is_stale(&self) -> bool {
        self.0.diagnostics.iter().any(|it| it.code == Code::Stale)
    }

    /// Whether each rule that the program has broken in the earlier report is still broken.
    pub fn keeps_failures_of(&self, earlier: &Self) -> bool {
        let mut broken = earlier.0.violations.iter().filter(|it| !is_departure(it.code) && it.code != Code::WrongEnd);
        broken.all(|it| self.count(it.code) > 0)
    }
}
