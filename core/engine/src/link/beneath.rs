//! Has the calls watched that a `beneath` asks about.

use base::names::SpecId;
use base::plan::Reach;
use base::problems::{Problem, Problems};
use base::types::{MethodId, TypeId};
use compile::{Compiled, Signature};

use super::Linkage;

/// Checks that a type which a `beneath` names has the method.
pub(super) fn link(linkage: &Linkage, ty: TypeId, problems: &mut Problems) {
    let (program, types) = (linkage.compiled(), &linkage.types);
    let is_named = |owner| types.ty(ty).named.contains(&owner) && !program.names.get(owner).is_pattern();
    for beneath in program.library.beneath.iter().filter(|beneath| is_named(beneath.owner)) {
        if let Some(missing) = Signature::drawn(&beneath.call).missing(types, ty) {
            problems.extend(program.asking(beneath).into_iter().map(|spec| Problem::Refusal(spec, missing.clone())));
        }
    }
}

/// The methods of lambdas and of the platform's classes are seen only where they are called.
pub(super) fn reach(program: &Compiled, reach: &mut Reach) {
    for call in program.library.beneath.iter().map(|beneath| &beneath.call) {
        let signature = Signature::drawn(call);
        match (&call.qualifier, &signature.methods().name) {
            _ if signature.is_annotated() => {}
            (Some(_), Some(_)) => signature.add_to(&mut reach.everywhere),
            _ => signature.add_to(&mut reach.through_interfaces),
        }
    }
}

/// A bit for each `beneath` that the call fits. The specs that ask are added to `specs`.
pub(super) fn dispatch(linkage: &Linkage, ty: TypeId, method: MethodId, specs: &mut Vec<SpecId>) -> u64 {
    let (program, types, mut fitting) = (linkage.compiled(), &linkage.types, 0);
    for (index, beneath) in program.library.beneath.iter().enumerate() {
        if types.covers(beneath.owner, ty) && Signature::drawn(&beneath.call).selects(types, ty, method) {
            fitting |= 1 << index;
            specs.extend(Vec::from_iter(program.asking(beneath).into_iter().filter(|spec| !specs.contains(spec))));
        }
    }
    fitting
}
