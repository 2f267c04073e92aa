//! The user's classes and the JDK's, read from their files without a JVM.

mod link;

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use base::names::{Imports, TypeName, dotted, simple_name};
use seqwatch_classfile::{Annotations, ClassFile, ClassPath, Flags, Memo, describe};
use seqwatch_core::{Java, Origin, TypeDecl};

pub use link::link;

pub fn java_home() -> Result<PathBuf> {
    if let Some(home) = std::env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
        return Ok(home.into());
    }
    let missing = "reading classes needs a JDK: set JAVA_HOME, or put java on PATH";
    let settings = Command::new("java").args(["-XshowSettings:properties", "-version"]).output().context(missing)?;
    let settings = String::from_utf8_lossy(&settings.stderr);
    settings.lines().find_map(|line| line.trim().strip_prefix("java.home = ")).map(PathBuf::from).context(missing)
}

pub struct Classes {
    path: ClassPath,
    /// By internal name, and by whether it has the annotations of methods and of annotations.
    described: Memo<(String, bool), Result<Option<Described>, String>>,
    /// The annotations on each annotation.
    annotations: Memo<String, Vec<String>>,
}

/// A class file, read.
#[derive(Clone)]
pub struct Described {
    /// It lacks its supertypes.
    pub decl: Arc<TypeDecl>,
    /// Their internal names.
    parents: Vec<String>,
}

impl Classes {
    pub fn open(entries: &OsStr) -> Result<Self> {
        let mut classes = Self::of_jdk()?;
        classes.path.add(entries);
        Ok(classes)
    }

    pub fn of_jdk() -> Result<Self> {
        let (home, mut path) = (java_home()?, ClassPath::new());
        path.add_jdk(&home).with_context(|| format!("cannot read the classes of the JDK at {}", home.display()))?;
        Ok(Self { path, described: Memo::default(), annotations: Memo::default() })
    }

    /// For many searches of classes that are taken not to change.
    #[must_use]
    pub fn remembering(mut self) -> Self {
        self.path.remember();
        self
    }

    pub fn path(&self) -> &ClassPath {
        &self.path
    }

    /// Where the class of this internal name is from, and whether it is public.
    pub fn standing(&self, class: &str) -> Option<(Origin, bool)> {
        let found = self.path.find(class).ok()??;
        match ClassFile::parse(&found.bytes) {
            // A folder on the path may hold other class folders, whose classes are not what their paths say.
            Ok(file) => (file.name == class).then(|| (found.origin, file.flags.has(Flags::PUBLIC))),
            Err(_) => Some((found.origin, false)),
        }
    }

    /// The internal name of the class that a simple or dotted name means in a spec with these imports.
    pub fn resolve(&self, name: &str, imports: &[String]) -> Result<Option<(String, Origin)>> {
        let name = TypeName::new(name, &Imports::new(imports.iter().map(String::as_str)), &Java);
        let mut found = Vec::new();
        for class in self.path.named(simple_name(&name.text)) {
            let Some(origin) = self.path.find(&class)?.map(|it| it.origin) else { continue };
            found.extend(name.rank(&class.replace('/', "."), origin).map(|rank| (rank, class, origin)));
        }
        found.sort();
        match &found[..] {
            [first, second, ..] if first.0 == second.0 => {
                let [first, second] = [first, second].map(|(_, class, _)| dotted(&class.replace('/', ".")));
                bail!("`{}` could mean {first} or {second}: write the qualified name", name.text)
            }
            _ => Ok(found.into_iter().next().map(|(_, class, origin)| (class, origin))),
        }
    }

    pub fn describe(&self, class: &str, with_annotations: bool) -> Result<Option<Described>> {
        let read = || self.read(class, with_annotations).map_err(|fault| format!("{fault:#}"));
        let described = self.described.get_or(&(class.into(), with_annotations), read);
        described.map_err(|fault| anyhow!("cannot read the class {}: {fault}", class.replace('/', ".")))
    }

    fn read(&self, class: &str, with_annotations: bool) -> Result<Option<Described>> {
        let Some(found) = self.path.find(class)? else { return Ok(None) };
        let file = ClassFile::parse(&found.bytes)?;
        let mut decl = describe(&file)?;
        decl.origin = found.origin;
        if with_annotations {
            let on = |name: &str| {
                let find = || self.path.find(&name.replace('.', "/")).ok().flatten();
                self.annotations
                    .get_or(&name.into(), || find().map(|it| Annotations::on(&it.bytes)).unwrap_or_default())
            };
            Annotations::read(&file, true, on)?.add_to(&mut decl);
        }
        let parents = file.super_name.iter().chain(&file.interfaces).map(|parent| parent.to_string()).collect();
        Ok(Some(Described { decl: Arc::new(decl), parents }))
    }

    /// The class of this internal name, and then its supertypes.
    pub fn lineage(&self, class: &str) -> Result<Vec<Arc<TypeDecl>>> {
        let (mut names, mut decls) = (vec![class.to_owned()], Vec::new());
        let mut next = 0;
        while let Some(name) = names.get(next).cloned() {
            next += 1;
            let Some(Described { decl, parents }) = self.describe(&name, false)? else { continue };
            names.extend(Vec::from_iter(parents.into_iter().filter(|parent| !names.contains(parent))));
            decls.push(decl);
        }
        Ok(decls)
    }
}
