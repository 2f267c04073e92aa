//! Links specs against the classes on a class path, without a JVM.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::sync::Arc;

use anyhow::{Result, bail};
use seqwatch_classfile::{Annotations, simple_name};
use seqwatch_classfile::{ClassFile, ClassPath, Flags, describe};
use seqwatch_core::report::{Cause, Diagnostic, Severity};
use seqwatch_core::{Linkage, Origin, Program, Report, TypeId};

/// The program's report, with every name checked against `entries` and the JDK.
pub fn link(program: Program, entries: &OsStr) -> Result<Report> {
    let path = super::open(entries)?;
    let linkage = Linkage::new(path.read(&Arc::new(program)));
    let needs_annotations = linkage.program().needs_annotations();
    let mut classes = Classes {
        path: &path,
        linkage: &linkage,
        needs_annotations,
        declared: HashMap::new(),
        faults: BTreeSet::new(),
    };

    let mut mentioned = path.classes(|name| linkage.mentions(name));
    mentioned.retain(|class| classes.expect(class));
    let exists = |name: &str| path.find(&name.replace('.', "/")).is_ok_and(|found| found.is_some());
    let exceptions = ClassPath::unimported_exceptions(&linkage, exists);
    if !exceptions.is_empty() {
        path.expect_exceptions(&exceptions, &linkage);
    }
    if linkage.has_patterns() {
        let mut own = ClassPath::new();
        own.add(entries);
        mentioned.extend(own.classes(|_| true));
    }
    for class in &mentioned {
        classes.declare(class);
    }
    let simple_names = || path.classes(|_| true).iter().map(|class| simple_name(class).to_owned()).collect();
    linkage.link_ahead(|name| _ = classes.declare(&name.replace('.', "/")), simple_names);

    let mut report = linkage.report();
    let faults = path.unreadable().into_iter().chain(classes.faults);
    report.diagnostics.splice(0..0, faults.map(|fault| Diagnostic::new(Severity::Warning, Cause::Check, fault)));
    Ok(report)
}

struct Classes<'a> {
    path: &'a ClassPath,
    linkage: &'a Linkage,
    needs_annotations: bool,
    /// By internal name. `None` is a class that is missing, or still on its way.
    declared: HashMap<String, Option<TypeId>>,
    faults: BTreeSet<String>,
}

impl Classes<'_> {
    /// Lets a class claim its simple name, unless it is one that the JDK keeps to itself.
    fn expect(&self, class: &str) -> bool {
        let Ok(Some(found)) = self.path.find(class) else { return false };
        let is_public = ClassFile::parse(&found.bytes).is_ok_and(|file| file.flags.has(Flags::PUBLIC));
        let name = class.replace('/', ".");
        let named_in_full = || self.linkage.candidates().contains(&name.replace('$', ".")) && class.contains('$');
        let visible = found.origin != Origin::Platform || is_public || named_in_full();
        if visible {
            self.linkage.expect(&name, found.origin);
        }
        visible
    }

    fn declare(&mut self, class: &str) -> Option<TypeId> {
        if let Some(&known) = self.declared.get(class) {
            return known;
        }
        self.declared.insert(class.to_owned(), None);
        let declared = self.read(class).unwrap_or_else(|fault| {
            self.faults.insert(format!("cannot read the class {}: {fault:#}", class.replace('/', ".")));
            None
        });
        self.declared.insert(class.to_owned(), declared);
        declared
    }

    fn read(&mut self, class: &str) -> Result<Option<TypeId>> {
        let Some(found) = self.path.find(class)? else { return Ok(None) };
        let file = ClassFile::parse(&found.bytes)?;
        let mut decl = describe(&file)?;
        decl.origin = found.origin;
        if self.needs_annotations {
            let on = |name: &str| {
                self.path.find(&name.replace('.', "/")).ok().flatten().map(|it| Annotations::on(&it.bytes))
            };
            Annotations::read(&file, true, |name| on(name).unwrap_or_default())?.add_to(&mut decl);
        }
        for parent in file.super_name.iter().chain(&file.interfaces) {
            match self.declare(parent) {
                Some(parent) => decl.supertypes.push(parent),
                None if self.linkage.mentions(&decl.name) => {
                    bail!("its supertype {} is not on the class path", parent.replace('/', "."))
                }
                None => {}
            }
        }
        Ok(Some(self.linkage.declare(decl)))
    }
}
