//! What `adopt` adds to `seqwatch.toml`. All that the file has stays, with its comments and its line ends.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use seqwatch_host::outputs::write_if_asked;
use seqwatch_host::{project, settings};
use toml_edit::{Array, DocumentMut, Item, Value, table, value};

const BASELINE: &str = "seqwatch-baseline.json";

/// The file of settings that is there, or is to be.
pub struct SettingsFile {
    /// From the working directory.
    pub folder: PathBuf,
}

/// Paths and patterns lead from the file's folder.
#[derive(Default)]
pub struct Additions {
    pub specs: Vec<String>,
    pub skip: Vec<String>,
    pub examples: Vec<String>,
    /// Each `DIAGRAM=TYPE.FIELD`.
    pub state_is: Vec<String>,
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
        let real = |path: &Path| Path::new(".").join(path).canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let path = path.as_ref();
        let below = real(path)
            .zip(real(&self.folder))
            .and_then(|(own, folder)| Some(own.strip_prefix(folder).ok()?.to_owned()));
        let plain = path.strip_prefix(&self.folder).ok().filter(|rest| !rest.starts_with("..") && rest.is_relative());
        let text =
            plain.map(PathBuf::from).or(below).or(real(path)).unwrap_or_default().to_string_lossy().replace('\\', "/");
        Some(text.trim_start_matches("./")).filter(|text| !text.is_empty()).unwrap_or(".").into()
    }

    pub fn add(&self, additions: &Additions, baseline: &Path) -> Result<()> {
        let path = self.path();
        let old = if path.exists() { fs::read_to_string(&path)? } else { String::new() };
        let body = old.trim_start_matches('\u{feff}');
        let mut settings: DocumentMut = body.parse().with_context(|| path.display().to_string())?;
        for (key, texts) in [("specs", &additions.specs), ("skip", &additions.skip), ("examples", &additions.examples)]
        {
            texts.iter().for_each(|text| push(settings.entry(key).or_insert(value(Array::new())), text));
        }
        settings.entry("baseline").or_insert(value(self.word(baseline)));
        for (diagram, field) in additions.state_is.iter().filter_map(|setting| setting.rsplit_once('=')) {
            settings.entry("state-is").or_insert(table())[diagram] = value(field);
        }
        let mut new = settings.to_string();
        if old.contains("\r\n") {
            new = new.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        write_if_asked(&Some(path), || Ok(old[..old.len() - body.len()].to_owned() + &new))
    }
}

/// Adds a text to a setting that is a list, or one text.
fn push(setting: &mut Item, text: &str) {
    if let Some(only) = setting.as_value().filter(|it| it.is_str()) {
        let mut list = Value::from_iter(only.as_str());
        *list.decor_mut() = only.decor().clone();
        *setting = Item::Value(list);
    }
    let Some(list) = setting.as_array_mut().filter(|list| list.iter().all(|it| it.as_str() != Some(text))) else {
        return;
    };
    // A list that has a line for each entry goes on so.
    let prefix = list.iter().last().and_then(|last| last.decor().prefix()?.as_str()?.rsplit_once('\n'));
    match prefix.map(|(_, indent)| format!("\n{indent}")) {
        Some(prefix) => list.push_formatted(Value::from(text).decorated(prefix, "")),
        None => list.push(text),
    }
}
