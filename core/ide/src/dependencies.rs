//! Which other files a file must be compiled with. That is seldom any, so an edit costs the same in a project of any size.

use std::collections::BTreeSet;

use base::limits::Limits;
use base::names::dotted;
use base::source::{FileId, Files, Includes, Source};
use compile::directive::Directives;
use syntax::call::is_name_part;
use syntax::model::{Body, Models};

use crate::sites::{self, Part};

/// What a file offers to others, and what it may take from them.
#[derive(Debug, Default)]
pub struct Dependencies {
    /// The names of its sequence diagrams.
    pub diagrams: BTreeSet<String>,
    /// The names of its `def`s.
    pub definitions: BTreeSet<String>,
    /// The names in its `ref`s.
    pub references: BTreeSet<String>,
    /// The words of its specs, any of which may be a `def` or a class.
    pub words: BTreeSet<String>,
    /// The qualified names in its specs and their imports, with dots throughout.
    pub qualified: BTreeSet<String>,
    /// The names of the files that it includes, at any depth.
    pub includes: BTreeSet<String>,
    /// It holds no diagram and no contract, not even a faulty one.
    pub is_plain: bool,
}

impl Dependencies {
    pub fn of(source: &Source, limits: &Limits, includes: &mut dyn Includes) -> Self {
        let (mut files, mut diagnostics) = (Files::default(), Vec::new());
        let mut reading = syntax::Reading {
            limits,
            includes,
            files: &mut files,
            models: Models::default(),
            diagnostics: &mut diagnostics,
        };
        syntax::read(source, &mut reading);
        let models = reading.models;
        let sites = sites::all(&models);
        let sequences = models.diagrams.iter().filter(|diagram| matches!(diagram.body, Body::Sequence(_)));
        let definitions = models.contracts.iter().flat_map(|contract| &contract.definitions);
        let labels = sites.iter().filter_map(|site| if let Part::Ref(label) = site.part { Some(label) } else { None });
        let imports = models.contracts.iter().flat_map(|contract| &contract.imports).map(String::as_str);
        let texts = sites.iter().map(|site| files.slice(site.span)).chain(imports);
        let words = texts.clone().flat_map(|text| text.split(|c| !is_name_part(c)));
        let texts = Vec::from_iter(texts.map(dotted));
        let paths = texts.iter().flat_map(|text| text.split(|c| !is_name_part(c) && !matches!(c, '.' | '*')));
        let names = (0..files.count()).map(|id| files.name(FileId(id as u32)));
        Self {
            diagrams: sequences.map(|diagram| Directives::read(diagram, &mut Vec::new()).name).collect(),
            definitions: definitions.map(|definition| definition.signature.name.text.clone()).collect(),
            references: labels.map(|label| label.text.split('(').next().unwrap_or_default().trim().into()).collect(),
            words: BTreeSet::from_iter(words).into_iter().map(String::from).collect(),
            qualified: paths.filter(|path| path.contains('.')).map(String::from).collect(),
            includes: names.filter(|name| *name != source.name()).map(String::from).collect(),
            is_plain: sites.is_empty() && diagnostics.is_empty() && models.ocl_documents.is_empty(),
        }
    }
}
