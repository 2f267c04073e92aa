//! Compiled specs: immutable, symbolic, and shared by every monitor.

use alloc::string::String;
use alloc::vec::Vec;

use crate::compile::{self, Builder, Element, Imports, NameId, TypeNames};
use crate::diagnostic::Diagnostic;
use crate::limits::Limits;
use crate::link::Selection;
use crate::model::Models;
use crate::monitor::{activity, contract, sequence, state};
use crate::ocl;
use crate::report::{Report, SpecKind, SpecReport};
use crate::source::{Files, Source, Span};
use crate::syntax::{self, Reading};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SpecId(pub u32);

/// What every kind of spec has.
#[derive(Clone, Debug)]
pub(crate) struct Spec {
    pub name: String,
    pub kind: SpecKind,
    pub span: Span,
    /// How many messages, transitions, actions or clauses are checked.
    pub checked: usize,
    /// The labels that are drawn and never checked.
    pub prose: Vec<Span>,
}

/// Finds the files that specs include.
pub trait Includes {
    /// The file that `path` means in the file named `from`, or why there is none.
    fn resolve(&mut self, from: &str, path: &str) -> Result<Source, String>;
}

struct NoIncludes;

impl Includes for NoIncludes {
    fn resolve(&mut self, _from: &str, _path: &str) -> Result<Source, String> {
        Err("this host has no files to include".into())
    }
}

/// Compiles specs with other than the default settings.
#[derive(Default)]
pub struct Compiler<'a> {
    limits: Limits,
    includes: Option<&'a mut dyn Includes>,
    lenient: bool,
    watch: Vec<String>,
    selection: Selection,
}

impl<'a> Compiler<'a> {
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    #[must_use]
    pub fn includes(self, includes: &'a mut dyn Includes) -> Self {
        Self { includes: Some(includes), ..self }
    }

    /// For reading specs rather than running them: a diagram with nothing to check is a warning, not an error.
    #[must_use]
    pub fn lenient(self) -> Self {
        Self { lenient: true, ..self }
    }

    /// For a recording: the watch plan covers every call of the types that these names and patterns mean.
    #[must_use]
    pub fn watch(self, patterns: &[String]) -> Self {
        Self { watch: patterns.into(), ..self }
    }

    /// Holds to the specs only the classes that fit a pattern in `include`, if it has any, and none in `exclude`. A
    /// pattern is a qualified or a simple name, in which `*` stands for any characters.
    #[must_use]
    pub fn classes(self, include: &[String], exclude: &[String]) -> Self {
        Self { selection: Selection::new(include, exclude), ..self }
    }

    /// Always gives a program. Look at [`Program::has_errors`] before running it.
    pub fn compile(self, sources: &[Source]) -> Program {
        self.compile_with_models(sources).0
    }

    pub(crate) fn compile_with_models(mut self, sources: &[Source]) -> (Program, Models) {
        let (mut files, mut diagnostics) = Default::default();
        let (models, optional) = self.read(sources, &mut files, &mut diagnostics);
        let mut builder = Builder::new(self.limits, files, diagnostics, self.lenient);
        builder.recorded = self.watch.iter().map(|text| builder.names.number(text, &Imports::default())).collect();
        (Program { selection: self.selection, ..compile::program(&models, &optional, builder) }, models)
    }

    /// The diagrams as PlantUML, whatever their format, and the faults in their text. Labels are not compiled.
    pub fn print(mut self, sources: &[Source]) -> (String, Vec<crate::report::Diagnostic>) {
        let (mut files, mut diagnostics) = Default::default();
        let (models, _) = self.read(sources, &mut files, &mut diagnostics);
        diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        let diagrams: Vec<_> = models.diagrams.iter().map(syntax::print::plantuml).collect();
        (diagrams.join("\n"), diagnostics.iter().map(|found| found.resolve(&files)).collect())
    }

    /// The models, and for each diagram whether it was only found in a folder.
    fn read(
        &mut self,
        sources: &[Source],
        files: &mut Files,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> (Models, Vec<bool>) {
        let mut none = NoIncludes;
        let includes = self.includes.take().unwrap_or(&mut none);
        let mut reading = Reading { limits: &self.limits, includes, files, models: Models::default(), diagnostics };
        let mut optional = Vec::new();
        for source in sources {
            syntax::read(source, &mut reading);
            optional.resize(reading.models.diagrams.len(), source.found_in_folder);
        }
        (reading.models, optional)
    }
}

/// Specs, compiled. Types are still only names: a [`Linkage`](crate::Linkage) resolves them.
#[derive(Debug)]
pub struct Program {
    pub(crate) limits: Limits,
    pub(crate) files: Files,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) specs: Vec<Spec>,
    pub(crate) elements: Vec<Element>,
    pub(crate) names: TypeNames,
    /// See [`Compiler::watch`].
    pub(crate) recorded: Vec<NameId>,
    pub(crate) selection: Selection,
    /// How many places in expressions look a member up by the receiver's type.
    pub(crate) member_sites: u32,
    pub(crate) definitions: Vec<ocl::Defined>,
    /// The types whose instances `allInstances` or `oclIsNew` lists.
    pub(crate) counted: Vec<NameId>,
    pub(crate) contracts: contract::Specs,
    pub(crate) sequences: sequence::Specs,
    pub(crate) machines: state::Specs,
    pub(crate) activities: activity::Specs,
}

impl Program {
    /// The extensions of the files that hold specs.
    pub const EXTENSIONS: &'static [&'static str] = syntax::EXTENSIONS;

    pub fn compile(sources: &[Source]) -> Program {
        Compiler::default().compile(sources)
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The specs with what is checked and what is prose in each, and the compiler's diagnostics. It has no verdicts.
    pub fn report(&self) -> Report {
        let specs = self.specs.iter().map(|spec| {
            let mut report = self.spec_report(spec);
            report.checked = Some(spec.checked);
            report.prose = Some(spec.prose.len());
            report.prose_at = spec.prose.iter().map(|&span| self.files.locate(span)).collect();
            report
        });
        Report::new(specs.collect(), self.diagnostics.iter().map(|found| found.resolve(&self.files)).collect())
    }

    pub(crate) fn spec(&self, id: SpecId) -> &Spec {
        &self.specs[id.0 as usize]
    }

    pub(crate) fn spec_report(&self, spec: &Spec) -> SpecReport {
        let location = self.files.locate(spec.span);
        SpecReport::new(spec.name.clone(), spec.kind, location.file, location.line)
    }
}
