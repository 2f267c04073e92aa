//! The options after `-agentpath:LIBRARY=`: `name` or `name=value`, joined by commas, with values percent-encoded.

mod settings;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use seqwatch_host::baseline::{self, Baseline};
use seqwatch_host::exports::Exports;
use seqwatch_host::outcome::{Policy, percentage};
use seqwatch_host::{Specs, class_pattern, outputs, state_field};

use crate::recording::Recording;

const KNOWN: &str = "spec=PATH, include-dir=DIR, base=DIR, limit=NAME=N, time-scale=N, include=PATTERN, exclude=PATTERN, \
    skip=PATTERN, example=PATTERN, state-is=DIAGRAM=TYPE.FIELD, classpath=PATH, \
    json=FILE, junit=FILE, sarif=FILE, lcov=FILE, min-coverage=N, baseline=FILE, record=FILE, watch=PATTERN, redact=PATTERN, \
    on-violation=report|throw|break, tier=on|explain|off, strict, may-idle, colour and launched";

/// In the names of their files, `%p` stands for the process id.
const OUTPUTS: [&str; 5] = ["json", "junit", "sarif", "lcov", "record"];

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub specs: Specs,
    /// Where else classes are, for reading diagrams.
    pub class_path: Vec<PathBuf>,
    /// Each of these files gets the report.
    pub json: Vec<PathBuf>,
    /// Where it goes in other formats.
    pub exports: Exports,
    pub baseline: Baseline,
    baseline_files: Vec<PathBuf>,
    /// Each is `NAME=N`, and a later one wins.
    limits: Vec<String>,
    /// The names of the options that were given, which replace the settings.
    given: BTreeSet<String>,
    pub recording: Recording,
    pub on_violation: OnViolation,
    pub tier: TierUse,
    /// The socket of `seqwatch debug`.
    pub console: Option<PathBuf>,
    pub policy: Policy,
    pub colour: bool,
    /// `seqwatch run` started the JVM, and itself shows what compiling found, the summary and the exit status.
    pub launched: bool,
    /// The command that launched it has its own way to show findings.
    pub quiet: bool,
    /// `seqwatch-junit` has loaded the agent, so what fails a test need not fail the JVM too.
    pub is_attached: bool,
    /// The agent's own file, from a command that wants the JVM's children watched too.
    pub library: Option<String>,
}

impl Options {
    /// The options of one `-agentpath`. They are of use once they are [complete](Self::complete).
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut options = Self::default();
        for option in text.split(',').filter(|option| !option.is_empty()) {
            let (name, value) = match option.split_once('=') {
                Some((name, "")) => return Err(format!("the agent option `{name}=` lacks its value")),
                Some((name, value)) if OUTPUTS.contains(&name) => (name, decode(&with_process_id(value))?),
                Some((name, value)) => (name, decode(value)?),
                None => (option, String::new()),
            };
            if !options.set(name, value)? {
                return Err(format!("the agent has no option `{option}`; its options are {KNOWN}"));
            }
            options.given.insert(name.into());
        }
        options.recording.joins = options.launched;
        if !options.launched {
            options.add_settings_of_specs()?;
        }
        Ok(options)
    }

    /// Says whether there is such an option. A flag's value is empty.
    fn set(&mut self, name: &str, value: String) -> Result<bool, String> {
        match (name, value.is_empty()) {
            ("strict", true) => self.policy.strict = true,
            ("may-idle", true) => self.policy.may_idle = true,
            ("colour", true) => self.colour = true,
            ("quiet", true) => self.quiet = true,
            ("launched", true) => self.launched = true,
            ("spec", false) => self.specs.names.push(value),
            ("include-dir", false) => self.specs.include_dirs.push(value.into()),
            ("base", false) => self.specs.base = value.into(),
            ("limit", false) => self.limits.push(value),
            ("time-scale", false) => self.limits.push(format!("{name}={value}")),
            ("include", false) => self.specs.include.push(class_pattern(value)?),
            ("exclude", false) => self.specs.exclude.push(class_pattern(value)?),
            ("skip", false) => self.specs.skip.push(value),
            ("example", false) => self.specs.examples.push(value),
            ("state-is", false) => self.specs.state_is.push(state_field(&value)?),
            ("classpath", false) => self.class_path.push(value.into()),
            ("json", false) => self.json.push(value.into()),
            ("junit", false) => self.exports.junit = Some(value.into()),
            ("sarif", false) => self.exports.sarif = Some(value.into()),
            ("lcov", false) => self.exports.lcov = Some(value.into()),
            ("min-coverage", false) => {
                let least = percentage(&value).map_err(|why| format!("`min-coverage` cannot be `{value}`: {why}"))?;
                self.policy.min_coverage = Some(least);
            }
            ("baseline", false) => {
                self.baseline.known.extend(Baseline::read(value.as_ref())?.known);
                self.baseline_files.push(value.into());
            }
            ("on-violation", false) => self.on_violation = OnViolation::parse(&value)?,
            ("tier", false) => self.tier = TierUse::parse(&value)?,
            ("console", false) => self.console = Some(value.into()),
            ("library", false) => self.library = Some(value),
            ("record", false) => self.recording.file = Some(value.into()),
            ("watch", false) => self.recording.watch.push(value),
            ("redact", false) => self.recording.redact.push(value),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Adds the remaining settings, unless the command has, and refuses options that do not go together.
    pub fn complete(mut self) -> Result<Self, String> {
        if !self.launched {
            self.add_other_settings()?;
        }
        let implied = (!self.baseline_files.is_empty()).then_some(baseline::LIMIT);
        let mut limits = implied.into_iter().chain(self.limits.iter().map(String::as_str));
        limits.try_for_each(|limit| self.specs.limits.set(limit))?;
        self.recording.validate()?;
        if self.specs.names.is_empty() && self.recording.watch.is_empty() && self.console.is_none() {
            let advice = "give the agent `spec=FILE` or `spec=FOLDER`, or set `specs` in seqwatch.toml";
            return Err(format!("there is nothing to check against: {advice}"));
        }
        // The command has looked at its own.
        let json = &self.json[usize::from(self.launched).min(self.json.len())..];
        let trace = self.recording.file.iter().filter(|_| !self.recording.joins);
        // A folder that is missing already is more likely mistyped than cleaned away by the build.
        for file in json.iter().filter(|_| self.given.contains("json")) {
            let folder = std::path::absolute(file).and_then(|file| file.parent().map(Path::metadata).transpose());
            folder.map_err(|error| format!("cannot write {}: {error}", file.display()))?;
        }
        let files = Vec::from_iter(BTreeSet::from_iter(json).into_iter().chain(trace).chain(self.exports.files()));
        outputs::vet(&files, &self.specs, &self.baseline_files).map_err(|why| format!("{why:#}"))?;
        Ok(self)
    }

    /// Where the command that launched the JVM collects reports.
    pub fn reports_folder(&self) -> Option<&Path> {
        self.json.first().filter(|_| self.launched)?.parent()
    }

    /// Adds the options of a second `-agentpath`, so that the JVM is watched once, for both.
    pub fn merge(&mut self, mut other: Self) {
        if other.launched && !self.launched {
            std::mem::swap(self, &mut other);
        }
        let elsewhere = (other.specs.base != self.specs.base).then_some(&other.specs.base);
        let rebase = |path: PathBuf| match elsewhere.and_then(|base| std::path::absolute(base.join(&path)).ok()) {
            Some(absolute) if absolute.exists() => absolute,
            _ => path,
        };
        self.specs.names.extend(other.specs.names.iter().map(|name| rebase(name.into()).display().to_string()));
        self.specs.include_dirs.extend(other.specs.include_dirs.iter().cloned().map(rebase));
        if self.limits.is_empty() {
            self.limits = other.limits;
        }
        self.specs.include.extend(other.specs.include);
        self.specs.exclude.extend(other.specs.exclude);
        self.specs.skip.extend(other.specs.skip);
        self.specs.examples.extend(other.specs.examples);
        self.specs.state_is.extend(other.specs.state_is);
        self.class_path.extend(other.class_path);
        self.json.extend(other.json);
        self.exports.junit = self.exports.junit.take().or(other.exports.junit);
        self.exports.sarif = self.exports.sarif.take().or(other.exports.sarif);
        self.exports.lcov = self.exports.lcov.take().or(other.exports.lcov);
        self.baseline_files.extend(other.baseline_files);
        self.given.extend(other.given);
        self.baseline.known.extend(other.baseline.known);
        self.recording.merge(other.recording);
        self.on_violation = self.on_violation.max(other.on_violation);
        self.tier = self.tier.max(other.tier);
        self.console = self.console.take().or(other.console);
        self.policy.strict |= other.policy.strict;
        self.policy.may_idle |= other.policy.may_idle;
        self.policy.min_coverage = self.policy.min_coverage.or(other.policy.min_coverage);
        self.colour |= other.colour;
    }
}

fn decode(value: &str) -> Result<String, String> {
    let decoded = percent_decode_str(value).decode_utf8();
    decoded.map(String::from).map_err(|_| format!("`{value}` is not percent-encoded UTF-8; write `%` as `%25`"))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum OnViolation {
    #[default]
    Report,
    Break,
    Throw,
}

impl OnViolation {
    pub fn parse(text: &str) -> Result<Self, String> {
        match text {
            "report" => Ok(Self::Report),
            "break" => Ok(Self::Break),
            "throw" => Ok(Self::Throw),
            _ => Err(format!("the agent option `on-violation=` takes report, throw or break, not `{text}`")),
        }
    }
}

/// Whether the compiled tier runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum TierUse {
    #[default]
    On,
    /// It also says which methods it takes, and why not the others.
    Explain,
    Off,
}

impl TierUse {
    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "on" => Ok(Self::On),
            "explain" => Ok(Self::Explain),
            "off" => Ok(Self::Off),
            _ => Err(format!("the agent option `tier=` takes on, explain or off, not `{text}`")),
        }
    }
}

fn with_process_id(file: &str) -> String {
    file.replace("%p", &std::process::id().to_string())
}
