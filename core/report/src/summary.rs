//! The end of a run as text: a line for each spec, with its verdict and how much of it was checked.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use annotate_snippets::renderer::AnsiColor;

use crate::{Code, Diagnostic, Mode, Owned, Owners, Report, Severity, SpecKind, SpecReport, Style, Verdict};

impl Report {
    /// How the diagrams were read, why checks were inconclusive, and then a line for each spec with its verdict and
    /// counts. It leaves out the violations and the other diagnostics, which a host shows as they come.
    pub fn render_summary(&self, style: Style) -> String {
        let is_shown = |found: &&Diagnostic| found.is_in_summary() && !found.known && found.code != Code::Skipped;
        let mut text: String = self.diagnostics.iter().filter(is_shown).map(|found| found.render(style)).collect();
        text.extend(self.specs.iter().filter_map(|spec| Some(spec.closest.as_ref()?.render(&spec.name, style))));
        let mut lookalikes = BTreeMap::<_, u64>::new();
        let unchecked = self.diagnostics.iter().filter(|found| found.code == Code::Unchecked);
        let owners = Owners::new(&self.specs);
        for spec in unchecked.filter_map(|found| owners.diagram(found)) {
            *lookalikes.entry((&spec.file, spec.line)).or_default() += 1;
        }
        let width = self.specs.iter().map(|spec| spec.name.chars().count()).max().unwrap_or(0);
        let mut totals = BTreeMap::<Verdict, usize>::new();
        for (spec, own) in self.specs.iter().zip(self.findings_by_spec()) {
            let Some(verdict) = spec.verdict else { continue };
            *totals.entry(verdict).or_default() += 1;
            let (word, colour) = verdict.appearance();
            let word = style.paint(colour, &format!("{word:>12}"));
            let share = own.share(spec, lookalikes.get(&(&spec.file, spec.line)).copied());
            let _ = writeln!(text, "{word}  {:width$}  {}{share}", spec.name, own.counts(spec));
            let warning = style.paint(AnsiColor::Yellow, "warning");
            let unknown = |name: &String| match name.ends_with(')') {
                // It stands for the types that have such a method.
                true => format!("{warning}: this run has no method that fits `{name}`"),
                false => format!("{warning}: this run has no type `{name}`, so nothing was checked for it"),
            };
            let remarks = spec.unknown_types.iter().map(unknown).chain(own.advice(spec)).chain(spec.exclusion());
            for line in remarks.chain(spec.coverage_lines().into_iter().filter(|_| spec.closest.is_none())) {
                let _ = writeln!(text, "{:16}{line}", "");
            }
        }
        text.extend(self.render_skipped());
        let totals = totals.iter().map(|(verdict, count)| format!("{count} {}", verdict.appearance().0));
        let totals = totals.reduce(|all, next| format!("{all}, {next}")).unwrap_or_else(|| "none checked".into());
        let _ = writeln!(text, "seqwatch: {}: {totals}", counted(self.specs.len() as u64, "spec"));
        text
    }

    /// Every finding, and then the summary if there are verdicts.
    pub fn render_all(&self) -> String {
        let has_verdicts = self.specs.iter().any(|spec| spec.verdict.is_some());
        let diagnostics = self.diagnostics.iter().filter(|found| !(has_verdicts && found.is_in_summary()));
        let violations = self.violations.iter().map(|found| found.render(Style::Plain));
        let summary = has_verdicts.then(|| self.render_summary(Style::Plain));
        diagnostics.map(|found| found.render(Style::Plain)).chain(violations).chain(summary).collect()
    }

    /// One line for all the files and diagrams that were left out, if any were.
    pub fn render_skipped(&self) -> Option<String> {
        let count = self.diagnostics.iter().filter(|found| found.code == Code::Skipped).count();
        let what = if count == 1 { "file or diagram" } else { "files or diagrams" };
        (count > 0).then(|| format!("seqwatch: skipped {count} {what}; `seqwatch lint` says which and why\n"))
    }

    /// A line for each of the first violations that fail the run, with its place in the spec and in the program.
    pub fn render_recap(&self) -> String {
        const MOST: usize = 20;
        let new = Vec::from_iter(self.violations.iter().filter(|found| !found.known));
        let lines = new.iter().take(MOST).map(|found| {
            let mut line =
                format!("{}:{}: {}: {}", found.location.file, found.location.line, found.spec, found.message);
            line.extend(found.place.as_ref().map(|place| format!(", at {place}")));
            line.extend(found.test.as_ref().map(|test| format!(", in {test}")));
            line.replace(char::is_control, " ") + "\n"
        });
        let rest = (new.len() > MOST).then(|| format!("and {} more, which --json lists\n", new.len() - MOST));
        lines.chain(rest).collect()
    }
}

impl Owned<'_> {
    fn count_violations(&self, only_known: bool) -> u64 {
        self.violations.iter().filter(|found| found.known || !only_known).map(|found| found.count).sum()
    }

    fn counts(&self, spec: &SpecReport) -> String {
        let mocked =
            spec.mocked.map(|calls| format!(", {} on mocks skipped", counted(calls, "call"))).unwrap_or_default();
        if let Some(reason) = &spec.reason {
            return format!("{reason}{mocked}");
        }
        let mut text = counted(spec.checks.unwrap_or(0), "check");
        if let (violations @ 1.., Some(Verdict::Violated)) = (self.count_violations(false), spec.verdict) {
            let _ = write!(text, ", {}", counted(violations, "violation"));
        }
        if let known @ 1.. = self.count_violations(true) {
            let _ = write!(text, " ({known} in the baseline)");
        }
        if let Some(expected) = spec.expected {
            let _ = write!(text, ", {expected} expected by a test");
        }
        if let Some(inconclusive @ 1..) = spec.inconclusive {
            let _ = write!(text, ", {inconclusive} inconclusive");
        }
        if let Some(left_out) = spec.left_out {
            let _ = write!(text, ", {left_out} left out");
        }
        text + &mocked
    }

    /// `; 4 of 6 arrows checked, 1 stale`. A contract has no arrows.
    fn share(&self, spec: &SpecReport, lookalikes: Option<u64>) -> String {
        let Some(drawn) = spec.drawn else { return String::new() };
        let checked = spec.checked.filter(|_| spec.checks > Some(0)).unwrap_or(0);
        let noun = if spec.kind == SpecKind::Activity { "action" } else { "arrow" };
        let mut text = format!("; {checked} of {} checked", counted(drawn as u64, noun));
        if spec.mode == Some(Mode::Example) && spec.checks > Some(0) {
            text.push_str(" as an example");
        }
        if !spec.stale_at.is_empty() {
            let _ = write!(text, ", {} stale", spec.stale_at.len());
        }
        let stale = BTreeSet::from_iter(spec.stale_at.iter().map(|at| (&at.file, at.line, at.column)));
        let accepted = self.diagnostics.iter().filter(|found| found.known).map(|found| &found.location);
        if let known @ 1.. = accepted.filter(|at| stale.contains(&(&at.file, at.line, at.column))).count() {
            let _ = write!(text, " ({known} in the baseline)");
        }
        match lookalikes {
            Some(1) => text + ", 1 thing only looks checked",
            Some(count) => format!("{text}, {count} things only look checked"),
            None => text,
        }
    }

    /// A rule that some scenarios follow and others do not is often a picture of one run. But no picture forbids a
    /// call or sets a deadline by accident, and making it an example would only silence those.
    fn advice(&self, spec: &SpecReport) -> Option<String> {
        let is_meant = |code| matches!(code, Code::ForbiddenCall | Code::TooLate | Code::TooEarly);
        if (spec.mode, spec.verdict) != (Some(Mode::Rule), Some(Verdict::Violated))
            || self.violations.iter().all(|found| is_meant(found.code))
        {
            return None;
        }
        let errors =
            self.diagnostics.iter().filter(|found| found.severity == Severity::Error && found.thread.is_some());
        let errors: u64 = errors.map(|found| found.count).sum();
        let failed = self.count_violations(false) + errors + spec.inconclusive.unwrap_or(0);
        let completed = spec.checks?.checked_sub(failed).filter(|&completed| completed > 0)?;
        Some(format!("{} completed it. {MAKE_EXAMPLE}", counted(completed, "scenario")))
    }
}

pub const MAKE_EXAMPLE: &str =
    "If it shows one run and not every run, add `seqwatch: example` to it, or list it in the setting `examples`";

impl SpecReport {
    fn exclusion(&self) -> Option<String> {
        let (first, others) = self.excluded.split_first()?;
        let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        Some(format!("excluded: {first}{others}"))
    }
}

impl Verdict {
    fn appearance(self) -> (&'static str, AnsiColor) {
        match self {
            Verdict::Violated => ("violated", AnsiColor::BrightRed),
            Verdict::Error => ("error", AnsiColor::BrightRed),
            Verdict::Held => ("held", AnsiColor::BrightGreen),
            Verdict::Inconclusive => ("inconclusive", AnsiColor::Yellow),
            Verdict::Unexercised => ("unexercised", AnsiColor::Yellow),
        }
    }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
