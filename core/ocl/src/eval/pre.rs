//! Takes the values of `@pre` when a call starts, and uses them when it ends.

use base::host::Answer;
use base::names::NameId;
use base::source::Span;

use super::contents::unanswered;
use super::loops::companion;
use super::navigate::Use;
use super::walk::{held, read};
use super::{Evaluated, Run};
use crate::CollectionKind::{Map, Sequence};
use crate::member::View;
use crate::tree::{Binder, Capture, Captured, Kind, Node, Receiver};
use crate::value::Collection;
use crate::{Fault, FaultKind, MemberSite, Value};

fn sequence(items: Vec<Value>) -> Value {
    Collection::new(Sequence, items, Vec::new(), None).into()
}

impl Run<'_> {
    pub fn capture(&mut self, capture: &Capture, into: &mut Vec<Value>) {
        let kept = |result: Evaluated| result.unwrap_or_else(Value::Fault);
        match capture {
            Capture::Value { captured, copies, .. } if captured.keys.is_empty() => {
                into.push(kept(self.take(&captured.source, *copies)));
            }
            Capture::Value { captured, locals, copies } => into.push(kept(self.table(captured, locals, *copies))),
            Capture::Member(node) => {
                let (receiver, result) =
                    self.take_member(node).unwrap_or_else(|fault| (Value::Fault(fault), Value::Unknown));
                into.extend([receiver, result]);
            }
            Capture::Instances { class, site, span, this } => {
                into.push(kept(self.take_instances(*class, *site, *span)));
                let is_unborn = this.is_some_and(|slot| matches!(self.slots.get(slot), Some(Value::Null)));
                into.push(this.filter(|_| is_unborn).map_or(Value::Null, Value::from));
            }
        }
        self.work.locals.clear();
    }

    fn take(&mut self, source: &Node, copies: bool) -> Evaluated {
        let value = self.value(source)?;
        if copies { self.copy(value, &mut Vec::new(), source) } else { Ok(value) }
    }

    /// For `x@pre.m()`: `x`, and the result if it has to be taken now.
    fn take_member(&mut self, node: &Node) -> Evaluated<(Value, Value)> {
        let Kind::Member(access) = &node.kind else { return Ok((Value::Unknown, Value::Unknown)) };
        let Receiver::Value(source) = &access.receiver else { return Ok((Value::Unknown, Value::Unknown)) };
        let receiver = self.value(source)?;
        let is_collection = receiver.as_object().is_some_and(|object| self.kind_of(object).is_some());
        if !(is_collection && access.taken_at_entry.is_some() && self.has_member(&receiver, access)) {
            return Ok((self.copy(receiver, &mut Vec::new(), source)?, Value::Unknown));
        }
        let result = self.values(access.arguments.as_deref().unwrap_or_default()).and_then(|arguments| {
            let result = self.navigate(&receiver, View::Object, Use { access, node, arguments: &arguments })?;
            self.copy(result, &mut Vec::new(), node)
        });
        Ok((receiver, held(result)?))
    }

    /// A map from the locals' values to the value that was taken, in the order of the keys' fingerprints.
    fn table(&mut self, captured: &Captured, binders: &[Binder], copies: bool) -> Evaluated {
        let mut rows = Vec::new();
        self.rows(binders, &mut |run| {
            run.room_for(rows.len() + 1, captured.source.span)?;
            rows.push((run.key(captured), held(run.take(&captured.source, copies))?));
            Ok(())
        })?;
        rows.sort_by_cached_key(|(key, _)| key.fingerprint());
        let (keys, values) = rows.into_iter().unzip();
        Ok(Collection::new(Map, keys, values, None).into())
    }

    fn key(&self, captured: &Captured) -> Value {
        match captured.keys[..] {
            [only] => self.local(only).clone(),
            _ => sequence(captured.keys.iter().map(|&local| self.local(local).clone()).collect()),
        }
    }

    /// Calls `row` with each combination of values that the binders give their locals.
    fn rows(&mut self, mut binders: &[Binder], row: &mut dyn FnMut(&mut Self) -> Evaluated<()>) -> Evaluated<()> {
        while let Some(binder) = binders.split_off_first() {
            let value = match binder {
                Binder::Value(node) => held(self.value(node))?,
                Binder::Unused | Binder::Companion => Value::Unknown,
                Binder::Each(node) => {
                    // An outer loop's guard may be what keeps the clause from ever asking for these rows.
                    let Value::Collection(source) = held(self.value(node))? else { return Ok(()) };
                    let paired = matches!(binders.first(), Some(Binder::Companion));
                    return (0..source.items.len()).try_for_each(|at| {
                        self.spend(1, node.span)?;
                        self.scoped(|run| {
                            run.work.locals.push(source.items[at].clone());
                            run.work.locals.extend(paired.then(|| companion(&source, at)));
                            run.rows(&binders[usize::from(paired)..], row)
                        })
                    });
                }
            };
            self.work.locals.push(value);
        }
        row(self)
    }

    #[inline]
    pub fn recall(&mut self, captured: &Captured, node: &Node) -> Evaluated {
        if self.work.at_entry {
            return self.value(&captured.source);
        }
        let value = read(self.captured.get(captured.cell).unwrap_or(&Value::Unknown), node);
        match value {
            Ok(Value::Collection(table)) if !captured.keys.is_empty() => self.look_up(&table, captured, node),
            _ => value,
        }
    }

    #[inline(never)]
    fn look_up(&mut self, table: &Collection, captured: &Captured, node: &Node) -> Evaluated {
        let key = self.key(captured);
        let first = table.items.partition_point(|row| row.fingerprint() < key.fingerprint());
        let mut alike = table.items[first..].iter().take_while(|row| row.fingerprint() == key.fingerprint());
        match alike.position(|row| *row == key) {
            Some(at) => read(&table.values[first + at], node),
            None => {
                let message = format!(
                    "`{}` was not taken for {}, which came after the call started",
                    node.words,
                    self.show(&key)
                );
                let help = String::from("go through what was there at entry, as in `items@pre->forAll(…)`");
                Err(Fault::new(FaultKind::NotRecorded, node.span, message).with_help(help))
            }
        }
    }

    /// The sorted ids of the instances. They are only numbers, so nothing is kept alive for them.
    fn take_instances(&mut self, class: Option<NameId>, site: MemberSite, span: Span) -> Evaluated {
        let inferred = self.resolver.site(site).class.get().filter(|&&ty| self.resolver.is_counted(ty));
        let Some(found) = class.map(|name| self.class(name)).or(inferred.copied().map(Ok)) else {
            let help = String::from("say which, as in `x.oclAsType(Order).oclIsNew()`");
            return Err(Fault::invalid(span, "`oclIsNew` needs to know the object's class beforehand").with_help(help));
        };
        let instances = match found {
            Ok(ty) => self.instances(ty, span)?,
            // A class that is not loaded has no instances yet.
            Err(Answer::Failed(_)) => Vec::new(),
            Err(other) => return Err(unanswered(other, span, "the class for `oclIsNew`")),
        };
        let mut ids: Vec<i64> = instances.iter().filter_map(|it| Some(it.as_object()?.id.0 as i64)).collect();
        ids.sort_unstable();
        Ok(sequence(ids.into_iter().map(Value::from).collect()))
    }

    #[inline(never)]
    pub fn is_new(&mut self, source: &Node, cell: usize) -> Evaluated {
        let value = self.value(source)?;
        let object = value.as_object().ok_or_else(|| self.unfit(source, &value, "an object"))?;
        // A constructor's object is on the heap before the constructor starts.
        if let Some(Value::Int(slot, _)) = self.captured.get(cell + 1)
            && self.slots.get(*slot as usize) == Some(&value)
        {
            return Ok(true.into());
        }
        let before = read(self.captured.get(cell).unwrap_or(&Value::Unknown), source)?;
        let ids = self.need_collection(&before, source)?;
        Ok(ids.items.binary_search_by_key(&(object.id.0 as i64), |id| id.fingerprint() as i64).is_err().into())
    }
}
