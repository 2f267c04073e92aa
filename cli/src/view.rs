//! `seqwatch view`: opens the replay page in a browser.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use seqwatch_host::trace_files;

use crate::options::Reading;
use crate::page::Page;
use crate::selection::Selection;
use crate::terminal;

#[derive(Args)]
pub struct View {
    /// A spec file, a folder of them, or bundled specs such as jdk:contracts
    #[arg(short = 's', long = "spec", value_name = "SPEC")]
    specs: Vec<String>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    selection: Selection,
    /// A trace in either encoding, or a page that --html wrote. With nothing, the page takes dropped files
    #[arg(value_name = "TRACE")]
    traces: Vec<PathBuf>,
}

impl View {
    pub fn execute(self) -> Result<u8> {
        let path = match &self.traces[..] {
            [page] if page.extension().is_some_and(|end| end == "html" || end == "htm") => {
                page.metadata().with_context(|| format!("cannot read {}", page.display()))?;
                std::path::absolute(page)?
            }
            _ => self.write()?,
        };
        terminal::show(&format!("seqwatch: opening {}\n", path.display()));
        opener::open_browser(&path).context("cannot start a browser: open the file in one, or name one in BROWSER")?;
        Ok(0)
    }

    /// The browser reads the file after this command has ended, so it stays. Only its owner can read it.
    fn write(&self) -> Result<PathBuf> {
        let page = Page::new(&self.specs, &self.reading, &self.selection)?;
        let file = tempfile::Builder::new().prefix("seqwatch-").suffix(".html").tempfile();
        let mut file = file.context("cannot make a temporary file")?;
        page.write(&trace_files::with_further(&self.traces), &mut file)?;
        Ok(file.into_temp_path().keep()?)
    }
}
