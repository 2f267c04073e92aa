//! `seqwatch.toml`, whose settings stand for the options that the command line leaves out.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, Command};
use toml::{Table, Value};

use crate::agent::is_foreign;
use crate::terminal;

pub const FILE: &str = "seqwatch.toml";

/// Each setting, with the id of its option.
const SETTINGS: &[(&str, &str)] = &[
    ("specs", "specs"),
    ("include-dirs", "include_dirs"),
    ("skip", "skip"),
    ("examples", "examples"),
    ("classpath", "classpath"),
    ("limits", "limits"),
    ("include", "include"),
    ("exclude", "exclude"),
    ("strict", "strict"),
    ("on-violation", "on_violation"),
    ("min-coverage", "min_coverage"),
    ("baseline", "baseline"),
    ("json", "json"),
    ("junit", "junit"),
    ("sarif", "sarif"),
    ("html", "html"),
    ("lcov", "lcov"),
    ("record", "record"),
    ("watch", "watch"),
    ("redact", "redact"),
];

/// What `lint` takes. Its report must not replace that of a run.
const FOR_LINT: [&str; 6] = ["specs", "include-dirs", "skip", "examples", "classpath", "limits"];

/// The command line, with the settings of the nearest file put in after its subcommand.
pub fn apply(command: Command, mut words: Vec<OsString>) -> Result<Vec<OsString>> {
    let name = words.get(1).and_then(|word| word.to_str()).unwrap_or_default().to_owned();
    let verb = command.find_subcommand(&name).filter(|_| ["run", "check", "view", "debug", "lint"].contains(&&*name));
    let (Some(verb), Some(folder)) = (verb, nearest()?) else { return Ok(words) };
    // A request for help is an error here, and needs no settings.
    let Ok(given) = verb.clone().ignore_errors(true).try_get_matches_from(&words[1..]) else { return Ok(words) };
    let path = folder.join(FILE);
    let read = || -> Result<Vec<OsString>> {
        let mut added = Vec::new();
        for (key, value) in fs::read_to_string(&path)?.parse::<Table>()? {
            let Some(&(_, id)) = SETTINGS.iter().find(|(known, _)| *known == key) else {
                bail!(
                    "there is no setting `{key}`; the settings are {}",
                    Vec::from_iter(SETTINGS.iter().map(|known| known.0)).join(", ")
                );
            };
            let option = verb.get_arguments().find(|option| option.get_id() == id);
            let option = option.filter(|_| name != "lint" || FOR_LINT.contains(&&*key));
            // A later limit replaces only the one of its own name.
            if let Some(option) =
                option.filter(|_| id == "limits" || given.value_source(id) != Some(ValueSource::CommandLine))
            {
                added.extend(spell(option, &value, &folder).with_context(|| misfit(&key, &value))?);
            }
        }
        Ok(added)
    };
    let added = read().with_context(|| path.display().to_string())?;
    words.splice(2..2, added);
    Ok(words)
}

/// Says what is wrong with a setting that cannot be spelt as an option.
fn misfit(key: &str, value: &Value) -> String {
    let mut limits = value.as_table().filter(|_| key == "limits").into_iter().flatten();
    match limits.find(|(_, number)| !number.is_integer()) {
        Some((limit, _)) => format!("the limit `{limit}` must be a whole number, without quotes"),
        None => format!("`{key}` has the wrong kind of value"),
    }
}

/// The way from the working directory up to the folder that has the file. The search ends at a repository's root.
pub fn nearest() -> Result<Option<PathBuf>> {
    let mut way = PathBuf::new();
    let here = env::current_dir()?;
    for folder in here.ancestors() {
        let file = folder.join(FILE);
        if file.is_file() {
            // Settings name files to write and queries to run, and anyone can leave a file in a folder such as /tmp.
            if is_foreign(&file) && !has_one_owner(&file, &here) {
                static SAID: Once = Once::new();
                let text = format!("seqwatch: ignored {}, which belongs to another user\n", file.display());
                SAID.call_once(|| terminal::show(&text));
                break;
            }
            return Ok(Some(way));
        }
        if folder.join(".git").exists() {
            break;
        }
        way.push("..");
    }
    Ok(None)
}

/// A checkout may belong to another user as a whole, as one that is mounted in a container does.
#[cfg(unix)]
fn has_one_owner(file: &Path, folder: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    let owner = |path: &Path| path.symlink_metadata().ok().map(|found| found.uid());
    owner(file) == owner(folder)
}

#[cfg(not(unix))]
fn has_one_owner(_: &Path, _: &Path) -> bool {
    true
}

/// The words that give an option a setting's value.
fn spell(option: &Arg, value: &Value, folder: &Path) -> Option<Vec<OsString>> {
    let name =
        option.get_long().map(|long| format!("--{long}")).or(option.get_short().map(|short| format!("-{short}")));
    let values = match (option.get_action(), value) {
        (ArgAction::SetTrue, value) => return Some(Vec::from_iter(value.as_bool()?.then_some(name?.into()))),
        (_, Value::Table(limits)) if option.get_id() == "limits" => {
            limits.iter().map(|(limit, number)| Some(format!("{limit}={}", number.as_integer()?))).collect()
        }
        (_, Value::Array(entries)) if option.get_id() == "classpath" => {
            let entries: Option<Vec<_>> = entries.iter().map(|entry| Some(folder.join(entry.as_str()?))).collect();
            Some(vec![env::join_paths(entries?).ok()?.into_string().ok()?])
        }
        (_, Value::String(_)) if option.get_id() == "classpath" => None,
        (ArgAction::Append, Value::Array(values)) => {
            values.iter().map(|value| value.as_str().map(String::from)).collect()
        }
        (_, Value::String(text)) => Some(vec![text.clone()]),
        (_, Value::Integer(number)) if option.get_id() == "min_coverage" => Some(vec![number.to_string()]),
        (_, Value::Float(number)) if option.get_id() == "min_coverage" => Some(vec![number.to_string()]),
        _ => None,
    };
    let kind = option.get_value_names().and_then(<[_]>::first).map_or("", |kind| kind.as_str());
    let word = |value: String| {
        let is_bundled = (value == "jdk" || value.starts_with("jdk:")) && !folder.join(&value).exists();
        let is_path = ["FILE", "DIR", "TRACE"].contains(&kind) || (kind == "SPEC" && !is_bundled);
        let mut word = OsString::from(name.as_ref().map_or(String::new(), |name| format!("{name}=")));
        word.push(if is_path { folder.join(value) } else { value.into() });
        word
    };
    Some(values?.into_iter().map(word).collect())
}
