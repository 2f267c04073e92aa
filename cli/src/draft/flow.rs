//! Finds the arguments and results that always repeat an earlier value.

use std::collections::BTreeMap;

use seqwatch_core::Datum;

use super::scenario::Message;

/// An arrow, and the index of one of its arguments or `None` for its result.
pub type Spot = (usize, Option<usize>);

/// What has been seen at one spot.
struct Evidence<'a> {
    /// The spots whose latest value it has had every time.
    sources: Vec<Spot>,
    first: &'a Datum,
    /// The match cannot well be chance.
    is_telling: bool,
}

#[derive(Default)]
struct Tracker<'a> {
    evidence: BTreeMap<Spot, Evidence<'a>>,
    /// The latest value at each spot of this execution, in the order first set.
    latest: Vec<(Spot, &'a Datum)>,
}

/// For each spot that repeats another, the one where the value first shows.
pub fn flows(executions: &[Message<'_>]) -> BTreeMap<Spot, Spot> {
    let mut tracker = Tracker::default();
    for execution in executions {
        tracker.latest.clear();
        tracker.walk(execution);
    }
    let found = tracker.evidence.iter().filter(|(_, evidence)| evidence.is_telling);
    let found: BTreeMap<Spot, &Vec<Spot>> = found.map(|(spot, evidence)| (*spot, &evidence.sources)).collect();
    let is_original = |spot: &&Spot| found.get(spot).is_none_or(|sources| sources.is_empty());
    found.iter().filter_map(|(spot, sources)| Some((*spot, *sources.iter().find(is_original)?))).collect()
}

impl<'a> Tracker<'a> {
    fn walk(&mut self, message: &Message<'a>) {
        let arguments =
            || message.seen.arguments.iter().enumerate().map(|(at, value)| ((message.arrow, Some(at)), value));
        arguments().for_each(|(spot, value)| self.compare(spot, value));
        arguments().for_each(|(spot, value)| self.set(spot, value));
        message.beneath.iter().for_each(|inner| self.walk(inner));
        if message.seen.name != "new" && message.seen.result_type != "void" && message.seen.thrown.is_none() {
            self.compare((message.arrow, None), &message.seen.result);
            self.set((message.arrow, None), &message.seen.result);
        }
    }

    fn compare(&mut self, spot: Spot, value: &'a Datum) {
        let equal = self.latest.iter().filter(|(other, known)| *other != spot && is_same(known, value));
        let equal: Vec<Spot> = equal.map(|&(other, _)| other).collect();
        let fresh = || Evidence { sources: equal.clone(), first: value, is_telling: false };
        let evidence = self.evidence.entry(spot).or_insert_with(fresh);
        evidence.sources.retain(|source| equal.contains(source));
        evidence.is_telling |= match value {
            Datum::Object(_) => true,
            Datum::Str(text) => !text.is_empty(),
            Datum::Int(number, _) if number.unsigned_abs() > 9 => true,
            _ => !is_same(evidence.first, value),
        };
    }

    fn set(&mut self, spot: Spot, value: &'a Datum) {
        match self.latest.iter_mut().find(|(other, _)| *other == spot) {
            Some((_, known)) => *known = value,
            None => self.latest.push((spot, value)),
        }
    }
}

fn is_same(one: &Datum, other: &Datum) -> bool {
    match (one, other) {
        (Datum::Unknown, _) => false,
        (Datum::Int(one, _), Datum::Int(other, _)) => one == other,
        _ => one == other,
    }
}
