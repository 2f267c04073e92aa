//! `--html`: the replay page, with the specs and the traces inside it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use base64::prelude::BASE64_STANDARD;
use base64::write::EncoderWriter;
use clap::Args;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use seqwatch_core::Report;
use seqwatch_core::report::Fix;
use seqwatch_host::files::{Readers, Replacement};
use seqwatch_host::{Gathered, Specs};

use crate::options::{Checking, Reading};
use crate::selection::Selection;
use crate::terminal;

/// The page with nothing in it. Building it takes Node and the WebAssembly target, which `cargo install` cannot expect.
#[cfg(feature = "page")]
const EMPTY: Option<&str> = Some(include_str!("../../bindings-wasm/page/dist/index.html"));
#[cfg(not(feature = "page"))]
const EMPTY: Option<&str> = None;

/// The most bytes in the traces of one page.
const TRACE_LIMIT: usize = 256 << 20;

#[derive(Args)]
pub struct Html {
    /// Write a page that replays the run in a browser. It holds the specs and the program's values
    #[arg(long, value_name = "FILE", group = "traced")]
    html: Option<PathBuf>,
}

/// A page that lacks only its traces.
pub struct Page {
    empty: &'static str,
    specs: Specs,
    /// As they were written.
    limits: Vec<String>,
    files: Gathered,
    /// By the fingerprint of their finding.
    fixes: BTreeMap<String, Vec<Fix>>,
}

/// The file of `--html`, and what is to go in it.
pub struct PageFile<'a> {
    page: Page,
    path: &'a Path,
}

impl Html {
    pub fn file(&self) -> Option<&PathBuf> {
        self.html.as_ref()
    }

    /// Reads the specs as they are now.
    pub fn prepare(&self, checking: &Checking) -> Result<Option<PageFile<'_>>> {
        let Some(path) = &self.html else { return Ok(None) };
        Ok(Some(PageFile { page: Page::new(&checking.specs, &checking.reading, &checking.selection)?, path }))
    }
}

impl PageFile<'_> {
    /// The page takes only the fixes from the report, and finds all else again.
    pub fn write(mut self, traces: &[PathBuf], report: &Report) -> Result<()> {
        let violations = report.violations.iter().map(|found| (found.fingerprint(), &found.fixes));
        let all = violations.chain(report.diagnostics.iter().map(|found| (found.fingerprint(), &found.fixes)));
        self.page.fixes = all.filter(|(_, fixes)| !fixes.is_empty()).map(|(key, fixes)| (key, fixes.clone())).collect();
        let write = || -> Result<()> {
            let new = Replacement::begin(self.path, Readers::Owner)?;
            self.page.write(traces, new.file())?;
            Ok(new.finish()?)
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))?;
        terminal::show(&format!("seqwatch: wrote {}\n", self.path.display()));
        Ok(())
    }
}

impl Page {
    pub fn new(names: &[String], reading: &Reading, selection: &Selection) -> Result<Self> {
        let (empty, specs) = (require(EMPTY)?, selection.apply(reading.specs(names)?));
        Ok(Self {
            empty,
            files: specs.gather().map_err(|message| anyhow!(message))?,
            specs,
            fixes: BTreeMap::new(),
            limits: reading.limits().map(String::from).collect(),
        })
    }

    pub fn write(&self, traces: &[PathBuf], out: impl Write) -> Result<()> {
        check_traces(traces)?;
        let (start, end) = self.empty.split_at(self.empty.rfind("</body>").context("the page has no body")?);
        let out = &mut BufWriter::new(out);
        out.write_all(start.as_bytes())?;
        for spec in &self.files.specs {
            embed(if spec.was_found_in_folder() { "found" } else { "spec" }, spec.name(), spec.contents(), out)?;
        }
        for file in &self.files.includes {
            embed("include", file.name(), file.contents(), out)?;
        }
        for folder in &self.specs.include_dirs {
            embed("include-dir", &folder.to_string_lossy(), io::empty(), out)?;
        }
        let Specs { include, exclude, skip, examples, state_is, .. } = &self.specs;
        let classes = [("include-class", include), ("exclude-class", exclude)];
        for (role, settings) in [("limit", &self.limits), ("skip", skip), ("example", examples), ("state-is", state_is)]
            .into_iter()
            .chain(classes)
        {
            settings.iter().try_for_each(|setting| embed(role, setting, io::empty(), out))?;
        }
        if !self.fixes.is_empty() {
            embed("fixes", "", &*serde_json::to_vec(&self.fixes)?, out)?;
        }
        for trace in traces {
            embed("trace", &trace.file_name().unwrap_or_default().to_string_lossy(), File::open(trace)?, out)?;
        }
        out.write_all(end.as_bytes())?;
        Ok(out.flush()?)
    }
}

fn require(empty: Option<&'static str>) -> Result<&'static str> {
    empty.context(
        "this seqwatch was built without the replay page: use the one that `cargo xtask dist` packs, or in a checkout run \
         `cargo xtask page` and then `cargo install --path cli --features page`",
    )
}

/// Refuses traces that a page cannot hold.
pub fn check_traces(traces: &[PathBuf]) -> Result<()> {
    let mut size = 0;
    for trace in traces {
        let is_stream = trace == Path::new(seqwatch_host::trace_input::STANDARD_STREAM);
        let found = (!is_stream).then(|| trace.metadata()).transpose();
        let found = found.with_context(|| format!("cannot read {}", trace.display()))?;
        size += found
            .filter(fs::Metadata::is_file)
            .with_context(|| format!("a page needs its trace in a file, and {} is not one", trace.display()))?
            .len();
    }
    ensure!(
        size <= TRACE_LIMIT as u64,
        "a page holds at most {} MiB of traces: record fewer tests, or in binary",
        TRACE_LIMIT >> 20
    );
    Ok(())
}

/// Both encodings leave only characters that mean nothing to HTML.
fn embed(role: &str, name: &str, mut contents: impl Read, out: &mut impl Write) -> io::Result<()> {
    let name = utf8_percent_encode(name, NON_ALPHANUMERIC);
    write!(out, r#"<script type="application/octet-stream" data-role="{role}" data-name="{name}">"#)?;
    let mut encoder = EncoderWriter::new(out, &BASE64_STANDARD);
    io::copy(&mut contents, &mut encoder)?;
    writeln!(encoder.finish()?, "</script>")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_build_without_the_page_says_how_to_get_it() {
        let refusal = super::require(None).expect_err("a refusal").to_string();
        assert!(refusal.contains("`cargo xtask page`") && refusal.contains("--features page"), "{refusal}");
    }
}
