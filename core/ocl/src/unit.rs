//! What the expressions of one program have in common, and what compiling one adds to.

use base::diagnostic::Diagnostic;
use base::limits::Limits;
use base::names::SpecId;
use base::names::{NameId, TypeNames};
use syntax::call::CallLabel;

use crate::Defined;

#[derive(Debug, Default)]
pub struct Library {
    pub definitions: Vec<Defined>,
    /// The types whose instances `allInstances` or `oclIsNew` lists.
    pub counted: Vec<NameId>,
    /// The calls that `beneath` asks about, each once.
    pub beneath: Vec<Beneath>,
    /// A spec has a `def` called `beneath`, which hides the built-in one.
    pub defines_beneath: bool,
    pub(crate) member_sites: u32,
}

/// The argument of a `beneath`.
#[derive(Debug)]
pub struct Beneath {
    pub call: CallLabel,
    /// The types whose calls can fit.
    pub owner: NameId,
    /// The specs that ask.
    pub specs: Vec<SpecId>,
    /// It stands in a `def`, through which any spec may ask.
    pub is_in_definition: bool,
}

impl Beneath {
    /// How many a program can have. Each is a bit in what the monitor knows of an open call.
    pub const MOST: usize = u64::BITS as usize;
    pub(crate) const HELP: &str =
        "write `beneath('Type.method(..)')`, `beneath('place*(..)')` or `beneath('@Transactional _(..)')`";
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
