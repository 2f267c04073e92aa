//! Compiled specs: immutable, symbolic, and shared by every monitor.

use std::collections::BTreeSet;
use std::sync::Arc;

use base::code::Code;
use base::diagnostic::Diagnostic;
use base::limits::Limits;
use base::names::{NameId, SpecId, TypeNames};
use base::nearest::suggest;
use base::source::{Files, Source, Span};
use base::table::{Selection, Survey};
use report::{Cause, Report, Severity, SpecKind, SpecReport};
use syntax::model::{Diagram, Models};

use crate::sequence::graph::{DiagramId, Start};
use crate::sequence::script::{self, Script};
use crate::{Compiler, Drawings, Element, Spec, activity, contract, sequence, state};

/// Specs, compiled. It never changes, and threads share it. Types are still only names: a `Linkage` resolves them.
#[derive(Debug)]
pub struct Program(pub(crate) Compiled);

/// What a [`Program`] is made of, for the layers that run it.
#[derive(Debug)]
pub struct Compiled {
    pub limits: Limits,
    pub files: Arc<Files>,
    pub drawings: Option<Arc<Drawings>>,
    /// The classes that its diagrams were read with.
    pub survey: Arc<Survey>,
    pub wanted: BTreeSet<String>,
    pub lacking: BTreeSet<String>,
    /// The errors that only came up with those classes. Each stops its own spec, and not the run.
    pub faults: Vec<(SpecId, Diagnostic)>,
    pub diagnostics: Vec<Diagnostic>,
    pub specs: Vec<Spec>,
    pub elements: Vec<Element>,
    pub names: Arc<TypeNames>,
    /// See [`Compiler::watch`].
    pub recorded: Vec<NameId>,
    pub selection: Selection,
    pub is_timed: bool,
    pub library: Arc<ocl::Library>,
    pub contracts: contract::Specs,
    pub sequences: sequence::graph::Specs,
    pub machines: state::Specs,
    pub activities: activity::Specs,
}

impl Program {
    /// The extensions of the files that hold specs.
    pub const EXTENSIONS: &'static [&'static str] = syntax::EXTENSIONS;

    pub fn compile(sources: &[Source]) -> Program {
        Compiler::default().compile(sources)
    }

    pub fn has_errors(&self) -> bool {
        self.0.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Whether a spec bounds a duration. The host must then give each event its time.
    pub fn needs_time(&self) -> bool {
        self.0.is_timed
    }

    /// Whether a spec or a recording follows work to other threads, so that [`Event::HandOn`](base::event::Event::HandOn) can matter.
    pub fn follows_tasks(&self) -> bool {
        (0..self.0.sequences.diagrams.len()).any(|id| self.0.sequences.follows_tasks(id))
            || !self.0.activities.0.is_empty()
            || !self.0.recorded.is_empty()
    }

    /// The simple names of the classes that sequence diagrams may be about. A host that can find classes before they
    /// load makes a [`Survey`] of these, for [`read_with`](Self::read_with).
    pub fn class_names(&self) -> &BTreeSet<String> {
        &self.0.wanted
    }

    /// The qualified names of the interfaces and abstract classes that lack a drawn method, or code for it. With
    /// their subtypes added to the survey, an arrow that names a method of one of those is a call, and not stale.
    pub fn lacking_methods(&self) -> &BTreeSet<String> {
        &self.0.lacking
    }

    /// The same specs, with their sequence diagrams read as one who knows these classes would: a name without brackets
    /// is a call if its receiver has the method, and a lifeline that is no class stands for any caller. It has errors
    /// only if this program has.
    #[must_use]
    pub fn read_with(self: &Arc<Self>, survey: Survey) -> Arc<Program> {
        let Some(drawings) = self.0.drawings.as_ref().filter(|_| !self.0.wanted.is_empty() && survey != *self.0.survey)
        else {
            return self.clone();
        };
        let mut program = drawings.compile(Arc::new(survey));
        program.faults.retain(|(_, fault)| !self.0.diagnostics.contains(fault));
        program.diagnostics.retain(|found| program.faults.iter().all(|(_, fault)| fault != found));
        Arc::new(Program(program))
    }

    /// The specs with what is checked and what is prose in each, and the compiler's diagnostics. It has no verdicts.
    pub fn report(&self) -> Report {
        let locate = |spans: &[Span]| spans.iter().map(|&span| self.0.files.locate(span)).collect();
        let specs = self.0.specs.iter().map(|spec| {
            let mut read = self.0.spec_report(spec);
            (read.checked, read.checked_at) = (Some(spec.checked), Some(locate(&spec.checked_at)));
            (read.prose, read.prose_at) = (Some(spec.prose.len()), locate(&spec.prose));
            read
        });
        Report::new(specs.collect(), self.0.resolved_diagnostics())
    }

    /// Whether [`Event::Arm`](base::event::Event::Arm) can take this diagram with this many arguments, and why not.
    pub fn can_arm(&self, diagram: &str, arguments: usize) -> Result<(), String> {
        self.0.armable(diagram, arguments).map(drop)
    }
}

impl From<Compiled> for Program {
    fn from(compiled: Compiled) -> Self {
        Self(compiled)
    }
}

impl From<Program> for Compiled {
    fn from(program: Program) -> Self {
        program.0
    }
}

impl Compiled {
    #[inline]
    pub fn of(program: &Program) -> &Self {
        &program.0
    }

    pub fn resolved_diagnostics(&self) -> Vec<report::Diagnostic> {
        let idle = self.drawings.iter().flat_map(|drawings| &drawings.idle_patterns);
        let idle = idle
            .map(|warning| report::Diagnostic::new(Severity::Warning, Cause::Spec, warning).with_code(Code::Advice));
        let mut resolved: Vec<_> = idle.collect();
        for of_file in self.diagnostics.chunk_by(|one, next| one.span.file == next.span.file) {
            let is_plain_error = |found: &&Diagnostic| found.code == Code::FaultySpec;
            let mut surplus = of_file.iter().filter(is_plain_error).skip(self.limits.findings);
            let mut errors = 0..;
            let kept =
                of_file.iter().filter(|found| !is_plain_error(found) || errors.next() < Some(self.limits.findings));
            resolved.extend(kept.map(|found| report::Diagnostic::of_spec(found, &self.files)));
            if let Some(first) = surplus.next() {
                let message = format!("the errors from here on are left out: there are {} more", 1 + surplus.count());
                let help = String::from("the limit `findings` sets how many are shown");
                resolved.push(report::Diagnostic::of_spec(
                    &Diagnostic::error(first.span, message).with_help(help),
                    &self.files,
                ));
            }
        }
        resolved
    }

    /// The specs as they were drawn.
    pub fn models(&self) -> &Models {
        const NONE: &Models = &Models { diagrams: Vec::new(), contracts: Vec::new(), ocl_documents: Vec::new() };
        self.drawings.as_ref().map_or(NONE, |drawings| &drawings.models)
    }

    /// Reads one of its diagrams with its classes, if that is a sequence diagram.
    pub fn script(&self, diagram: &Diagram) -> Option<Script> {
        script::read(diagram, (&self.survey, self.names.platform), self.drawings.as_ref()?.is_optional(diagram))
    }

    pub fn spec(&self, id: SpecId) -> &Spec {
        &self.specs[id.0 as usize]
    }

    pub fn spec_report(&self, spec: &Spec) -> SpecReport {
        let location = self.files.locate(spec.span);
        let is_diagram = spec.kind != SpecKind::Contract;
        let mut listed = SpecReport::new(spec.name.clone(), spec.kind, location.file, location.line);
        listed.digest.clone_from(&spec.digest);
        (listed.mode, listed.classes) = (spec.mode, Some(spec.classes).filter(|&classes| classes > 0));
        (listed.drawn, listed.checked) = (is_diagram.then_some(spec.drawn), is_diagram.then_some(spec.checked));
        listed
    }

    /// The arguments are for its parameters, and then for its positions.
    pub fn armable(&self, name: &str, arguments: usize) -> Result<DiagramId, String> {
        let names = || self.sequences.diagrams.iter().map(|diagram| self.spec(diagram.spec).name.as_str());
        let Some(id) = names().position(|known| known == name) else {
            let help = suggest(name, names()).text.map(|help| format!("; {help}")).unwrap_or_default();
            return Err(format!("there is no sequence diagram `{name}`{help}"));
        };
        let diagram = &self.sequences.diagrams[id];
        let role = |&slot: &usize| diagram.variables[slot].name.as_deref().unwrap_or("_");
        let wanted: Vec<&str> = diagram.parameters.iter().chain(&diagram.positions).map(role).collect();
        match diagram.start {
            Start::Standing => Err(format!("`{name}` is a standing prohibition, which is always checked")),
            _ if wanted.len() != arguments => {
                Err(format!("`{name}({})` cannot take {arguments} argument(s)", wanted.join(", ")))
            }
            _ => Ok(id),
        }
    }
}
