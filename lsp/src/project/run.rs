//! Reads the report of the last run: the file of the setting `json`, or what the plug-ins' JVMs left, whichever is newer.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use seqwatch_core::Report;
use seqwatch_host::baseline::Baseline;
use serde_json::Value;

use super::layout::Layout;
use crate::documents::name_of;
use crate::settings::Settings;

pub struct Run {
    /// It calls each file by its name here.
    pub report: Report,
    /// When the first of its JVMs ended.
    pub time: SystemTime,
    /// When the last did. A build may compile one module after it has tested another.
    pub end: SystemTime,
}

impl Run {
    pub fn read(root: &Path, layout: &Layout, settings: &Settings) -> Option<Self> {
        let mut files = Vec::from_iter(layout.reports.iter().map(|(file, &(time, _))| (file, time)));
        // Where two modules ran with different versions of a spec, the later comes first and so counts.
        files.sort_by_key(|&(_, time)| Reverse(time));
        let whole = settings.json.as_ref().and_then(|file| Some((file, layout.outputs.get(file)?.0)));
        if let Some(whole) = whole.filter(|whole| files.first().is_none_or(|newest| newest.1 <= whole.1)) {
            files = vec![whole];
        }
        // A JVM that still runs, or was killed, has left no whole report.
        let reports = files.iter().filter_map(|(file, _)| serde_json::from_slice::<Report>(&fs::read(file).ok()?).ok());
        let mut report = reports.reduce(|mut all, next| {
            all.merge(next);
            all
        })?;
        if let Some(Ok(baseline)) = settings.baseline.as_deref().map(Baseline::read) {
            baseline.mark(&mut report);
        }
        let mut json = serde_json::to_value(report).ok()?;
        let mut names = HashMap::new();
        let bases = [settings.specs.base.as_path(), root];
        rename_files(&mut json, &mut |name| {
            names.entry(name.to_owned()).or_insert_with(|| place(name, &bases)).clone()
        });
        Some(Self { report: serde_json::from_value(json).ok()?, time: files.last()?.1, end: files.first()?.1 })
    }
}

/// A report's paths lead from the folder that the run started in, which it does not name.
fn place(name: &str, bases: &[&Path]) -> String {
    let from_below = name.trim_start_matches("../");
    let paths = [name, from_below].into_iter().flat_map(|path| bases.iter().map(move |base| base.join(path)));
    let found = paths.filter(|path: &PathBuf| path.is_absolute()).find(|path| path.is_file());
    found.map_or_else(|| name.into(), |path| name_of(&path))
}

fn rename_files(json: &mut Value, rename: &mut dyn FnMut(&str) -> String) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(|item| rename_files(item, rename)),
        Value::Object(fields) => fields.iter_mut().for_each(|(key, value)| match value {
            Value::String(name) if key == "file" => *name = rename(name),
            _ => rename_files(value, rename),
        }),
        _ => {}
    }
}
