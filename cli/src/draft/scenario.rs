//! Sorts the calls of a method's executions into arrows.
//!
//! The executions that returned make the usual path. One that threw follows that path as far as it can, and from there
//! has arrows of its own, so that what it skipped stays due for the others.

use std::collections::{BTreeMap, BTreeSet};

use seqwatch_core::ObjectId;

use super::calls::Seen;
use super::fold::Log;
use super::roles::{LeftOut, Role, drawn, roles};

/// The calls that one arrow stands for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arrow<'a> {
    /// The arrow that it lies beneath.
    pub parent: Option<usize>,
    exit: Option<Exit<'a>>,
    pub to: Role,
    pub name: &'a str,
    overload: (usize, &'a [String]),
    thrown: Option<&'a str>,
}

/// A way off the usual path, which ends in an exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Exit<'a> {
    pub fork: Fork,
    pub thrown: &'a str,
}

/// A point on the usual path, next to an arrow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fork {
    /// The exit starts with that very call, which throws.
    Before(usize),
    /// For the drafted method's own arrow, this is its start.
    After(usize),
}

/// A call, with the index of its arrow.
pub struct Message<'a> {
    pub arrow: usize,
    pub seen: &'a Seen,
    pub beneath: Vec<Message<'a>>,
}

#[derive(Default)]
pub struct Scenarios<'a> {
    /// In the order first seen, each with its first call. The first is the drafted method.
    pub arrows: Vec<(Arrow<'a>, &'a Seen)>,
    /// How many of them the usual path has.
    pub usual_arrows: usize,
    pub executions: Vec<Message<'a>>,
    /// By arrow, the sequences of arrows seen beneath it.
    pub logs: BTreeMap<usize, Log>,
    pub exits: BTreeMap<Exit<'a>, Log>,
    /// The arrows that went to several objects in one execution.
    pub varying: BTreeSet<usize>,
    index: BTreeMap<Arrow<'a>, usize>,
}

/// One execution, while its calls are sorted.
struct Walk<'w> {
    left_out: &'w LeftOut,
    roles: BTreeMap<ObjectId, Role>,
    /// By arrow, its first receiver.
    receivers: BTreeMap<usize, Option<ObjectId>>,
}

impl Walk<'_> {
    fn arrow<'a>(&self, seen: &'a Seen, parent: Option<usize>, exit: Option<Exit<'a>>) -> Arrow<'a> {
        // A constructor that threw has no object.
        let other = || Role { ty: seen.ty.clone(), number: (seen.name == "new").then_some(0) };
        let to = seen.object.and_then(|object| self.roles.get(&object).cloned()).unwrap_or_else(other);
        Arrow { parent, exit, to, name: &seen.name, overload: seen.overload(), thrown: seen.thrown.as_deref() }
    }
}

impl<'a> Scenarios<'a> {
    pub fn new(executions: &'a [Seen], depth: usize, left_out: &LeftOut) -> Self {
        // If every execution threw, one of the exceptions stands in for the return.
        let usual = executions.iter().map(|seen| &seen.thrown).min();
        let (usual, others): (Vec<_>, Vec<_>) = executions.iter().partition(|seen| Some(&seen.thrown) == usual);
        let roles = roles(&[&usual[..], &others].concat(), depth, left_out);
        let mut walks = roles.into_iter().map(|roles| Walk { left_out, roles, receivers: BTreeMap::new() });
        let mut scenarios = Self::default();
        for (seen, mut walk) in usual.into_iter().zip(&mut walks) {
            let message = scenarios.message(walk.arrow(seen, None, None), seen, depth, &mut walk);
            scenarios.executions.push(message);
        }
        scenarios.usual_arrows = scenarios.arrows.len();
        let paths = scenarios.logs.get(&0).into_iter().flatten();
        let steps = paths.flat_map(|path| [0].iter().chain(path).copied().zip(path.iter().copied())).collect();
        for (seen, mut walk) in others.into_iter().zip(walks) {
            let beneath = scenarios.leave(seen, depth, &steps, &mut walk);
            scenarios.executions.push(Message { arrow: 0, seen, beneath });
        }
        scenarios
    }

    fn message(&mut self, key: Arrow<'a>, seen: &'a Seen, depth: usize, walk: &mut Walk<'_>) -> Message<'a> {
        let arrow = *self.index.entry(key.clone()).or_insert(self.arrows.len());
        if arrow == self.arrows.len() {
            self.arrows.push((key, seen));
        }
        if *walk.receivers.entry(arrow).or_insert(seen.object) != seen.object {
            self.varying.insert(arrow);
        }
        let beneath: Vec<_> = drawn(seen, depth, walk.left_out)
            .map(|call| self.message(walk.arrow(call, Some(arrow), None), call, depth - 1, walk))
            .collect();
        self.logs.entry(arrow).or_default().insert(beneath.iter().map(|inner| inner.arrow).collect());
        Message { arrow, seen, beneath }
    }

    /// The calls of an execution that threw. `steps` has the pairs of arrows that follow each other on the usual path.
    fn leave(
        &mut self,
        seen: &'a Seen,
        depth: usize,
        steps: &BTreeSet<(usize, usize)>,
        walk: &mut Walk<'_>,
    ) -> Vec<Message<'a>> {
        let (mut calls, mut messages) = (drawn(seen, depth, walk.left_out).peekable(), Vec::<Message<'_>>::new());
        let fork = loop {
            let last = messages.last().map_or(0, |message| message.arrow);
            let Some(&call) = calls.peek() else { break Fork::After(last) };
            let key = walk.arrow(call, Some(0), None);
            let step = |key: &Arrow<'a>| self.index.get(key).copied().filter(|&next| steps.contains(&(last, next)));
            if step(&key).is_none() {
                break step(&Arrow { thrown: None, ..key }).map_or(Fork::After(last), Fork::Before);
            }
            messages.push(self.message(key, call, depth - 1, walk));
            calls.next();
        };
        let exit = Exit { fork, thrown: seen.thrown.as_deref().unwrap_or_default() };
        let rest: Vec<_> =
            calls.map(|call| self.message(walk.arrow(call, Some(0), Some(exit)), call, depth - 1, walk)).collect();
        self.exits.entry(exit).or_default().insert(rest.iter().map(|message| message.arrow).collect());
        messages.extend(rest);
        messages
    }
}
