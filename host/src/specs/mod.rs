//! Finds the files that `-s` and `spec=` name, and compiles them.

mod bundled;
mod gather;
mod search;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use seqwatch_core::report::Diagnostic;
use seqwatch_core::{Compiler, Includes, Limits, Program, Source};

pub use gather::Gathered;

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
    /// See [`Compiler::skip`] and [`Compiler::examples`].
    pub skip: Vec<String>,
    pub examples: Vec<String>,
    /// See [`Compiler::state_is`].
    pub state_is: Vec<String>,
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
        Ok(settings(self.compiler().includes(&mut IncludedFiles(self))).compile(&self.sources()?))
    }

    /// A compiler with these settings, which has yet to be told where to find included files.
    pub fn compiler<'a>(&self) -> Compiler<'a> {
        let compiler = Compiler::default().limits(self.limits.clone()).classes(&self.include, &self.exclude);
        let base = std::path::absolute(self.base.join(".")).unwrap_or_default();
        compiler.skip(&self.skip).examples(&self.examples).state_is(&self.state_is).base(&base.to_string_lossy())
    }

    /// The diagrams as PlantUML, and what was wrong with their text.
    pub fn print(&self) -> Result<(String, Vec<Diagnostic>), String> {
        let mut includes = IncludedFiles(self);
        let compiler = Compiler::default().limits(self.limits.clone()).skip(&self.skip);
        Ok(compiler.includes(&mut includes).print(&self.sources()?))
    }

    /// The files in the order named, a folder's by name, and then those that pages show. Each is read once.
    pub fn sources(&self) -> Result<Vec<Source>, String> {
        let mut sources = Vec::new();
        let mut seen = HashSet::new();
        for name in &self.names {
            let path = Path::new(name);
            if let Some(bundled) = bundled::named(name).filter(|_| !self.base.join(path).exists()) {
                sources.extend(bundled?.into_iter().filter(|source| seen.insert(PathBuf::from(source.name()))));
                continue;
            }
            let found = if self.base.join(path).is_dir() { self.folder(path)? } else { vec![self.read(path)?] };
            sources.extend(found.into_iter().filter(|source| seen.insert(self.identity(source.name()))));
        }
        let shown =
            sources.iter().flat_map(|page| seqwatch_core::shown_files(page, &self.limits, &mut IncludedFiles(self)));
        let shown: Vec<_> = shown.filter(|file| seen.insert(self.identity(file))).collect();
        for file in shown {
            // A page may show any kind of diagram, so its files are no more bound to be specs than those of a folder.
            sources.push(self.read(Path::new(&file))?.found_in_folder());
        }
        Ok(sources)
    }

    /// The file that `path` means in the file named `from`.
    pub fn included(&self, from: &str, path: &str) -> Result<Source, String> {
        let folders = Path::new(from).parent().into_iter().chain(self.include_dirs.iter().map(PathBuf::as_path));
        let found = folders.map(|folder| folder.join(path)).find(|file| self.base.join(file).is_file());
        self.read(&found.ok_or("there is no such file beside this one, or in a folder given with -I")?)
    }

    /// The same for every path that leads to the file.
    fn identity(&self, file: &str) -> PathBuf {
        self.base.join(file).canonicalize().unwrap_or_else(|_| file.into())
    }

    fn folder(&self, folder: &Path) -> Result<Vec<Source>, String> {
        let files = search::files(&self.base.join(folder));
        let mut sources = Vec::new();
        for file in files.map_err(|error| format!("cannot search {}: {error}", folder.display()))? {
            let source = self.read(&folder.join(file))?;
            // Letting these go at once keeps the memory down, and a project's code out of a replay page.
            if !seqwatch_core::is_plain_java(&source) {
                sources.push(source.found_in_folder());
            }
        }
        if sources.is_empty() {
            let extensions = Program::EXTENSIONS.join(", .");
            return Err(format!(
                "the folder {} holds no spec file (.{extensions}, or .java with a diagram)",
                folder.display()
            ));
        }
        Ok(sources)
    }

    pub fn read(&self, path: &Path) -> Result<Source, String> {
        let mut bytes = Vec::new();
        // One byte past the limit is enough for the compiler to refuse the file.
        let most = self.limits.file_size() as u64 + 1;
        File::open(self.base.join(path))
            .and_then(|file| file.take(most).read_to_end(&mut bytes))
            .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        // Patterns, reports and patches have the same names on every system.
        Ok(Source::new(path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), bytes))
    }
}

/// Refuses what could fit no class, such as a path or a list.
pub fn class_pattern(text: String) -> Result<String, String> {
    if text.is_empty() || text.ends_with('.') || text.contains(|c: char| !c.is_alphanumeric() && !"._$*".contains(c)) {
        return Err(format!("`{text}` is no pattern of classes; write one name, with `*` for any part: com.shop.*"));
    }
    Ok(text)
}

/// Refuses what is no setting of `state-is`.
pub fn state_field(text: &str) -> Result<String, String> {
    let parts = text.rsplit_once('=').and_then(|(diagram, member)| Some((diagram, member.rsplit_once('.')?)));
    let is_whole = parts.is_some_and(|(diagram, (ty, field))| ![diagram, ty, field].contains(&""));
    is_whole.then(|| text.into()).ok_or_else(|| format!("`{text}` is not DIAGRAM=TYPE.FIELD, as in life=Order.status"))
}

struct IncludedFiles<'a>(&'a Specs);

impl Includes for IncludedFiles<'_> {
    fn resolve(&mut self, from: &str, path: &str) -> Result<Source, String> {
        self.0.included(from, path)
    }
}
