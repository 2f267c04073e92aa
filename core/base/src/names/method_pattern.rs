//! Chooses methods by a name with `*` in it, and by their annotations.

use super::{fits_name, glob};
use crate::types::{MethodDecl, MethodKind, Origin, TypeDecl};

/// What stands before the brackets in `save(..)`, `delete*(..)` or `@GetMapping _(..)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MethodPattern {
    /// `None` is any method but a constructor.
    pub name: Option<String>,
    /// A method must have each of these. They are without their `@`.
    pub annotations: Vec<String>,
}

impl MethodPattern {
    /// The name, if it has a `*`.
    pub fn glob(&self) -> Option<&str> {
        self.name.as_deref().filter(|name| name.contains('*'))
    }

    /// Whether the method's name fits, whatever its annotations.
    pub fn names(&self, method: &MethodDecl) -> bool {
        match (&self.name, self.glob()) {
            (Some(name), None) => *name == method.name,
            (_, pattern) => {
                method.kind != MethodKind::Constructor && pattern.is_none_or(|pattern| glob(pattern, &method.name))
            }
        }
    }

    /// Whether a type outside the platform gives reason to look for such methods in it and its subtypes. It reads
    /// only annotations and the names of methods.
    pub fn may_fit_in(&self, decl: &TypeDecl) -> bool {
        let mut named = decl.methods.iter().filter(|method| self.names(method));
        decl.origin != Origin::Platform
            && match self.annotations.first() {
                Some(wanted) => {
                    has_annotation(&decl.annotations, wanted) || named.any(|it| has_annotation(&it.annotations, wanted))
                }
                None => named.next().is_some(),
            }
    }
}

impl std::fmt::Display for MethodPattern {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.annotations.iter().try_for_each(|annotation| write!(out, "@{annotation} "))?;
        out.write_str(self.name.as_deref().unwrap_or("_"))
    }
}

pub(crate) fn has_annotation(annotations: &[String], wanted: &str) -> bool {
    annotations.iter().any(|name| fits_name(wanted, name))
}
