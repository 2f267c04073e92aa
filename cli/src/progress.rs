//! A progress bar for long traces.

use std::path::PathBuf;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use seqwatch_host::trace_input::Progress;

use crate::terminal;

/// Fewer bytes than this are read too soon for a bar to be of use.
const LONG: u64 = 1 << 20;

/// A bar for reading these files. It is drawn only on a terminal, and is gone when dropped.
pub fn bar(files: &[PathBuf]) -> Result<Bar> {
    let total = files.iter().filter_map(|file| file.metadata().ok()).map(|found| found.len()).sum();
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left")?;
    let bar = if total < LONG { ProgressBar::hidden() } else { ProgressBar::new(total) };
    Ok(Bar(bar.with_style(style).with_finish(ProgressFinish::AndClear)))
}

pub struct Bar(ProgressBar);

impl Progress for Bar {
    fn opened(&self, name: &str) {
        self.0.set_message(name.to_owned());
    }

    fn read(&self, bytes: usize) {
        self.0.inc(bytes as u64);
    }

    fn printed(&self, text: &str) {
        self.0.suspend(|| terminal::show(&format!("{text}\n")));
    }
}
