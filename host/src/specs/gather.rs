//! Collects every file that the specs are made of, so that they can be compiled somewhere else.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::slice;

use seqwatch_core::{Compiler, Includes, Source};

use super::{IncludedFiles, Specs};
use crate::files::is_same_file;

pub struct Gathered {
    /// In the order compiled. A file of a folder that holds no spec is left out.
    pub specs: Vec<Source>,
    /// The other files that those include.
    pub includes: Vec<Source>,
}

impl Specs {
    /// Whether this file is one of the specs, or is included by one.
    pub fn read_from(&self, file: &Path) -> bool {
        let is_it = |name: &str| is_same_file(&self.base.join(name), file);
        let has_it = |all: Gathered| all.specs.iter().chain(&all.includes).any(|source| is_it(source.name()));
        // Only an output that is there already costs a reading of the specs.
        file.is_file()
            && (self.names.iter().any(|name| is_it(name)) || (!is_ours(file) && self.gather().is_ok_and(has_it)))
    }

    pub fn gather(&self) -> Result<Gathered, String> {
        let mut includes = Noted { files: IncludedFiles(self), found: Vec::new() };
        let mut specs = self.sources()?;
        specs.retain(|source| {
            let compiler = Compiler::default().limits(self.limits.clone()).includes(&mut includes).lenient();
            let report = compiler.compile(slice::from_ref(source)).report();
            !(source.was_found_in_folder() && report.specs.is_empty() && report.diagnostics.is_empty())
        });
        let mut includes = includes.found;
        includes.retain(|included| specs.iter().all(|spec| spec.name() != included.name()));
        Ok(Gathered { specs, includes })
    }
}

/// Whether the file begins as a report does. The search of a folder comes across last time's JUnit XML.
fn is_ours(file: &Path) -> bool {
    let mut start = Vec::new();
    let _ = File::open(file).and_then(|file| file.take(100).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    ["<testsuites name=\"seqwatch\"", "\"version\": 1,\n  \"specs\""].iter().any(|mark| start.contains(mark))
}

struct Noted<'a> {
    files: IncludedFiles<'a>,
    found: Vec<Source>,
}

impl Includes for Noted<'_> {
    fn resolve(&mut self, from: &str, path: &str) -> Result<Source, String> {
        let source = self.files.resolve(from, path)?;
        if !self.found.contains(&source) {
            self.found.push(source.clone());
        }
        Ok(source)
    }
}
