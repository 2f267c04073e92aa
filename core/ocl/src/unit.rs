//! What the expressions of one program have in common, and what compiling one adds to.

use base::diagnostic::Diagnostic;
use base::limits::Limits;
use base::names::{NameId, TypeNames};

use crate::Defined;

#[derive(Debug, Default)]
pub struct Library {
    pub definitions: Vec<Defined>,
    /// The types whose instances `allInstances` or `oclIsNew` lists.
    pub counted: Vec<NameId>,
    pub(crate) member_sites: u32,
}

/// A place in an expression that looks a member up by the receiver's type. The resolver remembers what it found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemberSite(pub u32);

/// The parts of a program under construction that an expression is compiled into.
pub struct Unit<'a> {
    pub limits: &'a Limits,
    pub diagnostics: &'a mut Vec<Diagnostic>,
    pub names: &'a mut TypeNames,
    pub library: &'a mut Library,
}

impl Unit<'_> {
    pub(crate) fn reborrow(&mut self) -> Unit<'_> {
        Unit { limits: self.limits, diagnostics: self.diagnostics, names: self.names, library: self.library }
    }

    pub(crate) fn member_site(&mut self) -> MemberSite {
        self.library.member_sites += 1;
        MemberSite(self.library.member_sites - 1)
    }
}
