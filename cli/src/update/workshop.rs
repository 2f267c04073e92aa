//! The spec files and the traces that an update works with.

use std::cell::OnceCell;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use seqwatch_core::report::{Absence, Project as _, SpecReport};
use seqwatch_core::trace::{ClassesAtHand, Record};
use seqwatch_core::{Program, Report, Survey};
use seqwatch_host::baseline::Checked;
use seqwatch_host::java_source::JavaSources;
use seqwatch_host::project::{self, Project};
use seqwatch_host::replay::Traces;
use seqwatch_host::trace_input::{Silent, TraceInput};
use seqwatch_host::{Gathered, Specs};
use seqwatch_update::{Mending, Run, RunReader, Texts};

pub struct Workshop<'a> {
    specs: &'a Specs,
    /// As they were before the run.
    pub files: &'a Gathered,
    project: &'a Project<'a>,
    pub sources: OnceCell<JavaSources>,
    /// What the baseline records.
    pub checked: Option<Checked>,
    traces: Traces,
    /// What each trace says of its classes.
    classes: Vec<Vec<Record>>,
    run: Run,
}

impl<'a> Workshop<'a> {
    pub fn new(specs: &'a Specs, files: &'a Gathered, project: &'a Project<'a>, traces: &[PathBuf]) -> Result<Self> {
        let (mut reader, mut classes) = (RunReader::default(), Vec::new());
        for trace in traces {
            let own = classes.push_mut(Vec::new());
            TraceInput::open(trace, &Silent)?.records(|record| {
                reader.note(record);
                own.extend(matches!(record, Record::Survey(_) | Record::Type(_)).then(|| record.clone()));
                Ok(ControlFlow::Continue(()))
            })?;
            reader.end_trace();
        }
        let (traces, run) = (Traces::new(traces.into()), reader.finish());
        Ok(Self { specs, files, project, sources: OnceCell::new(), checked: None, traces, classes, run })
    }

    /// Replays the run. `absences` are those of its JVMs, which know better than their traces.
    pub fn replay(&self, program: &Arc<Program>, absences: Option<&[Vec<Absence>]>) -> Result<Report> {
        // Each trace is checked with its own classes.
        let (mut report, of_traces) = self.traces.check(&program.read_with(Survey::default()), &Silent)?;
        report.mark_absent(absences.unwrap_or(&of_traces), self.project);
        Ok(report)
    }

    /// All the specs, with other contents for some files.
    pub fn compile(&self, stand_in: &dyn Fn(&str) -> Option<Vec<u8>>) -> Arc<Program> {
        self.with_classes(self.specs.compile_from(self.files, &Vec::from_iter(&self.files.specs), stand_in))
    }

    fn with_classes(&self, program: Program) -> Arc<Program> {
        let (program, mut classes) = (Arc::new(program), ClassesAtHand::default());
        for records in &self.classes {
            records.iter().for_each(|record| classes.note(record));
            classes.end_trace(&program);
        }
        classes.read(&program)
    }

    /// What becomes of those of the report's diagrams that are wanted.
    pub fn mend(&self, report: &Report, is_whole: bool, is_wanted: impl Fn(usize) -> bool) -> Vec<Mending> {
        let program = self.compile(&|_| None);
        let mend = |spec: &SpecReport| seqwatch_update::mend(&program, spec, report, (&self.run, is_whole), self);
        report.specs.iter().enumerate().filter(|&(at, _)| is_wanted(at)).filter_map(|(_, spec)| mend(spec)).collect()
    }
}

impl seqwatch_update::Workshop for Workshop<'_> {
    fn read(&self, texts: &Texts, only: Option<&str>) -> Arc<Program> {
        let stand_in = |name: &str| texts.get(name).map(|text| text.clone().into_bytes());
        let own = self.files.specs.iter().find(|source| Some(source.name()) == only);
        // A guard may use what a contract in another file defines.
        let alone = own.map(|own| self.specs.compile_from(self.files, &[own], &stand_in)).filter(|it| !it.has_errors());
        alone.map_or_else(|| self.compile(&stand_in), |program| self.with_classes(program))
    }

    /// The traces have been read once. If they fail now, no diagram is true of them.
    fn check(&self, program: &Arc<Program>) -> Report {
        self.replay(program, None).unwrap_or_else(|_| program.report())
    }

    fn may_have(&self, class: &str) -> bool {
        self.project.may_have(class)
    }

    fn was_checked(&self, arrow: &str) -> bool {
        self.checked.as_ref().is_some_and(|checked| checked.has(arrow))
    }

    fn parameter_names(&self, class: &str, method: &str, types: &[String]) -> Option<Vec<String>> {
        self.sources.get_or_init(|| JavaSources::read(&project::root())).parameter_names(class, method, types)
    }
}
