//! How much of each spec a run reached.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::{Report, SpecReport};

/// The elements that the summary names for one spec. The JSON report has them all.
const MISSED_SHOWN: usize = 5;

/// A part of a spec that a run can reach.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Element {
    /// Its place among its spec's elements, from 0. It stays the same while the spec does.
    pub id: usize,
    pub kind: ElementKind,
    /// Only for an element that is not in its spec's own file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub line: usize,
    pub column: usize,
    pub label: String,
    /// How often it was reached.
    pub count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ElementKind {
    State,
    Transition,
    /// Two transitions, taken one after the other.
    TransitionPair,
    Message,
    Operand,
    /// A loop, taken zero times, once or many times.
    LoopCount,
    Action,
    Edge,
    /// A way through an activity from its start to an end.
    Path,
    Clause,
}

impl Element {
    /// One in its spec's own file that has not been reached.
    pub fn new(id: usize, kind: ElementKind, (line, column): (usize, usize), label: String) -> Self {
        Self { id, kind, file: None, line, column, label, count: 0 }
    }
}

impl ElementKind {
    /// Whether it stands in the spec, rather than being a way of passing through what does. Not every such way is
    /// possible, so only drawn elements count towards a percentage.
    pub fn is_drawn(self) -> bool {
        !matches!(self, Self::TransitionPair | Self::LoopCount | Self::Path)
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::State => "states",
            Self::Transition => "transitions",
            Self::TransitionPair => "transition pairs",
            Self::Message => "messages",
            Self::Operand => "operands",
            Self::LoopCount => "loop counts",
            Self::Action => "actions",
            Self::Edge => "edges",
            Self::Path => "paths",
            Self::Clause => "clauses",
        }
    }
}

impl SpecReport {
    /// Bundled specs describe the platform, so how much of them a run reached says nothing about its tests.
    pub fn is_bundled(&self) -> bool {
        base::source::is_bundled(&self.file)
    }

    /// The summary's lines: the count of each kind, then what was never reached.
    pub fn coverage_lines(&self) -> Vec<String> {
        if self.is_bundled() || self.coverage.iter().all(|element| element.count == 0) {
            return Vec::new();
        }
        let mut kinds = BTreeMap::<ElementKind, (usize, usize)>::new();
        for element in &self.coverage {
            let (reached, all) = kinds.entry(element.kind).or_default();
            *reached += usize::from(element.count > 0);
            *all += 1;
        }
        let kinds: Vec<_> =
            kinds.iter().map(|(kind, (reached, all))| format!("{reached}/{all} {}", kind.plural())).collect();
        let mut lines = vec![format!("reached {}", kinds.join(", "))];
        let mut missed: Vec<&Element> = self.coverage.iter().filter(|element| element.count == 0).collect();
        // A missed action explains its missed edges, and those explain the missed paths.
        let rank = |element: &&Element| (!element.kind.is_drawn(), element.kind == ElementKind::Edge);
        let plainest = missed.iter().map(rank).min();
        missed.retain(|element| Some(rank(element)) == plainest);
        missed.sort_by_key(|element| element.line);
        for element in missed.iter().take(MISSED_SHOWN) {
            let label: String = element.label.chars().filter(|c| !c.is_control()).take(100).collect();
            lines.push(format!("never reached, line {}: {label}", element.line));
        }
        lines.extend((missed.len() > MISSED_SHOWN).then(|| format!("and {} more", missed.len() - MISSED_SHOWN)));
        lines
    }
}

impl Report {
    fn own_elements(&self) -> impl Iterator<Item = (&SpecReport, &Element)> {
        let own = self.specs.iter().filter(|spec| !spec.is_bundled());
        own.flat_map(|spec| spec.coverage.iter().map(move |element| (spec, element)))
    }

    /// How many drawn elements were reached, and how many there are. Bundled specs are left out.
    pub fn coverage(&self) -> (usize, usize) {
        let drawn = || self.own_elements().filter(|(_, element)| element.kind.is_drawn());
        (drawn().filter(|(_, element)| element.count > 0).count(), drawn().count())
    }

    /// Coverage as an LCOV tracefile of the spec files. A line counts as often as its least reached drawn element,
    /// and loop counts, transition pairs and paths are its branches.
    ///
    /// LCOV demands that a line with branches is hit exactly if one of them is. So a line through which a way was taken
    /// is hit, and one that was reached by none of its ways gets a further branch for that.
    pub fn to_lcov(&self) -> String {
        let mut files = BTreeMap::<&str, BTreeMap<usize, Vec<&Element>>>::new();
        for (spec, element) in self.own_elements() {
            let file = element.file.as_ref().unwrap_or(&spec.file);
            files.entry(file).or_default().entry(element.line).or_default().push(element);
        }
        let mut text = String::new();
        for (file, lines) in files {
            let _ = writeln!(text, "TN:\nSF:{}", file.replace(['\n', '\r'], " "));
            let (mut branches, mut counts) = (Vec::new(), Vec::new());
            for (line, elements) in lines {
                let (drawn, ways): (Vec<&Element>, Vec<_>) = elements.iter().partition(|found| found.kind.is_drawn());
                let mut ways = Vec::from_iter(ways.iter().map(|way| way.count));
                let least = drawn.iter().map(|element| element.count).min().unwrap_or(0);
                let taken: u64 = ways.iter().sum();
                ways.extend((!ways.is_empty() && taken == 0 && least > 0).then_some(least));
                branches.extend(ways.iter().enumerate().map(|(at, &count)| (format!("BRDA:{line},0,{at}"), count)));
                counts.push((format!("DA:{line}"), if least > 0 { least } else { taken }));
            }
            for (records, found, hit) in [(branches, "BRF", "BRH"), (counts, "LF", "LH")] {
                for (record, count) in &records {
                    let _ = writeln!(text, "{record},{count}");
                }
                let reached = records.iter().filter(|(_, count)| *count > 0).count();
                let _ = writeln!(text, "{found}:{}\n{hit}:{reached}", records.len());
            }
            text.push_str("end_of_record\n");
        }
        text
    }
}
