//! Warns of an annotation that chooses no method, once every type is known. A run cannot tell, since a subclass with
//! the annotation may yet load.

use base::diagnostic::Diagnostic;
use base::names::NameId;
use base::problems::{Problem, Problems};
use compile::Signature;

use super::Linkage;

pub(super) fn idle_annotations(linkage: &Linkage) -> Problems {
    let (program, types) = (linkage.compiled(), &linkage.types);
    let idle = |owner: NameId, signature: &Signature| {
        let mut covered = types.ids().filter(|&ty| types.covers(owner, ty));
        let name = program.names.get(owner);
        let is_idle = signature.is_annotated()
            && types.bound(owner).is_some()
            && !covered.any(|ty| types.methods(ty).any(|(method, _)| signature.selects(types, ty, method)));
        let of = if name.methods.is_some() { String::new() } else { format!(" of `{}`", name.text) };
        is_idle.then(|| {
            Problem::Advice(Diagnostic::warning(signature.span(), format!("no method{of} fits `{signature}`")))
        })
    };
    let calls = program.owned_signatures().filter_map(|(_, owner, signature)| idle(owner?, signature));
    let asked = program.library.beneath.iter().filter_map(|it| idle(it.owner, &Signature::drawn(&it.call)));
    calls.chain(asked).collect()
}
