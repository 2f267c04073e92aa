//! Reads a trace a chunk at a time, with a progress bar for a long one.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use seqwatch_core::trace::{Decoder, Ending, Record};

const CHUNK_SIZE: usize = 64 << 10;

/// Fewer bytes than this are read too soon for a bar to be of use.
const LONG: u64 = 1 << 20;

/// The name that stands for standard input or output.
pub const STANDARD_STREAM: &str = "-";

/// A bar for reading these files. It is drawn only on a terminal, and is gone when dropped.
pub fn progress(files: &[PathBuf]) -> Result<ProgressBar> {
    let total = files.iter().filter_map(|file| file.metadata().ok()).map(|found| found.len()).sum();
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left")?;
    let bar = if total < LONG { ProgressBar::hidden() } else { ProgressBar::new(total) };
    Ok(bar.with_style(style).with_finish(ProgressFinish::AndClear))
}

pub struct TraceInput {
    reader: Box<dyn Read>,
    buffer: Vec<u8>,
    name: String,
}

impl TraceInput {
    pub fn open(path: &Path, progress: &ProgressBar) -> Result<Self> {
        let name = path.display().to_string();
        progress.set_message(name.clone());
        let reader: Box<dyn Read> = if name == STANDARD_STREAM {
            Box::new(io::stdin())
        } else {
            Box::new(progress.wrap_read(File::open(path).with_context(|| format!("cannot read {name}"))?))
        };
        Ok(Self { reader, buffer: vec![0; CHUNK_SIZE], name })
    }

    /// The next bytes, or `None` at the end.
    pub fn chunk(&mut self) -> Result<Option<&[u8]>> {
        loop {
            match self.reader.read(&mut self.buffer) {
                Ok(size) => return Ok((size > 0).then(|| &self.buffer[..size])),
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
