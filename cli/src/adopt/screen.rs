//! Says of each diagram how it stands with the code.

use std::collections::BTreeMap;
use std::fmt::Write;

use seqwatch_core::Report;
use seqwatch_core::report::{Code, Location, Mode, Owned, Severity, SpecReport};
use seqwatch_update::is_mendable;

use crate::terminal::tame;

/// How many places one diagram gets, and how many files one reason.
const SHOWN: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Rule,
    Example,
    Stale,
    /// The calls are the drawn ones, and a value, a guard or a prohibition is not met.
    Violated,
    NotReached,
    NotAboutCode,
    /// It is of a kind that no run can check, or lacks a directive.
    NotCheckable,
    LeftOut,
}

impl Standing {
    fn words(self) -> &'static str {
        match self {
            Self::Rule => "true as a rule",
            Self::Example => "true as an example",
            Self::Stale => "stale",
            Self::Violated => "violated",
            Self::NotReached => "not reached",
            Self::NotAboutCode => "not about this code",
            Self::NotCheckable => "nothing to check",
            Self::LeftOut => "left out",
        }
    }
}

struct Row {
    standing: Standing,
    name: String,
    /// The first goes beside the name.
    lines: Vec<String>,
}

#[derive(Default)]
pub struct Screen {
    rows: Vec<Row>,
    /// By a diagram's name, more to say of it.
    remarks: BTreeMap<String, String>,
    /// The names of files, by the reason.
    passed_over: BTreeMap<(Standing, String), Vec<String>>,
}

fn place(at: &Location) -> String {
    format!("{}:{}", at.file.trim_start_matches("./"), at.line)
}

fn first_few(mut all: Vec<String>) -> Vec<String> {
    let rest = all.split_off(all.len().min(SHOWN)).len();
    all.extend((rest > 0).then(|| format!("and {rest} more")));
    all
}

fn row(spec: &SpecReport, own: &Owned<'_>, is_whole: bool) -> Row {
    let errors = own.diagnostics.iter().filter(|found| found.severity == Severity::Error);
    let violations = own.violations.iter().map(|found| (found.code, &found.location, &found.message));
    let mut faults =
        Vec::from_iter(errors.map(|found| (found.code, &found.location, &found.message)).chain(violations));
    faults.sort_by_key(|(_, at, _)| (&at.file, at.line));
    faults.dedup_by_key(|(_, at, _)| (&at.file, at.line));
    let mut lines = first_few(faults.iter().map(|(_, at, message)| format!("{}: {message}", place(at))).collect());
    let standing = if !faults.is_empty() {
        if faults.iter().any(|&(code, ..)| is_mendable(code)) { Standing::Stale } else { Standing::Violated }
    } else if spec.is_decided() {
        let checks = spec.checks.unwrap_or(0) - spec.inconclusive.unwrap_or(0);
        let share =
            spec.checked.zip(spec.drawn).map(|(checked, drawn)| format!("{checked} of {drawn} arrows checked, "));
        lines.push(format!("{}{checks} {}", share.unwrap_or_default(), if checks == 1 { "time" } else { "times" }));
        if spec.mode == Some(Mode::Example) { Standing::Example } else { Standing::Rule }
    } else if let Some(closest) = &spec.closest {
        let test =
            closest.test.as_deref().map_or("the closest scenario".into(), |test| format!("the closest test, {test},"));
        lines.push(format!("{test} got past {} of {} calls", closest.reached, closest.calls));
        lines.push(format!("{} was due: {}", place(&closest.due), closest.due.excerpt.trim()));
        Standing::NotReached
    } else {
        let why = own.diagnostics.iter().find(|found| found.code != Code::Reading).map(|found| found.message.clone());
        lines.extend(spec.reason.clone().or(why));
        let lacks_classes = is_whole && spec.mode.is_some() && spec.classes.is_none();
        if lacks_classes { Standing::NotAboutCode } else { Standing::NotReached }
    };
    Row { standing, name: spec.name.clone(), lines }
}

impl Screen {
    /// For a file or a diagram that the settings are to skip.
    pub fn leave_out(&mut self, name: &str, at: &Location, why: &str) {
        let lines = vec![format!("{}: {why}", place(at))];
        self.rows.push(Row { standing: Standing::LeftOut, name: name.into(), lines });
    }

    pub fn remark(&mut self, diagram: &str, text: String) {
        self.remarks.insert(diagram.into(), text);
    }

    /// For a file or a diagram that is skipped. Of a sequence diagram that says that it names none of the code.
    pub fn pass_over(&mut self, at: &Location, why: &str, is_sequence: bool) {
        let standing = if is_sequence { Standing::NotAboutCode } else { Standing::NotCheckable };
        let file = at.file.rsplit(['/', '\\']).next().unwrap_or_default();
        self.passed_over.entry((standing, why.into())).or_default().push(file.into());
    }

    /// A run that is not whole may have ended before any class was built.
    pub fn render(mut self, report: &Report, is_whole: bool) -> String {
        let specs = report.specs.iter().zip(report.findings_by_spec()).filter(|(spec, _)| !spec.is_bundled());
        self.rows.extend(specs.map(|(spec, own)| row(spec, &own, is_whole)));
        self.rows.iter_mut().for_each(|row| row.lines.extend(self.remarks.remove(&row.name)));
        let ambiguous =
            self.remarks.into_iter().map(|(name, text)| Row { standing: Standing::LeftOut, name, lines: vec![text] });
        self.rows.extend(ambiguous);
        let mut totals = BTreeMap::<Standing, usize>::new();
        self.rows.iter().for_each(|row| *totals.entry(row.standing).or_default() += 1);
        for ((standing, why), files) in self.passed_over {
            *totals.entry(standing).or_default() += files.len();
            let (name, lines) = match &files[..] {
                [only] => (only.clone(), vec![why]),
                _ => (format!("{} diagrams", files.len()), vec![why, first_few(files).join(", ")]),
            };
            self.rows.push(Row { standing, name, lines });
        }
        self.rows.sort_by_key(|row| row.standing);
        let (width, mut text) =
            (self.rows.iter().map(|row| row.name.chars().count()).max().unwrap_or(0), String::new());
        for Row { standing, name, lines } in &self.rows {
            let first = lines.first().map_or("", String::as_str);
            let _ = writeln!(text, "{}", tame(&format!("{:>19}  {name:width$}  {first}", standing.words())).trim_end());
            lines.iter().skip(1).for_each(|line| _ = writeln!(text, "{:1$}{2}", "", width + 23, tame(line)));
        }
        let totals = Vec::from_iter(totals.iter().map(|(standing, count)| format!("{count} {}", standing.words())));
        text + &format!("seqwatch: {}\n", totals.join(", "))
    }
}
