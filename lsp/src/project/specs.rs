//! The project's spec files, and which of them one of them is compiled with.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use base::nearest::suggest;
use base::source::is_bundled;
use ide::Dependencies;
use seqwatch_core::Source;
use seqwatch_host::Specs;

use super::{Layout, Place};
use crate::documents::{Documents, Included, name_of};
use crate::settings::Settings;

/// Of the files that include a file, this many are read with it.
const MOST_INCLUDERS: usize = 8;

/// Those that the settings name, or else all that the project has.
pub struct Index {
    files: BTreeMap<String, (Source, Dependencies)>,
    /// Where a new file would be among them.
    folders: Vec<PathBuf>,
    /// What is wrong with the setting `specs`.
    pub faults: Vec<String>,
}

impl Index {
    pub fn read(place: &Place, layout: &Layout, settings: &Settings) -> Self {
        let (specs, documents) = (&settings.specs, &Documents::default());
        let paths = if place.is_loose { layout.texts.keys().collect() } else { vec![&place.root] };
        let all = paths.into_iter().map(|path| path.to_string_lossy().into());
        let names = if specs.names.is_empty() { all.collect() } else { specs.names.clone() };
        let folders = names.iter().map(|name| name_of(&specs.base.join(name)).into()).collect();
        let mut index = Self { files: BTreeMap::new(), folders, faults: Vec::new() };
        for name in names {
            let sources = Specs { names: vec![name], ..specs.clone() }.sources();
            index.faults.extend(sources.as_ref().err().filter(|_| !specs.names.is_empty()).cloned());
            for found in sources.unwrap_or_default() {
                let found = if specs.names.is_empty() { found.found_in_folder() } else { found };
                let source = if is_bundled(found.name()) {
                    found
                } else {
                    like(&found, documents.current(&in_full(&found, specs)))
                };
                let dependencies = Dependencies::of(&source, &specs.limits, &mut Included { specs, documents });
                index.files.entry(source.name().into()).or_insert((source, dependencies));
            }
        }
        index
    }

    /// The files that hold specs, and those that they include.
    pub fn names(&self) -> BTreeSet<&str> {
        let all = self.files.iter().filter(|(name, (_, it))| !it.is_plain && !is_bundled(name));
        all.flat_map(|(name, (_, it))| it.includes.iter().chain([name])).map(String::as_str).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    /// Whether the file is among them, or will be when it is saved with a spec in it.
    pub fn takes(&self, name: &str) -> bool {
        let is_new = || name.ends_with(".java") || !Path::new(name).exists();
        self.has(name) || (self.folders.iter().any(|folder| Path::new(name).starts_with(folder)) && is_new())
    }

    /// What a file needs now, which for an open one may differ from what is saved.
    pub fn dependencies<'a>(&'a self, name: &str, documents: &'a Documents) -> Option<&'a Dependencies> {
        documents.dependencies(name).or_else(|| Some(&self.files.get(name)?.1))
    }

    fn current<'a>(&'a self, documents: &'a Documents) -> impl Iterator<Item = (&'a str, &'a Dependencies)> {
        let new = documents.names().filter(|name| !self.has(name) && self.takes(name));
        self.files
            .keys()
            .map(String::as_str)
            .chain(new)
            .filter_map(|name| Some((name, self.dependencies(name, documents)?)))
    }

    pub fn includers<'a>(&'a self, name: &str, documents: &'a Documents) -> Vec<&'a str> {
        let all = self.current(documents).filter(|(_, it)| it.includes.contains(name));
        all.map(|(name, _)| name).take(MOST_INCLUDERS).collect()
    }

    pub fn diagrams<'a>(&'a self, documents: &'a Documents) -> BTreeSet<&'a str> {
        self.current(documents).flat_map(|(_, it)| &it.diagrams).map(String::as_str).collect()
    }

    /// The file, or those that include it, with the files that those take a diagram or a `def` from.
    pub fn unit(&self, name: &str, documents: &Documents, with_all_definitions: bool) -> Vec<Source> {
        let mut all = BTreeMap::from_iter(self.current(documents));
        let mut unit = self.includers(name, documents);
        if unit.is_empty() || self.has(name) {
            all.extend(documents.dependencies(name).map(|it| (name, it)));
            unit.insert(0, name);
        }
        let mut next = 0;
        while let Some(own) = unit.get(next).map(|name| all.get(name)) {
            next += 1;
            let Some(own) = own else { continue };
            let mut wanted = BTreeSet::from_iter(own.references.difference(&own.diagrams).cloned());
            // The compiler needs the name that was meant, to offer it.
            let known = || all.values().flat_map(|it| &it.diagrams).map(String::as_str);
            let unknown = wanted.iter().filter(|name| !known().any(|known| known == *name));
            wanted.extend(Vec::from_iter(unknown.filter_map(|name| Some(suggest(name, known()).rename?.1))));
            let defines =
                |it: &Dependencies| it.definitions.iter().any(|name| with_all_definitions || own.words.contains(name));
            let providers = all.iter().filter(|(_, it)| defines(it) || !it.diagrams.is_disjoint(&wanted));
            unit.extend(Vec::from_iter(providers.map(|(name, _)| *name).filter(|name| !unit.contains(name))));
        }
        unit.into_iter().filter_map(|name| self.source(name, documents)).collect()
    }

    fn source(&self, name: &str, documents: &Documents) -> Option<Source> {
        let (saved, open) = (self.files.get(name).map(|(source, _)| source), documents.get(name));
        let Some(open) = open.map(|open| Source::new(name, open.text.clone())) else { return saved.cloned() };
        Some(match saved {
            Some(saved) => like(saved, open),
            None => open.found_in_folder(),
        })
    }
}

fn in_full(source: &Source, specs: &Specs) -> Source {
    Source::new(specs.base.join(source.name()).to_string_lossy(), source.contents())
}

/// Marks the source as found in a folder if the model is.
pub fn like(model: &Source, source: Source) -> Source {
    if model.was_found_in_folder() { source.found_in_folder() } else { source }
}
