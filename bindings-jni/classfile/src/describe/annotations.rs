//! The annotations of a class and its methods, with the annotations on those: `@GetMapping` is a `@RequestMapping`.

use seqwatch_core::TypeDecl;

use super::{BAD_DESCRIPTOR, signature};
use crate::annotation;
use crate::class::{Attributes, ClassFile};
use crate::error::Result;

const VISIBLE: &str = "RuntimeVisibleAnnotations";
const INVISIBLE: &str = "RuntimeInvisibleAnnotations";
/// How the names begin of the annotations that only tell a compiler or the JVM something.
const OF_THE_LANGUAGE: [&str; 4] = ["java.lang.annotation.", "jdk.internal.", "kotlin.annotation.", "kotlin.Metadata"];

/// What [`describe`](super::describe) leaves out, since it takes other classes to find and few specs need it.
#[derive(Debug, Default)]
pub struct Annotations {
    class: Vec<String>,
    /// By name and descriptor.
    methods: Vec<(String, String, Vec<String>)>,
}

impl Annotations {
    /// `on` gives what [`Annotations::on`] says of the annotation type with a qualified name, or nothing if it is
    /// missing. It is asked only about annotations that are kept at run time, as no framework sees the others.
    pub fn read(class: &ClassFile<'_>, with_methods: bool, mut on: impl FnMut(&str) -> Vec<String>) -> Result<Self> {
        let mut all = |attributes: &Attributes<'_>| {
            let (mut names, mut next) = (table(class, attributes, VISIBLE)?, 0);
            while let Some(name) = names.get(next) {
                let further = if is_of_the_language(name) { Vec::new() } else { on(name) };
                names.extend(Vec::from_iter(further.into_iter().filter(|name| !names.contains(name))));
                next += 1;
            }
            names.extend(table(class, attributes, INVISIBLE)?);
            names.retain(|name| !is_of_the_language(name));
            Ok(names)
        };
        let body = class.body()?;
        let mut found = Self { class: all(&body.attributes)?, methods: Vec::new() };
        for method in body.methods.iter().filter(|_| with_methods) {
            let names = all(&method.attributes)?;
            if !names.is_empty() {
                let name = if method.name == "<init>" { "new" } else { &method.name };
                found.methods.push((name.into(), method.descriptor.to_string(), names));
            }
        }
        Ok(found)
    }

    /// The annotations that are written on an annotation type, and kept at run time.
    pub fn on(class_file: &[u8]) -> Vec<String> {
        let read = |class: ClassFile<'_>| table(&class, &class.body()?.attributes, VISIBLE);
        ClassFile::parse(class_file).and_then(read).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.class.is_empty() && self.methods.is_empty()
    }

    /// Adds them to the class's declaration, and to those of its methods that it has.
    pub fn add_to(&self, decl: &mut TypeDecl) {
        let further = Vec::from_iter(self.class.iter().filter(|name| !decl.annotations.contains(name)).cloned());
        decl.annotations.extend(further);
        for (name, descriptor, annotations) in &self.methods {
            let same = decl.methods.iter_mut().filter(|it| it.name == *name && it.descriptor == *descriptor);
            same.for_each(|method| method.annotations.clone_from(annotations));
        }
    }
}

/// Those that are written on a class or a member.
pub(super) fn written(class: &ClassFile<'_>, attributes: &Attributes<'_>) -> Result<Vec<String>> {
    let mut names = table(class, attributes, VISIBLE)?;
    names.extend(table(class, attributes, INVISIBLE)?);
    Ok(names)
}

fn table(class: &ClassFile<'_>, attributes: &Attributes<'_>, name: &str) -> Result<Vec<String>> {
    let Some(mut table) = attributes.reader(name) else { return Ok(Vec::new()) };
    let name = |descriptor| Ok(signature::field(&class.pool.text(descriptor)?).ok_or(BAD_DESCRIPTOR)?.name);
    table.list(annotation::read)?.into_iter().map(name).collect()
}

fn is_of_the_language(name: &str) -> bool {
    OF_THE_LANGUAGE.iter().any(|start| name.starts_with(start))
}
