//! Finds the annotations on a class's annotations, and those of its methods, in the runs whose specs ask about them.

use std::collections::HashMap;

use jni::objects::JObject;
use parking_lot::Mutex;
use seqwatch_classfile::{Annotations, ClassFile, describe_method};
use seqwatch_core::{Program, TypeDecl};

use super::{Class, Classes};
use crate::jvm::{Jvm, Result};

pub(super) struct Annotator {
    needs_any: bool,
    needs_those_of_methods: bool,
    needs_method_names: bool,
    /// What is written on each annotation type, by the identity hash of the loader that was asked, and its name.
    known: Mutex<HashMap<(i32, String), Vec<String>>>,
}

impl Annotator {
    /// The console may load any spec later.
    pub fn new(program: &Program, has_console: bool) -> Self {
        Self {
            needs_any: has_console || program.needs_annotations(),
            needs_those_of_methods: has_console || program.needs_method_annotations(),
            needs_method_names: program.needs_method_names(),
            known: Mutex::default(),
        }
    }
}

impl Classes {
    /// Adds to the heading of a class that is being defined what patterns need, and gives its annotations.
    pub(super) fn complete_heading(
        &self,
        jvm: &mut Jvm<'_>,
        file: &ClassFile<'_>,
        loader: &JObject<'_>,
        heading: &mut TypeDecl,
    ) -> Result<Option<Box<Annotations>>> {
        let annotator = &self.annotator;
        if annotator.needs_method_names {
            let methods = file.methods().unwrap_or_default();
            heading.methods =
                methods.iter().flat_map(|it| describe_method(&it.name, &it.descriptor, it.flags)).collect();
        }
        // An annotation type may be annotated with itself, and loading it from its own hook would define it twice.
        if !annotator.needs_any || file.interfaces.iter().any(|name| name == "java/lang/annotation/Annotation") {
            return Ok(None);
        }
        let mut outcome = Ok(());
        let annotations = Annotations::read(file, annotator.needs_those_of_methods, |name| {
            let found = outcome.is_ok().then(|| self.annotations_on(jvm, name, loader)).transpose();
            found.map_err(|failure| outcome = Err(failure)).ok().flatten().unwrap_or_default()
        });
        let annotations = annotations.ok().filter(|annotations| !annotations.is_empty());
        annotations.iter().for_each(|annotations| annotations.add_to(heading));
        outcome.map(|()| annotations.map(Box::new))
    }

    /// Adds a class's annotations to its declaration. Those on the JDK's own annotations tell nothing.
    pub(super) fn annotate(&self, class: &Class, decl: &mut TypeDecl) {
        class.annotations.iter().for_each(|annotations| annotations.add_to(decl));
        if let Some(bytes) = class.bytes().filter(|_| class.is_platform() && self.annotator.needs_those_of_methods) {
            let annotations = ClassFile::parse(bytes).and_then(|file| Annotations::read(&file, true, |_| Vec::new()));
            annotations.iter().for_each(|annotations| annotations.add_to(decl));
        }
    }

    /// The annotation type is loaded as reflection would load it, without being initialised.
    fn annotations_on(&self, jvm: &mut Jvm<'_>, name: &str, loader: &JObject<'_>) -> Result<Vec<String>> {
        let key = (if loader.is_null() { 0 } else { jvm.tool().identity_hash(loader)? }, name.to_owned());
        if let Some(known) = self.annotator.known.lock().get(&key) {
            return Ok(known.clone());
        }
        let class = self.named(jvm, &name.replace('.', "/"), loader)?;
        let found = class.as_deref().and_then(Class::bytes).map(Annotations::on).unwrap_or_default();
        self.annotator.known.lock().insert(key, found.clone());
        Ok(found)
    }
}
