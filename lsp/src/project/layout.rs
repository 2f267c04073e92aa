//! Finds a project's sources, class folders, libraries and reports, and notes when each was changed.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use seqwatch_core::Program;
use seqwatch_host::project::{entries, is_source};
use seqwatch_host::settings;
use walkdir::{DirEntry, WalkDir};

use super::Place;
use crate::settings::Settings;

const BUILD_FILES: [&str; 5] =
    ["pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];

/// The ends of the paths at which Maven and Gradle leave things. `*` is any one name.
const CLASS_FOLDERS: [&str; 3] = ["target/classes", "target/test-classes", "build/classes/*/*"];
const JAR_FOLDERS: [&str; 3] = ["target/dependency", "target/lib", "build/install/*/lib"];
const RUN_FOLDERS: [&str; 2] = ["target/seqwatch-reports/*", "build/seqwatch-reports/*"];
const SUREFIRE_FOLDERS: [&str; 2] = ["target/surefire-reports", "target/failsafe-reports"];
/// Our Gradle plug-in writes it for each test task.
const CLASS_PATH_FILE: &str = "build/tmp/*/seqwatch.classpath";

/// Each of these is a project in memory. Those of further modules are read when one of their files is opened.
const MOST_SETTINGS: usize = 16;

/// Files, each with the time of its last change and its size.
pub type Stamps = BTreeMap<PathBuf, (SystemTime, u64)>;

#[derive(Default, PartialEq)]
pub struct Layout {
    pub sources: Stamps,
    /// The settings, and what may be a spec besides the sources.
    pub texts: Stamps,
    pub classes: Classes,
    /// Those that the plug-ins' JVMs have left.
    pub reports: Stamps,
    /// The files that the settings `json`, `html` and `baseline` name.
    pub outputs: Stamps,
}

#[derive(Default, PartialEq)]
pub struct Classes {
    pub folders: Vec<PathBuf>,
    /// The class files in those, and the jars that the build has copied or the settings name.
    pub files: Stamps,
    /// The newest of Surefire's reports in each folder of them. It has the class path of the tests.
    pub surefire_reports: Stamps,
    pub class_path_files: Stamps,
}

/// The outermost folder with a build file from `folder` up to `top`.
pub fn root<'a>(folder: &'a Path, top: &Path) -> Option<&'a Path> {
    let inside = folder.ancestors().take_while(|above| above.starts_with(top));
    inside.filter(|above| BUILD_FILES.iter().any(|name| above.join(name).is_file())).last()
}

impl Layout {
    pub fn scan(place: &Place, settings: &Settings) -> Self {
        let (mut layout, root) = (Self::default(), &place.root);
        let beside = || root.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        let mut surefire = BTreeMap::<PathBuf, Stamps>::new();
        for file in if place.is_loose { beside() } else { Vec::from_iter(files(root)) } {
            let folder = file.parent().unwrap_or(root);
            let is_in = |patterns: &[&str]| patterns.iter().any(|pattern| ends_like(folder, pattern));
            let stamps = match extension(&file) {
                "class" => match layout.classes.folder_of(&file) {
                    true => &mut layout.classes.files,
                    false => continue,
                },
                "jar" if is_in(&JAR_FOLDERS) => &mut layout.classes.files,
                "json" if is_in(&RUN_FOLDERS) => &mut layout.reports,
                "xml" if is_in(&SUREFIRE_FOLDERS) && name(&file).starts_with("TEST-") => {
                    surefire.entry(folder.into()).or_default()
                }
                "classpath" if ends_like(&file, CLASS_PATH_FILE) => &mut layout.classes.class_path_files,
                _ if is_source(&file) => &mut layout.sources,
                _ if is_text(&file) => &mut layout.texts,
                _ => continue,
            };
            stamps.extend(stamp(file));
        }
        let newest = surefire.into_values().filter_map(|all| all.into_iter().max_by_key(|(_, (time, _))| *time));
        layout.classes.surefire_reports.extend(newest);

        let named = settings.specs.names.iter().map(|name| settings.specs.base.join(name));
        let elsewhere = named.filter(|path| !path.starts_with(root)).flat_map(|path| files(&path));
        layout.texts.extend(elsewhere.filter(|file| is_text(file)).chain(settings.file.clone()).filter_map(stamp));
        let further = settings.class_path.iter().flat_map(|entry| files(without_star(entry)));
        layout
            .classes
            .files
            .extend(further.filter(|file| ["class", "jar"].contains(&extension(file))).filter_map(stamp));
        layout.outputs.extend(
            [&settings.json, &settings.html, &settings.baseline].into_iter().flatten().cloned().filter_map(stamp),
        );
        layout
    }
}

impl Classes {
    /// Notes the output folder that a class file is in, and says whether there is one.
    fn folder_of(&mut self, file: &Path) -> bool {
        if self.folders.last().is_some_and(|last| file.starts_with(last)) {
            return true;
        }
        let is_output = |above: &&Path| CLASS_FOLDERS.iter().any(|pattern| ends_like(above, pattern));
        let found = file.ancestors().skip(1).filter(is_output).last();
        self.folders.extend(found.map(PathBuf::from));
        found.is_some()
    }

    pub fn files_in<'a>(&'a self, folder: &'a PathBuf) -> impl Iterator<Item = &'a PathBuf> {
        self.files.range::<PathBuf, _>(folder..).map(|(file, _)| file).take_while(move |file| file.starts_with(folder))
    }

    pub fn without(&self, modules: &BTreeSet<PathBuf>) -> Self {
        let own = |all: &Stamps| {
            all.iter()
                .filter(|(file, _)| !modules.contains(module(file)))
                .map(|(file, at)| (file.clone(), *at))
                .collect()
        };
        Self {
            folders: self.folders.iter().filter(|it| !modules.contains(module(it))).cloned().collect(),
            files: own(&self.files),
            surefire_reports: own(&self.surefire_reports),
            class_path_files: own(&self.class_path_files),
        }
    }

    pub fn jars(&self) -> impl Iterator<Item = &PathBuf> {
        let is_copied =
            |file: &Path| JAR_FOLDERS.iter().any(|pattern| file.parent().is_some_and(|it| ends_like(it, pattern)));
        self.files.keys().filter(move |file| extension(file) == "jar" && is_copied(file))
    }
}

/// The folder of the module whose build has left something.
pub fn module(output: &Path) -> &Path {
    let patterns = CLASS_FOLDERS.iter().chain(&JAR_FOLDERS).chain(&SUREFIRE_FOLDERS).chain([&CLASS_PATH_FILE]);
    let is_output = |above: &&Path| patterns.clone().any(|pattern| ends_like(above, pattern));
    let inside = output.ancestors().filter(is_output).last().unwrap_or(output);
    inside.ancestors().find(|above| is_build_folder(above)).and_then(Path::parent).unwrap_or(output)
}

/// Whether a class folder has the module's own code, and not that of its tests.
pub fn is_main(folder: &Path) -> bool {
    ["classes", "main"].contains(&name(folder))
}

fn is_build_folder(path: &Path) -> bool {
    ["target", "build"].contains(&name(path))
}

/// Something as large as a home folder is no project, and has none. A build's folder may be a link to a faster disk.
fn files(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_link = |entry: &DirEntry| entry.depth() > 0 && entry.path_is_symlink() && is_build_folder(entry.path());
    let all = entries(root).into_iter().flatten();
    let all = all
        .flat_map(move |entry| if is_link(&entry) { entries(entry.path()).unwrap_or_default() } else { vec![entry] });
    all.filter(|entry| !entry.file_type().is_dir()).map(DirEntry::into_path)
}

/// The settings of a folder's modules. It is no full search, as the folder may have nothing to do with seqwatch.
pub fn settings_below(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_searched = |entry: &DirEntry| {
        let name = name(entry.path());
        entry.depth() == 0
            || !(name.starts_with('.') || is_build_folder(entry.path()) || ["src", "node_modules"].contains(&name))
    };
    let all = WalkDir::new(folder).max_depth(3).sort_by_file_name().into_iter().filter_entry(is_searched);
    all.flatten().map(DirEntry::into_path).filter(|file| name(file) == settings::FILE).take(MOST_SETTINGS)
}

fn stamp(file: PathBuf) -> Option<(PathBuf, (SystemTime, u64))> {
    let found = file.metadata().ok().filter(|found| found.is_file())?;
    Some((file, (found.modified().ok()?, found.len())))
}

fn is_text(file: &Path) -> bool {
    let is_spec = Program::EXTENSIONS.iter().chain(&["iuml"]).any(|known| extension(file).eq_ignore_ascii_case(known));
    is_spec || name(file) == settings::FILE
}

fn without_star(entry: &Path) -> &Path {
    entry.parent().filter(|_| entry.ends_with("*")).unwrap_or(entry)
}

fn ends_like(path: &Path, pattern: &str) -> bool {
    let mut names = path.iter().rev();
    pattern.rsplit('/').all(|part| names.next().is_some_and(|name| part == "*" || name == part))
}

fn name(file: &Path) -> &str {
    file.file_name().and_then(OsStr::to_str).unwrap_or_default()
}

fn extension(file: &Path) -> &str {
    file.extension().and_then(OsStr::to_str).unwrap_or_default()
}
