//! The user's classes and the JDK's, read from their files without a JVM.

mod link;

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail};
use base::names::{Imports, TypeName, dotted, simple_name};
use seqwatch_classfile::{ClassFile, ClassPath, describe};
use seqwatch_core::{Java, Origin, TypeDecl};

pub use link::link;

pub fn java_home() -> Result<PathBuf> {
    if let Some(home) = std::env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
        return Ok(home.into());
    }
    let missing = "--classpath needs a JDK: set JAVA_HOME, or put java on PATH";
    let settings = Command::new("java").args(["-XshowSettings:properties", "-version"]).output().context(missing)?;
    let settings = String::from_utf8_lossy(&settings.stderr);
    settings.lines().find_map(|line| line.trim().strip_prefix("java.home = ")).map(PathBuf::from).context(missing)
}

fn open(entries: &OsStr) -> Result<ClassPath> {
    let (mut path, home) = (ClassPath::new(), java_home()?);
    path.add_jdk(&home).with_context(|| format!("cannot read the classes of the JDK at {}", home.display()))?;
    path.add(entries);
    Ok(path)
}

pub struct Classes(ClassPath);

impl Classes {
    pub fn open(entries: &OsStr) -> Result<Self> {
        open(entries).map(Self)
    }

    /// The internal name of the class that a simple or dotted name means in a spec with these imports.
    pub fn resolve(&self, name: &str, imports: &[String]) -> Result<Option<(String, Origin)>> {
        let name = TypeName::new(name, &Imports::new(imports.iter().map(String::as_str)), &Java);
        let mut found = Vec::new();
        for class in self.0.named(simple_name(&name.text)) {
            let Some(origin) = self.0.find(&class)?.map(|it| it.origin) else { continue };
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

    /// The class of this internal name, and then its supertypes.
    pub fn lineage(&self, class: &str) -> Result<Vec<TypeDecl>> {
        let (mut names, mut decls) = (vec![class.to_owned()], Vec::new());
        let mut next = 0;
        while let Some(name) = names.get(next).cloned() {
            next += 1;
            let Some(found) = self.0.find(&name)? else { continue };
            let file = ClassFile::parse(&found.bytes).with_context(|| format!("cannot read the class {name}"))?;
            let parents = file.super_name.iter().chain(&file.interfaces).map(|parent| parent.to_string());
            names.extend(Vec::from_iter(parents.filter(|parent| !names.contains(parent))));
            decls.push(describe(&file)?);
        }
        Ok(decls)
    }
}
