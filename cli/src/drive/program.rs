//! Drives a whole program: an input is its arguments and standard input, and each gets a JVM of its own.

use std::ffi::OsString;
use std::fs::{self, File};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use seqwatch_core::report::{Blame, Violation};

use super::domain::word;
use super::methods::{Call, Method};
use super::trial::{self, Ending, Target, Trial};
use crate::java::{finish_within, quoted};
use crate::options::Checking;
use crate::{launch, run};

pub struct Program<'a> {
    pub command: &'a [OsString],
    /// One, whose parameters are the arguments and then the lines of standard input.
    pub methods: [Method; 1],
    pub arguments: usize,
    pub checking: &'a Checking,
    pub patience: u32,
}

impl Program<'_> {
    fn input(&self, calls: &[Call]) -> (Vec<String>, String) {
        let mut words = calls.iter().flat_map(|call| &call.values).map(word);
        (words.by_ref().take(self.arguments).collect(), words.map(|line| line + "\n").collect())
    }
}

/// Only a precondition of `main` is about the input. Any other is broken by the program.
fn is_about_input(violation: &Violation) -> bool {
    let is_main = violation.method.as_ref().is_some_and(|method| method.ends_with(".main"));
    violation.blame == Some(Blame::Caller) && is_main
}

impl Target for Program<'_> {
    fn methods(&self) -> &[Method] {
        &self.methods
    }

    fn run(&mut self, calls: &[Call]) -> Result<Trial> {
        let ((arguments, lines), checking) = (self.input(calls), self.checking);
        let folder = seqwatch_host::files::private_folder().context("cannot make a temporary folder")?;
        let (input, log) = (folder.path().join("input"), folder.path().join("log"));
        fs::write(&input, lines)?;
        let mut command = launch::command(self.command, &run::agent_options(checking, folder.path())?.jvm_option()?)?;
        command.args(arguments).stdin(File::open(input)?).stdout(Stdio::null()).stderr(File::create(&log)?);
        let status = finish_within(&mut launch::start(&mut command)?, Duration::from_secs(self.patience.into()), || 0)?;
        let said = String::from_utf8_lossy(&fs::read(log)?).into_owned();
        if said.contains("Could not find or load main class") {
            bail!("the program did not start\n{said}");
        }
        let specs = checking.reading.specs(&checking.specs)?.compile().map_err(|message| anyhow!(message))?;
        let mut report = run::gather(specs, folder.path())?;
        if status.is_none() {
            report.diagnostics.insert(0, trial::error(format!("the program did not end within {} s", self.patience)));
        }
        let ending = status.and_then(|status| status.code()).map_or(Ending::Lost, Ending::Exited);
        let is_discarded = report.violations.iter().any(is_about_input);
        Ok(Trial { calls: calls.into(), endings: vec![ending], report, is_discarded })
    }

    fn describe(&self, calls: &[Call]) -> String {
        let (arguments, lines) = self.input(calls);
        format!(
            "arguments {arguments:?}{}",
            if lines.is_empty() { lines } else { format!(", standard input {lines:?}") }
        )
    }

    fn statements(&self, calls: &[Call], endings: &[Option<&Ending>]) -> Vec<String> {
        let (arguments, lines) = self.input(calls);
        let words = self.command.iter().map(|word| word.to_string_lossy().into_owned()).chain(arguments);
        let mut statements = vec![
            format!("var builder = new ProcessBuilder({});", Vec::from_iter(words.map(|it| quoted(&it))).join(", ")),
            "builder.redirectOutput(ProcessBuilder.Redirect.DISCARD).redirectError(ProcessBuilder.Redirect.INHERIT);"
                .into(),
            "var program = builder.start();".into(),
            format!(
                "try (var input = program.getOutputStream()) {{ input.write({}.getBytes(\"UTF-8\")); }}",
                quoted(&lines)
            ),
            format!(
                "if (!program.waitFor({}, java.util.concurrent.TimeUnit.SECONDS)) program.destroyForcibly();",
                self.patience
            ),
        ];
        statements.push(match endings {
            [Some(Ending::Exited(status))] => format!("assertEquals({status}, program.waitFor());"),
            _ => "program.waitFor();".into(),
        });
        statements
    }
}
