//! Writes the entries of the [tapes](super::tape) and the events in the [buffers](super::buffers) in the order of their places.
//!
//! Every place is given to exactly one event. So if the buffers have 4 and 7 and a tape has 5, some thread has taken 6 and
//! is an instruction away from showing it. The merge waits for that, since the entry's fields were read for that place.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use base::event::{Datum, Event};

use super::buffers::Entry;
use super::claims::Claims;
use super::forms::Forms;
use super::stencil::Pen;
use super::tape::{Heading, Tape};
use super::writer::Writer;
use crate::Moment;

/// With more threads than this, the others feed every event, so that a million virtual threads cannot fill the memory.
const MOST_TAPES: usize = 512;

struct Reel {
    tape: Arc<Tape>,
    /// The index of the first entry that has not been written.
    at: usize,
    /// The trace has the thread's end, though a daemon may run on.
    has_ended: bool,
}

impl Reel {
    fn place(&self) -> Option<u64> {
        self.tape.from(self.at).place()
    }
}

#[derive(Default)]
pub(super) struct Merge {
    reels: Vec<Reel>,
    /// The first place that has not been written.
    next: u64,
    room: Vec<u8>,
    /// The calls that the current stretch of a tape has begun and not ended.
    open: Vec<Heading>,
}

impl Merge {
    pub fn add(&mut self, tape: impl FnOnce() -> Tape) -> Option<Arc<Tape>> {
        let tape = (self.reels.len() < MOST_TAPES).then(|| Arc::new(tape()))?;
        self.reels.push(Reel { tape: tape.clone(), at: Tape::START, has_ended: false });
        Some(tape)
    }

    /// Empties a tape that has been written to its end.
    pub fn rewind(&mut self, tape: &Tape) {
        if let Some(reel) = self.reels.iter_mut().find(|reel| std::ptr::eq(&*reel.tape, tape)) {
            reel.at = Tape::START;
            tape.set(Tape::END, Tape::START as u64);
        }
    }

    /// Writes all the places before `end`, of which `fed` has those that are on no tape.
    pub fn write(&mut self, (end, fed): (u64, Vec<(u64, Entry)>), writer: &mut Writer, forms: &Forms, claims: &Claims) {
        let (mut fed, mut heads) = (fed.into_iter().peekable(), self.heads());
        loop {
            if let Some(&Reverse((_, index))) = heads.peek().filter(|head| is_due(head.0.0, self.next, end)) {
                heads.pop();
                self.write_stretch(index, end, writer, forms);
                heads.extend(self.reels[index].place().map(|place| Reverse((place, index))));
            } else if let Some((place, entry)) = fed.next_if(|&(place, _)| place <= self.next) {
                self.next = self.next.max(place + 1);
                if entry.moment.bare == Event::ThreadEnd {
                    let own = self.reels.iter_mut().filter(|reel| reel.tape.thread == entry.moment.thread);
                    own.for_each(|reel| reel.has_ended = true);
                }
                writer.put_event(entry);
            } else if self.next < end {
                if !claims.wait_until(|| self.reels.iter().filter_map(Reel::place).any(|place| place <= self.next)) {
                    let shown = self.reels.iter().filter_map(Reel::place).chain(fed.peek().map(|&(place, _)| place));
                    self.next = shown.fold(end, u64::min).max(self.next);
                }
                heads = self.heads();
            } else {
                break;
            }
        }
        self.reels.retain(|reel| Arc::strong_count(&reel.tape) > 1 || reel.place().is_some());
    }

    fn heads(&self) -> BinaryHeap<Reverse<(u64, usize)>> {
        self.reels.iter().enumerate().filter_map(|(index, reel)| Some(Reverse((reel.place()?, index)))).collect()
    }

    /// Writes a tape's entries for as long as no other event comes between them.
    fn write_stretch(&mut self, index: usize, end: u64, writer: &mut Writer, forms: &Forms) {
        let reel = &mut self.reels[index];
        if writer.takes_bytes() && !reel.has_ended {
            return self.write_bytes(index, end, writer, forms);
        }
        let mut cursor = reel.tape.from(reel.at);
        while let Some(place) = cursor.place().filter(|&place| is_due(place, self.next, end)) {
            self.next = self.next.max(place + 1);
            let heading = cursor.heading();
            let moment = forms.stencils()[heading.form].form.moment(reel.tape.thread, heading, &mut cursor);
            if !reel.has_ended {
                writer.put_taped(moment);
            }
        }
        reel.at = cursor.at;
    }

    /// The same without making an event of each. The encoder hears only of the calls that begin or end alone here.
    fn write_bytes(&mut self, index: usize, end: u64, writer: &mut Writer, forms: &Forms) {
        let (Reel { tape, at, .. }, stencils) = (&mut self.reels[index], forms.stencils());
        let (thread, mut cursor, mut out) = (tape.thread, tape.from(*at), Pen::new(&mut self.room));
        let (mut next, mut ended, mut last) = (self.next, 0, None);
        while let Some(place) = cursor.place().filter(|&place| is_due(place, next, end)) {
            next = next.max(place + 1);
            let heading = cursor.heading();
            let same = last.filter(|&(form, _)| form == heading.form);
            let (_, stencil) = *last.insert(same.unwrap_or_else(|| (heading.form, &stencils[heading.form])));
            stencil.write(thread.0, heading, &mut cursor, &mut out);
            if !heading.is_return {
                self.open.push(heading);
            } else if self.open.pop().is_none() {
                ended += 1;
            }
        }
        (*at, self.next) = (cursor.at, next);
        let begun = self.open.drain(..).map(|heading| Event::Call(stencils[heading.form].form.call(heading.receiver)));
        let balance = std::iter::repeat_n(Event::Return(Datum::Unknown), ended).chain(begun);
        writer.put_bytes(out.written(), out.last_type, balance.map(|event| Moment::new(thread, &event)));
    }
}

/// An entry that the merge gave up waiting for is due as soon as it shows.
fn is_due(place: u64, next: u64, end: u64) -> bool {
    place <= next && place < end
}
