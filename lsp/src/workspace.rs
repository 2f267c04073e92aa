//! The open documents and their projects, and the files whose findings are due.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use crossbeam_channel::Sender;
use ide::{Finding, Level, Range};
use lsp_types::Uri;
use seqwatch_core::Program;
use seqwatch_host::settings;

use crate::documents::{Documents, name_of};
use crate::project::{Place, Project, settings_below};
use crate::settings::Settings;
use crate::view::{View, lack_of_classes};
use crate::watcher::Watcher;

pub struct Workspace {
    pub documents: Documents,
    /// The folders that the editor has open.
    folders: Vec<PathBuf>,
    projects: BTreeMap<Place, (Arc<Project>, Watcher)>,
    updates: Sender<Arc<Project>>,
    /// Of open documents. They hold until the next change of anything.
    views: HashMap<String, Option<Rc<View>>>,
    /// The names of the files that are to be looked at, the most urgent first.
    due: VecDeque<String>,
}

impl Workspace {
    /// Each later snapshot of a project comes to `updates`, and is to be given to [`update`](Self::update).
    pub fn new(updates: Sender<Arc<Project>>) -> Self {
        let (documents, folders, projects, views, due) = Default::default();
        Self { documents, folders, projects, updates, views, due }
    }

    /// The specs that a folder's settings name are checked whether or not they are open.
    pub fn add_folder(&mut self, folder: &Path) {
        let folder = PathBuf::from(name_of(folder));
        self.due
            .extend(Settings::read(&folder).file.into_iter().chain(settings_below(&folder)).map(|file| name_of(&file)));
        self.folders.push(folder);
    }

    pub fn remove_folder(&mut self, folder: &Path) {
        self.folders.retain(|own| *own != Path::new(&name_of(folder)));
        self.forget_unused();
    }

    pub fn edit(&mut self, name: &str, uri: Uri, version: i32, text: String) {
        self.documents.set(name, uri, version, text);
        self.changed(name);
    }

    pub fn close(&mut self, name: &str) {
        // Closed files may have been checked against the text that is now thrown away.
        let discarded = (!self.documents.is_saved(name)).then(|| self.project_of(name)).flatten();
        self.documents.close(name);
        discarded.iter().for_each(|project| self.sweep(project));
        self.changed(name);
        self.forget_unused();
    }

    pub fn wake(&self) {
        self.projects.values().for_each(|(_, watcher)| watcher.wake());
    }

    pub fn update(&mut self, project: Arc<Project>) {
        let Some((own, _)) = self.projects.get_mut(&project.place) else { return };
        let earlier = std::mem::replace(own, project.clone());
        self.documents.forget_dependencies();
        self.views.clear();
        self.hurry(Vec::from_iter(self.documents.names().map(String::from)));
        // A file that is gone loses its findings.
        self.sweep(&project);
        self.sweep(&earlier);
    }

    pub fn next_due(&mut self) -> Option<String> {
        self.due.pop_front()
    }

    pub fn has_due(&self) -> bool {
        !self.due.is_empty()
    }

    /// With the project that they are about. Of a closed file only those are given that would fail or mar a build.
    pub fn findings(&mut self, name: &str) -> (Vec<Finding>, Option<Arc<Project>>) {
        if Path::new(name).ends_with(settings::FILE) {
            return (self.faults_in_settings(name), None);
        }
        let Some(view) = self.view(name) else { return (Vec::new(), None) };
        let is_open = self.documents.get(name).is_some();
        let shown =
            view.findings.iter().filter(|found| is_open || matches!(found.level, Level::Error | Level::Warning));
        (shown.cloned().collect(), Some(view.project.clone()))
    }

    /// There is none of a file without specs.
    pub fn view(&mut self, name: &str) -> Option<Rc<View>> {
        if let Some(known) = self.views.get(name) {
            return known.clone();
        }
        let view = self.project_of(name).and_then(|project| View::new(project, name, &self.documents)).map(Rc::new);
        if self.documents.get(name).is_some() {
            self.views.insert(name.into(), view.clone());
        }
        view
    }

    /// No project is read for a file that has nothing to do with specs.
    pub fn project_of(&mut self, name: &str) -> Option<Arc<Project>> {
        let (path, open) = (Path::new(name), self.documents.dependencies(name));
        let has_extension =
            |all: &[&str]| path.extension().is_some_and(|own| all.iter().any(|it| own.eq_ignore_ascii_case(it)));
        let is_spec = open.is_some_and(|it| !it.is_plain)
            && (has_extension(Program::EXTENSIONS) || has_extension(&["java", "iuml"]));
        let place = Place::of(path.parent()?, &self.folders);
        if is_spec {
            return Some(self.project(place));
        }
        let is_open = open.is_some();
        let has = |project: &&Arc<Project>| {
            let is_listed = !is_open && project.specs.has(name) && !project.settings.specs.names.is_empty();
            is_listed || !project.specs.includers(name, &self.documents).is_empty()
        };
        let own = self.projects.get(&place).into_iter().chain(self.projects.values());
        own.map(|(project, _)| project).filter(|it| is_open || !it.settings.specs.names.is_empty()).find(has).cloned()
    }

    /// That of the file if it has one, and then all that are read.
    pub fn projects(&mut self, name: Option<&str>) -> Vec<Arc<Project>> {
        let own = name.and_then(|name| self.project_of(name));
        own.map_or_else(|| self.projects.values().map(|(project, _)| project.clone()).collect(), |own| vec![own])
    }

    fn project(&mut self, place: Place) -> Arc<Project> {
        if let Some((project, _)) = self.projects.get(&place) {
            return project.clone();
        }
        let project = Arc::new(Project::read(&place, place.scan(), None));
        self.projects.insert(place, (project.clone(), Watcher::start(project.clone(), self.updates.clone())));
        self.sweep(&project);
        // An open file may be one that the project's specs include.
        self.views.clear();
        self.due.extend(self.documents.names().map(String::from));
        project
    }

    fn faults_in_settings(&mut self, name: &str) -> Vec<Finding> {
        let Some(folder) = Path::new(name).parent().filter(|_| Path::new(name).exists()) else { return Vec::new() };
        let place = Place::of(folder, &self.folders);
        if !self.projects.contains_key(&place) && !self.is_near_folder(folder) {
            return Vec::new();
        }
        let project = self.project(place);
        let finding = |level, text: &str| Finding::new(Range::default(), level, None, text.trim_end());
        let faults = project.settings.faults.iter().chain(&project.specs.faults).map(|it| finding(Level::Error, it));
        // Otherwise an empty list of problems would look like a pass.
        let lack = lack_of_classes(&project, &project.classes(name, &self.documents));
        faults.chain(lack.map(|it| finding(Level::Note, &it))).collect()
    }

    fn is_near_folder(&self, home: &Path) -> bool {
        self.folders.iter().any(|folder| folder.starts_with(home) || home.starts_with(folder))
    }

    /// Other open files may use a diagram or a `def` of this one.
    fn changed(&mut self, name: &str) {
        self.views.clear();
        let others = self.documents.names().filter(|other| *other != name);
        self.hurry([name].into_iter().chain(others).map(String::from).collect());
    }

    fn hurry(&mut self, names: Vec<String>) {
        self.due.retain(|due| !names.contains(due));
        names.into_iter().rev().for_each(|name| self.due.push_front(name));
    }

    fn sweep(&mut self, project: &Project) {
        let mut names = project.specs.names();
        names.retain(|_| !project.settings.specs.names.is_empty());
        let settings = project.settings.file.as_deref().map(name_of);
        names.extend(settings.as_deref());
        self.due.iter().for_each(|due| _ = names.remove(due.as_str()));
        self.due.extend(Vec::from_iter(names.into_iter().map(String::from)));
    }

    /// A project is kept while a file of it is open, or its settings are those of an open folder.
    fn forget_unused(&mut self) {
        let folders = self.documents.names().filter_map(|name| Path::new(name).parent());
        let used = Vec::from_iter(folders.map(|folder| Place::of(folder, &self.folders)));
        let is_swept = |it: &Project| it.settings.file.is_some() && self.is_near_folder(&it.settings.specs.base);
        let all = self.projects.values().map(|(project, _)| project);
        for project in Vec::from_iter(all.filter(|it| !used.contains(&it.place) && !is_swept(it)).cloned()) {
            self.projects.remove(&project.place);
            // Its files lose their findings.
            self.sweep(&project);
        }
    }
}
