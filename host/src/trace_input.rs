//! Reads a trace a chunk at a time.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result};
use seqwatch_core::trace::{Decoder, Ending, Record};

const CHUNK_SIZE: usize = 64 << 10;

/// The name that stands for standard input or output.
pub const STANDARD_STREAM: &str = "-";

/// Hears how the reading of traces goes.
pub trait Progress {
    fn opened(&self, _name: &str) {}
    fn read(&self, _bytes: usize) {}
    /// A spec's action has printed a line during a replay.
    fn printed(&self, _text: &str) {}
}

pub struct Silent;

impl Progress for Silent {}

pub struct TraceInput<'a> {
    progress: &'a dyn Progress,
    reader: Box<dyn Read>,
    buffer: Vec<u8>,
    name: String,
}

impl<'a> TraceInput<'a> {
    pub fn open(path: &Path, progress: &'a dyn Progress) -> Result<Self> {
        let name = path.display().to_string();
        progress.opened(&name);
        let reader: Box<dyn Read> = if name == STANDARD_STREAM {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path).with_context(|| format!("cannot read {name}"))?)
        };
        Ok(Self { progress, reader, buffer: vec![0; CHUNK_SIZE], name })
    }

    /// The next bytes, or `None` at the end.
    pub fn chunk(&mut self) -> Result<Option<&[u8]>> {
        loop {
            match self.reader.read(&mut self.buffer) {
                Ok(size) => {
                    self.progress.read(size);
                    return Ok((size > 0).then(|| &self.buffer[..size]));
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error).with_context(|| format!("cannot read {}", self.name)),
            }
        }
    }

    /// Hands over each record. It says how the trace ends, unless `take` stops before that.
    pub fn records(mut self, mut take: impl FnMut(&Record) -> Result<ControlFlow<()>>) -> Result<Option<Ending>> {
        let mut decoder = Decoder::default();
        loop {
            let is_last = self.chunk()?.map(|chunk| decoder.push(chunk)).is_none();
            if is_last {
                decoder.close();
            }
            while let Some(record) = decoder.next_record().with_context(|| self.name.clone())? {
                if take(&record)?.is_break() {
                    return Ok(None);
                }
            }
            if is_last {
                return Ok(Some(decoder.ending()));
            }
        }
    }
}
