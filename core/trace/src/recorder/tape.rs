//! The memory in which a host's thread writes down calls by itself, without calling the recorder.
//!
//! A call that no spec has work at needs no monitor, and all but its values is known ahead: that is its
//! [`Form`](super::Form). The thread appends the values to its [`Tape`], and takes a place in the trace from the counter on the
//! [`Board`]. Whoever next writes the trace merges the tapes with the other events by their places.
//!
//! An entry is these words:
//!
//! | Words | Hold |
//! |---|---|
//! | 1 | Its place |
//! | 1 | The number of its form times two, plus 1 for a return |
//! | 1 | The task, or 0 |
//! | 1 | The receiver's id, or 0 |
//! | | The values: a call's sender and arguments or a return's result, and then the form's fields |
//!
//! A value is a word with its [kind](Tape::NULL), plus 256 times its type if it has one, and then a word with its bits or
//! id. A text has its length there, and goes on with four UTF-16 units to the word.
//!
//! To add an entry, the thread
//!
//! 1. checks that [`Tape::EPOCH`] equals [`Board::EPOCH`];
//! 2. reads [`Board::NEXT_PLACE`], checks that the receiver's word of [`Board::READERS`] is 0, and reads the fields;
//! 3. raises the counter by compare-and-swap, and goes back to 2 if that fails, so that no event comes between the
//!    fields and their place;
//! 4. moves [`Tape::END`] past the entry, and keeps [`Tape::OPEN`] up to date.
//!
//! Where a check fails it feeds the event as usual, which is always allowed.

use std::sync::atomic::{AtomicU64, Ordering};

use base::event::{Datum, Object, ObjectId, ThreadId, Width};
use base::types::TypeId;

fn zeros(count: usize) -> Box<[AtomicU64]> {
    (0..count).map(|_| AtomicU64::new(0)).collect()
}

/// The words that all threads share.
pub struct Board(Box<[AtomicU64]>);

impl Board {
    /// The place of the next event.
    pub const NEXT_PLACE: usize = 16;
    /// It goes up with each change that an entry could not tell of.
    pub const EPOCH: usize = 32;
    /// From here on, by id modulo [`CELLS`](Self::CELLS), how many events that are being fed read such an object's fields.
    pub const READERS: usize = 48;
    pub const CELLS: usize = 256;

    pub fn words(&self) -> &[AtomicU64] {
        &self.0
    }

    pub(super) fn epoch(&self) -> u64 {
        self.0[Self::EPOCH].load(Ordering::Acquire)
    }

    pub(super) fn next_place(&self) -> &AtomicU64 {
        &self.0[Self::NEXT_PLACE]
    }

    /// Has each thread feed its next event, and ask for its forms again. A host calls it when another test is running.
    pub fn advance_epoch(&self) {
        self.0[Self::EPOCH].fetch_add(1, Ordering::AcqRel);
    }

    /// Keeps the object's calls off the tapes until the result is dropped.
    pub(super) fn read(&self, object: ObjectId) -> Reading<'_> {
        let readers = &self.0[Self::READERS + object.0 as usize % Self::CELLS];
        readers.fetch_add(1, Ordering::SeqCst);
        Reading(readers)
    }
}

impl Default for Board {
    fn default() -> Self {
        let board = Self(zeros(Self::READERS + Self::CELLS));
        board.advance_epoch();
        board
    }
}

pub(super) struct Reading<'a>(&'a AtomicU64);

impl Drop for Reading<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Release);
    }
}

/// The words of one thread.
pub struct Tape {
    pub(super) thread: ThreadId,
    words: Box<[AtomicU64]>,
}

impl Tape {
    /// The index after the last entry.
    pub const END: usize = 0;
    /// The board's epoch as of the last event that the thread fed.
    pub const EPOCH: usize = 1;
    /// How many calls on the tape are open and unknown to the monitor. Only those may end on it.
    pub const OPEN: usize = 2;
    /// From here on, the form, the task and the receiver's id of each of those, outermost first.
    pub const OPEN_CALLS: usize = 8;
    pub const MOST_OPEN: usize = 80;
    /// The index of the first entry.
    pub const START: usize = 256;
    pub const CAPACITY: usize = 8192;

    /// The kinds of value. A sender that is `NULL` is the form's caller.
    pub const NULL: u8 = 0;
    pub const BOOL: u8 = 1;
    pub const INT_8: u8 = 2;
    pub const INT_16: u8 = 3;
    pub const INT_32: u8 = 4;
    pub const INT_64: u8 = 5;
    /// It has the bits of an `f64` too.
    pub const REAL_32: u8 = 6;
    pub const REAL_64: u8 = 7;
    pub const CHAR: u8 = 8;
    pub const TEXT: u8 = 9;
    pub const OBJECT: u8 = 10;
    /// A sender that is known by its type alone.
    pub const TYPE: u8 = 11;

    pub(super) fn new(thread: ThreadId) -> Self {
        let tape = Self { thread, words: zeros(Self::CAPACITY) };
        tape.set(Self::END, Self::START as u64);
        tape
    }

    pub fn words(&self) -> &[AtomicU64] {
        &self.words
    }

    pub(super) fn set(&self, index: usize, word: u64) {
        self.words[index].store(word, Ordering::Release);
    }

    pub(super) fn get(&self, index: usize) -> u64 {
        self.words[index].load(Ordering::Acquire)
    }

    /// The entries from this index on that have been written so far.
    pub(super) fn from(&self, at: usize) -> Cursor<'_> {
        Cursor { words: &self.words[..self.get(Self::END) as usize], at }
    }
}

pub(super) struct Cursor<'a> {
    words: &'a [AtomicU64],
    pub at: usize,
}

/// What an entry has before its values.
#[derive(Clone, Copy)]
pub(super) struct Heading {
    pub form: usize,
    pub is_return: bool,
    pub task: u64,
    pub receiver: u64,
}

impl<'a> Cursor<'a> {
    /// The place of the next entry.
    #[inline]
    pub fn place(&self) -> Option<u64> {
        self.words.get(self.at).map(|word| word.load(Ordering::Relaxed))
    }

    #[inline]
    fn next<const N: usize>(&mut self) -> [u64; N] {
        let words = &self.words[self.at..][..N];
        self.at += N;
        std::array::from_fn(|index| words[index].load(Ordering::Relaxed))
    }

    #[inline]
    pub fn heading(&mut self) -> Heading {
        let [_, form, task, receiver] = self.next();
        Heading { form: (form / 2) as usize, is_return: form % 2 == 1, task, receiver }
    }

    /// The next value's kind, type and bits.
    #[inline]
    pub fn value(&mut self) -> (u8, TypeId, u64) {
        let [kind, bits] = self.next();
        (kind as u8, TypeId((kind >> 8) as u32), bits)
    }

    /// Reads on to the end of the value that [`value`](Self::value) has just begun.
    pub fn datum(&mut self, (kind, ty, bits): (u8, TypeId, u64)) -> Datum {
        match kind {
            Tape::NULL => Datum::Null,
            Tape::BOOL => Datum::Bool(bits != 0),
            Tape::INT_8 => Datum::Int(bits as i64, Width::Bits8),
            Tape::INT_16 => Datum::Int(bits as i64, Width::Bits16),
            Tape::INT_32 => Datum::Int(bits as i64, Width::Bits32),
            Tape::INT_64 => Datum::Int(bits as i64, Width::Bits64),
            Tape::REAL_32 => Datum::Real(f64::from_bits(bits), Width::Bits32),
            Tape::REAL_64 => Datum::Real(f64::from_bits(bits), Width::Bits64),
            Tape::CHAR => Datum::Char(bits as u32),
            Tape::TEXT => Datum::from_utf16(&Vec::from_iter(self.units(bits as usize))),
            Tape::OBJECT => Datum::Object(Object { id: ObjectId(bits), ty }),
            _ => Datum::Unknown,
        }
    }

    /// Takes the units of a text of this length.
    #[inline(always)]
    pub fn units(&mut self, length: usize) -> impl Iterator<Item = u16> + Clone + use<'a> {
        let words = &self.words[self.at..][..length.div_ceil(4)];
        self.at += words.len();
        (0..length).map(|index| (words[index / 4].load(Ordering::Relaxed) >> (index % 4 * 16)) as u16)
    }
}
