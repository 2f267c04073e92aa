//! The operations that evaluate a body for each element.

use std::cmp::Ordering;

use super::index::Tally;
use super::logic::{Truth, is_cut_off, truth_value, undecided};
use super::walk::{held, invalid};
use super::{Evaluated, Run};
use crate::Value;
use crate::operation::Loop;
use crate::tree::{Iteration, Node};
use crate::value::Collection;

/// The `v` of `k <- v` at an index: a map's value, or else the position.
pub(super) fn companion(source: &Collection, at: usize) -> Value {
    source.values.get(at).cloned().unwrap_or_else(|| (at + 1).into())
}

impl Run<'_> {
    #[inline(never)]
    pub fn iterate(&mut self, iteration: &Iteration, node: &Node) -> Evaluated {
        let source = self.collection(&iteration.source)?;
        match iteration.kind {
            Loop::ForAll => truth_value(self.quantify(iteration, &source, 0, false)),
            Loop::Exists => truth_value(self.quantify(iteration, &source, 0, true)),
            Loop::Select | Loop::Reject => self.select(iteration, &source, node),
            Loop::One | Loop::Any => self.pick(iteration, &source, node),
            Loop::Collect | Loop::CollectNested => self.collect(iteration, &source, node),
            Loop::IsUnique => self.is_unique(iteration, &source, node),
            Loop::SortedBy => self.sorted_by(iteration, &source, node),
            Loop::Closure => self.closure(iteration, &source, node),
            Loop::Iterate => self.accumulate(iteration, &source),
        }
    }

    /// Does `work` with the next variable bound to an element. Its facts are kept only if it fails.
    #[inline]
    fn with<T>(
        &mut self,
        iteration: &Iteration,
        source: &Collection,
        at: usize,
        work: impl FnOnce(&mut Self) -> Evaluated<T>,
    ) -> Evaluated<T> {
        let (before, outer) = (self.mark(), self.work.locals.len());
        self.enter(iteration, 0, source, at)?;
        let result = work(self);
        self.work.locals.truncate(outer);
        if result.is_ok() {
            self.forget(before..self.mark());
        }
        result
    }

    fn enter(&mut self, iteration: &Iteration, variable: usize, source: &Collection, at: usize) -> Evaluated<()> {
        self.spend(1, iteration.body.span)?;
        self.note(iteration.variables[variable].0.as_deref().unwrap_or("the element"), &source.items[at]);
        self.work.locals.push(source.items[at].clone());
        self.work.locals.extend(iteration.companion.as_ref().map(|_| companion(source, at)));
        Ok(())
    }

    /// `forAll` or `exists`, which stop at the first body that is `decisive`.
    #[inline(never)]
    fn quantify(&mut self, iteration: &Iteration, source: &Collection, variable: usize, decisive: bool) -> Truth {
        let (start, outer) = (self.mark(), self.work.locals.len());
        let mut so_far = Ok(Some(!decisive));
        for at in 0..source.items.len() {
            let before = self.mark();
            self.enter(iteration, variable, source, at)?;
            let truth = if variable + 1 < iteration.variables.len() {
                self.quantify(iteration, source, variable + 1, decisive)
            } else {
                self.truth(&iteration.body)
            };
            self.work.locals.truncate(outer);
            if truth == Ok(Some(decisive)) || is_cut_off(&truth) {
                self.forget(start..before);
                return truth;
            } else if truth == Ok(Some(!decisive)) || so_far != Ok(Some(!decisive)) {
                self.forget(before..self.mark());
            }
            so_far = undecided(so_far, truth);
        }
        so_far
    }

    fn holds(&mut self, iteration: &Iteration, source: &Collection, at: usize) -> Evaluated<bool> {
        self.with(iteration, source, at, |run| run.condition(&iteration.body))
    }

    fn body(&mut self, iteration: &Iteration, source: &Collection, at: usize) -> Evaluated {
        self.with(iteration, source, at, |run| run.value(&iteration.body))
    }

    #[inline(never)]
    fn select(&mut self, iteration: &Iteration, source: &Collection, node: &Node) -> Evaluated {
        self.filter(source, node, |run, at| Ok(run.holds(iteration, source, at)? == (iteration.kind == Loop::Select)))
    }

    #[inline(never)]
    fn pick(&mut self, iteration: &Iteration, source: &Collection, node: &Node) -> Evaluated {
        let (mut first, mut count) = (None, 0usize);
        for (at, item) in source.items.iter().enumerate() {
            if self.holds(iteration, source, at)? {
                first = first.or(Some(item));
                count += 1;
            }
        }
        if iteration.kind == Loop::Any {
            return first.cloned().ok_or_else(|| invalid(node, "finds no such element"));
        }
        self.note("the number that fit", &count.into());
        Ok((count == 1).into())
    }

    #[inline(never)]
    fn collect(&mut self, iteration: &Iteration, source: &Collection, node: &Node) -> Evaluated {
        let mut results = Vec::with_capacity(source.items.len());
        for at in 0..source.items.len() {
            match self.body(iteration, source, at)? {
                result if iteration.kind == Loop::Collect => self.flatten(result, &mut results, node)?,
                result => results.push(result),
            }
        }
        self.make(source.kind.collected(), results, node.span)
    }

    #[inline(never)]
    fn is_unique(&mut self, iteration: &Iteration, source: &Collection, node: &Node) -> Evaluated {
        let (mut keys, mut repeat) = (Tally::default(), None);
        for at in 0..source.items.len() {
            let key = self.body(iteration, source, at)?;
            if repeat.is_none() {
                repeat = self.count_in(&mut keys, &key, node.span)?.map(|first| (first, at, key));
            }
        }
        let Some((first, second, key)) = repeat else { return Ok(true.into()) };
        self.note("one element", &source.items[first]);
        self.note("another", &source.items[second]);
        self.note("what both give", &key);
        Ok(false.into())
    }

    /// A merge sort of our own, because the program's `compareTo` may fail, or be no order at all.
    #[inline(never)]
    fn sorted_by(&mut self, iteration: &Iteration, source: &Collection, node: &Node) -> Evaluated {
        let size = source.items.len();
        let keys: Vec<Value> = (0..size).map(|at| self.body(iteration, source, at)).collect::<Evaluated<_>>()?;
        if keys.contains(&Value::Null) {
            return Err(invalid(node, "sorts by a null"));
        }
        let mut order: Vec<usize> = (0..size).collect();
        for width in (0..usize::BITS).map(|power| 1usize << power).take_while(|&width| width < size) {
            let mut merged = Vec::with_capacity(size);
            for pair in order.chunks(2 * width) {
                let (mut left, mut right) = pair.split_at(width.min(pair.len()));
                while let (Some(&a), Some(&b)) = (left.first(), right.first()) {
                    let swaps = self.order(&keys[a], &keys[b], node.span)? == Some(Ordering::Greater);
                    merged.extend(if swaps { &mut right } else { &mut left }.split_off_first());
                }
                merged.extend(left.iter().chain(right));
            }
            self.spend(size / 4, node.span)?;
            order = merged;
        }
        self.make(source.kind.sorted(), order.into_iter().map(|at| source.items[at].clone()).collect(), node.span)
    }

    /// The source and all that the body reaches from it, depth first.
    #[inline(never)]
    fn closure(&mut self, iteration: &Iteration, source: &Collection, node: &Node) -> Evaluated {
        let mut reached = Tally::default();
        let mut pending: Vec<Value> = source.items.iter().rev().cloned().collect();
        while let Some(item) = pending.pop() {
            if item != Value::Null && self.count_in(&mut reached, &item, node.span)?.is_none() {
                let next = self.body(iteration, &Collection::new(source.kind, [item].into(), Vec::new(), None), 0)?;
                match self.nested_contents(&next, node)? {
                    Some(all) => pending.extend(all.items.iter().rev().cloned()),
                    None => pending.push(next),
                }
                self.room_for(pending.len() / 8, node.span)?;
            }
        }
        self.make(source.kind.closed(), reached.items, node.span)
    }

    #[inline(never)]
    fn accumulate(&mut self, iteration: &Iteration, source: &Collection) -> Evaluated {
        let mut total =
            iteration.accumulator.as_ref().map_or(Ok(Value::Null), |start| held(self.value(&start.value)))?;
        for at in 0..source.items.len() {
            total = self.with(iteration, source, at, |run| {
                run.work.locals.push(total);
                held(run.value(&iteration.body))
            })?;
        }
        if let Value::Fault(fault) = total { Err(fault) } else { Ok(total) }
    }
}
