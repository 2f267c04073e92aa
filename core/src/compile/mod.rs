//! Turns models into a [`Program`]: reads the notation in labels, compiles expressions, and numbers every name.

mod element;
pub(crate) mod call;
pub(crate) mod directive;
mod signature;
mod type_name;

use alloc::string::String;
use alloc::vec::Vec;

pub(crate) use element::{Element, ElementId};
pub(crate) use signature::Signature;
pub(crate) use type_name::{Imports, NameId, Rank, TypeNames, dotted, glob, simple_name};

use crate::diagnostic::Diagnostic;
use crate::limits::Limits;
use crate::model::Models;
use crate::monitor::{activity, contract, sequence, state};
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
        let (specs, names, recorded, member_sites, elements) = Default::default();
        Self { limits, files, diagnostics, specs, names, lenient, recorded, member_sites, elements }
    }

    pub fn add_spec(&mut self, name: String, kind: SpecKind, span: Span) -> SpecId {
        self.specs.push(Spec { name, kind, span, checked: 0, prose: Vec::new() });
        SpecId(self.specs.len() as u32 - 1)
    }

    pub fn spec(&mut self, id: SpecId) -> &mut Spec {
        &mut self.specs[id.0 as usize]
    }

    pub fn member_site(&mut self) -> MemberSite {
        self.member_sites += 1;
        MemberSite(self.member_sites - 1)
    }

    pub fn finish(
        mut self,
        contracts: contract::Specs,
        sequences: sequence::Specs,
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
            member_sites,
            contracts,
            sequences,
            machines,
            activities,
        }
    }
}

/// `optional` says for each diagram whether it was only found in a folder, and so may have nothing to check.
pub(crate) fn program(models: &Models, optional: &[bool], builder: Builder) -> Program {
    let contracts = contract::Specs::default();
    let sequences = sequence::Specs::default();
    let machines = state::Specs::default();
    let activities = activity::Specs::default();
    builder.finish(contracts, sequences, machines, activities)
}
