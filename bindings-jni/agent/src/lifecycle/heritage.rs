//! Decides what a process that is about to start gets of the agent, under `seqwatch run`.
//!
//! `java` gets it as an argument, and a wider stack. A JVM that writes a CDS archive would not start with an agent, so it
//! gets none and loses the one that it would inherit. Any other program may start a JVM in turn, and gets variables
//! that see to that one.

use std::path::{Path, PathBuf};

use seqwatch_host::handover::{self, OPTION, PRELOAD, TOOL_OPTIONS};
use seqwatch_host::stack::Widening;
use seqwatch_host::{cds, java_options, reports};

use crate::options::Options;

/// Strings as C has them, in no known encoding.
pub type Words = Vec<Vec<u8>>;

pub struct Heritage {
    /// The whole `-agentpath` option.
    option: String,
    reports: PathBuf,
}

pub struct Launch {
    pub program: String,
    pub arguments: Words,
    /// Each is `NAME=VALUE`.
    pub variables: Words,
    /// Where it runs.
    pub folder: PathBuf,
}

impl Heritage {
    /// `text` is what `options` were read from.
    pub fn new(options: &Options, text: &str) -> Option<Self> {
        let option = format!("-agentpath:{}={text}", options.library.as_ref()?);
        Some(Self { option, reports: options.reports_folder()?.into() })
    }

    pub fn reports(&self) -> &Path {
        &self.reports
    }

    /// For any process. Says whether it has been given the agent as an argument.
    pub fn bequeath(&self, launch: &mut Launch) -> bool {
        let (quoted, preload) = (handover::quoted(&self.option), handover::preload(&self.option));
        let is_preloaded = preload.as_ref().is_some_and(|library| launch.has(PRELOAD, library));
        // The preloaded library will ask again if a JVM starts, when more is known.
        if is_preloaded && launch.has(OPTION, &quoted) {
            return false;
        }
        if java_options::is_java(&launch.program) || launch.writes_archive() {
            return self.bequeath_to_jvm(launch);
        }
        match preload {
            Some(library) => {
                launch.take(OPTION);
                launch.add(OPTION, &quoted);
                launch.add(PRELOAD, &library);
            }
            None => launch.add(TOOL_OPTIONS, &quoted),
        }
        false
    }

    /// For `java` or another tool of the JDK. Says whether it has been given the agent as an argument.
    pub fn bequeath_to_jvm(&self, launch: &mut Launch) -> bool {
        if launch.writes_archive() {
            // If the folder is gone, so is the command that would have told of it.
            let _ = reports::note_unwatched(&self.reports, &launch.program, cds::WHY_UNWATCHED);
            launch.remove(TOOL_OPTIONS, &handover::quoted(&self.option));
            return false;
        }
        if !java_options::is_java(&launch.program) {
            return false;
        }
        // It would print a line about the variable, and so would its children, whose output a test may read.
        launch.remove(TOOL_OPTIONS, &handover::quoted(&self.option));
        let (arguments, options) = (texts(&launch.arguments), launch.jvm_options());
        if let Some(widening) = Widening::of(&arguments, &options, &launch.folder) {
            widening.apply(&mut launch.arguments);
        }
        let lacks_agent = !arguments.iter().chain(&options).any(|word| word.contains(&self.option));
        if lacks_agent {
            launch.arguments.insert(0, self.option.clone().into_bytes());
        }
        lacks_agent
    }
}

impl Launch {
    pub fn value(&self, name: &str) -> Option<&[u8]> {
        self.variables.iter().find_map(|variable| value_of(name, variable))
    }

    pub fn has(&self, name: &str, part: &str) -> bool {
        self.value(name).is_some_and(|value| String::from_utf8_lossy(value).contains(part))
    }

    fn take(&mut self, name: &str) -> Option<Vec<u8>> {
        let value = self.value(name)?.to_vec();
        self.variables.retain(|variable| value_of(name, variable).is_none());
        Some(value)
    }

    /// Adds to a list that spaces divide, unless it has the part.
    fn add(&mut self, name: &str, part: &str) {
        if !self.has(name, part) {
            let earlier = self.take(name).map(|value| [&value[..], b" "].concat()).unwrap_or_default();
            self.variables.push([name.as_bytes(), b"=", &earlier, part.as_bytes()].concat());
        }
    }

    fn remove(&mut self, name: &str, part: &str) {
        let find = |value: &[u8]| value.windows(part.len()).position(|found| found == part.as_bytes());
        let Some(at) = self.value(name).and_then(find) else { return };
        let mut value = self.take(name).unwrap_or_default();
        value.drain(at..at + part.len());
        let rest = value.trim_ascii();
        self.variables.extend((!rest.is_empty()).then(|| [name.as_bytes(), b"=", rest].concat()));
    }

    fn jvm_options(&self) -> Vec<String> {
        let values = java_options::VARIABLES.iter().filter_map(|name| self.value(name));
        values.map(|value| String::from_utf8_lossy(value).into_owned()).collect()
    }

    fn writes_archive(&self) -> bool {
        let command = [vec![self.program.clone()], texts(&self.arguments)].concat();
        cds::writes_archive(&command, &self.jvm_options(), &self.folder)
    }
}

fn value_of<'a>(name: &str, variable: &'a [u8]) -> Option<&'a [u8]> {
    variable.strip_prefix(name.as_bytes())?.strip_prefix(b"=")
}

fn texts(words: &Words) -> Vec<String> {
    words.iter().map(|word| String::from_utf8_lossy(word).into_owned()).collect()
}

/// The variables of this process.
pub fn environment() -> Words {
    std::env::vars_os()
        .map(|(name, value)| [name.as_encoded_bytes(), b"=", value.as_encoded_bytes()].concat())
        .collect()
}
