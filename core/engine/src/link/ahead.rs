//! Links a program before any run, against types that the host can look up by name.

use std::collections::BTreeSet;

use base::diagnostic::Diagnostic;
use base::names::simple_name;
use base::nearest::suggest;
use base::problems::Problem;
use base::types::{MethodId, TypeDecl, TypeId};
use report::SpecKind;

use super::Linkage;
use crate::link::plan::is_recorded;
use crate::link::state::compare_constants;

pub(crate) fn link_ahead(
    linkage: &Linkage,
    mut declare: impl FnMut(&str),
    simple_names: impl Fn() -> BTreeSet<String>,
) {
    let mut asked = BTreeSet::new();
    loop {
        let missed = linkage.types.missed_by(|| {
            linkage.types.ids().for_each(|ty| linkage.file(linkage.link(ty)));
            linkage.file(compare_constants(linkage));
        });
        if missed.is_subset(&asked) {
            break;
        }
        missed.difference(&asked).for_each(|name| declare(name));
        asked.extend(missed);
    }
    linkage.file(super::patterns::idle_annotations(linkage));
    let mut known = None;
    for (id, name) in linkage.compiled().names.iter().filter(|&(id, _)| linkage.types.bound(id).is_none()) {
        for &(spec, span) in &name.uses {
            if name.is_pattern() {
                linkage.file([Problem::Advice(Diagnostic::warning(
                    span,
                    format!(
                        "no {} fits the pattern `{}`",
                        if name.methods.is_some() { "method" } else { "type" },
                        name.text
                    ),
                ))]);
            } else if linkage.types.is_unknown(id) {
                let known = known.get_or_insert_with(&simple_names).iter().map(String::as_str);
                let help = suggest(simple_name(&name.text), known.filter(|known| *known != name.text));
                let message = format!("there is no type `{}`", name.text);
                linkage.file([Problem::Refusal(spec, Diagnostic::error(span, message).with_help(help))]);
                for call in linkage.compiled().sequences.calls_to(spec, id) {
                    linkage.problems.list_stale(spec, call.signature.span(), true);
                }
            }
        }
    }
}

pub(crate) fn may_name(linkage: &Linkage, heading: &TypeDecl) -> bool {
    let names = &linkage.compiled().names;
    linkage.mentions(&heading.name) || names.patterns().iter().any(|&id| names.get(id).matches_pattern(heading))
}

pub(crate) fn only_moves_machines(linkage: &Linkage, ty: TypeId, method: MethodId) -> bool {
    let dispatch = linkage.dispatch_of(ty, method);
    dispatch.encloses == 0 && dispatch.specs.iter().all(|&spec| linkage.compiled().spec(spec).kind == SpecKind::State)
}

pub(crate) fn matters_inside_platform(linkage: &Linkage, ty: TypeId, method: MethodId) -> bool {
    is_recorded(linkage, ty, method)
        || !only_moves_machines(linkage, ty, method)
        || linkage.dispatch_of(ty, method).state.moves()
}

pub(crate) fn has_patterns(linkage: &Linkage) -> bool {
    !linkage.compiled().names.patterns().is_empty() || !linkage.compiled().choosing_by_annotation().is_empty()
}
