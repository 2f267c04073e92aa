//! The classes that a build has left, read once and kept until the next.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use base::names::{TypeName, fits_name};
use seqwatch_classfile::Memo;
use seqwatch_core::Origin;
use seqwatch_host::class_path::Classes;

use super::class_path::ClassPath;
use super::layout;
use super::modules::Modules;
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
    pub modules: Modules,
    pub suggestions: OnceLock<BTreeSet<String>>,
    /// The internal names of the classes that fit each pattern.
    fitting: Memo<String, Arc<[String]>>,
    /// The same without some modules, the last used first.
    narrowed: Mutex<VecDeque<(BTreeSet<PathBuf>, Arc<Built>)>>,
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
        Ok(Self { classes, has_libraries, own, written, modules: Modules::of(left), suggestions, fitting, narrowed })
    }

    /// The same without some modules.
    pub fn without(&self, rivals: BTreeSet<PathBuf>, left: &layout::Classes, settings: &Settings) -> Option<Arc<Self>> {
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
