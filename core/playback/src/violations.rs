//! The events at which each violation happened, and where its picture shows it.

use std::collections::BTreeMap;
use std::sync::Arc;

use base::host::{Dissection, Part};
use compile::Compiled;
use report::{Notice, Occurrence, Report, Violation};
use trace::Replay;

use crate::picture::Picture;
use crate::view::outcome::{self, Site, Subexpression};

/// How many places a timeline can tell apart.
const MARKS: usize = 1000;

struct Found {
    first: Arc<Violation>,
    /// The expressions that failed at its first event.
    dissections: Vec<Dissection>,
    events: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct Violations {
    found: Vec<Found>,
    by_occurrence: BTreeMap<Occurrence, usize>,
    /// By a violation's address, which stays its own while it is held here, its place in `found`.
    places: BTreeMap<usize, (Arc<Violation>, usize)>,
    /// For each violation of the report, its place in `found`. A report leaves out what a trace cannot vouch for.
    reported: Vec<usize>,
}

impl Violations {
    /// Takes the replay's notices.
    #[inline]
    pub fn note(&mut self, event: usize, replay: &mut Replay) {
        let dissections = replay.dissections.take().unwrap_or_default();
        for notice in replay.notices() {
            if let Notice::Violation(violation) | Notice::Repeat(violation) = notice {
                self.add(event as u32, violation, &dissections);
            }
        }
        replay.dissections = Some(dissections);
    }

    fn add(&mut self, event: u32, violation: Arc<Violation>, dissections: &[Dissection]) {
        let &mut (_, at) = self.places.entry(Arc::as_ptr(&violation).addr()).or_insert_with(|| {
            let at = *self.by_occurrence.entry(violation.occurrence()).or_insert_with(|| {
                self.found.push(Found {
                    first: violation.clone(),
                    dissections: dissections.into(),
                    events: Vec::new(),
                });
                self.found.len() - 1
            });
            (violation, at)
        });
        let events = &mut self.found[at].events;
        events.extend(Some(event).filter(|event| events.last() != Some(event)));
    }

    /// From here on, only the violations of this report count, and they go by their places in it.
    pub fn keep(&mut self, report: &Report) {
        let place = |violation: &Violation| self.by_occurrence.get(&violation.occurrence()).copied();
        self.reported = report.violations.iter().filter_map(place).collect();
    }

    fn each(&self) -> impl Iterator<Item = &Found> {
        self.reported.iter().map(|&at| &self.found[at])
    }

    pub fn at(&self, event: usize) -> impl Iterator<Item = usize> {
        let happens = move |(_, found): &(_, &Found)| found.events.binary_search(&(event as u32)).is_ok();
        self.each().enumerate().filter(happens).map(|(at, _)| at)
    }

    pub fn nearest(&self, event: usize, forwards: bool) -> Option<u32> {
        let split = |found: &Found, end: usize| found.events.partition_point(|&other| (other as usize) < end);
        if forwards {
            self.each().filter_map(|found| found.events.get(split(found, event + 1))).min().copied()
        } else {
            self.each().filter_map(|found| found.events[..split(found, event)].last()).max().copied()
        }
    }

    /// The first violating event in each stretch of the run.
    pub fn marks(&self, events: usize) -> Vec<u32> {
        let (width, mut marks) = (events / MARKS + 1, Vec::new());
        let mut next = self.each().filter_map(|found| found.events.first()).min().copied();
        while let Some(event) = next {
            marks.push(event);
            next = self.nearest(event as usize + width - 1, true);
        }
        marks
    }

    /// For each violation, its first event, the picture and part that it points at, and the values of what failed.
    pub fn sites(&self, pictures: &[Picture], program: &Compiled) -> Vec<Site> {
        let files = &program.files;
        let site = |Found { first, dissections, events }: &Found| {
            let named = || pictures.iter().enumerate().filter(|(_, picture)| picture.view.name == first.spec);
            let others = pictures.iter().enumerate().filter(|(_, picture)| picture.view.name != first.spec);
            // It may point into a diagram that a `ref` leads to.
            let pointed =
                named().chain(others).find_map(|(id, it)| Some((id, Some(it.part_at(&first.location, files)?))));
            // A machine that ends in the wrong state is pointed at by its directive, which is not drawn.
            let by_name = || {
                named().next().map(|(id, it)| (id, first.data.states.first().and_then(|name| it.state(name, program))))
            };
            let Some((picture, part)) = pointed.or_else(by_name) else {
                return Site { event: events[0], picture: None, part: None, dissections: Vec::new() };
            };
            let part_of = |it: &Dissection| pictures[picture].part_at(&files.locate(it.span), files);
            let mut own: Vec<_> = dissections.iter().filter(|it| part_of(it).is_some()).collect();
            if own.iter().any(|it| part_of(it) == part) {
                own.retain(|it| part_of(it) == part);
            }
            Site { event: events[0], picture: Some(picture), part, dissections: own.into_iter().map(show).collect() }
        };
        self.each().map(site).collect()
    }
}

fn show(dissection: &Dissection) -> outcome::Dissection {
    let part = |Part { depth, words, value, times }| Subexpression { depth, words, value, times };
    outcome::Dissection { parts: dissection.parts.iter().cloned().map(part).collect() }
}
