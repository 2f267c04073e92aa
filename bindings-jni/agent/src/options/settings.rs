//! Takes the options that the agent was not given from `seqwatch.toml`.

use seqwatch_host::settings;

use super::{OUTPUTS, Options, with_process_id};
use crate::terminal;

/// They say what is checked. Each `-agentpath` takes them for itself, so that a JVM with two is held to the specs of both.
const OF_SPECS: [&str; 8] = ["spec", "include-dir", "skip", "example", "state-is", "classpath", "include", "exclude"];

/// The option that a setting stands for.
fn option(setting: &str) -> &str {
    match setting {
        "specs" | "include-dirs" | "examples" | "limits" => setting.trim_end_matches('s'),
        _ => setting,
    }
}

impl Options {
    pub(super) fn add_settings_of_specs(&mut self) -> Result<(), String> {
        settings::find(&self.specs.base).and_then(|found| found.distrust()).inspect(|why| terminal::show_warning(why));
        self.add_settings(|name| OF_SPECS.contains(&name))
    }

    pub(super) fn add_other_settings(&mut self) -> Result<(), String> {
        // One JVM of several would fail on what another covers, and overwrite the other's reports.
        let is_of_whole_run = |name: &str| OUTPUTS.contains(&name) || matches!(name, "strict" | "min-coverage");
        let (is_one_of_several, given_limits) = (self.policy.may_idle, std::mem::take(&mut self.limits));
        self.add_settings(|name| {
            !(OF_SPECS.contains(&name) || name == "html" || is_one_of_several && is_of_whole_run(name))
        })?;
        self.limits.extend(given_limits);
        // The setting may be there for `html`, which only the command writes.
        if self.recording.file.is_none() && !self.given.contains("watch") {
            self.recording.watch.clear();
        }
        Ok(())
    }

    fn add_settings(&mut self, takes: impl Fn(&str) -> bool) -> Result<(), String> {
        let Some(found) = settings::find(&self.specs.base) else { return Ok(()) };
        let is_wanted = |name: &str| takes(name) && (name == "limit" || !self.given.contains(name));
        for (setting, values) in found.read(|setting| is_wanted(option(setting))).map_err(|why| format!("{why:#}"))? {
            let (name, in_file) = (option(setting), |why| format!("{}: {why}", found.file().display()));
            for mut value in values {
                if name == "record" {
                    value = with_process_id(&value);
                }
                // Only specs and includes start from `base`.
                if OUTPUTS.contains(&name) || matches!(name, "baseline" | "classpath") {
                    value = self.specs.base.join(value).to_string_lossy().into();
                }
                if !self.set(name, value).map_err(in_file)? {
                    return Err(in_file(format!("`{setting}` is empty")));
                }
            }
        }
        Ok(())
    }
}
