//! Takes the options that the agent was not given from `seqwatch.toml`.

use seqwatch_host::settings;

use super::{OUTPUTS, Options, with_process_id};
use crate::terminal;

/// The option that a setting stands for.
fn option(setting: &str) -> &str {
    match setting {
        "specs" | "include-dirs" | "examples" | "limits" => setting.trim_end_matches('s'),
        _ => setting,
    }
}

impl Options {
    pub(super) fn add_settings(&mut self) -> Result<(), String> {
        let Some(found) = settings::find(&self.specs.base) else { return Ok(()) };
        found.distrust().iter().for_each(|why| terminal::show_warning(why));
        let settings = found.read(|setting| self.takes(option(setting))).map_err(|why| format!("{why:#}"))?;
        let given_limits = std::mem::take(&mut self.limits);
        for (setting, values) in settings {
            let name = option(setting);
            for mut value in values {
                if OUTPUTS.contains(&name) {
                    value = with_process_id(&value);
                }
                // Only specs and includes start from `base`.
                if OUTPUTS.contains(&name) || matches!(name, "baseline" | "classpath") {
                    value = self.specs.base.join(value).to_string_lossy().into();
                }
                self.set(name, value).map_err(|why| format!("{}: {why}", found.file().display()))?;
            }
        }
        self.limits.extend(given_limits);
        // The setting may be there for `html`, which only the command writes.
        if self.recording.file.is_none() && !self.given.contains("watch") {
            self.recording.watch.clear();
        }
        Ok(())
    }

    fn takes(&self, option: &str) -> bool {
        // One JVM of several would fail on what another covers, and overwrite the other's reports.
        let is_of_whole_run = OUTPUTS.contains(&option) || matches!(option, "strict" | "min-coverage");
        let is_replaced = self.given.contains(option) && option != "limit";
        !(option == "html" || is_replaced || (is_of_whole_run && self.policy.may_idle))
    }
}
