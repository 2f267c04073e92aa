//! Links a program before any run, against types that the host can look up by name.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;

use super::Linkage;
use crate::compile::simple_name;
use crate::diagnostic::Diagnostic;
use crate::nearest::suggest;
use crate::report::SpecKind;
use crate::types::{MethodId, TypeDecl, TypeId};

impl Linkage {
    /// Checks the specs as far as types allow, for a host that has declared every type that the specs mention.
    ///
    /// A run checks an expression only up to the first type that is not declared yet. Here `declare` is called with
    /// the qualified name of each such type, until the checks get no further. A name that then still means nothing is
    /// an error, for which `simple_names` gives the names that might have been meant.
    #[doc(hidden)]
    pub fn link_ahead(&self, mut declare: impl FnMut(&str), simple_names: impl Fn() -> BTreeSet<String>) {
        let mut asked = BTreeSet::new();
        loop {
            self.directory.lock().missed = Some(BTreeSet::new());
            (0..self.types.count() as u32).map(TypeId).for_each(|ty| self.link(ty));
            let missed = self.directory.lock().missed.take().unwrap_or_default();
            if missed.is_subset(&asked) {
                break;
            }
            missed.difference(&asked).for_each(|name| declare(name));
            asked.extend(missed);
        }
        let mut known = None;
        for (id, name) in self.program.names.iter().filter(|&(id, _)| self.bound(id).is_none()) {
            for &(spec, span) in &name.uses {
                if name.is_pattern() {
                    self.advise(Diagnostic::warning(span, format!("no type fits the pattern `{}`", name.text)));
                } else if !self.directory.lock().claims.is_claimed(id) {
                    let known = known.get_or_insert_with(&simple_names).iter().map(String::as_str);
                    let help = suggest(simple_name(&name.text), known.filter(|known| *known != name.text));
                    let message = format!("there is no type `{}`", name.text);
                    self.refuse(spec, Diagnostic::error(span, message).with_help(help));
                    for call in self.program.sequences.calls_to(spec, id) {
                        self.list_stale(spec, call.signature.span(), true);
                    }
                }
            }
        }
    }

    /// Whether a name or pattern in a spec may mean a type of this name, origin and annotations. If none does, for the
    /// type or a supertype, a host can put off declaring it.
    #[doc(hidden)]
    pub fn may_name(&self, heading: &TypeDecl) -> bool {
        let names = &self.program.names;
        self.mentions(&heading.name) || names.patterns().iter().any(|&id| names.get(id).matches_pattern(heading))
    }

    /// Whether only state machines watch the call.
    #[doc(hidden)]
    pub fn only_moves_machines(&self, ty: TypeId, method: MethodId) -> bool {
        let specs = &self.dispatch(self.dispatch_id(ty, method)).specs;
        specs.iter().all(|&spec| self.program.spec(spec).kind == SpecKind::State)
    }

    /// Whether the call can matter when the platform's own code makes it. A machine's `read` does not, its `close` does.
    #[doc(hidden)]
    pub fn matters_inside_platform(&self, ty: TypeId, method: MethodId) -> bool {
        self.is_recorded(ty, method)
            || !self.only_moves_machines(ty, method)
            || self.dispatch(self.dispatch_id(ty, method)).state.moves()
    }

    /// Whether a spec has a type pattern, which any type might fit.
    #[doc(hidden)]
    pub fn has_patterns(&self) -> bool {
        !self.program.names.patterns().is_empty()
    }
}
