//! Compiled specs: immutable, symbolic, and shared by every monitor.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::compile::{self, Builder, Element, Imports, NameId, Provenance, TypeNames};
use crate::diagnostic::Diagnostic;
use crate::limits::Limits;
use crate::link::Selection;
use crate::listing::Listing;
use crate::model::Models;
use crate::monitor::{activity, contract, sequence, state};
use crate::ocl;
use crate::report::{Cause, Mode, Report, Severity, SpecKind, SpecReport};
use crate::source::{Files, Source, Span};
use crate::syntax::{self, Reading};
use crate::types::Survey;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SpecId(pub u32);

const SKIPPED: &str = "the setting `skip` lists it";

/// What every kind of spec has.
#[derive(Clone, Debug)]
pub(crate) struct Spec {
    pub name: String,
    pub kind: SpecKind,
    pub span: Span,
    /// How many messages, transitions or actions it has.
    pub drawn: usize,
    /// How many of them, or of its clauses, are checked.
    pub checked: usize,
    pub checked_at: Vec<Span>,
    /// The labels that are drawn and never checked.
    pub prose: Vec<Span>,
    pub mode: Option<Mode>,
    /// How many of its lifelines were read with their class at hand.
    pub classes: usize,
    /// It is too stale to be run.
    pub is_stopped: bool,
    /// What a run reports in its place. It is all prose, but other classes than those at hand might have changed that.
    pub nothing_to_check: Option<Diagnostic>,
}

impl Spec {
    pub fn new(name: String, kind: SpecKind, span: Span) -> Self {
        let (drawn, checked, checked_at, prose, mode, classes, is_stopped, nothing_to_check) = Default::default();
        Self { name, kind, span, drawn, checked, checked_at, prose, mode, classes, is_stopped, nothing_to_check }
    }

    /// Counts something that is checked.
    pub fn check(&mut self, span: Span) {
        self.check_return();
        self.checked_at.push(span);
    }

    /// Counts a return that says only that its call ends.
    pub fn check_return(&mut self) {
        self.drawn += 1;
        self.checked += 1;
    }

    /// Counts something that is prose.
    pub fn leave(&mut self, span: Span) {
        self.drawn += 1;
        self.prose.push(span);
    }
}

/// The specs as they were drawn, with the compiler's settings. A program keeps them, to read them again with classes.
#[derive(Debug)]
pub(crate) struct Drawings {
    pub models: Models,
    provenances: Vec<Provenance>,
    files: Arc<Files>,
    diagnostics: Vec<Diagnostic>,
    /// A warning for each pattern of a setting that names nothing.
    idle_patterns: Vec<String>,
    limits: Limits,
    lenient: bool,
    watch: Vec<String>,
    selection: Selection,
}

impl Drawings {
    fn compile(self: &Arc<Self>, survey: Arc<Survey>) -> Program {
        let mut builder = Builder::new(self.limits.clone(), self.files.clone(), self.diagnostics.clone(), self.lenient);
        builder.recorded = self.watch.iter().map(|text| builder.names.number(text, &Imports::default())).collect();
        let program = compile::program(&self.models, &self.provenances, &survey, builder);
        Program { selection: self.selection.clone(), drawings: Some(self.clone()), survey, ..program }
    }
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
    skip: Listing,
    examples: Listing,
    base: String,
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

    /// Leaves out the files and diagrams that the patterns name. A pattern is a diagram's name, or the path of a file
    /// or a folder, from any folder on. `*` stands for any characters.
    #[must_use]
    pub fn skip(self, patterns: &[String]) -> Self {
        Self { skip: Listing::new(patterns), ..self }
    }

    /// Reads as examples the sequence diagrams that the patterns name, as for [`skip`](Self::skip).
    #[must_use]
    pub fn examples(self, patterns: &[String]) -> Self {
        Self { examples: Listing::new(patterns), ..self }
    }

    /// The folder that the sources' relative names start from. The patterns of [`skip`](Self::skip) and
    /// [`examples`](Self::examples) never mean it, or a folder above it.
    #[must_use]
    pub fn base(self, folder: &str) -> Self {
        Self { base: folder.into(), ..self }
    }

    /// Always gives a program. Look at [`Program::has_errors`] before running it.
    pub fn compile(mut self, sources: &[Source]) -> Program {
        let (mut files, mut diagnostics) = Default::default();
        let (models, provenances) = self.read(sources, &mut files, &mut diagnostics);
        let idle = [("skip", &self.skip), ("examples", &self.examples)].map(|(setting, listing)| {
            Vec::from_iter(listing.unused().map(|it| format!("`{it}` in `{setting}` names no file and no diagram")))
        });
        let Self { limits, lenient, watch, selection, .. } = self;
        let (files, idle_patterns) = (Arc::new(files), idle.concat());
        let drawings =
            Drawings { models, provenances, files, diagnostics, idle_patterns, limits, lenient, watch, selection };
        let program = Arc::new(drawings).compile(Arc::default());
        Program { faults: Vec::new(), ..program }
    }

    /// The diagrams as PlantUML, whatever their format, and the faults in their text. Labels are not compiled.
    pub fn print(mut self, sources: &[Source]) -> (String, Vec<crate::report::Diagnostic>) {
        let (mut files, mut diagnostics) = Default::default();
        let (models, _) = self.read(sources, &mut files, &mut diagnostics);
        diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        let diagrams: Vec<_> = models.diagrams.iter().map(syntax::print::plantuml).collect();
        (diagrams.join("\n"), diagnostics.iter().map(|found| found.resolve(&files)).collect())
    }

    /// The models, and how each diagram came to be among them.
    fn read(
        &mut self,
        sources: &[Source],
        files: &mut Files,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> (Models, Vec<Provenance>) {
        let mut none = NoIncludes;
        let includes = self.includes.take().unwrap_or(&mut none);
        let mut reading = Reading { limits: &self.limits, includes, files, models: Models::default(), diagnostics };
        let mut provenances = Vec::new();
        for source in sources {
            if self.skip.has_file(&source.name, &self.base) {
                let span = Span::new(reading.files.add(source.name.clone(), String::new()), 0..0);
                reading.diagnostics.push(Diagnostic::skipped(span, SKIPPED));
                continue;
            }
            syntax::read(source, &mut reading);
            for diagram in reading.models.diagrams.split_off(provenances.len()) {
                if self.skip.has_diagram(&diagram) {
                    reading.diagnostics.push(Diagnostic::skipped(diagram.span, SKIPPED));
                    continue;
                }
                let is_example = self.examples.has_file(&source.name, &self.base) | self.examples.has_diagram(&diagram);
                provenances.push(Provenance { is_in_folder: source.found_in_folder, is_example });
                reading.models.diagrams.push(diagram);
            }
        }
        (reading.models, provenances)
    }
}

/// Specs, compiled. Types are still only names: a [`Linkage`](crate::Linkage) resolves them.
#[derive(Debug)]
pub struct Program {
    pub(crate) limits: Limits,
    pub(crate) files: Arc<Files>,
    pub(crate) drawings: Option<Arc<Drawings>>,
    /// The classes that its diagrams were read with.
    pub(crate) survey: Arc<Survey>,
    pub(crate) wanted: BTreeSet<String>,
    pub(crate) lacking: BTreeSet<String>,
    /// The errors that only came up with those classes. Each stops its own spec, and not the run.
    pub(crate) faults: Vec<(SpecId, Diagnostic)>,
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

    /// The simple names of the classes that sequence diagrams may be about. A host that can find classes before they
    /// load makes a [`Survey`] of these, for [`read_with`](Self::read_with).
    pub fn class_names(&self) -> &BTreeSet<String> {
        &self.wanted
    }

    /// The qualified names of the interfaces and abstract classes that lack a drawn method, or code for it. With
    /// their subtypes added to the survey, an arrow that names a method of one of those is a call, and not stale.
    pub fn lacking_methods(&self) -> &BTreeSet<String> {
        &self.lacking
    }

    /// The same specs, with their sequence diagrams read as one who knows these classes would: a name without brackets
    /// is a call if its receiver has the method, and a lifeline that is no class stands for any caller. It has errors
    /// only if this program has.
    #[must_use]
    pub fn read_with(self: &Arc<Self>, survey: Survey) -> Arc<Program> {
        let Some(drawings) = self.drawings.as_ref().filter(|_| !self.wanted.is_empty() && survey != *self.survey)
        else {
            return self.clone();
        };
        let mut program = drawings.compile(Arc::new(survey));
        program.faults.retain(|(_, fault)| !self.diagnostics.contains(fault));
        program.diagnostics.retain(|found| program.faults.iter().all(|(_, fault)| fault != found));
        Arc::new(program)
    }

    /// The specs with what is checked and what is prose in each, and the compiler's diagnostics. It has no verdicts.
    pub fn report(&self) -> Report {
        let locate = |spans: &[Span]| spans.iter().map(|&span| self.files.locate(span)).collect();
        let specs = self.specs.iter().map(|spec| SpecReport {
            checked: Some(spec.checked),
            checked_at: Some(locate(&spec.checked_at)),
            prose: Some(spec.prose.len()),
            prose_at: locate(&spec.prose),
            ..self.spec_report(spec)
        });
        Report::new(specs.collect(), self.resolved_diagnostics())
    }

    pub(crate) fn resolved_diagnostics(&self) -> Vec<crate::report::Diagnostic> {
        let idle = self.drawings.iter().flat_map(|drawings| &drawings.idle_patterns);
        let idle = idle.map(|warning| crate::report::Diagnostic::new(Severity::Warning, Cause::Spec, warning));
        let mut resolved: Vec<_> = idle.collect();
        for of_file in self.diagnostics.chunk_by(|one, next| one.span.file == next.span.file) {
            let is_plain_error = |found: &&Diagnostic| found.is_error() && found.code.is_none();
            let mut surplus = of_file.iter().filter(is_plain_error).skip(self.limits.findings);
            let mut errors = 0..;
            let kept =
                of_file.iter().filter(|found| !is_plain_error(found) || errors.next() < Some(self.limits.findings));
            resolved.extend(kept.map(|found| found.resolve(&self.files)));
            if let Some(first) = surplus.next() {
                let message = format!("the errors from here on are left out: there are {} more", 1 + surplus.count());
                let help = String::from("the limit `findings` sets how many are shown");
                resolved.push(Diagnostic::error(first.span, message).with_help(help).resolve(&self.files));
            }
        }
        resolved
    }

    pub(crate) fn spec(&self, id: SpecId) -> &Spec {
        &self.specs[id.0 as usize]
    }

    pub(crate) fn spec_report(&self, spec: &Spec) -> SpecReport {
        let location = self.files.locate(spec.span);
        let is_diagram = spec.kind != SpecKind::Contract;
        SpecReport {
            mode: spec.mode,
            classes: Some(spec.classes).filter(|&classes| classes > 0),
            drawn: is_diagram.then_some(spec.drawn),
            checked: is_diagram.then_some(spec.checked),
            ..SpecReport::new(spec.name.clone(), spec.kind, location.file, location.line)
        }
    }
}
