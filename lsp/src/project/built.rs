//! The classes that a build has left, read once and kept until the next.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use base::names::{TypeName, fits_name};
use seqwatch_classfile::{Memo, simple_name};
use seqwatch_core::Origin;
use seqwatch_host::class_path::Classes;

use super::class_path::ClassPath;
use super::layout;
use crate::settings::Settings;

/// How many of the classes that fit a pattern are tried at a keystroke.
pub const MOST_FITTING: usize = 50;
/// Each has its own list of all classes.
const MOST_NARROWED: usize = 6;

pub struct Built {
    pub classes: Classes,
    pub has_libraries: bool,
    /// The internal names of the project's own.
    pub own: Vec<String>,
    /// When each class file was written, by its name without the extension.
    pub written: HashMap<String, SystemTime>,
    /// By simple name.
    owners: BTreeMap<String, Owners>,
    pub suggestions: OnceLock<BTreeSet<String>>,
    /// The internal names of the classes that fit each pattern.
    fitting: Memo<String, Arc<[String]>>,
    /// The same without some modules, the last used first.
    narrowed: Mutex<VecDeque<(BTreeSet<PathBuf>, Arc<Built>)>>,
}

/// The modules that have a class of some simple name.
struct Owners {
    modules: BTreeSet<PathBuf>,
    /// Two of them give it the same package too.
    is_repeated: bool,
}

impl Built {
    pub fn read(left: &layout::Classes, settings: &Settings) -> anyhow::Result<Self> {
        let ClassPath { entries, has_libraries } = ClassPath::of(left, settings);
        // An empty class path would be the working directory.
        let classes = if entries.is_empty() { Classes::of_jdk() } else { Classes::open(&entries) }?.remembering();
        let own = classes.path().listing().iter().filter(|(_, origin)| *origin == Origin::Program);
        let own = own.map(|(class, _)| class.clone()).collect();
        let mut written = HashMap::<String, SystemTime>::new();
        for (file, &(time, _)) in &left.files {
            let earliest = written.entry(file.file_stem().unwrap_or_default().to_string_lossy().into()).or_insert(time);
            *earliest = time.min(*earliest);
        }
        let (suggestions, fitting, narrowed) = Default::default();
        Ok(Self { classes, has_libraries, own, written, owners: owners(left), suggestions, fitting, narrowed })
    }

    /// Whether two modules have a class of this simple name in the same package.
    pub fn is_repeated(&self, name: &str) -> bool {
        self.owners.get(name).is_some_and(|owners| owners.is_repeated)
    }

    /// If a spec's words name a class that several modules have, the one that is meant: the spec's own, or else the
    /// only one of them that has any of its other classes.
    pub fn module_for(&self, spec: &Path, words: &BTreeSet<String>) -> Option<&PathBuf> {
        let named = words.iter().filter_map(|word| Some(&self.owners.get(word)?.modules));
        let (shared, others): (Vec<_>, Vec<_>) = named.partition(|modules| modules.len() > 1);
        let rivals = BTreeSet::from_iter(shared.into_iter().flatten());
        let mut likely = rivals.iter().filter(|module| others.iter().any(|it| it.contains(**module)));
        let only = likely.next().filter(|_| likely.next().is_none());
        rivals.iter().rfind(|module| spec.starts_with(module)).or(only).copied()
    }

    /// Without the other modules that have one of these names in common with this one.
    pub fn favouring(
        &self,
        module: &Path,
        words: &BTreeSet<String>,
        left: &layout::Classes,
        settings: &Settings,
    ) -> Option<Arc<Self>> {
        let named = words.iter().filter_map(|word| Some(&self.owners.get(word)?.modules));
        let rivals = named.filter(|modules| modules.contains(module)).flatten().filter(|other| *other != module);
        let rivals = BTreeSet::from_iter(rivals.cloned());
        let mut kept = self.narrowed.lock().unwrap_or_else(PoisonError::into_inner);
        let known = kept.iter().position(|(without, _)| *without == rivals).and_then(|at| kept.remove(at));
        let built = known
            .map(|(_, built)| built)
            .or_else(|| Self::read(&left.without(&rivals), settings).ok().map(Arc::new))?;
        kept.push_front((rivals, built.clone()));
        kept.truncate(MOST_NARROWED);
        Some(built)
    }

    pub fn listing(&self) -> &[(String, Origin)] {
        self.classes.path().listing()
    }

    pub fn origin(&self, class: &str) -> Option<Origin> {
        self.listing().binary_search_by(|(own, _)| own.as_str().cmp(class)).ok().map(|at| self.listing()[at].1)
    }

    /// Those in the package of this qualified name, and below it.
    pub fn under(&self, package: &str) -> impl Iterator<Item = &(String, Origin)> {
        let start = if package.is_empty() { String::new() } else { package.replace('.', "/") + "/" };
        let first = self.listing().partition_point(|(class, _)| *class < start);
        self.listing()[first..].iter().take_while(move |(class, _)| class.starts_with(&start))
    }

    /// It gives one more than [`MOST_FITTING`] if there are more.
    pub fn fitting(&self, pattern: &TypeName) -> Arc<[String]> {
        self.fitting.get_or(&pattern.text, || {
            let is_by_name = pattern.methods.is_none() && !pattern.text.starts_with('@');
            let fits = |class: &&String| {
                let described = || self.classes.describe(class, !is_by_name).ok().flatten();
                (!is_by_name || fits_name(&pattern.text, &class.replace('/', ".")))
                    && described().is_some_and(|it| pattern.matches_pattern(&it.decl))
            };
            let others = self.listing().iter().filter(|(_, origin)| is_by_name && *origin != Origin::Program);
            let all = self.own.iter().chain(others.map(|(class, _)| class));
            all.filter(fits).take(MOST_FITTING + 1).cloned().collect()
        })
    }
}

fn owners(left: &layout::Classes) -> BTreeMap<String, Owners> {
    let mut by_name = BTreeMap::<String, BTreeSet<(&Path, &Path)>>::new();
    for folder in &left.folders {
        let files = left.files.range(folder.clone()..).map_while(|(file, _)| file.strip_prefix(folder).ok());
        let module = layout::module(folder);
        for file in files {
            let name = simple_name(&file.file_stem().unwrap_or_default().to_string_lossy()).to_owned();
            by_name.entry(name).or_default().insert((file, module));
        }
    }
    let summed = by_name.into_iter().map(|(name, all)| {
        let is_repeated = BTreeSet::from_iter(all.iter().map(|(file, _)| file)).len() < all.len();
        (name, Owners { modules: all.iter().map(|(_, module)| module.to_path_buf()).collect(), is_repeated })
    });
    summed.collect()
}
