//! Puts a run's report on the text as it is now, which may have been edited since.
//!
//! A report has a digest of each spec, the text of each line that it points at, and a label for each element. So a spec or an
//! arrow that has only moved keeps its violation and its count, and one that was changed loses them. Where that cannot be
//! told, nothing is shown.

use std::collections::{BTreeMap, VecDeque};
use std::ops;

use base::source::Location;
use compile::Element;
use report::{Cause, Code, ElementKind, Report, SpecKind, SpecReport, Verdict};

use crate::{Analysis, Finding, Heading, Level, Position};

#[derive(Default)]
pub struct LastRun {
    pub findings: Vec<Finding>,
    /// Its stale arrows, if something has changed since, so that they may be stale no more. Only a run can tell how to mend them.
    pub repairs: Vec<Finding>,
    pub counts: Vec<Count>,
    pub verdicts: Vec<Heading>,
}

/// What the host knows to be as it was in the run.
#[derive(Clone, Copy)]
pub struct Unchanged {
    pub file: bool,
    /// The classes, and the other files that this one is compiled with.
    pub rest: bool,
}

/// How often a line was reached.
pub struct Count {
    /// The end of the line.
    pub position: Position,
    /// That of its least reached element.
    pub count: u64,
    /// A line for each of its elements.
    pub details: Vec<String>,
}

/// A spec of the report, and what has become of it.
struct Match<'a> {
    then: &'a SpecReport,
    /// Its first line now, from 1, if that is in this file.
    line: Option<usize>,
    /// Its elements in this file that are still there.
    elements: Vec<(&'a report::Element, &'a Element)>,
    is_edited: bool,
}

impl Analysis {
    /// The report must call files what the program calls them. Its fixes are kept only if this file is unchanged.
    pub fn last_run(&self, report: &Report, unchanged: Unchanged) -> LastRun {
        let matches = self.matches(report);
        let mut run = LastRun { counts: self.counts(&matches), ..LastRun::default() };
        let match_of = |name: &str| matches.iter().filter(|it| it.then.name == name).max_by_key(|it| it.line);
        let is_gone = |name: &str| {
            match_of(name).is_none() && report.specs.iter().any(|it| it.name == name && it.file == self.file)
        };
        let place = |at: &Location, spec: Option<&str>| {
            self.relocate(at, spec, &matches).filter(|_| !spec.is_some_and(is_gone))
        };
        // The file may have been saved while the tests ran, so its time does not settle that.
        let is_unchanged = unchanged.file && matches.iter().all(|it| self.is_in_place(it));
        let fixes = |fixes, at: &Location, bytes: &ops::Range<usize>| {
            if is_unchanged && self.lines.offset_of((at.line, at.column)) == bytes.start {
                self.fixes(fixes)
            } else {
                Vec::new()
            }
        };
        for found in &report.violations {
            let Some(bytes) = place(&found.location, Some(&found.spec)) else { continue };
            let mut message = found.message.clone();
            message.extend(found.label.iter().map(|label| format!("\n{label}")));
            message.extend(found.test.iter().map(|test| format!("\nin the test {test}")));
            message.extend(found.place.iter().chain(&found.stack).take(1).map(|frame| format!("\nat {frame}")));
            message.extend((found.count > 1).then(|| format!("\n{} times in all", found.count)));
            message.extend(found.known.then_some("\nthe baseline accepts it"));
            let is_edited = matches.iter().any(|it| it.is_edited && it.then.name == found.spec);
            message.extend(is_edited.then_some("\nthe spec has been edited since, so this may be mended"));
            let level = match (found.known, is_edited) {
                (true, _) => Level::Note,
                (false, true) => Level::Warning,
                (false, false) => Level::Error,
            };
            let bare = Finding::new(self.lines.range(bytes.clone()), level, Some(found.code), message);
            // The frames above the line that is to blame are those of the call that it made.
            let blamed = found.stack.iter().position(|frame| Some(frame) == found.place.as_ref()).unwrap_or(0);
            run.findings.push(Finding {
                fixes: fixes(&found.fixes, &found.location, &bytes),
                stack: found.stack[blamed..].into(),
                ..bare
            });
        }
        for found in &report.diagnostics {
            // The run may have had classes that are not at hand, and so have found what the analysis cannot.
            let stands = unchanged.rest && found.spec.as_deref().and_then(match_of).is_some_and(|it| !it.is_edited);
            let is_shown = match found.code {
                _ if found.cause != Cause::Spec => true,
                Code::Stale => stands,
                Code::FaultySpec if stands => true,
                _ => continue,
            };
            let Some(bytes) = place(&found.location, found.spec.as_deref()) else { continue };
            let level = if found.cause == Cause::Inconclusive { Level::Note } else { found.severity.into() };
            let mut finding = Finding {
                fixes: fixes(&found.fixes, &found.location, &bytes),
                stack: found.stack.clone(),
                ..self.finding(found, bytes, level)
            };
            match found.cause {
                Cause::Inconclusive => finding.message.insert_str(0, "inconclusive: "),
                Cause::Spec => finding.message.insert_str(0, "in the last run: "),
                _ => {}
            }
            if is_shown { &mut run.findings } else { &mut run.repairs }.push(finding);
        }
        for Match { then, line, is_edited, .. } in &matches {
            let closest = then.closest.as_ref().and_then(|it| Some((it, place(&it.due, Some(&then.name))?)));
            run.findings.extend(closest.map(|(closest, bytes)| {
                let message = format!(
                    "no scenario confirmed the example, and the closest got as far as this\nin its place: {}",
                    closest.instead
                );
                let test = String::from_iter(closest.test.iter().map(|test| format!("\nin the test {test}")));
                Finding::new(self.lines.range(bytes), Level::Note, None, message + &test)
            }));
            let text = verdict(then).map(|text| if *is_edited { text + "; edited since" } else { text });
            run.verdicts.extend(
                line.zip(text).map(|(line, text)| Heading { range: self.lines.range_of_line(line as u32 - 1), text }),
            );
        }
        run
    }

    fn is_in_place(&self, spec: &Match<'_>) -> bool {
        let is_there = |(then, now): &(&report::Element, &Element)| {
            self.lines.offset_of((then.line, then.column)) == now.span.start as usize
        };
        !spec.is_edited && spec.line.is_none_or(|line| line == spec.then.line) && spec.elements.iter().all(is_there)
    }

    /// A spec is the one that said the same, or else the one of its name. Names shift in a page of unnamed diagrams.
    fn matches<'a>(&'a self, report: &'a Report) -> Vec<Match<'a>> {
        let keys: [fn(&SpecReport) -> [&str; 2]; 3] =
            [|it| [&it.digest, &it.name], |it| [&it.digest, ""], |it| ["", &it.name]];
        let mut free = Vec::from_iter(report.specs.iter().map(Some));
        let mut taken = vec![None; self.report.specs.len()];
        for key in keys {
            let mut by_key = BTreeMap::<_, VecDeque<_>>::new();
            for place in &mut free {
                if let Some(then) = *place {
                    by_key.entry((&then.file, key(then))).or_default().push_back(place);
                }
            }
            for (now, then) in self.report.specs.iter().zip(&mut taken).filter(|(_, then)| then.is_none()) {
                *then = by_key.get_mut(&(&now.file, key(now))).and_then(|alike| alike.pop_front()?.take());
            }
        }
        taken.into_iter().enumerate().filter_map(|(at, then)| self.matched(at, then?)).collect()
    }

    fn matched<'a>(&'a self, at: usize, then: &'a SpecReport) -> Option<Match<'a>> {
        let (now, files) = (&self.report.specs[at], &self.compiled().files);
        let mut alike = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        for element in then.coverage.iter().filter(|element| element.kind.is_drawn()) {
            alike.entry((element.kind, element.label.as_str())).or_default().0.push(element);
        }
        for element in self.compiled().elements.iter().filter(|it| it.spec.0 as usize == at && it.kind.is_drawn()) {
            alike.entry((element.kind, element.label.as_str())).or_default().1.push(element);
        }
        // Of several that read alike, it is not known which was added or removed.
        let same = alike.into_values().filter(|(old, new)| old.len() == new.len());
        let mut elements = Vec::from_iter(same.flat_map(|(old, new)| old.into_iter().zip(new)));
        elements.sort_by_key(|(old, _)| old.id);
        let (is_edited, is_diagram) = (now.digest != then.digest, now.kind != SpecKind::Contract);
        if now.kind != then.kind || (is_edited && is_diagram && elements.is_empty()) {
            return None;
        }
        elements.retain(|(_, new)| files.name(new.span.file) == self.file);
        Some(Match { then, line: (now.file == self.file).then_some(now.line), elements, is_edited })
    }

    fn counts(&self, matches: &[Match<'_>]) -> Vec<Count> {
        let mut by_line = BTreeMap::<u32, Vec<&report::Element>>::new();
        for (then, now) in matches.iter().flat_map(|it| &it.elements) {
            by_line.entry(self.range(now.span).start.line).or_default().push(then);
        }
        let count = |(line, elements): (u32, Vec<&report::Element>)| {
            // A state stands where it is first mentioned, which is mostly on some transition's line.
            let is_own = |it: &&&report::Element| !matches!(it.kind, ElementKind::State | ElementKind::Edge);
            let least = elements.iter().filter(is_own).map(|it| it.count).min();
            let count = least.or_else(|| elements.iter().map(|it| it.count).find(|&count| count == 0))?;
            let details = elements
                .iter()
                .map(|it| format!("{}: reached {} in the last run", it.label, times(it.count)))
                .collect();
            Some(Count { position: self.lines.range_of_line(line).end, count, details })
        };
        by_line.into_iter().filter_map(count).collect()
    }

    /// Where the words of a location in this file are now.
    fn relocate(&self, at: &Location, spec: Option<&str>, matches: &[Match<'_>]) -> Option<ops::Range<usize>> {
        if at.file != self.file || at.excerpt.trim().is_empty() {
            return None;
        }
        let text = |line: usize| &self.lines.text()[self.lines.line(line.saturating_sub(1) as u32)];
        let is_same = |&line: &usize| Location::new("", line, 0..0, text(line)).excerpt.trim() == at.excerpt.trim();
        let owners = matches.iter().filter(|it| spec.is_none_or(|name| it.then.name == name));
        let owner = owners.filter(|it| it.line.is_some() && it.then.line <= at.line).max_by_key(|it| it.then.line);
        let elements = matches.iter().flat_map(|it| &it.elements).filter(|(then, _)| then.line == at.line);
        let by_element = elements.map(|(_, now)| self.range(now.span).start.line as usize + 1).find(is_same);
        let by_distance = || owner.and_then(|it| Some(it.line? + at.line - it.then.line)).filter(is_same);
        let by_words = || {
            let first = owner.and_then(|it| it.line).unwrap_or(1);
            let later = self.specs().map(|(_, spec, _)| spec.line).filter(|&line| owner.is_some() && line > first);
            let end = later.min().unwrap_or_else(|| self.lines.text().lines().count() + 1);
            let mut same = (first..end).filter(is_same);
            same.next().filter(|_| same.next().is_none())
        };
        // An element that has several lines like it, or has none now, was changed.
        let is_element = owner.is_some_and(|it| {
            it.is_edited && it.then.coverage.iter().any(|it| it.line == at.line && it.kind.is_drawn())
        });
        let line = by_element.or_else(|| (!is_element).then(|| by_distance().or_else(by_words))?)?;
        let indent = |text: &str| text.chars().take_while(|c| c.is_whitespace()).count();
        let column = |column: usize| (column + indent(text(line))).saturating_sub(indent(&at.excerpt));
        Some(
            self.lines.offset_of((line, column(at.column)))
                ..self.lines.offset_of((line, column(at.end_column.max(at.column)))),
        )
    }
}

fn verdict(spec: &SpecReport) -> Option<String> {
    let word = match spec.verdict? {
        Verdict::Violated => "violated",
        Verdict::Held => "held",
        Verdict::Inconclusive => "inconclusive",
        Verdict::Unexercised => return Some("last run: unexercised".into()),
        _ => return Some("last run: error".into()),
    };
    let checks = spec.checks.unwrap_or(0);
    Some(format!("last run: {word}, {checks} check{}", if checks == 1 { "" } else { "s" }))
}

fn times(count: u64) -> String {
    if count == 1 { "once".into() } else { format!("{count} times") }
}
