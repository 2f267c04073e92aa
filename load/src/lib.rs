//! Finds the files that `-s` and `spec=` name, and compiles them. The command and the agent must read the same.

pub mod baseline;
mod bundled;
pub mod console;
mod gather;
pub mod journal;
pub mod trace_files;

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

pub use gather::Gathered;
use seqwatch_core::report::Diagnostic;
use seqwatch_core::{Compiler, Includes, Limits, Program, Source};
use walkdir::{DirEntry, WalkDir};

/// Folders of build output and of other people's files, which a search for specs does not enter.
const PASSED_OVER: [&str; 2] = ["node_modules", "target"];

/// The specs of a run, as the user named them.
#[derive(Clone, Debug, Default)]
pub struct Specs {
    /// Files, folders, and bundled specs such as `jdk:contracts`.
    pub names: Vec<String>,
    /// Where to look for an included file that is not beside the file that includes it.
    pub include_dirs: Vec<PathBuf>,
    pub limits: Limits,
    /// See [`Compiler::classes`].
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// What relative paths start from, if not the working directory. Reports keep the relative names.
    pub base: PathBuf,
}

impl Specs {
    /// Compiles the specs to be run. Faults in their text are in the program; the error is for files not found.
    pub fn compile(&self) -> Result<Program, String> {
        self.compile_with(|compiler| compiler)
    }

    /// Like [`compile`](Self::compile), with further settings.
    pub fn compile_with(&self, settings: impl FnOnce(Compiler<'_>) -> Compiler<'_>) -> Result<Program, String> {
        let sources = self.sources()?;
        let mut includes = IncludedFiles(self);
        let compiler = Compiler::default().limits(self.limits.clone()).classes(&self.include, &self.exclude);
        Ok(settings(compiler.includes(&mut includes)).compile(&sources))
    }

    /// The diagrams as PlantUML, and what was wrong with their text.
    pub fn print(&self) -> Result<(String, Vec<Diagnostic>), String> {
        let mut includes = IncludedFiles(self);
        Ok(Compiler::default().limits(self.limits.clone()).includes(&mut includes).print(&self.sources()?))
    }

    /// The files in the order named, a folder's by name. One that is named twice is read once.
    fn sources(&self) -> Result<Vec<Source>, String> {
        let mut sources = Vec::new();
        let mut seen = HashSet::new();
        for name in &self.names {
            let path = Path::new(name);
            if let Some(bundled) = bundled::named(name).filter(|_| !self.base.join(path).exists()) {
                sources.extend(bundled?.into_iter().filter(|source| seen.insert(PathBuf::from(source.name()))));
                continue;
            }
            let is_folder = self.base.join(path).is_dir();
            for file in if is_folder { self.spec_files(path)? } else { vec![path.to_owned()] } {
                let source = self.read(&file)?;
                if seen.insert(self.base.join(&file).canonicalize().unwrap_or(file)) {
                    sources.push(if is_folder { source.found_in_folder() } else { source });
                }
            }
        }
        Ok(sources)
    }

    fn spec_files(&self, folder: &Path) -> Result<Vec<PathBuf>, String> {
        let root = self.base.join(folder);
        let mut files = Vec::new();
        for entry in WalkDir::new(&root).sort_by_file_name().into_iter().filter_entry(is_searched) {
            let entry = entry.map_err(|error| format!("cannot search {}: {error}", folder.display()))?;
            let extension = entry.path().extension().unwrap_or_default();
            if entry.path().is_file() && Program::EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
                files.push(folder.join(entry.path().strip_prefix(&root).unwrap_or(entry.path())));
            }
        }
        if files.is_empty() {
            let extensions = Program::EXTENSIONS.join(", .");
            return Err(format!("the folder {} holds no spec file (.{extensions})", folder.display()));
        }
        Ok(files)
    }

    fn read(&self, path: &Path) -> Result<Source, String> {
        let mut bytes = Vec::new();
        // One byte past the limit is enough for the compiler to refuse the file.
        let most = self.limits.file_size() as u64 + 1;
        File::open(self.base.join(path))
            .and_then(|file| file.take(most).read_to_end(&mut bytes))
            .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        Ok(Source::new(path.to_string_lossy(), bytes))
    }
}

/// Refuses what could fit no class, such as a path or a list.
pub fn class_pattern(text: String) -> Result<String, String> {
    if text.is_empty() || text.ends_with('.') || text.contains(|c: char| !c.is_alphanumeric() && !"._$*".contains(c)) {
        return Err(format!("`{text}` is no pattern of classes; write one name, with `*` for any part: com.shop.*"));
    }
    Ok(text)
}

fn is_searched(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() == 0 || !(name.starts_with('.') || PASSED_OVER.contains(&&*name))
}

struct IncludedFiles<'a>(&'a Specs);

impl Includes for IncludedFiles<'_> {
    fn resolve(&mut self, from: &str, path: &str) -> Result<Source, String> {
        let specs = self.0;
        let folders = Path::new(from).parent().into_iter().chain(specs.include_dirs.iter().map(PathBuf::as_path));
        let found = folders.map(|folder| folder.join(path)).find(|file| specs.base.join(file).is_file());
        specs.read(&found.ok_or("there is no such file beside this one, or in a folder given with -I")?)
    }
}
