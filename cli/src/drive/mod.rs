//! `seqwatch drive`: feeds inputs to the program with the monitors on, after the Jasmine paper's data-driven execution.

mod data;
mod domain;
mod junit;
mod jvm;
mod methods;
mod object;
mod program;
mod search;
mod targets;
mod trial;
mod walker;
mod wire;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use seqwatch_core::report::{Cause, Severity};
use seqwatch_core::{Linkage, Monitor, Report};
use seqwatch_host::outputs::write_if_asked;

use crate::options::Checking;
use crate::terminal;
use search::{Budget, Search};
use trial::{Target, Trial};

#[derive(Args)]
pub struct Drive {
    #[command(flatten)]
    checking: Checking,
    /// The class folders and jars of the class under test
    #[arg(long, value_name = "PATH", default_value = ".", conflicts_with = "command")]
    classpath: OsString,
    /// Call this method, as in 'Shop.price(1..99, _)', where _ is any value of the parameter's type
    #[arg(long, value_name = "METHOD", conflicts_with_all = ["walk", "call", "command"])]
    method: Vec<String>,
    /// Walk this state machine, if there are several
    #[arg(long, value_name = "NAME", conflicts_with = "command")]
    walk: Option<String>,
    /// Values for a method in a walk, as in 'write(1..9)'
    #[arg(long, value_name = "CALL", conflicts_with = "command")]
    call: Vec<String>,
    /// Java that builds the object, as in 'new Stack(3)'
    #[arg(long, value_name = "JAVA", conflicts_with = "command")]
    subject: Option<String>,
    /// Values for the program's next argument, as in 1..9
    #[arg(long = "arg", value_name = "VALUES", requires = "command", allow_hyphen_values = true)]
    args: Vec<String>,
    /// Values for the next line of the program's standard input
    #[arg(long, value_name = "VALUES", requires = "command", allow_hyphen_values = true)]
    stdin: Vec<String>,
    /// Take the inputs from the rows of a CSV file
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// Make up the same inputs as the run that printed this seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop once this percentage of the specs' elements is reached, and fail if it is not
    #[arg(long, value_name = "N", value_parser = seqwatch_host::outcome::percentage)]
    goal: Option<f64>,
    /// Stop after this many inputs [default: every row, or 1000, or 100 for a program]
    #[arg(long, value_name = "N")]
    inputs: Option<usize>,
    /// Stop after this long [default: 60, or no limit for a data file]
    #[arg(long, value_name = "SECONDS")]
    seconds: Option<u64>,
    /// Fail an input when one call, or the program, takes this long
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=86_400))]
    timeout: u32,
    /// Write the inputs that were kept as JUnit 5 tests under this source root
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Put the tests in this package, instead of that of the class under test
    #[arg(long, value_name = "NAME")]
    package: Option<String>,
    /// The program, such as java -cp classes Main
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

const MINUTE: u64 = 60;

impl Drive {
    pub fn execute(self) -> Result<u8> {
        self.checking.vet_outputs(&[], self.data.as_slice())?;
        let specs = Arc::new(self.checking.compile()?);
        let rows = self.data.as_deref().map(data::rows).transpose()?.unwrap_or_default();
        let (mut target, header, name) = if !self.command.is_empty() {
            self.program(rows.first().map_or(0, |(_, cells)| cells.len()))?
        } else if !self.method.is_empty() {
            self.methods(&specs)?
        } else {
            ensure!(rows.is_empty(), "--data needs --method or a command");
            self.walk(&specs)?
        };
        let target = &mut *target;
        let rows = self
            .data
            .as_deref()
            .map(|path| data::calls(path, &rows, target.methods()))
            .transpose()?
            .unwrap_or_default();
        let (budget, seed) = (self.budget(rows.len()), self.seed.unwrap_or_else(|| fastrand::u32(..).into()));
        terminal::show(&format!("seed {seed}\n"));
        let blank = Monitor::new(Arc::new(Linkage::new(specs.clone()))).report();
        let mut search = Search::run(target, blank.clone(), &rows, seed, &budget)?;
        target.remark().into_iter().for_each(|remark| terminal::show(&format!("{remark}\n")));

        let time = Duration::from_secs(self.seconds.unwrap_or(MINUTE));
        let failed = search.failed.take().map(|failed| narrow(target, failed, time)).transpose()?;
        let (kept, at_end) = repeat(target, &search.kept, self.out.is_some() || self.command.is_empty())?;
        let mut report = search.total.clone();
        failed.iter().for_each(|failed| report.merge(failed.report.clone()));
        if let Some(at_end) = at_end.filter(|it| trial::failure(it).is_some()) {
            report.merge(at_end);
        }
        let fresh = report.diagnostics.iter().filter(|it| !it.is_in_summary() && !blank.diagnostics.contains(it));
        terminal::show_diagnostics(fresh);
        report.violations.iter().filter(|it| !it.known).for_each(|it| terminal::show(&it.render(terminal::style())));
        if let Some(failed) = &failed {
            terminal::show(&format!("failing input: {}\n", target.describe(&failed.calls)));
        }
        if let Some(path) = self.out.as_ref().map(|out| out.join(header.file(&name))) {
            write_if_asked(&Some(path.clone()), || {
                Ok(junit::class(target, (&header, &name), seed, &kept, failed.as_ref()))
            })?;
            terminal::show(&format!("wrote {}\n", path.display()));
        }
        self.tell(&search, failed.is_some(), seed, &mut report);
        self.checking.conclude(&report, 0)
    }

    fn budget(&self, rows: usize) -> Budget {
        let (inputs, seconds) = match rows {
            0 => (self.inputs.unwrap_or(if self.command.is_empty() { 1000 } else { 100 }), MINUTE),
            _ => (self.inputs.unwrap_or(rows).min(rows), u64::MAX),
        };
        Budget { inputs, time: Duration::from_secs(self.seconds.unwrap_or(seconds)), goal: self.goal }
    }

    /// Says how the search went, and adds an error to the report if it fell short.
    fn tell(&self, search: &Search, has_failed: bool, seed: u64, report: &mut Report) {
        let Search { tried, discarded, threw, .. } = *search;
        let ((reached, all), kept) = (search.total.coverage(), search.kept.len());
        let shortfall = match self.goal {
            _ if has_failed => None,
            _ if tried == discarded => Some("no input was allowed, so nothing was checked: narrow the values".into()),
            Some(goal) if !search.has_reached(self.goal) => Some(format!(
                "coverage is partial: {reached} of {all} elements when the budget ran out, short of {goal}%"
            )),
            _ => None,
        };
        let shortfall = shortfall.map(trial::error);
        terminal::show_diagnostics(&shortfall);
        report.diagnostics.extend(shortfall);
        terminal::show(&format!("{tried} inputs: {kept} kept, {discarded} discarded, {threw} threw; seed {seed}\n"));
    }
}

/// Shrinks a failing input, and runs the result in a new JVM, whose findings are then about that input alone.
fn narrow(target: &mut dyn Target, failed: Trial, time: Duration) -> Result<Trial> {
    if failed.report.diagnostics.iter().any(|it| it.cause == Cause::Spec && it.severity == Severity::Error) {
        return Ok(failed);
    }
    terminal::show(&format!("an input failed: {}\n", target.describe(&failed.calls)));
    terminal::show(&format!("looking for a simpler one, for at most {} s\n", time.as_secs()));
    let shrunk = search::shrink(target, failed.clone(), time)?;
    if shrunk.endings.contains(&trial::Ending::Lost) {
        return Ok(shrunk);
    }
    target.finish()?;
    let alone = target.run(&shrunk.calls)?;
    if !alone.is_discarded && trial::failure(&alone.report).is_some() {
        return Ok(alone);
    }
    terminal::show("it does not fail in a new JVM, so earlier inputs, other threads or chance played a part\n");
    Ok(failed)
}

/// The same input, run in two JVMs.
type Twice = (Trial, Trial);

/// Runs the kept inputs again in a new JVM, to see which results are steady, and what is found when a run ends.
fn repeat(target: &mut dyn Target, kept: &[Trial], is_needed: bool) -> Result<(Vec<Twice>, Option<Report>)> {
    target.finish()?;
    let pairs = kept.iter().filter(|_| is_needed).map(|trial| Ok((trial.clone(), target.run(&trial.calls)?)));
    Ok((pairs.collect::<Result<_>>()?, target.finish()?))
}
