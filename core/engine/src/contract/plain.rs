//! The start and the end of a *plain* call: an outermost one whose lowered clauses all hold, on a monitor that one
//! thread of the host has to itself.
//!
//! Each leaves just what the general way would, with no lock and none of its cases. So either end may go either way. If
//! anything is out of the ordinary they change nothing and give false. They ask only for fields, which can be read again.

use base::event::{Call, Datum, Object};
use base::host::{Answer, Host, Question};
use ocl::{Subject, Value};

use super::{Local, Open, Shared};
use crate::frame::{Frame, Ledger};
use crate::link::Linkage;
use crate::link::contract::{Due, Plain, Source};

/// A plain call at one of its ends.
pub(crate) struct End<'a, H: ?Sized> {
    pub linkage: &'a Linkage,
    pub plain: &'a Plain,
    pub receiver: Object,
    pub ledger: &'a mut Ledger,
    pub host: &'a mut H,
}

impl<H: Host + ?Sized> End<'_, H> {
    #[inline(always)]
    fn all_hold(&mut self, due: &[Due], values: &[Value], captured: &[Value]) -> bool {
        for it in due {
            self.ledger.working_on = Some(it.spec);
            let (slots, captured) = (&values[it.slots.clone()], &captured[it.captured.clone()]);
            let subject = Subject { receiver: Some(self.receiver), slots, captured };
            if self.linkage.is_disabled(it.spec) || !it.test.holds_by_fields(&subject, self.host) {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn count(&mut self, due: &[Due]) {
        for it in due {
            self.ledger.reached.count(it.element, 1);
            let passed = &mut self.ledger.tallies[it.spec.0 as usize].passed;
            *passed += 1;
            if *passed == 1 {
                self.ledger.note_pass(it.spec, self.linkage.compiled());
            }
        }
    }

    #[inline(always)]
    fn capture(&mut self, into: &mut Vec<Value>) -> bool {
        for &(spec, field) in &self.plain.captures {
            if self.linkage.is_disabled(spec) {
                return false;
            }
            match self.host.ask(&Question::Field { object: Some(self.receiver), field }) {
                Answer::Value(Datum::Int(whole, width)) => push(into, || Value::Int(whole, width)),
                Answer::Value(scalar @ (Datum::Real(..) | Datum::Bool(_))) => into.push(scalar.into()),
                _ => return false,
            }
        }
        true
    }
}

/// Makes the item in its place. `Vec::push` makes it on the stack first, and copying what has just been written stalls the
/// processor for about as long as a clause takes.
#[inline(always)]
pub fn push<T>(all: &mut Vec<T>, make: impl FnOnce() -> T) {
    all.extend(std::iter::once_with(make));
}

impl Local {
    #[inline(always)]
    pub fn enter_plain<H: Host + ?Sized>(
        &mut self,
        shared: &mut Shared,
        (call, arguments): (&Call<'_>, &[Datum]),
        frame: impl FnOnce() -> Frame,
        mut end: End<'_, H>,
    ) -> bool {
        let End { plain, receiver, .. } = end;
        if call.chained || !self.unborn.is_empty() || !shared.filling.is_empty() || !shared.visits.is_quiet(receiver.id)
        {
            return false;
        }
        let (values, captured) = (self.values.len(), self.captured.len());
        self.values.extend(plain.layout.iter().map(|source| match *source {
            Source::Receiver => Value::Object(receiver),
            Source::Argument(index) => match arguments.get(index) {
                Some(&Datum::Int(whole, width)) => Value::Int(whole, width),
                other => other.map_or(Value::Unknown, Value::from),
            },
            _ => Value::Null,
        }));
        let is_other = |value: &Value| matches!(value, Value::Object(object) if *object != receiver);
        let has_neighbour = plain.has_neighbours && self.values[values..].iter().any(is_other);
        if has_neighbour || !end.all_hold(&plain.entry, &self.values[values..], &[]) || !end.capture(&mut self.captured)
        {
            self.values.truncate(values);
            self.captured.truncate(captured);
            return false;
        }
        end.count(&plain.entry);
        if plain.pins {
            self.values[values..].iter().filter_map(Value::as_object).for_each(|object| end.host.pin(object.id));
        }
        let (lane, neighbours) = (end.ledger.lane, self.neighbours.len());
        let since = if plain.looks_back { shared.visits.tick_alone() } else { u64::MAX };
        let window = plain.is_visit.then(|| shared.visits.enter_alone(receiver.id, lane));
        push(&mut self.open, || Open {
            frame: frame(),
            values,
            captured,
            neighbours,
            window,
            since,
            builder: None,
            is_filling: false,
            is_unborn: false,
            is_outermost: true,
            is_excused: false,
            doubt: None,
            broken: 0,
            timer: None,
        });
        true
    }

    #[inline(always)]
    pub fn leave_plain<H: Host + ?Sized>(&mut self, shared: &mut Shared, result: &Datum, mut end: End<'_, H>) -> bool {
        let End { plain, .. } = end;
        let is_plain = |open: &&Open| {
            open.is_outermost && !open.is_excused && open.broken == 0 && open.neighbours == self.neighbours.len()
        };
        let Some(open) = self.open.last().filter(is_plain) else { return false };
        let (values, captured) = (&mut self.values[open.values..], &self.captured[open.captured..]);
        plain.outcomes.iter().for_each(|&slot| values[slot] = result.into());
        let holds = end.all_hold(&plain.exit, values, captured);
        plain.outcomes.iter().for_each(|&slot| values[slot] = Value::Null);
        if !holds {
            return false;
        }
        end.count(&plain.exit);
        if plain.pins {
            values.iter().filter_map(Value::as_object).for_each(|object| end.host.unpin(object.id));
            for value in captured.iter().filter(|value| !matches!(value, Value::Int(..))) {
                value.for_each_object(&mut |object: Object| end.host.unpin(object.id));
            }
        }
        if let Some(window) = open.window.as_ref().filter(|window| window.is_outermost) {
            shared.visits.leave_alone(window);
        }
        let (values, captured) = (open.values, open.captured);
        shorten(&mut self.values, values);
        shorten(&mut self.captured, captured);
        self.open.truncate(self.open.len() - 1);
        true
    }
}

/// `Vec::truncate`, without a call for each of the values that own nothing.
#[inline(always)]
fn shorten(values: &mut Vec<Value>, length: usize) {
    while values.len() > length {
        match values.last() {
            Some(Value::Null | Value::Int(..) | Value::Object(_)) => std::mem::forget(values.pop()),
            _ => drop(values.pop()),
        }
    }
}
