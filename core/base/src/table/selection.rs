//! Which classes the user holds to the specs.

use crate::names::{dotted, glob, simple_name};
use crate::types::{Origin, TypeDecl};

/// The patterns of `Compiler::classes`.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    include: Vec<String>,
    exclude: Vec<String>,
}

impl Selection {
    pub fn new(include: &[String], exclude: &[String]) -> Self {
        let spell = |patterns: &[String]| patterns.iter().map(|pattern| dotted(pattern)).collect();
        Self { include: spell(include), exclude: spell(exclude) }
    }

    pub fn is_empty(&self) -> bool {
        self.include.is_empty() && self.exclude.is_empty()
    }

    /// A nested class or a lambda goes with the class around it.
    pub(super) fn excludes(&self, decl: &TypeDecl) -> bool {
        if self.is_empty() || decl.origin == Origin::Platform {
            return false;
        }
        let ends = decl.name.match_indices('$').map(|(at, _)| at).chain([decl.name.len()]);
        let names: Vec<String> = ends.map(|end| dotted(&decl.name[..end])).collect();
        let fits = |pattern: &String| {
            names.iter().any(|name| glob(pattern, if pattern.contains('.') { name } else { simple_name(name) }))
        };
        self.exclude.iter().any(fits) || !(self.include.is_empty() || self.include.iter().any(fits))
    }
}
