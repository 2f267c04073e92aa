//! The operations that only maps have, or that mean something else on a map.

use std::sync::Arc;

use base::source::Span;

use super::index::{Index, Tally};
use super::walk::invalid;
use super::{Evaluated, Run};
use crate::operation::Operation;
use crate::tree::Node;
use crate::value::Collection;
use crate::{CollectionKind, Value};

fn entries(map: &Collection) -> impl Iterator<Item = (&Value, &Value)> {
    map.items.iter().zip(&map.values)
}

impl Run<'_> {
    /// `None` if the operation is that of the map's keys.
    pub fn on_map(
        &mut self,
        operation: Operation,
        map: &Arc<Collection>,
        arguments: &[Value],
        node: &Node,
    ) -> Evaluated<Option<Value>> {
        let span = node.span;
        Ok(Some(match (operation, arguments) {
            (Operation::Keys, _) => self.make(CollectionKind::Set, map.items.clone(), span)?,
            (Operation::Values, _) => self.make(CollectionKind::Bag, map.values.clone(), span)?,
            (Operation::At, [key]) => match self.locate(map, key, span)? {
                Some(at) => map.values[at].clone(),
                None => return Err(invalid(node, format_args!("finds no key {}", self.show(key)))),
            },
            (Operation::Includes | Operation::Excludes, [key, value]) => {
                (self.has_entry(map, key, value, span)? == (operation == Operation::Includes)).into()
            }
            (Operation::IncludesValue | Operation::ExcludesValue, [value]) => {
                let values = Arc::new(Collection::new(CollectionKind::Bag, map.values.clone(), Vec::new(), None));
                (self.locate(&values, value, span)?.is_some() == (operation == Operation::IncludesValue)).into()
            }
            (Operation::IncludesMap | Operation::ExcludesMap, [other]) => {
                let other = self.need_map(other, node)?;
                let wanted = if operation == Operation::IncludesMap { other.items.len() } else { 0 };
                (self.entries_found(&other, map, span)? == wanted).into()
            }
            (Operation::Including, [key, value]) => self.make_map(entries(map).chain([(key, value)]), node)?,
            (Operation::Including, _) => return Err(invalid(node, "needs a key and its value")),
            (Operation::IncludingMap, [other]) => {
                let other = self.need_map(other, node)?;
                self.make_map(entries(map).chain(entries(&other)), node)?
            }
            (Operation::Excluding, [key, value]) => self.filter(map, node, |run, at| {
                Ok(!(run.equal(key, &map.items[at], span)? && run.equal(value, &map.values[at], span)?))
            })?,
            (Operation::ExcludingMap, [other]) => {
                let other = self.need_map(other, node)?;
                self.filter(map, node, |run, at| Ok(!run.has_entry(&other, &map.items[at], &map.values[at], span)?))?
            }
            _ => return Ok(None),
        }))
    }

    fn need_map(&mut self, value: &Value, node: &Node) -> Evaluated<Arc<Collection>> {
        let map = self.contents_of(value, node)?.filter(|map| map.kind == CollectionKind::Map);
        map.ok_or_else(|| self.needs(node, "a map", value))
    }

    fn has_entry(&mut self, map: &Arc<Collection>, key: &Value, value: &Value, span: Span) -> Evaluated<bool> {
        self.locate(map, key, span)?.map_or(Ok(false), |at| self.equal(value, &map.values[at], span))
    }

    /// How many of one map's entries the other has.
    pub fn entries_found(&mut self, one: &Collection, other: &Collection, span: Span) -> Evaluated<usize> {
        let mut index = Index::default();
        entries(one).try_fold(0, |count, (key, value)| match self.find(&other.items, &mut index, key, span)? {
            Some(at) => Ok(count + usize::from(self.equal(value, &other.values[at], span)?)),
            None => Ok(count),
        })
    }

    /// A key that comes again keeps its place and takes the later value.
    pub fn make_map<'v>(&mut self, entries: impl Iterator<Item = (&'v Value, &'v Value)>, node: &Node) -> Evaluated {
        let (mut keys, mut values) = (Tally::default(), Vec::new());
        for (key, value) in entries {
            match self.count_in(&mut keys, key, node.span)? {
                Some(at) => values[at] = value.clone(),
                None => values.push(value.clone()),
            }
        }
        self.admit(Collection::new(CollectionKind::Map, keys.items, values, None).into(), node.span)
    }
}
