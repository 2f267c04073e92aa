//! Turns records into the bytes of a trace.

use crate::catalog::Catalog;
use crate::{Moment, Record, SIZE_LIMIT, VERSION, binary, frame, json};

/// A frame is closed once it holds this many bytes, before compression.
const FRAME_SIZE: usize = 64 << 10;

/// The most bytes that the length in front of a record takes.
const LENGTH_SIZE: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    Binary,
    JsonLines,
}

impl Encoding {
    /// JSON Lines for a name that ends in `.jsonl` or `.ndjson`, and binary for any other.
    pub fn of_file(name: &str) -> Self {
        let extension = name.rsplit_once('.').unwrap_or_default().1;
        let is_json = ["jsonl", "ndjson"].iter().any(|known| extension.eq_ignore_ascii_case(known));
        if is_json { Self::JsonLines } else { Self::Binary }
    }
}

/// Takes records one by one, and gives bytes a frame or so at a time.
pub struct Encoder {
    encoding: Encoding,
    catalog: Catalog,
    record: Vec<u8>,
    /// Records that are not in a frame yet.
    pending: Vec<u8>,
    ready: Vec<u8>,
}

impl Encoder {
    pub fn new(encoding: Encoding) -> Self {
        let mut ready = Vec::new();
        match encoding {
            Encoding::Binary => frame::write_header(&mut ready),
            Encoding::JsonLines => ready.extend(format!("{{\"seqwatch\":{VERSION}}}\n").bytes()),
        }
        Self { encoding, catalog: Catalog::default(), record: Vec::new(), pending: Vec::new(), ready }
    }

    /// Refuses, and leaves out, a record that a reader would refuse: one that is too large, or has an undeclared id.
    pub fn push(&mut self, record: &Record) -> Result<(), String> {
        self.catalog.check(record)?;
        self.record.clear();
        match self.encoding {
            Encoding::Binary => binary::write(record, &self.catalog, &mut self.record),
            Encoding::JsonLines => self.record = json::write(record, &self.catalog).into_bytes(),
        }
        let size = self.record.len() + LENGTH_SIZE;
        if size > SIZE_LIMIT {
            return Err(format!("a record of {size} bytes is past the limit of {} MiB", SIZE_LIMIT >> 20));
        }
        if self.pending.len() + size > FRAME_SIZE {
            self.flush();
        }
        match self.encoding {
            Encoding::Binary => binary::put(&self.record.len(), &mut self.pending),
            Encoding::JsonLines => self.record.push(b'\n'),
        }
        self.pending.extend_from_slice(&self.record);
        self.catalog.note(record);
        Ok(())
    }

    pub(crate) fn is_binary(&self) -> bool {
        self.encoding == Encoding::Binary
    }

    /// Adds binary records of events, each with its length, unchecked. `balance` has their effect on the open calls.
    pub(crate) fn push_encoded(&mut self, records: &[u8], balance: impl Iterator<Item = Moment>) {
        if self.pending.len() + records.len() > FRAME_SIZE {
            self.flush();
        }
        self.pending.extend_from_slice(records);
        balance.for_each(|moment| self.catalog.note(&Record::Event(moment)));
    }

    /// Makes every record so far ready to be taken.
    pub fn flush(&mut self) {
        match self.encoding {
            Encoding::Binary if self.pending.is_empty() => {}
            Encoding::Binary => frame::write(&self.pending, &mut self.ready),
            Encoding::JsonLines => self.ready.extend_from_slice(&self.pending),
        }
        self.pending.clear();
    }

    pub(crate) fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// The bytes that are ready, which is usually none.
    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.ready)
    }
}
