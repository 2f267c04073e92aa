//! `--classpath`, for the commands that start a JVM.

use std::ffi::{OsStr, OsString};

use anyhow::Result;
use clap::Args;

use crate::agent::AgentOptions;

#[derive(Args)]
pub struct FurtherClasses {
    /// Also read diagrams against these class folders and jars, if the program loads them with a loader of its own
    #[arg(long, value_name = "PATH")]
    classpath: Option<OsString>,
}

impl FurtherClasses {
    pub fn entries(&self) -> Option<&OsStr> {
        self.classpath.as_deref()
    }

    pub fn prepare(&self, options: &mut AgentOptions) -> Result<()> {
        let mut entries = self.classpath.iter().flat_map(std::env::split_paths);
        entries.try_for_each(|entry| options.path("classpath", &std::path::absolute(entry)?))
    }
}
