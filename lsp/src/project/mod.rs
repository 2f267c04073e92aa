//! A snapshot of what is saved of a project: its settings, specs, sources, classes and last run.

mod built;
mod class_path;
mod classes;
mod layout;
mod modules;
mod run;
mod sources;
mod specs;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use self::built::Built;
pub use self::classes::Classes;
pub use self::layout::{Layout, settings_below};
use self::run::Run;
use self::sources::Sources;
use self::specs::Index;
pub use self::specs::like;
use crate::documents::Documents;
use crate::settings::Settings;

/// Where a project is.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// The classes are those of the build in this folder, or of all the builds below it.
    root: PathBuf,
    /// The search for the settings starts here. It is below the root if a module has its own.
    home: PathBuf,
    /// Nothing shows a project. The folder may be a home folder, so nothing below it is searched.
    is_loose: bool,
}

impl Place {
    /// Of the files in a folder. A project reaches no higher than the repository, the settings, or the editor's own folder.
    pub fn of(folder: &Path, opened: &[PathBuf]) -> Self {
        let settings = Settings::read(folder).file.and_then(|file| file.parent().map(PathBuf::from));
        let repository = folder.ancestors().find(|above| above.join(".git").exists());
        let opened = opened.iter().filter(|opened| folder.starts_with(opened)).min_by_key(|it| it.as_os_str().len());
        let outermost = [settings.as_ref(), opened].into_iter().flatten().min_by_key(|it| it.as_os_str().len());
        let top = repository.or(outermost.map(PathBuf::as_path));
        let root = layout::root(folder, top.unwrap_or(Path::new(""))).or(top);
        let home = settings.as_deref().filter(|it| root.is_some_and(|root| it.starts_with(root))).or(root);
        Self { home: home.unwrap_or(folder).into(), root: root.unwrap_or(folder).into(), is_loose: root.is_none() }
    }

    pub fn scan(&self) -> (Settings, Layout) {
        let settings = Settings::read(&self.home);
        let layout = Layout::scan(self, &settings);
        (settings, layout)
    }
}

pub struct Project {
    pub place: Place,
    pub settings: Settings,
    pub layout: Layout,
    pub specs: Arc<Index>,
    pub sources: Arc<Sources>,
    /// Or why no class can be read.
    pub built: Arc<Result<Arc<Built>, String>>,
    pub run: Arc<Option<Run>>,
    /// A class or a jar is newer than the run.
    pub is_rebuilt: bool,
}

impl Project {
    /// It takes over from an `earlier` snapshot what has not changed.
    pub fn read(place: &Place, (settings, layout): (Settings, Layout), earlier: Option<&Self>) -> Self {
        let stamp = |settings: &Settings, layout: &Layout| {
            settings.file.as_ref().and_then(|file| layout.texts.get(file).copied())
        };
        let earlier = earlier.filter(|it| stamp(&it.settings, &it.layout) == stamp(&settings, &layout));
        let same = |is_same: &dyn Fn(&Layout) -> bool| earlier.filter(|it| is_same(&it.layout));
        let read_classes =
            || Built::read(&layout.classes, &settings).map(Arc::new).map_err(|fault| format!("{fault:#}"));
        let (built, specs, sources, run) = thread::scope(|scope| {
            let built = scope.spawn(|| {
                same_or(earlier.filter(|it| it.layout.classes == layout.classes).map(|it| &it.built), read_classes)
            });
            let specs = same(&|it| it.texts == layout.texts && it.sources == layout.sources).map(|it| &it.specs);
            let sources = same(&|it| it.sources == layout.sources).map(|it| &it.sources);
            let run = same(&|it| it.reports == layout.reports && it.outputs == layout.outputs).map(|it| &it.run);
            let specs = same_or(specs, || Index::read(place, &layout, &settings));
            let sources = same_or(sources, || Sources::read(&layout.sources));
            let run = same_or(run, || Run::read(&place.root, &layout, &settings));
            (
                built.join().unwrap_or_else(|_| Arc::new(Err("seqwatch failed to read the classes".into()))),
                specs,
                sources,
                run,
            )
        });
        let is_newer = |run: &Run| layout.classes.files.values().any(|&(time, _)| time > run.end);
        let is_rebuilt = run.as_ref().as_ref().is_some_and(is_newer);
        Self { place: place.clone(), settings, layout, specs, sources, built, run, is_rebuilt }
    }

    /// Those of all modules, unless the spec names a class that several have.
    pub fn classes(&self, spec: &str, documents: &Documents) -> Classes {
        let all = self.built.as_ref().as_ref().ok();
        let names = self.specs.dependencies(spec, documents);
        let module = names.and_then(|names| all?.modules.meant(spec.as_ref(), &names.words));
        let left = &self.layout.classes;
        let rivals = module.and_then(|module| Some(all?.modules.rivals(module, names?, left)));
        let own = rivals.filter(|it| !it.is_empty()).and_then(|rivals| all?.without(rivals, left, &self.settings));
        // A module's own sources are to be found first, wherever the spec is.
        let near = module.cloned().unwrap_or_else(|| spec.into());
        Classes { built: own.or(all.cloned()), sources: self.sources.clone(), near }
    }

    /// The page that the last run wrote.
    pub fn replay_page(&self) -> Option<&Path> {
        self.settings.html.as_deref().filter(|page| self.layout.outputs.contains_key(*page))
    }
}

fn same_or<T>(same: Option<&Arc<T>>, read: impl FnOnce() -> T) -> Arc<T> {
    same.cloned().unwrap_or_else(|| Arc::new(read()))
}
