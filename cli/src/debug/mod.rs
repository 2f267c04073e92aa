//! `seqwatch debug`: runs a command as `run` does, with a console for its first JVM that reaches a `main` method.

mod help;
mod prompt;
mod session;

use std::ffi::OsString;
use std::fs;
use std::io::{IsTerminal, stdin};
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result};
use clap::Args;
use seqwatch_core::Program;

use crate::classes::FurtherClasses;
use crate::options::Checking;
use crate::reaction::Reaction;
use crate::{launch, run};
use session::{Input, Session};

#[derive(Args)]
pub struct Debug {
    /// Take commands from this file first
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    #[command(flatten)]
    checking: Checking,
    #[command(flatten)]
    reaction: Reaction,
    #[command(flatten)]
    classes: FurtherClasses,
    /// The command, such as java or mvn test
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Debug {
    pub fn execute(self) -> Result<u8> {
        let read = |file: &PathBuf| fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()));
        let script = self.script.as_ref().map(read).transpose()?;
        self.checking.vet_outputs(&[], self.script.as_slice())?;
        let no_specs = || Program::compile(&[]);
        let program = if self.checking.specs.is_empty() { no_specs() } else { self.checking.compile()? };

        // Whoever can connect can run code in the JVM, and the folder is what keeps other users out.
        let folder = seqwatch_host::files::private_folder().context("cannot make a temporary folder")?;
        let socket = folder.path().join("console");
        let listener = UnixListener::bind(&socket)
            .with_context(|| format!("cannot listen at {} (TMPDIR moves it)", socket.display()))?;

        let mut options = run::agent_options(&self.checking, folder.path())?;
        options.path("console", &socket)?;
        self.reaction.prepare(&mut options);
        self.classes.prepare(&mut options)?;
        let mut command = launch::command(&self.command, &options.jvm_option()?)?;
        let input = match script {
            _ if stdin().is_terminal() => Input::Terminal,
            Some(_) => Input::Nothing,
            None => {
                command.stdin(Stdio::null());
                Input::Pipe
            }
        };
        let mut session = Session::new(&script.unwrap_or_default(), input)?;
        let own_status = session.run(listener, launch::start(&mut command)?)?;

        // Only the JVM knows which specs it ended with.
        let report = run::gather(if session.has_changed_specs { no_specs() } else { program }, folder.path())?;
        self.checking.conclude(&report, own_status)
    }
}
