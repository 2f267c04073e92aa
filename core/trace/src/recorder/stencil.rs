//! Turns the entries of a tape straight into the records of a binary trace.
//!
//! Making a [`Moment`](crate::Moment) of each and handing that to `binary.rs` takes several times as long as the call that
//! it records. So the bytes that a form fixes are worked out once, and only the values are put between them. This repeats
//! a part of the format, and a test holds the two ways to the same bytes.

use base::event::Datum;

use super::form::Form;
use super::tape::{Cursor, Heading, Tape};

// The positions of variants in `binary.rs`.
const EVENT: u8 = 1;
const LATER_CONTEXT: u8 = 3;
const CALL: u64 = 0;
const RETURN: u8 = 1;
const ASKED_FIELD: u8 = 0;
const ASKED_CALLER: u64 = 7;
const ANSWER_VALUE: u64 = 0;
const ANSWER_TYPE: u64 = 2;
const SENDER_OBJECT: u8 = 1;
const SENDER_TYPE: u8 = 2;
const NULL: u8 = 1;
const BOOL: u8 = 2;
const INT: u8 = 3;
const REAL: u8 = 4;
const CHAR: u8 = 5;
const TEXT: u8 = 6;
const OBJECT: u8 = 7;

/// No word of a tape comes to more bytes than this. The worst is a field with large ids, at 2 words for 44 bytes.
const BYTES_PER_WORD: usize = 24;

/// Some varints. Its size is fixed so that a copy is two instructions, and no call.
#[derive(Clone, Copy)]
struct Piece {
    bytes: [u8; 32],
    length: usize,
}

impl Piece {
    fn of(numbers: impl IntoIterator<Item = u64>) -> Self {
        let mut bytes = [0; 32];
        let mut out = Pen { bytes: &mut bytes, at: 0, last_type: 0 };
        numbers.into_iter().for_each(|number| out.varint(number));
        Self { length: out.at, bytes }
    }
}

pub(super) struct Stencil {
    pub form: Form,
    /// Up to the receiver's id.
    method: Piece,
    /// From there to the arguments.
    receiver: Piece,
    /// From the sender to the fields.
    site: Piece,
    /// For each field, from the receiver's id to the value.
    fields: Box<[Piece]>,
    last_type: u32,
}

impl Stencil {
    pub fn new(form: Form) -> Self {
        let (route, count) = (form.route, form.fields.len() as u64);
        let option = |number: Option<u32>| [number.is_some().into()].into_iter().chain(number.map(u64::from));
        let receiver = route.receiver.map(|ty| u64::from(ty.0));
        let caller = form.tells_caller.then_some([ASKED_CALLER, ANSWER_TYPE, route.caller.0.into()]);
        let site = option(route.declared.map(|ty| ty.0)).chain(option(route.place.map(|place| place.0)));
        let site = site.chain([false.into(), count + u64::from(form.tells_caller)]).chain(caller.into_iter().flatten());
        let fields = form.fields.iter().map(|field| {
            Piece::of(receiver.into_iter().chain([field.owner.0.into(), field.index.into(), ANSWER_VALUE]))
        });
        let types = [route.receiver, route.declared].into_iter().flatten().chain([route.method.owner, route.caller]);
        Self {
            method: Piece::of([
                CALL,
                route.method.owner.0.into(),
                route.method.index.into(),
                receiver.is_some().into(),
            ]),
            receiver: Piece::of(receiver.into_iter().chain([form.arity as u64])),
            site: Piece::of(site),
            fields: fields.collect(),
            last_type: types.map(|ty| ty.0).max().unwrap_or_default(),
            form,
        }
    }

    /// Reads the values of an entry, and writes its record with the length in front.
    #[inline(always)]
    pub fn write(&self, thread: u64, heading: Heading, cursor: &mut Cursor<'_>, out: &mut Pen<'_>) {
        let start = out.at;
        out.at += 1;
        if heading.task != 0 {
            out.put([LATER_CONTEXT, 0, 0, 1]);
            out.varint(heading.task);
        }
        out.put([EVENT]);
        out.varint(thread);
        if heading.is_return {
            out.put([RETURN]);
            out.value(cursor);
            out.varint(self.fields.len() as u64);
        } else {
            self.write_call(heading.receiver, cursor, out);
        }
        for field in &self.fields {
            out.put([ASKED_FIELD, 1]);
            out.varint(heading.receiver);
            out.piece(field);
            out.value(cursor);
        }
        // Nothing was asked about overlaps.
        out.put([0]);
        out.put_length(start);
        out.last_type = out.last_type.max(self.last_type);
    }

    #[inline(always)]
    fn write_call(&self, receiver: u64, cursor: &mut Cursor<'_>, out: &mut Pen<'_>) {
        out.piece(&self.method);
        if self.form.route.receiver.is_some() {
            out.varint(receiver);
        }
        out.piece(&self.receiver);
        let (kind, ty, id) = cursor.value();
        for _ in 0..self.form.arity {
            out.value(cursor);
        }
        if kind == Tape::OBJECT {
            out.put([SENDER_OBJECT]);
            out.varint(id);
        } else {
            out.put([SENDER_TYPE]);
        }
        out.ty(if kind == Tape::NULL { self.form.route.caller.0 } else { ty.0 });
        out.piece(&self.site);
    }
}

pub(super) struct Pen<'a> {
    bytes: &'a mut [u8],
    at: usize,
    /// The greatest id of a type that has been written.
    pub last_type: u32,
}

impl<'a> Pen<'a> {
    /// It has room for a whole tape.
    #[inline]
    pub fn new(room: &'a mut Vec<u8>) -> Self {
        room.resize(Tape::CAPACITY * BYTES_PER_WORD, 0);
        Self { bytes: room, at: 0, last_type: 0 }
    }

    #[inline]
    pub fn written(&self) -> &[u8] {
        &self.bytes[..self.at]
    }

    #[inline(always)]
    fn put<const N: usize>(&mut self, bytes: [u8; N]) {
        self.bytes[self.at..self.at + N].copy_from_slice(&bytes);
        self.at += N;
    }

    #[inline(always)]
    fn piece(&mut self, piece: &Piece) {
        self.bytes[self.at..self.at + piece.bytes.len()].copy_from_slice(&piece.bytes);
        self.at += piece.length;
    }

    #[inline(always)]
    fn varint(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.put([number as u8 | 0x80]);
            number >>= 7;
        }
        self.put([number as u8]);
    }

    #[inline(always)]
    fn ty(&mut self, ty: u32) {
        self.last_type = self.last_type.max(ty);
        self.varint(ty.into());
    }

    /// One byte was left for it at `start`, which is nearly always enough.
    #[inline(always)]
    fn put_length(&mut self, start: usize) {
        let length = self.at - start - 1;
        if length < 0x80 {
            self.bytes[start] = length as u8;
            return;
        }
        let prefix = Piece::of([length as u64]);
        self.bytes.copy_within(start + 1..self.at, start + prefix.length);
        self.bytes[start..][..prefix.length].copy_from_slice(&prefix.bytes[..prefix.length]);
        self.at += prefix.length - 1;
    }

    #[inline(always)]
    fn value(&mut self, cursor: &mut Cursor<'_>) {
        let (kind, ty, bits) = cursor.value();
        match kind {
            Tape::NULL => self.put([NULL]),
            Tape::BOOL => self.put([BOOL, (bits != 0).into()]),
            Tape::INT_8..=Tape::INT_64 => {
                self.put([INT]);
                self.varint(bits << 1 ^ (bits as i64 >> 63) as u64);
                self.put([8 << (kind - Tape::INT_8)]);
            }
            Tape::REAL_32 | Tape::REAL_64 => {
                self.put([REAL]);
                self.put(bits.to_le_bytes());
                self.put([32 << (kind - Tape::REAL_32)]);
            }
            Tape::CHAR => {
                self.put([CHAR]);
                self.varint((bits as u32).into());
            }
            Tape::TEXT => self.at = text(self.bytes, self.at, cursor.units(bits as usize), bits),
            _ => {
                self.put([OBJECT]);
                self.varint(bits);
                self.ty(ty.0);
            }
        }
    }
}

/// Gives the index after it. Lending it the pen would keep that out of the registers for all other values too.
#[inline(never)]
fn text(bytes: &mut [u8], at: usize, units: impl Iterator<Item = u16> + Clone, length: u64) -> usize {
    let mut out = Pen { bytes, at, last_type: 0 };
    out.put([TEXT]);
    if units.clone().all(|unit| unit < 0x80) {
        out.varint(length);
        units.for_each(|unit| out.put([unit as u8]));
    } else if let Datum::Str(text) = Datum::from_utf16(&Vec::from_iter(units)) {
        out.varint(text.len() as u64);
        text.bytes().for_each(|byte| out.put([byte]));
    }
    out.at
}
