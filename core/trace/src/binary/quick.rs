//! Reads the usual events of a binary trace straight into a [`Moment`].
//!
//! The types of the parent module define the format, but going through them builds every event twice. This reads the
//! same bytes for a call, a return or a throw whose questions are about fields and queries. It gives up on any other
//! record and on any flaw, and those types then read it or say what is wrong.

use std::sync::Arc;

use base::event::{
    Call, CallId, Datum, Event, Object, ObjectId, PlaceId, ScopeId, Sender, TaskId, ThreadId, Time, Width,
};
use base::host::Answer;
use base::types::{FieldId, MethodId, TypeId};

use crate::answers::append;
use crate::{Answers, Asked, Moment};

// The positions of the variants of `WireRecord`.
const EVENT: u8 = 1;
const CONTEXT: u8 = 2;
const LATER_CONTEXT: u8 = 3;
// And of `Value`.
const UNKNOWN: u8 = 0;
const NULL: u8 = 1;
const INT: u8 = 3;

/// Overwrites the moment with the first record of `bytes`, and gives how many bytes that takes with its length.
#[inline]
pub(crate) fn read(bytes: &[u8], moment: &mut Moment) -> Option<usize> {
    let mut outer = Bytes(bytes);
    let mut body = Bytes(outer.sized()?);
    body.context(moment)?;
    while let Some(last) = moment.arguments.last() {
        // Dropping a value takes a call, which a number has no need of.
        if matches!(last, Datum::Int(..)) {
            std::mem::forget(moment.arguments.pop())
        } else {
            drop(moment.arguments.pop())
        }
    }
    match body.byte()? {
        0 => body.call(moment)?,
        1 => match body.0 {
            [tag @ (UNKNOWN | NULL), rest @ ..] => {
                body.0 = rest;
                replace(&mut moment.bare, || Event::Return(if *tag == NULL { Datum::Null } else { Datum::Unknown }));
            }
            _ => moment.bare = Event::Return(body.value()?),
        },
        2 => moment.bare = Event::Throw(body.value()?),
        _ => return None,
    }
    let count = body.index()? as usize;
    for at in 0..count {
        body.answer(at, &mut moment.answers)?;
    }
    moment.answers.end_at(count);
    moment.overlapped.clear();
    let has_no_overlaps_and_ends = body.0 == [0];
    has_no_overlaps_and_ends.then_some(bytes.len() - outer.0.len())
}

/// Makes the event in its place. An assignment makes it on the stack while the old one is dropped, and copying what has just
/// been written stalls the processor.
#[inline(always)]
fn replace(event: &mut Event<'static>, make: impl FnOnce() -> Event<'static>) {
    if !matches!(event, Event::Call(_) | Event::Tick | Event::Return(Datum::Unknown | Datum::Null | Datum::Int(..))) {
        *event = Event::Tick;
    }
    std::mem::forget(std::mem::replace(event, make()));
}

/// A closure here would not be inlined, and would keep the position in memory.
macro_rules! optional {
    ($bytes:ident.$read:ident()) => {
        if $bytes.flag()? { Some($bytes.$read()?) } else { None }
    };
}

struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    #[inline(always)]
    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    /// Seven bits in each byte, the lowest first.
    #[inline(always)]
    fn number(&mut self) -> Option<u64> {
        let mut byte = self.byte()?;
        let (mut number, mut shift) = (u64::from(byte & 0x7f), 0);
        while byte >= 0x80 {
            (byte, shift) = (self.byte()?, shift + 7);
            if shift == 63 && byte > 1 {
                return None;
            }
            number |= u64::from(byte & 0x7f) << shift;
        }
        Some(number)
    }

    /// A number of 32 bits, which takes five bytes at most.
    #[inline(always)]
    fn index(&mut self) -> Option<u32> {
        match self.0 {
            [byte @ ..0x80, rest @ ..] => {
                self.0 = rest;
                Some((*byte).into())
            }
            before => self.number()?.try_into().ok().filter(|_| before.len() - self.0.len() <= 5),
        }
    }

    #[inline(always)]
    fn flag(&mut self) -> Option<bool> {
        self.byte().filter(|&byte| byte <= 1).map(|byte| byte == 1)
    }

    #[inline(always)]
    fn sized(&mut self) -> Option<&'a [u8]> {
        let length = self.index()? as usize;
        self.0.split_off(..length)
    }

    #[inline(always)]
    fn object(&mut self) -> Option<Object> {
        Some(Object { id: ObjectId(self.number()?), ty: TypeId(self.index()?) })
    }

    #[inline(always)]
    fn method(&mut self) -> Option<MethodId> {
        Some(MethodId { owner: TypeId(self.index()?), index: self.index()? })
    }

    #[inline(always)]
    fn width(&mut self) -> Option<Width> {
        self.byte().map(super::width)
    }

    #[inline(always)]
    fn whole(&mut self) -> Option<(i64, Width)> {
        let zigzag = self.number()?;
        Some(((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64), self.width()?))
    }

    /// Reads the bytes if they come next.
    #[inline(always)]
    fn has<const N: usize>(&mut self, bytes: [u8; N]) -> bool {
        self.0.split_first_chunk().filter(|(first, _)| **first == bytes).map(|(_, rest)| self.0 = rest).is_some()
    }

    /// Works on a copy, so that the position need not be in memory on the way that takes no call.
    #[inline(always)]
    fn value(&mut self) -> Option<Datum> {
        let mut copy = Self(self.0);
        let value = copy.any_value();
        self.0 = copy.0;
        value
    }

    #[inline(never)]
    fn any_value(&mut self) -> Option<Datum> {
        Some(match self.byte()? {
            UNKNOWN => Datum::Unknown,
            NULL => Datum::Null,
            2 => Datum::Bool(self.flag()?),
            INT => self.whole().map(|(whole, width)| Datum::Int(whole, width))?,
            4 => Datum::Real(f64::from_le_bytes(self.0.split_off(..8)?.try_into().ok()?), self.width()?),
            5 => Datum::Char(self.index()?),
            6 => Datum::Str(text(self.sized()?)?),
            7 => Datum::Object(self.object()?),
            _ => return None,
        })
    }

    #[inline(always)]
    fn context(&mut self, moment: &mut Moment) -> Option<()> {
        (moment.paused, moment.elsewhere, moment.task) = (0, 0, None);
        (moment.time, moment.call, moment.parent, moment.scope) = (None, None, None, None);
        let mut kind = self.byte()?;
        if kind == LATER_CONTEXT {
            (moment.paused, moment.elsewhere) = (self.number()?, self.number()?);
            moment.task = optional!(self.number()).map(TaskId);
            kind = self.byte()?;
        }
        if kind == CONTEXT {
            moment.time = optional!(self.number()).map(Time);
            moment.call = optional!(self.number()).map(CallId);
            moment.parent = optional!(self.number()).map(CallId);
            moment.scope = optional!(self.number()).map(ScopeId);
            kind = self.byte()?;
        }
        moment.thread = ThreadId(self.number()?);
        (kind == EVENT).then_some(())
    }

    #[inline(always)]
    fn call(&mut self, moment: &mut Moment) -> Option<()> {
        let (method, receiver) = (self.method()?, optional!(self.object()));
        for _ in 0..self.index()? {
            if !self.has([INT]) {
                moment.arguments.push(self.value()?);
                continue;
            }
            let (whole, width) = self.whole()?;
            append(&mut moment.arguments, || Datum::Int(whole, width));
        }
        let sender = match self.byte()? {
            0 => Sender::Unknown,
            1 => Sender::Object(self.object()?),
            2 => Sender::Type(TypeId(self.index()?)),
            _ => return None,
        };
        let (declared, place) = (optional!(self.index()).map(TypeId), optional!(self.index()).map(PlaceId));
        let chained = self.flag()?;
        replace(&mut moment.bare, || {
            let mut call = Call::new(method, receiver, &[]);
            (call.sender, call.declared, call.place, call.chained) = (sender, declared, place, chained);
            Event::Call(call)
        });
        Some(())
    }

    #[inline(always)]
    fn answer(&mut self, at: usize, answers: &mut Answers) -> Option<()> {
        let asked = match self.byte()? {
            0 => {
                let object = optional!(self.object());
                let field = FieldId { owner: TypeId(self.index()?), index: self.index()? };
                if self.has([0, INT]) {
                    return self.whole().map(|(whole, width)| answers.set_whole(at, object, field, whole, width));
                }
                Asked::Field(object, field)
            }
            1 => {
                let (receiver, method, mut arguments) = (self.value()?, self.method()?, Vec::new());
                for _ in 0..self.index()? {
                    arguments.push(self.value()?);
                }
                Asked::Query(receiver, method, arguments)
            }
            _ => return None,
        };
        let answer = match self.byte()? {
            0 => Answer::Value(self.value()?),
            4 => Answer::NotRecorded,
            _ => return None,
        };
        answers.set(at, asked, answer);
        Some(())
    }
}

fn text(bytes: &[u8]) -> Option<Arc<str>> {
    str::from_utf8(bytes).ok().map(Arc::from)
}
