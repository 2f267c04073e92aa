//! Finds the declarations of classes in the project's sources.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use base::names::simple_name;
use ide::{Lines, Member, Range};
use seqwatch_classfile::Memo;
use seqwatch_host::java_source::JavaSources;
use seqwatch_host::project;
use seqwatch_host::source_names::SourceNames;

use super::layout::Stamps;
use crate::documents::{Documents, name_of};

pub struct Sources {
    pub names: SourceNames,
    pub frames: project::Sources,
    stamps: Stamps,
    parsed: Memo<PathBuf, Arc<JavaSources>>,
}

impl Sources {
    pub fn read(stamps: &Stamps) -> Self {
        let (names, frames) = (SourceNames::read(stamps.keys()), project::Sources::among(stamps.keys().cloned()));
        Self { names, frames, stamps: stamps.clone(), parsed: Memo::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.stamps.is_empty()
    }

    /// The files that may declare the class of this qualified name, the nearest first.
    fn candidates(&self, class: &str, near: &Path) -> impl Iterator<Item = &PathBuf> + use<'_> {
        let mut files = Vec::from_iter(self.names.declared.get(simple_name(class)).into_iter().flatten());
        files.sort_by_key(|file| Reverse(file.iter().zip(near).take_while(|(own, other)| own == other).count()));
        files.into_iter()
    }

    /// When one of those was last saved.
    pub fn saved(&self, class: &str, near: &Path) -> Option<SystemTime> {
        self.candidates(class, near).filter_map(|file| Some(self.stamps.get(file)?.0)).max()
    }

    /// The file that declares the class, as it is saved.
    pub fn declaring(&self, class: &str, near: &Path) -> Option<Arc<JavaSources>> {
        let parse = |file: &PathBuf| self.parsed.get_or(file, || Arc::new(JavaSources::parse(&read(file))));
        self.candidates(class, near).map(parse).find(|parsed| parsed.find(class).is_some())
    }

    /// The name of a file, and the place in it as the editor has it now. A member that is not written there, such as
    /// one that Lombok makes, leads to its class.
    pub fn locate(
        &self,
        class: &str,
        member: Option<&Member>,
        near: &Path,
        documents: &Documents,
    ) -> Option<(String, Range)> {
        self.candidates(class, near).find_map(|file| {
            let name = name_of(file);
            let lines = documents.get(&name).map_or_else(|| Lines::new(&read(file)), |open| Lines::new(&open.text));
            let parsed = JavaSources::parse(lines.text());
            let ty = parsed.find(class)?;
            let place = member.and_then(|member| match member {
                Member::Method(name, types) => {
                    // A record's accessor stands where its component does.
                    ty.place_of_method(name, types).or_else(|| ty.place_of_field(name).filter(|_| types.is_empty()))
                }
                Member::Field(name) => ty.place_of_field(name),
            });
            Some((name, lines.range(place.unwrap_or_else(|| ty.place()))))
        })
    }
}

fn read(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).trim_start_matches('\u{feff}').into()
}
