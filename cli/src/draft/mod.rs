//! `seqwatch draft`: writes a first spec from a recorded run.
//!
//! A draft is checked against the run before it is shown. What fails there is left out, and the draft is made again.

mod calls;
mod changes;
mod flags;
mod flow;
mod fold;
mod guards;
mod machine;
mod pen;
mod queries;
mod roles;
mod run;
mod scenario;
mod sequence;
mod subject;
mod suggest;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use clap::{ArgGroup, Args, ValueEnum};
use seqwatch_core::report::{Cause, Severity, Verdict};
use seqwatch_core::{Program, Report, Source};
use seqwatch_host::outputs::write_if_asked;

use crate::terminal;
use run::Run;

#[derive(Args)]
#[command(group(ArgGroup::new("subject")))]
pub struct Draft {
    /// A trace from `seqwatch run --record TRACE --watch PATTERN`
    #[arg(value_name = "TRACE")]
    trace: PathBuf,
    /// Draw what this method does, as a sequence diagram. Name an overload as in 'Till.pay(Card, int)'
    #[arg(long, value_name = "TYPE.METHOD", group = "subject")]
    method: Option<String>,
    /// Draw the life of this class's objects, as a state machine
    #[arg(long, value_name = "TYPE", group = "subject")]
    class: Option<String>,
    /// By default Mermaid for a .md or .mmd file, and otherwise PlantUML
    #[arg(long)]
    format: Option<Format>,
    /// Write a new file instead of to standard output
    #[arg(short, long, value_name = "FILE", requires = "subject")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Plantuml,
    Mermaid,
}

/// A diagram that can be made less strict.
trait Sketch {
    fn lines(&mut self, format: Format) -> Vec<String>;

    /// Gives up what is claimed at this index of the last lines, if that can be done. `called` is the method whose
    /// call broke the claim.
    fn loosen(&mut self, line: usize, called: Option<&str>, why: &str) -> bool;

    /// What the run had and the last lines lack, each with its reason.
    fn omissions(&self) -> &[String];
}

impl Format {
    fn directive(self, text: &str) -> String {
        self.comment(&format!("seqwatch: {text}"))
    }

    fn comment(self, text: &str) -> String {
        format!("{} {text}", if self == Self::Mermaid { "%%" } else { "'" })
    }

    /// The lines before a diagram's directives.
    fn opening(self, kind: &str, name: &str) -> Vec<String> {
        match self {
            Self::Plantuml => vec![format!("@startuml {name}")],
            Self::Mermaid => vec![kind.into(), self.directive(&format!("name {name}"))],
        }
    }

    fn text(self, lines: &[String]) -> String {
        match self {
            Self::Plantuml => lines.join("\n") + "\n@enduml\n",
            Self::Mermaid => lines.join("\n    ") + "\n",
        }
    }
}

impl Draft {
    pub fn execute(self) -> Result<u8> {
        let extension = self.out.as_ref().and_then(|out| out.extension()?.to_str()).unwrap_or_default();
        let usual = if ["md", "mmd", "mermaid"].contains(&extension) { Format::Mermaid } else { Format::Plantuml };
        let format = self.format.unwrap_or(usual);
        if let Some(out) = self.out.as_ref().filter(|out| out.exists()) {
            bail!("{} exists, and a draft replaces nothing", out.display());
        }
        let run = Run::new(&self.trace)?;
        let mut sketch: Box<dyn Sketch> = match (&self.method, &self.class) {
            (Some(method), _) => Box::new(sequence::Diagram::new(&run, method)?),
            (_, Some(class)) => Box::new(machine::Machine::new(&run, class)?),
            _ => return suggest::suggest(&run).map(|text| print!("{text}")).map(|()| 0),
        };
        let (mut text, report) = settle(&mut *sketch, format, &run)?;
        if extension == "md" {
            text = format!("```{}\n{text}```\n", if format == Format::Mermaid { "mermaid" } else { "plantuml" });
        }
        write_if_asked(&self.out, || Ok(text.clone()))?;
        if self.out.is_none() {
            print!("{text}");
        }
        sketch.omissions().iter().for_each(|omission| terminal::show(&format!("seqwatch: left out {omission}\n")));
        terminal::show_diagnostics(report.diagnostics.iter().filter(|found| found.cause == Cause::Inconclusive));
        terminal::show(&format!("seqwatch: the draft holds on this run ({})\n", counts(&report)));
        Ok(0)
    }
}

fn counts(report: &Report) -> String {
    let checks: u64 = report.specs.iter().filter_map(|spec| spec.checks).sum();
    match report.specs.iter().filter_map(|spec| spec.inconclusive).sum::<u64>() {
        0 => format!("checks: {checks}"),
        open if report.exit_status(true).is_none() => format!("checks: {checks}, of which {open} inconclusive"),
        open => format!("checks: {checks}, of which {open} inconclusive, so --strict fails on it"),
    }
}

/// The text of a draft that holds on the run, and its report there.
fn settle(sketch: &mut dyn Sketch, format: Format, run: &Run) -> Result<(String, Report)> {
    loop {
        let text = format.text(&sketch.lines(format));
        let name = if format == Format::Mermaid { "draft.mmd" } else { "draft.puml" };
        let program = Arc::new(Program::compile(&[Source::new(name, text.clone())]));
        let report: Report = if program.has_errors() { program.report() } else { run.check(&program)? };
        let errors =
            report.diagnostics.iter().filter(|found| found.severity == Severity::Error && found.location.line > 0);
        let violations = report.violations.iter().map(|found| (&found.location, &found.message));
        let Some((at, why)) = violations.chain(errors.map(|found| (&found.location, &found.message))).next() else {
            let holds = report.specs.iter().any(|spec| spec.verdict == Some(Verdict::Held));
            let why = report.diagnostics.first().map_or("no call matched it", |found| &found.message);
            ensure!(holds, "the run does not bear out any draft: {why}");
            return Ok((text, report));
        };
        let called = report.violations.first().and_then(|found| found.method.as_deref());
        ensure!(sketch.loosen(at.line - 1, called, why), "the run does not bear out any draft: {why}");
    }
}
