//! `seqwatch convert`: rewrites a trace in the other encoding, or for Perfetto.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use clap::{Args, ValueEnum};
use seqwatch_core::report::{Cause, Diagnostic, Severity};
use seqwatch_core::trace::{ChromeExport, Encoder, Encoding, Ending, Record};
use seqwatch_host::files::{Readers, Replacement, is_same_file};
use seqwatch_host::trace_input::{STANDARD_STREAM, TraceInput};
use seqwatch_host::{Specs, outputs, trace_files};

use crate::terminal;

#[derive(Args)]
pub struct Convert {
    /// A trace in either encoding, or - for standard input
    #[arg(value_name = "TRACE")]
    input: PathBuf,
    /// The file to write, or - for standard output
    #[arg(default_value = STANDARD_STREAM)]
    output: PathBuf,
    /// By default jsonl for .jsonl and standard output, chrome for .json, and otherwise binary
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Binary,
    Jsonl,
    Chrome,
}

enum Converter {
    Trace(Encoder),
    Chrome(ChromeExport),
}

impl Converter {
    /// The bytes that the record makes ready.
    fn push(&mut self, record: &Record) -> Result<Vec<u8>, String> {
        match self {
            Self::Trace(encoder) => encoder.push(record).map(|()| encoder.take()),
            Self::Chrome(export) => export.push(record).map(|()| export.take().into()),
        }
    }

    fn finish(self) -> Vec<u8> {
        match self {
            Self::Trace(mut encoder) => {
                encoder.flush();
                encoder.take()
            }
            Self::Chrome(export) => export.finish().into(),
        }
    }
}

impl Convert {
    pub fn execute(self) -> Result<u8> {
        if self.input.is_file() && is_same_file(&self.input, &self.output) {
            bail!("the output would overwrite the trace that is being read");
        }
        if self.output.as_os_str() != STANDARD_STREAM {
            outputs::vet(&[&self.output], &Specs::default(), &[])?;
        }
        let ending = match self.convert() {
            // Whoever reads the output, as `head` does, has seen enough.
            Err(error) if error.downcast_ref().map(io::Error::kind) == Some(ErrorKind::BrokenPipe) => return Ok(0),
            other => other?,
        };
        let further = trace_files::further(&self.input).into_iter();
        let mut warnings: Vec<_> =
            further.map(|file| format!("{} holds another JVM of this run: convert it too", file.display())).collect();
        if let Some(Ending::Cut(offset)) = ending {
            warnings
                .push(format!("{} was cut short at byte offset {offset}, and so is the output", self.input.display()));
        }
        for warning in warnings {
            terminal::show_diagnostics([&Diagnostic::new(Severity::Warning, Cause::Check, warning)]);
        }
        Ok(0)
    }

    /// After a fault in the trace, the output still holds all that came before it.
    fn convert(&self) -> Result<Option<Ending>> {
        let is_stream = self.output.as_os_str() == STANDARD_STREAM;
        let progress = crate::progress::bar(if is_stream { &[] } else { std::slice::from_ref(&self.input) })?;
        let input = TraceInput::open(&self.input, &progress)?;
        let unwritable = || format!("cannot write {}", self.output.display());
        let new = (!is_stream).then(|| Replacement::begin(&self.output, Readers::Owner));
        let new = new.transpose().with_context(unwritable)?;
        let output: Box<dyn Write> = match &new {
            Some(new) => Box::new(new.file()),
            None => Box::new(io::stdout()),
        };
        let mut output = BufWriter::new(output);
        let mut converter = match self.to {
            Some(Format::Binary) => Converter::Trace(Encoder::new(Encoding::Binary)),
            Some(Format::Jsonl) => Converter::Trace(Encoder::new(Encoding::JsonLines)),
            Some(Format::Chrome) => Converter::Chrome(ChromeExport::default()),
            None if is_stream => Converter::Trace(Encoder::new(Encoding::JsonLines)),
            None if self.output.extension().is_some_and(|end| end == "json") => {
                Converter::Chrome(ChromeExport::default())
            }
            None => Converter::Trace(Encoder::new(Encoding::of_file(&self.output.to_string_lossy()))),
        };
        let mut has_records = false;
        let ending = input.records(|record| {
            has_records = true;
            output.write_all(&converter.push(record).map_err(|why| anyhow!(why))?).with_context(unwritable)?;
            Ok(ControlFlow::Continue(()))
        });
        output.write_all(&converter.finish()).and_then(|()| output.flush()).with_context(unwritable)?;
        drop(output);
        // What is no trace at all, as when the two names are swapped, replaces nothing.
        if let Some(new) = new.filter(|_| has_records || ending.is_ok()) {
            new.finish().with_context(unwritable)?;
        }
        ending
    }
}
