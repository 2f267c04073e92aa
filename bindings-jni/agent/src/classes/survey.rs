//! Looks, before the program starts, for the classes that the specs' names could mean.

use std::ffi::{OsStr, OsString};
use std::sync::Arc;
use std::{env, fs};

use jni::objects::JObject;
use seqwatch_classfile::{ClassFile, ClassPath, Flags};
use seqwatch_core::{Linkage, Origin};

use super::{Class, Classes};
use crate::jvm::Jvmti;

const BOOT_CLASS_PATH: &str = "jdk.boot.class.path.append";

/// What a survey leaves for the choice of call sites.
pub struct Surveyed {
    /// Its jars are open already.
    pub path: ClassPath,
    /// The internal names of the classes that the specs' names could mean.
    pub candidates: Vec<String>,
}

impl Classes {
    /// Tells the core of the candidates on the class path, so that a simple name goes to the best of them and not to
    /// the first that loads, and declares those of the JDK.
    pub fn survey(&self, read: ClassPath, tool: Jvmti) -> Surveyed {
        let mut path = class_path(tool);
        path.reuse(read);
        let in_jdk = self.claim(&self.linkage, &mut path, tool);
        in_jdk.iter().for_each(|class| _ = self.declare(class));
        let mut candidates = Vec::from_iter(self.on_class_path.lock().iter().cloned());
        candidates.extend(in_jdk.iter().map(|class| class.name.clone()));
        self.at_hand.further().for_each(|entries| path.add(entries.as_os_str()));
        Surveyed { path, candidates }
    }

    /// Gives the JDK's classes among the candidates.
    pub(super) fn claim(&self, linkage: &Linkage, path: &mut ClassPath, tool: Jvmti) -> Vec<Arc<Class>> {
        for name in path.classes(|name| linkage.mentions(name)) {
            let Ok(Some(found)) = path.find(&name) else { continue };
            // A folder on the path may hold other class folders, whose classes are not what their paths say.
            if ClassFile::parse(&found.bytes).is_ok_and(|file| file.name == name) {
                linkage.expect(&name.replace('/', "."), found.origin);
                self.on_class_path.lock().insert(name);
            }
        }
        let in_jdk = |name: &str| spellings(name).find(|name| self.is_open_to_specs(name));
        let found = linkage
            .candidates()
            .iter()
            .filter_map(|name| in_jdk(name))
            .filter_map(|name| self.platform(&name))
            .collect::<Vec<_>>();
        found.iter().for_each(|class| linkage.expect(&class.name.replace('/', "."), class.origin));
        let exceptions = ClassPath::unimported_exceptions(linkage, |name| in_jdk(name).is_some());
        if !exceptions.is_empty() {
            // Without the JDK's image, its exceptions claim their names when they are thrown.
            let _ = tool.property("java.home").map(|home| path.add_jdk(home.as_ref()));
            path.expect_exceptions(&exceptions, linkage);
        }
        found
    }

    /// The classes of a source file are on no path, but each that is compiled from it names the ones that it uses.
    pub fn survey_source(&self, file: &ClassFile<'_>, loader: &JObject<'_>) {
        for name in file.named_classes().filter(|name| !name.starts_with('[') && !self.is_platform(name, loader)) {
            if !self.on_class_path.lock().contains(&*name) {
                self.linkage.expect(&name.replace('/', "."), Origin::Program);
            }
        }
    }

    /// A class that the JDK keeps to itself must not take a simple name from the program's. Nested ones never do.
    fn is_open_to_specs(&self, name: &str) -> bool {
        let bytes = self.image.as_ref().and_then(|image| image.find(name).ok()?);
        let implicit = name.rsplit_once('/').is_some_and(|(package, _)| ["java/lang", "java/util"].contains(&package));
        let is_public = |bytes: &[u8]| ClassFile::parse(bytes).is_ok_and(|file| file.flags.has(Flags::PUBLIC));
        bytes.is_some_and(|bytes| !implicit || name.contains('$') || is_public(&bytes))
    }
}

/// The internal names that a name with only dots may have: `a/b/C`, `a/b$C`, `a$b$C`.
pub fn spellings(name: &str) -> impl Iterator<Item = String> {
    std::iter::successors(Some(name.replace('.', "/")), |name| {
        name.rsplit_once('/').map(|(outer, inner)| format!("{outer}${inner}"))
    })
}

/// What `-Xbootclasspath/a` adds to the JDK's classes.
pub(super) fn boot_class_path(tool: Jvmti) -> ClassPath {
    path_of(property(tool, BOOT_CLASS_PATH))
}

pub(super) fn class_path(tool: Jvmti) -> ClassPath {
    path_of(class_path_entries(tool))
}

pub(super) fn class_path_entries(tool: Jvmti) -> Vec<OsString> {
    let mut entries = Vec::from_iter([BOOT_CLASS_PATH, "java.class.path"].iter().filter_map(|it| property(tool, it)));
    // An entry of the module path is a module, or a folder of them.
    for entry in property(tool, "jdk.module.path").iter().flat_map(env::split_paths) {
        if entry.is_file() || entry.join("module-info.class").exists() {
            entries.push(entry.into());
        } else {
            entries.extend(fs::read_dir(entry).into_iter().flatten().flatten().map(|module| module.path().into()));
        }
    }
    entries.iter().flat_map(|list| anchored(list)).collect()
}

/// The entries of a path, in full. While it starts, HotSpot goes to another working directory for a moment to make its
/// `hsperfdata` file, and a thread that is reading ahead would then find no class.
pub(super) fn anchored(list: &OsStr) -> Vec<OsString> {
    let here = env::current_dir().unwrap_or_default();
    env::split_paths(list).map(|entry| here.join(entry).into()).collect()
}

fn property(tool: Jvmti, name: &str) -> Option<OsString> {
    tool.property(name).filter(|value| !value.is_empty()).map(OsString::from)
}

fn path_of(entries: impl IntoIterator<Item = OsString>) -> ClassPath {
    let mut path = ClassPath::new();
    entries.into_iter().for_each(|entries| path.add(&entries));
    path
}
