//! Chooses among modules that have classes of the same simple name. No build has all of those on one class path.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ide::Dependencies;
use seqwatch_classfile::{ClassFile, Memo, simple_name};

use super::layout;

pub struct Modules {
    /// By simple name, and then by internal name, the modules that have a class.
    owners: BTreeMap<String, BTreeMap<String, BTreeSet<PathBuf>>>,
    /// By module, its class folders.
    folders: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// By class folder, the modules whose classes it uses.
    used: Memo<PathBuf, Arc<BTreeSet<PathBuf>>>,
}

impl Modules {
    pub fn of(left: &layout::Classes) -> Self {
        let mut owners = BTreeMap::<_, BTreeMap<_, BTreeSet<_>>>::new();
        let mut folders = BTreeMap::<_, Vec<_>>::new();
        for folder in &left.folders {
            let module = layout::module(folder);
            folders.entry(module.into()).or_default().push(folder.clone());
            for file in left.files_in(folder).filter_map(|file| file.strip_prefix(folder).ok()) {
                let class = Vec::from_iter(file.with_extension("").iter().map(|it| it.to_string_lossy())).join("/");
                owners.entry(simple_name(&class).into()).or_default().entry(class).or_default().insert(module.into());
            }
        }
        Self { owners, folders, used: Memo::default() }
    }

    /// Whether two modules have a class of this simple name in the same package.
    pub fn is_repeated(&self, name: &str) -> bool {
        self.owners.get(name).is_some_and(|classes| classes.values().any(|modules| modules.len() > 1))
    }

    /// For each of the words that is a class's name, the modules that have such a class.
    fn named(&self, words: &BTreeSet<String>) -> Vec<BTreeSet<&PathBuf>> {
        words.iter().filter_map(|word| Some(self.owners.get(word)?.values().flatten().collect())).collect()
    }

    /// If a spec's words name a class that several modules have, the one that is meant: the spec's own, or else the
    /// only one of them that has any of its other classes.
    pub fn meant(&self, spec: &Path, words: &BTreeSet<String>) -> Option<&PathBuf> {
        let (shared, others): (Vec<_>, Vec<_>) = self.named(words).into_iter().partition(|modules| modules.len() > 1);
        let rivals = BTreeSet::from_iter(shared.into_iter().flatten());
        let mut likely = rivals.iter().filter(|module| others.iter().any(|it| it.contains(**module)));
        let only = likely.next().filter(|_| likely.next().is_none());
        rivals.iter().rfind(|module| spec.starts_with(module)).or(only).copied()
    }

    /// The other modules that have one of these names in common with this one. One that it depends on is no rival,
    /// and nor is one whose class the spec names with its package.
    pub fn rivals(&self, module: &PathBuf, spec: &Dependencies, left: &layout::Classes) -> BTreeSet<PathBuf> {
        let classes = spec.words.iter().filter_map(|word| self.owners.get(word)).flatten();
        let spelt = classes.filter(|(class, modules)| modules.len() == 1 && is_spelt(class, &spec.qualified));
        let mut kept = BTreeSet::from_iter(spelt.flat_map(|(_, modules)| modules).chain([module]).cloned());
        let mut work = Vec::from_iter(kept.iter().cloned());
        while let Some(next) = work.pop() {
            // What the tests of another module use is not on this one's class path.
            let folders = self.folders.get(&next).into_iter().flatten();
            for folder in folders.filter(|it| next == *module || layout::is_main(it)) {
                work.extend(self.used_by(folder, left).iter().filter(|&used| kept.insert(used.clone())).cloned());
            }
        }
        let shared = self.named(&spec.words).into_iter().filter(|modules| modules.contains(module));
        shared.flatten().filter(|other| !kept.contains(*other)).cloned().collect()
    }

    /// Its class files tell, so no build script need be read.
    fn used_by(&self, folder: &PathBuf, left: &layout::Classes) -> Arc<BTreeSet<PathBuf>> {
        self.used.get_or(folder, || {
            let mentions = |file| Some(ClassFile::parse(&fs::read(file).ok()?).ok()?.mentioned_classes());
            let classes = left.files_in(folder).filter_map(mentions).flatten();
            let owners = classes.filter_map(|class| self.owners.get(simple_name(&class))?.get(&class));
            Arc::new(owners.filter(|modules| modules.len() == 1).flatten().cloned().collect())
        })
    }
}

/// Whether one of the names is that of the class's package with a star, or leads through its outermost class.
fn is_spelt(class: &str, qualified: &BTreeSet<String>) -> bool {
    let outermost = class.split('$').next().unwrap_or(class).replace('/', ".");
    let Some((package, _)) = outermost.rsplit_once('.') else { return false };
    let mut rests = qualified.range(outermost.clone()..).map_while(|name| name.strip_prefix(&outermost));
    qualified.contains(&format!("{package}.*")) || rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
}
