//! Finds equal elements, by hash once there are enough of them, so that operations on collections stay linear.

use std::collections::BTreeMap;
use std::sync::Arc;

use base::event::ObjectId;
use base::names::NameId;
use base::source::Span;
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{Evaluated, Run};
use crate::Value;
use crate::value::Collection;

/// Up to this many elements are simply searched.
const FEW: usize = 8;
const HASH_DEPTH: usize = 4;
/// How many collections keep their index. A loop searches only a few again and again.
const INDEXES: usize = 8;

/// What one evaluation has read and indexed. The program stands still meanwhile, and may have changed by the next.
#[derive(Default)]
pub(super) struct Seen {
    pub contents: BTreeMap<ObjectId, Arc<Collection>>,
    pub instances: BTreeMap<NameId, Value>,
    /// The most recently searched last.
    indexes: Vec<(Arc<Collection>, Index)>,
}

/// An index of a list that may grow.
#[derive(Default)]
pub(super) struct Index {
    buckets: HashMap<u64, SmallVec<[usize; 2]>>,
    indexed: usize,
    unhashable: bool,
}

/// Elements that differ, each with how often it came.
#[derive(Default)]
pub(super) struct Tally {
    pub items: Vec<Value>,
    counts: Vec<usize>,
    index: Index,
}

impl Run<'_> {
    pub fn seen(&mut self) -> &mut Seen {
        self.work.seen.get_or_insert_default()
    }

    /// The first of these positions that holds an equal value.
    fn scan(
        &mut self,
        items: &[Value],
        among: impl Iterator<Item = usize>,
        value: &Value,
        span: Span,
    ) -> Evaluated<Option<usize>> {
        self.spend(1, span)?;
        for at in among {
            if self.equal(value, &items[at], span)? {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    pub fn find(&mut self, items: &[Value], index: &mut Index, value: &Value, span: Span) -> Evaluated<Option<usize>> {
        while items.len() > FEW && index.indexed < items.len() && !index.unhashable {
            match self.hash(&items[index.indexed], HASH_DEPTH, span) {
                Some(hash) => index.buckets.entry(hash).or_default().push(index.indexed),
                None => index.unhashable = true,
            }
            index.indexed += 1;
        }
        match (index.indexed > 0 && !index.unhashable).then(|| self.hash(value, HASH_DEPTH, span)).flatten() {
            Some(hash) => self.scan(items, index.buckets.get(&hash).into_iter().flatten().copied(), value, span),
            None => self.scan(items, 0..items.len(), value, span),
        }
    }

    /// The position of the first equal element. A collection gets an index when it is searched a second time.
    pub fn locate(&mut self, collection: &Arc<Collection>, value: &Value, span: Span) -> Evaluated<Option<usize>> {
        let items = &collection.items;
        if items.len() <= FEW {
            return self.scan(items, 0..items.len(), value, span);
        }
        let indexes = &mut self.seen().indexes;
        let known = indexes.iter().position(|(known, _)| Arc::ptr_eq(known, collection));
        let mut index = known.map(|at| indexes.remove(at).1);
        let found = match &mut index {
            Some(index) => self.find(items, index, value, span),
            None => self.scan(items, 0..items.len(), value, span),
        };
        let indexes = &mut self.seen().indexes;
        indexes.drain(..indexes.len().saturating_sub(INDEXES));
        indexes.push((collection.clone(), index.unwrap_or_default()));
        found
    }

    /// Counts the value, and gives its position if it has come before.
    pub fn count_in(&mut self, tally: &mut Tally, value: &Value, span: Span) -> Evaluated<Option<usize>> {
        let found = self.find(&tally.items, &mut tally.index, value, span)?;
        match found {
            Some(at) => tally.counts[at] += 1,
            None => {
                self.room_for(tally.items.len() + 1, span)?;
                tally.items.push(value.clone());
                tally.counts.push(1);
            }
        }
        Ok(found)
    }

    pub fn tally<'v>(&mut self, items: impl IntoIterator<Item = &'v Value>, span: Span) -> Evaluated<Tally> {
        let mut tally = Tally::default();
        for item in items {
            self.count_in(&mut tally, item, span)?;
        }
        Ok(tally)
    }

    /// Takes one occurrence away, if there is one left.
    pub fn take_one(&mut self, tally: &mut Tally, value: &Value, span: Span) -> Evaluated<bool> {
        let found = self.find(&tally.items, &mut tally.index, value, span)?.filter(|&at| tally.counts[at] > 0);
        Ok(found.map(|at| tally.counts[at] -= 1).is_some())
    }
}
