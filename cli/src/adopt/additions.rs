//! What `adopt` adds to `seqwatch.toml`. All that the file has stays, with its comments and its line ends.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use seqwatch_host::files::path_from;
use seqwatch_host::outputs::write_if_asked;
use seqwatch_host::{Specs, project, settings};
use toml_edit::{Array, DocumentMut, Item, Value, table, value};

use crate::classes::FurtherClasses;
use crate::options::Reading;

const BASELINE: &str = "seqwatch-baseline.json";

/// The file of settings that is there, or is to be.
pub struct SettingsFile {
    /// From the working directory.
    pub folder: PathBuf,
}

impl SettingsFile {
    pub fn find() -> Result<Self> {
        let found = settings::find(Path::new(""));
        if let Some(why) = found.as_ref().and_then(settings::Found::distrust) {
            bail!("cannot add to the settings: {why}");
        }
        let depth = |path: &Path| path.components().count();
        let up = depth(&std::env::current_dir()?).saturating_sub(depth(&project::root()));
        let beside = found.and_then(|found| found.file().parent().map(PathBuf::from));
        Ok(Self { folder: beside.unwrap_or_else(|| std::iter::repeat_n("..", up).collect()) })
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join(settings::FILE)
    }

    pub fn usual_baseline(&self) -> PathBuf {
        self.folder.join(BASELINE)
    }

    /// A path from the working directory, as the file has it.
    pub fn word(&self, path: impl AsRef<Path>) -> String {
        let path = path.as_ref();
        // A link keeps its own name.
        let plain = path.strip_prefix(&self.folder).ok().filter(|rest| rest.is_relative() && !rest.starts_with(".."));
        let parts = plain.map(|rest| Vec::from_iter(rest.iter().map(|it| it.to_string_lossy()).filter(|it| it != ".")));
        parts.filter(|parts| !parts.is_empty()).map_or_else(|| path_from(&self.folder, path), |parts| parts.join("/"))
    }

    /// Saves all that the run was checked with.
    pub fn add(&self, specs: &Specs, (reading, classes): (&Reading, &FurtherClasses), baseline: &Path) -> Result<()> {
        let path = self.path();
        let old = if path.exists() { fs::read_to_string(&path)? } else { String::new() };
        let body = old.trim_start_matches('\u{feff}');
        let mut settings: DocumentMut = body.parse().with_context(|| path.display().to_string())?;
        let name = |name: &String| if Path::new(name).exists() { self.word(name) } else { name.clone() };
        let class_path = classes.entries().into_iter().flat_map(std::env::split_paths);
        for (key, texts) in [
            ("specs", &specs.names.iter().map(name).collect()),
            ("include-dirs", &specs.include_dirs.iter().map(|it| self.word(it)).collect()),
            ("classpath", &class_path.map(|it| self.word(it)).collect()),
            ("include", &specs.include),
            ("exclude", &specs.exclude),
            ("skip", &specs.skip),
            ("examples", &specs.examples),
        ] {
            texts.iter().for_each(|text| push(settings.entry(key).or_insert(value(Array::new())), text));
        }
        set(&mut settings["baseline"], self.word(baseline).into());
        for (limit, number) in reading.limits().filter_map(|setting| setting.split_once('=')) {
            let number = number.parse().unwrap_or_else(|_| number.into());
            match settings.entry(if limit == "time-scale" { limit } else { "limits" }).or_insert(table()) {
                scale if limit == "time-scale" => set(scale, number),
                limits if limits.is_table_like() => set(&mut limits[limit], number),
                list => push(list, &format!("{limit}={number}")),
            }
        }
        for (diagram, field) in specs.state_is.iter().filter_map(|setting| setting.rsplit_once('=')) {
            set(&mut settings.entry("state-is").or_insert(table())[diagram], field.into());
        }
        let mut new = settings.to_string();
        if old.contains("\r\n") {
            new = new.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        write_if_asked(&Some(path), || Ok(old[..old.len() - body.len()].to_owned() + &new))
    }
}

/// A setting that has the value already stays as it is written, and one that has another keeps its comment.
fn set(setting: &mut Item, mut new: Value) {
    let meaning = |it: &Value| {
        it.as_str()
            .map(|text| text.trim_start_matches("./").into())
            .or(it.as_integer().map(|it| it.to_string()))
            .or(it.as_float().map(|it| it.to_string()))
    };
    if let Some(old) = setting.as_value() {
        if meaning(old) == meaning(&new) {
            return;
        }
        *new.decor_mut() = old.decor().clone();
    }
    *setting = Item::Value(new);
}

/// Adds a text to a setting that is a list, or one text.
fn push(setting: &mut Item, text: &str) {
    if let Some(only) = setting.as_value().filter(|it| it.is_str()) {
        let mut list = Value::from_iter(only.as_str());
        *list.decor_mut() = only.decor().clone();
        *setting = Item::Value(list);
    }
    let plain = |path: &Path| PathBuf::from_iter(path.iter().filter(|part| *part != "."));
    let Some(list) = setting
        .as_array_mut()
        .filter(|list| list.iter().all(|it| it.as_str().map(Path::new).map(plain) != Some(plain(text.as_ref()))))
    else {
        return;
    };
    // A list that has a line for each entry goes on so.
    let prefix = list.iter().last().and_then(|last| last.decor().prefix()?.as_str()?.rsplit_once('\n'));
    match prefix.map(|(_, indent)| format!("\n{indent}")) {
        Some(prefix) => list.push_formatted(Value::from(text).decorated(prefix, "")),
        None => list.push(text),
    }
}
