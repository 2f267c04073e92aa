//! What `seqwatch.toml` says of the specs, the classes and the reports.

use std::path::{Path, PathBuf};

use seqwatch_host::{Specs, settings};

#[derive(Default)]
pub struct Settings {
    pub file: Option<PathBuf>,
    /// Its paths are absolute.
    pub specs: Specs,
    pub class_path: Vec<PathBuf>,
    pub baseline: Option<PathBuf>,
    pub json: Option<PathBuf>,
    pub html: Option<PathBuf>,
    pub faults: Vec<String>,
}

impl Settings {
    /// Those that count in a folder.
    pub fn read(start: &Path) -> Self {
        let start = start.ancestors().find(|folder| folder.is_dir()).unwrap_or(start);
        let Some(found) = settings::find(start) else { return Self::default() };
        let Some(folder) = found.folder() else {
            return Self { file: Some(found.file()), faults: Vec::from_iter(found.distrust()), ..Self::default() };
        };
        let specs = Specs { base: folder.clone(), ..Specs::default() };
        let mut own = Self { file: Some(folder.join(settings::FILE)), specs, ..Self::default() };
        // Found from its own folder, the file has its paths as they are written.
        match settings::find(&folder).unwrap_or(found).read(|_| true) {
            Ok(all) => all.into_iter().for_each(|(key, values)| own.set(key, values, &folder)),
            Err(fault) => own.faults.push(fault.root_cause().to_string()),
        }
        own
    }

    fn set(&mut self, key: &str, values: Vec<String>, folder: &Path) {
        let mut paths = values.iter().map(|value| folder.join(value));
        match key {
            "specs" => self.specs.names = values,
            "include-dirs" => self.specs.include_dirs = paths.collect(),
            "skip" => self.specs.skip = values,
            "examples" => self.specs.examples = values,
            "state-is" => self.specs.state_is = values,
            "include" => self.specs.include = values,
            "exclude" => self.specs.exclude = values,
            "limits" => self.faults.extend(values.iter().filter_map(|limit| self.specs.limits.set(limit).err())),
            "classpath" => self.class_path = paths.collect(),
            "baseline" => self.baseline = paths.next(),
            "json" => self.json = paths.next(),
            "html" => self.html = paths.next(),
            _ => {}
        }
    }
}
