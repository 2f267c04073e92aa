//! Turns models into a [`Program`]: reads the notation in labels, compiles expressions, and numbers every name.

mod activity;
pub(crate) mod call;
pub(crate) mod contract;
pub(crate) mod directive;
mod element;
mod lookalike;
pub(crate) mod sequence;
mod signature;
pub(crate) mod state;
mod type_name;

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

pub(crate) use element::{Element, ElementId};
pub(crate) use signature::Signature;
pub(crate) use type_name::{Imports, NameId, Rank, TypeName, TypeNames, dotted, glob, simple_name};

use crate::diagnostic::Diagnostic;
use crate::limits::Limits;
use crate::model::{Diagram, Models};
use crate::ocl;
use crate::program::{Program, Spec, SpecId};
use crate::report::{Code, SpecKind};
use crate::source::{Files, Span, Text};
use crate::types::Survey;

/// The parts of a program that every kind of spec adds to.
pub(crate) struct Builder {
    pub limits: Limits,
    pub files: Arc<Files>,
    pub diagnostics: Vec<Diagnostic>,
    pub specs: Vec<Spec>,
    pub names: TypeNames,
    pub definitions: Vec<ocl::Defined>,
    pub counted: Vec<NameId>,
    /// See [`Compiler::lenient`](crate::Compiler::lenient).
    pub lenient: bool,
    /// See [`Compiler::watch`](crate::Compiler::watch).
    pub recorded: Vec<NameId>,
    /// See [`Program::class_names`].
    pub wanted: BTreeSet<String>,
    /// See [`Program::lacking_methods`].
    pub lacking: BTreeSet<String>,
    /// The errors in the bodies of sequence diagrams.
    faults: Vec<(SpecId, Diagnostic)>,
    member_sites: u32,
    elements: Vec<Element>,
}

/// How a diagram came to be among the specs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Provenance {
    /// Its file was not named outright, so it may have nothing to check.
    pub is_in_folder: bool,
    /// The setting `examples` lists it.
    pub is_example: bool,
}

/// A place in an expression that looks a member up by the receiver's type. The linkage remembers what it found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MemberSite(pub u32);

impl Builder {
    pub fn new(limits: Limits, files: impl Into<Arc<Files>>, diagnostics: Vec<Diagnostic>, lenient: bool) -> Self {
        let (specs, names, definitions, counted, recorded, member_sites, elements) = Default::default();
        let (wanted, lacking, faults) = Default::default();
        Self {
            limits,
            wanted,
            lacking,
            faults,
            files: files.into(),
            diagnostics,
            specs,
            names,
            definitions,
            counted,
            lenient,
            recorded,
            member_sites,
            elements,
        }
    }

    pub fn add_spec(&mut self, name: String, kind: SpecKind, span: Span) -> SpecId {
        self.specs.push(Spec::new(name, kind, span));
        SpecId(self.specs.len() as u32 - 1)
    }

    pub fn spec(&mut self, id: SpecId) -> &mut Spec {
        &mut self.specs[id.0 as usize]
    }

    /// Says that a diagram has nothing to check, and gives whether it is still to be listed as a spec. One that was
    /// only found in a folder is passed over, unless a directive shows that its author expects it to be checked.
    pub fn nothing_to_check(&mut self, diagram: &Diagram, optional: bool, cause: &str, help: &str) -> bool {
        let diagnostic = self.lack_of_checks(diagram, optional, cause, help);
        self.diagnostics.push(diagnostic);
        self.lenient
    }

    pub fn lack_of_checks(&self, diagram: &Diagram, optional: bool, cause: &str, help: &str) -> Diagnostic {
        let message = format!("nothing to check: {cause}");
        let diagnostic = if optional && diagram.directives.is_empty() {
            Diagnostic::skipped(diagram.span, cause)
        } else if self.lenient {
            Diagnostic::warning(diagram.span, message).with_code(Code::NothingToCheck)
        } else {
            Diagnostic::error(diagram.span, message).with_code(Code::NothingToCheck)
        };
        diagnostic.with_help(String::from(help))
    }

    /// Puts the errors from the `first` diagnostic on down to a spec.
    pub fn blame(&mut self, spec: SpecId, first: usize) {
        self.faults.extend(self.diagnostics[first..].iter().filter(|it| it.is_error()).map(|it| (spec, it.clone())));
    }

    pub fn member_site(&mut self) -> MemberSite {
        self.member_sites += 1;
        MemberSite(self.member_sites - 1)
    }

    pub fn finish(
        mut self,
        contracts: contract::Specs,
        sequences: sequence::graph::Specs,
        machines: state::Specs,
        activities: activity::Specs,
    ) -> Program {
        for &span in self.specs.iter().flat_map(|spec| &spec.prose) {
            self.diagnostics.extend(lookalike::duration(&Text::new(self.files.slice(span), span)));
        }
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        self.diagnostics.dedup();
        let Self { limits, files, diagnostics, specs, names, recorded, member_sites, elements, .. } = self;
        Program {
            limits,
            files,
            diagnostics,
            specs,
            elements,
            names,
            recorded,
            selection: Default::default(),
            wanted: self.wanted,
            lacking: self.lacking,
            faults: self.faults,
            drawings: None,
            survey: Arc::default(),
            member_sites,
            definitions: self.definitions,
            counted: self.counted,
            contracts,
            sequences,
            machines,
            activities,
        }
    }
}

/// `provenances` has an entry for each diagram.
pub(crate) fn program(models: &Models, provenances: &[Provenance], survey: &Survey, mut builder: Builder) -> Program {
    let optional: Vec<bool> = provenances.iter().map(|provenance| provenance.is_in_folder).collect();
    let contracts = contract::compile(&models.contracts, &mut builder);
    let sequences = sequence::compile(models, provenances, survey, &mut builder);
    let machines = state::compile(&models.diagrams, &optional, &mut builder);
    let activities = activity::compile(&models.diagrams, &optional, &mut builder);
    builder.finish(contracts, sequences, machines, activities)
}
