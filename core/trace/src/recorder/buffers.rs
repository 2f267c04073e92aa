//! Holds events in buffers by thread until they are written, each with its place in the trace.

use std::sync::atomic::Ordering;

use base::event::Datum;
use base::host::Answer;
use engine::inspect::Shards;

use super::tape::Board;
use crate::Moment;

/// A buffer is full at about this many events, or fewer that carry a lot.
const CAPACITY: usize = 256;

/// An event that has been checked.
pub(super) struct Entry {
    pub moment: Moment,
    /// The test that was running, if the host knows of tests.
    pub test: Option<Datum>,
    /// How many entries the linkage's journal had then. A replay must not hear of a later one early, as it may stop a spec.
    pub declared: usize,
}

#[derive(Default)]
struct Buffer {
    /// In rising order of their places.
    entries: Vec<(u64, Entry)>,
    weight: usize,
}

#[derive(Default)]
pub(super) struct Buffers {
    by_thread: Shards<Buffer>,
    /// It has the counter of places.
    pub board: Board,
}

impl Buffers {
    /// Gives the event the next place, and says whether its buffer is full.
    pub fn push(&self, entry: Entry) -> bool {
        let (weight, mut buffer) = (weight(&entry.moment), self.by_thread.of(entry.moment.thread.0));
        // Under the lock, so that `take` finds every place that has been given out.
        buffer.entries.push((self.board.next_place().fetch_add(1, Ordering::AcqRel), entry));
        buffer.weight += weight;
        buffer.weight >= CAPACITY
    }

    /// The next place, and the events before it in order. One thread at a time may take them.
    pub fn take(&self) -> (u64, Vec<(u64, Entry)>) {
        let (end, mut all) = (self.board.next_place().load(Ordering::Acquire), Vec::new());
        for mut buffer in self.by_thread.each() {
            let count = buffer.entries.partition_point(|&(place, _)| place < end);
            all.extend(buffer.entries.drain(..count));
            buffer.weight = buffer.entries.iter().map(|(_, entry)| weight(&entry.moment)).sum();
        }
        all.sort_by_key(|&(place, _)| place);
        (end, all)
    }
}

/// About how many plain events would take as much memory.
fn weight(moment: &Moment) -> usize {
    let size = |value: &Datum| size_of::<Datum>() + if let Datum::Str(text) = value { text.len() } else { 0 };
    let answers = moment.answers.iter().map(|(_, answer)| match answer {
        Answer::Value(value) => size(value),
        Answer::Values(values) => values.iter().map(size).sum(),
        _ => 0,
    });
    1 + moment.values().iter().map(size).chain(answers).sum::<usize>() / size_of::<Entry>()
}
