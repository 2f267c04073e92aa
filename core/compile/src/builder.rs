//! What the compilers of the four kinds of spec add to.

use std::collections::BTreeSet;
use std::sync::Arc;

use base::diagnostic::Diagnostic;
use base::limits::Limits;
use base::names::{NameId, SpecId, TypeNames};
use base::platform::Platform;
use base::source::{Files, Span};
use report::{Code, SpecKind};
use syntax::model::Diagram;

use crate::{Element, Spec};

/// The parts of a program that every kind of spec adds to.
pub(crate) struct Builder {
    pub limits: Limits,
    pub files: Arc<Files>,
    pub diagnostics: Vec<Diagnostic>,
    pub specs: Vec<Spec>,
    pub names: TypeNames,
    pub library: ocl::Library,
    /// See [`Compiler::lenient`](crate::Compiler::lenient).
    pub lenient: bool,
    /// See [`Compiler::watch`](crate::Compiler::watch).
    pub recorded: Vec<NameId>,
    /// See [`Program::class_names`].
    pub wanted: BTreeSet<String>,
    /// See [`Program::lacking_methods`].
    pub lacking: BTreeSet<String>,
    /// The errors in the bodies of sequence diagrams.
    pub faults: Vec<(SpecId, Diagnostic)>,
    pub elements: Vec<Element>,
    /// See [`Program::needs_time`].
    pub is_timed: bool,
}

/// How a diagram came to be among the specs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Provenance {
    /// Its file was not named outright, so it may have nothing to check.
    pub is_in_folder: bool,
    /// The setting `examples` lists it.
    pub is_example: bool,
}

impl Builder {
    pub fn new(limits: Limits, files: Arc<Files>, platform: &'static dyn Platform, lenient: bool) -> Self {
        let (specs, library, recorded, elements, wanted, lacking, faults, diagnostics) = Default::default();
        let names = TypeNames::new(platform);
        Self {
            limits,
            wanted,
            lacking,
            faults,
            files,
            diagnostics,
            specs,
            names,
            library,
            lenient,
            recorded,
            elements,
            is_timed: false,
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

    /// Where expressions are compiled into.
    pub fn unit(&mut self) -> ocl::Unit<'_> {
        let Self { limits, diagnostics, names, library, .. } = self;
        ocl::Unit { limits, diagnostics, names, library }
    }
}
