//! Turns models into a [`Program`]: reads the notation in labels, compiles expressions, and numbers every name.

mod activity;
pub(crate) mod call;
pub(crate) mod contract;
pub(crate) mod directive;
mod element;
pub(crate) mod sequence;
mod signature;
pub(crate) mod state;
mod type_name;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

pub(crate) use element::{Element, ElementId};
pub(crate) use signature::Signature;
pub(crate) use type_name::{Imports, NameId, Rank, TypeNames, dotted, glob, simple_name};

use crate::diagnostic::Diagnostic;
use crate::limits::Limits;
use crate::model::{Diagram, Models};
use crate::ocl;
use crate::program::{Program, Spec, SpecId};
use crate::report::SpecKind;
use crate::source::{Files, Span};

/// The parts of a program that every kind of spec adds to.
pub(crate) struct Builder {
    pub limits: Limits,
    pub files: Files,
    pub diagnostics: Vec<Diagnostic>,
    pub specs: Vec<Spec>,
    pub names: TypeNames,
    pub definitions: Vec<ocl::Defined>,
    pub counted: Vec<NameId>,
    /// See [`Compiler::lenient`](crate::Compiler::lenient).
    pub lenient: bool,
    /// See [`Compiler::watch`](crate::Compiler::watch).
    pub recorded: Vec<NameId>,
    member_sites: u32,
    elements: Vec<Element>,
}

/// A place in an expression that looks a member up by the receiver's type. The linkage remembers what it found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MemberSite(pub u32);

impl Builder {
    pub fn new(limits: Limits, files: Files, diagnostics: Vec<Diagnostic>, lenient: bool) -> Self {
        let (specs, names, definitions, counted, recorded, member_sites, elements) = Default::default();
        Self {
            limits,
            files,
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
        self.specs.push(Spec { name, kind, span, checked: 0, prose: Vec::new() });
        SpecId(self.specs.len() as u32 - 1)
    }

    pub fn spec(&mut self, id: SpecId) -> &mut Spec {
        &mut self.specs[id.0 as usize]
    }

    /// Says that a diagram has nothing to check, and gives whether it is still to be listed as a spec. One that was
    /// only found in a folder is passed over, unless a directive shows that its author expects it to be checked.
    pub fn nothing_to_check(&mut self, diagram: &Diagram, optional: bool, cause: &str, help: &str) -> bool {
        let diagnostic = if self.lenient {
            Diagnostic::warning(diagram.span, format!("nothing to check: {cause}"))
        } else if optional && diagram.directives.is_empty() {
            Diagnostic::note(diagram.span, format!("skipped: {cause}"))
        } else {
            Diagnostic::error(diagram.span, format!("nothing to check: {cause}"))
        };
        self.diagnostics.push(diagnostic.with_help(String::from(help)));
        self.lenient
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

/// `optional` says for each diagram whether it was only found in a folder, and so may have nothing to check.
pub(crate) fn program(models: &Models, optional: &[bool], mut builder: Builder) -> Program {
    let contracts = contract::compile(&models.contracts, &mut builder);
    let sequences = sequence::compile(models, optional, &mut builder);
    let machines = state::compile(&models.diagrams, optional, &mut builder);
    let activities = activity::compile(&models.diagrams, optional, &mut builder);
    builder.finish(contracts, sequences, machines, activities)
}
