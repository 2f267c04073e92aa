//! Links specs against the classes on a class path, without a JVM.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::sync::Arc;

use anyhow::Result;
use seqwatch_classfile::{ClassPath, simple_name};
use seqwatch_core::report::{Cause, Diagnostic, Severity};
use seqwatch_core::{Linkage, Origin, Program, Report, TypeId};

use super::Classes;

/// The program's report, with every name checked against `entries` and the JDK.
pub fn link(program: Program, entries: &OsStr) -> Result<Report> {
    let classes = Classes::open(entries)?;
    let linkage = Linkage::new(classes.path.read(&Arc::new(program)));
    let mut own = ClassPath::new();
    own.add(entries);
    let further = if linkage.has_patterns() { own.classes(|_| true) } else { Vec::new() };
    let simple_names = || classes.path.classes(|_| true).iter().map(|class| simple_name(class).to_owned()).collect();
    let faults = classes.declare(&linkage, &BTreeSet::new(), &further, simple_names);

    let mut report = linkage.report();
    let faults = classes.path.unreadable().into_iter().chain(faults);
    report.diagnostics.splice(0..0, faults.map(|fault| Diagnostic::new(Severity::Warning, Cause::Check, fault)));
    Ok(report)
}

impl Classes {
    /// Declares the classes that the specs name, but for those with the simple names `elsewhere`, and then the `further`
    /// ones, which patterns may mean. `simple_names` are those to suggest. It gives a line for each class that it
    /// could not read in full.
    pub fn declare(
        &self,
        linkage: &Linkage,
        elsewhere: &BTreeSet<String>,
        further: &[String],
        simple_names: impl Fn() -> BTreeSet<String>,
    ) -> BTreeSet<String> {
        let needs_annotations = linkage.program().needs_annotations();
        let (declared, faults) = Default::default();
        let mut linker = Linker { classes: self, linkage, needs_annotations, declared, faults };
        let mut mentioned = self.path.mentioned(linkage);
        mentioned.retain(|class| !elsewhere.contains(simple_name(class)) && linker.expect(class));
        let exists = |name: &str| self.path.find(&name.replace('.', "/")).is_ok_and(|found| found.is_some());
        let exceptions = ClassPath::unimported_exceptions(linkage, exists);
        if !exceptions.is_empty() {
            self.path.expect_exceptions(&exceptions, linkage);
        }
        for class in mentioned.iter().chain(further) {
            linker.declare(class);
        }
        linkage.link_ahead(|name| _ = linker.declare(&name.replace('.', "/")), simple_names);
        linker.faults
    }
}

struct Linker<'a> {
    classes: &'a Classes,
    linkage: &'a Linkage,
    needs_annotations: bool,
    /// By internal name. `None` is a class that is missing, or still on its way.
    declared: HashMap<String, Option<TypeId>>,
    faults: BTreeSet<String>,
}

impl Linker<'_> {
    /// Lets a class claim its simple name, unless it is one that the JDK keeps to itself.
    fn expect(&self, class: &str) -> bool {
        let Some((origin, is_public)) = self.classes.standing(class) else { return false };
        let name = class.replace('/', ".");
        let named_in_full = || class.contains('$') && self.linkage.candidates().contains(&name.replace('$', "."));
        let visible = origin != Origin::Platform || is_public || named_in_full();
        if visible {
            self.linkage.expect(&name, origin);
        }
        visible
    }

    fn declare(&mut self, class: &str) -> Option<TypeId> {
        if let Some(&known) = self.declared.get(class) {
            return known;
        }
        self.declared.insert(class.to_owned(), None);
        let described = self.classes.describe(class, self.needs_annotations).unwrap_or_else(|fault| {
            self.faults.insert(format!("{fault:#}"));
            None
        })?;
        let mut decl = described.decl.as_ref().clone();
        for parent in &described.parents {
            let declared = self.declare(parent);
            decl.supertypes.extend(declared);
            decl.lacks_supertype |= declared.is_none();
            if declared.is_none() && self.linkage.mentions(&decl.name) {
                let why = format!("its supertype {} is not on the class path", parent.replace('/', "."));
                self.faults.insert(format!("names are not checked against the class {}: {why}", decl.name));
            }
        }
        let declared = Some(self.linkage.declare(decl));
        self.declared.insert(class.to_owned(), declared);
        declared
    }
}
