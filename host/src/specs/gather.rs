//! Collects every file that the specs are made of, so that they can be compiled somewhere else.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::slice;

use seqwatch_core::{Compiler, Includes, Program, Source};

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

    /// Compiles some of the gathered specs. `stand_in` may give a file other contents than those that were gathered.
    pub fn compile_from(&self, gathered: &Gathered, specs: &[&Source], stand_in: StandIn<'_>) -> Program {
        let mut includes = Kept { files: IncludedFiles(self), gathered, stand_in };
        let specs = Vec::from_iter(specs.iter().map(|&source| includes.version(source.clone())));
        self.compiler().includes(&mut includes).compile(&specs)
    }
}

/// From a file's name to the contents that it is to have.
type StandIn<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;

impl Gathered {
    pub fn file(&self, name: &str) -> Option<&Source> {
        self.specs.iter().chain(&self.includes).find(|source| source.name() == name)
    }
}

struct Kept<'a> {
    files: IncludedFiles<'a>,
    gathered: &'a Gathered,
    stand_in: StandIn<'a>,
}

impl Kept<'_> {
    fn version(&self, source: Source) -> Source {
        let kept = || self.gathered.file(source.name()).unwrap_or(&source).contents().into();
        let version = Source::new(source.name(), (self.stand_in)(source.name()).unwrap_or_else(kept));
        if source.was_found_in_folder() { version.found_in_folder() } else { version }
    }
}

impl Includes for Kept<'_> {
    fn resolve(&mut self, from: &str, path: &str) -> Result<Source, String> {
        self.files.resolve(from, path).map(|source| self.version(source))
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
