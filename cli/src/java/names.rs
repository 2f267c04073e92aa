//! The package and imports under which generated Java means by a name what the spec does.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex_lite::{Captures, Regex};
use seqwatch_core::Origin;
use seqwatch_host::class_path::Classes;

fn dotted(class: &str) -> String {
    class.replace(['/', '$'], ".")
}

fn is_dotted_name(text: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    text.split('.').all(|part| part.starts_with(|c: char| !c.is_numeric()) && part.chars().all(is_part))
}

/// What a generated file starts with.
#[derive(Clone, Default)]
pub struct Header {
    package: String,
    imports: BTreeSet<String>,
    /// The full names of nested classes in the unnamed package, which Java cannot import.
    nested: BTreeMap<String, String>,
}

impl Header {
    /// Tests go into the package of the class `context`, where they can reach what it does not export. `code` is the
    /// Java whose names need imports.
    pub fn new(context: &str, imports: &[String], code: &str, classes: Option<&Classes>) -> Result<Self> {
        let mut header = Self::default();
        header.imports.extend(imports.iter().filter(|it| is_dotted_name(it.trim_end_matches(".*"))).cloned());
        let Some(classes) = classes else {
            let imported = imports.iter().find(|import| import.ends_with(&format!(".{context}")));
            let qualified = imported.map_or(context, String::as_str);
            let package = qualified.split('.').take_while(|part| part.starts_with(char::is_lowercase));
            let package = Vec::from_iter(package).join(".");
            if !package.is_empty() && package != qualified && is_dotted_name(qualified) {
                header.imports.insert(qualified.into());
                header.package = if package.starts_with("java") { String::new() } else { package };
            }
            // Two imports of whole packages could both have a name.
            header.imports.extend((!imports.iter().any(|it| it.ends_with('*'))).then(|| "java.util.*".into()));
            return Ok(header);
        };
        let own = classes.resolve(context, imports)?;
        if let Some((class, Origin::Program)) = &own {
            header.package = dotted(class.rsplit_once('/').unwrap_or_default().0);
        }
        let unquoted = code.split('"').step_by(2);
        let paths = unquoted.flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c)));
        let names = paths.filter_map(|path| path.split('.').next()).filter(|name| name.starts_with(char::is_uppercase));
        for name in BTreeSet::from_iter(names) {
            let is_context = own.as_ref().is_some_and(|(class, _)| class.rsplit(['/', '$']).next() == Some(name));
            match if is_context { own.clone() } else { classes.resolve(name, imports)? } {
                Some((class, _)) if class.contains('/') => _ = header.imports.insert(dotted(&class)),
                Some((class, _)) => {
                    header.package.clear();
                    header.nested.extend(class.contains('$').then(|| (name.into(), dotted(&class))));
                }
                None => {}
            }
        }
        let is_implied = |package: &str| package == "java.lang" || package == header.package;
        header.imports.retain(|import| import.rsplit_once('.').is_some_and(|(package, _)| !is_implied(package)));
        Ok(header)
    }

    pub fn in_package(self, package: Option<&String>) -> Result<Self> {
        let Some(package) = package else { return Ok(self) };
        ensure!(package.is_empty() || is_dotted_name(package), "`{package}` is not the name of a package");
        let earlier = Some(format!("{}.*", self.package)).filter(|_| !self.package.is_empty());
        Ok(Self { package: package.clone(), imports: self.imports.into_iter().chain(earlier).collect(), ..self })
    }

    pub fn package_line(&self) -> String {
        if self.package.is_empty() { String::new() } else { format!("package {};\n\n", self.package) }
    }

    pub fn text(&self, more_imports: &[&str]) -> String {
        let imports = self.imports.iter().map(String::as_str).chain(more_imports.iter().copied());
        let imports: String = imports.map(|import| format!("import {import};\n")).collect();
        format!("{}{imports}{}", self.package_line(), if imports.is_empty() { "" } else { "\n" })
    }

    /// The code, with the names in full that no import stands for.
    pub fn spell(&self, code: &str) -> String {
        static TOKEN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#""(\\.|[^"\\])*"|'(\\.|[^'\\])*'|\.?\w+"#).expect("a valid pattern"));
        let spelt = |token: &Captures<'_>| self.nested.get(&token[0]).map_or(&token[0], String::as_str).to_owned();
        TOKEN.replace_all(code, spelt).into()
    }

    pub fn qualified(&self, class: &str) -> String {
        if self.package.is_empty() { class.into() } else { format!("{}.{class}", self.package) }
    }

    /// Where a class goes under a source root.
    pub fn file(&self, class: &str) -> PathBuf {
        self.package.split('.').chain([&*format!("{class}.java")]).collect()
    }
}
