//! Tells the calls that only ask something, and which of those a diagram can do without.

use std::collections::BTreeSet;

use seqwatch_core::{MethodDecl, ValueKind};

use super::calls::Seen;
use super::roles::LeftOut;
use super::scenario::Scenarios;
use super::{flow, guards};

pub fn is_query(method: &MethodDecl) -> bool {
    let asks = ["get", "is", "has", "to", "size", "length", "contains", "equals", "hashCode"]
        .iter()
        .any(|word| method.name.strip_prefix(word).is_some_and(|rest| !rest.starts_with(char::is_lowercase)));
    method.result.kind != ValueKind::Void && !method.writes_fields && (asks || method.parameters.is_empty())
}

/// The plain queries whose results neither flow on to another call nor decide whether one is made. If a method does
/// nothing but ask, there are none.
pub fn idle(executions: &[Seen], depth: usize) -> LeftOut {
    let scenarios = Scenarios::new(executions, depth, &LeftOut::new());
    let method = |arrow: usize| scenarios.arrows[arrow].1.method();
    let (mut needed, mut open) = (LeftOut::from([method(0)]), Vec::from_iter(executions));
    while let Some(seen) = open.pop() {
        needed.extend((!seen.is_query).then(|| seen.method()));
        open.extend(&seen.calls);
    }
    let matters = |arrow: usize| needed.contains(&method(arrow));
    let flows = flow::flows(&scenarios.executions).into_iter().filter(|(to, _)| matters(to.0)).map(|(_, from)| from);
    let guards = guards::guards(&scenarios).into_iter().filter(|(arrows, _)| arrows.iter().any(|&it| matters(it)));
    let sources = flows.chain(guards.map(|(_, guard)| guard.spot)).filter(|spot| spot.1.is_none());
    // A value that a getter only passes up is drawn where the caller gets it.
    let parents = |arrow: usize| std::iter::successors(Some(arrow), |&it| scenarios.arrows[it].0.parent);
    let is_outermost = |&arrow: &usize| parents(arrow).nth(1).is_none_or(matters);
    let used = BTreeSet::from_iter(sources.flat_map(|spot| parents(spot.0).find(is_outermost)).map(method));
    let all = BTreeSet::from_iter((1..scenarios.arrows.len()).map(method));
    let idle = LeftOut::from_iter(all.iter().filter(|it| !needed.contains(it) && !used.contains(it)).cloned());
    if idle.len() < all.len() { idle } else { LeftOut::new() }
}
