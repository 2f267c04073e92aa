//! Collects every file that the specs are made of, so that they can be compiled somewhere else.

use std::slice;

use seqwatch_core::{Compiler, Includes, Source};

use crate::{IncludedFiles, Specs};

pub struct Gathered {
    /// In the order compiled. A file of a folder that holds no spec is left out.
    pub specs: Vec<Source>,
    /// The other files that those include.
    pub includes: Vec<Source>,
}

impl Specs {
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
