//! What the files of a class and its supertypes say of it, for a class that need not be loaded.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::RwLock;
use seqwatch_classfile::{ClassFile, ClassPath, Flags};

use super::Classes;

/// Deeper than any real hierarchy. Class files can inherit in a circle, which the JVM refuses only when it loads them.
const DEEPEST: usize = 64;

pub struct Lineage {
    /// The internal name.
    pub name: String,
    pub flags: Flags,
    pub is_platform: bool,
    /// Direct or not, each once.
    supertypes: Vec<Arc<Lineage>>,
    methods: Vec<Declaration>,
}

pub struct Declaration {
    pub name: String,
    pub descriptor: String,
    pub flags: Flags,
}

impl Lineage {
    /// The class and its supertypes.
    pub fn ancestors(&self) -> impl Iterator<Item = &Lineage> {
        std::iter::once(self).chain(self.supertypes.iter().map(Arc::as_ref))
    }

    /// Its methods of this name, inherited and overridden ones included.
    pub fn methods<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Declaration> {
        self.ancestors().flat_map(|class| &class.methods).filter(move |method| method.name == name)
    }
}

/// Reads each class once.
pub struct Lineages {
    path: ClassPath,
    known: RwLock<HashMap<String, Option<Arc<Lineage>>>>,
}

impl Lineages {
    pub fn new(path: ClassPath) -> Self {
        Self { path, known: RwLock::default() }
    }

    /// `None` unless the class and all its supertypes are in the JDK or on the class path. Only the methods whose names
    /// `keeps` accepts are remembered, so it must be the same each time.
    pub fn of(&self, classes: &Classes, name: &str, keeps: &dyn Fn(&str) -> bool) -> Option<Arc<Lineage>> {
        self.at_depth(classes, name, keeps, 0)
    }

    fn at_depth(
        &self,
        classes: &Classes,
        name: &str,
        keeps: &dyn Fn(&str) -> bool,
        depth: usize,
    ) -> Option<Arc<Lineage>> {
        if let Some(known) = self.known.read().get(name) {
            return known.clone();
        }
        let read = if depth < DEEPEST { self.read(classes, name, keeps, depth).map(Arc::new) } else { None };
        self.known.write().entry(name.into()).or_insert(read).clone()
    }

    fn read(&self, classes: &Classes, name: &str, keeps: &dyn Fn(&str) -> bool, depth: usize) -> Option<Lineage> {
        let in_jdk = classes.platform_bytes(name);
        let is_platform = in_jdk.is_some();
        let bytes = in_jdk.or_else(|| Some(self.path.find(name).ok()??.bytes))?;
        let file = ClassFile::parse(&bytes).ok().filter(|file| file.name == name)?;
        let mut supertypes: Vec<Arc<Lineage>> = Vec::new();
        for parent in file.super_name.iter().chain(&file.interfaces) {
            let parent = self.at_depth(classes, parent, keeps, depth + 1)?;
            for ancestor in parent.supertypes.iter().chain([&parent]) {
                if !supertypes.iter().any(|known| Arc::ptr_eq(known, ancestor)) {
                    supertypes.push(ancestor.clone());
                }
            }
        }
        let kept = file.methods().ok()?.into_iter().filter(|method| keeps(&method.name));
        let methods = kept.map(|method| Declaration {
            name: method.name.into_owned(),
            descriptor: method.descriptor.into_owned(),
            flags: method.flags,
        });
        Some(Lineage { name: name.into(), flags: file.flags, is_platform, supertypes, methods: methods.collect() })
    }
}
