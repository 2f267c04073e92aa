//! The sources and class files of the project around the working directory. They are looked for only when needed.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

use seqwatch_classfile::ClassPath;
use walkdir::{DirEntry, WalkDir};

use crate::files::is_same_file;
use crate::settings;
use crate::source_names::SourceNames;

const SOURCES: [&str; 4] = ["java", "kt", "groovy", "scala"];

/// A folder with more entries than this is no project, but something like a home folder.
const MOST_ENTRIES: usize = 500_000;

pub struct Project<'a> {
    specs: &'a [String],
    class_path: Option<&'a OsStr>,
    /// `None` if it cannot be said what the project has.
    classes: OnceCell<Option<Classes>>,
}

/// By their simple names.
#[derive(Default)]
struct Classes {
    own: HashSet<String>,
    /// Those that its sources name, and those in its jars.
    used: HashSet<String>,
}

/// The root of the repository, or else the folder of `seqwatch.toml`, or else the working directory.
pub fn root() -> PathBuf {
    let here = env::current_dir().unwrap_or_default();
    let repository = here.ancestors().find(|folder| folder.join(".git").exists());
    let with_settings = || settings::find(Path::new(""))?.folder();
    repository.map(PathBuf::from).or_else(with_settings).unwrap_or(here)
}

/// The code of the project, or `None` if there is too much to be one.
fn code_files(root: &Path) -> Option<Vec<PathBuf>> {
    let is_code = |file: &PathBuf| is_source(file) || has_extension(file, &["class", "jar"]);
    Some(entries(root)?.into_iter().map(DirEntry::into_path).filter(|file| is_code(file) && file.is_file()).collect())
}

/// The files and folders of the project, by name, or `None` if there are too many to be one.
pub fn entries(root: &Path) -> Option<Vec<DirEntry>> {
    let is_searched = |name: &str| !name.starts_with('.') && name != "node_modules";
    let walk = WalkDir::new(root).sort_by_file_name().into_iter();
    let mut entries =
        walk.filter_entry(|it| it.depth() == 0 || is_searched(&it.file_name().to_string_lossy())).flatten();
    let found = entries.by_ref().take(MOST_ENTRIES).collect();
    entries.next().is_none().then_some(found)
}

/// Whether the file is in Java or another of the JVM's languages.
pub fn is_source(file: &Path) -> bool {
    has_extension(file, &SOURCES)
}

pub(crate) fn source_files(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    code_files(root).into_iter().flatten().filter(|file| is_source(file))
}

fn has_extension(file: &Path, known: &[&str]) -> bool {
    known.iter().any(|known| file.extension().is_some_and(|own| own == *known))
}

impl<'a> Project<'a> {
    /// `specs` are the values of `-s`, and `class_path` that of `--classpath`.
    pub fn new(specs: &'a [String], class_path: Option<&'a OsStr>) -> Self {
        Self { specs, class_path, classes: OnceCell::new() }
    }

    fn classes(&self) -> Option<&Classes> {
        self.classes.get_or_init(|| Classes::find(self.class_path)).as_ref()
    }
}

impl Classes {
    fn find(further: Option<&OsStr>) -> Option<Self> {
        let simple = |name: &str| name.rsplit(['/', '.', '$']).next().unwrap_or(name).to_owned();
        let (sources, built): (Vec<_>, Vec<_>) = code_files(&root())?.into_iter().partition(|file| is_source(file));
        let SourceNames { declared, used, .. } = SourceNames::read(&sources);
        let (mut classes, mut jars) = (Self { own: declared.into_keys().collect(), used }, ClassPath::new());
        further.into_iter().for_each(|entries| jars.add(entries));
        for file in built {
            if has_extension(&file, &["jar"]) {
                jars.add(file.as_os_str());
            } else {
                classes.own.insert(simple(&file.file_stem().unwrap_or_default().to_string_lossy()));
            }
        }
        classes.used.extend(jars.classes(|_| true).iter().map(|class| simple(class)));
        // A trace may be checked, and a jar run, far from their project.
        Some(classes).filter(|classes| !classes.own.is_empty())
    }
}

impl seqwatch_core::report::Project for Project<'_> {
    fn may_have(&self, class: &str) -> bool {
        self.classes().is_none_or(|classes| classes.own.contains(class) || classes.used.contains(class))
    }

    fn owns(&self, class: &str) -> bool {
        self.classes().is_some_and(|classes| classes.own.contains(class))
    }

    fn is_named(&self, file: &str) -> bool {
        self.specs.iter().any(|spec| is_same_file(spec.as_ref(), file.as_ref()))
    }
}

/// Finds the project's source file for a frame of a stack.
#[derive(Default)]
pub struct Sources(OnceLock<HashMap<String, Vec<PathBuf>>>);

impl Sources {
    /// Among these files, and not those around the working directory.
    pub fn among(files: impl Iterator<Item = PathBuf>) -> Self {
        Self(by_file_name(files).into())
    }

    /// The file and the line of `com.shop.Till.charge(Till.java:12)`.
    pub fn locate(&self, frame: &str) -> Option<(&Path, usize)> {
        let (method, place) = frame.strip_suffix(')')?.rsplit_once('(')?;
        let (name, line) = place.split_once(':').unwrap_or((place, "1"));
        let mut package: Vec<&str> = method.rsplit('/').next()?.split('.').collect();
        package.truncate(package.len().saturating_sub(2));
        let by_name = self.0.get_or_init(|| by_file_name(source_files(&root())));
        // Folders need not follow packages, so the file itself is asked.
        let is_in_package = |file: &&PathBuf| {
            let text = fs::read(file).unwrap_or_default();
            let text = String::from_utf8_lossy(&text);
            let declared = text.lines().find_map(|line| line.trim().strip_prefix("package "));
            declared.and_then(|rest| rest.trim().split([';', ' ']).next()).unwrap_or_default() == package.join(".")
        };
        Some((by_name.get(name)?.iter().find(is_in_package)?.as_path(), line.parse().ok()?))
    }
}

fn by_file_name(files: impl Iterator<Item = PathBuf>) -> HashMap<String, Vec<PathBuf>> {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    files.for_each(|file| {
        by_name.entry(file.file_name().unwrap_or_default().to_string_lossy().into()).or_default().push(file)
    });
    by_name
}
