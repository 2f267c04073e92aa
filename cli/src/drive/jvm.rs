//! A watched JVM that makes calls on request, and says what the monitors made of each.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use seqwatch_core::Report;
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
    /// The latest, which counts from the start of the JVM.
    report: Option<Report>,
}

impl Jvm {
    pub fn start(workshop: &Workshop, driver: &str, checking: &Checking, patience: u32) -> Result<Self> {
        let folder = seqwatch_load::files::private_folder().context("cannot make a temporary folder")?;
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
        Ok(Self { child, answers, patience, folder, report: None })
    }

    /// Sends a line, and gives how the call ended and what was counted and found during it.
    pub fn request(&mut self, line: &str) -> Result<(Ending, Report)> {
        let mut first = None;
        if self.report.is_none() {
            let Some((_, report)) = self.answer()? else { bail!("the JVM did not start\n{}", self.log()) };
            // What was wrong from the start belongs to the first call.
            first = Some(report.diagnostics.clone());
            self.report = Some(report);
        }
        // If the JVM is gone, so is the answer.
        let _ = self.child.stdin.as_mut().map(|input| writeln!(input, "{line}"));
        let (answer, before) = (self.answer()?, self.report.take().context("there is no report")?);
        let (ending, now) = answer.unwrap_or_else(|| ("crashed".into(), before.clone()));
        let mut delta = trial::since(&before, &now);
        delta.diagnostics.extend(first.into_iter().flatten());
        self.report = Some(now);
        let why = match ending.split_once(' ').unwrap_or((&ending, "")) {
            ("returned", value) => return Ok((Ending::Returned(wire::read(value)), delta)),
            ("threw", names) => return Ok((Ending::Threw(names.split(' ').map(String::from).collect()), delta)),
            ("hung", _) => format!("a call did not end within {} s", self.patience),
            ("exited", _) => "a call ended the JVM with System.exit".into(),
            _ => format!("the JVM crashed or stopped answering\n{}", self.log()),
        };
        delta.diagnostics.push(trial::error(why));
        Ok((Ending::Lost, delta))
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

    /// Whether so many different violations have piled up that the monitors may soon stop telling them apart.
    pub fn is_cluttered(&self) -> bool {
        self.report.iter().flat_map(|report| &report.violations).count() >= 50
    }

    /// Lets the JVM end, and gives what was found only then.
    pub fn finish(mut self) -> Result<Option<Report>> {
        drop(self.child.stdin.take());
        finish_within(&mut self.child, SLACK, || 0)?;
        let last = serde_json::from_slice(&fs::read(self.folder.path().join(format!("{}.json", self.child.id())))?);
        let last: Report = last.with_context(|| format!("the JVM left no report\n{}", self.log()))?;
        Ok(self.report.as_ref().map(|before| trial::since(before, &last)))
    }
}

impl Drop for Jvm {
    fn drop(&mut self) {
        // It fails only if the JVM has ended.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
