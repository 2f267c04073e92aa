//! The files that the editor has open. Their text counts, and not what is saved.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{MAIN_SEPARATOR, Path};

use ide::{Dependencies, Lines};
use lsp_types::Uri;
use seqwatch_core::{Includes, Source};
use seqwatch_host::Specs;

use crate::settings::Settings;

/// By name.
#[derive(Default)]
pub struct Documents(BTreeMap<String, Document>);

pub struct Document {
    /// As the editor spells it.
    pub uri: Uri,
    pub version: i32,
    pub text: String,
    dependencies: OnceCell<Dependencies>,
}

/// The same for every path that leads to the file, whether or not that is saved yet.
pub fn name_of(path: &Path) -> String {
    let real = path.ancestors().find_map(|above| {
        let (mut real, rest) = (dunce::canonicalize(above).ok()?, path.strip_prefix(above).ok()?);
        real.extend(rest);
        Some(real)
    });
    real.as_deref().unwrap_or(path).to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// A text that is no file has none.
pub fn name_at(uri: &Uri) -> Option<String> {
    Some(name_of(&uri.to_file_path().ok().filter(|_| uri.scheme() == "file")?))
}

impl Documents {
    pub fn set(&mut self, name: &str, uri: Uri, version: i32, mut text: String) {
        // The readers would drop a byte order mark, and the editor that sends one counts it.
        if text.starts_with('\u{feff}') {
            text.replace_range(..'\u{feff}'.len_utf8(), " ");
        }
        self.0.insert(name.into(), Document { uri, version, text, dependencies: OnceCell::new() });
    }

    pub fn close(&mut self, name: &str) {
        self.0.remove(name);
    }

    pub fn get(&self, name: &str) -> Option<&Document> {
        self.0.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Whether the editor has no other text of the file than the disk has.
    pub fn is_saved(&self, name: &str) -> bool {
        let words = |text: &str| Lines::new(text.replacen('\u{feff}', " ", 1).trim_end()).text().to_owned();
        self.get(name).is_none_or(|open| {
            fs::read(name).is_ok_and(|saved| words(&String::from_utf8_lossy(&saved)) == words(&open.text))
        })
    }

    /// Has each read again, as a file that it includes may have changed.
    pub fn forget_dependencies(&mut self) {
        self.0.values_mut().for_each(|document| drop(document.dependencies.take()));
    }

    pub fn dependencies(&self, name: &str) -> Option<&Dependencies> {
        let document = self.get(name)?;
        Some(document.dependencies.get_or_init(|| {
            let specs = Settings::read(Path::new(name).parent().unwrap_or(Path::new(name))).specs;
            let source = Source::new(name, document.text.clone()).found_in_folder();
            Dependencies::of(&source, &specs.limits, &mut Included { specs: &specs, documents: self })
        }))
    }

    /// The source, with its name and its text as the editor has it.
    pub fn current(&self, saved: &Source) -> Source {
        let name = name_of(saved.name().as_ref());
        let contents = self.get(&name).map_or(saved.contents(), |document| document.text.as_bytes());
        Source::new(name, contents)
    }
}

/// Finds included files as a run does.
pub struct Included<'a> {
    pub specs: &'a Specs,
    pub documents: &'a Documents,
}

impl Includes for Included<'_> {
    fn resolve(&mut self, from: &str, path: &str) -> Result<Source, String> {
        Ok(self.documents.current(&self.specs.included(from, path)?))
    }
}
