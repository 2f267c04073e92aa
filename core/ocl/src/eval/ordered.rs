//! The operations of sequences and ordered sets. Positions count from 1.

use std::sync::Arc;

use super::walk::invalid;
use super::{Evaluated, Run};
use crate::Value;
use crate::operation::Operation;
use crate::tree::Node;
use crate::value::Collection;

impl Run<'_> {
    pub fn on_ordered(
        &mut self,
        operation: Operation,
        source: &Arc<Collection>,
        arguments: &[Value],
        node: &Node,
    ) -> Evaluated {
        use Operation::{Append, AppendAll, At, First, IndexOf, InsertAt, Last, Prepend, PrependAll, Reverse, Slice};
        let (items, kind) = (&source.items, source.kind);
        let known = [Append, AppendAll, At, First, IndexOf, InsertAt, Last, Prepend, PrependAll, Reverse, Slice];
        if !known.contains(&operation) {
            return Err(invalid(node, format_args!("needs a Map, not a {}", kind.name())));
        } else if !kind.is_ordered() {
            let help = String::from("`->asSequence()` puts the elements in the order in which they come");
            return Err(invalid(node, format_args!("needs an order, and a {} has none", kind.name())).with_help(help));
        }
        let empty = || invalid(node, "has no element to give");
        match (operation, arguments) {
            (First, _) => items.first().cloned().ok_or_else(empty),
            (Last, _) => items.last().cloned().ok_or_else(empty),
            (At, [at]) => Ok(items[self.position(at, items.len(), node)?].clone()),
            (IndexOf, [item]) => match self.locate(source, item, node.span)? {
                Some(at) => Ok((at + 1).into()),
                None => Err(invalid(node, format_args!("finds no {}", self.show(item)))),
            },
            (Slice, [first, last]) => {
                let (first, last) = (self.position(first, items.len(), node)?, self.position(last, items.len(), node)?);
                let part = items.get(first..=last).filter(|part| !part.is_empty());
                self.make(kind, part.ok_or_else(|| invalid(node, "ends before it starts"))?.into(), node.span)
            }
            (Append | Prepend, _) => {
                self.insert(source, arguments, |_, size| Ok(if operation == Append { size } else { 0 }), node)
            }
            (InsertAt, [at, _]) => {
                self.insert(source, &arguments[1..], |run, size| run.position(at, size + 1, node), node)
            }
            (AppendAll | PrependAll, [other]) => {
                let other = self.need_collection(other, node)?;
                self.insert(source, &other.items, |_, size| Ok(if operation == AppendAll { size } else { 0 }), node)
            }
            _ => self.make(kind, items.iter().rev().cloned().collect(), node.span),
        }
    }

    /// An ordered set first loses the elements that come in, and `place` is given the size that is left.
    fn insert(
        &mut self,
        source: &Collection,
        new: &[Value],
        place: impl FnOnce(&mut Self, usize) -> Evaluated<usize>,
        node: &Node,
    ) -> Evaluated {
        let (mut items, mut new) = (Vec::with_capacity(source.items.len() + new.len()), new.to_vec());
        if source.kind.is_unique() {
            new = self.tally(&new, node.span)?.items;
            let mut index = Default::default();
            for item in &source.items {
                items.extend(self.find(&new, &mut index, item, node.span)?.is_none().then(|| item.clone()));
            }
        } else {
            items.extend_from_slice(&source.items);
        }
        let at = place(self, items.len())?;
        items.splice(at..at, new);
        self.make(source.kind, items, node.span)
    }

    /// The index, from 0, of a position among `size` places.
    pub fn position(&mut self, value: &Value, size: usize, node: &Node) -> Evaluated<usize> {
        match value {
            Value::Int(at, _) if (1..=size as i64).contains(at) => Ok(*at as usize - 1),
            Value::Int(at, _) if size == 0 => {
                Err(invalid(node, format_args!("asks for position {at}, and there is none")))
            }
            Value::Int(at, _) => Err(invalid(node, format_args!("asks for position {at}, outside 1..{size}"))),
            _ => Err(self.needs(node, "a position", value)),
        }
    }
}
