//! A watched JVM that makes calls on request, and says what the monitors made of each.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use seqwatch_core::Report;
use seqwatch_host::reports;
use tempfile::TempDir;

use super::trial::{self, Ending};
use super::wire;
use crate::java::{Workshop, finish_within};
use crate::options::Checking;
use crate::{launch, run};

/// What a JVM gets for starting, reporting or ending, on top of the time that a call may take.
const SLACK: Duration = Duration::from_secs(60);

const LOG_LINES_SHOWN: usize = 20;

pub struct Jvm {
    child: Child,
    answers: Receiver<(String, String)>,
    patience: u32,
    folder: TempDir,
    /// That of a scope in which nothing happened, once the JVM has started.
    blank: Option<Report>,
}

impl Jvm {
    pub fn start(workshop: &Workshop, driver: &str, checking: &Checking, patience: u32) -> Result<Self> {
        let folder = seqwatch_host::files::private_folder().context("cannot make a temporary folder")?;
        let agent = run::agent_options(checking, folder.path())?.jvm_option()?;
        let mut java = workshop.java(&[&agent], driver);
        java.arg(patience.to_string()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = launch::start(java.stderr(File::create(folder.path().join("log"))?))?;
        let (output, (sender, answers)) = (child.stdout.take().context("the JVM has no output")?, channel());
        std::thread::spawn(move || {
            let answer = |line: Vec<u8>| {
                let line = String::from_utf8(line).ok()?;
                let (ending, report) = line.strip_prefix("seqwatch-answer\t")?.split_once('\t')?;
                Some((ending.to_owned(), report.to_owned()))
            };
            BufReader::new(output)
                .split(b'\n')
                .map_while(Result::ok)
                .filter_map(answer)
                .try_for_each(|it| sender.send(it))
        });
        Ok(Self { child, answers, patience, folder, blank: None })
    }

    /// Sends a line, and gives how the call ended and what was counted and found during it.
    pub fn request(&mut self, line: &str) -> Result<(Ending, Report)> {
        let mut first = Vec::new();
        if self.blank.is_none() {
            let Some(((_, run), (_, blank))) = self.answer()?.zip(self.answer()?) else {
                bail!("the JVM did not start\n{}", self.log())
            };
            // What was wrong from the start belongs to the first call.
            (first, self.blank) = (run.diagnostics, Some(blank));
        }
        // If the JVM is gone, so is the answer.
        let _ = self.child.stdin.as_mut().map(|input| writeln!(input, "{line}"));
        let crashed = || Some(("crashed".into(), self.blank.clone()?));
        let (ending, mut own) = self.answer()?.or_else(crashed).context("there is no report")?;
        own.diagnostics.extend(first);
        trial::settle(&mut own);
        let why = match ending.split_once(' ').unwrap_or((&ending, "")) {
            ("returned", value) => return Ok((Ending::Returned(wire::read(value)), own)),
            ("threw", names) => return Ok((Ending::Threw(names.split(' ').map(String::from).collect()), own)),
            ("hung", _) => format!("a call did not end within {} s", self.patience),
            ("exited", _) => "a call ended the JVM with System.exit".into(),
            _ => format!("the JVM crashed or stopped answering\n{}", self.log()),
        };
        own.diagnostics.push(trial::error(why));
        Ok((Ending::Lost, own))
    }

    fn answer(&self) -> Result<Option<(String, Report)>> {
        let answer = self.answers.recv_timeout(SLACK + Duration::from_secs(self.patience.into())).ok();
        Ok(answer.map(|(ending, report)| serde_json::from_str(&report).map(|report| (ending, report))).transpose()?)
    }

    fn log(&self) -> String {
        let log = fs::read(self.folder.path().join("log")).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        Vec::from_iter(log.lines().skip(log.lines().count().saturating_sub(LOG_LINES_SHOWN))).join("\n")
    }

    /// Lets the JVM end, and gives what was found only then.
    pub fn finish(mut self) -> Result<Option<Report>> {
        drop(self.child.stdin.take());
        finish_within(&mut self.child, SLACK, || 0)?;
        let last = reports::read_last_scope(&self.folder.path().join(format!("{}.json", self.child.id())));
        let mut last = last.with_context(|| format!("the JVM left no report\n{}", self.log()))?;
        trial::settle(&mut last);
        Ok(self.blank.is_some().then_some(last))
    }
}

impl Drop for Jvm {
    fn drop(&mut self) {
        // It fails only if the JVM has ended.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
