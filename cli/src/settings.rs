//! Puts the settings of `seqwatch.toml` into the command line.

use std::env;
use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use clap::parser::ValueSource;
use clap::{ArgAction, Command};
use seqwatch_host::settings;

use crate::terminal;

/// The commands that have settings.
const VERBS: [&str; 7] = ["run", "adopt", "update", "check", "view", "debug", "lint"];

/// What `lint` takes. Its report must not replace that of a run.
const FOR_LINT: [&str; 7] = ["specs", "include-dirs", "skip", "examples", "state-is", "classpath", "limits"];

/// The command line, with the settings of the nearest file put in after its subcommand.
pub fn apply(command: Command, mut words: Vec<OsString>) -> Result<Vec<OsString>> {
    let name = words.get(1).and_then(|word| word.to_str()).unwrap_or_default().to_owned();
    let verb = command.find_subcommand(&name).filter(|_| VERBS.contains(&&*name));
    let (Some(verb), Some(found)) = (verb, settings::find(Path::new(""))) else { return Ok(words) };
    // A request for help is an error here, and needs no settings.
    let Ok(given) = verb.clone().ignore_errors(true).try_get_matches_from(&words[1..]) else { return Ok(words) };
    found.distrust().iter().for_each(|why| terminal::show(&format!("seqwatch: {why}\n")));
    let option = |key: &str| {
        let id = key.replace('-', "_");
        let option = verb.get_arguments().find(|option| *option.get_id() == *id)?;
        // A later limit replaces only the one of its own name.
        // `adopt` adds to the settings, so it must check with all that they will hold.
        let adds = key == "limits" || (name == "adopt" && matches!(option.get_action(), ArgAction::Append));
        let is_open = adds || given.value_source(&id) != Some(ValueSource::CommandLine);
        (is_open && (name != "lint" || FOR_LINT.contains(&key))).then_some(option)
    };
    let mut added = Vec::new();
    for (key, mut values) in found.read(|key| option(key).is_some())? {
        let Some(option) = option(key) else { continue };
        if key == "classpath" {
            values = vec![env::join_paths(values)?.to_string_lossy().into()];
        }
        let long = option.get_long().map(|long| format!("--{long}"));
        let flag = long.or(option.get_short().map(|short| format!("-{short}")));
        added.extend(values.into_iter().map(|value| match &flag {
            Some(flag) if option.get_action().takes_values() => format!("{flag}={value}"),
            Some(flag) => flag.clone(),
            None => value,
        }));
    }
    words.splice(2..2, added.into_iter().map(OsString::from));
    Ok(words)
}
