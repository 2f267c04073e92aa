//! Finds the value that decided, in every execution, whether the calls of an `opt` were made.

use std::collections::BTreeMap;

use seqwatch_core::Datum;

use super::flow::Spot;
use super::fold::{Pattern, fold};
use super::scenario::{Message, Scenarios};

/// By the arrows of their operands.
pub type Guards = BTreeMap<Vec<usize>, Guard>;

#[derive(Clone, Copy)]
pub struct Guard {
    pub spot: Spot,
    is_boolean: bool,
    /// The calls are made when the value is true or there, and not when it is false or `null`.
    is_positive: bool,
}

impl Guard {
    pub fn text(self, variable: &str) -> String {
        match (self.is_boolean, self.is_positive) {
            (true, true) => variable.into(),
            (true, false) => format!("not {variable}"),
            (false, true) => format!("{variable} <> null"),
            (false, false) => format!("{variable} = null"),
        }
    }
}

pub fn guards(scenarios: &Scenarios<'_>) -> Guards {
    let first = scenarios.executions.first().map(|it| &it.seen.thrown);
    let mut open = Vec::from_iter(scenarios.executions.iter().filter(|it| Some(&it.seen.thrown) == first));
    let mut by_arrow = BTreeMap::<usize, Vec<&Message<'_>>>::new();
    while let Some(message) = open.pop() {
        by_arrow.entry(message.arrow).or_default().push(message);
        open.extend(&message.beneath);
    }
    let mut guards = Guards::new();
    for (arrow, calls) in by_arrow {
        let mut spots = Vec::from_iter((0..calls[0].seen.arguments.len()).map(|at| (arrow, Some(at))));
        search(&fold(scenarios.logs.get(&arrow).cloned().unwrap_or_default()), &calls, &mut spots, &mut guards);
    }
    guards
}

/// `calls` are those that got to the pattern, and `spots` have been set in all of them by then.
fn search(pattern: &Pattern, calls: &[&Message<'_>], spots: &mut Vec<Spot>, guards: &mut Guards) {
    let parts = match pattern {
        Pattern::One(arrow) => return spots.push((*arrow, None)),
        Pattern::Sequence(parts) => return parts.iter().for_each(|part| search(part, calls, spots, guards)),
        Pattern::Loop(_) => return,
        Pattern::Alternatives(parts) => &parts[..],
        Pattern::Optional(part) => std::slice::from_ref(&**part),
    };
    for part in parts {
        let arrows = part.symbols();
        let takes = |call: &Message<'_>| call.beneath.iter().any(|inner| arrows.contains(&inner.arrow));
        // The value that was set last is the likeliest cause.
        let guard = spots.iter().rev().find_map(|&spot| deciding(spot, calls, &takes));
        search(part, &Vec::from_iter(calls.iter().copied().filter(|call| takes(call))), &mut spots.clone(), guards);
        guards.extend(guard.filter(|_| matches!(pattern, Pattern::Optional(_))).map(|guard| (arrows.clone(), guard)));
    }
}

fn deciding(spot: Spot, calls: &[&Message<'_>], takes: &dyn Fn(&Message<'_>) -> bool) -> Option<Guard> {
    let reading = |call: &&Message<'_>| {
        let value = match spot.1 {
            Some(at) => &call.seen.arguments[at],
            None => &call.beneath.iter().find(|inner| inner.arrow == spot.0)?.seen.result,
        };
        match *value {
            Datum::Unknown => None,
            Datum::Bool(truth) => Some((true, truth == takes(call))),
            ref other => Some((false, (*other != Datum::Null) == takes(call))),
        }
    };
    let (is_boolean, is_positive) = reading(calls.first()?)?;
    let is_telling = calls.iter().any(|call| takes(call)) && !calls.iter().all(|call| takes(call));
    (is_telling && calls.iter().all(|call| reading(call) == Some((is_boolean, is_positive)))).then_some(Guard {
        spot,
        is_boolean,
        is_positive,
    })
}
