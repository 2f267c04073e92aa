//! Finds class files by name in a JDK, folders and jars, in the order that the JVM's own loaders would.

mod image;
mod jar;
mod memory;
mod source;

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs, io};

pub use image::JdkImage;
use jar::Jar;
pub use memory::Memo;
use memory::Memory;
use seqwatch_core::Origin;
pub use source::CodeSource;
use source::origin_in_jar;

/// Where classes are looked for. Jars are opened only when a search gets as far as them.
#[derive(Default)]
pub struct ClassPath {
    jdk: Option<JdkImage>,
    entries: Mutex<Entries>,
    memory: Option<Memory>,
}

/// A class file, and the kind of place it came from.
#[derive(Clone)]
pub struct Found {
    pub bytes: Vec<u8>,
    pub origin: Origin,
}

#[derive(Default)]
struct Entries {
    /// The JDK's feature release, which picks among the versions of a class in a multi-release jar.
    release: u32,
    opened: Vec<Entry>,
    unopened: VecDeque<PathBuf>,
    /// Manifests may name each other in a circle.
    seen: HashSet<PathBuf>,
    unreadable: Vec<String>,
    /// Jars that another class path has opened.
    spare: HashMap<PathBuf, Box<Jar>>,
}

enum Entry {
    Folder(PathBuf),
    Jar(Box<Jar>),
}

impl ClassPath {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the classes of the JDK at `home`, which come before all others.
    pub fn add_jdk(&mut self, home: &Path) -> io::Result<()> {
        let jdk = JdkImage::open(home)?;
        let object = jdk.find("java/lang/Object")?.unwrap_or_default();
        let version = crate::ClassFile::parse(&object).map_err(io::Error::other)?.major_version;
        // Class-file versions have gone up by one with each release since Java 1.2 had 46.
        self.entries().release = version.saturating_sub(44).into();
        self.jdk = Some(jdk);
        Ok(())
    }

    /// Adds what `java -cp` takes: folders, jars and `folder/*`, joined like `PATH`.
    pub fn add(&mut self, class_path: &OsStr) {
        self.entries().unopened.extend(env::split_paths(class_path).flat_map(expand));
    }

    /// Opens all the entries now.
    pub fn open(&self) {
        drop(self.all_entries());
    }

    /// Takes the jars that `earlier` has opened, so that those which are on this path too are not read again.
    pub fn reuse(&mut self, earlier: ClassPath) {
        let jars = earlier.entries.into_inner().unwrap_or_else(PoisonError::into_inner).opened.into_iter();
        self.entries().spare.extend(jars.filter_map(|entry| match entry {
            Entry::Jar(jar) => Some((jar.path.clone(), jar)),
            Entry::Folder(_) => None,
        }));
    }

    /// The first class with this internal name.
    pub fn find(&self, class: &str) -> io::Result<Option<Found>> {
        let Some(memory) = &self.memory else { return self.find_afresh(class) };
        // All who ask get the same class, also while a build rewrites its file.
        let found = memory.files.get_or(&class.into(), || self.find_afresh(class).map_err(|error| error.to_string()));
        found.map_err(io::Error::other)
    }

    pub(crate) fn find_afresh(&self, class: &str) -> io::Result<Option<Found>> {
        if !is_class_name(class) {
            return Ok(None);
        }
        if let Some(bytes) = self.jdk.as_ref().map_or(Ok(None), |jdk| jdk.find(class))? {
            return Ok(Some(Found { bytes, origin: Origin::Platform }));
        }
        let mut entries = self.entries();
        let mut nth = 0;
        while let Some(entry) = entries.open(nth) {
            if let Some(found) = entry.find(class)? {
                return Ok(Some(found));
            }
            nth += 1;
        }
        Ok(None)
    }

    /// The internal names of the classes, nested ones too, that have this simple name.
    pub fn named(&self, simple_name: &str) -> Vec<String> {
        self.with_simple_names(&[simple_name.into()].into())
    }

    /// The internal names, sorted, of the classes whose name without its package `wanted` accepts: `Map$Entry`.
    pub fn classes(&self, mut wanted: impl FnMut(&str) -> bool) -> Vec<String> {
        let mut names: BTreeSet<String> = self.jdk.iter().flat_map(|jdk| jdk.classes(&mut wanted)).collect();
        let mut visit = |class: &str| {
            if wanted(class.rsplit_once('/').map_or(class, |(_, name)| name)) && !class.contains('-') {
                names.insert(class.into());
            }
        };
        for entry in &self.all_entries().opened {
            match entry {
                Entry::Folder(folder) => each_class_under(folder, "", &mut visit),
                Entry::Jar(jar) => jar.each_class(&mut visit),
            }
        }
        names.into_iter().collect()
    }

    /// The classes of every folder, and of each jar that has one of these.
    pub(crate) fn neighbours(&self, classes: &[String]) -> Vec<String> {
        let mut names = BTreeSet::new();
        for entry in &mut self.all_entries().opened {
            let has_one = classes.iter().any(|class| entry.find(class).is_ok_and(|found| found.is_some()));
            let mut visit = |class: &str| _ = names.insert(class.to_owned());
            match entry {
                Entry::Folder(folder) => each_class_under(folder, "", &mut visit),
                Entry::Jar(jar) if has_one => jar.each_class(&mut visit),
                Entry::Jar(_) => {}
            }
        }
        names.into_iter().collect()
    }

    /// A line for each entry that is missing or is not a jar. Searches pass over those, as the JVM does.
    pub fn unreadable(&self) -> Vec<String> {
        self.all_entries().unreadable.clone()
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn all_entries(&self) -> MutexGuard<'_, Entries> {
        let mut entries = self.entries();
        entries.open(usize::MAX);
        entries
    }
}

impl Entries {
    fn open(&mut self, nth: usize) -> Option<&mut Entry> {
        while self.opened.len() <= nth {
            let path = self.unopened.pop_front()?;
            if let Err(error) = self.open_path(&path) {
                self.unreadable.push(format!("cannot read {}: {error}", path.display()));
            }
        }
        self.opened.get_mut(nth)
    }

    fn open_path(&mut self, path: &Path) -> io::Result<()> {
        let path = fs::canonicalize(path)?;
        if !self.seen.insert(path.clone()) {
            return Ok(());
        }
        if path.is_dir() {
            self.opened.push(Entry::Folder(path));
        } else if path.is_file() {
            let jar = match self.spare.remove(&path) {
                Some(jar) => jar,
                None => Box::new(Jar::open(&path, self.release)?),
            };
            jar.class_path.iter().rev().for_each(|next| self.unopened.push_front(next.clone()));
            self.opened.push(Entry::Jar(jar));
        } else {
            return Err(io::Error::other("it is neither a folder nor a jar"));
        }
        Ok(())
    }
}

impl Entry {
    fn find(&mut self, class: &str) -> io::Result<Option<Found>> {
        match self {
            Entry::Jar(jar) => {
                Ok(jar.find(class)?.map(|bytes| Found { bytes, origin: origin_in_jar(&jar.path, class) }))
            }
            Entry::Folder(folder) => {
                let file = folder.join(format!("{class}.class"));
                let bytes = file.is_file().then(|| fs::read(&file)).transpose();
                let bytes =
                    bytes.map_err(|error| io::Error::other(format!("cannot read {}: {error}", file.display())))?;
                Ok(bytes.map(|bytes| Found { bytes, origin: Origin::Program }))
            }
        }
    }
}

/// Names come from specs and class files, and must not lead out of a folder.
fn is_class_name(name: &str) -> bool {
    name.split('/').all(|part| !part.is_empty() && !part.contains(['.', ';', '[', '\\', ':']))
}

/// An empty entry is the current folder, and `*` stands for the jars in a folder.
fn expand(entry: PathBuf) -> Vec<PathBuf> {
    let entry = Path::new(".").join(entry);
    let listing = entry.parent().filter(|_| entry.ends_with("*")).map(fs::read_dir);
    let Some(Ok(listing)) = listing else { return vec![entry] };
    let is_jar = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "jar" || extension == "JAR");
    let mut jars: Vec<PathBuf> = listing.flatten().map(|file| file.path()).filter(is_jar).collect();
    jars.sort();
    jars
}

/// Links to folders are not followed, and nor are folders such as `.git` that cannot be packages.
fn each_class_under(folder: &Path, package: &str, visit: &mut dyn FnMut(&str)) {
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Ok(name) = file.file_name().into_string() else { continue };
        if let Some(class) = name.strip_suffix(".class") {
            visit(&format!("{package}{class}"));
        } else if !name.contains(['.', '-', ' ']) && file.file_type().is_ok_and(|kind| kind.is_dir()) {
            each_class_under(&file.path(), &format!("{package}{name}/"), visit);
        }
    }
}

/// The last part of an internal name, such as `Entry` of `java/util/Map$Entry`.
pub fn simple_name(class: &str) -> &str {
    class.rsplit(['/', '$']).next().unwrap_or(class)
}
