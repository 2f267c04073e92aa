//! The options after `-agentpath:LIBRARY=`: `name` or `name=value`, joined by commas, with values percent-encoded.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use seqwatch_host::baseline::{self, Baseline};
use seqwatch_host::files::is_same_file;
use seqwatch_host::{Specs, class_pattern};

use crate::recording::Recording;

const KNOWN: &str = "spec=PATH, include-dir=DIR, base=DIR, limit=NAME=N, include=PATTERN, exclude=PATTERN, \
    skip=PATTERN, example=PATTERN, classpath=PATH, \
    json=FILE, baseline=FILE, record=FILE, watch=PATTERN, redact=PATTERN, \
    on-violation=report|throw|break, strict, may-idle, colour and launched";

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub specs: Specs,
    /// Where else classes are, for reading diagrams.
    pub class_path: Vec<PathBuf>,
    /// Each of these files gets the report.
    pub json: Vec<PathBuf>,
    pub baseline: Baseline,
    pub recording: Recording,
    pub on_violation: OnViolation,
    /// The socket of `seqwatch debug`.
    pub console: Option<PathBuf>,
    pub strict: bool,
    /// The JVM is one of a build's several, and passes even if it exercises no spec.
    pub may_idle: bool,
    pub colour: bool,
    /// `seqwatch run` started the JVM, and itself shows what compiling found, the summary and the exit status.
    pub launched: bool,
    /// The agent's own file, from a command that wants the JVM's children watched too.
    pub library: Option<String>,
}

impl Options {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (mut options, mut baselines) = (Self::default(), Vec::<PathBuf>::new());
        if text.split(',').any(|option| option.starts_with("baseline=")) {
            options.specs.limits.set(baseline::LIMIT)?;
        }
        for option in text.split(',').filter(|option| !option.is_empty()) {
            match option.split_once('=') {
                None if option == "strict" => options.strict = true,
                None if option == "may-idle" => options.may_idle = true,
                None if option == "colour" => options.colour = true,
                None if option == "launched" => options.launched = true,
                Some((name, "")) => return Err(format!("the agent option `{name}=` lacks its value")),
                Some(("spec", value)) => options.specs.names.push(decode(value)?),
                Some(("include-dir", value)) => options.specs.include_dirs.push(decode(value)?.into()),
                Some(("base", value)) => options.specs.base = decode(value)?.into(),
                Some(("limit", value)) => options.specs.limits.set(&decode(value)?)?,
                Some(("include", value)) => options.specs.include.push(class_pattern(decode(value)?)?),
                Some(("exclude", value)) => options.specs.exclude.push(class_pattern(decode(value)?)?),
                Some(("skip", value)) => options.specs.skip.push(decode(value)?),
                Some(("example", value)) => options.specs.examples.push(decode(value)?),
                Some(("classpath", value)) => options.class_path.push(decode(value)?.into()),
                Some(("json", value)) => options.json.push(output_file(value)?),
                Some(("baseline", value)) => {
                    let file = PathBuf::from(decode(value)?);
                    options.baseline.known.extend(Baseline::read(&file)?.known);
                    baselines.push(file);
                }
                Some(("on-violation", value)) => options.on_violation = OnViolation::parse(value)?,
                Some(("console", value)) => options.console = Some(decode(value)?.into()),
                Some(("library", value)) => options.library = Some(decode(value)?),
                Some(("record", value)) => options.recording.file = Some(output_file(value)?),
                Some(("watch", value)) => options.recording.watch.push(decode(value)?),
                Some(("redact", value)) => options.recording.redact.push(decode(value)?),
                _ => return Err(format!("the agent has no option `{option}`; its options are {KNOWN}")),
            }
        }
        options.recording.joins = options.launched;
        options.recording.validate()?;
        if options.specs.names.is_empty() && options.recording.watch.is_empty() && options.console.is_none() {
            return Err("there is nothing to check against: give the agent `spec=FILE` or `spec=FOLDER`".into());
        }
        // The command has looked already.
        let mut outputs = options.json.iter().chain(&options.recording.file).filter(|_| !options.launched);
        if let Some(file) = outputs.clone().find(|output| baselines.iter().any(|known| is_same_file(known, output))) {
            return Err(format!("{} is the baseline, and would be overwritten", file.display()));
        }
        if let Some(spec) = outputs.find(|output| options.specs.read_from(output)) {
            return Err(format!("{} is a spec, and would be overwritten", spec.display()));
        }
        Ok(options)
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
        if self.specs.limits == Default::default() {
            self.specs.limits = other.specs.limits;
        }
        self.specs.include.extend(other.specs.include);
        self.specs.exclude.extend(other.specs.exclude);
        self.specs.skip.extend(other.specs.skip);
        self.specs.examples.extend(other.specs.examples);
        self.class_path.extend(other.class_path);
        self.json.extend(other.json);
        self.baseline.known.extend(other.baseline.known);
        self.recording.merge(other.recording);
        self.on_violation = self.on_violation.max(other.on_violation);
        self.console = self.console.take().or(other.console);
        self.strict |= other.strict;
        self.may_idle |= other.may_idle;
        self.colour |= other.colour;
    }
}

fn decode(value: &str) -> Result<String, String> {
    let decoded = percent_decode_str(value).decode_utf8();
    decoded.map(String::from).map_err(|_| format!("`{value}` is not percent-encoded UTF-8; write `%` as `%25`"))
}

/// `%p` stands for the process id.
fn output_file(value: &str) -> Result<PathBuf, String> {
    decode(&value.replace("%p", &std::process::id().to_string())).map(PathBuf::from)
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
