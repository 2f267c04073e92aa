//! Turns the bytes of a trace into records, a chunk at a time.

use std::fmt;

use crate::catalog::Catalog;
use crate::{Encoding, Moment, Record, SIZE_LIMIT, VERSION, binary, frame, json};

const NOT_A_TRACE: &str =
    "this is not a seqwatch trace: it starts with neither the binary header nor the line {\"seqwatch\":1}";

/// Why a trace was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TraceError {
    /// Where the faulty frame or line starts, in bytes.
    pub offset: u64,
    /// In JSON Lines, counted from 1.
    pub line: Option<u64>,
    pub message: String,
}

impl fmt::Display for TraceError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "line {line}, byte offset {}: {}", self.offset, self.message),
            None => write!(out, "byte offset {}: {}", self.offset, self.message),
        }
    }
}

impl std::error::Error for TraceError {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Whole,
    /// It has no end mark, and was read up to this offset.
    Cut(u64),
}

/// Reads a trace in either encoding. It holds one chunk and one frame or line, whatever the length of the trace.
///
/// [`push`](Self::push) a chunk, take every [`next_record`](Self::next_record), and so on. After the last chunk, call
/// [`close`](Self::close), take the last records, and look at the [`ending`](Self::ending). The ids in the records
/// have all been declared by earlier ones. After an error it gives that error and nothing else.
#[derive(Clone, Default)]
pub struct Decoder {
    /// Known once the header has been read.
    encoding: Option<Encoding>,
    buffer: Vec<u8>,
    /// How much of the buffer has been read.
    at: usize,
    /// Up to where the buffer has no line end.
    mark: usize,
    /// The records of the frame that starts at `at`, how much of them has been read, and the frame's stored size.
    frame: (Vec<u8>, usize, usize),
    /// The offset of the buffer in the trace.
    base: u64,
    lines: u64,
    catalog: Catalog,
    /// The event whose place, given as text, was the last record.
    held_back: Option<Record>,
    is_closed: bool,
    has_ended: bool,
    error: Option<TraceError>,
}

impl Decoder {
    pub fn push(&mut self, chunk: &[u8]) {
        if self.error.is_none() {
            self.buffer.drain(..self.at);
            self.base += self.at as u64;
            self.mark = self.mark.saturating_sub(self.at);
            self.at = 0;
            self.buffer.extend_from_slice(chunk);
        }
    }

    /// Says that there are no more bytes.
    pub fn close(&mut self) {
        self.is_closed = true;
    }

    /// The next record, or `None` if more bytes are needed.
    #[inline]
    pub fn next_record(&mut self) -> Result<Option<Record>, TraceError> {
        let mut record = Record::blank();
        Ok(if self.read_into(&mut record)? { Some(record) } else { None })
    }

    /// Overwrites the record with the next, since one is too large to be passed from layer to layer. False if more
    /// bytes are needed.
    #[inline]
    pub(crate) fn read_into(&mut self, record: &mut Record) -> Result<bool, TraceError> {
        if let Record::Event(moment) = record
            && self.read_quickly(moment).is_some()
        {
            return Ok(true);
        }
        self.read_slowly(record)
    }

    /// Reads one of the usual events from the middle of a frame, or leaves the decoder as it was.
    #[inline]
    fn read_quickly(&mut self, moment: &mut Moment) -> Option<()> {
        let (records, read, _) = &mut self.frame;
        let unread = records.get(*read..).filter(|_| self.error.is_none() && !self.has_ended)?;
        let size = binary::quick::read(unread, moment).filter(|&size| size < unread.len())?;
        self.catalog.check_moment(moment).ok()?;
        *read += size;
        self.catalog.calls.follow(moment);
        Some(())
    }

    #[inline(never)]
    fn read_slowly(&mut self, record: &mut Record) -> Result<bool, TraceError> {
        if let Some(error) = &self.error {
            return Err(error.clone());
        }
        let found = match self.read() {
            Ok(found) => found,
            Err(message) => {
                let line = (self.encoding == Some(Encoding::JsonLines)).then_some(self.lines + 1);
                return Err(self.refuse(TraceError { offset: self.offset(), line, message }));
            }
        };
        let Some(found) = found else { return Ok(false) };
        self.note(&found);
        *record = found;
        Ok(true)
    }

    /// Takes a record that has come in another way than as bytes, unless the same bytes would be refused.
    pub(crate) fn accept(&mut self, record: &Record) -> Result<(), TraceError> {
        self.error.clone().map_or(Ok(()), Err)?;
        let checked = if self.has_ended { Err(after_the_end()) } else { self.catalog.check(record) };
        checked.map_err(|message| self.refuse(TraceError { offset: self.offset(), line: None, message }))?;
        self.note(record);
        Ok(())
    }

    fn note(&mut self, record: &Record) {
        self.has_ended = matches!(record, Record::End);
        self.catalog.note(record);
    }

    pub fn ending(&self) -> Ending {
        if self.has_ended { Ending::Whole } else { Ending::Cut(self.offset()) }
    }

    /// How many bytes have become records.
    pub fn offset(&self) -> u64 {
        self.base + self.at as u64
    }

    pub(crate) fn refuse(&mut self, error: TraceError) -> TraceError {
        self.error.insert(error).clone()
    }

    pub(crate) fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    #[inline(always)]
    fn read(&mut self) -> Result<Option<Record>, String> {
        if let Some(record) = self.held_back.take() {
            return Ok(Some(record));
        }
        if self.encoding.is_none() {
            self.encoding = self.read_header()?;
        }
        let unread = &self.buffer[self.at..];
        match self.encoding {
            Some(Encoding::Binary) if self.has_ended && !unread.is_empty() => Err(after_the_end()),
            Some(Encoding::Binary) => self.read_binary(),
            Some(Encoding::JsonLines) => self.read_json(),
            None => Ok(None),
        }
    }

    fn read_header(&mut self) -> Result<Option<Encoding>, String> {
        if self.buffer.iter().zip(frame::MAGIC).all(|(byte, magic)| byte == magic) && self.offset() == 0 {
            let Some(version) = frame::read_version(&self.buffer) else { return Ok(None) };
            check_version(version.into())?;
            self.at = frame::HEADER_SIZE;
            return Ok(Some(Encoding::Binary));
        }
        let unread = &self.buffer[self.at..];
        if unread.starts_with(b"\xff") || unread.starts_with(b"\xfe") {
            return Err("this is not a seqwatch trace, or it was saved as UTF-16: JSON Lines must be UTF-8".into());
        }
        while let Some(end) = self.line_end().map_err(|_| NOT_A_TRACE)? {
            let line = &self.buffer[self.at..end];
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
            let is_blank = line.trim_ascii().is_empty();
            if !is_blank {
                match json::read_header(line) {
                    Some(version) => check_version(version)?,
                    None if b"{\"seqwatch\":1}".starts_with(line) => return Ok(None),
                    None => return Err(NOT_A_TRACE.into()),
                }
            }
            (self.at, self.lines) = (end, self.lines + 1);
            if !is_blank {
                return Ok(Some(Encoding::JsonLines));
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn read_binary(&mut self) -> Result<Option<Record>, String> {
        let (records, read, stored) = &mut self.frame;
        while *read == records.len() {
            let Some(frame) = frame::read(&self.buffer[self.at..])? else { return Ok(None) };
            ((*records, *stored), *read) = (frame, 0);
            self.at += if records.is_empty() { *stored } else { 0 };
        }
        let (record, size) = binary::read(&records[*read..], &self.catalog)?;
        self.catalog.check(&record)?;
        *read += size;
        self.at += if *read == records.len() { *stored } else { 0 };
        Ok(Some(record))
    }

    fn read_json(&mut self) -> Result<Option<Record>, String> {
        while let Some(end) = self.line_end()? {
            let line = &self.buffer[self.at..end];
            if line.trim_ascii().is_empty() {
                (self.at, self.lines) = (end, self.lines + 1);
                continue;
            }
            if self.has_ended {
                return Err(after_the_end());
            }
            if !line.ends_with(b"\n") && json::stops_short(line) {
                break;
            }
            let (mut record, new_place) = json::read(line, &self.catalog)?;
            self.catalog.check(&record)?;
            if let Some(place) = new_place {
                record.set_place(self.catalog.next_place());
                self.held_back = Some(std::mem::replace(&mut record, Record::Place(place)));
            }
            (self.at, self.lines) = (end, self.lines + 1);
            return Ok(Some(record));
        }
        Ok(None)
    }

    /// Where the next line ends, its line break included. The last line needs none.
    fn line_end(&mut self) -> Result<Option<usize>, String> {
        let from = self.mark.max(self.at);
        let found = self.buffer[from..].iter().position(|&byte| byte == b'\n');
        self.mark = found.map_or(self.buffer.len(), |found| from + found);
        if self.mark - self.at > SIZE_LIMIT {
            return Err(format!("the line is longer than the limit of {} MiB", SIZE_LIMIT >> 20));
        }
        let last = (self.is_closed && self.at < self.mark).then_some(self.mark);
        Ok(found.map(|_| self.mark + 1).or(last))
    }
}

fn check_version(version: u64) -> Result<(), String> {
    match version {
        0 => Err("the trace is corrupt: there is no version 0".into()),
        _ if version > VERSION.into() => Err(format!(
            "the trace has version {version}, and this seqwatch reads up to version {VERSION}: use a newer seqwatch"
        )),
        _ => Ok(()),
    }
}

fn after_the_end() -> String {
    "the trace goes on after its end mark: each run needs a file of its own".into()
}
